/**
 * A trace is one run under a Tracer. What led to an output is known only afterwards, and keeping every key's steps in
 * case would cost memory and time, so `outputMatches` first searches in a run of its own.
 */
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import type * as Stream from "effect/Stream"
import { Refused } from "../../diagnostic/Refused.ts"
import { nameOf } from "../../execute/MemoryStore.ts"
import type { Observed, StepKind } from "../../execute/Observer.ts"
import type { AnyRunnable } from "../../execute/pipeline.ts"
import { leavesOf, nodeOf } from "../../machine/tree.ts"
import type { Job } from "../job.ts"
import { produce } from "./produce.ts"
import { findSources, jobOver, spooled } from "./sources.ts"
import { type Choice, Chooser, type Matches, Traced, Tracer } from "./Tracer.ts"
import type { Step, TraceOptions } from "./types.ts"

const MOST_KEYS = 1_000_000

const hasKeys = (machine: unknown): boolean => leavesOf(nodeOf(machine)).some(({ key }) => key !== undefined)

class Search extends Chooser {
  /** For each stage: its keys that led to a match, and the last step of each that did. */
  readonly found: Array<Map<unknown, number>> = []
  last = 0
  private readonly pattern: RegExp

  constructor(job: Job, choice: Choice, pattern: RegExp) {
    super(job, choice)
    this.pattern = pattern
  }

  get isTooMany(): boolean {
    return this.found.some(({ size }) => size > MOST_KEYS)
  }

  get isDone(): boolean {
    return this.isTooMany || (this.executor.isAtRest && this.isPast)
  }

  step(stage: Observed, kind: StepKind, key: unknown): Traced | undefined {
    const cause = this.causeOf(stage)
    if (!this.allows(stage, key, cause)) return undefined
    const note = new Traced(stage, kind, key, undefined, undefined)
    note.cause = cause
    note.ordinal = this.ordinal
    return note
  }

  override push(output: unknown): void {
    if (this.from === undefined) return super.push(output)
    if (!this.pattern.test(this.print(output))) return
    this.last = this.ordinal
    for (let note: Traced | undefined = this.from; note !== undefined; note = note.cause)
      (this.found[this.indexOf(note.stage)] ??= new Map()).set(nameOf(note.key), note.ordinal)
  }
}

const search = (job: Job, choice: Choice, pattern: RegExp): Effect.Effect<Matches, Refused, FileSystem> =>
  Effect.gen(function* () {
    const searcher = new Search(job, choice, pattern)
    const exit = yield* Effect.exit(
      searcher.run(
        job.options.onBadLines !== undefined,
        Effect.sync(() => !searcher.isDone)
      )
    )
    if (searcher.isTooMany)
      return yield* new Refused({
        message: `\`outputMatches\` matches outputs of more than ${MOST_KEYS} keys: narrow it`
      })
    // The second run meets any failure or bad line again, and reports it.
    const isClean = Exit.isSuccess(exit) && job.tally.badLines.size === 0
    return {
      pattern,
      has: (stage, key, ordinal) => ordinal <= (searcher.found[stage]?.get(nameOf(key)) ?? 0),
      last: isClean ? searcher.last : Infinity
    }
  })

export const trace = (
  pipeline: AnyRunnable,
  options: TraceOptions<any, unknown>
): Stream.Stream<Step, any, FileSystem> =>
  produce((emit) =>
    Effect.gen(function* () {
      const { onBadLines, outputMatches } = options
      const pattern = outputMatches && new RegExp(outputMatches, outputMatches.flags.replace(/[gy]/g, ""))
      const searches = pattern !== undefined && (typeof pipeline.machine === "function" || hasKeys(pipeline.machine))
      const found = yield* findSources(pipeline, options)
      const sources = searches ? yield* Effect.forEach(found, spooled) : found
      const job = yield* jobOver(pipeline, sources, options)
      if (options.key !== undefined && !hasKeys(job.plan.machine))
        return yield* new Refused({
          message: `\`key\` needs a keyed machine, and that of ${pipeline.name} has one state`
        })

      const quiet = { ...options, onBadLines: onBadLines && (() => Effect.void) }
      const matches = searches
        ? yield* Effect.scoped(
            Effect.flatMap(jobOver(pipeline, sources, quiet), (own) => search(own, options, pattern))
          )
        : pattern && { pattern, has: () => false, last: Infinity }
      const tracer = new Tracer(job, options, matches)
      const between = Effect.suspend(() => Effect.as(emit(tracer.takeSteps()), !tracer.isDone))
      const exit = yield* Effect.exit(tracer.run(onBadLines !== undefined, between))
      yield* emit(tracer.takeSteps(true))
      yield* exit
    })
  )
