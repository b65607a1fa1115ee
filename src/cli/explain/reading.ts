import * as Either from "effect/Either"
import type { Explain, Job, Pipeline } from "../../index.ts"
import { named } from "../named.ts"
import type { ExplainFlags } from "./flags.ts"

type Reading = Pick<
  Explain.DiffOptions,
  "compression" | "encoding" | "input" | "maxLineBytes" | "memory" | "params" | "stateDir"
>

/** The flags that say how input is read, as the library's options. */
export const reading = (
  pipeline: Pipeline.Any,
  paths: ReadonlyArray<string>,
  flags: ExplainFlags
): Either.Either<Reading, Job.Refused> =>
  Either.map(named(pipeline, paths, flags), ({ input, params }) => {
    const { compression, encoding, maxLineBytes, memory, stateDir } = flags
    return { input, params, compression, encoding, maxLineBytes, memory, stateDir }
  })
