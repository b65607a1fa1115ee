/** `linemill state`. */
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { Job, type Pipeline } from "../index.ts"
import { toStored } from "../internal/run/checkpoint/schema.ts"
import { read } from "../internal/run/checkpoint/file.ts"
import { stateJson } from "../internal/run/checkpoint/stateJson.ts"
import { largeMaps } from "../internal/run/spill/largeMaps.ts"
import { stateAt } from "../internal/run/stateAt.ts"
import { conclude, reporter } from "./badLines.ts"
import { exitCodes } from "./exit.ts"
import { named } from "./named.ts"
import type { Flags } from "./options.ts"
import { show } from "./terminal.ts"

type Task = Effect.Effect<number, unknown, FileSystem>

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
    const { atLine, compression, encoding, errorFormat, maxLineBytes, memory, stateDir } = flags
    const onBadLines = flags.onError === "skip" ? reporter(errorFormat, true) : undefined
    const { state, stoppedBy, summary } = yield* stateAt(
      pipeline,
      { ...(yield* named(pipeline, paths, flags)), compression, encoding, maxLineBytes, memory, onBadLines, stateDir },
      atLine
    )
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
