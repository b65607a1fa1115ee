import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { Lines, nothing } from "../driver/collector.ts"
import { Driver } from "../driver/Driver.ts"
import { drive, runWhile } from "../driver/stream.ts"
import { input } from "../io/input.ts"
import { complete } from "../io/outlet.ts"
import { output } from "../io/output.ts"
import { type AnyPipeline, outputSyntax } from "../pipeline.ts"
import { delivery } from "./delivery.ts"
import type { Engine } from "./engine.ts"
import { preflight } from "./preflight.ts"
import { Tally } from "./Tally.ts"
import { type AnyOptions, Refused, type Summary } from "./types.ts"

const isPaths = (source: AnyOptions["input"]): source is ReadonlyArray<string> => Array.isArray(source)

export const run = (
  pipeline: AnyPipeline,
  options: AnyOptions,
  engine?: Engine
): Effect.Effect<Summary, any, FileSystem> =>
  Effect.gen(function* () {
    const skip = options.onBadLines !== undefined
    const keepRejects = options.rejects !== undefined
    if (keepRejects && !skip)
      return yield* new Refused({ message: "there are rejects only when bad lines are skipped" })
    const tally = new Tally()
    const paths = isPaths(options.input) ? options.input : []
    const written = { output: options.output, "rejects file": options.rejects }
    const totalBytes = yield* preflight(paths, written)
    if (options.protect) yield* preflight(options.protect, written)
    if (paths.length > 0) tally.totalBytes = totalBytes

    const outlets = {
      output: options.output === undefined ? undefined : yield* output(options.output),
      rejects: options.rejects === undefined ? undefined : yield* output(options.rejects)
    }
    const machine = options.countActions ? tally.counting(pipeline.machine) : pipeline.machine
    const collector = outlets.output ? new Lines(outputSyntax(pipeline.output)) : nothing
    const driver = new Driver(pipeline.input.document, machine, collector, { ...options, skip, keepRejects })
    const bytes = isPaths(options.input)
      ? Stream.flatMap(Stream.fromIterable(paths), (path) => input(path, (count) => (tally.bytes += count)))
      : options.input

    const deliver = delivery(outlets, options, tally)
    if (engine) {
      const { countActions = false, encoding, maxLineBytes } = options
      const setup = { encoding, maxLineBytes, skip, keepRejects, countActions, prints: outlets.output !== undefined }
      yield* runWhile(engine(bytes, setup, tally), deliver)
    } else {
      yield* runWhile(
        drive(bytes, () => driver),
        (batch) => {
          tally.lines = driver.lines
          tally.outputs = driver.fold.outputs
          return deliver(batch)
        }
      )
    }
    if (!tally.cutShort) yield* complete([outlets.output ?? [], outlets.rejects ?? []].flat())
    return tally.summary
  }).pipe(Effect.scoped)
