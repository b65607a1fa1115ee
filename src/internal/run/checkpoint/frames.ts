/** A state as the frames that a checkpoint stores. */
import { Encoder } from "@msgpack/msgpack"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { Refused } from "../../diagnostic/Refused.ts"
import type { Common } from "../../execute/pipeline.ts"
import { checkRoomToSave, flatten, type FlattenOptions, Unsaveable } from "./flatten.ts"
import { toStored } from "./schema.ts"
import type { StateHolder } from "./state.ts"

const unsaveable = (cause: string): Refused => new Refused({ message: `the state cannot be saved: ${cause}` })

function* framesOf(stored: unknown, options: FlattenOptions): Generator<Uint8Array> {
  const encoder = new Encoder()
  for (const frame of flatten(stored, options)) {
    checkRoomToSave()
    yield encoder.encodeSharedRef(frame)
  }
}

/** Gives the state's frames to `use`, each valid until the next, and turns what cannot be saved into a refusal. */
export const withFrames = <A, E, R>(
  pipeline: Common<any, unknown>,
  state: StateHolder,
  options: FlattenOptions,
  use: (frames: Iterable<Uint8Array>) => Effect.Effect<A, E, R>
): Effect.Effect<A, E | Refused, R> => {
  const advice = pipeline.stateSchema
    ? "Have the pipeline's stateSchema encode it as plain data"
    : "Keep plain data there, or give the pipeline a stateSchema"
  const frames: Effect.Effect<Iterable<Uint8Array>, Refused> = state.frames && !pipeline.stateSchema
    ? state.frames
    : (pipeline.stateSchema ? state.whole : state.listed).pipe(
        Effect.flatMap((own) => Either.mapLeft(toStored(pipeline, own), unsaveable)),
        Effect.map((stored) => framesOf(stored, options))
      )
  return frames.pipe(
    Effect.flatMap(use),
    Effect.catchAllDefect((defect) =>
      defect instanceof Unsaveable ? unsaveable(`${defect.message}. ${advice}`) : Effect.die(defect)
    )
  )
}
