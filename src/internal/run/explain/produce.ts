import * as Chunk from "effect/Chunk"
import * as Effect from "effect/Effect"
import * as Queue from "effect/Queue"
import type { Scope } from "effect/Scope"
import * as Stream from "effect/Stream"
import * as Take from "effect/Take"

export type Emit<A> = (values: ReadonlyArray<A>) => Effect.Effect<void>

/** The stream of what `work` emits. The work waits for its reader, and is interrupted if that leaves. */
export const produce = <A, R>(
  work: (emit: Emit<A>) => Effect.Effect<void, unknown, R>
): Stream.Stream<A, any, Exclude<R, Scope>> =>
  Stream.unwrapScoped(
    Effect.gen(function* () {
      const queue = yield* Queue.bounded<Take.Take<A, unknown>>(1)
      const emit: Emit<A> = (values) =>
        values.length === 0 ? Effect.void : Effect.asVoid(Queue.offer(queue, Take.chunk(Chunk.unsafeFromArray(values))))
      yield* Effect.scoped(work(emit)).pipe(
        Effect.matchCause({ onFailure: Take.failCause, onSuccess: () => Take.end }),
        Effect.flatMap((last) => Queue.offer(queue, last)),
        Effect.interruptible,
        Effect.forkScoped
      )
      return Stream.repeatEffectChunkOption(Effect.flatMap(Queue.take(queue), Take.done))
    })
  ) as Stream.Stream<A, any, Exclude<R, Scope>>
