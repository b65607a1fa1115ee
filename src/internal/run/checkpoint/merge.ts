/**
 * A merge in a checkpoint. Each file is saved at a place before its first record that still waits, so that line can yet
 * be mended. A resume reads on from there, and drops the records that have had their turn, which it knows by their hash.
 */
import * as Effect from "effect/Effect"
import type { Entry } from "../../read/merge/Entry.ts"
import type { Merge } from "../../read/merge/Merge.ts"
import type { Feed } from "../Feed.ts"
import type { Merged } from "../merged.ts"
import type { Header, SavedInput, SavedMerge } from "./header.ts"
import { mismatch } from "./resume.ts"

export interface NamedPath {
  readonly input: string | undefined
  readonly path: string
}

export const saveMerge = (merge: Merge, paths: ReadonlyArray<NamedPath>): Pick<Header, "inputs" | "merge"> => {
  const all = merge.files.map((file, rank) => {
    const { cursor, ...progress } = file.progress
    const { firstOrdinal } = file
    const passed = file.queue.items.filter((entry) => entry.fault?.kind !== "barrier" && merge.hasPassed(entry, rank))
    const overdue = passed.map(({ ordinal }) => ordinal - firstOrdinal)
    const saved = { ...progress, path: paths[rank]!.path, parsed: file.count - firstOrdinal, overdue }
    return { cursor: cursor as SavedInput, saved }
  })
  return {
    inputs: all.map(({ cursor }) => cursor),
    merge: {
      time: merge.time === -Infinity ? null : merge.time,
      file: merge.rank,
      files: all.map(({ saved }) => saved)
    }
  }
}

/**
 * For each path, its place among the saved files, if it has one. An input's files are known by their paths, so that new
 * ones may come anywhere among them; or, if those have changed, by their places. Undefined if there are too few.
 */
export const matchFiles = (
  { inputs, merge }: Pick<Header, "inputs" | "merge">,
  paths: ReadonlyArray<NamedPath>
): Array<number | undefined> | undefined => {
  const matches: Array<number | undefined> = paths.map(() => undefined)
  for (const name of new Set(inputs.map(({ input }) => input))) {
    const saved = inputs.flatMap(({ input }, index) => (input === name ? [index] : []))
    const given = paths.flatMap(({ input }, index) => (input === name ? [index] : []))
    if (given.length < saved.length) return undefined
    const byPath: Array<number> = []
    for (const index of given) if (paths[index]!.path === merge!.files[saved[byPath.length]!]?.path) byPath.push(index)
    saved.forEach((own, at) => (matches[(byPath.length === saved.length ? byPath : given)[at]!] = own))
  }
  return matches
}

/** Brings one file up to the frontier, and gives whether what lies before that is what the checkpoint had there. */
const replay = (
  merged: Merged,
  rank: number,
  saved: SavedMerge["files"][number] | undefined
): Effect.Effect<boolean, Effect.Effect.Error<Feed["refill"]>, Effect.Effect.Context<Feed["refill"]>> =>
  Effect.gen(function* () {
    const merge = merged.source
    const file = merge.files[rank]!
    const { parsed = Infinity, released = 0 } = saved ?? {}
    const overdue = new Set(saved?.overdue)
    const kept: Array<Entry> = []
    let dropped = 0
    file.isReplaying = true
    while (file.key <= merge.time && (dropped < released || merge.hasPassed({ time: file.key }, rank))) {
      const { next } = file
      if (next === undefined) {
        // Records that did not wait for this file, while it was idle, do not wait for it now.
        if (!merge.fill(rank) && (yield* merged.refillFile(rank)) === "quiet") file.isIdle = true
        file.review()
        continue
      }
      if (next.fault?.kind === "barrier" || next.ordinal >= parsed || overdue.has(next.ordinal)) kept.push(next)
      else dropped++
      file.removeFirst()
    }
    file.restore(kept)
    const isSame = dropped === released && (saved === undefined || file.progress.sha256 === saved.sha256)
    file.isReplaying = file.isIdle = false
    merge.review(rank)
    return isSame
  })

export const resumeMerge = (
  merged: Merged,
  saved: SavedMerge,
  paths: ReadonlyArray<NamedPath>,
  matches: ReadonlyArray<number | undefined>,
  { acceptGap, checkpoint }: { readonly acceptGap: boolean; readonly checkpoint: string }
): Effect.Effect<void, Effect.Effect.Error<Feed["refill"]>, Effect.Effect.Context<Feed["refill"]>> =>
  Effect.gen(function* () {
    const merge = merged.source
    merge.time = saved.time ?? -Infinity
    merge.rank = matches.indexOf(saved.file)
    for (const [rank, { path }] of paths.entries()) {
      const own = saved.files[matches[rank] ?? -1]
      if ((yield* replay(merged, rank, own)) || (own && acceptGap)) continue
      const cause = own
        ? "has changed in the part that has been merged"
        : "is new, and starts in the part that has been merged"
      return yield* mismatch(checkpoint, `the input ${path} ${cause}`)
    }
  })
