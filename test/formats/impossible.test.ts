import { Field, Format } from "linemill"
import { expect, it } from "vitest"

const n = Field.int()
const a = Format.line("A", "a", { n })
const b = Format.line("B", "b", { n })
const plain = Format.line("Plain", { n })
const blank = Field.text({ allowEmpty: true })
const by = (name: string) => Format.counted(a, { by: name })
/** Lines may yet go into any syntax, so the rules for spaces apply once they are used as they are. */
const spaced = (fields: Field.Fields) => Format.fromText(Format.line("A", fields), "")

it.each<[string, () => unknown]>([
  ["min 2 is above max 1", () => Field.int({ min: 2, max: 1 })],
  ["safe integers", () => Field.decimal({ places: 2, min: 0.5 })],
  ["no number lies between", () => Field.float({ min: NaN })],
  ["places must be", () => Field.decimal({ places: 10 })],
  ["at least one keyword", () => Field.choice()],
  ['"A" is used twice', () => Field.choice("a", "A")],
  ["cannot be a keyword", () => Field.choice("a\nb")],
  ["cannot be a keyword", () => Field.optional(n, { marker: " " })],
  ["cannot be made optional", () => Field.optional(Field.list(n))],
  ["one plain value", () => Field.list(Field.optional(n))],
  ["cannot hold Field.rest", () => Field.list(Field.rest())],
  ["cannot hold empty text", () => Field.counted(blank)],
  ["no timestamp style", () => Field.timestamp("unix" as never)],
  ["with the parentheses", () => Format.line("A", { n: Field.int as never })],
  ['named "_tag"', () => Format.line("A", { _tag: n })],
  ['named "0"', () => Format.line("A", { n, 0: n })],
  ["neither a keyword nor fields", () => Format.line("A", {})],
  ["must come last", () => Format.line("A", { rest: Field.rest(), n })],
  ["no lines", () => Format.oneOf()],
  ['the keyword "A" is used twice', () => Format.oneOf(a, Format.line("C", "A", {}))],
  ['the tag "A" is used twice', () => Format.oneOf(a, Format.line("A", "c", {}))],
  ["Plain needs a keyword", () => Format.oneOf(a, plain)],
  ["Format.oneOf takes what Format.line", () => Format.oneOf(Format.csv(a) as never)],
  ["Format.csv takes what Format.line", () => Format.csv(Format.counted(a) as never)],
  ["that needs Format.jsonl", () => spaced({ all: Field.array(n) })],
  ["has spaces in it", () => spaced({ time: Field.timestamp("apache") })],
  ["has a space in it", () => spaced({ size: Field.choice("extra\u00a0large") })],
  ["has a space in it", () => spaced({ size: Field.optional(n, { marker: "not set" }) })],
  ["can be empty", () => spaced({ first: Field.optional(n), n })],
  ["can be empty", () => spaced({ blank, n })],
  ["cannot be empty or hold a line break", () => Format.delimited("", a)],
  ["has the separator in it", () => Format.delimited("a", a)],
  [
    "has the separator in it",
    () => Format.delimited("/", Format.line("A", { n: Field.optional(n, { marker: "n/a" }) }))
  ],
  ["need the option { tag }", () => Format.csv(Format.oneOf(a, b))],
  ["both the tag and a field", () => Format.jsonl(a, { tag: "n" })],
  ["needs a keyword for", () => Format.jsonl(plain, { tag: "type" })],
  ["letter case is ignored", () => Format.csv(Format.line("A", { n, N: n }))],
  ["at least one column", () => Format.csv(Format.line("A", "a", {}))],
  ["need separators", () => Format.csv(Format.line("A", { all: Field.list(n) }))],
  ["CSV cannot be counted", () => Format.counted(Format.csv(a))],
  ["has no {n}", () => Format.log("{}", plain)],
  ["{m} is not a field", () => Format.log("{n} {m}", plain)],
  ["{n} twice", () => Format.log("{n} {n}", plain)],
  ["needs some text between", () => Format.log("{n}{}", plain)],
  ["stray", () => Format.log("{n} {", plain)],
  ["stands between spaces", () => Format.log("{n} {blank} {}", Format.line("A", { n, blank }))],
  ["only the last section", () => Format.sequence(a, b)],
  ["takes lines, not counts", () => Format.counted(Format.counted(a))],
  ["names, each once", () => Format.header("n", "n")],
  ['no earlier header has an integer "m"', () => Format.sequence(Format.header("n"), by("m"))],
  [
    'several earlier lines have a count "count"',
    () => Format.sequence(Format.header("count"), Format.counted(b), by("count"))
  ]
])("refuses a format: %s", (reason, build) => {
  expect(build).toThrow(/^Impossible format: /)
  expect(build).toThrow(reason)
})
