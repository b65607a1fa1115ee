import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import type * as Stream from "effect/Stream"
import { runWhile } from "../driver/stream.ts"

/**
 * As `runWhile`, but an element that `isBulky` is written while the next is being made. Each write still starts after
 * the one before has ended. A small one is waited for, since the next may be long in coming and a failure should not.
 */
export const relay = <A, E, R, E2, R2>(
  stream: Stream.Stream<A, E, R>,
  write: (element: A) => Effect.Effect<boolean, E2, R2>,
  isBulky: (element: A) => boolean
): Effect.Effect<void, E | E2, R | R2> =>
  Effect.gen(function* () {
    const scope = yield* Effect.scope
    let writing: Fiber.Fiber<boolean, E2> = Fiber.succeed(true)
    const pass = (element: A): Effect.Effect<boolean, E2, R2> =>
      Effect.gen(function* () {
        if (!(yield* Fiber.join(writing))) return false
        if (!isBulky(element)) return yield* write(element)
        writing = yield* Effect.forkIn(write(element), scope)
        // Or the write would start only once the next element had been made.
        return yield* Effect.as(Effect.yieldNow(), true)
      })
    const exit = yield* Effect.exit(runWhile(stream, pass))
    if (yield* Fiber.join(writing)) yield* exit
  }).pipe(Effect.scoped)
