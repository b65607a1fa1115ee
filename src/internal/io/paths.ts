import { type BigIntStats, lstatSync, readlinkSync, realpathSync, statSync } from "node:fs"
import * as Path from "node:path"
import type { PlatformError } from "@effect/platform/Error"
import type * as Effect from "effect/Effect"
import { attempt, codeOf } from "./errors.ts"

export const isStdin = (path: string): boolean => path === "-" || path === "/dev/stdin"

/** The same for every name of one file. Inode numbers can be too large for a `number`. */
export const fileId = ({ dev, ino }: BigIntStats): string => `${dev}:${ino}`

/** Nothing if the path leads nowhere, for whatever reason. */
export const statOrNothing = (path: string): BigIntStats | undefined => {
  try {
    return statSync(path, { bigint: true, throwIfNoEntry: false })
  } catch {
    return undefined
  }
}

const resolve = (path: string): string => {
  try {
    return realpathSync.native(path)
  } catch (error) {
    if (codeOf(error) !== "ENOENT") throw error
  }
  const last = Path.join(realpathSync.native(Path.dirname(path)), Path.basename(path))
  const isLink = lstatSync(last, { throwIfNoEntry: false })?.isSymbolicLink()
  return isLink ? resolve(Path.resolve(Path.dirname(last), readlinkSync(last))) : last
}

/** Where a path leads after every symbolic link, even if nothing is there yet. */
export const destination = (path: string): Effect.Effect<string, PlatformError> =>
  attempt("realPath", path, () => resolve(path))

export const uniqueName = (): string => `.linemill-${process.pid}-${Math.random().toString(36).slice(2)}.tmp`
