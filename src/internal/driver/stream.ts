/** The driver's edge: where its batches become a Stream. */
import * as Chunk from "effect/Chunk"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Sink from "effect/Sink"
import * as Stream from "effect/Stream"
import { isDiagnostic } from "../diagnostic/errors.ts"
import type { Diagnostic } from "../diagnostic/types.ts"
import { feed } from "../io/feed.ts"
import type { Batch, Batches } from "./Driver.ts"

/** What the driver throws: a diagnostic is a typed failure, and anything else a defect. */
export const failure = (error: unknown): Effect.Effect<never, Diagnostic> =>
  isDiagnostic(error) ? Effect.fail(error) : Effect.die(error)

/** Draws one batch for each pull. */
export const batchStream = <T>(batches: () => Batches<T>): Stream.Stream<Batch<T>, Diagnostic> =>
  Stream.suspend(() => {
    const iterator = batches()
    return Stream.repeatEffectOption(
      Effect.suspend(() => {
        try {
          const { done, value } = iterator.next()
          return done ? Effect.fail(Option.none()) : Effect.succeed(value)
        } catch (error) {
          return Effect.mapError(failure(error), Option.some)
        }
      })
    )
  })

/** As `Stream.runForEachWhile`, whose sink keeps every element that it has seen until the stream ends. */
export const runWhile = <A, E, R, E2, R2>(
  stream: Stream.Stream<A, E, R>,
  f: (element: A) => Effect.Effect<boolean, E2, R2>
): Effect.Effect<void, E | E2, R | R2> =>
  Stream.run(
    stream,
    Sink.forEachChunkWhile((chunk: Chunk.Chunk<A>) => Effect.every(chunk, f))
  )

interface Drivable<I, T> {
  feed(input: I): Batches<T>
  finish(): Batches<T>
}

export const drive = <I, T, E, R>(
  input: Stream.Stream<I, E, R>,
  driver: Drivable<I, T>
): Stream.Stream<Batch<T>, E | Diagnostic, R> =>
  Stream.concat(
    Stream.flatMap(input, (chunk) => batchStream(() => driver.feed(chunk))),
    batchStream(() => driver.finish())
  )

/** Carry on after bad lines, sending each one's diagnostic, and optionally its bytes, to a sink. */
export interface Skip<D, E, R> {
  readonly diagnostics: Sink.Sink<unknown, D, unknown, E, R>
  readonly rejects?: Sink.Sink<unknown, Uint8Array, unknown, E, R> | undefined
}

/** The outputs of each batch, with its bad lines sent aside. The caller states the exact types. */
export const deliver = <T>(
  batches: Stream.Stream<Batch<T>, unknown, unknown>,
  skip: Skip<any, unknown, unknown> | undefined,
  elements: (output: T) => ReadonlyArray<unknown>
): Stream.Stream<any, any, any> => {
  const outputs = (from: typeof batches): Stream.Stream<unknown, unknown, unknown> =>
    Stream.flattenChunks(Stream.map(from, ({ output }) => Chunk.unsafeFromArray(elements(output))))
  if (skip === undefined) return outputs(batches)
  return Stream.unwrapScoped(
    Effect.gen(function* () {
      const diagnostics = yield* feed(skip.diagnostics)
      const rejects = skip.rejects && (yield* feed(skip.rejects))
      const setAside = (batch: Batch<T>): Effect.Effect<void, unknown> =>
        Effect.zipRight(
          diagnostics.write(Chunk.unsafeFromArray(batch.diagnostics)),
          rejects && batch.rejects.length > 0 ? rejects.write(Chunk.of(batch.rejects)) : Effect.void
        )
      const close = Effect.zipRight(diagnostics.close, rejects?.close ?? Effect.void)
      return Stream.concat(outputs(Stream.tap(batches, setAside)), Stream.execute(close))
    })
  )
}
