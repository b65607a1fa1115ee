/** The records of one split, in the order in which they would reach the machine. */
import type { PlatformError } from "@effect/platform/Error"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import type { Refused } from "../../diagnostic/Refused.ts"
import { thrownAt } from "../../execute/heap.ts"
import { openInput } from "../../io/input.ts"
import type { Accept, BadLine, RecordSource } from "../../read/RecordSource.ts"
import { TextSource } from "../../read/TextSource.ts"
import type { Feed } from "../Feed.ts"
import { Merged } from "../merged.ts"
import { type Stop, toStop } from "../parallel/stop.ts"
import { sequence } from "../sequence.ts"
import type { Split, Task } from "./spec.ts"

type Reading<A> = Effect.Effect<A, PlatformError | Refused, FileSystem>

export class SplitReader {
  readonly source: RecordSource
  /** Ends the reading. */
  isDone = false
  private readonly text: TextSource
  private readonly split: Split
  private readonly feed: Feed
  private readonly merged: Merged | undefined
  private readonly opening: ReturnType<typeof openInput>
  private pull!: Effect.Effect<Uint8Array | undefined, PlatformError>

  constructor({ plan: { inputs, order }, spec: { compression, setup } }: Pick<Task, "plan" | "spec">, split: Split) {
    const { end, from, input, mark = null, name, path } = split
    const text = (this.text = new TextSource(inputs[input]!.document, setup))
    text.open(name, from)
    const pull = Effect.suspend(() => this.pull)
    const feed = sequence(text, pull)
    // A merge of one file sorts it, and finds its late records.
    this.merged =
      order && new Merged([{ input, text, feed, restart: { mark, lines: 0, ignored: 0 } }], { ...setup, ...order })
    this.feed = this.merged ?? feed
    this.source = this.feed.source
    this.split = split
    this.opening = openInput(path, { compression, start: from?.frame.offset, end })
  }

  /** That which the current record sorts by. */
  get time(): number {
    return this.merged === undefined ? 0 : this.merged.source.text!.time
  }

  /** The line after the last that has been read. */
  get line(): number {
    return this.text.line
  }

  /**
   * Calls `take` each time that the source has been filled. Broken data is told to `onStop`, as it ends the run. Any
   * other failure to read fails the task, for Spark to try again.
   */
  each(take: () => void, onStop: (time: number, stop: Stop) => void): Reading<void> {
    const { feed, opening } = this
    const reading: Effect.Effect<void, PlatformError | Refused, FileSystem | Scope> = Effect.gen(this, function* () {
      this.pull = (yield* opening).read
      while (!this.isDone && (yield* feed.refill) !== "ended") take()
    })
    return Effect.catchIf(
      Effect.scoped(reading),
      (error) => error._tag === "SystemError" && error.reason === "InvalidData",
      (error) => {
        const stop = { ...toStop(error), path: this.split.name }
        return Effect.sync(() => onStop(this.merged?.source.files[0]!.key ?? 0, stop))
      }
    )
  }

  /** `accept` gives false to end the reading. */
  records(
    accept: Accept,
    onMalformed: (badLine: BadLine) => void,
    onStop: (time: number, stop: Stop) => void
  ): Reading<void> {
    const { source } = this
    return this.each(() => {
      try {
        for (let pause; !this.isDone && (pause = source.read(accept)) !== "dry"; source.advance()) {
          if (pause === "held") this.isDone = true
          else onMalformed({ ...source.badLine(), input: this.split.input })
        }
      } catch (error) {
        this.isDone = true
        onStop(this.time, toStop(thrownAt(error, source.name, source.line, source.excerpt())))
      }
    }, onStop)
  }
}
