/** A state as the frames that a checkpoint stores. */
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { Refused } from "../../diagnostic/Refused.ts"
import { checkRoom } from "../../execute/heap.ts"
import type { Common } from "../../execute/pipeline.ts"
import { flatten, Unsaveable } from "./flatten.ts"
import { toStored } from "./schema.ts"
import type { StateHolder } from "./state.ts"

const unsaveable = (cause: string): Refused => new Refused({ message: `the state cannot be saved: ${cause}` })

function* framesOf(stored: unknown): Generator {
  for (const frame of flatten(stored)) {
    checkRoom("the state has outgrown memory while it was being saved", "have the machine keep less")
    yield frame
  }
}

/** Gives the state's frames to `use`, and turns what cannot be saved into a refusal. */
export const withFrames = <A, E, R>(
  pipeline: Common<any, unknown>,
  state: StateHolder,
  use: (frames: Iterable<unknown>) => Effect.Effect<A, E, R>
): Effect.Effect<A, E | Refused, R> => {
  const advice = pipeline.stateSchema
    ? "Have the pipeline's stateSchema encode it as plain data"
    : "Keep plain data there, or give the pipeline a stateSchema"
  return (pipeline.stateSchema ? state.whole : state.listed).pipe(
    Effect.flatMap((own) => Either.mapLeft(toStored(pipeline, own), unsaveable)),
    Effect.flatMap((stored) => use(framesOf(stored))),
    Effect.catchAllDefect((defect) =>
      defect instanceof Unsaveable ? unsaveable(`${defect.message}. ${advice}`) : Effect.die(defect)
    )
  )
}
