import type * as Chunk from "effect/Chunk"
import * as Effect from "effect/Effect"
import * as Sink from "effect/Sink"
import * as Stream from "effect/Stream"

/** As `Stream.runForEachWhile`, whose sink keeps every element that it has seen until the stream ends. */
export const runWhile = <A, E, R, E2, R2>(
  stream: Stream.Stream<A, E, R>,
  f: (element: A) => Effect.Effect<boolean, E2, R2>
): Effect.Effect<void, E | E2, R | R2> =>
  Stream.run(
    stream,
    Sink.forEachChunkWhile((chunk: Chunk.Chunk<A>) => Effect.every(chunk, f))
  )
