/** The machine's state at a line. */
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import { isDiagnostic } from "../diagnostic/errors.ts"
import { Refused } from "../diagnostic/Refused.ts"
import type { Diagnostic } from "../diagnostic/types.ts"
import type { AnyRunnable } from "../execute/pipeline.ts"
import type { Accept, Pause, RecordSource } from "../read/RecordSource.ts"
import { plural } from "../text/escape.ts"
import { holderOf, type StateHolder } from "./checkpoint/state.ts"
import { delivery } from "./delivery.ts"
import type { Feed } from "./Feed.ts"
import { prepare } from "./job.ts"
import { executorFor, feedFor } from "./parts.ts"
import { runner } from "./runner.ts"
import type { AnyOptions, Summary } from "./types.ts"

interface Reached {
  readonly state: StateHolder
  readonly summary: Summary
  /** The bad line that reading stopped before. */
  readonly stoppedBy: Diagnostic | undefined
}

/** The same feed, ending before the first record for which `isBeyond` holds. */
const until = (feed: Feed, isBeyond: (source: RecordSource) => boolean): Feed => {
  const { source } = feed
  let isOver = false
  const read = (accept: Accept): Pause => {
    const pause = source.read((action) => !(isOver = isBeyond(source)) && accept(action))
    isOver ||= pause === "malformed" && isBeyond(source)
    return isOver ? "dry" : pause
  }
  const own = (name: keyof RecordSource): unknown => {
    const member = source[name]
    return typeof member === "function" ? member.bind(source) : member
  }
  return {
    source: new Proxy(source, { get: (_, name: keyof RecordSource) => (name === "read" ? read : own(name)) }),
    refill: Effect.suspend(() => (isOver || isBeyond(source) ? Effect.succeed("ended") : feed.refill))
  }
}

/** After line `last` of the last input, or at its end. A record of several lines counts once it has ended. */
export const stateAt = (
  pipeline: AnyRunnable,
  options: AnyOptions,
  last: number = Infinity
): Effect.Effect<Reached, unknown, FileSystem | Scope> =>
  Effect.gen(function* () {
    const job = yield* prepare(pipeline, options)
    const { tally } = job
    const lastFile = job.inputs.flatMap(({ files }) => files).length - 1
    const executor = executorFor(job.plan, job.options, tally)
    const whole = yield* feedFor(job)
    const feed = until(whole, ({ file, lastLine }) => lastLine > last && file === lastFile)
    const parts = {
      feed,
      executor,
      tally,
      delivery: delivery({ output: undefined, rejects: [] }, options, tally)
    }
    const stoppedBy = yield* runner({ ...parts, leavesOpen: true }).pipe(
      Effect.as(undefined),
      Effect.catchIf(isDiagnostic, Effect.succeed)
    )
    const { line, lastLine, name } = whole.source
    if (stoppedBy === undefined && last !== Infinity && lastLine <= last)
      return yield* new Refused({ message: `there is no line ${last}: ${name} has ${plural(line - 1, "line")}` })
    return { state: holderOf(job.plan.machine, executor), summary: tally.summary, stoppedBy }
  })
