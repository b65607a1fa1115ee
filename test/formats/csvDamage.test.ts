import * as fc from "effect/FastCheck"
import { Field, Format } from "linemill"
import { describe, expect, it } from "vitest"
import { identity } from "../../src/internal/machine/make.ts"
import { Values } from "../../src/internal/execute/collector.ts"
import { Driver } from "../../src/internal/execute/Driver.ts"
import { rejectBytes } from "../../src/internal/read/rejects.ts"
import { Start } from "../../src/internal/read/Start.ts"
import { fault, parse, places, read, reader } from "./read.ts"

const [int, text] = [Field.int(), Field.text()]
const any = Field.text({ allowEmpty: true })
const values = (actions: ReadonlyArray<object>) => actions.map((own) => Object.values(own).slice(1).join("|"))
/** The good rows, and then the places of the bad ones. */
const outcome = (format: Format.Format<unknown>, input: string) => {
  const reading = read(format, input)
  return [...values(reading.actions), ...places(reading)]
}

const sale = Format.line("Sale", { id: int, n: int })
const sales = Format.csv(sale)
const pair = Format.line("Pair", { from: text, to: text })
const pairs = Format.csv(pair)

describe("the width of a row", () => {
  it.each([
    ["id,n,note\n1,5,\n2,1,234,\n", ["1|5", "ExtraField 3:8"]],
    ["id,n,note\n1,5,x\n2,12", ["1|5", "MissingField 3:5"]],
    ["id,n,\n1,5\n", ["MissingField 2:4"]],
    ["id,n\n1,5,\n2,7,\n", ["1|5", "2|7"]],
    ["id,n,\n1,5,\n2,7,\n", ["1|5", "2|7"]],
    ["id,n\n1,5\n2,7,\n", ["1|5", "ExtraField 3:4"]],
    ["id,n\n1,x\n2,7,\n", ["InvalidField 2:3", "ExtraField 3:4"]],
    ["id,n\n1,5,\n2,7\n3,1,2\n4,1,,\n", ["1|5", "InvalidSyntax 3:4", "ExtraField 4:5", "ExtraField 5:5"]],
    ["id,n\n1,5,,\n", ["ExtraField 2:5"]],
    ["id,n,note\n1,1,234,\n", ["ExtraField 2:8"]],
    ["id,n\n1,5\n2;7\n", ["1|5", "MissingField 3:4"]]
  ])("%j gives %j", (input, expected) => {
    expect(outcome(sales, input)).toEqual(expected)
  })

  it.each([Field.optional(text), any])("has no separator at its end after a field that may be empty", (note) => {
    const format = Format.csv(Format.line("Sale", { n: int, note }))
    expect(outcome(format, "n,note\n1,234,\n5\n")).toEqual(["ExtraField 2:6", "MissingField 3:2"])
  })

  it("has one more, empty, cell where the format says so", () => {
    const format = Format.csv(Format.line("Sale", { n: int, note: Field.optional(text) }), { trailingSeparator: true })
    expect(outcome(format, "n,note\n1,234,,\n5,,\n6,x,\n1,234,,\n7,x\n8,\nn,note\n9,,\n")).toEqual([
      "5|",
      "6|x",
      "9|",
      "ExtraField 2:7",
      "ExtraField 5:7",
      "InvalidSyntax 6:4",
      "MissingField 7:3"
    ])
    const sold = [1, 2].map((n) => ({ _tag: "Sale" as const, n, note: n > 1 ? "x" : undefined }))
    expect(Format.toText(format, sold)).toBe("n,note\n1,,\n2,x,\n")
    expect(outcome(Format.csv(sale, { trailingSeparator: false }), "id,n\n1,5,\n")).toEqual(["ExtraField 2:4"])
  })

  it("may lack the columns of other kinds, and no others", () => {
    const kinds = Format.oneOf(Format.line("Add", "add", { id: int, n: int }), Format.line("Drop", "drop", { id: int }))
    const format = Format.csv(kinds, { tag: "op" })
    expect(outcome(format, "op,id,n\ndrop,1\ndrop,2,\nadd,3,4\n")).toEqual(["1", "2", "3|4"])
    expect(outcome(format, "op,id,n\nadd,3,4,\ndrop,1,\n")).toEqual(["3|4", "1"])
    expect(outcome(format, "op,id,note,n\ndrop,1\ndrop,2,x\n")).toEqual(["2", "MissingField 2:7"])
  })

  it("is free where the format is ragged", () => {
    const format = Format.csv(Format.line("Sale", { id: int, n: Field.optional(int) }), { ragged: true })
    expect(outcome(format, "id,n,note\n1\n2,3,x,y,\n4,5,\n")).toEqual(["1|", "2|3", "4|5"])
  })
})

describe("a second header", () => {
  it.each([
    "from,to\nc,d",
    "\ufefffrom,to\nc,d",
    '\ufeff"From"," TO"\nc,d',
    "to,from\nd,c",
    "to;from\nd;c",
    "to,x,from\nd,1,c",
    "from,to\nc,d,",
    "sep=:\nto:from\nd:c"
  ])("is followed: %j", (second) => {
    expect(outcome(pairs, `from,to\na,b\n${second}\n`)).toEqual(["a|b", "c|d"])
  })

  it("is followed among numbers, and in other scripts", () => {
    expect(outcome(sales, "id,n\n1,10\nn,id\n20,2\n")).toEqual(["1|10", "2|20"])
    const format = Format.csv(Format.line("Row", { имя: text, город: text }))
    expect(outcome(format, "Имя,Город\na,b\nГОРОД,ИМЯ\nd,c\n")).toEqual(["a|b", "c|d"])
  })

  it("is known where positions pick the columns", () => {
    const format = Format.csv(sale, { columns: { id: 1, n: 2 } })
    expect(outcome(format, "2025,2026\n1,2\n2025,2026\n2026,2025\n")).toEqual(["1|2", "2026|2025"])
  })

  it("is not a row that merely has a column's name in it", () => {
    const format = Format.csv(Format.line("Place", { city: text }))
    expect(outcome(format, "city,kind\nOslo,city\ncity,Rome\n")).toEqual(["Oslo", "city"])
    expect(outcome(pairs, "from,to\nfrom,b\nto,to\n")).toEqual(["from|b", "to|to"])
  })

  it.each(["from,to,a,b\nto,from,c,d", "from,to\nfrom,to,to"])("stops any run where it is unclear: %j", (input) => {
    expect(read(pairs, `${input}\n1,2,3,4\n`)).toMatchObject({
      actions: [],
      stopped: true,
      diagnostics: [{ _tag: "DuplicateColumn", line: 2 }]
    })
  })

  it("belongs to its own file, when one reader takes several", () => {
    const readSales = reader(sales)
    const files = ["id,n\n1,2,\n", "n;id\n2;1\n", "id,n\n1,2\n"]
    expect(files.flatMap((file) => values(readSales(file).actions))).toEqual(["1|2", "1|2", "1|2"])
  })
})

describe("stray quotes", () => {
  const line = Format.line("Item", { id: int, title: text, n: int })
  const items = Format.csv(line)
  const swallowing = 'id,title,n\n1,"Untitled,3\n2,Lamp,4\n3,Vinyl 12",5\n'

  it("cost the line where they open", () => {
    expect(outcome(items, swallowing)).toEqual(["2|Lamp|4", '3|Vinyl 12"|5', "UnclosedQuote 2:3"])
    expect(outcome(pairs, 'from,to\na,"b\nc,d"\n')).toEqual(['c|d"', "UnclosedQuote 2:3"])
    expect(outcome(pairs, 'from, to\n"a, b\nc", d\n')).toEqual(['c"|d', "UnclosedQuote 2:1"])
  })

  it("do so too where rows are damaged as well", () => {
    expect(outcome(items, 'id,title,n\n1,"big,1\n2,oops\n3,x\n4,small",4\n')).toEqual([
      '4|small"|4',
      "UnclosedQuote 2:3",
      "MissingField 3:7",
      "MissingField 4:4"
    ])
    expect(outcome(items, 'id,title,n\n1,"big\n2,Lamp,4\n3,small",4\n')).toEqual([
      "2|Lamp|4",
      '3|small"|4',
      "UnclosedQuote 2:3"
    ])
  })

  it("are settled by an option, either way", () => {
    expect(outcome(Format.csv(line, { multiline: true }), swallowing)).toEqual(["1|Untitled,3\n2,Lamp,4\n3,Vinyl 12|5"])
    expect(outcome(Format.csv(line, { quote: false }), swallowing)).toHaveLength(3)
    expect(fault(Format.csv(line, { multiline: false }), 'id,title,n\n1,"a\nb",2')._tag).toBe("UnclosedQuote")
  })

  it.each(["Hi\nthanks, bye", "1 Main St, Leeds\nYork, UK", "a\n1,000\nb\nc"])("are not seen in %j", (cell) => {
    expect(outcome(pairs, `from,to\na,"${cell}"\n`)).toEqual([`a|${cell}`])
  })
})

it("reports one lost or added separator or quote, wherever it is", () => {
  const readAll = reader(Format.csv(Format.line("Row", { a: any, c: any, d: any })))
  const rows = ["a,b,c,d,e", ...[1, 2, 3].map((n) => `${n},x y,"p, ""${n}""",,`), "4,z,q,r,s"]
  const whole = rows.join("\n")
  const clean = readAll(whole).actions
  expect(clean).toHaveLength(4)
  let start = 0
  for (const row of rows) {
    for (const { index } of row.matchAll(/(?<=^|,)(?! )/g)) {
      const [head, tail] = [whole.slice(0, start + index), whole.slice(start + index)]
      for (const damaged of [`${head},${tail}`, `${head}"${tail}`, ...(index > 0 ? [head.slice(0, -1) + tail] : [])]) {
        const { actions, diagnostics } = readAll(damaged)
        expect(diagnostics, damaged).not.toEqual([])
        expect(clean, damaged).toEqual(expect.arrayContaining(actions))
      }
    }
    start += row.length + 1
  }
})

describe("Excel's sep= line", () => {
  it.each([";", "|", "^", " ", "\t", "§"])("names %j", (separator) => {
    const rows = `sep=${separator}\r\nTitle\r\nfrom${separator}to\r\na,b${separator}c\r\n`
    expect(outcome(pairs, rows)).toEqual(["a,b|c"])
    expect(outcome(Format.csv(pair, { header: false }), `sep=${separator}\na${separator}b`)).toEqual(["a|b"])
  })
})

it.each([
  "Sales report\nNumber,Count\n1,2\n",
  "Sales, by region, for March\nNumber;Count\n1;2\n",
  "Sales report,,\nNumber,Count,Region\n1,2,North\n",
  "id,17\nNumber,Count,Region,Seller\n1,2,North,Ann\n"
])("a missing column is reported at the likeliest header of %j", (input) => {
  expect(fault(sales, input)).toMatchObject({ _tag: "MissingColumn", line: 2 })
})

describe("what is printed", () => {
  it("keeps a record with no values, where an empty row is none", () => {
    const format = Format.csv(Format.line("Row", { a: Field.optional(int), b: any }))
    const empty = { _tag: "Row", a: undefined, b: "" } as const
    expect(Format.toText(format, [empty])).toBe('a,b\n"",\n')
    expect(parse(format, 'a,b\n"",\n,\n\n')).toEqual([empty])
  })

  it("has a lone sign as it is, and formulas too if the format says so", () => {
    const row = { _tag: "Pair", from: "-", to: "=1" } as const
    expect(Format.toText(pairs, [row])).toBe("from,to\n-,'=1\n")
    expect(Format.toText(Format.csv(pair, { escapeFormulas: false }), [row])).toBe("from,to\n-,=1\n")
  })

  const pieces = [
    "a",
    "b",
    "A",
    ",",
    ";",
    "|",
    '"',
    "'",
    "\\",
    "N",
    " ",
    "\n",
    "\r",
    "\t",
    "#",
    "sep=",
    "\ufeff",
    "\na,b"
  ]
  const cell = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 3 })

  it.each<Format.CsvOptions<"a" | "b">>([
    {},
    { separator: ";", quote: "'" },
    { separator: "||" },
    { separator: " ", comment: "#" },
    { header: false },
    { header: 2, skip: 1 },
    { trailingSeparator: true },
    { escape: "\\" },
    { separator: "\t", quote: false, escape: "\\", header: false, comment: "#" },
    { columns: { a: 3, b: { name: "a", nth: 2 } } }
  ])("reads back under %j", (options) => {
    const format = Format.csv(Format.line("Row", { a: any, b: any }), { ...options, escapeFormulas: false })
    const readsBack = fc.property(fc.array(fc.record({ a: cell, b: cell }), { maxLength: 4 }), (rows) => {
      const actions = rows.map((row) => ({ _tag: "Row" as const, ...row }))
      // The header's names, padded so that they all need quotes, cannot be told from the header.
      fc.pre(rows.every(({ a, b }) => !/^\s*[ab]\s*[ab]\s*$/i.test(a + b) || (a + b).length === 2))
      expect(parse(format, Format.toText(format, actions))).toEqual(actions)
    })
    const examples = [
      [[{ a: "a", b: "b" }]],
      [[{ a: "B", b: "a" }]],
      [
        [
          { a: "sep=", b: "" },
          { a: "a", b: "b" }
        ]
      ]
    ]
    fc.assert(readsBack, { seed: 1, numRuns: Number(process.env.RUNS ?? 300), examples: examples as never })
  })
})

it.each([
  [sales, "id,n\n1,2\nTotal,2\n", "`footer`"],
  [sales, "id,n\n,kg\n1,2\n", "`header: 2`"],
  [Format.delimited("|", sale), "1,2\n", 'has "," for a separator'],
  [Format.delimited("|", sale), '"1"|"2"\n', "has quotes"]
])("a row that an option would read names it (%#)", (format, input, advice) => {
  expect(fault(format, input).hint).toContain(advice)
})

describe("a rejects file", () => {
  const line = Format.line("Sale", { id: int, é: int })
  const repaired = (rejects: Buffer) => Buffer.from(rejects.toString("latin1").replaceAll("x", "9"), "latin1")

  it.each<[Format.CsvOptions<"id" | "é">, Array<string>, string]>([
    [{}, ["Title\nid,é\n1,x\n5,5\n", "id,é\n2,x\n"], "id,é\n1,x\n2,x\n"],
    [{}, ["id,é\n1,x\n", "é;id\nx;2\n"], "id,é\n1,x\né;id\nx;2\n"],
    [{}, ["sep=:\nid:é\n1:x\n", "a,é,b,id\n,x,,2"], "sep=:\nid:é\n1:x\nsep=,\na,é,b,id\n,x,,2\n"],
    [{}, ["id,é\n5,5,\n1,x,\n", "id,é\n2,x\n"], "id,é\n1,x,\nid,é\n2,x\n"],
    [{ header: 2, skip: 1 }, ["Title\nid,é\n,kg\n1,x\n2,x\n"], "\nid,é\n,kg\n1,x\n2,x\n"],
    [{ header: false }, ["5;5\n1;x\n", "2,x\n"], "sep=;\n1;x\nsep=,\n2,x\n"]
  ])("under %j, of %j, can be repaired and run again", (options, files, expected) => {
    const format = Format.csv(line, options)
    for (const encoding of ["utf-8", "windows-1252", "utf-16le"] as const) {
      const encode = (own: string) => Buffer.from(own, encoding === "windows-1252" ? "latin1" : encoding)
      const driver = new Driver(format.document, identity, new Values(), { encoding, skip: true, keepRejects: true })
      const chunks = files.flatMap((file) => [new Start("file"), encode(file)])
      const batches = [...chunks.flatMap((chunk) => [...driver.feed(chunk)]), ...driver.close()]
      const rejects = rejectBytes(
        batches.flatMap(({ badLines }) => badLines),
        { preamble: undefined }
      )
      expect(rejects).toEqual(encode(expected))
      const again = read(format, repaired(rejects), { encoding })
      expect([...values(again.actions), ...places(again)]).toEqual(["1|9", "2|9"])
    }
  })
})
