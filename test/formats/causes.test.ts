// A refusal of a file that looks right names its cause.
import { Field, Format } from "linemill"
import { expect, it } from "vitest"
import { fault } from "./read.ts"

const row = Format.line("Row", { name: Field.text(), n: Field.int() })
const fixed = Format.fixedWidth(row, { columns: { name: 5, n: 2 } })

it.each<[string, Format.Format<unknown>, string]>([
  ["an error that the spreadsheet showed", Format.csv(row), "name,n\na,#DIV/0!"],
  ["an error that the spreadsheet showed", Format.csv(row), "name,n\na,#####"],
  ["colour codes", Format.log("{n} {name}", row), "\x1b[32m1\x1b[0m a"],
  ["accents apart from their letters", fixed, "Zoe\u0308  12"],
  ["no NaN", Format.jsonl(row), '{"name":"a","n":NaN}'],
  ["as Python prints it", Format.jsonl(row), "{'name': 'a'}"],
  ["no comments", Format.jsonl(row), "// March"],
  ["no comma before", Format.jsonl(row), '{"name":"a","n":1, }'],
  ["no comma before", Format.json(row), '[{"name":"a","n":1},\n]']
])("%s", (cause, format, text) => {
  const { hint, message } = fault(format, text)
  expect(`${message} ${hint}`).toContain(cause)
})

it("blames no accents in a line without any", () => {
  expect(fault(fixed, "Zoe   12").hint).not.toContain("accents")
})
