/** The feed of a run that saves or follows: every file knows where it stands, and opens where a checkpoint left it. */
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import { Refused } from "../diagnostic/Refused.ts"
import { SOLE } from "../execute/plan.ts"
import { destination } from "../io/paths.ts"
import type { TextSource } from "../read/TextSource.ts"
import { plural } from "../text/escape.ts"
import type { Checkpoint } from "./checkpoint/Checkpoint.ts"
import type { Header, SavedInput } from "./checkpoint/header.ts"
import { matchFiles, type NamedPath, resumeMerge, saveMerge } from "./checkpoint/merge.ts"
import { mismatch } from "./checkpoint/resume.ts"
import type { Feed } from "./Feed.ts"
import { chained } from "./feeds.ts"
import { inTurn, type Tracked, tracked } from "./follow/tracked.ts"
import { followedOf, type Job } from "./job.ts"
import { chunkBytesFor, Merged } from "./merged.ts"
import { setupOf } from "./parts.ts"
import { isPath } from "./sequence.ts"

type Work<A> = Effect.Effect<A, unknown, FileSystem | Scope>

/** A merge asks where a file stands at each block, which takes a copy of the rest of its chunk. */
const MOST_MERGED_BYTES = 64 << 10

export interface Tracking {
  readonly feed: Feed
  readonly first: Tracked
  readonly followed: ReadonlyArray<string>
  /** Between records only. */
  readonly positions: () => Pick<Header, "inputs" | "merge">
}

interface File extends NamedPath {
  /** Its input's place among the inputs, and its own among all the files. */
  readonly from: number
  readonly index: number
  readonly follow: boolean
}

type Open = (file: File, source: TextSource, saved: SavedInput | undefined, chunkBytes?: number) => Work<Tracked>

/** What a checkpoint calls an input. */
export const savedName = (name: string): string | undefined => (name === SOLE ? undefined : name)

/** For files whose growth would be a change to them. */
const taken = ({ refill, source }: Feed): Feed => ({
  source,
  refill: Effect.map(refill, (found) => (found === "settled" ? "more" : found))
})

const hasBegun = ({ files, isFinished, rotations }: SavedInput): boolean =>
  isFinished || rotations !== undefined || files[0]!.consumed.bytes > 0

const oneByOne = (
  files: ReadonlyArray<File>,
  sources: ReadonlyArray<TextSource>,
  checkpoint: Checkpoint | undefined,
  open: Open
): Work<Omit<Tracking, "followed">> =>
  Effect.gen(function* () {
    const saved = checkpoint?.header?.inputs ?? []
    const needed = Math.max(saved.findLastIndex(hasBegun) + 1, saved.filter(({ isFinished }) => isFinished).length + 1)
    if (files.length < needed)
      return yield* mismatch(checkpoint!.path, `it has read from ${plural(needed, "input")}, and this run has fewer`)
    const all = yield* Effect.forEach(files, (file) => {
      const own = saved[file.index]
      if (own === undefined || own.input === file.input) return open(file, sources[file.from]!, own)
      if (!hasBegun(own)) return open(file, sources[file.from]!, undefined)
      return mismatch(checkpoint!.path, `it has read a file of ${own.input ?? SOLE} where this run has ${file.path}`)
    })
    const feeds = sources.map((_, from) => inTurn(all.filter((_, index) => files[index]!.from === from)))
    const feed = chained(feeds.map((own, from) => (from < feeds.length - 1 ? taken(own) : own)))
    return { feed, first: all[0]!, positions: () => ({ inputs: all.map((own) => own.position()) }) }
  })

const sideBySide = (
  { options, plan }: Job,
  files: ReadonlyArray<File>,
  sources: ReadonlyArray<TextSource>,
  checkpoint: Checkpoint | undefined,
  open: Open
): Work<Omit<Tracking, "followed">> =>
  Effect.gen(function* () {
    const header = checkpoint?.header
    const matches = header ? matchFiles(header, files) : []
    if (matches === undefined)
      return yield* mismatch(checkpoint!.path, "this run lacks some of the files that it merged")
    const chunkBytes = Math.min(chunkBytesFor(files.length), MOST_MERGED_BYTES)
    const parts = yield* Effect.forEach(files, (file) => {
      const [text, at] = [sources[file.from]!.another(), matches[file.index] ?? -1]
      return Effect.map(open(file, text, header?.inputs[at], chunkBytes), (own) => ({
        own,
        text,
        input: file.from,
        // A compressed file cannot be followed, and must not end the checkpoints of those that are.
        feed: options.follow && !file.follow ? taken(own) : own,
        cursor: checkpoint && (() => own.position()),
        restart: header?.merge?.files[at]
      }))
    })
    const feed = new Merged(parts, { ...setupOf(options), ...plan.order!, follow: options.follow, idle: options.idle })
    const resuming = { acceptGap: options.acceptGap === true, checkpoint: checkpoint?.path ?? "" }
    if (header) yield* resumeMerge(feed, header.merge!, files, matches, resuming)
    return { feed, first: parts[0]!.own, positions: () => saveMerge(feed.source, files) }
  })

/** `sources` has one for each input. `onUrgent` is told when a checkpoint should be taken soon. It changes no file. */
export const track = (
  job: Job,
  sources: ReadonlyArray<TextSource>,
  checkpoint: Checkpoint | undefined,
  onUrgent: () => void
): Work<Tracking> =>
  Effect.gen(function* () {
    const { inputs, options, plan, tally } = job
    const isOrdered = plan.order !== undefined
    if (checkpoint?.header && isOrdered !== (checkpoint.header.merge !== undefined))
      return yield* mismatch(checkpoint.path, `the pipeline has ${isOrdered ? "gained" : "lost"} its order`)
    const paths = inputs.flatMap(({ files, name }, from) =>
      files.filter(isPath).map((path) => ({ path, from, input: savedName(name) }))
    )
    const followed = followedOf(
      isOrdered,
      paths.map(({ path }) => path),
      options
    )
    const isFollowed = (path: string, index: number): boolean =>
      followed.includes(path) && (isOrdered || index === paths.length - 1)
    const files = paths.map((own, index) => ({ ...own, index, follow: isFollowed(own.path, index) }))
    if (files.some(({ follow, from }) => follow && plan.inputs[from]!.document[0]!.syntax.items))
      return yield* new Refused({ message: "`follow` needs a format of lines, and this one is a JSON array" })

    const own = [options.output, ...inputs.map(({ rejects }) => rejects), options.checkpoint].filter(
      (path) => path !== undefined
    )
    const others = new Set(
      yield* Effect.allSuccesses(
        [...own, ...(isOrdered && options.follow ? files.map(({ path }) => path) : [])].map(destination)
      )
    )
    const { acceptGap = false, compression } = options
    const shared = {
      acceptGap,
      skips: options.onBadLines !== undefined,
      checkpoint: checkpoint?.path,
      compression,
      onUrgent,
      others
    }
    const open: Open = ({ follow, from, index, input, path }, source, saved, chunkBytes) =>
      tracked(source, path, saved, {
        ...shared,
        chunkBytes,
        follow,
        index,
        input,
        onRead: (count) => tally.addBytes(from, count)
      })
    const tracking = yield* isOrdered
      ? sideBySide(job, files, sources, checkpoint, open)
      : oneByOne(files, sources, checkpoint, open)
    return { ...tracking, followed }
  })
