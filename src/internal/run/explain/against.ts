/** Whether two pipelines differ on a sample. */
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Option from "effect/Option"
import type { Scope } from "effect/Scope"
import * as Stream from "effect/Stream"
import type { AnyRunnable } from "../../execute/pipeline.ts"
import { compare, jobOfSide } from "./diff.ts"
import { Digester } from "./Digester.ts"
import type { Failure, Options } from "./failures.ts"
import { produce } from "./produce.ts"
import type { Sample } from "./Sample.ts"
import type { Difference } from "./types.ts"

const DIFFERS: Failure = { kind: "differs", at: undefined, message: "gives another result", gist: "", keys: [] }

export const firstDifference = (
  pipeline: AnyRunnable,
  sample: Sample,
  options: Options
): Effect.Effect<Failure | undefined, unknown, FileSystem> => {
  const { against, againstParams, encoding, maxLineBytes, onError, params } = options
  const given = { encoding, maxLineBytes, onError, params, newParams: againstParams }
  const failureOf = (found: Difference): Failure => ({
    ...DIFFERS,
    at: sample.idOf(found.source, found.line),
    keys: [...found.old.steps, ...found.new.steps].flatMap((step) => ("key" in step ? [step.key] : []))
  })
  return produce<Difference, FileSystem | Scope>((emit) =>
    compare(pipeline, against!, sample.sources, given, emit)
  ).pipe(
    Stream.runHead,
    Effect.map((found) => Option.getOrUndefined(Option.map(found, failureOf)))
  )
}

/** Below this many lines, knowing where the difference lies is worth its cost. */
const MANY_LINES = 20_000

/** Whether there is a difference, as `firstDifference` would say. Its place may be unknown. */
export const anyDifference = (
  pipeline: AnyRunnable,
  sample: Sample,
  options: Options
): Effect.Effect<Failure | undefined, unknown, FileSystem> =>
  Effect.gen(function* () {
    const { againstParams, encoding, maxLineBytes, onError, params } = options
    const against = options.against!
    // Merged files may give the same results in another order.
    if (sample.size < MANY_LINES || pipeline.order || against.order || onError === "stop")
      return yield* firstDifference(pipeline, sample, options)
    const { sources } = sample
    const digests = (
      own: AnyRunnable,
      other: AnyRunnable,
      given?: Options["params"]
    ): Effect.Effect<Digester["digests"], unknown, FileSystem> =>
      Effect.gen(function* () {
        const digester = new Digester(
          yield* jobOfSide(own, other, sources, { encoding, maxLineBytes, onError, params }, given)
        )
        yield* digester.run(true, Effect.succeed(true))
        return digester.digests
      }).pipe(Effect.scoped)
    const both = yield* Effect.exit(Effect.all([digests(pipeline, against), digests(against, pipeline, againstParams)]))
    if (Exit.isSuccess(both)) {
      const [a, b] = both.value
      if (a.results !== b.results) return DIFFERS
      if (a.reasons === b.reasons) return undefined
    }
    return yield* firstDifference(pipeline, sample, options)
  })
