import * as Effect from "effect/Effect"

/** Gives the event loop a turn, in which signals and other threads are heard. */
export const turn = Effect.async<void>((resume) => void setImmediate(() => resume(Effect.void)))
