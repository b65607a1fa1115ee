import { type BigIntStats, statSync } from "node:fs"
import * as Path from "node:path"
import type { PlatformError } from "@effect/platform/Error"
import { type File, FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { isNotFound } from "./errors.ts"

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

export const statIfPresent = (path: string): Effect.Effect<File.Info | undefined, PlatformError, FileSystem> =>
  Effect.flatMap(FileSystem, (fs) => Effect.catchIf(fs.stat(path), isNotFound, () => Effect.succeed(undefined)))

/** Where a path leads after every symbolic link, even if nothing is there yet. */
export const destination = (path: string): Effect.Effect<string, PlatformError, FileSystem> =>
  Effect.gen(function* () {
    const fs = yield* FileSystem
    const existing = yield* Effect.catchIf(fs.realPath(path), isNotFound, () => Effect.succeed(undefined))
    if (existing !== undefined) return existing
    const folder = yield* fs.realPath(Path.dirname(path))
    const link = yield* Effect.option(fs.readLink(path))
    return Option.isSome(link)
      ? yield* destination(Path.resolve(folder, link.value))
      : Path.join(folder, Path.basename(path))
  })

/** Makes the names in a folder durable. Not every platform can. */
export const syncFolder = (fs: FileSystem, folder: string): Effect.Effect<void> =>
  Effect.ignore(Effect.scoped(Effect.flatMap(fs.open(folder), (opened) => opened.sync)))

export const uniqueName = (): string => `.linemill-${process.pid}-${Math.random().toString(36).slice(2)}.tmp`
