/** The files beside a followed one that may be its earlier generations. */
import * as Path from "node:path"
import type { PlatformError } from "@effect/platform/Error"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { destination } from "../../io/paths.ts"
import { inodeOf, modifiedOf } from "./tail.ts"

/** File times come from a coarser clock than ours. */
export const CLOCK_SLACK_MS = 1000

export interface Followed {
  readonly path: string
  /** The job's other files, which are never taken for a generation of this one. */
  readonly inputs: ReadonlyArray<string>
  readonly written: ReadonlyArray<string>
}

export interface Sibling {
  readonly path: string
  readonly inode: string | undefined
  readonly modified: number
  readonly size: number
  /** Its name starts as the followed file's does. */
  readonly isAkin: boolean
  /** Present if its name is one that rotation gives, and higher where that name is a later generation's. */
  readonly rank: number | undefined
}

export const isGeneration = ({ rank, size }: Sibling): boolean => rank !== undefined && size > 0

export const byRank = (a: Sibling, b: Sibling): number => a.rank! - b.rank!

/** For app.log: app.log.1, app.log-20240131, app.1.log and app-2024-01-31.log, each also with .gz. */
const rankOf = (name: string, { base, ext, name: stem }: Path.ParsedPath): number | undefined => {
  const plain = name.replace(/\.gz$/, "")
  const isSuffixed = plain.startsWith(base)
  const label = isSuffixed ? plain.slice(base.length) : plain.slice(stem.length, plain.length - ext.length)
  if (!isSuffixed && plain !== stem + label + ext) return undefined
  if (/^\.\d{1,3}$/.test(label)) return -Number(label.slice(1))
  return /^[-._]\d{4}[-._\dT]*$/.test(label) ? Number(`0.${label.replace(/\D/g, "")}`) : undefined
}

type Listing = Effect.Effect<Array<Sibling>, PlatformError, FileSystem>

const list = (path: string, others: ReadonlyArray<string>, which: "all" | "ranked"): Listing =>
  Effect.gen(function* () {
    const fs = yield* FileSystem
    const target = yield* destination(path)
    const parsed = Path.parse(target)
    // Reports name the folder as the user did.
    const shown = (yield* fs.realPath(Path.dirname(path))) === parsed.dir ? Path.dirname(path) : parsed.dir
    const taken = new Set([target, ...(yield* Effect.allSuccesses(others.map(destination)))])
    const names = new Set((yield* fs.readDirectory(parsed.dir)).filter((own) => !taken.has(Path.join(parsed.dir, own))))
    const found: Array<Sibling> = []
    for (const name of names) {
      const rank = rankOf(name, parsed)
      // While a file is being compressed, it is there twice.
      if ((name.endsWith(".gz") && names.has(name.slice(0, -3))) || (which === "ranked" && rank === undefined)) continue
      const info = Option.getOrUndefined(yield* Effect.option(fs.stat(Path.join(parsed.dir, name))))
      if (info?.type !== "File") continue
      found.push({
        path: shown === "." ? name : `${shown}${Path.sep}${name}`,
        inode: inodeOf(info),
        modified: modifiedOf(info),
        size: Number(info.size),
        isAkin: name.startsWith(parsed.name),
        rank
      })
    }
    return found
  })

/** Least lately written first. */
export const siblings = ({ inputs, path, written }: Followed): Listing =>
  Effect.map(list(path, [...inputs, ...written], "all"), (found) =>
    found.sort((a, b) => a.modified - b.modified || (a.rank ?? 0) - (b.rank ?? 0))
  )

/** Those with the name of a generation, oldest name first. That may be the name that an earlier input had. */
export const generations = ({ path, written }: Followed): Effect.Effect<Array<Sibling>, never, FileSystem> =>
  list(path, written, "ranked").pipe(
    Effect.map((found) => found.sort(byRank)),
    // A file can be followed in a folder that cannot be listed, or is not there yet.
    Effect.orElseSucceed(() => [])
  )
