import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import type { AnyRunnable } from "../execute/pipeline.ts"
import { complete } from "../io/outlet.ts"
import { output } from "../io/output.ts"
import { runWhile } from "../io/runWhile.ts"
import { files } from "../io/streams.ts"
import { delivery, overlapped } from "./delivery.ts"
import type { Engine } from "./engine.ts"
import { runInPlace } from "./inPlace.ts"
import { type Job, prepare } from "./job.ts"
import { executorFor, feedFor, setupOf } from "./parts.ts"
import { runner } from "./runner.ts"
import { isPath } from "./sequence.ts"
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
    if (engine) {
      const onRead = (count: number): void => tally.addBytes(0, count)
      const bytes = files(inputs[0]!.files.filter(isPath), { compression: options.compression, onRead })
      yield* runWhile(engine(bytes, setupOf(options), tally), (batch) =>
        Effect.map(direct.send(batch), () => !tally.cutShort)
      )
    } else {
      const feed = yield* feedFor(job)
      const readsFiles = tally.totalBytes !== undefined
      const sent = readsFiles ? yield* overlapped(direct, tally) : direct
      yield* runner({ feed, executor: executorFor(plan, options, tally), delivery: sent, tally })
    }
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
    else yield* runInPlace(job)
    return job.tally.summary
  }).pipe(Effect.scoped)
