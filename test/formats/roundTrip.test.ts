import { Schema } from "effect"
import * as fc from "effect/FastCheck"
import { Field, Format, Logs } from "linemill"
import * as Testing from "linemill/testing"
import { describe, expect, it } from "vitest"
import { bundledNames, loadBundled } from "../../src/cli/bundled.ts"
import { reader } from "./read.ts"

const bundled = await Promise.all(bundledNames.map(loadBundled))

const roundTrips = (format: Format.Format<any>, numRuns = 25) => {
  const read = reader(format)
  const identity = fc.property(Testing.actions(format), (actions) => {
    const { actions: again, diagnostics } = read(Format.toText(format, actions))
    expect({ again, diagnostics }).toEqual({ again: actions, diagnostics: [] })
  })
  fc.assert(identity, { seed: 1, numRuns })
}

const scalars: Field.Fields = {
  int: Field.int(),
  bounded: Field.int({ min: -3, max: 3 }),
  bigint: Field.bigint(),
  decimal: Field.decimal({ places: 3 }),
  whole: Field.decimal({ places: 0 }),
  fine: Field.decimal({ places: 9, min: -2e9, max: 2e9 }),
  float: Field.float(),
  word: Field.word(),
  folded: Field.word({ foldCase: true }),
  code: Field.word({ foldCase: "upper", pattern: /[A-Z]{2}\d+/ }),
  text: Field.text(),
  choice: Field.choice("Buy", "-", 'é"'),
  boolean: Field.boolean(),
  iso: Field.timestamp(),
  epoch: Field.timestamp("epoch"),
  millis: Field.timestamp("epochMillis")
}
const each = (wrap: (field: Field.Field<unknown>) => Field.Field<unknown>, prefix: string) =>
  Object.entries(scalars).map(([name, field]) => [`${prefix} ${name}`.trim(), wrap(field)] as const)

const anywhere = [...each((field) => field, ""), ...each((field) => Field.optional(field, { marker: "_" }), "marked")]
const emptiable = [...each(Field.optional, "optional"), ["empty text", Field.text({ allowEmpty: true })] as const]
const rest = [["rest", Field.rest()] as const]
const apache = [["apache", Field.timestamp("apache")] as const]
const counted = each(Field.counted, "counted")
const lists = each(Field.list, "list of")
const nested = [
  ...each((field) => Field.array(Field.optional(field)), "array of"),
  ["struct", Field.array(Field.struct({ ...scalars, inner: Field.optional(Field.struct({})) }))] as const
]

type Kinds = ReadonlyArray<readonly [string, Field.Field<unknown>]>
const tag = { tag: "op" }
const cells = [...anywhere, ...emptiable, ...apache]
const few = cells.filter(([name]) => /\b(text|int|boolean|iso|choice)$/.test(name))

/** Each syntax, the kinds that can stand anywhere in it, and those that can only come last. */
const syntaxes: Array<[string, (lines: Format.Lines<any>) => Format.Format<any>, Kinds, Kinds]> = [
  ["spaced", (lines) => lines, [...anywhere, ...counted], [...emptiable, ...rest, ...lists]],
  ...[";", "\t", ".:."].map((separator): (typeof syntaxes)[number] => [
    `delimited by ${JSON.stringify(separator)}`,
    (lines) => Format.delimited(separator, lines),
    [...cells, ...counted],
    [...rest, ...lists]
  ]),
  ["CSV", (lines) => Format.csv(lines, tag), cells, rest],
  ["JSON Lines", (lines) => Format.jsonl(lines, tag), [...cells, ...nested], rest],
  ["JSON at paths", (lines) => Format.jsonl(lines, { ...tag, paths: { x: "a[1].x", op: "b.op" } }), few, rest],
  ["JSON rows", (lines) => Format.jsonl(lines, { ...tag, arrays: true }), few, rest],
  ["a JSON array", (lines) => Format.json(lines, tag), few, rest],
  ["logfmt", (lines) => Format.logfmt(lines, tag), [...few, ...apache], rest],
  ["a log with full escapes", (lines) => Format.log('[{x}] {op} "{y}"', lines, { ...tag, escapes: "full" }), few, rest],
  ["a log with no escapes", (lines) => Format.log('({x}) {op} "{y}"', lines, { ...tag, escapes: "none" }), few, rest],
  [
    "a log of events",
    (lines) => Format.multiline(Format.log("#{op} [{x}] {y}", lines, tag), { start: /^#/ }),
    [],
    rest
  ],
  ["an enclosed log", (lines) => Format.log('[{x}] {op} {} "{y}"', lines, tag), cells, rest],
  [
    "a spaced log",
    (lines) => Format.log("{op} {x} {y}", lines, tag),
    [...anywhere, ...apache],
    [...emptiable, ...rest]
  ],
  ["a punctuated log", (lines) => Format.log("{op}={x} ; {y}", lines, tag), cells, rest]
]

describe.each(syntaxes)("print then parse, %s", (_, inSyntax, inner, last) => {
  const pairs = [
    ...inner.map(([name, x]) => [name, x, x] as const),
    ...last.map(([name, y]) => [name, Field.int(), y] as const)
  ]
  it.each(pairs)("%s", (_name, x, y) => {
    roundTrips(inSyntax(Format.oneOf(Format.line("Pair", "+", { x, y }), Format.line("None", "none", {}))))
  })
})

describe("print then parse, a whole document", () => {
  const row = Format.line("Row", { cells: Field.counted(Field.int(), { by: "m" }) })
  const Event = Schema.Struct({
    n: Schema.Number,
    text: Schema.optional(Schema.String),
    ids: Schema.Array(Schema.BigInt),
    at: Schema.Date
  })

  it.each<[string, Format.Format<any>]>([
    ...bundled.flatMap(({ input, inputs, name }: any) =>
      Object.values<any>(inputs ?? { input }).map((format): [string, Format.Format<any>] => [name, format])
    ),
    ["a matrix", Format.sequence(Format.header("n", "m"), Format.counted(row, { by: "n" }))],
    [
      "a titled list",
      Format.sequence(Format.once(Format.line("Title", { name: Field.word(), m: Field.int({ min: 2 }) })), row)
    ],
    ["lines that could be blank", Format.csv(Format.line("Maybe", "unused", { x: Field.optional(Field.int()) }))],
    ["an access log", Logs.access()],
    ["Apache's error log", Logs.apacheErrors()],
    ["nginx's error log", Logs.nginxErrors()],
    ["BSD syslog", Logs.syslog3164()],
    ["RFC 5424 syslog", Logs.syslog5424()],
    ["raw lines", Format.ignore(Format.raw(), { matching: /a/ })],
    ["a Schema", Format.counted(Format.jsonlSchema(Event, "Event"))]
  ])("%s", (_, format) => roundTrips(format, 60))
})

describe("printing", () => {
  const pair = Format.line("Pair", { x: Field.text(), y: Field.rest() })

  it.each<[Format.Format<Format.Action<typeof pair>>, string, string]>([
    [pair, "a b", "c"],
    [pair, "a", "b\nc"],
    [pair, "a", "b "],
    [pair, "", "b"],
    [Format.delimited(";", pair), "a;b", "c"],
    [Format.delimited(";", pair), "a", "; ;"],
    [Format.delimited("::", pair), "a:", "b"],
    [Format.log("{x} - {y}", pair), "a -", "b"]
  ])("refuses what would read back as something else (%#)", (format, x, y) => {
    expect(() => Format.toText(format, [{ _tag: "Pair", x, y }])).toThrow(/^Cannot print .*, in [xy]$/)
  })

  it.each([1.5, NaN, 2 ** 53, "1", undefined])("refuses %s as an integer", (value) => {
    expect(() => Field.print(Field.int(), value as number)).toThrow("it must be an integer")
  })

  it("leaves no space for an absent last value", () => {
    const format = Format.line("Go", "go", { n: Field.optional(Field.int()) })
    expect(Format.toText(format, [{ _tag: "Go", n: undefined }])).toBe("go\n")
  })
})
