/**
 * Streams of bytes. Each starts with an empty chunk that carries its name, so that after `Stream.concat` line numbers,
 * counts and headers start again. Any other stream of bytes works as one nameless input.
 */
import type { PlatformError } from "@effect/platform/Error"
import type { FileSystem } from "@effect/platform/FileSystem"
import type * as Stream from "effect/Stream"
import * as inputs from "./internal/io/input.ts"

/** Files, pipes or devices, one after another. `-` is stdin, and `.gz` is decompressed. */
export const file = (...paths: ReadonlyArray<string>): Stream.Stream<Uint8Array, PlatformError, FileSystem> =>
  inputs.files(paths)

export const stdin: Stream.Stream<Uint8Array, PlatformError> = inputs.standardInput

export const text = (content: string): Stream.Stream<Uint8Array> => inputs.fromText(content)

/** Makes any stream of bytes an input of its own, with a name for its diagnostics. */
export const named =
  (name: string) =>
  <E, R>(bytes: Stream.Stream<Uint8Array, E, R>): Stream.Stream<Uint8Array, E, R> =>
    inputs.named(name, bytes)
