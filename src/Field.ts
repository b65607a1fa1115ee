/**
 * The values that a line is made of. One description gives the type, the parser, the printer and the error message.
 */
import type * as Schema from "effect/Schema"
import { anyJson, type Json } from "./internal/format/field/anyJson.ts"
import * as choices from "./internal/format/field/choice.ts"
import * as customs from "./internal/format/field/custom.ts"
import * as decimals from "./internal/format/field/decimal.ts"
import * as durations from "./internal/format/field/duration.ts"
import * as ints from "./internal/format/field/int.ts"
import { type NumberStyle, STYLE_OPTIONS } from "./internal/format/field/numeral.ts"
import * as optionals from "./internal/format/field/optional.ts"
import { impossible, type List, printer, type Scalar, type Shape, toFields } from "./internal/format/field/shape.ts"
import * as texts from "./internal/format/field/text.ts"
import type { Count, Precision } from "./internal/format/field/time/precision.ts"
import * as times from "./internal/format/field/time/timestamp.ts"
import { checkOptions } from "./internal/text/options.ts"

export type { Json }

export interface Field<out A> {
  readonly shape: Shape
  /** Carries the type only. */
  readonly _value?: { readonly type: A }
}

/** A field's value. */
export type Value<F> = F extends Field<infer A> ? A : never

export type Fields = Readonly<Record<string, Field<unknown>>>

interface Default<A> {
  /** The value of a cell that is empty or missing. */
  readonly default?: A
}

/** Checks a constructor's options, of which `default` is always one. */
const scalar = <O extends Default<unknown>>(
  name: string,
  options: O,
  known: ReadonlyArray<keyof O & string>,
  make: (options: O) => Scalar
): Field<never> => ({
  shape: optionals.withDefault(make(checkOptions(`Field.${name}`, options, [...known, "default"])), options.default)
})

const NUMBER_OPTIONS = ["min", "max", ...STYLE_OPTIONS] as const

/** A safe integer, with an optional sign and leading zeros. One beyond the safe range is an error, never rounded. */
export const int = (options: ints.Bounds & NumberStyle & Default<number> = {}): Field<number> =>
  scalar("int", options, NUMBER_OPTIONS, ints.int)

/** An integer of up to 10,000 digits; or with `places`, a decimal that may be beyond the safe range. */
export const bigint = (options: ints.BigintOptions & Default<bigint> = {}): Field<bigint> =>
  scalar("bigint", options, [...NUMBER_OPTIONS, "places"], ints.bigint)

/**
 * An exact decimal, held as a whole count of its last place: with two places, `10.5` is 1050. So are `min`, `max` and
 * `default`.
 *
 * @example
 * const price = Field.decimal({ places: 2, min: 1 }) // from 0.01, in cents
 * const euros = Field.decimal({ places: 2, groupMark: ".", unit: " €" }) // 1.234,50 €
 */
export const decimal = (
  options: { readonly places: number } & ints.Bounds & NumberStyle & Default<number>
): Field<number> =>
  scalar("decimal", options, ["places", ...NUMBER_OPTIONS], (own) => decimals.decimal(own.places, own))

/** A floating-point number, with an optional exponent. */
export const float = (options: decimals.FloatOptions & Default<number> = {}): Field<number> =>
  scalar("float", options, [...NUMBER_OPTIONS, "nonFinite"], decimals.float)

const WORD_OPTIONS = ["foldCase", "pattern", "expected"] as const

/** Text without spaces, in any script. */
export const word = (options: texts.WordOptions & Default<string> = {}): Field<string> =>
  scalar("word", options, WORD_OPTIONS, (own) => texts.text("token", own))

/** The text of one cell, which may hold spaces where the format allows. */
export const text = (options: texts.TextOptions & Default<string> = {}): Field<string> =>
  scalar("text", options, [...WORD_OPTIONS, "allowEmpty"], (own) => texts.text("text", own))

/** The rest of the line, separators included. */
export const rest = (options: texts.TextOptions & Default<string> = {}): Field<string> =>
  scalar("rest", options, [...WORD_OPTIONS, "allowEmpty"], (own) => texts.text("rest", own))

/**
 * One of some keywords. It matches in any letter case, and its value is the keyword as given here.
 *
 * @example
 * const side = Field.choice("buy", "sell")
 * const level = Field.choice("debug", "info", "error", { default: "info" })
 */
export const choice: {
  <const K extends Array<string>>(
    ...given: [...keywords: K, options: Default<NoInfer<K[number]>> & object]
  ): Field<K[number]>
  <const K extends string>(...keywords: ReadonlyArray<K>): Field<K>
} = (...given: ReadonlyArray<string | Default<string>>) => {
  const last = given.at(-1)
  const options = typeof last === "object" ? last : {}
  const keywords = given
    .slice(0, last === options ? -1 : undefined)
    .map((own) => (typeof own === "object" ? impossible("Field.choice takes keywords, and then options") : own))
  return scalar("choice", options, [], () => choices.choice(keywords))
}

/**
 * `true` or `false`. Tables and JSON strings may also have `yes` and `no`, `y` and `n`, `t` and `f`, `on` and `off`, or
 * `1` and `0`.
 *
 * @example
 * const paid = Field.boolean({ true: ["ja", "j"], false: ["nein", "n"] })
 */
export const boolean = (options: choices.BooleanOptions & Default<boolean> = {}): Field<boolean> =>
  scalar("boolean", options, ["true", "false"], choices.boolean)

/** A time's style may be left out before its options. */
const styled = <O extends Default<unknown>>(
  name: string,
  known: ReadonlyArray<keyof O & string>,
  make: (style: string, options: Partial<O>) => Scalar,
  [first = "iso", second]: [(string | Partial<O>)?, Partial<O>?]
): Field<never> => {
  if (typeof first !== "string" && second !== undefined) impossible(`Field.${name} takes a pattern, and then options`)
  const [style, options] = typeof first === "string" ? [first, second ?? {}] : ["iso", first]
  return scalar<Partial<O>>(name, options, known, (own) => make(style, own))
}

type TimestampOptions<P extends Precision> = times.TimestampOptions<P> & Default<Count<NoInfer<P>>>

/**
 * A time, as milliseconds since 1970. Its style is `"iso"`, another name, or a strftime pattern. One without an offset
 * is in the `zone`, or else in UTC: never in the machine's zone.
 *
 * @example
 * const booked = Field.timestamp("%d.%m.%Y %H:%M:%S", { zone: "Europe/Berlin" })
 * const syslog = Field.timestamp("%b %e %H:%M:%S", { since: "2026-01" })
 * const traced = Field.timestamp({ precision: "nanoseconds" }) // a bigint
 */
export const timestamp: {
  <P extends Precision = "milliseconds">(options: TimestampOptions<P>): Field<Count<NoInfer<P>>>
  <P extends Precision = "milliseconds">(
    style?: times.TimestampStyle,
    options?: TimestampOptions<P>
  ): Field<Count<NoInfer<P>>>
} = (...given: [(string | TimestampOptions<Precision>)?, TimestampOptions<Precision>?]) =>
  styled<TimestampOptions<Precision>>(
    "timestamp",
    ["zone", "disambiguation", "since", "longGaps", "precision"],
    times.timestamp,
    given
  )

type DateOptions = times.YearOptions & Default<number>

/**
 * A day, as the milliseconds since 1970 of its midnight in UTC.
 *
 * @example
 * const due = Field.date("%m/%d/%Y")
 */
export const date: {
  (options: DateOptions): Field<number>
  (pattern?: string, options?: DateOptions): Field<number>
} = (...given: [(string | DateOptions)?, DateOptions?]) =>
  styled<DateOptions>("date", ["since", "longGaps"], times.date, given)

type ClockOptions<P extends Precision> = { readonly precision?: P } & Default<Count<NoInfer<P>>>

/** A time on the clock, such as `15:09` or `15:09:26.5`, as milliseconds since midnight. It takes a strftime pattern. */
export const timeOfDay: {
  <P extends Precision = "milliseconds">(options: ClockOptions<P>): Field<Count<NoInfer<P>>>
  <P extends Precision = "milliseconds">(pattern?: string, options?: ClockOptions<P>): Field<Count<NoInfer<P>>>
} = (...given: [(string | ClockOptions<Precision>)?, ClockOptions<Precision>?]) =>
  styled<ClockOptions<Precision>>("timeOfDay", ["precision"], times.timeOfDay, given)

/** A length of time, such as `1h30m`, `1.5 hours`, `01:30:00` or `PT1H30M`, in milliseconds with any fraction. */
export const duration = <P extends Precision = "milliseconds">(
  options: durations.DurationOptions<P> & Default<Count<NoInfer<P>>> = {}
): Field<Count<NoInfer<P>>> => scalar("duration", options, ["unit", "precision"], durations.duration)

/**
 * A field of your own. Text that `parse` refuses is an `InvalidField`, like any other.
 *
 * @example
 * const colour = Field.custom({
 *   expected: "a colour like #ff8800",
 *   parse: (text) => (/^#[0-9a-f]{6}$/i.test(text) ? parseInt(text.slice(1), 16) : undefined),
 *   print: (rgb) => `#${rgb.toString(16).padStart(6, "0")}`,
 *   examples: ["#000000", "#ff8800"]
 * })
 */
export const custom = <A>(options: customs.CustomOptions<A> & Default<NoInfer<A>>): Field<A> =>
  scalar("custom", options, ["parse", "print", "expected", "examples"], customs.custom)

type SchemaOptions<A> = customs.SchemaOptions<A> &
  Default<A> & {
    /** Reads the cell first, so that the schema is given a number, say, in any spelling. */
    readonly from?: Field<unknown>
  }

/**
 * A field that an Effect Schema or any Standard Schema (Zod, Valibot) decodes. The schema is given the cell's text, a
 * JSON value as it is, or the value of the field `from`.
 *
 * @example
 * import { Schema } from "effect"
 * const id = Field.schema(Schema.UUID)
 * const dozens = Field.schema(Schema.Number.pipe(Schema.multipleOf(12)), { from: Field.int() })
 */
export const schema: {
  <A, I>(schema: Schema.Schema<A, I>, options?: SchemaOptions<NoInfer<A>>): Field<A>
  <A>(schema: customs.StandardSchema<A>, options?: SchemaOptions<NoInfer<A>>): Field<A>
} = <A, I>(own: Schema.Schema<A, I> | customs.StandardSchema<A>, options: SchemaOptions<A> = {}) =>
  scalar("schema", options, ["from", "print", "expected", "examples"], ({ from }) =>
    customs.schema(own, from && single(from, "`from`"), options)
  )

interface Markers {
  /** The words for an absent value, in any letter case. The first is printed; `""` first prints nothing. */
  readonly marker?: string | ReadonlyArray<string>
}

const shapeOf = (field: Field<unknown>, use: string): Shape =>
  field?.shape ?? impossible(`${use} takes a Field; write Field.int(), say, with the parentheses`)

/**
 * A value that is `undefined`, or the `default`, where its cell is empty, missing, `null` in JSON, or holds a `marker`.
 *
 * @example
 * const score = Field.optional(Field.float(), { marker: ["NA", "null", "-"] })
 * const bytes = Field.optional(Field.int(), { marker: "-", default: 0 })
 */
export const optional: {
  <A>(field: Field<A>, options: Markers & { readonly default: NoInfer<A> }): Field<A>
  <A>(field: Field<A>, options?: Markers): Field<A | undefined>
} = <A>(field: Field<A>, options: Markers & Default<A> = {}): Field<never> => {
  checkOptions("Field.optional", options, ["marker", "default"])
  return { shape: optionals.optional(shapeOf(field, "Field.optional"), options.marker, options.default) }
}

const single = (field: Field<unknown>, use: string): Scalar => {
  const shape = shapeOf(field, use)
  return shape.kind === "scalar" ? shape : impossible(`${use} takes a field of one plain value, without a default`)
}

const checkNoOptions = (name: string, [options = {}]: ReadonlyArray<object>): void =>
  void checkOptions(`Field.${name}`, options, [])

const listOf = (item: Field<unknown>, length: List["length"]): List => {
  const own = single(item, "a list")
  if (own.mayBeEmpty) impossible("a list cannot hold empty text")
  return own.type === "rest" ? impossible("a list cannot hold Field.rest") : { kind: "list", item: own, length }
}

/** Any number of values, to the end of the line. */
export const list = <A>(item: Field<A>, ...none: []): Field<ReadonlyArray<A>> => {
  checkNoOptions("list", none)
  return { shape: listOf(item, "to end") }
}

/** A count and then that many values; or, with `by`, as many as that field of an earlier header line says. */
export const counted = <A>(item: Field<A>, options: { readonly by?: string } = {}): Field<ReadonlyArray<A>> => {
  const { by } = checkOptions("Field.counted", options, ["by"])
  return { shape: listOf(item, by === undefined ? "counted" : { by }) }
}

/** Any JSON value, as it is. An integer beyond the safe range is a `bigint`. In a table, the cell holds JSON text. */
export const json = (options: Default<Json> = {}): Field<Json> => scalar("json", options, [], anyJson)

/** A JSON array. */
export const array = <A>(item: Field<A>, ...none: []): Field<ReadonlyArray<A>> => {
  checkNoOptions("array", none)
  return { shape: { kind: "array", item: shapeOf(item, "Field.array") } }
}

/** A JSON object inside a line's object. */
export const struct = <F extends Fields>(fields: F, ...none: []): Field<{ readonly [K in keyof F]: Value<F[K]> }> => {
  checkNoOptions("struct", none)
  return { shape: { kind: "struct", fields: toFields(fields) } }
}

/**
 * One value as the field prints it.
 *
 * @example
 * Field.print(Field.decimal({ places: 2 }), 1050) // "10.50"
 */
export const print = <A>(field: Field<A>, value: NoInfer<A>): string => {
  const { shape } = field
  if (shape.kind !== "optional") return printer(single(field, "Field.print"))(value)
  return value === undefined ? (shape.marker ?? "") : print<unknown>({ shape: shape.item }, value)
}
