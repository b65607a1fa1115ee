/** A pipeline's `stateSchema` and `upgrade` stand between its state and what is stored. */
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as ParseResult from "effect/ParseResult"
import { PipelineThrew } from "../../diagnostic/errors.ts"
import type { Common } from "../../execute/pipeline.ts"
import { clip } from "../../text/escape.ts"

export type WithSchema = Pick<Common<any, unknown>, "stateSchema">

const explain = (issue: ParseResult.ParseIssue): string => {
  const { message, path } = ParseResult.ArrayFormatter.formatIssueSync(issue)[0]!
  return `${["state", ...path.map(String)].join(".")} does not fit the stateSchema: ${clip(message, 200)}`
}

export const toStored = ({ stateSchema }: WithSchema, state: unknown): Either.Either<unknown, string> =>
  stateSchema ? Either.mapLeft(ParseResult.encodeEither(stateSchema)(state), explain) : Either.right(state)

export const fromStored = ({ stateSchema }: WithSchema, stored: unknown): Either.Either<unknown, string> =>
  stateSchema ? Either.mapLeft(ParseResult.decodeUnknownEither(stateSchema)(stored), explain) : Either.right(stored)

/** The key in `upgrade` for a state that was saved under these rules. */
export const upgradeKey = (rules: string): string => /^version (.*)$/s.exec(rules)?.[1] ?? "unversioned"

/** From what was stored under other rules to a state under these. A throw is a bug in the pipeline. */
export const upgradeFrom = (
  { upgrade = {}, version }: Common<any, unknown>,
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
