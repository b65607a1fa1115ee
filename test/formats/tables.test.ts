import * as fc from "effect/FastCheck"
import { Field, Format } from "linemill"
import * as Testing from "linemill/testing"
import { describe, expect, it } from "vitest"
import { fault, parse, places, read, reader } from "./read.ts"

const [int, text] = [Field.int(), Field.text()]
const item = Format.line("Item", { id: int, name: text })
const items = (...rows: ReadonlyArray<[number, string]>) =>
  rows.map(([id, name]) => ({ _tag: "Item", id, name }) as const)
const kinds = Format.oneOf(
  Format.line("Add", "add", { id: int, name: text, n: Field.optional(int) }),
  Format.line("Drop", "drop", { id: int })
)

describe("CSV options", () => {
  it.each<[Format.CsvOptions<"id" | "name">, string, string]>([
    [{}, "id|name\n1|a,b", "a,b"],
    [{ separator: "::" }, 'id::name\n1::"a::b"', "a::b"],
    [{ separator: " " }, 'id name\n1 "a b"', "a b"],
    [{ quote: "'" }, `'id','name'\n1,'a,''b"'`, `a,'b"`],
    [{ quote: false }, 'id,name\n1,"a', '"a'],
    [{ quote: false, columns: { id: " Item\nno" } }, "item no,name\n1,a", "a"],
    [{ escape: "\\" }, 'id,name\n1,"a\\"b\\\\"', 'a"b\\'],
    [{ escape: "\\", quote: false }, "id,name\n1,a\\,\\tb\\\nc\\ ", "a,\tb\nc "],
    [{ header: false }, "1,a", "a"],
    [{ header: false }, '\n1;"a,\nb"', "a,\nb"],
    [{ header: false, skip: 2 }, '2,"b\n3,c\n1,a', "a"],
    [{ header: false, columns: { id: 3, name: 1 } }, "a,x,1,y", "a"],
    [{ header: 2 }, "Title\nid,name\n#,text\n1,a", "a"],
    [{ header: 2, columns: { id: "New id", name: "New name" } }, "Old,,New,\nid,name,id,name\n2,b,1,a", "a"],
    [{ columns: { id: ["No", "Item no"] } }, 'name,"ITEM\nno"\na,1', "a"],
    [{ columns: { id: 1 } }, ",name\n1,a", "a"],
    [{ columns: { id: "" } }, ",name\n1,a", "a"],
    [{ columns: { name: { name: "x", nth: 2 } } }, "x,id,x\nb,1,a", "a"],
    [{ columns: { id: 1, name: 2 } }, "Title\nx,y\n1,a", "a"],
    [{ skip: 30 }, `${"2,b\n".repeat(30)}id,name\n1,a`, "a"],
    [{ comment: "#" }, `${'# "x\n'.repeat(30)}id,name\n#2,"b\n1,"a\n#b"\n#`, "a\n#b"],
    [{ footer: /^Total/g }, "Totals by item\nid,name\n1,a\nTotal,1\n\nSource: a, b, c\n", "a"]
  ])("%j reads %j, wherever the chunks fall", (options, input, name) => {
    const readItems = reader(Format.csv(item, options))
    const everyByte = Array.from({ length: input.length }, (_, at) => at + 1)
    for (const cuts of [[], everyByte]) {
      expect(readItems(input, cuts)).toMatchObject({ actions: items([1, name]), diagnostics: [] })
    }
  })

  it("take \\N for an absent value, and print it", () => {
    const format = Format.csv(kinds, { header: false, separator: "\t", quote: false, escape: "\\" })
    const dump = "add\t1\t\\\\N\t\\N\ndrop\t1\n"
    expect(parse(format, dump)).toEqual([
      { _tag: "Add", id: 1, name: "\\N", n: undefined },
      { _tag: "Drop", id: 1 }
    ])
    expect(Format.toText(format, parse(format, dump))).toBe(dump)
    expect(places(read(format, "drop\t1\tx\nadd\t1\ta\nadd\t1\ta\\"))).toEqual([
      "ExtraField 1:8",
      "MissingField 2:8",
      "InvalidSyntax 3:8"
    ])
  })

  it("hold a file without a header to the width of its first row", () => {
    const format = Format.csv(item, { header: false, columns: { id: 1, name: 2 } })
    expect(places(read(format, "1,a,x\n2,b\n3,c,d,x\n"))).toEqual(["MissingField 2:4", "ExtraField 3:7"])
    expect(places(read(Format.csv(item, { header: false }), "1,a,x\n"))).toEqual(["ExtraField 1:5"])
  })

  it("pass over a header of several rows that comes again", () => {
    const table = "id,name\n#,text\n"
    expect(parse(Format.csv(item, { header: 2 }), `${table}1,a\n${table}2,b\n`)).toEqual(items([1, "a"], [2, "b"]))
  })

  it("refuse a header with two of a field's names", () => {
    const format = Format.csv(item, { columns: { id: ["id", "no"] } })
    expect(fault(format, "id,name,no\n")).toMatchObject({ _tag: "DuplicateColumn", field: "id", column: 9 })
  })

  it("lose no record below a footer", () => {
    const reading = read(Format.csv(item, { footer: /^9/ }), "id,name\n1,a\n9,sum\n2,b\nnote\nid,name\n3,c\nx\n")
    expect(reading.actions).toEqual(items([1, "a"], [3, "c"]))
    expect(places(reading)).toEqual(["InvalidSyntax 4:1", "MissingField 8:2"])
  })

  describe("a time in two columns", () => {
    const at = Field.optional(Field.timestamp(), { marker: "-" })
    const format = Format.csv(Format.line("Row", { at, n: int }), { columns: { at: { join: ["Date", "Time"] } } })

    it("is read from both, wherever they are", () => {
      const times = parse(format, 'time,n,date\n15:09,1,"2026-03-14"\n,2,\n-,3,-\n').map((row) => row.at)
      expect(times).toEqual([Date.UTC(2026, 2, 14, 15, 9), undefined, undefined])
    })

    it("needs both", () => {
      expect(fault(format, "n,date,time\n1,2026-03-14,\n")).toMatchObject({ _tag: "InvalidField", column: 3 })
      expect(fault(format, "date,n,time\n2026-03-14,1,25:00\n")).toMatchObject({ found: "2026-03-14 25:00" })
    })
  })
})

describe("fixed-width columns", () => {
  const format = Format.fixedWidth(item, { columns: { name: [1, 4], id: [6, 9] } })

  it("count characters, and take blanks off", () => {
    expect(parse(format, "ab     12\n\n é😀日 0003\r\nabcd 7")).toEqual(items([12, "ab"], [3, "é😀日"], [7, "abcd"]))
    expect(Format.toText(format, items([12, "é"]))).toBe("é      12\n")
  })

  it("refuse a line that is shifted or cut short, unless they are ragged", () => {
    const damaged = "abcde  12\nab     123\nab    12\nab   001\n"
    expect(places(read(format, damaged))).toEqual([
      "ExtraField 1:5",
      "ExtraField 2:10",
      "MissingField 3:6",
      "MissingField 4:6"
    ])
    const ragged = Format.fixedWidth(item, { columns: { name: [1, 4], id: [6, 9] }, ragged: true })
    expect(parse(ragged, damaged)).toEqual(items([12, "abcd"], [12, "ab"], [12, "ab"], [1, "ab"]))
  })

  it("follow each other in each kind of line, between margins", () => {
    const columns = { op: 4, id: 2, name: 3, n: 2 }
    const table = Format.fixedWidth(kinds, { tag: "op", columns, skip: 1, comment: "*", footer: /^-+$/ })
    expect(parse(table, "OP  ID\nadd 01tea\n* x\nDROP 1\n---\n2 rows\n")).toEqual([
      { _tag: "Add", id: 1, name: "tea", n: undefined },
      { _tag: "Drop", id: 1 }
    ])
    expect(read(table, "\nnope\ndrop 1\n")).toMatchObject({ stopped: false, actions: [{ id: 1 }] })
  })

  it("print no value that is too wide", () => {
    expect(() => Format.toText(format, items([1, "abcde"]))).toThrow("no wider than 4 characters, in name")
  })
})

it.each<[string, () => unknown]>([
  ['Did you mean "separator"', () => Format.csv(item, { seperator: ";" } as {})],
  ['Did you mean "name"', () => Format.csv(item, { columns: { nme: "x" } as {} })],
  ['Did you mean "nth"', () => Format.csv(item, { columns: { id: { name: "x", nt: 1 } as never } })],
  ['Did you mean "skip"', () => Format.fixedWidth(item, { columns: { id: 1, name: 1 }, skipp: 1 } as never)],
  ["a position from 1", () => Format.csv(item, { columns: { id: 0 } })],
  ["both take the column", () => Format.csv(item, { columns: { id: "NAME" } })],
  ["a position for name", () => Format.csv(item, { header: false, columns: { id: 2 } })],
  ["the quote", () => Format.csv(item, { separator: '"' })],
  ["`quote` must be", () => Format.csv(item, { quote: "" })],
  ["must be a RegExp", () => Format.csv(item, { footer: "Total" as never })],
  ["must give name a width", () => Format.fixedWidth(item, { columns: { id: 1 } as never })],
  ["id and name overlap", () => Format.fixedWidth(item, { columns: { id: 4, name: [4, 9] } })],
  ["has no options", () => Reflect.apply(Format.delimited, undefined, ["|", item, { comment: "#" }])],
  ["cannot be counted", () => Format.counted(Format.csv(item, { header: false }))]
])("a table that cannot work says: %s", (message, build) => {
  expect(build).toThrow(message)
})

it("describes its options", () => {
  const format = Format.csv(item, { separator: ";", skip: 2, columns: { id: ["No", "Nr"] } })
  expect(Format.describe(format)).toMatch(
    /under the header No;name:\n {2}<id>;<name>[^]*column "No" or "Nr"[^]*2 lines/
  )
  expect(Format.describe(Format.fixedWidth(item, { columns: { id: 2, name: 3 } }))).toContain("<id> 1-2, <name> 3-5")
})

const measured = Format.line("Row", { at: Field.timestamp(), price: Field.decimal({ places: 3 }), x: Field.float() })

it.each<[string, Format.Format<any>]>([
  ["semicolons", Format.csv(measured, { separator: ";" })],
  ["colons", Format.csv(measured, { separator: ":" })],
  ["joined columns", Format.csv(measured, { columns: { at: { join: ["day", 4] } } })],
  ["no quotes", Format.csv(item, { quote: false, escapeFormulas: false, footer: /^1/ })],
  ["kinds without a header", Format.csv(kinds, { header: false, escapeFormulas: false })],
  ["fixed widths", Format.fixedWidth(kinds, { tag: "op", columns: { op: 4, id: 3, name: 5, n: [15, 18] }, skip: 1 })]
])("generated records read back with %s", (_, format) => {
  const readsBack = fc.property(Testing.actions(format), (actions) => {
    expect(parse(format, Format.toText(format, actions))).toEqual(actions)
  })
  fc.assert(readsBack, { seed: 1, numRuns: 40 })
})

describe("delimited lines", () => {
  const note = Field.optional(text)

  it("take no surplus separator after an optional value", () => {
    const reading = read(Format.delimited(",", Format.line("Row", { n: int, note })), "1,a\n2,,\n3,234,\n")
    expect([reading.actions.length, places(reading)]).toEqual([2, ["ExtraField 3:7"]])
    expect(parse(Format.delimited("|", item), "1|a|\n")).toEqual(items([1, "a"]))
  })

  it("print no record as a blank line", () => {
    const line = Format.line("Row", { note })
    for (const format of [line, Format.delimited(",", line), Format.fixedWidth(line, { columns: { note: 3 } })]) {
      expect(() => Format.toText(format, [{ _tag: "Row", note: undefined }])).toThrow("a line with some value")
    }
  })
})
