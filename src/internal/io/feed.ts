import type * as Chunk from "effect/Chunk"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Option from "effect/Option"
import * as Queue from "effect/Queue"
import type { Scope } from "effect/Scope"
import type * as Sink from "effect/Sink"
import * as Stream from "effect/Stream"

/** A sink that is pushed to, from the side of another stream. */
interface Feed<Z, A, E> {
  /** Ends once the sink has dealt with the chunk, so nothing is in flight if the run then fails. */
  readonly write: (chunk: Chunk.Chunk<A>) => Effect.Effect<void, E>
  /** Ends the sink's input. If the scope ends first, the sink is interrupted instead. */
  readonly close: Effect.Effect<Z, E>
}

export const feed = <Z, A, E, R>(sink: Sink.Sink<Z, A, unknown, E, R>): Effect.Effect<Feed<Z, A, E>, E, R | Scope> =>
  Effect.gen(function* () {
    const inbox = yield* Queue.sliding<Effect.Effect<Chunk.Chunk<A>, Option.Option<never>>>(1)
    const hungry = yield* Queue.sliding<void>(1)
    const chunks = Stream.repeatEffectChunkOption(Effect.zipRight(hungry.offer(undefined), Effect.flatten(inbox.take)))
    const fiber = yield* Effect.forkScoped(Effect.interruptible(Stream.run(chunks, sink)))
    const ready = Effect.raceFirst(hungry.take, Effect.asVoid(Fiber.join(fiber)))
    yield* ready
    return {
      write: (chunk) => (chunk.length === 0 ? Effect.void : Effect.zipRight(inbox.offer(Effect.succeed(chunk)), ready)),
      close: Effect.zipRight(inbox.offer(Effect.fail(Option.none())), Fiber.join(fiber))
    }
  })
