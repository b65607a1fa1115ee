import type { PlatformError } from "@effect/platform/Error"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Scope from "effect/Scope"
import { fromBytes, type InputFile } from "../../io/InputFile.ts"
import { turn } from "../../io/turn.ts"
import { NO_BYTES } from "../../text/bytes.ts"
import { Digest } from "./Digest.ts"
import type { Prefix } from "./header.ts"

/** So much of a file's start is kept. It is read by itself, so that the first checkpoint comes early. */
export const HEAD_BYTES = 16 << 10

export type Opening<A, E = never> = Effect.Effect<A, PlatformError | E, Scope.Scope>

/** An open file with the hash of its first bytes, so that checking those and reading the rest take one pass. */
export class HashedFile {
  file: InputFile
  /** What has been taken stays, and there is no more. */
  readonly close: Effect.Effect<void>
  readonly digest = new Digest()
  head: Uint8Array = NO_BYTES
  /** Bytes that have been read, and are yet to be taken. */
  private ahead: Uint8Array | undefined

  constructor(file: InputFile, close = file.close) {
    this.file = file
    this.close = Effect.suspend(() => {
      this.file = fromBytes(file.name, NO_BYTES)
      this.ahead = undefined
      return close
    })
  }

  /** In a scope of its own, so that nothing of it is kept once it has been closed. */
  static open(opening: Opening<InputFile>): Opening<HashedFile> {
    return Effect.gen(function* () {
      const outer = yield* Effect.scope
      const scope = yield* Scope.fork(outer, outer.strategy)
      const close = Scope.close(scope, Exit.void)
      return new HashedFile(yield* Effect.onError(Scope.extend(opening, scope), () => close), close)
    })
  }

  /** Whether there are bytes to take. */
  readonly hasMore: Effect.Effect<boolean, PlatformError> = Effect.suspend(() =>
    this.ahead ? Effect.succeed(true) : Effect.map(this.file.read, (chunk) => (this.ahead = chunk) !== undefined)
  )

  /** After `hasMore`. The bytes last until the next, and are in the digest once it reaches them. */
  take(most = Infinity): Uint8Array {
    const { ahead, head } = this
    const room = HEAD_BYTES - head.length
    const chunk = ahead!.subarray(0, room > 0 ? Math.min(most, room) : most)
    this.ahead = chunk.length < ahead!.length ? ahead!.subarray(chunk.length) : undefined
    if (room > 0) this.head = Buffer.concat([head, chunk])
    this.digest.offer(chunk)
    return chunk
  }

  /** After `hasMore`. */
  peek(): Uint8Array {
    return this.ahead!
  }

  /** Reads past a prefix, or says how the file differs from it. */
  skip({ bytes, sha256 }: Prefix): Effect.Effect<"is shorter" | "has changed" | undefined, PlatformError> {
    return Effect.gen(this, function* () {
      const { digest } = this
      while (digest.bytes < bytes) {
        if (!(yield* this.hasMore)) return "is shorter"
        digest.reach(digest.bytes + this.take(bytes - digest.bytes).length)
        // A long file takes seconds, and a signal must be heard meanwhile.
        if (digest.bytes > HEAD_BYTES) yield* turn
      }
      return digest.prefix.sha256 === sha256 ? undefined : "has changed"
    })
  }
}
