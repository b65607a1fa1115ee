/** A pipeline's `stateSchema` and `upgrade` stand between its state and what is stored. */
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as ParseResult from "effect/ParseResult"
import { PipelineThrew } from "../../diagnostic/errors.ts"
import { Refused } from "../../diagnostic/Refused.ts"
import { checkRoom } from "../../execute/heap.ts"
import type { AnyPipeline } from "../../execute/pipeline.ts"
import { clip } from "../../text/escape.ts"
import { flatten, Unsaveable } from "./flatten.ts"
import type { StateHolder } from "./state.ts"

const explain = (issue: ParseResult.ParseIssue): string => {
  const { message, path } = ParseResult.ArrayFormatter.formatIssueSync(issue)[0]!
  return `${["state", ...path.map(String)].join(".")} does not fit the stateSchema: ${clip(message, 200)}`
}

export const toStored = ({ stateSchema }: AnyPipeline, state: unknown): Either.Either<unknown, string> =>
  stateSchema ? Either.mapLeft(ParseResult.encodeEither(stateSchema)(state), explain) : Either.right(state)

export const fromStored = ({ stateSchema }: AnyPipeline, stored: unknown): Either.Either<unknown, string> =>
  stateSchema ? Either.mapLeft(ParseResult.decodeUnknownEither(stateSchema)(stored), explain) : Either.right(stored)

/** The key in `upgrade` for a state that was saved under these rules. */
export const upgradeKey = (rules: string): string => /^version (.*)$/s.exec(rules)?.[1] ?? "unversioned"

/** From what was stored under other rules to a state under these. A throw is a bug in the pipeline. */
export const upgradeFrom = (
  { upgrade = {}, version }: AnyPipeline,
  rules: string,
  checkpoint: string
): ((stored: unknown) => Effect.Effect<unknown>) | undefined => {
  const key = upgradeKey(rules)
  if (version === undefined || rules === `version ${version}` || !Object.hasOwn(upgrade, key)) return undefined
  return (stored) =>
    Effect.sync(() => {
      try {
        return upgrade[key]!(stored as never)
      } catch (error) {
        throw new PipelineThrew(error, checkpoint, undefined, undefined, `in upgrade[${JSON.stringify(key)}]`)
      }
    })
}

const unsaveable = (cause: string): Refused => new Refused({ message: `the state cannot be saved: ${cause}` })

function* framesOf(stored: unknown): Generator {
  for (const frame of flatten(stored)) {
    checkRoom("the state has outgrown memory while it was being saved", "have the machine keep less")
    yield frame
  }
}

/** Gives the state's frames to `use`, and turns what cannot be saved into a refusal. */
export const withFrames = <A, E, R>(
  pipeline: AnyPipeline,
  state: StateHolder,
  use: (frames: Iterable<unknown>) => Effect.Effect<A, E, R>
): Effect.Effect<A, E | Refused, R> => {
  const advice = pipeline.stateSchema
    ? "Have the pipeline's stateSchema encode it as plain data"
    : "Keep plain data there, or give the pipeline a stateSchema"
  return (pipeline.stateSchema ? state.whole : state.listed).pipe(
    Effect.flatMap((own) => Either.mapLeft(toStored(pipeline, own), unsaveable)),
    Effect.flatMap((stored) => use(framesOf(stored))),
    Effect.catchAllDefect((defect) =>
      defect instanceof Unsaveable ? unsaveable(`${defect.message}. ${advice}`) : Effect.die(defect)
    )
  )
}
