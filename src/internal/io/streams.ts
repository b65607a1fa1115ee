/** Inputs as Streams of bytes. Each starts with a chunk that names it. */
import type { PlatformError } from "@effect/platform/Error"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Chunk from "effect/Chunk"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import type { Scope } from "effect/Scope"
import * as Stream from "effect/Stream"
import { Start } from "../read/Start.ts"
import type { Compression } from "./compression.ts"
import { expand } from "./expand.ts"
import { type InputOptions, openInput, unpack } from "./input.ts"
import type { InputFile } from "./InputFile.ts"
import { STREAM } from "./userStream.ts"

export type Bytes<R = FileSystem> = Stream.Stream<Uint8Array, PlatformError, R>

export const named = <E, R>(source: string, bytes: Stream.Stream<Uint8Array, E, R>): Stream.Stream<Uint8Array, E, R> =>
  Stream.concat(Stream.succeed(new Start(source)), bytes)

/** The chunks that `read` gives, until it gives none. */
export const chunksOf = <E>(read: Effect.Effect<Uint8Array | undefined, E>): Stream.Stream<Uint8Array, E> =>
  Stream.repeatEffectOption(
    Effect.flatMap(Effect.mapError(read, Option.some), (chunk) =>
      chunk === undefined ? Effect.fail(Option.none()) : Effect.succeed(chunk)
    )
  )

/** A chunk is valid only until the next is asked for. */
export const bytesOf = (open: Effect.Effect<InputFile, PlatformError, Scope>): Bytes<never> =>
  Stream.unwrapScoped(Effect.map(open, ({ name, read }) => named(name, chunksOf(read))))

export const copyOf = (chunk: Uint8Array): Uint8Array => (chunk instanceof Start ? chunk : Buffer.from(chunk))

const originals = new WeakMap<object, Bytes<never>>()

/** For any consumer: each chunk is a buffer of its own. */
const copied = (bytes: Bytes<never>): Bytes<never> => {
  const copy = Stream.map(bytes, copyOf)
  originals.set(copy, bytes)
  return copy
}

/** The same bytes, for a consumer that keeps no chunk. Those that come straight from files are then not copied. */
export const uncopied = <E, R>(
  bytes: Stream.Stream<Uint8Array, E, R>
): Stream.Stream<Uint8Array, E | PlatformError, R> => originals.get(bytes) ?? bytes

interface Paths {
  readonly paths: ReadonlyArray<string>
  readonly options: InputOptions
}

const behind = new WeakMap<object, Paths>()

/** Files, folders and globs, one after another. */
export const files = (paths: ReadonlyArray<string>, options: InputOptions = {}): Bytes<never> => {
  const all = copied(
    Stream.flatMap(Stream.fromIterableEffect(expand(paths)), (path) => bytesOf(openInput(path, options)))
  )
  behind.set(all, { paths, options })
  return all
}

/** What a stream was opened from, if it comes straight from `files`. */
export const pathsOf = (bytes: object): Paths | undefined => behind.get(bytes)

/** The whole stream as one compressed input. */
export const decompressed = (bytes: Bytes<never>, compression: Compression): Bytes<never> => {
  const nonEmpty = Stream.filter(bytes, (chunk) => chunk.length > 0)
  const open = Effect.flatMap(Stream.toPull(Stream.rechunk(nonEmpty, 1)), (pull) => {
    const read = Effect.matchEffect(pull, {
      onSuccess: (chunk) => Effect.succeed(Chunk.unsafeHead(chunk)),
      onFailure: Option.match({ onNone: () => Effect.succeed(undefined), onSome: Effect.fail })
    })
    return unpack({ name: STREAM, read, close: Effect.void }, { compression })
  })
  return copied(bytesOf(open))
}

export const textChunks = (text: string): Array<Uint8Array> => [new Start("<text>", true), Buffer.from(text)]

export const fromText = (text: string): Stream.Stream<Uint8Array> =>
  Stream.suspend(() => Stream.fromIterable(textChunks(text)))
