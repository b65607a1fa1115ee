import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import type { AnyRunnable } from "../execute/pipeline.ts"
import { complete } from "../io/outlet.ts"
import { output } from "../io/output.ts"
import { delivery, overlapped } from "./delivery.ts"
import type { Engine } from "./engine.ts"
import { type Job, prepare } from "./job.ts"
import { executorFor, feedFor } from "./parts.ts"
import { runner } from "./runner.ts"
import type { AnyOptions, Summary } from "./types.ts"

/** From start to end, with output files that appear whole or not at all. */
const runThrough = (job: Job, engine: Engine | undefined): Effect.Effect<void, unknown, FileSystem | Scope> =>
  Effect.gen(function* () {
    const { inputs, options, plan, tally } = job
    const outlets = {
      output:
        options.output === undefined
          ? undefined
          : yield* output(options.output, { compression: options.outputCompression }),
      rejects: yield* Effect.forEach(inputs, ({ rejects }) =>
        rejects === undefined ? Effect.succeed(undefined) : output(rejects, { role: "rejects file" })
      )
    }
    const direct = delivery(outlets, options, tally)
    const running = engine && (yield* engine(job, { mayCut: true, withHeader: true }))
    const feed = running?.feed ?? (yield* feedFor(job))
    const executor = running?.executor ?? executorFor(plan, options, tally)
    const readsFiles = tally.totalBytes !== undefined
    const sent = readsFiles ? yield* overlapped(direct, tally) : direct
    yield* runner({ feed, executor, delivery: sent, tally })
    if (!tally.cutShort) yield* complete([outlets.output, ...outlets.rejects].filter((own) => own !== undefined))
  })

export const run = (
  pipeline: AnyRunnable,
  options: AnyOptions,
  engine?: Engine
): Effect.Effect<Summary, any, FileSystem> =>
  Effect.gen(function* () {
    const job = yield* prepare(pipeline, options)
    if (options.checkpoint === undefined && !options.follow) yield* runThrough(job, engine)
    else {
      const { runInPlace } = yield* Effect.promise(() => import("./inPlace.ts"))
      yield* runInPlace(job, engine)
    }
    return job.tally.summary
  }).pipe(Effect.scoped)
