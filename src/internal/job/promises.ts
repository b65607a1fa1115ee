/** Pipelines for scripts that do not otherwise use Effect. */
import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Cause from "effect/Cause"
import * as Chunk from "effect/Chunk"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Sink from "effect/Sink"
import * as Stream from "effect/Stream"
import type { ReadOptions } from "../driver/Driver.ts"
import { bytesToValues } from "../driver/stages.ts"
import { type Bytes, files, fromAsync, fromText } from "../io/input.ts"
import type { AnyPipeline } from "../pipeline.ts"
import { run } from "./run.ts"
import type { Options, Summary } from "./types.ts"

/** A file, some text, or a Node or web stream. */
export type Input = { readonly path: string } | { readonly text: string } | AsyncIterable<Uint8Array | string>

export interface ScriptOptions<D> extends ReadOptions {
  /** Carry on after bad lines, and call this with each. Without it, the first one is thrown. */
  readonly onBadLine?: ((diagnostic: D) => unknown) | undefined
}

export interface FileOptions<D> extends ScriptOptions<D>, Pick<Options, "checkpoint" | "checkpointEvery"> {
  /** The path to write the output lines to, or `-` for stdout. */
  readonly output: string
  /** The path that receives skipped lines, byte for byte. */
  readonly rejects?: string | undefined
}

const open = (source: Input): ReadonlyArray<string> | Bytes<never> => {
  if (typeof source !== "object") throw new TypeError("an input is { path }, { text } or a stream")
  // A file's read stream has a path too.
  if (Symbol.asyncIterator in source) return fromAsync(source, "<stream>")
  return "path" in source ? [source.path] : fromText(source.text)
}

const callEach =
  (callback: (diagnostic: never) => unknown) =>
  (diagnostics: Iterable<unknown>): Effect.Effect<void> =>
    Effect.promise(async () => {
      for (const diagnostic of diagnostics) {
        const result = callback(diagnostic as never)
        if (result instanceof Promise) await result
      }
    })

const outputs = (
  pipeline: AnyPipeline,
  source: Input,
  options: ScriptOptions<never>
): Stream.Stream<any, unknown, FileSystem> => {
  const opened = open(source)
  const skip = options.onBadLine && { diagnostics: Sink.forEachChunk(callEach(options.onBadLine)) }
  const bytes = Array.isArray(opened) ? files(opened) : (opened as Bytes)
  return bytesToValues(bytes, pipeline.input.document, pipeline.machine, { ...options, skip })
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
): Promise<Array<any>> => Chunk.toArray(await settle(Stream.runCollect(outputs(pipeline, source, options))))

export const toFile = async (pipeline: AnyPipeline, source: Input, options: FileOptions<never>): Promise<Summary> =>
  settle(
    run(pipeline, { ...options, input: open(source), onBadLines: options.onBadLine && callEach(options.onBadLine) })
  )

export const iterate = (pipeline: AnyPipeline, source: Input, options: ScriptOptions<never>): AsyncIterable<any> => ({
  // By hand, because an async generator takes three turns of the microtask queue for each value.
  [Symbol.asyncIterator]: () => {
    const stream = Stream.provideLayer(Stream.chunks(outputs(pipeline, source, options)), NodeFileSystem.layer)
    const chunks = Stream.toAsyncIterable(stream)[Symbol.asyncIterator]()
    let values: ReadonlyArray<unknown> = []
    let index = 0
    let loading: Promise<void> | undefined
    let done = false
    const load = async (): Promise<void> => {
      const result = await chunks.next().finally(() => (loading = undefined))
      done = result.done === true
      values = result.done ? [] : Chunk.toReadonlyArray(result.value)
      index = 0
    }
    const next = (): Promise<IteratorResult<unknown>> => {
      if (index < values.length) return Promise.resolve({ done: false, value: values[index++] })
      return done ? Promise.resolve({ done, value: undefined }) : (loading ??= load()).then(next)
    }
    return { next, return: () => chunks.return!() }
  }
})
