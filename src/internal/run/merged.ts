/** The feed of a merge: it refills whichever file holds the others back. */
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Runtime from "effect/Runtime"
import { checkRoom } from "../execute/heap.ts"
import { Merge } from "../read/merge/Merge.ts"
import { type FileParts, OrderedFile, type Policy } from "../read/merge/OrderedFile.ts"
import type { Feed, Refill } from "./Feed.ts"

const [KIB, MIB] = [1 << 10, 1 << 20]
const POLL_MS = 100
/** How many refills may pass the runner by, which looks after signals and memory. */
const MOST_AT_ONCE = 64

const share = (total: number, files: number, least: number, most: number): number =>
  Math.max(least, Math.min(most, Math.floor(total / files)))

/** How much of each file to read at a time. */
export const chunkBytesFor = (files: number): number => share(8 * MIB, files, 16 * KIB, MIB)

export interface MergedFile extends Omit<FileParts, "source"> {
  readonly feed: Feed
}

export interface MergeOptions extends Omit<Policy, "stride"> {
  /** Seconds after which a quiet file is not waited for. */
  readonly idle?: number | undefined
  readonly follow?: boolean | undefined
}

/* oxlint-disable no-unused-private-class-members -- It does not see into the generators that are bound to `this`. */
export class Merged implements Feed {
  readonly source: Merge
  private readonly feeds: ReadonlyArray<Feed>
  private readonly idleMs: number
  /** When each file last gave a record, and how many it had given then. */
  private readonly heard: Array<{ at: number; count: number }>
  private readonly idle = new Set<number>()
  private polledAt = 0
  private readonly follows: boolean
  /** A refill that was begun in the loop, and did not simply bring more. */
  private begun: { readonly rank: number; readonly refill: Feed["refill"] } | undefined = undefined
  private settling: "open" | "due" | "said" = "open"

  constructor(files: ReadonlyArray<MergedFile>, options: MergeOptions) {
    // Few records are parsed ahead, since the collector copies each one that is waiting when it runs.
    const policy = { ...options, stride: share(2048, files.length, 16, 128) }
    this.feeds = files.map(({ feed }) => feed)
    this.source = new Merge(
      files.map((file) => new OrderedFile({ ...file, source: file.feed.source }, policy)),
      options.lateness
    )
    this.follows = options.follow === true
    this.idleMs = (options.idle ?? Infinity) * 1000
    this.heard = files.map(() => ({ at: performance.now(), count: 0 }))
  }

  readonly refill: Feed["refill"] = Effect.gen(this, function* () {
    const { begun, source } = this
    checkRoom("the records that wait for their turn have outgrown memory", "lower the lateness, or sort the input")
    if (!this.follows) yield* this.allowAtOnce
    if (begun) yield* this.refillFile(begun.rank, begun.refill)
    this.begun = undefined
    if (source.isAtBarrier) this.settle()
    source.isAtBarrier = false
    if (this.settling === "due") return ((this.settling = "said"), "settled")
    if (begun || (this.idle.size > 0 && (yield* this.poll))) return "more"
    const rank = source.awaited
    if (rank === undefined) return this.idle.size > 0 ? "quiet" : (source.end(), "ended")
    if (source.fill(rank) || (yield* this.refillFile(rank)) !== "quiet") return "more"
    if (performance.now() - this.heard[rank]!.at < this.idleMs) return "quiet"
    this.idle.add(rank)
    source.files[rank]!.isIdle = true
    source.review(rank)
    return "more"
  })

  /** For a file that is dry. What it brings is parsed only when the merge asks. */
  refillFile(rank: number, reading = this.feeds[rank]!.refill): Feed["refill"] {
    const file = this.source.files[rank]!
    const heard = this.heard[rank]!
    if (file.count > heard.count) Object.assign(heard, { at: performance.now(), count: file.count })
    return Effect.map(reading, (refill): Refill => {
      if (refill === "settled") this.settle()
      file.isOver = refill === "ended"
      this.source.review(rank)
      return refill
    })
  }

  /** Chunks are small, and a trip through the runner costs as much as hundreds of lines. Most reads need not wait. */
  private readonly allowAtOnce = Effect.gen(this, function* () {
    const { source } = this
    const fork = Runtime.runFork(yield* Effect.runtime<Effect.Effect.Context<Feed["refill"]>>())
    const scope = yield* Effect.scope
    let left = MOST_AT_ONCE
    source.refillAtOnce = (rank) => {
      if (this.begun !== undefined || source.files[rank]!.isOver || left-- <= 0) return false
      const fiber = fork(this.feeds[rank]!.refill, { scope })
      const exit = fiber.unsafePoll()
      if (exit?._tag === "Success" && exit.value === "more") return true
      this.begun = { rank, refill: Fiber.join(fiber) }
      return false
    }
  })

  private settle(): void {
    if (this.settling === "open") this.settling = "due"
  }

  /** Looks at the files that are not waited for, and says whether any has woken. */
  private readonly poll = Effect.gen(this, function* () {
    const { idle, source } = this
    const before = idle.size
    if (source.awaited !== undefined && performance.now() - this.polledAt < POLL_MS) return false
    this.polledAt = performance.now()
    for (const rank of idle) {
      const file = source.files[rank]!
      while (file.isIdle && !file.isOver && (yield* this.refillFile(rank)) !== "quiet") source.fill(rank)
      if (!file.isIdle || file.isOver) idle.delete(rank)
    }
    return idle.size < before
  })
}
