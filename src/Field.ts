/**
 * The values that a line is made of. One description gives the type, the parser, the printer and the error message.
 */
import * as choices from "./internal/format/field/choice.ts"
import * as decimals from "./internal/format/field/decimal.ts"
import * as ints from "./internal/format/field/int.ts"
import { impossible, type List, printer, type Scalar, type Shape, toFields } from "./internal/format/field/shape.ts"
import * as texts from "./internal/format/field/text.ts"
import * as timestamps from "./internal/format/field/timestamp.ts"

export interface Field<out A> {
  readonly shape: Shape
  /** Carries the type only. */
  readonly _value?: { readonly type: A }
}

/** A field's value. */
export type Value<F> = F extends Field<infer A> ? A : never

export type Fields = Readonly<Record<string, Field<unknown>>>

/** A safe integer, with an optional sign and leading zeros. One beyond the safe range is an error, never rounded. */
export const int = (bounds: ints.Bounds = {}): Field<number> => ({ shape: ints.int(bounds) })

/** An integer of up to 10,000 digits. */
export const bigint = (bounds: ints.Bounds<bigint> = {}): Field<bigint> => ({ shape: ints.bigint(bounds) })

/**
 * An exact decimal, held as a whole count of its last place: with two places, `10.5` is 1050. So are `min` and `max`.
 *
 * @example
 * const price = Field.decimal({ places: 2, min: 1 }) // from 0.01, in cents
 */
export const decimal = (options: { readonly places: number } & ints.Bounds): Field<number> => ({
  shape: decimals.decimal(options.places, options)
})

/** A floating-point number, with an optional exponent. */
export const float = (bounds: ints.Bounds = {}): Field<number> => ({ shape: decimals.float(bounds) })

/** Text without spaces, in any script. */
export const word = (options: texts.WordOptions = {}): Field<string> => ({ shape: texts.text("token", options) })

/** The text of one cell, which may hold spaces where the format allows. */
export const text = (options: texts.TextOptions = {}): Field<string> => ({ shape: texts.text("text", options) })

/** The rest of the line, separators included. */
export const rest = (options: texts.TextOptions = {}): Field<string> => ({ shape: texts.text("rest", options) })

/** One of some keywords. It matches in any letter case, and its value is the keyword as given here. */
export const choice = <const K extends string>(...keywords: ReadonlyArray<K>): Field<K> => ({
  shape: choices.choice(keywords)
})

/** `true` or `false`. */
export const boolean = (): Field<boolean> => ({ shape: choices.boolean() })

/** A time, as milliseconds since 1970. One without an offset is in UTC, whatever the machine's zone. */
export const timestamp = (style: timestamps.TimestampStyle = "iso"): Field<number> => ({
  shape: timestamps.timestamp(style)
})

/** A value that is `undefined` where its cell is empty, missing, `null` in JSON, or holds the `marker`. */
export const optional = <A>(field: Field<A>, options: { readonly marker?: string } = {}): Field<A | undefined> => {
  if (field.shape.kind === "list" || field.shape.kind === "optional") {
    impossible("a list or an optional field cannot be made optional")
  }
  if (options.marker !== undefined) choices.checkKeywords([options.marker])
  return {
    shape: {
      kind: "optional",
      item: field.shape,
      marker: options.marker,
      markers: options.marker === undefined ? [] : [options.marker]
    }
  }
}

const single = ({ shape }: Field<unknown>, use: string): Scalar =>
  shape.kind === "scalar" ? shape : impossible(`${use} takes a field of one plain value`)

const listOf = (item: Field<unknown>, length: List["length"]): List => {
  const scalar = single(item, "a list")
  if (scalar.mayBeEmpty) impossible("a list cannot hold empty text")
  return scalar.type === "rest" ? impossible("a list cannot hold Field.rest") : { kind: "list", item: scalar, length }
}

/** Any number of values, to the end of the line. */
export const list = <A>(item: Field<A>): Field<ReadonlyArray<A>> => ({ shape: listOf(item, "to end") })

/** A count and then that many values; or, with `by`, as many as that field of an earlier header line says. */
export const counted = <A>(item: Field<A>, options?: { readonly by: string }): Field<ReadonlyArray<A>> => ({
  shape: listOf(item, options ?? "counted")
})

/** A JSON array. */
export const array = <A>(item: Field<A>): Field<ReadonlyArray<A>> => ({ shape: { kind: "array", item: item.shape } })

/** A JSON object inside a line's object. */
export const struct = <F extends Fields>(fields: F): Field<{ readonly [K in keyof F]: Value<F[K]> }> => ({
  shape: { kind: "struct", fields: toFields(fields) }
})

/**
 * One value as the field prints it.
 *
 * @example
 * Field.print(Field.decimal({ places: 2 }), 1050) // "10.50"
 */
export const print = <A>(field: Field<A>, value: NoInfer<A>): string => printer(single(field, "Field.print"))(value)
