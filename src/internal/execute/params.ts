/** Parameters: fields whose values a run gives, as text or as they are. */
import { inspect } from "node:util"
import * as Either from "effect/Either"
import { Refused } from "../diagnostic/Refused.ts"
import { expectation, printer, type Scalar, type Shape, Unprintable, withoutOptional } from "../format/field/shape.ts"
import { clip } from "../text/escape.ts"
import { frozen } from "../text/frozen.ts"
import { suggestion } from "../text/options.ts"
import { readString } from "../text/Text.ts"
import type { AnyRunnable, Params, ValueOf } from "./pipeline.ts"

/** Each is its value, or text that its field reads. */
export type ParamValues<F extends Params = Params> = {
  readonly [Name in keyof F]?: (string extends keyof F ? unknown : ValueOf<F[Name]>) | string | undefined
}

export interface Settings {
  readonly values: Readonly<Record<string, unknown>>
  /** Each value that is not absent, as its field prints it. These read back as the same settings. */
  readonly texts: Readonly<Record<string, string>>
}

/** The field of a parameter's value, or of each item where it is a list. */
export const scalarOf = (shape: Shape): Scalar | undefined => {
  const own = withoutOptional(shape)
  const item = "item" in own ? own.item : own
  return item.kind === "scalar" ? item : undefined
}

const isList = (shape: Shape): boolean => withoutOptional(shape).kind !== "scalar"

export const print = (shape: Shape, value: unknown): string => {
  const one = printer(scalarOf(shape)!)
  return isList(shape) && Array.isArray(value) ? value.map((item) => one(item)).join(",") : one(value)
}

const read = (shape: Shape, text: string): unknown => {
  const one = (item: string): unknown => readString(scalarOf(shape)!.reader("lenient"), item.trim())
  if (!isList(shape)) return one(text)
  const items = text === "" ? [] : text.split(",").map(one)
  return items.includes(undefined) ? undefined : items
}

/** Completes "must be …". */
export const expected = (shape: Shape): string =>
  isList(shape) ? `a list with commas, each item ${expectation(scalarOf(shape)!)}` : expectation(scalarOf(shape)!)

const valueOf = (name: string, shape: Shape, given: unknown): Either.Either<unknown, string> => {
  if (given === undefined)
    return shape.kind === "optional"
      ? Either.right(shape.default)
      : Either.left(`the parameter ${name} has no default, so \`params\` must give it: ${expected(shape)}`)
  const text = typeof given === "string" ? given : printed(shape, given)
  const value = text === undefined ? undefined : read(shape, text)
  if (value !== undefined) return Either.right(value)
  const found = clip(text ?? inspect(given), 60)
  const why = text && !isList(shape) && scalarOf(shape)!.why?.(found, "lenient")
  return Either.left(`the parameter ${name} must be ${expected(shape)}, found "${found}"${why ? `, ${why}` : ""}`)
}

const printed = (shape: Shape, value: unknown): string | undefined => {
  try {
    return print(shape, value)
  } catch (error) {
    if (error instanceof Unprintable) return undefined
    throw error
  }
}

export const settingsOf = (
  { name: pipeline, params = {} }: AnyRunnable,
  given: ParamValues = {}
): Either.Either<Settings, Refused> =>
  Either.gen(function* () {
    const names = Object.keys(params)
    const unknown = Object.keys(given).find((name) => !names.includes(name))
    if (unknown !== undefined)
      return yield* Either.left(`${pipeline} has no parameter "${unknown}". ${suggestion(unknown, names)}`)
    const values: Record<string, unknown> = {}
    const texts: Record<string, string> = {}
    for (const [name, { shape }] of Object.entries(params)) {
      const own = Object.hasOwn(given, name) ? given[name] : undefined
      const value = (values[name] = frozen(yield* valueOf(name, shape, own)))
      const text = value === undefined ? undefined : (printed(shape, value) ?? own)
      if (typeof text === "string") texts[name] = text
    }
    return { values, texts }
  }).pipe(Either.mapLeft((message) => new Refused({ message })))
