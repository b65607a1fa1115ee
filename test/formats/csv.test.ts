import { parse as csvParse } from "csv-parse/sync"
import * as fc from "effect/FastCheck"
import { Field, Format } from "linemill"
import { describe, expect, it } from "vitest"
import { fault, parse, places, read, reader } from "./read.ts"

const id = Field.text()
const orders = Format.csv(
  Format.oneOf(
    Format.line("Buy", "buy", { id, price: Field.decimal({ places: 3 }), n: Field.int() }),
    Format.line("Drop", "drop", { id })
  ),
  { tag: "type" }
)
const header = "type,id,price,n\n"
const buy = { _tag: "Buy", id: "a", price: 1500, n: 2 }
const drop = (id: string) => ({ _tag: "Drop", id }) as const

describe("the header", () => {
  it.each([
    ["any order and case", "N,Price,ID,TYPE\n2,1.5,a,BUY"],
    ["extra columns", "note,type,,id,price,n,note\nx,buy,y,a,1.5,2,z"],
    ["semicolons, with a decimal comma", "type;id;price;n\nbuy;a;1,5;2"],
    ["semicolons, with a decimal point", "type;id;price;n\nbuy;a;1.5;2"],
    ["tabs", "type\tid\tnote\tprice\tn\nbuy\ta\t\t1.5\t2"],
    ["quotes, and a BOM", '\ufeff"type","id","price","n"\r\n"buy","a","1.5","2"\r\n'],
    ["spaces and empty rows", ',,,\n type , id,price , n\n, ,,\n buy , "a" , 1.5 ," 2 "\n"","",,,,\n'],
    ["titles", `sep=,\n"Orders,\nMarch"\n\nThe 5" "list\n"open\n${header}buy,a,1.5,2`],
    ["19 titles", `${"title\n".repeat(19)}${header}buy,a,1.5,2`]
  ])("may have %s", (_, text) => {
    expect(parse(orders, text)).toEqual([buy])
  })

  it("must come within 20 rows", () => {
    expect(fault(orders, `${"title\n".repeat(20)}${header}`)._tag).toBe("MissingColumn")
  })

  it("is missed at the closest row, which stops even a skipping run", () => {
    expect(read(orders, "Orders by type\nid;type;cost\nbuy;a;1\n")).toMatchObject({
      stopped: true,
      diagnostics: [{ _tag: "MissingColumn", line: 2, missing: ["price", "n"] }]
    })
    expect(fault(orders, "")).toMatchObject({ _tag: "MissingColumn", missing: ["type", "id", "price", "n"] })
  })

  it("may not have a column twice", () => {
    expect(fault(orders, "type,id,price,n, ID")).toMatchObject({ _tag: "DuplicateColumn", field: "id", column: 18 })
  })

  it("may have 65,536 columns", () => {
    const padded = (count: number) => `${",".repeat(count)}${header}${",".repeat(count)}buy,a,1.5,2`
    expect(parse(orders, padded(65_532))).toEqual([buy])
    expect(fault(orders, padded(65_533))._tag).toBe("MissingColumn")
  })

  it("never has a record dropped above it", () => {
    const reading = read(orders, `title\nbuy,b,1,1\n${header}buy,a,1.5,2\n`)
    expect(reading.diagnostics).toMatchObject([{ _tag: "RecordAboveHeader", line: 2, headerLine: 3 }])
    expect([reading.actions, String(reading.rejects)]).toEqual([[buy], "buy,b,1,1\n"])
  })
})

describe("quotes", () => {
  it("hold separators, quotes and line breaks, with true line numbers after them", () => {
    const reading = read(orders, `${header}drop," a,""b""\r\nc\n"\nbuy,"x\ny",1,no\nsell\n`)
    expect(reading.actions).toEqual([drop(' a,"b"\r\nc\n')])
    expect(places(reading)).toEqual(["InvalidField 6:6", "UnknownAction 7:1"])
    expect(String(reading.rejects)).toBe('buy,"x\ny",1,no\nsell\n')
  })

  it.each([
    ["nothing closes it", "drop,b", "b"],
    ["a later cell opens", 'drop,"b"', "b"],
    ["a later cell starts with a separator", 'drop,",,,b"', ",,,b"]
  ])("cost one line where %s", (_, next, nextId) => {
    const reading = read(orders, `${header}drop,"a\n${next}\ndrop,c\n`)
    expect(places(reading)).toEqual(["UnclosedQuote 2:6"])
    expect([reading.actions, String(reading.rejects)]).toEqual([[drop(nextId), drop("c")], 'drop,"a\n'])
  })

  it("stay open for no more than the line limit", () => {
    const reading = read(orders, `${header}drop,"a\n${"drop,b\n".repeat(9)}drop,c"\n`, { maxLineBytes: 30 })
    expect([places(reading), reading.actions.length]).toEqual([["UnclosedQuote 2:6"], 10])
  })

  it("are plain text inside a bare cell, and an error before more text", () => {
    expect(parse(orders, `${header}drop,5" pipe`)).toEqual([drop('5" pipe')])
    expect(fault(orders, `${header}drop,"a"b`)).toMatchObject({ _tag: "InvalidSyntax", column: 9 })
  })

  it("are needed for a cell with the separator in it", () => {
    expect(fault(orders, `${header}buy,a,1,5,2`)).toMatchObject({ _tag: "ExtraField", column: 11 })
  })
})

describe("numbers", () => {
  it.each(["1.5,2.0", "1.5000,2.00", "1.50E+00,2", "15e-1,2"])("may be exported as %s", (cells) => {
    expect(parse(orders, `${header}buy,a,${cells}`)).toEqual([buy])
  })

  it.each(["1,2.5", "1,2.000", "1,1.23457E+11", "1e3,2", "1e-04,2", '"1,250",2'])(
    "are not guessed from %s",
    (cells) => {
      expect(fault(orders, `${header}buy,a,${cells}`)._tag).toBe("InvalidField")
    }
  )

  it("may not group thousands between semicolons", () => {
    expect(fault(orders, "type;id;price;n\nbuy;a;1.250;2").message).toContain('where "." may separate thousands')
  })
})

describe("formulas", () => {
  const printed = (text: string) => Format.toText(orders, [drop(text)]).slice(`${header}drop,`.length, -",,\n".length)

  it.each([
    ["=1+1", "'=1+1"],
    ["+A1", "'+A1"],
    ["-2+3", "'-2+3"],
    ["@SUM(A1,B1)", `"'@SUM(A1,B1)"`],
    ['=T("x")', `"'=T(""x"")"`],
    ["\tx", `"'\tx"`],
    ["\rx", `"'\rx"`],
    [" \n=1", `"' \n=1"`],
    ["\u2003=1", "'\u2003=1"],
    ["\ufeff\u2028@A1", "'\ufeff\u2028@A1"],
    ["\u3000=1", `"'\u3000=1"`],
    ["\u2003a=1", "\u2003a=1"],
    ["こ=1", "こ=1"],
    [`=${"x".repeat(40)}"y"`, `"'=${"x".repeat(40)}""y"""`],
    ["a;=1", '"a;=1"'],
    ["a=1", "a=1"],
    ["-1.5", "-1.5"],
    ["+44", "+44"]
  ])("%j prints as %j", (text, cell) => {
    expect(printed(text)).toBe(cell)
  })

  it("are not seen in numbers, or in the format's own words", () => {
    const fields = { "@n": Field.int(), sign: Field.choice("+", "-"), note: Field.optional(id, { marker: "-" }) }
    const format = Format.csv(Format.line("Row", "=", fields), { tag: "op" })
    const row = { _tag: "Row", "@n": -5, sign: "+", note: undefined } as const
    expect(Format.toText(format, [row])).toBe("op,@n,sign,note\n=,-5,+,-\n")
    expect(parse(format, Format.toText(format, [row]))).toEqual([row])
  })
})

describe("beside csv-parse", () => {
  const text = Field.text({ allowEmpty: true })
  const table = Format.csv(Format.line("Row", { a: text, b: text, c: text }))
  const cell = fc.string({ unit: fc.constantFrom(...'ab,;"é \t\n'.split(""), "\r\n"), maxLength: 5 })
  const rows = fc.array(fc.record({ a: cell.map((own) => `x${own}`), b: cell, c: cell }))
  const tagged = (row: object) => ({ _tag: "Row", ...row })

  it("reads the same rows", () => {
    const readTable = reader(table)
    const inQuotes = (own: string) => (/^[abé]*$/.test(own) ? own : `"${own.replaceAll('"', '""')}"`)
    const agree = fc.property(
      rows,
      fc.constantFrom(",", ";", "\t"),
      fc.constantFrom("\n", "\r\n"),
      (all, delimiter, end) => {
        const lines = [["a", "b", "c"], ...all.map(({ a, b, c }) => [a, b, c])]
        const file = lines.map((cells) => cells.map(inQuotes).join(delimiter)).join(end)
        expect(readTable(file).actions).toEqual(csvParse<object>(file, { columns: true, delimiter }).map(tagged))
      }
    )
    fc.assert(agree, { seed: 1, numRuns: 200 })
  })

  it("prints what it reads back", () => {
    const agree = fc.property(rows, (all) => {
      const file = Format.toText(
        table,
        all.map((row) => ({ ...row, _tag: "Row" }))
      )
      const guarded = (own: string) => own.replace(/^(?=[\t\r])/, "'")
      const expected = all.map(({ a, b, c }) => ({ a, b: guarded(b), c: guarded(c) }))
      expect(csvParse(file, { columns: true })).toEqual(expected)
    })
    fc.assert(agree, { seed: 1, numRuns: 200 })
  })
})
