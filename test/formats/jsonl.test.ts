import { Schema } from "effect"
import { Field, Format } from "linemill"
import { describe, expect, it } from "vitest"
import { fault, parse, places, read } from "./read.ts"

const one = <A>(x: Field.Field<A>) => Format.jsonl(Format.line("One", { x }))
const value = <A>(field: Field.Field<A>, json: string) => parse(one(field), `{"x":${json}}`)[0]!.x
const refusal = (field: Field.Field<unknown>, json: string) => fault(one(field), `{"x":${json}}`).message

describe("fields", () => {
  const events = Format.jsonl(
    Format.oneOf(Format.line("Add", "add", { n: Field.int() }), Format.line("Clear", "clear", {})),
    { tag: "op" }
  )

  it("are picked by a property, in any order, among any others", () => {
    const text = '{"n":1,"more":{"n":[2,"}"]},"op":"ADD"}\n \n { "\\u006fp" : "clear" } '
    expect(parse(events, text)).toEqual([{ _tag: "Add", n: 1 }, { _tag: "Clear" }])
  })

  it("are found when their order changes, and told from names that start alike", () => {
    const format = Format.jsonl(Format.line("Two", { abc: Field.int(), abcdefg: Field.int() }))
    const lines = ['{"abc":1,"abcdefg":2}', '{"abcd":0,"abc":1,"abcdefh":0,"abcdefg":2}', '{"abcdefg":2,"abc":1}']
    expect(parse(format, lines.join("\n"))).toEqual(lines.map(() => ({ _tag: "Two", abc: 1, abcdefg: 2 })))
    expect(fault(format, `${lines[0]}\n{"abcdefg":2,"abc":1,"abcdefg":2}`).message).toContain("only once")
  })

  it("are read from thousands of nested values, line after line", () => {
    const field = Field.array(Field.struct({ a: Field.array(Field.array(Field.int())) }))
    const rows = [2, 3, 4].map((step) =>
      Array.from({ length: 2000 }, (_, n) => ({ a: [[n], Array(n % step).fill(n)] }))
    )
    const text = rows.map((x) => JSON.stringify({ x })).join("\n")
    expect(parse(one(field), text).map(({ x }) => x)).toEqual(rows)
  })

  it("have each fault placed", () => {
    const lines = [
      '{"op":"sub"}',
      '{"n":1}',
      '{"op":"add","n":null}',
      '{"op":"add","n":1,"n":2}',
      "[]",
      '{"op":"clear"},'
    ]
    expect(places(read(events, lines.join("\n")))).toEqual([
      "UnknownAction 1:7",
      "MissingField 2:1",
      "MissingField 3:17",
      "InvalidSyntax 4:19",
      "InvalidSyntax 5:1",
      "InvalidSyntax 6:15"
    ])
  })

  it("are named by their path", () => {
    const legs = Field.array(Field.struct({ at: Field.struct({ grid: Field.array(Field.array(Field.int())) }) }))
    expect(fault(one(legs), '{"x":[{"at":{"grid":[]}},{"at":{"grid":[[1],[2,3,"x"]]}}]}')).toMatchObject({
      field: "x[1].at.grid[1][2]",
      message: 'x[1].at.grid[1][2] must be an integer, found the string "x"',
      column: 50
    })
    expect(refusal(legs, "[{}]")).toBe("x[0].at is missing: expected an object with grid")
  })

  it("are absent where null or missing", () => {
    const optional = Field.optional(Field.int())
    expect(parse(one(optional), '{}\n{"x":null}').map(({ x }) => x)).toEqual([undefined, undefined])
    expect(value(Field.array(optional), "[0,null]")).toEqual([0, undefined])
  })

  it("hold text with escapes, but not half of a surrogate pair", () => {
    expect(value(Field.text(), '" \\"\\n\\u00e9\\ud83d\\ude00"')).toBe(' "\né😀')
    expect(refusal(Field.text(), '"\\ud83d"')).toMatch(/^x must be text/)
    expect(refusal(Field.text(), '""')).toBe('x must be text, found the string "", which is empty')
    expect(refusal(Field.text(), "5")).toBe("x must be text, found 5")
  })
})

describe("numbers", () => {
  it("are exact in any spelling", () => {
    expect(["1e2", "100.00", "1000E-1"].map((json) => value(Field.int(), json))).toEqual([100, 100, 100])
    expect(value(Field.decimal({ places: 2 }), "1.0150e1")).toBe(1015)
    const big = ["9007199254740993", '"9007199254740993"', "9.007199254740993e15"]
    expect(big.map((json) => value(Field.bigint(), json))).toEqual(big.map(() => 9007199254740993n))
  })

  it.each(["9007199254740993", "1e16", "1.0000000000000000001", "1e-999", "1e999999999"])("never round %s", (json) => {
    expect(refusal(Field.int(), json)).toContain(`x must be an integer, found ${json}`)
  })

  it.each(["01", "+1", "1.", ".5", "1e", "-", "NaN", "tru", "'a'", '"\\x"', '"\t"', "[1,]"])("are not %s", (json) => {
    expect(fault(one(Field.int()), `{"x":1,"other":${json}}`)._tag).toBe("InvalidSyntax")
  })
})

describe("a Schema", () => {
  const Event = Schema.Union(
    Schema.TaggedStruct("Paid", { at: Schema.DateFromString, cents: Schema.Array(Schema.Int) }),
    Schema.TaggedStruct("Sized", { size: Schema.Number }),
    Schema.TaggedStruct("Named", { id: Schema.BigIntFromSelf })
  )
  const events = Format.jsonlSchema(Event)

  it("decodes and encodes", () => {
    const text = '{"_tag":"Paid","at":"1970-01-01T00:00:01.000Z","cents":[5]}\n{"_tag":"Sized","size":1e+20}\n'
    const actions = parse(events, text)
    expect(actions).toEqual([
      { _tag: "Paid", at: new Date(1000), cents: [5] },
      { _tag: "Sized", size: 1e20 }
    ])
    expect(Format.toText(events, actions)).toBe(text)
  })

  it("has its faults named by their path", () => {
    expect(fault(events, '\n{"_tag":"Paid","at":"1970-01-01","cents":[1,2.5]}')).toMatchObject({
      _tag: "InvalidField",
      line: 2,
      field: "cents[1]",
      found: "2.5"
    })
    expect(fault(events, '{"_tag":"Sized"}')).toMatchObject({ _tag: "MissingField", field: "size" })
    expect(fault(events, '{"_tag":"Other"}')).toMatchObject({ _tag: "InvalidField", field: "_tag" })
    expect(fault(events, '{"_tag":"Sized",}')).toMatchObject({ _tag: "InvalidSyntax", column: 17 })
  })

  it("is given a bigint for an integer that a number would round", () => {
    expect(parse(events, '{"_tag":"Named","id":-9007199254740993}')).toEqual([
      { _tag: "Named", id: -9007199254740993n }
    ])
    expect(fault(events, '{"_tag":"Sized","size":9007199254740993}').message).toContain("too large to hold exactly")
  })

  it("is given each of several bigints, however they nest", () => {
    const any = Format.jsonlSchema(Schema.Struct({ x: Schema.Unknown }), "One")
    const big = 2n ** 60n + 1n
    expect(parse(any, `{"x":[{"a":${big}},[0.5,{"b":${big}.0,"c":2}],-${big}]}`)).toEqual([
      { _tag: "One", x: [{ a: big }, [0.5, { b: big, c: 2 }], -big] }
    ])
  })

  it("is given no more than 10,000 digits", () => {
    const named = (digits: number) => `{"_tag":"Named","id":-${"9".repeat(digits)}}`
    expect(parse(events, named(10_000))).toEqual([{ _tag: "Named", id: 1n - 10n ** 10_000n }])
    expect(fault(events, named(10_001)).message).toContain("up to 10000 digits")
  })

  it("can be given a tag, which is not printed", () => {
    const counts = Format.jsonlSchema(Schema.Record({ key: Schema.String, value: Schema.Unknown }), "Counts")
    expect(parse(counts, '{"a":1}')).toEqual([{ _tag: "Counts", a: 1 }])
    expect(Format.toText(counts, parse(counts, '{"a":1}'))).toBe('{"a":1}\n')
  })
})

it.each([
  ["fields", one(Field.int())],
  ["a Schema", Format.jsonlSchema(Schema.Struct({ x: Schema.Int }), "One")]
])("nests 256 levels deep and no more, with %s", (_, format) => {
  const nested = (levels: number) => `{"x":1,"y":${"[".repeat(levels - 1)}${"]".repeat(levels - 1)}}`
  expect(parse(format, nested(256))).toEqual([{ _tag: "One", x: 1 }])
  for (const levels of [257, 1e6]) expect(fault(format, nested(levels)).message).toContain("256 levels of nesting")
})
