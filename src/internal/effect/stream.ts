/** The executor's edge: where its batches become a Stream. */
import * as Channel from "effect/Channel"
import * as Chunk from "effect/Chunk"
import * as Effect from "effect/Effect"
import type * as Sink from "effect/Sink"
import * as Stream from "effect/Stream"
import { failure } from "../run/runner.ts"
import type { Diagnostic } from "../diagnostic/types.ts"
import type { BadLine } from "../read/RecordSource.ts"
import { ofInput, rejectBytes, type RejectsFile } from "../read/rejects.ts"
import { openSink } from "./openSink.ts"
import { type Batch, type Batches, diagnosticsOf } from "../execute/Executor.ts"

/** Draws one batch for each pull, and then goes on to `rest`. */
const writing = <T, In, E, InE>(
  batches: Batches<T>,
  rest: Channel.Channel<Chunk.Chunk<Batch<T>>, In, E, InE>
): Channel.Channel<Chunk.Chunk<Batch<T>>, In, E | Diagnostic, InE> => {
  try {
    const { done, value } = batches.next()
    return done ? rest : Channel.flatMap(Channel.write(Chunk.of(value)), () => writing(batches, rest))
  } catch (error) {
    return Channel.fromEffect(failure(error))
  }
}

export const batchStream = <T>(batches: () => Batches<T>): Stream.Stream<Batch<T>, Diagnostic> =>
  Stream.suspend(() => Stream.fromChannel(writing(batches(), Channel.void)))

interface Drivable<I, T> {
  feed(input: I): Batches<T>
  finish(): Batches<T>
}

/** Feeds the driver whole chunks. One channel takes them all, since a Stream for each costs more than a line does. */
export const driveChunks = <I, T, E, R>(
  input: Stream.Stream<I, E, R>,
  driver: Drivable<ReadonlyArray<I>, T>
): Stream.Stream<Batch<T>, E | Diagnostic, R> => {
  const loop: Channel.Channel<Chunk.Chunk<Batch<T>>, Chunk.Chunk<I>, E | Diagnostic, E> = Channel.readWithCause({
    onInput: (chunk: Chunk.Chunk<I>) => writing(driver.feed(Chunk.toReadonlyArray(chunk)), loop),
    onFailure: Channel.failCause<E>,
    onDone: () => writing(driver.finish(), Channel.void)
  })
  return Stream.pipeThroughChannel(input, loop)
}

export const drive = <I, T, E, R>(
  input: Stream.Stream<I, E, R>,
  driver: Drivable<I, T>
): Stream.Stream<Batch<T>, E | Diagnostic, R> =>
  driveChunks(input, {
    *feed(elements) {
      for (const element of elements) yield* driver.feed(element)
    },
    finish: () => driver.finish()
  })

/** Carry on after bad lines, sending each one's diagnostic, and optionally its bytes, to a sink. */
export interface Skip<D, E, R> {
  readonly diagnostics: Sink.Sink<unknown, D, unknown, E, R>
  readonly rejects?: Sink.Sink<unknown, Uint8Array, unknown, E, R> | undefined
}

type AnySkip = Skip<any, unknown, unknown>

/** With a sink for the rejects of the only input, or one for each. */
type Aside = Omit<AnySkip, "rejects"> & { readonly rejects?: AnySkip["rejects"] | Array<AnySkip["rejects"]> }

/** The outputs of each batch, with its bad lines sent aside. The caller states the exact types. */
export const deliver = <T>(
  batches: Stream.Stream<Batch<T>, unknown, unknown>,
  skip: Aside | undefined,
  elements: (output: T) => ReadonlyArray<unknown>
): Stream.Stream<any, any, any> => {
  const outputs = (from: typeof batches): Stream.Stream<unknown, unknown, unknown> =>
    Stream.mapConcatChunk(from, ({ output }) => Chunk.unsafeFromArray(elements(output)))
  if (skip === undefined) return outputs(batches)
  return Stream.unwrapScoped(
    Effect.gen(function* () {
      const diagnostics = yield* openSink(skip.diagnostics)
      const sinks = [skip.rejects].flat().flatMap((sink, input) => (sink ? [{ sink, input }] : []))
      const rejects = yield* Effect.forEach(sinks, ({ input, sink }) =>
        Effect.map(openSink(sink), ({ close, write }) => {
          const file: RejectsFile = { preamble: undefined }
          const keep = (own: Array<BadLine>): typeof close =>
            write(own.length > 0 ? Chunk.of(rejectBytes(own, file)) : Chunk.empty())
          return { close, write: (badLines: Array<BadLine>) => keep(ofInput(badLines, input)) }
        })
      )
      const setAside = ({ badLines }: Batch<T>): Effect.Effect<unknown, unknown> =>
        badLines.length === 0
          ? Effect.void
          : Effect.zipRight(
              diagnostics.write(Chunk.unsafeFromArray(diagnosticsOf(badLines))),
              Effect.forEach(rejects, ({ write }) => write(badLines))
            )
      const close = Effect.forEach([diagnostics, ...rejects], (own) => own.close)
      return Stream.concat(outputs(Stream.tap(batches, setAside)), Stream.execute(close))
    })
  )
}
