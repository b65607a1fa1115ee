/**
 * Streams of bytes. Each starts with an empty chunk that carries its name, so that after `Stream.concat` line numbers,
 * counts and headers start again. Any other stream of bytes works as one nameless input.
 */
import type { PlatformError } from "@effect/platform/Error"
import type { FileSystem } from "@effect/platform/FileSystem"
import type * as Stream from "effect/Stream"
import { bundle } from "./internal/effect/pipelines.ts"
import type { Compression } from "./internal/io/compression.ts"
import * as streams from "./internal/io/streams.ts"
import { checkOptions } from "./internal/text/options.ts"

export interface FileOptions {
  /** That of every file, stdin included. By default it goes by the extension: `.gz` is gzip, and `.zst` is zstd. */
  readonly compression?: Compression | undefined
}

/**
 * Files, pipes or devices, one after another, decompressed. `-` is stdin. A folder or a glob is its files in natural
 * order. Options come last.
 *
 * @example
 * const january = Source.file("logs/2026-01-*.log.gz")
 * const piped = Source.file("-", { compression: "gzip" })
 */
export const file = (
  ...paths: ReadonlyArray<string> | readonly [...paths: Array<string>, options: FileOptions]
): Stream.Stream<Uint8Array, PlatformError, FileSystem> => {
  const given: ReadonlyArray<string | FileOptions> = paths
  const options = given.find((path) => typeof path !== "string") ?? {}
  checkOptions("Source.file", options, ["compression"])
  return streams.files(
    given.filter((path) => typeof path === "string"),
    options
  )
}

/** Standard input, as it is. To decompress it, use `Source.file("-", { compression })`. */
export const stdin: Stream.Stream<Uint8Array, PlatformError> = streams.files(["-"])

/** A string, as UTF-8. */
export const text = (content: string): Stream.Stream<Uint8Array> => streams.fromText(content)

/** Makes any stream of bytes an input of its own, with a name for its diagnostics. */
export const named =
  (name: string) =>
  <E, R>(bytes: Stream.Stream<Uint8Array, E, R>): Stream.Stream<Uint8Array, E, R> =>
    streams.named(name, bytes)

type AnyBytes = Stream.Stream<Uint8Array, unknown, unknown>
type Some = AnyBytes | ReadonlyArray<AnyBytes>
type Each<S> = S extends ReadonlyArray<infer One> ? One : S

/**
 * The streams of each input and table, by its name, to be piped straight into `Pipeline.transform` or `render`. An input
 * that has no name of its own is `input`.
 *
 * @example
 * Source.inputs({ ledger: Source.file("jan.csv"), processor: [Source.file("events/*.gz"), Source.stdin] })
 */
export const inputs = <const I extends Readonly<Record<string, Some>>>(
  byName: I
): Stream.Stream<Uint8Array, Stream.Stream.Error<Each<I[keyof I]>>, Stream.Stream.Context<Each<I[keyof I]>>> =>
  bundle(byName)
