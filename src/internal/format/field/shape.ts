import type * as FastCheck from "effect/FastCheck"
import { Unprintable, type Write, writeToString } from "../../text/ByteWriter.ts"
import { clip, escapeControls, listed } from "../../text/escape.ts"
import { writeJson } from "../../text/json.ts"
import type { Read, Text } from "../../text/Text.ts"
import type { Memory, Notation } from "./notation.ts"

/** A scalar as data: the name of its constructor, and its options. Bounds that are numbers are always filled in. */
export interface Spec {
  readonly name:
    | "int"
    | "bigint"
    | "decimal"
    | "float"
    | "word"
    | "text"
    | "rest"
    | "choice"
    | "boolean"
    | "timestamp"
    | "date"
    | "timeOfDay"
    | "duration"
    | "custom"
    | "schema"
    | "json"
  readonly [option: string]: unknown
}

/** A value that fills one cell. Each kind keeps its reading, printing, wording and samples in one file. */
export interface Scalar<A = any> {
  readonly kind: "scalar"
  readonly spec: Spec
  /** `text` keeps its spaces, `rest` also takes the cells after it, and `token` is any other string in JSON. */
  readonly type: "int" | "bigint" | "number" | "boolean" | "token" | "text" | "rest"
  /** Completes "must be …". */
  readonly expected: string
  /** Why text that looks like what is expected was refused. Follows `found "…", `. */
  readonly why?: (found: string, notation: Notation, memory?: Memory) => string | undefined
  /** Whether a value that is not free text has spaces in it. */
  readonly spaces?: "always" | "sometimes"
  /** Every value's text, where the description lists them. */
  readonly keywords?: ReadonlyArray<string>
  readonly mayBeEmpty?: boolean
  /** Without a memory, every cell is read as if it were its file's first. */
  reader(notation: Notation, memory?: Memory): Read<A>
  /**
   * Where the longest text that has the form of a strict value ends, from `start` and up to `limit`; or -1. The value
   * may yet be refused. Free text has no form.
   */
  readonly extent?: (text: Text, start: number, limit: number) => number
  /** What a cell means depends on the lines before it, so a file must be read from its start. */
  readonly sequential?: boolean
  /** It is a string in JSON, and yet reads a bare number or boolean too. */
  readonly readsLiterals?: boolean
  /** Reads a cell that is a string already, where that can be done without going through bytes. */
  readonly parse?: (cell: string) => A | undefined
  /** Where cells are likely to repeat, and are dear to read: a cache of 2 to this power is worth having. */
  readonly cacheBits?: number
  /** Fields with the same key read every cell alike, and so can share a cache. */
  readonly cacheKey?: string
  readonly write: Write<A>
  /** The printed text, where it can be had without going through bytes. */
  readonly print?: (value: A) => string
  /** What `print` gives is the description's own words and digits, which a spreadsheet may be trusted with. */
  readonly trusted?: boolean
  /** The whole JSON of a value, where that is not what `write` gives. */
  readonly writeJson?: Write<A>
  /** A time's date and its time of day, for two columns. Joined by a space, they read back. */
  readonly halves?: readonly [date: Scalar<A>, time: Scalar<A>]
  arbitrary(fc: typeof FastCheck): FastCheck.Arbitrary<A>
}

export interface Optional {
  readonly kind: "optional"
  readonly item: Shape
  /** What is printed for an absent value. */
  readonly marker: string | undefined
  /** Every word that is read as absent. */
  readonly markers: ReadonlyArray<string>
  /** What an absent value reads as. */
  readonly default?: unknown
}

/** Several cells of a line: to its end, after their count, or as many as a header field says. */
export interface List {
  readonly kind: "list"
  readonly item: Scalar
  readonly length: "to end" | "counted" | { readonly by: string }
}

export type Fields = ReadonlyArray<readonly [name: string, shape: Shape]>

export type Shape =
  | Scalar
  | Optional
  | List
  | { readonly kind: "array"; readonly item: Shape }
  | { readonly kind: "struct"; readonly fields: Fields }

export const isString = ({ type }: Scalar): boolean => type === "token" || type === "text" || type === "rest"

export const printer = (scalar: Scalar): ((value: unknown) => string) =>
  scalar.print ?? ((value) => writeToString(scalar.write, value))

export const withoutOptional = (shape: Shape): Shape => (shape.kind === "optional" ? shape.item : shape)

/** Whether some value is written as nothing at all. */
export const canVanish = (shape: Shape): boolean =>
  shape.kind === "optional"
    ? shape.marker === undefined || canVanish(shape.item)
    : shape.kind === "scalar" && shape.mayBeEmpty === true

export const isSequential = (shape: Shape): boolean => {
  if (shape.kind === "scalar") return shape.sequential === true
  return shape.kind === "struct" ? shape.fields.some(([, own]) => isSequential(own)) : isSequential(shape.item)
}

const absence = ({ default: value, item, markers }: Optional): string => {
  const words =
    markers.length === 0
      ? "absent"
      : listed(
          markers.map((marker) => `"${marker}"`),
          "or"
        )
  if (value === undefined) return words
  return `${words} for ${item.kind === "scalar" ? printer(item)(value) || '""' : writeToString(writeJson, value)}`
}

export const expectation = (shape: Shape): string => {
  switch (shape.kind) {
    case "scalar":
      return shape.expected
    case "optional":
      return `${expectation(shape.item)}, or ${absence(shape)}`
    case "list":
      return `each ${shape.item.expected}`
    case "array":
      return `an array, each item ${expectation(shape.item)}`
    case "struct":
      return `an object with ${shape.fields.map(([name]) => name).join(", ")}`
  }
}

export const impossible = (reason: string): never => {
  throw new Error(`Impossible format: ${reason}`)
}

export { Unprintable }

export const unprintable = (value: unknown, expected: string): never => {
  const shown = typeof value === "number" || value === undefined ? String(value) : writeToString(writeJson, value)
  throw new Unprintable(`Cannot print ${escapeControls(clip(shown, 60))}: it must be ${expected}`)
}

export const toFields = (fields: Readonly<Record<string, { readonly shape: Shape }>>): Fields =>
  Object.entries(fields).map(([name, field]) => {
    // JavaScript moves numeric keys to the front, which would reorder the line.
    if (name === "_tag" || name === "__proto__" || /^\d*$/.test(name)) impossible(`a field cannot be named "${name}"`)
    if (field?.shape === undefined) impossible(`${name} is not a Field; write Field.int(), say, with the parentheses`)
    return [name, field.shape]
  })
