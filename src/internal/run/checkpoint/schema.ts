/** A pipeline's `stateSchema` stands between its state and what is stored. */
import * as Either from "effect/Either"
import * as ParseResult from "effect/ParseResult"
import type { AnyPipeline } from "../../execute/pipeline.ts"
import { clip } from "../../text/escape.ts"

const explain = (issue: ParseResult.ParseIssue): string => {
  const { message, path } = ParseResult.ArrayFormatter.formatIssueSync(issue)[0]!
  return `${["state", ...path.map(String)].join(".")} does not fit the stateSchema: ${clip(message, 200)}`
}

export const toStored = ({ stateSchema }: AnyPipeline, state: unknown): Either.Either<unknown, string> =>
  stateSchema ? Either.mapLeft(ParseResult.encodeEither(stateSchema)(state), explain) : Either.right(state)

export const fromStored = ({ stateSchema }: AnyPipeline, stored: unknown): Either.Either<unknown, string> =>
  stateSchema ? Either.mapLeft(ParseResult.decodeUnknownEither(stateSchema)(stored), explain) : Either.right(stored)
