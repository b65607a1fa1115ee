import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import type { Batch } from "../execute/Driver.ts"
import { LOOKAHEAD_BYTES } from "../execute/Lookahead.ts"
import { drive, runWhile } from "../effect/stream.ts"
import { type Bytes, inputs } from "../io/input.ts"
import type { Borrower } from "../io/nodeStreams.ts"
import { complete } from "../io/outlet.ts"
import { output } from "../io/output.ts"
import { relay } from "./relay.ts"
import type { AnyPipeline } from "../execute/pipeline.ts"
import { checkCombination } from "./combinations.ts"
import { delivery } from "./delivery.ts"
import { driverFor, setupOf } from "./driverFor.ts"
import type { Engine } from "./engine.ts"
import { runInPlace } from "./inPlace.ts"
import { preflight } from "./preflight.ts"
import { Tally } from "./Tally.ts"
import type { AnyOptions, Summary } from "./types.ts"

const isPaths = (source: AnyOptions["input"]): source is ReadonlyArray<string> => Array.isArray(source)

/** From start to end, with output files that appear whole or not at all. */
const runThrough = (
  pipeline: AnyPipeline,
  options: AnyOptions,
  tally: Tally,
  engine: Engine | undefined
): Effect.Effect<void, unknown, FileSystem | Scope> =>
  Effect.gen(function* () {
    const outlets = {
      output: options.output === undefined ? undefined : yield* output(options.output),
      rejects: options.rejects === undefined ? undefined : yield* output(options.rejects)
    }
    const { input } = options
    const bytesFor = (lendTo: Borrower): Bytes =>
      isPaths(input) ? inputs(input, { lendTo, onRead: (count) => (tally.bytes += count) }) : input

    const deliver = delivery(outlets, options, tally)
    if (engine) yield* runWhile(engine(bytesFor({ appetite: LOOKAHEAD_BYTES }), setupOf(options), tally), deliver)
    else {
      const driver = driverFor(pipeline, options, tally)
      yield* Effect.addFinalizer(() => Effect.sync(() => driver.retire()))
      const counted = (batch: Batch<Uint8Array>): Effect.Effect<boolean, unknown> => {
        tally.lines = driver.lines
        tally.outputs = driver.fold.outputs
        return deliver(batch)
      }
      const readsFiles = tally.totalBytes !== undefined
      yield* (readsFiles ? relay : runWhile)(drive(bytesFor(driver), driver), counted)
    }
    if (!tally.cutShort) yield* complete([outlets.output ?? [], outlets.rejects ?? []].flat())
  })

export const run = (
  pipeline: AnyPipeline,
  options: AnyOptions,
  engine?: Engine
): Effect.Effect<Summary, any, FileSystem> =>
  Effect.gen(function* () {
    const { checkpoint, follow, sources } = options
    const paths = isPaths(options.input) ? options.input : []
    yield* checkCombination(options, paths)
    const tally = new Tally()
    const written = { output: options.output, "rejects file": options.rejects, checkpoint }
    // A followed file need not exist yet, so it is told apart from the others as they are from each other.
    if (follow) yield* preflight(paths.slice(0, -1), { "followed input": paths.at(-1), ...written })
    else if (paths.length > 0) tally.totalBytes = yield* preflight(paths, written)
    else yield* preflight([], written)
    if (sources) yield* preflight(sources, written)

    if (checkpoint === undefined && !follow) yield* runThrough(pipeline, options, tally, engine)
    else yield* runInPlace(pipeline, options, paths, tally)
    return tally.summary
  }).pipe(Effect.scoped)
