import type { PlatformError } from "@effect/platform/Error"
import * as Effect from "effect/Effect"

/** An open input, read on demand. */
export interface InputFile {
  readonly name: string
  /** The next bytes, never none of them, or `undefined` at the end. They are valid until the next read. */
  readonly read: Effect.Effect<Uint8Array | undefined, PlatformError>
  /** Closes it before its scope does. */
  readonly close: Effect.Effect<void>
}

export const fromBytes = (name: string, bytes: Uint8Array): InputFile => {
  const left = bytes.length > 0 ? [bytes] : []
  return { name, read: Effect.sync(() => left.pop()), close: Effect.void }
}

export const forEachChunk = <E, R>(
  file: InputFile,
  take: (chunk: Uint8Array) => Effect.Effect<unknown, E, R>
): Effect.Effect<void, PlatformError | E, R> =>
  Effect.gen(function* () {
    for (let chunk = yield* file.read; chunk !== undefined; chunk = yield* file.read) yield* take(chunk)
  })
