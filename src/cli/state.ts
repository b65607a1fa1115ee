/** `linemill state`. */
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { Job, type Pipeline } from "../index.ts"
import { toStored } from "../internal/run/checkpoint/schema.ts"
import { read } from "../internal/run/checkpoint/file.ts"
import { stateJson } from "../internal/run/checkpoint/stateJson.ts"
import { largeMaps } from "../internal/run/spill/largeMaps.ts"
import { stateAt } from "../internal/run/stateAt.ts"
import { conclude, reporter } from "./badLines.ts"
import { exitCodes, type Task } from "./exit.ts"
import { inputOptions } from "./inputOptions.ts"
import type { Flags } from "./options.ts"
import { show } from "./terminal.ts"

const saved = ({ name }: Pipeline.Any, path: string, flags: Flags): Task =>
  Effect.gen(function* () {
    const { header, stateInto } = yield* read(path)
    const { pipeline } = header.terms
    if (pipeline !== name)
      return yield* new Job.Refused({ message: `the checkpoint ${path} is of the pipeline ${pipeline}, not ${name}` })
    yield* show(stateJson(yield* stateInto(yield* largeMaps(flags))))
    return exitCodes.done
  }).pipe(Effect.scoped)

const reached = (pipeline: Pipeline.Any, paths: ReadonlyArray<string>, flags: Flags): Task =>
  Effect.gen(function* () {
    const { atLine, errorFormat } = flags
    const onBadLines = flags.onError === "skip" ? reporter(errorFormat, true) : undefined
    const options = { ...(yield* inputOptions(pipeline, paths, flags)), onBadLines }
    const { state, stoppedBy, summary } = yield* stateAt(pipeline, options, atLine)
    const own = yield* pipeline.stateSchema ? state.whole : state.listed
    // As a checkpoint would hold it, where the schema allows.
    yield* show(stateJson(Either.getOrElse(toStored(pipeline, own), () => own)))
    if (stoppedBy) return yield* Effect.fail(stoppedBy)
    return yield* conclude("skipped", summary, errorFormat)
  }).pipe(Effect.scoped)

export const state = (pipeline: Pipeline.Any, paths: ReadonlyArray<string>, flags: Flags): Task => {
  if (flags.checkpoint === undefined) return reached(pipeline, paths, flags)
  if (paths.length === 0 && !flags.input && !flags.param) return saved(pipeline, flags.checkpoint, flags)
  return new Job.Refused({ message: "state --checkpoint prints the saved state, and takes no input" })
}
