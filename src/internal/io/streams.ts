/** Inputs as Streams of bytes. Each starts with a chunk that names it. */
import type { PlatformError } from "@effect/platform/Error"
import type { File, FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Stream from "effect/Stream"
import { Start } from "../read/Start.ts"
import { isHighSurrogate } from "../text/bytes.ts"
import { ioError, naming } from "./errors.ts"
import { expand } from "./expand.ts"
import { type InputOptions, openInput } from "./input.ts"
import type { Borrower } from "./nodeStreams.ts"

export type Bytes<R = FileSystem> = Stream.Stream<Uint8Array, PlatformError, R>

export const FILES_AT_ONCE = 16

export const named = <E, R>(source: string, bytes: Stream.Stream<Uint8Array, E, R>): Stream.Stream<Uint8Array, E, R> =>
  Stream.concat(Stream.succeed(new Start(source)), bytes)

export const remainder = (file: File, path: string): Bytes<never> =>
  Stream.repeatEffectOption(
    Effect.flatten(Effect.mapError(file.readAlloc(256 << 10), naming(path))).pipe(
      Effect.mapError((error) => (error._tag === "NoSuchElementException" ? Option.none() : Option.some(error)))
    )
  )

type Options = InputOptions & { readonly lendTo?: Borrower | undefined }

export const input = (path: string, options: Options = {}): Bytes<never> =>
  Stream.unwrapScoped(
    Effect.map(openInput(path, options), ({ name, read }) =>
      named(
        name,
        Stream.repeatEffectOption(
          Effect.flatMap(Effect.mapError(read, Option.some), (chunk) =>
            chunk ? Effect.succeed(options.lendTo ? chunk : Buffer.from(chunk)) : Effect.fail(Option.none())
          )
        )
      )
    )
  )

export const inputs = (paths: ReadonlyArray<string>, options: Options = {}): Bytes<never> =>
  Stream.flatMap(Stream.fromIterable(paths), (path) => input(path, options))

const lenders = new WeakMap<object, (borrower: Borrower) => Bytes>()

/** A stream that anyone may consume, so each chunk is a buffer of its own. */
const lendable = <R extends FileSystem>(open: (borrower?: Borrower) => Bytes<R>): Bytes<R> => {
  const stream = open()
  lenders.set(stream, open)
  return stream
}

export const files = (paths: ReadonlyArray<string>, compression?: InputOptions["compression"]): Bytes =>
  lendable((lendTo) => Stream.unwrap(Effect.map(expand(paths), (found) => inputs(found, { compression, lendTo }))))

export const standardInput: Bytes<never> = lendable((lendTo) => Stream.suspend(() => input("-", { lendTo })))

/** The same bytes, for a consumer that keeps no chunk. Where they come straight from one of those two, they are lent. */
export const borrowed = (bytes: Stream.Stream<Uint8Array, unknown, unknown>, lendTo: Borrower): typeof bytes =>
  lenders.get(bytes)?.(lendTo) ?? bytes

/** A Node or web stream, or any other async iterable, of bytes or strings, as one input. It throws a PlatformError. */
export async function* asBytes(chunks: AsyncIterable<Uint8Array | string>): AsyncGenerator<Uint8Array> {
  const name = "<stream>"
  yield new Start(name)
  // A string may end in the first half of a surrogate pair.
  let held = ""
  try {
    for await (const chunk of chunks) {
      if (typeof chunk !== "string") yield chunk
      else {
        const text = held + chunk
        held = isHighSurrogate(text.charCodeAt(text.length - 1)) ? text.slice(-1) : ""
        yield Buffer.from(text.slice(0, text.length - held.length))
      }
    }
  } catch (error) {
    throw ioError("read", name, error)
  }
  yield Buffer.from(held)
}

export const fromAsync = (chunks: AsyncIterable<Uint8Array | string>): Bytes<never> =>
  Stream.suspend(() => Stream.fromAsyncIterable(asBytes(chunks), (error) => error as PlatformError))

export const textChunks = (text: string): Array<Uint8Array> => [new Start("<text>"), Buffer.from(text)]

export const fromText = (text: string): Stream.Stream<Uint8Array> =>
  Stream.suspend(() => Stream.fromIterable(textChunks(text)))
