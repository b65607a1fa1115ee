/** Checks the files against a checkpoint, and changes none of them. */
import type { PlatformError } from "@effect/platform/Error"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import { files, uncopied } from "../../io/streams.ts"
import { statIfPresent } from "../../io/paths.ts"
import { type Tape, tapeOf } from "../../io/Tape.ts"
import { Refused } from "../../diagnostic/Refused.ts"
import type { Digest } from "./Digest.ts"
import { startAgain } from "./file.ts"
import type { Prefix } from "./header.ts"
import { wind, type Wound } from "./wind.ts"

type Checking<A> = Effect.Effect<A, PlatformError | Refused, FileSystem | Scope>

export const mismatch = (checkpoint: string, cause: string): Refused =>
  new Refused({ message: `the checkpoint ${checkpoint} does not match: ${cause}. ${startAgain(checkpoint)}` })

const past = (checkpoint: string, role: string, tape: Tape, prefix: Prefix): Checking<Wound> =>
  Effect.flatMap(wind(tape, prefix), (wound) => {
    if (typeof wound !== "string") return Effect.succeed(wound)
    const extent = `the ${prefix.bytes} bytes already ${role === "input" ? "read" : "written"}`
    return mismatch(checkpoint, `the ${role} ${tape.path} ${wound} ${wound === "is shorter" ? "than" : "in"} ${extent}`)
  })

export const pastConsumed = (checkpoint: string, tape: Tape, prefix: Prefix): Checking<Wound> =>
  past(checkpoint, "input", tape, prefix)

/** The lines of later inputs came after this one's, so even its growth is a change. */
export const checkFinished = (checkpoint: string, tape: Tape, prefix: Prefix): Checking<void> =>
  Effect.gen(function* () {
    const wound = yield* pastConsumed(checkpoint, tape, prefix)
    if ((yield* wound.tape.read) !== undefined)
      yield* mismatch(checkpoint, `the input ${tape.path} has grown since the run went on to the next`)
    yield* tape.close
  })

/** Gives the hash of what is to be kept. */
export const checkWritten = (
  checkpoint: string,
  role: string,
  path: string,
  prefix: Prefix
): Effect.Effect<Digest, PlatformError | Refused, FileSystem> =>
  Effect.gen(function* () {
    if ((yield* statIfPresent(path)) === undefined) return yield* mismatch(checkpoint, `the ${role} ${path} is missing`)
    const tape = yield* tapeOf(path, uncopied(files([path], { compression: "none" })))
    return (yield* past(checkpoint, role, tape, prefix)).digest
  }).pipe(Effect.scoped)
