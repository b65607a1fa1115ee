import { Field, Format } from "linemill"
import { describe, expect, it } from "vitest"
import { fault, parse, places, read, reader } from "./formats/read.ts"
import { cell, refusal, table } from "./formats/cell.ts"

const money = Field.decimal({ places: 2 })

describe("with no options", () => {
  it.each([
    ["1,234.50", 123450],
    ["1.234,50", 123450],
    ["1 234,50", 123450],
    ["1\u00a0234,5", 123450],
    ["1\u202f234.5", 123450],
    ["1'234.50", 123450],
    ["12,34,567.00", 123456700],
    ["1,234,567", 123456700],
    ["1.234.567", 123456700],
    ["1 234", 123400],
    ["−5", -500],
    ["－１２．５", -1250],
    ["(5.00)", -500],
    ["(1,234.50)", -123450],
    ["5.00-", -500],
    ["-,5", -50],
    ["1234.500", 123450],
    ["1,5E+03", 150000]
  ])("a table reads %s", (text, cents) => {
    expect([",", ";", "\t"].map((separator) => cell(money, text, separator))).toEqual([cents, cents, cents])
    expect(cell(Field.float(), text)).toBe(cents / 100)
    expect(cell(Field.bigint({ places: 2 }), text)).toBe(BigInt(cents))
  })

  it.each([
    "1,23,4",
    "12,34.5",
    "1,2345.6",
    "0,123.4",
    "1.234.5",
    "1 234,567.8",
    "1,234 567",
    "1 2",
    "(-5)",
    "-5-",
    "(5",
    "--5",
    "1.5 2",
    "12 34 567"
  ])("%s is no number", (text) => expect(refusal(Field.float(), text)).toBe(`x must be a number, found "${text}"`))

  it("integers may be grouped, and keep every digit", () => {
    expect(["1,234,567", "1,234.00", "12-"].map((text) => cell(Field.int(), text))).toEqual([1234567, 1234, -12])
    expect(cell(Field.bigint(), "9,007,199,254,740,993")).toBe(9007199254740993n)
    expect(refusal(Field.int(), "9,007,199,254,740,993")).toContain("too large to hold exactly")
  })

  it.each([
    [Field.int(), "1,234", ","],
    [Field.int(), "1.000", ","],
    [Field.int(), "1,000", ";"],
    [money, "1.500", ","],
    [money, "(1,500)", ";"],
    [Field.float(), "-1,234", ","],
    [Field.float(), "1.234", ";"]
  ])("what can mean two numbers names the options (%#)", (field, text, separator) => {
    expect(refusal(field, text, separator)).toMatch(/may separate thousands .*`groupMark: ".".*`decimalMark: "."`/)
  })

  it("the separator's usual mark is believed", () => {
    expect([cell(Field.float(), "1.234", ","), cell(Field.float(), "1,234", ";")]).toEqual([1.234, 1.234])
  })

  it("a sign or NaN names its option", () => {
    expect(refusal(money, "$5.00")).toContain('`unit: "$"`')
    expect(refusal(money, "12.5 %")).toContain('`unit: "%"`')
    expect(refusal(Field.float(), "-inf")).toContain("`nonFinite: true`")
  })

  it("space-separated lines stay strict", () => {
    const line = Format.line("Row", { x: money })
    expect(places(read(line, "1,234.50\n(5.00)\n5.00-\n−5\n1,5\n1.500\n"))).toHaveLength(6)
    expect(fault(Format.line("Row", { x: Field.boolean() }), "yes")._tag).toBe("InvalidField")
  })

  it("JSON reads a string as a table would, and a number as JSON does", () => {
    const format = Format.jsonl(Format.line("Row", { x: Field.decimal({ places: 3 }), ok: Field.boolean() }))
    expect(parse(format, '{"x":"1.234,5","ok":"yes"}\n{"x":1.234,"ok":false}\n{"x":25e-1,"ok":"N"}')).toMatchObject([
      { x: 1234500, ok: true },
      { x: 1234, ok: false },
      { x: 2500, ok: false }
    ])
  })
})

describe("one file has one decimal mark", () => {
  const format = Format.csv(Format.line("Row", { a: Field.float(), b: Field.int() }))

  it.each([
    ["3.50;1", "1,250;1"],
    ["3,50;1", "1.25;1"],
    ["1;1,234,567", "1,250;1"],
    ["1,250;1", "1;2.0"]
  ])("after %s, %s is refused", (first, second) => {
    const found = fault(format, `a;b\n${first}\n7;7\n${second}\n`)
    expect(found.line).toBe(4)
    expect(found.message).toMatch(/this file's earlier numbers have .*`decimalMark`/)
  })

  it("and it never changes what a value means", () => {
    expect(fault(format, "a;b\n1.234,5;1\n1.234;1\n").message).toContain("may separate thousands")
  })

  it("a bad line settles nothing, and the next file starts afresh", () => {
    const readFile = reader(format)
    expect(readFile("a;b\n1.5;x\n2,5;1\n").actions).toMatchObject([{ a: 2.5 }])
    expect(readFile("a;b\n3.5;1\n").actions).toMatchObject([{ a: 3.5 }])
  })

  it("delimited lines may mix marks, as long as no number could be thousands", () => {
    const lines = Format.delimited(";", Format.line("Row", { a: Field.float() }))
    expect(parse(lines, "1.5\n2,5\n0.125")).toHaveLength(3)
    for (const text of ["2,5\n1.234", "1.234\n2,5"]) expect(fault(lines, text).line).toBe(2)
  })

  it("a column with its own mark takes no part", () => {
    const mixed = Format.csv(Format.line("Row", { a: Field.float({ decimalMark: "." }), b: Field.float() }))
    expect(parse(mixed, "a;b\n1.234;1,5\n2.5;2,5\n")).toMatchObject([
      { a: 1.234, b: 1.5 },
      { a: 2.5, b: 2.5 }
    ])
  })
})

describe("declared spellings", () => {
  it("settle what a lone separator means", () => {
    const both = (style: Parameters<typeof Field.float>[0]) =>
      ["1,234", "1.234"].map((text) => cell(Field.float(style), text))
    expect(both({ groupMark: "," })).toEqual([1234, 1.234])
    expect(both({ decimalMark: "," })).toEqual([1.234, 1234])
    expect(refusal(Field.float({ groupMark: "." }), "3.50")).toContain('the field\'s decimal mark is ","')
    expect(parse(Format.line("Row", { x: Field.int({ groupMark: "_" }) }), "1_000")[0]!.x).toBe(1000)
  })

  it("take a unit on either side, inside or outside the sign", () => {
    const dollars = Field.decimal({ places: 2, unit: ["$", "US$", "USD"] })
    const texts = ["-$1,234.50", "$-1234.5", "($1,234.50)", "$ (1,234.50)", "-1234.50 USD", "US$1234.50-", "-1234.5"]
    expect(texts.map((text) => cell(dollars, text))).toEqual(texts.map(() => -123450))
    expect(cell(dollars, "$.50")).toBe(50)
    expect(refusal(dollars, "€5")).toContain('`unit: "€"`')
    expect(refusal(Field.float({ unit: "Rs" }), "Rs.5")).toContain("must be a number")
  })

  it("a percentage needs its sign, since 0.125 may be 12.5%", () => {
    const share = Field.float({ unit: "%" })
    expect(["12.5%", "-3 %", "0"].map((text) => cell(share, text))).toEqual([12.5, -3, 0])
    expect(refusal(share, "0.125")).toContain('lacks its "%"')
  })

  it("are printed in tables, unguarded, and JSON keeps its own numbers", () => {
    const fields = {
      a: Field.decimal({ places: 2, groupMark: ".", unit: " €" }),
      b: Field.int({ groupMark: ",", unit: "$" }),
      c: Field.float({ nonFinite: true }),
      d: Field.boolean({ true: ["ja", "j"], false: "nein" })
    }
    const row = { _tag: "Row", a: -123450, b: -1234567, c: -Infinity, d: true } as const
    const line = Format.line("Row", fields)
    expect(Format.toText(Format.csv(line), [row])).toBe('a,b,c,d\n"-1.234,50 €","-$1,234,567",-Infinity,ja\n')
    expect(Format.toText(Format.jsonl(line), [row])).toBe('{"a":-1234.50,"b":-1234567,"c":"-Infinity","d":true}\n')
    expect(Format.describe(line)).toContain("written like 1.234,5 €")
  })

  it("NaN and infinities keep to the bounds", () => {
    const field = Field.float({ min: 0, nonFinite: true })
    expect(["nan", "Inf", "∞"].map((text) => cell(field, text))).toEqual([NaN, Infinity, Infinity])
    expect(refusal(field, "-inf")).toBe('x must be a number of at least 0, NaN or Infinity, found "-inf"')
  })

  it("words for true and false replace the usual ones", () => {
    const field = Field.boolean({ true: "0", false: ["1", "2"] })
    expect(["0", "2"].map((text) => cell(field, text))).toEqual([true, false])
    expect(refusal(field, "yes")).toBe('x must be "0", "1" or "2", found "yes"')
  })
})

it("a huge cell is refused in linear time", () => {
  const texts = [
    "1,".repeat(200_000),
    `${"(".repeat(400_000)}1`,
    `1${",000".repeat(100_000)}`,
    `1.5e+${"9".repeat(400_000)}`
  ]
  for (const field of [money, Field.float(), Field.bigint()] as Array<Field.Field<unknown>>) {
    for (const text of texts) expect(fault(table(field), `x,y\n"${text}",1`)._tag).toBe("InvalidField")
  }
})
