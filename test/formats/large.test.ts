import { Schema } from "effect"
import { Field, Format } from "linemill"
import { describe, expect, it } from "vitest"
import { fault, parse, places, read } from "./read.ts"

describe.each([150, 1100])("a line of %i fields", (width) => {
  const names = Array.from({ length: width }, (_, index) => `c${index}`)
  const kinds: Array<[() => Field.Field<unknown>, unknown]> = [
    [() => Field.text(), "Ab"],
    [() => Field.word({ foldCase: "upper" }), "AB"],
    [() => Field.optional(Field.int(), { marker: "-" }), undefined],
    [() => Field.int(), 7]
  ]
  const fields = Object.fromEntries(names.map((name, index) => [name, kinds[index % 4]![0]()]))
  const line = Format.line("Row", { ...fields, last: Field.rest() })
  const values = Object.fromEntries(names.map((name, index) => [name, kinds[index % 4]![1]]))
  const row = { _tag: "Row", ...values, last: "x y" } as const

  it.each([
    ["spaces", line],
    ["CSV", Format.csv(line)],
    ["JSON", Format.jsonl(line)]
  ])("is read, and has its faults named, in %s", (_, format) => {
    const text = Format.toText(format, [row, { ...row, last: "z" }])
    expect(parse(format, text.replaceAll("AB", "Ab"))).toStrictEqual([row, { ...row, last: "z" }])
    const bad = Format.toText(format, [{ ...row, c143: 12345 } as typeof row]).replace("12345", "1.234")
    expect(fault(format, bad)).toMatchObject({ _tag: "InvalidField", field: "c143", found: "1.234" })
  })

  it("has neither fewer cells nor more", () => {
    const format = Format.line("Row", Object.fromEntries(names.map((name) => [name, Field.int()])))
    expect(fault(format, "1 ".repeat(width - 1))).toMatchObject({ _tag: "MissingField", field: names.at(-1) })
    expect(fault(format, `${"1 ".repeat(width)}2`)).toMatchObject({ _tag: "ExtraField", found: "2" })
  })
})

const list = Format.line("One", { x: Field.list(Field.int()) })
const array = Format.jsonl(Format.line("One", { x: Field.array(Field.int()) }))
const schema = Format.jsonlSchema(Schema.Struct({ x: Schema.Unknown }), "One")
const spaced = (values: number) => `${"1 ".repeat(values - 1)}2\n`
// The array is a value too.
const json = (values: number) => `{"x":[${"1,".repeat(values - 2)}2]}\n`

it.each([
  ["a list", 2 ** 24, list, spaced, 0],
  ["a Schema", 2 ** 20, schema, json, 1]
])("a line for %s holds %i values, and no more", (_, most, format, spell, overhead) => {
  const tooLong = spell(most + 1)
  const reading = read(format, tooLong + spell(most))
  expect(places(reading)).toEqual([`InvalidSyntax 1:${tooLong.indexOf("2") + 1}`])
  expect(reading.diagnostics[0].message).toContain(`no more than ${most} values in a line`)
  expect(reading.actions.map(({ x }) => [x.length, x[0], x.at(-1)])).toEqual([[most - overhead, 1, 2]])
})

it("reads an array of over a million items whole", () => {
  const { x } = parse(array, json(2 ** 20 + 2))[0]!
  expect([x.length, x.indexOf(2), x.lastIndexOf(1)]).toEqual([2 ** 20 + 1, 2 ** 20, 2 ** 20 - 1])
})
