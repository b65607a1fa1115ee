/** A case's `.options.json`: what the command's flags would say. */
import * as Either from "effect/Either"
import { Refused } from "../diagnostic/Refused.ts"
import { type Compression, COMPRESSIONS } from "../io/compression.ts"
import { LARGEST_MAX_LINE_BYTES } from "../read/TextSource.ts"
import { encodingName } from "../text/codec.ts"
import { suggestion } from "../text/options.ts"

export const OPTIONS = ".options.json"

export interface CaseOptions {
  readonly params?: Readonly<Record<string, unknown>> | undefined
  /** The files of each input and table, from the case's folder. */
  readonly inputs?: Readonly<Record<string, string | ReadonlyArray<string>>> | undefined
  readonly onError?: "stop" | "skip" | undefined
  readonly encoding?: string | undefined
  readonly compression?: Compression | undefined
  readonly maxLineBytes?: number | undefined
}

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value)

const isPaths = (value: unknown): boolean => [value].flat().every((path) => typeof path === "string")

const RULES = new Map<string, readonly [expected: string, holds: (value: any) => boolean]>([
  ["params", ["an object of values by name", isObject]],
  [
    "inputs",
    [
      "an object with a path, or a list of them, for each name",
      (all) => isObject(all) && Object.values(all).every(isPaths)
    ]
  ],
  ["onError", ['"stop" or "skip"', (policy) => policy === "stop" || policy === "skip"]],
  ["encoding", ["a WHATWG label", (label) => Either.isRight(Either.try(() => encodingName(label)))]],
  ["compression", [`one of ${COMPRESSIONS.join(", ")}`, (kind) => COMPRESSIONS.includes(kind)]],
  [
    "maxLineBytes",
    [
      `an integer from 1 to ${LARGEST_MAX_LINE_BYTES}`,
      (n) => Number.isInteger(n) && n >= 1 && n <= LARGEST_MAX_LINE_BYTES
    ]
  ]
])

export const parseOptions = (file: string, text: string): Either.Either<CaseOptions, Refused> =>
  Either.gen(function* () {
    const given: unknown = yield* Either.try({
      try: () => JSON.parse(text.replace(/^\ufeff/, "")),
      catch: (error) => `it is not JSON: ${(error as Error).message}`
    })
    if (!isObject(given)) return yield* Either.left("it must be an object")
    for (const [name, value] of Object.entries(given)) {
      const rule = RULES.get(name)
      if (!rule) return yield* Either.left(`there is no option "${name}". ${suggestion(name, [...RULES.keys()])}`)
      if (!rule[1](value)) return yield* Either.left(`${name} must be ${rule[0]}`)
    }
    return given
  }).pipe(Either.mapLeft((why) => new Refused({ message: `${file}: ${why}` })))
