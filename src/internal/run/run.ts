import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import type { AnyPipeline } from "../execute/pipeline.ts"
import { complete } from "../io/outlet.ts"
import { output } from "../io/output.ts"
import { runWhile } from "../io/runWhile.ts"
import { decompressed, files } from "../io/streams.ts"
import { checkCombination } from "./combinations.ts"
import { delivery, overlapped } from "./delivery.ts"
import { executorFor, feedFor, isPaths, setupOf } from "./parts.ts"
import { runner } from "./runner.ts"
import type { Engine } from "./engine.ts"
import { findFiles } from "./preflight.ts"
import { Tally } from "./Tally.ts"
import type { AnyOptions, Summary } from "./types.ts"

/** From start to end, with output files that appear whole or not at all. */
const runThrough = (
  pipeline: AnyPipeline,
  options: AnyOptions,
  tally: Tally,
  engine: Engine | undefined
): Effect.Effect<void, unknown, FileSystem | Scope> =>
  Effect.gen(function* () {
    const outlets = {
      output:
        options.output === undefined
          ? undefined
          : yield* output(options.output, { compression: options.outputCompression }),
      rejects: options.rejects === undefined ? undefined : yield* output(options.rejects, { role: "rejects file" })
    }
    const direct = delivery(outlets, options, tally)
    if (engine) {
      const { compression, input } = options
      const onRead = (count: number): number => (tally.bytes += count)
      const bytes = isPaths(input) ? files(input, { compression, onRead }) : input
      yield* runWhile(engine(bytes, setupOf(options), tally), (batch) =>
        Effect.map(direct.send(batch), () => !tally.cutShort)
      )
    } else {
      const feed = yield* feedFor(pipeline, options, tally)
      const readsFiles = tally.totalBytes !== undefined
      const sent = readsFiles ? yield* overlapped(direct, tally) : direct
      yield* runner({ feed, executor: executorFor(pipeline, options, tally), delivery: sent, tally })
    }
    if (!tally.cutShort) yield* complete([outlets.output ?? [], outlets.rejects ?? []].flat())
  })

/** The same options, checked, with folders and globs as their files. */
export const withFiles = (options: AnyOptions, tally: Tally): Effect.Effect<AnyOptions, unknown, FileSystem> =>
  Effect.gen(function* () {
    const given = isPaths(options.input) ? options.input : []
    yield* checkCombination(options, given)
    // A followed file need not exist yet.
    const followed = options.follow ? given.slice(-1) : []
    const found = yield* findFiles([given.slice(0, given.length - followed.length)], {
      ...options,
      followed: followed[0]
    })
    if (!isPaths(options.input) && (options.compression ?? "none") !== "none")
      return { ...options, input: decompressed(options.input, options.compression!) }
    if (given.length === 0) return options
    if (!options.follow) tally.totalBytes = found.totalBytes
    return { ...options, input: [...found.paths[0]!, ...followed] }
  })

export const run = (
  pipeline: AnyPipeline,
  given: AnyOptions,
  engine?: Engine
): Effect.Effect<Summary, any, FileSystem> =>
  Effect.gen(function* () {
    const tally = new Tally()
    const options = yield* withFiles(given, tally)
    if (options.checkpoint === undefined && !options.follow) yield* runThrough(pipeline, options, tally, engine)
    else {
      const { runInPlace } = yield* Effect.promise(() => import("./inPlace.ts"))
      yield* runInPlace(pipeline, options, options.input as ReadonlyArray<string>, tally)
    }
    return tally.summary
  }).pipe(Effect.scoped)
