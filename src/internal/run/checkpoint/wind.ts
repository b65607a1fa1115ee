import type { PlatformError } from "@effect/platform/Error"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import { puttingBack, type Tape } from "../../io/Tape.ts"
import { Digest } from "./Digest.ts"
import type { Prefix } from "./header.ts"

/** A tape that stands after a prefix, and the hash of that prefix. */
export interface Wound<T extends Tape = Tape> {
  readonly tape: T
  readonly digest: Digest
}

/** Reads past a prefix, or says how the file differs from it. */
export const wind = <T extends Tape>(
  tape: T,
  { bytes, sha256 }: Prefix
): Effect.Effect<Wound<T> | "is shorter" | "has changed", PlatformError, FileSystem> =>
  Effect.gen(function* () {
    const digest = new Digest()
    let beyond: Uint8Array | undefined
    while (digest.bytes < bytes) {
      const chunk = yield* tape.read
      if (chunk === undefined) return "is shorter"
      const wanted = bytes - digest.bytes
      digest.add(chunk.subarray(0, wanted))
      if (wanted < chunk.length) beyond = chunk.subarray(wanted)
    }
    if (digest.prefix.sha256 !== sha256) return "has changed"
    return { tape: puttingBack(tape, beyond), digest }
  })
