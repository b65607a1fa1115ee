/** Matches what a run gives, by name, to a pipeline's inputs and tables. */
import * as Either from "effect/Either"
import { Refused } from "../diagnostic/Refused.ts"
import type { AnyRunnable } from "../execute/pipeline.ts"
import { inputsOf, namesOf } from "../execute/plan.ts"
import { suggestion } from "../text/options.ts"

/** One value for the only input, or several by name. */
export type ByName<T> = T | { readonly [name: string]: T | undefined }

/** Streams, sinks and arrays are all instances of something. */
export const isByName = <T>(given: ByName<T>): given is { readonly [name: string]: T | undefined } =>
  typeof given === "object" && given !== null && [Object.prototype, null].includes(Object.getPrototypeOf(given))

const refuse = (message: string): Either.Either<never, Refused> => Either.left(new Refused({ message }))

/** What is given for each of the pipeline's names, in their order. */
export const byName = <T>(
  pipeline: AnyRunnable,
  option: "input" | "rejects",
  given: ByName<T> | undefined
): Either.Either<Array<T | undefined>, Refused> => {
  const names = namesOf(pipeline)
  if (!isByName(given)) {
    if (given === undefined || inputsOf(pipeline).length === 1)
      return Either.right(names.map((_, index) => (index === 0 ? (given as T | undefined) : undefined)))
    return refuse(`${pipeline.name} has several inputs, so \`${option}\` must name one of ${names.join(", ")}`)
  }
  const unknown = Object.keys(given).find((name) => !names.includes(name))
  if (unknown !== undefined) return refuse(`${pipeline.name} has no input "${unknown}". ${suggestion(unknown, names)}`)
  return Either.right(names.map((name) => (Object.hasOwn(given, name) ? (given[name] as T | undefined) : undefined)))
}

/** The files of each input and table. Where there are several, none may go without. */
export const filesByName = <T>(
  pipeline: AnyRunnable,
  given: ByName<T | ReadonlyArray<T>>
): Either.Either<Array<Array<T>>, Refused> =>
  Either.flatMap(byName<T | ReadonlyArray<T>>(pipeline, "input", given), (all) => {
    const lists = all.map((own) => (own === undefined ? [] : ([own].flat() as Array<T>)))
    const lacking = namesOf(pipeline).filter((_, index) => lists[index]!.length === 0)
    if (lacking.length === 0 || (lists.length === 1 && pipeline.order === undefined)) return Either.right(lists)
    return refuse(`${pipeline.name} needs a file for ${lacking.join(" and for ")}: name it in \`input\``)
  })
