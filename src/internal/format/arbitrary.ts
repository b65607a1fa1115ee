import * as Arbitrary from "effect/Arbitrary"
import * as fc from "effect/FastCheck"
import * as ParseResult from "effect/ParseResult"
import type * as Schema from "effect/Schema"
import type { Fields, Shape } from "./field/shape.ts"
import { suchThat } from "./field/suchThat.ts"
import { lowerCase } from "./field/text.ts"
import { printerOf } from "./syntax/printerOf.ts"
import { type Write, writeToString } from "../text/ByteWriter.ts"
import { readString } from "../text/Text.ts"
import {
  checkDocument,
  checkOrder,
  countsGiven,
  countsUsed,
  type Document,
  isEmptyLine,
  isOnlyLists,
  type Section
} from "./document.ts"

type Counts = Readonly<Record<string, number>>

const LONGEST_LIST = 5
const LARGEST_COUNT = 12

const printed = (write: Write, value: unknown): string | undefined => {
  try {
    return writeToString(write, value)
  } catch {
    return undefined
  }
}

const value = (shape: Shape, counts: Counts): fc.Arbitrary<unknown> => {
  switch (shape.kind) {
    case "scalar": {
      const source = shape.spec.source as Schema.Schema<unknown> | undefined
      if (source === undefined) return shape.arbitrary(fc)
      // A schema may make values that no cell stands for, such as NaN or an empty string.
      const reads = [shape.reader("lenient"), shape.reader("json")]
      const readsBack = (own: unknown): boolean => {
        const text = printed(shape.write, own)
        if (text === undefined || !survivesJson(own) || !text.isWellFormed() || /^\s*[=+@]|^\s*-\D/.test(text))
          return false
        return reads.some((read) => readString(read, text) !== undefined)
      }
      return suchThat(Arbitrary.make(source), readsBack)
    }
    case "optional": {
      // Empty text, and text that spells the marker, read back as absent.
      const { item } = shape
      const absent = ["", ...shape.markers.map(lowerCase)]
      const isPresent = (own: unknown): boolean =>
        item.kind !== "scalar" || !absent.includes(lowerCase(writeToString(item.write, own)))
      const present = suchThat(value(item, counts), isPresent)
      return shape.default === undefined ? fc.option(present, { nil: undefined }) : present
    }
    case "list": {
      const size = typeof shape.length === "object" ? counts[shape.length.by] : undefined
      return fc.array(value(shape.item, counts), { minLength: size ?? 0, maxLength: size ?? LONGEST_LIST })
    }
    case "array":
      return fc.array(value(shape.item, counts), { maxLength: LONGEST_LIST })
    case "struct":
      return record(shape.fields, counts)
  }
}

const record = (fields: Fields, counts: Counts): fc.Arbitrary<object> =>
  fc.record(Object.fromEntries(fields.map(([name, shape]) => [name, value(shape, counts)]))).map((own) => ({ ...own }))

/** JSON has no NaN, infinities or negative zero, and a bigint in the safe range reads back as a number. */
const survivesJson = (own: unknown): boolean => {
  if (typeof own === "number") return Number.isFinite(own) && !Object.is(own, -0)
  if (typeof own === "bigint") return !Number.isSafeInteger(Number(own))
  return typeof own !== "object" || own === null ? own !== undefined : Object.values(own).every(survivesJson)
}

const isEmpty = (own: unknown): boolean => own === undefined || own === "" || (Array.isArray(own) && own.length === 0)

/** One action of a section, among those that its syntax can write as a line that is not blank. */
const action = ({ syntax }: Section, counts: Counts): fc.Arbitrary<any> => {
  if (syntax.described) {
    const { schema, tag } = syntax.described
    const encode = ParseResult.encodeSync(schema as Schema.Schema<object, unknown>)
    const values = suchThat(Arbitrary.make(schema as Schema.Schema<object>), (own) => survivesJson(encode(own)))
    return values.map((own) => (tag === undefined ? own : { ...own, _tag: tag }))
  }
  const write = printerOf(syntax)
  const isWritable = (own: Record<string, unknown>): boolean => {
    const text = printed(write, own)
    if (text === undefined) return false
    // Where every value is empty, only a keyword or a property's name keeps the line from being blank.
    const hasValue = Object.keys(own).some((name) => name !== "_tag" && !isEmpty(own[name]))
    return hasValue || syntax.lines.length > 1 || /\p{L}/u.test(text)
  }
  const lines = syntax.lines.map(({ fields, tag }) => record(fields, counts).map((own) => ({ _tag: tag, ...own })))
  return suchThat(fc.oneof(...lines), isWritable)
}

export const anyAction = (document: Document): fc.Arbitrary<any> =>
  fc.oneof(
    ...checkOrder(document)
      .filter((section) => !section.silent)
      .map((section) => action(section, {}))
  )

const countRange = (document: Document, { syntax }: Section, name: string): fc.Arbitrary<number> => {
  const shape = syntax.lines[0]!.fields.find(([own]) => own === name)![1]
  // Rows of no cells would be blank lines, which are not records.
  const sizesRows = document.some(
    (section) =>
      section.repeat !== "once" && isOnlyLists(section) && countsUsed({ ...section, repeat: "any" }).includes(name)
  )
  const fits = (count: number): boolean =>
    shape.kind === "scalar" && printed(shape.write, count) !== undefined && (count > 0 || !sizesRows)
  const small = Array.from({ length: LARGEST_COUNT + 1 }, (_, count) => count).filter(fits)
  return small.length > 0 ? fc.constantFrom(...small) : (value(shape, {}) as fc.Arbitrary<number>)
}

const from = (document: Document, index: number, counts: Counts): fc.Arbitrary<Array<any>> => {
  const section = document[index]
  if (section === undefined) return fc.constant([])
  const { repeat, silent } = section
  const names = countsGiven(document, index)
  return fc
    .record(Object.fromEntries(names.map((name) => [name, countRange(document, section, name)])))
    .chain((given) => {
      const size =
        silent || isEmptyLine(section, (name) => counts[name]!)
          ? 0
          : repeat === "any"
            ? undefined
            : repeat === "once"
              ? 1
              : counts[repeat.by]
      const one = action(section, counts).map((own) => (names.length > 0 ? { ...own, ...given } : own))
      const these = fc.array(one, size === undefined ? {} : { minLength: size, maxLength: size })
      return fc.tuple(these, from(document, index + 1, { ...counts, ...given })).map((parts) => parts.flat())
    })
}

export const anyDocument = (document: Document): fc.Arbitrary<Array<any>> => from(checkDocument(document), 0, {})
