import { Either } from "effect"
import { FastCheck as fc, Schema } from "effect"
import { Field, Format } from "linemill"
import { describe, expect, expectTypeOf, it } from "vitest"
import { anyDocument } from "../src/internal/format/arbitrary.ts"
import { cell, refusal } from "./formats/cell.ts"
import { fault, parse } from "./formats/read.ts"
import { folder, shell } from "./support.ts"

const hex = {
  expected: "a hex number",
  parse: (text: string) => {
    if (text.startsWith("#")) throw new Error("no \u001b# please")
    return /^[\da-f]{1,8}$/.test(text) ? parseInt(text, 16) : undefined
  },
  print: (value: number) => value.toString(16)
}

const standard = <A>(convert: (input: unknown) => A | undefined) => ({
  "~standard": {
    validate: (input: unknown) => {
      const value = convert(input)
      return value === undefined ? { issues: [{ message: "not today" }] } : { value }
    }
  }
})

describe("absent values", () => {
  it("have several markers, of which the first is printed", () => {
    const score = Field.optional(Field.int(), { marker: ["NA", "-", "na"] })
    expect(["na", "-", "", "3"].map((text) => cell(score, text))).toEqual([undefined, undefined, undefined, 3])
    expect(refusal(Field.int(), "N/A")).toContain("`marker`")
    expect(Field.print(score, undefined)).toBe("NA")
    expect(Field.print(Field.optional(Field.int(), { marker: ["", "NA"] }), undefined)).toBe("")
  })

  it("may have a default, which a bad value never takes", () => {
    const fields = {
      n: Field.int({ default: 0 }),
      ok: Field.boolean({ default: false }),
      level: Field.choice("info", "warn", { default: "info" }),
      size: Field.optional(Field.int(), { marker: "-", default: 7 }),
      note: Field.text({ default: "" })
    }
    expectTypeOf(fields.level).toEqualTypeOf<Field.Field<"info" | "warn">>()
    const line = Format.line("Row", fields)
    const row = { _tag: "Row", n: 0, ok: false, level: "info", size: 7, note: "" } as const
    expectTypeOf(parse(Format.csv(line), "n,ok,level,size,note\n,,,-,")[0]!.size).toEqualTypeOf<number>()
    expect(parse(Format.csv(line), "n,ok,level,size,note\n,,,-,")).toEqual([row])
    expect(parse(Format.jsonl(line), '{"n":null}')).toEqual([row])
    expect(parse(Format.jsonl(line), Format.toText(Format.jsonl(line), [row]))).toEqual([row])
    expect(refusal(fields.n, "x")).toBe('x must be an integer, found "x"')
    expect(Format.describe(Format.csv(line))).toContain('an integer, or "-" for 7')
    expect(() => Field.int({ min: 1, default: 0 })).toThrow("`default` does not fit")
  })
})

describe("users' own fields", () => {
  it("report what their parser refuses or throws", () => {
    expect(cell(Field.custom(hex), "ff")).toBe(255)
    expect(refusal(Field.custom(hex), "#f")).toMatch(
      /^x must be a hex number, found "#f", which was refused: no \\.*# please$/
    )
    expect(refusal(Field.custom(hex), "z")).toBe('x must be a hex number, found "z"')
  })

  it("give each record its own value", () => {
    const line = Format.line("Row", { tags: Field.schema(Schema.split(",")) })
    const [one, other] = parse(line, "a,b\na,b")
    expect(one!.tags).toEqual(["a", "b"])
    expect(one!.tags).not.toBe(other!.tags)
  })

  it("give a schema the value of another field, in any spelling", () => {
    const dozens = Field.schema(Schema.Number.pipe(Schema.multipleOf(12)), { from: Field.int() })
    expect(cell(dozens, "1 200")).toBe(1200)
    expect(refusal(dozens, "13")).toContain("divisible by 12")
    expect(refusal(dozens, "1,200")).toContain("may separate thousands")
  })

  it("give a schema JSON as it is, but no rounded integer", () => {
    const format = Format.jsonl(Format.line("Row", { at: Field.schema(Schema.Struct({ x: Schema.Number })) }))
    expect(Format.toText(format, parse(format, '{"at": {"x": 1.5}}'))).toBe('{"at":{"x":1.5}}\n')
    expect(fault(format, '{"at":{"x":9007199254740993}}').message).toContain("too large to hold exactly")
  })

  it("take any Standard Schema, and print only what reads back", () => {
    const doubled = standard((input) => (Number(input) > 0 ? Number(input) * 2 : undefined))
    expect(cell(Field.schema(doubled), "4")).toBe(8)
    expect(refusal(Field.schema(doubled), "0")).toContain("which was refused: not today")
    expect(() => Field.print(Field.schema(doubled), 8)).toThrow("`print`")
    expect(Field.print(Field.schema(doubled, { print: (value) => `${value / 2}` }), 8)).toBe("4")
    const later = { "~standard": { validate: () => Promise.reject(new Error()) } }
    expect(refusal(Field.schema(later), "1")).toContain("cannot be asynchronous")
  })
})

it("every constructor refuses an unknown option, and suggests one", () => {
  const odd = { defualt: 1 } as never
  const item = Field.int()
  const { array, choice, counted, list, optional, print: _, schema, struct, ...plain } = Field
  const calls = [
    ...Object.values(plain).map((make: (options: never) => unknown) => () => make(odd)),
    ...[plain.timestamp, plain.date, plain.timeOfDay].map(
      (make: (style: string, options: never) => unknown) => () => make("iso", odd)
    ),
    () => choice("a", odd),
    () => optional(item, odd),
    () => schema(Schema.String, odd)
  ]
  for (const call of calls) expect(call).toThrow('has no option "defualt". Did you mean "default"?')
  for (const make of [array, counted, list, struct])
    expect(() => Reflect.apply(make, null, [item, odd])).toThrow("no option")
})

const fields: Record<string, Field.Field<unknown>> = {
  euros: Field.decimal({ places: 3, groupMark: ".", unit: " €" }),
  dollars: Field.int({ groupMark: ",", unit: "$" }),
  sum: Field.bigint({ places: 3 }),
  spaced: Field.bigint({ groupMark: " " }),
  share: Field.float({ unit: "%", decimalMark: ",", nonFinite: true }),
  special: Field.float({ nonFinite: true }),
  words: Field.boolean({ true: "ja", false: "nein", default: false }),
  markers: Field.optional(Field.word(), { marker: ["a", "b"] }),
  zoned: Field.timestamp({ zone: "Asia/Kathmandu" }),
  local: Field.timestamp("%e. %B, %Y %I:%M:%S%.f %p", { zone: "Europe/Berlin" }),
  named: Field.timestamp("%a %D %R %Z", { zone: "America/New_York" }),
  syslog: Field.timestamp("%b %e %T", { since: "2025-12-10" }),
  nanos: Field.timestamp({ precision: "nanoseconds" }),
  micros: Field.timestamp("epoch", { precision: "microseconds" }),
  coarse: Field.timestamp("epochNanos"),
  date: Field.date(),
  compact: Field.date("%Y%j"),
  clock: Field.timeOfDay({ precision: "microseconds" }),
  duration: Field.duration(),
  fine: Field.duration({ precision: "nanoseconds" }),
  custom: Field.custom(hex),
  effect: Field.schema(Schema.UUID),
  decoded: Field.schema(Schema.NumberFromString.pipe(Schema.int())),
  from: Field.schema(Schema.Positive, { from: Field.decimal({ places: 2 }) }),
  standard: Field.schema(
    standard((input) => (String(input).includes("@") ? input : undefined)),
    { examples: ["a@b", "c, d@e"] }
  )
}

describe.each(Object.entries(fields))("%s reads back what it prints", (_, field) => {
  const line = Format.line("Row", { x: field, y: Field.int() })
  const formats = {
    csv: Format.csv(line),
    semicolons: Format.csv(line, { separator: ";" }),
    jsonl: Format.jsonl(line),
    delimited: Format.delimited("|", line),
    log: Format.log("[{x}] {y}", line)
  }
  it.each(Object.entries(formats))("in %s", (_, format) => {
    for (const actions of fc.sample(anyDocument(format.document), { seed: 1, numRuns: 15 })) {
      expect(parse(format, Format.toText(format, actions))).toEqual(actions)
    }
  })
})

it("a resumed run inherits the file's decimal mark and year", () => {
  const cwd = folder({
    "p.ts": `import { Field, Format, Machine, Pipeline } from "linemill"
      const input = Format.csv(Format.line("Row", { at: Field.timestamp("%b %e", { since: "2025-01" }), x: Field.float() }))
      const machine = Machine.fromStep({ initial: 0, step: (s, a) => Machine.emit(s, new Date(a.at).getUTCFullYear()) })
      export default Pipeline.make({ name: "p", input, machine })`,
    in: "at;x\nDec 31;1,5\n"
  })
  const run = "linemill run ./p.ts in -o out --checkpoint saved --on-error skip"
  const { stderr, stdout } = shell(`${run}; printf 'Jan 1;2.5\\nJan 2;3\\n' >> in; ${run}; cat out`, { cwd })
  expect(stdout).toBe("2025\n2026\n")
  expect(stderr).toContain("this file's earlier numbers have")
})

it("Field.json refuses what could not be printed, and quickly", () => {
  const format = Format.delimited("|", Format.line("Row", { a: Field.json() }))
  const nested = (depth: number) => "[".repeat(depth) + "]".repeat(depth)
  const reads = (text: string) => Either.isRight(Format.fromText(format, text))
  expect(['"\\ud83d\\ude00"', nested(256)].map(reads)).toEqual([true, true])
  const unclosed = `1234567890123456 ${'\\"'.repeat(1e6)}`
  expect(['["\\ud83d"]', '{"\\udc00":1}', nested(257), nested(1e5), unclosed].filter(reads)).toEqual([])
})

it("Field.json keeps any value as it is", () => {
  const format = Format.jsonl(Format.line("Row", { a: Field.optional(Field.json()) }))
  const values = ['""', '"n1"', "1.5", "null", '{"s1":["s",null,-12345678901234567890],"1234567890123456":"n2"}']
  const text = values.map((value) => `{"a":${value}}\n`).join("")
  const rows = Either.getOrThrow(Format.fromText(format, text))
  expect(rows.at(-1)!.a).toEqual({ s1: ["s", null, -12345678901234567890n], 1234567890123456: "n2" })
  expect(Format.toText(format, rows)).toBe(text)
  expect(Either.isLeft(Format.fromText(format, '{"a":[1e999]}'))).toBe(true)
})
