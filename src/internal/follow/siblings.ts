/** The files beside a followed one that may be its earlier generations. */
import * as Path from "node:path"
import type { PlatformError } from "@effect/platform/Error"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { destination } from "../io/paths.ts"
import { inodeOf } from "./tail.ts"

/** File times come from a coarser clock than ours. */
export const CLOCK_SLACK_MS = 1000

export interface Followed {
  readonly path: string
  /** The job's other files, which are never taken for a generation of this one. */
  readonly others: ReadonlyArray<string>
}

export interface Sibling {
  readonly path: string
  readonly inode: string | undefined
  readonly modified: number
  readonly isEmpty: boolean
  /** Its name starts as the followed file's does. */
  readonly isAkin: boolean
  /** Present if its name is one that rotation gives, and higher where that name is a later generation's. */
  readonly rank: number | undefined
}

export const isGeneration = ({ isEmpty, rank }: Sibling): boolean => rank !== undefined && !isEmpty

/** For app.log: app.log.1, app.log-20240131, app.1.log and app-2024-01-31.log, each also with .gz. */
const rankOf = (name: string, { base, ext, name: stem }: Path.ParsedPath): number | undefined => {
  const plain = name.replace(/\.gz$/, "")
  const isSuffixed = plain.startsWith(base)
  const label = isSuffixed ? plain.slice(base.length) : plain.slice(stem.length, plain.length - ext.length)
  if (!isSuffixed && plain !== stem + label + ext) return undefined
  if (/^\.\d{1,3}$/.test(label)) return -Number(label.slice(1))
  return /^[-._]\d{4}[-._\dT]*$/.test(label) ? Number(`0.${label.replace(/\D/g, "")}`) : undefined
}

/** Oldest first. */
export const siblings = ({ others, path }: Followed): Effect.Effect<Array<Sibling>, PlatformError, FileSystem> =>
  Effect.gen(function* () {
    const fs = yield* FileSystem
    const target = yield* destination(path)
    const parsed = Path.parse(target)
    const taken = new Set([target, ...(yield* Effect.allSuccesses(others.map(destination)))])
    const names = new Set(yield* fs.readDirectory(parsed.dir))
    const found: Array<Sibling> = []
    for (const name of names) {
      const own = Path.join(parsed.dir, name)
      // While a file is being compressed, it is there twice.
      if (taken.has(own) || (name.endsWith(".gz") && names.has(name.slice(0, -3)) && !taken.has(own.slice(0, -3))))
        continue
      const info = Option.getOrUndefined(yield* Effect.option(fs.stat(own)))
      if (info?.type !== "File") continue
      found.push({
        path: own,
        inode: inodeOf(info),
        modified: Option.match(info.mtime, { onNone: () => 0, onSome: Number }),
        isEmpty: Number(info.size) === 0,
        isAkin: name.startsWith(parsed.name),
        rank: rankOf(name, parsed)
      })
    }
    return found.sort((a, b) => a.modified - b.modified || (a.rank ?? 0) - (b.rank ?? 0))
  })
