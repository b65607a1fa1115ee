import * as Channel from "effect/Channel"
import type * as Chunk from "effect/Chunk"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import type { Scope } from "effect/Scope"
import type * as Sink from "effect/Sink"
import * as Stream from "effect/Stream"

/** A sink that is pushed to, from the side of another stream. */
export interface OpenSink<Z, A, E> {
  /** Ends once the sink has dealt with the chunk, so nothing is in flight if the run then fails. */
  readonly write: (chunk: Chunk.Chunk<A>) => Effect.Effect<void, E>
  /** Ends the sink's input. If the scope ends first, the sink is interrupted instead. */
  readonly close: Effect.Effect<Z, E>
}

const handOver = (mine: Effect.Latch, theirs: Effect.Latch): Effect.Effect<void> => {
  mine.unsafeClose()
  theirs.unsafeOpen()
  return mine.await
}

export const openSink = <Z, A, E, R>(
  sink: Sink.Sink<Z, A, unknown, E, R>
): Effect.Effect<OpenSink<Z, A, E>, E, R | Scope> =>
  Effect.gen(function* () {
    // The two fibers take turns, each opening the other's latch. Queues and a race would cost several times as much.
    const [filled, ready] = [Effect.unsafeMakeLatch(), Effect.unsafeMakeLatch()]
    let inbox: Chunk.Chunk<A> | undefined
    const chunks: Channel.Channel<Chunk.Chunk<A>> = Channel.flatMap(
      Channel.fromEffect(Effect.suspend(() => handOver(filled, ready))),
      () => (inbox === undefined ? Channel.void : Channel.zipRight(Channel.write(inbox), chunks))
    )
    const fiber = yield* Effect.forkScoped(Effect.interruptible(Stream.run(Stream.fromChannel(chunks), sink)))
    fiber.addObserver(() => ready.unsafeOpen())
    const outcome = Effect.suspend(() => Effect.asVoid(fiber.unsafePoll() ?? Effect.void))
    const send = (chunk: typeof inbox): Effect.Effect<void, E> =>
      Effect.suspend(() => {
        inbox = chunk
        return fiber.unsafePoll() ? outcome : Effect.zipRight(handOver(ready, filled), outcome)
      })
    yield* Effect.zipRight(ready.await, outcome)
    return {
      write: (chunk) => (chunk.length === 0 ? Effect.void : send(chunk)),
      close: Effect.zipRight(send(undefined), Fiber.join(fiber))
    }
  })
