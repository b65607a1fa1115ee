import type { PlatformError } from "@effect/platform/Error"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import type { Driver } from "../../execute/Driver.ts"
import { checkHeap } from "../../execute/heap.ts"
import type { AnyPipeline } from "../../execute/pipeline.ts"
import { Refused } from "../../diagnostic/Refused.ts"
import { write } from "./file.ts"
import { flatten, Unsaveable } from "./flatten.ts"
import { type Header, isBlank, type Terms } from "./header.ts"
import { toStored } from "./schema.ts"

const DEFAULT_SECONDS = 10
/** By default, a state that is slow to save is saved less often: the work between takes this many times as long. */
const WORK_PER_SAVE = 20

/** When checkpoints are taken, and how. */
export interface Saver {
  readonly isDue: () => boolean
  readonly save: (progress: Omit<Header, "terms">) => Effect.Effect<void, PlatformError | Refused, FileSystem>
}

const unsaveable = (cause: string): Refused => new Refused({ message: `the state cannot be saved: ${cause}` })

/** Gives the state's frames to `use`, and turns what cannot be saved into a refusal. */
const withFrames = <E, R>(
  pipeline: AnyPipeline,
  { executor, source }: Driver<unknown>,
  use: (frames: Iterable<unknown>) => Effect.Effect<void, E, R>
): Effect.Effect<void, E | Refused, R> => {
  function* frames(stored: unknown): Generator {
    for (const frame of flatten(stored)) {
      checkHeap(source.name, source.line)
      yield frame
    }
  }
  const advice = pipeline.stateSchema
    ? "Have the pipeline's stateSchema encode it as plain data"
    : "Keep plain data there, or give the pipeline a stateSchema"
  return Effect.suspend(() => Either.mapLeft(toStored(pipeline, executor.state), unsaveable)).pipe(
    Effect.flatMap((stored) => use(frames(stored))),
    Effect.catchAllDefect((defect) =>
      defect instanceof Unsaveable ? unsaveable(`${defect.message}. ${advice}`) : Effect.die(defect)
    )
  )
}

/** Refuses a state that cannot be saved, without writing anything. */
export const checkSaveable = (pipeline: AnyPipeline, driver: Driver<unknown>): Effect.Effect<void, Refused> =>
  withFrames(pipeline, driver, (frames) => Effect.sync(() => void Array.from(frames, () => {})))

export const makeSaver = (
  path: string,
  everySeconds: number | undefined,
  terms: Terms,
  pipeline: AnyPipeline,
  driver: Driver<unknown>
): Saver => {
  const interval = (everySeconds ?? DEFAULT_SECONDS) * 1000
  let dueAt = performance.now() + interval
  return {
    isDue: () => performance.now() >= dueAt,
    save: (progress) =>
      Effect.gen(function* () {
        const started = performance.now()
        yield* withFrames(pipeline, driver, (frames) => write(path, { terms, ...progress }, frames))
        const ended = performance.now()
        const stretched = everySeconds === undefined ? (ended - started) * WORK_PER_SAVE : 0
        // A file's first records are saved at once. That shows early if what they put in the state cannot be saved, and
        // gives a followed file a content to be known by.
        dueAt = isBlank(progress.input) && !progress.input.discarding ? ended : ended + Math.max(interval, stretched)
      })
  }
}
