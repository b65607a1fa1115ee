import { Field, Format } from "linemill"
import { describe, expect, it } from "vitest"
import { fault, parse, places, read } from "./read.ts"

const item = Format.line("Item", { name: Field.word(), n: Field.int() })
const query = Format.line("Query", "?", { name: Field.word() })
const a1 = { _tag: "Item", name: "a", n: 1 } as const
const qa = { _tag: "Query", name: "a" } as const

describe("lines", () => {
  it("end at LF, CRLF, CR and the end of the input, and nowhere else", () => {
    const names = parse(item, "\ufeffa 1\nb 2\r\nc 3\rd\u2028\u0085\v\f 4").map(({ name }) => name)
    expect(names).toEqual(["a", "b", "c", "d\u2028\u0085\v\f"])
  })

  it("split at any run of blanks", () => {
    expect(parse(item, "\u3000 a\t\u00a0 1 \t")).toEqual([a1])
  })

  it("are numbered with the blank ones, in columns of characters", () => {
    expect(places(read(item, "\n \r\n日😀 x\n\na\na 1 2\n"))).toEqual([
      "InvalidField 3:4",
      "MissingField 5:2",
      "ExtraField 6:5"
    ])
  })

  it("are shown clipped, with controls escaped", () => {
    const { excerpt, message } = fault(item, `${"a".repeat(500)} \x1b[2J${"b".repeat(500)}`)
    expect(excerpt!.text).toMatch(/^…a{47} \\u001b\[2Jb{60}…$/)
    expect(message).toMatch(/found "\\u001b\[2Jb{36}…"$/)
  })

  it("hold lists, counted in the line or to its end", () => {
    const lists = Format.line("Lists", { few: Field.counted(Field.word()), rest: Field.list(Field.int()) })
    expect(parse(lists, "2 a b 1 2\n0")).toEqual([
      { _tag: "Lists", few: ["a", "b"], rest: [1, 2] },
      { _tag: "Lists", few: [], rest: [] }
    ])
    expect(fault(lists, "9007199254740991 a").message).toBe("few should have 9007199254740991 values, found 1")
    expect(fault(lists, "-1 a")).toMatchObject({ _tag: "InvalidField", field: "few count" })
  })

  it("may have any separator, and no quoting", () => {
    expect(parse(Format.delimited("→|", item), '"a →| 1→|\n→|')).toEqual([{ ...a1, name: '"a' }])
  })
})

describe("counts", () => {
  const counted = Format.counted(item)

  it("leave out blank lines", () => {
    expect(parse(counted, "\n2\n\na 1\n\na 1\n\n")).toEqual([a1, a1])
  })

  it("are named when there are too few records, or too many", () => {
    expect(fault(counted, "\n9007199254740991\na 1\n")).toMatchObject({
      _tag: "TooFewRecords",
      line: 4,
      countLine: 2,
      actual: 1
    })
    expect(fault(counted, "1\na 1\n\nb 2\n")).toMatchObject({ _tag: "TooManyRecords", line: 4, countLine: 1 })
  })

  it("are named when the extra record stands where the next count should", () => {
    const two = Format.sequence(counted, Format.counted(query))
    const reading = read(two, "1\na 1\nb 2\n1\n? a\n")
    expect(reading).toMatchObject({ stopped: true, diagnostics: [{ _tag: "TooManyRecords", line: 3, countLine: 1 }] })
    expect(fault(two, "1\na 1\nmany\n")).toMatchObject({ _tag: "InvalidField", field: "count", line: 3 })
  })

  it("include a bad record", () => {
    const reading = read(counted, "3\na x\naaaaaaaaaaaa 1\na 1\n", { maxLineBytes: 8 })
    expect(places(reading)).toEqual(["InvalidField 2:3", "LineTooLong 3:1"])
    expect(reading.actions).toEqual([a1])
  })

  it.each([
    ["", "MissingField 1:1"],
    ["1.5\na 1\n", "InvalidField 1:1"],
    ["-1\n", "InvalidField 1:1"],
    ["1 1\na 1\n", "ExtraField 1:3"]
  ])("stop even a skipping run at %j", (text, place) => {
    const reading = read(counted, text)
    expect([reading.stopped, reading.actions, places(reading)]).toEqual([true, [], [place]])
  })
})

describe("headers", () => {
  const row = Format.line("Row", { cells: Field.counted(Field.int(), { by: "n" }) })
  const document = Format.sequence(Format.header("n", "q"), Format.once(row), Format.counted(query, { by: "q" }))

  it("count later lists and sections", () => {
    const actions = [{ _tag: "Row", cells: [5, 6] } as const, qa]
    expect(parse(document, "2 1\n5 6\n? a\n")).toEqual(actions)
    expect(Format.toText(document, actions)).toBe("2 1\n5 6\n? a\n")
  })

  it("let a line of no values be blank or absent", () => {
    expect([parse(document, "0 1\n\n? a"), parse(document, "0 1\n? a")]).toEqual([[qa], [qa]])
    expect(Format.toText(document, [qa])).toBe("0 1\n? a\n")
  })

  it("can be actions too", () => {
    const titled = Format.sequence(Format.once(item), Format.counted(query, { by: "n" }))
    expect(parse(titled, "a 1\n? a")).toEqual([a1, qa])
    expect(fault(titled, "a -1").message).toBe("n must be at least 0, found -1")
    expect(() => Format.toText(titled, [a1])).toThrow("the count that n gives")
  })

  it("leave alone a field that only shares its name with a later count", () => {
    const stock = Format.sequence(Format.once(Format.line("Stock", { count: Field.int() })), Format.counted(query))
    expect(parse(stock, "-5\n1\n? a")).toEqual([{ _tag: "Stock", count: -5 }, qa])
  })

  it("lead sections in other syntaxes", () => {
    const mixed = Format.sequence(Format.counted(Format.jsonl(item)), Format.delimited(";", query))
    expect(parse(mixed, '1\n{"name":"a","n":1}\n?;a\n?;a')).toEqual([a1, qa, qa])
  })
})

it("prints no document that lacks a line, or has one out of place", () => {
  const document = Format.sequence(Format.once(item), query)
  expect(() => Format.toText(document, [qa])).toThrow("an action of section 1")
  expect(() => Format.toText(document, [a1, qa, a1])).toThrow("has room for")
})

it("describes the grammar", () => {
  expect(Format.describe(Format.counted(query)).split("\n")).toEqual([
    "one line of fields separated by spaces:",
    "  <count>",
    "      count  an integer of at least 0",
    "then <count> lines of fields separated by spaces:",
    "  ? <name>  (Query)",
    "      name  a word"
  ])
})
