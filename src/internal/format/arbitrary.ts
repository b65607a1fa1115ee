import * as fc from "effect/FastCheck"
import * as Arbitrary from "effect/Arbitrary"
import type * as Schema from "effect/Schema"
import type { Fields, Shape } from "../field/shape.ts"
import { checkDocument, countsGiven, type Document, isEmptyLine, type Section } from "./document.ts"
import { writeToString } from "../text/ByteWriter.ts"

type Counts = Readonly<Record<string, number>>

const LONGEST_LIST = 5
const LARGEST_COUNT = 12

const value = (shape: Shape, counts: Counts): fc.Arbitrary<unknown> => {
  switch (shape.kind) {
    case "scalar":
      return shape.arbitrary(fc)
    case "optional": {
      // Empty text, and text that spells the marker, read back as absent.
      const marker = shape.marker?.toLowerCase() ?? ""
      const present = value(shape.item, counts).filter((own) => own !== "" && String(own).toLowerCase() !== marker)
      return fc.option(present, { nil: undefined })
    }
    case "list": {
      const size = typeof shape.length === "object" ? counts[shape.length.by] : undefined
      const item = shape.item.arbitrary(fc).filter((own) => own !== "")
      return fc.array(item, { minLength: size ?? 0, maxLength: size ?? LONGEST_LIST })
    }
    case "array":
      return fc.array(value(shape.item, counts), { maxLength: LONGEST_LIST })
    case "struct":
      return record(shape.fields, counts)
  }
}

const record = (fields: Fields, counts: Counts): fc.Arbitrary<object> =>
  fc.record(Object.fromEntries(fields.map(([name, shape]) => [name, value(shape, counts)]))).map((own) => ({ ...own }))

/** One action of a section, among those that its syntax can write as a line that is not blank. */
const action = ({ syntax }: Section, counts: Counts): fc.Arbitrary<any> => {
  if (syntax.described) {
    const { schema, tag } = syntax.described
    return Arbitrary.make(schema as Schema.Schema<object>).map((own) =>
      tag === undefined ? own : { ...own, _tag: tag }
    )
  }
  const write = syntax.printer()
  const isWritable = (own: object): boolean => {
    const cells = Object.entries(own).filter(([name]) => name !== "_tag")
    const isBlank = cells.every(
      ([, cell]) => cell === undefined || cell === "" || (Array.isArray(cell) && cell.length === 0)
    )
    try {
      writeToString(write, own)
      return !isBlank || syntax.lines[0]!.keyword !== undefined
    } catch {
      return false
    }
  }
  const lines = syntax.lines.map(({ fields, tag }) => record(fields, counts).map((own) => ({ _tag: tag, ...own })))
  return fc.oneof(...lines).filter(isWritable)
}

export const anyAction = (document: Document): fc.Arbitrary<any> =>
  fc.oneof(...document.filter((section) => !section.silent).map((section) => action(section, {})))

const countRange = (section: Section, name: string): fc.Arbitrary<number> => {
  const shape = section.syntax.lines[0]!.fields.find(([own]) => own === name)![1]
  const fits = (count: number): boolean => {
    try {
      return shape.kind === "scalar" && writeToString(shape.write, count) !== ""
    } catch {
      return false
    }
  }
  const small = Array.from({ length: LARGEST_COUNT + 1 }, (_, count) => count).filter(fits)
  return small.length > 0 ? fc.constantFrom(...small) : (value(shape, {}) as fc.Arbitrary<number>)
}

const from = (document: Document, index: number, counts: Counts): fc.Arbitrary<Array<any>> => {
  const section = document[index]
  if (section === undefined) return fc.constant([])
  const { repeat, silent } = section
  const names = countsGiven(document, index)
  return fc.record(Object.fromEntries(names.map((name) => [name, countRange(section, name)]))).chain((given) => {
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
