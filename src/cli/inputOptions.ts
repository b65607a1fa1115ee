import * as Either from "effect/Either"
import type { Job, Pipeline } from "../index.ts"
import { type Named, named } from "./named.ts"
import type { Flags } from "./options.ts"

type InputOptions = Omit<Named, "rejects"> &
  Pick<Job.Options, "compression" | "encoding" | "maxLineBytes" | "memory" | "stateDir">

/** The flags that say how input is read, as the library's options. */
export const inputOptions = (
  pipeline: Pipeline.Any,
  paths: ReadonlyArray<string>,
  flags: Flags
): Either.Either<InputOptions, Job.Refused> =>
  Either.map(named(pipeline, paths, flags), ({ input, params }) => {
    const { compression, encoding, maxLineBytes, memory, stateDir } = flags
    return { input, params, compression, encoding, maxLineBytes, memory, stateDir }
  })
