/**
 * Streams of bytes. Each starts with an empty chunk that carries its name, so that after `Stream.concat` line numbers,
 * counts and headers start again. Any other stream of bytes works as one nameless input.
 */
import type { PlatformError } from "@effect/platform/Error"
import type { FileSystem } from "@effect/platform/FileSystem"
import type * as Stream from "effect/Stream"
import type { Compression } from "./internal/io/compression.ts"
import * as inputs from "./internal/io/streams.ts"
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
  return inputs.files(
    given.filter((path) => typeof path === "string"),
    options
  )
}

export const stdin: Stream.Stream<Uint8Array, PlatformError> = inputs.files(["-"])

/** A string, as UTF-8. */
export const text = (content: string): Stream.Stream<Uint8Array> => inputs.fromText(content)

/** Makes any stream of bytes an input of its own, with a name for its diagnostics. */
export const named =
  (name: string) =>
  <E, R>(bytes: Stream.Stream<Uint8Array, E, R>): Stream.Stream<Uint8Array, E, R> =>
    inputs.named(name, bytes)
