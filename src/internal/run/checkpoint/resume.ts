/** Checks files against a checkpoint, and changes none of them. */
import type { PlatformError } from "@effect/platform/Error"
import * as Effect from "effect/Effect"
import { Refused } from "../../diagnostic/Refused.ts"
import { openInput } from "../../io/input.ts"
import { statOrNothing } from "../../io/paths.ts"
import { Digest } from "./Digest.ts"
import { startAgain } from "./file.ts"
import { HashedFile } from "./HashedFile.ts"
import type { Prefix } from "./header.ts"

type Checking<A> = Effect.Effect<A, PlatformError | Refused>

export const mismatch = (checkpoint: string, cause: string): Refused =>
  new Refused({ message: `the checkpoint ${checkpoint} does not match: ${cause}. ${startAgain(checkpoint)}` })

export const pastPrefix = (checkpoint: string, role: string, file: HashedFile, prefix: Prefix): Checking<void> =>
  Effect.flatMap(file.skip(prefix), (how) => {
    if (how === undefined) return Effect.void
    const extent = `the ${prefix.bytes} bytes already ${role === "input" ? "read" : "written"}`
    return mismatch(
      checkpoint,
      `the ${role} ${file.file.name} ${how} ${how === "is shorter" ? "than" : "in"} ${extent}`
    )
  })

/** Gives the hash of what is to be kept. */
export const checkWritten = (checkpoint: string, role: string, path: string, prefix: Prefix): Checking<Digest> =>
  Effect.gen(function* () {
    if (statOrNothing(path) === undefined) {
      return prefix.bytes === 0 ? new Digest() : yield* mismatch(checkpoint, `the ${role} ${path} is missing`)
    }
    const file = new HashedFile(yield* openInput(path, { compression: "none" }))
    yield* pastPrefix(checkpoint, role, file, prefix)
    return file.digest
  }).pipe(Effect.scoped)
