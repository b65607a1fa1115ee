/**
 * Rules can change with no change of source, through a variable of the environment or a file that the pipeline reads.
 * So a checkpoint holds the first lines of the input and a hash of what came of them, and a resume replays those.
 */
import { createHash, type Hash } from "node:crypto"
import * as Effect from "effect/Effect"
import type { Refused } from "../../diagnostic/Refused.ts"
import type { Plan } from "../../execute/plan.ts"
import { LF } from "../../text/bytes.ts"
import type { Head } from "../follow/tracked.ts"
import { textSource } from "../feeds.ts"
import { executorFor, setupOf } from "../parts.ts"
import { Tally } from "../Tally.ts"
import type { AnyOptions } from "../types.ts"
import type { Header, Sample } from "./header.ts"
import { holderOf, type StateHolder } from "./state.ts"
import { withFrames } from "./frames.ts"

/** `printed` has had the outputs of `text`, which has left `state`. */
const sampleOf = (
  pipeline: Plan,
  text: Uint8Array,
  printed: Hash,
  state: StateHolder
): Effect.Effect<Sample, Refused> =>
  withFrames(pipeline, state, { isFormat1: true }, (frames) =>
    Effect.sync(() => {
      const hash = printed.copy()
      for (const frame of frames) hash.update(frame)
      return { text, sha256: hash.digest("hex") }
    })
  )

/** A replay passes over bad lines, counts nothing, and keeps its states in memory. */
export const forReplay = (options: AnyOptions): AnyOptions => ({
  ...options,
  onBadLines: () => Effect.void,
  countActions: false,
  budget: undefined
})

/** Runs the lines on a machine of its own. Undefined if they stop it. */
export const replay = (pipeline: Plan, options: AnyOptions, text: Uint8Array): Effect.Effect<Sample | undefined> =>
  Effect.gen(function* () {
    const skipping = forReplay(options)
    const source = yield* textSource(pipeline.inputs[0]!.document, setupOf(skipping))
    const executor = executorFor(pipeline, skipping, new Tally())
    const printed = createHash("sha256")
    source.feed(text)
    for (const { output } of executor.run(source)) printed.update(output)
    return yield* sampleOf(pipeline, text, printed, holderOf(pipeline.machine, executor))
  }).pipe(
    Effect.scoped,
    Effect.catchAllDefect(() => Effect.succeed(undefined)),
    Effect.orElseSucceed(() => undefined)
  )

/** Takes the sample from the run itself, so that no handler is called twice for a line. */
export class Sampler {
  sample: Sample | undefined
  /** Undefined once the run is past its first lines. */
  private printed: Hash | undefined
  private readonly pipeline: Plan
  private readonly options: AnyOptions

  constructor(pipeline: Plan, options: AnyOptions, header: Header | undefined) {
    this.pipeline = pipeline
    this.options = options
    this.sample = header?.sample
    this.printed = header ? undefined : createHash("sha256")
  }

  print(bytes: Uint8Array): void {
    this.printed?.update(bytes)
  }

  /** For a source that is dry. Gives whether there is a new sample, which there is when the input has doubled. */
  look({ bytes, isAll }: Head, state: StateHolder): Effect.Effect<boolean, Refused> {
    // States that have been on disk share no objects, so they would hash otherwise than a replay's.
    if (!isAll || this.options.budget?.hasSpilled) this.printed = undefined
    if (this.printed === undefined || !this.isOutgrownBy(bytes)) return Effect.succeed(false)
    return Effect.map(sampleOf(this.pipeline, bytes, this.printed, state), (own) => Boolean((this.sample = own)))
  }

  /** For a run that could not take one, or took a short one, from bytes that were consumed. */
  renew(consumed: Uint8Array): Effect.Effect<void> {
    const text = consumed.subarray(0, consumed.lastIndexOf(LF) + 1)
    if (!this.isOutgrownBy(text)) return Effect.void
    return Effect.map(replay(this.pipeline, this.options, text), (own) => void (this.sample = own ?? this.sample))
  }

  private isOutgrownBy(text: Uint8Array): boolean {
    return text.length > 0 && text.length >= 2 * (this.sample?.text.length ?? 0)
  }
}
