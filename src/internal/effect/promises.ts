/** Pipelines for scripts that do not otherwise use Effect. */
import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import type { PlatformError } from "@effect/platform/Error"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Cause from "effect/Cause"
import * as Chunk from "effect/Chunk"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Exit from "effect/Exit"
import { identity } from "effect/Function"
import * as Record from "effect/Record"
import * as Sink from "effect/Sink"
import * as Stream from "effect/Stream"
import { Refused } from "../diagnostic/Refused.ts"
import { Values } from "../execute/collector.ts"
import { Driver } from "../execute/Driver.ts"
import { type Batches, diagnosticsOf } from "../execute/Executor.ts"
import type { ReadOptions } from "../read/TextSource.ts"
import { bundle, toValues } from "./pipelines.ts"
import { type Bytes, decompressed, files, fromText, textChunks } from "../io/streams.ts"
import { holdStream } from "../io/userStream.ts"
import { type ParamValues, settingsOf } from "../execute/params.ts"
import type { AnyRunnable, Params } from "../execute/pipeline.ts"
import { isSequential, planOf } from "../execute/plan.ts"
import { isByName } from "../run/names.ts"
import { run } from "../run/run.ts"
import type { MemoryOptions } from "../run/spill/Budget.ts"
import { makeBudget } from "../run/spill/budgetFor.ts"
import type { Options, Summary } from "../run/types.ts"

/** A file, folder or glob, some text, or a Node or web stream. */
export type Input = { readonly path: string } | { readonly text: string } | AsyncIterable<Uint8Array | string>

/** One or several for the only input, or those of each input and table by its name. */
export type Inputs<N extends string = string> =
  | Input
  | ReadonlyArray<Input>
  | { readonly [Name in N]: Input | ReadonlyArray<Input> }

export interface ScriptOptions<D, F extends Params = Params>
  extends ReadOptions, MemoryOptions, Pick<Options, "compression"> {
  readonly params?: ParamValues<F> | undefined
  /** Carry on after bad lines, and call this with each. Without it, the first one is thrown. */
  readonly onBadLine?: ((diagnostic: D) => unknown) | undefined
}

export interface FileOptions<D, F extends Params = Params, N extends string = string>
  extends
    ScriptOptions<D, F>,
    Pick<Options<D, never, F, N>, "checkpoint" | "checkpointEvery" | "outputCompression" | "rejects"> {
  /** The path to write the output lines to, or `-` for stdout. */
  readonly output: string
}

const notAnInput = (): never => {
  throw new TypeError("an input is { path }, { text } or a stream. Options go in the next argument")
}

const isStream = (source: Input): source is AsyncIterable<Uint8Array | string> =>
  typeof source === "object" && source !== null ? Symbol.asyncIterator in source : notAnInput()

/** An input that has been taken hold of. */
interface HeldInput {
  readonly input: string | Bytes<never>
  /** The same bytes without a Stream, where there is no file to open. */
  readonly chunks?: AsyncIterable<Uint8Array> | Iterable<Uint8Array>
  readonly release?: () => void
}

const holdOne = (source: Input, { compression }: ScriptOptions<never>): HeldInput => {
  // A file's read stream has a path too.
  if (isStream(source)) {
    const { chunks, release } = holdStream(source, compression)
    // Without `return`, for which the Stream would wait behind a read that may never end.
    const reading = { [Symbol.asyncIterator]: () => ({ next: () => chunks.next() }) }
    return { input: Stream.fromAsyncIterable(reading, (error) => error as PlatformError), chunks, release }
  }
  const value: unknown = "path" in source ? source.path : source.text
  if (typeof value !== "string" || "encoding" in source || "compression" in source) return notAnInput()
  return "path" in source ? { input: value } : { input: fromText(value), chunks: textChunks(value) }
}

interface Held {
  /** For the only input, or by name. */
  readonly inputs: Array<HeldInput> | Readonly<Record<string, Array<HeldInput>>>
  readonly release: () => void
}

const isNamed = (given: Inputs): given is Readonly<Record<string, Input | ReadonlyArray<Input>>> =>
  isByName<unknown>(given) &&
  !(Symbol.asyncIterator in given) &&
  !Object.values(given).some((own) => typeof own === "string")

const mapHeld = <A, B>(
  inputs: Array<A> | Readonly<Record<string, Array<A>>>,
  f: (one: A) => B
): Array<B> | Record<string, Array<B>> =>
  Array.isArray(inputs) ? inputs.map(f) : Record.map(inputs, (own) => own.map(f))

/** To be called before anything is awaited. */
const hold = (given: Inputs, options: ScriptOptions<never>): Held => {
  const listed = (own: Input | ReadonlyArray<Input>): Array<Input> => [own].flat()
  const inputs = mapHeld(isNamed(given) ? Record.map(given, listed) : listed(given), (one) => holdOne(one, options))
  return { inputs, release: () => void mapHeld(inputs, (one) => one.release?.()) }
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
  pipeline: AnyRunnable,
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  { onBadLine, params, ...reading }: ScriptOptions<never>
): AsyncGenerator<ReadonlyArray<unknown>> {
  const { inputs, machine } = planOf(pipeline, Either.getOrThrowWith(settingsOf(pipeline, params), identity))
  const budget = await makeBudget(pipeline, reading)
  const driver = new Driver(inputs[0]!.document, machine, new Values(), {
    ...reading,
    budget,
    skip: onBadLine !== undefined
  })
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
    budget.release()
  }
}

/** The outputs, a batch at a time. */
const outputs = (
  pipeline: AnyRunnable,
  { inputs }: Held,
  options: ScriptOptions<never>
): AsyncIterable<ReadonlyArray<unknown>> => {
  const { compression } = options
  const isPlain = (compression ?? "none") === "none"
  const [only] = Array.isArray(inputs) && inputs.length === 1 ? inputs : []
  if (only?.chunks && isPlain && isSequential(pipeline)) return driveAsync(pipeline, only.chunks, options)
  const bytesOf = ({ input }: HeldInput): Bytes<never> =>
    typeof input === "string" ? files([input], { compression }) : isPlain ? input : decompressed(input, compression!)
  const parts = mapHeld(inputs, bytesOf)
  const { encoding, maxLineBytes, memory, params, stateDir } = options
  const skip = options.onBadLine && { diagnostics: Sink.forEachChunk(calling(options.onBadLine)) }
  const bytes = only ? bytesOf(only) : bundle(parts)
  return toValues(pipeline, bytes, { encoding, maxLineBytes, memory, params, skip, stateDir }).pipe(
    Stream.mapChunks((chunk) => Chunk.of(Chunk.toReadonlyArray(chunk))),
    Stream.provideLayer(NodeFileSystem.layer),
    Stream.toAsyncIterable
  )
}

/** Rejects with the error itself, where `runPromise` would wrap it. */
export const settle = async <A>(effect: Effect.Effect<A, unknown, FileSystem>): Promise<A> => {
  const exit = await Effect.runPromiseExit(Effect.provide(effect, NodeFileSystem.layer))
  if (Exit.isSuccess(exit)) return exit.value
  throw Cause.squash(exit.cause)
}

export const toArray = async (
  pipeline: AnyRunnable,
  source: Inputs,
  options: ScriptOptions<never>
): Promise<Array<any>> => {
  const held = hold(source, options)
  let all = Chunk.empty<unknown>()
  try {
    for await (const values of outputs(pipeline, held, options))
      all = Chunk.appendAll(all, Chunk.unsafeFromArray(values))
  } finally {
    held.release()
  }
  return Chunk.toArray(all)
}

export const toFile = async (pipeline: AnyRunnable, source: Inputs, options: FileOptions<never>): Promise<Summary> => {
  if (options.rejects !== undefined && !options.onBadLine) throw new Refused({ message: "`rejects` needs `onBadLine`" })
  const { inputs, release } = hold(source, options)
  const input = mapHeld(inputs, (one) => one.input)
  const onBadLines = options.onBadLine && calling(options.onBadLine)
  return settle(run(pipeline, { ...options, input, onBadLines })).finally(release)
}

export const iterate = (pipeline: AnyRunnable, source: Inputs, options: ScriptOptions<never>): AsyncIterable<any> =>
  oneByOne(pipeline, hold(source, options), options)

const oneByOne = (pipeline: AnyRunnable, held: Held, options: ScriptOptions<never>): AsyncIterable<unknown> => ({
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
        .catch((error) => (held.release(), Promise.reject(error)))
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
