import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import type * as Stream from "effect/Stream"
import { runWhile } from "../effect/stream.ts"

/**
 * As `runWhile`, but each element is written while the next is being made. A write still starts after the one before
 * has ended. Its failure shows only at the next element, so the stream must be one that never waits for input.
 */
export const relay = <A, E, R, E2, R2>(
  stream: Stream.Stream<A, E, R>,
  write: (element: A) => Effect.Effect<boolean, E2, R2>
): Effect.Effect<void, E | E2, R | R2> =>
  Effect.gen(function* () {
    const scope = yield* Effect.scope
    let writing: Fiber.Fiber<boolean, E2> = Fiber.succeed(true)
    const pass = (element: A): Effect.Effect<boolean, E2, R2> =>
      Effect.gen(function* () {
        if (!(yield* Fiber.join(writing))) return false
        writing = yield* Effect.forkIn(write(element), scope)
        // Or the write would start only once the next element had been made.
        return yield* Effect.as(Effect.yieldNow(), true)
      })
    const exit = yield* Effect.exit(runWhile(stream, pass))
    if (yield* Fiber.join(writing)) yield* exit
  }).pipe(Effect.scoped)
