import type { PlatformError } from "@effect/platform/Error"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Chunk from "effect/Chunk"
import * as Effect from "effect/Effect"
import * as ExecutionStrategy from "effect/ExecutionStrategy"
import * as Exit from "effect/Exit"
import * as Option from "effect/Option"
import * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import type { Bytes } from "./streams.ts"

/** A file that is read on demand, so that checking its first part and processing the rest take one pass. */
export interface Tape {
  readonly path: string
  /** The next bytes, or `undefined` where there are none, or none yet. */
  readonly read: Effect.Effect<Uint8Array | undefined, PlatformError, FileSystem>
  /** Closes it before its scope does. */
  readonly close: Effect.Effect<void>
  /** Known for the files that are followed. */
  readonly inode?: string | undefined
}

export type Opening<A> = Effect.Effect<A, PlatformError, FileSystem | Scope.Scope>

/** Gives a resource with the means to release it early. */
export const closable = <A>(open: Opening<A>): Opening<[A, close: Effect.Effect<void>]> =>
  Effect.gen(function* () {
    const scope = yield* Scope.fork(yield* Effect.scope, ExecutionStrategy.sequential)
    const close = Scope.close(scope, Exit.void)
    return [yield* Effect.onError(Scope.extend(open, scope), () => close), close]
  })

export const tapeOf = (path: string, bytes: Bytes): Opening<Tape> =>
  Effect.map(closable(Stream.toPull(Stream.rechunk(Stream.filter(bytes, isFilled), 1))), ([pull, close]) => ({
    path,
    close,
    read: Effect.matchEffect(pull, {
      onSuccess: (chunk) => Effect.succeed(Chunk.unsafeHead(chunk)),
      onFailure: Option.match({ onNone: () => Effect.succeed(undefined), onSome: Effect.fail })
    })
  }))

const isFilled = (bytes: Uint8Array): boolean => bytes.length > 0

export const drain = <E, R>(
  tape: Tape,
  take: (chunk: Uint8Array) => Effect.Effect<void, E, R>
): Effect.Effect<void, PlatformError | E, FileSystem | R> =>
  Effect.gen(function* () {
    for (let chunk = yield* tape.read; chunk !== undefined; chunk = yield* tape.read) yield* take(chunk)
  })

/** The same tape, giving bytes that were read too soon before any others. */
export const puttingBack = <T extends Tape>(tape: T, bytes: Uint8Array | undefined): T => {
  const held = bytes === undefined ? [] : [bytes]
  return { ...tape, read: Effect.suspend(() => (held.length > 0 ? Effect.succeed(held.pop()) : tape.read)) }
}
