/** Pipelines for scripts that do not otherwise use Effect. */
import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import type { PlatformError } from "@effect/platform/Error"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Cause from "effect/Cause"
import * as Chunk from "effect/Chunk"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Sink from "effect/Sink"
import * as Stream from "effect/Stream"
import { Values } from "../execute/collector.ts"
import { Driver } from "../execute/Driver.ts"
import { type Batches, diagnosticsOf } from "../execute/Executor.ts"
import type { ReadOptions } from "../read/TextSource.ts"
import { bytesToValues } from "./stages.ts"
import { type Bytes, decompressed, files, fromText, textChunks } from "../io/streams.ts"
import { holdStream } from "../io/userStream.ts"
import type { AnyPipeline } from "../execute/pipeline.ts"
import { isPaths } from "../run/parts.ts"
import { run } from "../run/run.ts"
import type { Options, Summary } from "../run/types.ts"

/** A file, folder or glob, some text, or a Node or web stream. */
export type Input = { readonly path: string } | { readonly text: string } | AsyncIterable<Uint8Array | string>

export interface ScriptOptions<D> extends ReadOptions, Pick<Options, "compression"> {
  /** Carry on after bad lines, and call this with each. Without it, the first one is thrown. */
  readonly onBadLine?: ((diagnostic: D) => unknown) | undefined
}

export interface FileOptions<D>
  extends ScriptOptions<D>, Pick<Options, "checkpoint" | "checkpointEvery" | "outputCompression"> {
  /** The path to write the output lines to, or `-` for stdout. */
  readonly output: string
  /** The path that receives skipped lines, byte for byte. */
  readonly rejects?: string | undefined
}

const isStream = (source: Input): source is AsyncIterable<Uint8Array | string> => {
  if (typeof source !== "object") throw new TypeError("an input is { path }, { text } or a stream")
  return Symbol.asyncIterator in source
}

/** An input that has been taken hold of. */
interface Held {
  readonly input: ReadonlyArray<string> | Bytes<never>
  /** The same bytes without a Stream, where there is no file to open. */
  readonly chunks?: AsyncIterable<Uint8Array> | Iterable<Uint8Array>
  readonly release?: () => void
}

/** To be called before anything is awaited. */
const hold = (source: Input, { compression }: ScriptOptions<never>): Held => {
  // A file's read stream has a path too.
  if (isStream(source)) {
    const { chunks, release } = holdStream(source, compression)
    // Without `return`, for which the Stream would wait behind a read that may never end.
    const reading = { [Symbol.asyncIterator]: () => ({ next: () => chunks.next() }) }
    return { input: Stream.fromAsyncIterable(reading, (error) => error as PlatformError), chunks, release }
  }
  return "path" in source ? { input: [source.path] } : { input: fromText(source.text), chunks: textChunks(source.text) }
}

type Callback = (diagnostic: never) => unknown

const callEach = async (callback: Callback, diagnostics: Iterable<unknown>): Promise<void> => {
  for (const diagnostic of diagnostics) {
    const result = callback(diagnostic as never)
    if (result instanceof Promise) await result
  }
}

const calling =
  (callback: Callback) =>
  (diagnostics: Iterable<unknown>): Effect.Effect<void> =>
    Effect.promise(() => callEach(callback, diagnostics))

/** Promises come in and go out, so no Stream lies between: it would cost several times as much for each small chunk. */
async function* driveAsync(
  { input, machine }: AnyPipeline,
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  { onBadLine, ...reading }: ScriptOptions<never>
): AsyncGenerator<ReadonlyArray<unknown>> {
  const driver = new Driver(input.document, machine, new Values(), { ...reading, skip: onBadLine !== undefined })
  async function* work(): AsyncGenerator<Batches<Array<unknown>>> {
    for await (const chunk of chunks) yield driver.feed(chunk)
    yield driver.finish()
  }
  try {
    for await (const batches of work()) {
      for (const { badLines, output } of batches) {
        if (badLines.length > 0) await callEach(onBadLine!, diagnosticsOf(badLines))
        if (output.length > 0) yield output
      }
    }
  } finally {
    driver.source.release()
  }
}

/** The outputs, a batch at a time. */
const outputs = (
  pipeline: AnyPipeline,
  { chunks, input }: Held,
  options: ScriptOptions<never>
): AsyncIterable<ReadonlyArray<unknown>> => {
  const { compression } = options
  if (chunks && (compression ?? "none") === "none") return driveAsync(pipeline, chunks, options)
  const bytes = isPaths(input) ? files(input, { compression }) : decompressed(input, compression!)
  const skip = options.onBadLine && { diagnostics: Sink.forEachChunk(calling(options.onBadLine)) }
  return bytesToValues(bytes, pipeline.input.document, pipeline.machine, { ...options, skip }).pipe(
    Stream.mapChunks((chunk) => Chunk.of(Chunk.toReadonlyArray(chunk))),
    Stream.provideLayer(NodeFileSystem.layer),
    Stream.toAsyncIterable
  )
}

/** Rejects with the error itself, where `runPromise` would wrap it. */
const settle = async <A>(effect: Effect.Effect<A, unknown, FileSystem>): Promise<A> => {
  const exit = await Effect.runPromiseExit(Effect.provide(effect, NodeFileSystem.layer))
  if (Exit.isSuccess(exit)) return exit.value
  throw Cause.squash(exit.cause)
}

export const toArray = async (
  pipeline: AnyPipeline,
  source: Input,
  options: ScriptOptions<never>
): Promise<Array<any>> => {
  const held = hold(source, options)
  let all = Chunk.empty<unknown>()
  try {
    for await (const values of outputs(pipeline, held, options))
      all = Chunk.appendAll(all, Chunk.unsafeFromArray(values))
  } finally {
    held.release?.()
  }
  return Chunk.toArray(all)
}

export const toFile = async (pipeline: AnyPipeline, source: Input, options: FileOptions<never>): Promise<Summary> => {
  const { input, release } = hold(source, options)
  const onBadLines = options.onBadLine && calling(options.onBadLine)
  return settle(run(pipeline, { ...options, input, onBadLines })).finally(release)
}

export const iterate = (pipeline: AnyPipeline, source: Input, options: ScriptOptions<never>): AsyncIterable<any> =>
  oneByOne(pipeline, hold(source, options), options)

const oneByOne = (pipeline: AnyPipeline, held: Held, options: ScriptOptions<never>): AsyncIterable<unknown> => ({
  // By hand, because an async generator takes three turns of the microtask queue for each value.
  [Symbol.asyncIterator]: () => {
    const chunks = outputs(pipeline, held, options)[Symbol.asyncIterator]()
    let values: ReadonlyArray<unknown> = []
    let index = 0
    let loading: Promise<void> | undefined
    let done = false
    const load = async (): Promise<void> => {
      const result = await chunks
        .next()
        .catch((error) => (held.release?.(), Promise.reject(error)))
        .finally(() => (loading = undefined))
      done = result.done === true
      values = result.done ? [] : result.value
      index = 0
    }
    const next = (): Promise<IteratorResult<unknown>> => {
      if (index < values.length) return Promise.resolve({ done: false, value: values[index++] })
      return done ? Promise.resolve({ done, value: undefined }) : (loading ??= load()).then(next)
    }
    return { next, return: () => chunks.return!().finally(held.release) }
  }
})
