// `linemill new --from`, on files as their producers write them.
import { readFileSync, symlinkSync, utimesSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { gzipSync } from "node:zlib"
import { describe, expect, it } from "vitest"
import { folder, linemill, root, shell } from "../support.ts"
import { inferred } from "./support.ts"

const sources: Array<string> = []

/** The records that the description prints, where every line fits it. */
const read = (text: string, options?: Parameters<typeof inferred>[1]) => {
  const { diagnostics, lines, records, source } = inferred(text, options)
  expect(diagnostics).toEqual([])
  sources.push(source)
  return { lines, records, source }
}

describe("a column", () => {
  const column = (name: string, ...cells: Array<string>) =>
    read(`n,${name}\n${cells.map((cell, i) => `${i},"${cell}"\n`).join("")}`, { sampled: 2 })

  it.each([
    ["x", ["1", "-20"], "1 -20"],
    ["x", ["1", "2.50", "(3.25)"], "1.00 2.50 -3.25"],
    ["x", ["1", "0.30000000000000004", "1.5e-7"], "1 0.30000000000000004 1.5e-7"],
    ["x", ["0.01", "99999999999999.99"], "0.01 99999999999999.99"],
    ["x", ["1200.5000", "NA", "-3.2500"], "1200.50 null -3.25"],
    ["x", ["1200.5000", "1200.5010"], "1200.5000 1200.5010"],
    ["x", ["1,234", "1,234,567"], "1234 1234567"],
    ["x", ["1.234", "2,5"], "1234 2.5"],
    ["x", ["$1,234", "$5"], "1234 5"],
    ["x", ["1 234,50 €", "5,00 €"], "1234.50 5.00"],
    ["x", ["1", "NA", "", "inf"], '1 null null "Infinity"'],
    ["x", ["ja", "Nein"], "true false"],
    ["x", ["3/4/2026", "3/14/2026"], '"2026-03-04" "2026-03-14"'],
    ["x", ["14.03.26", "1.4.26"], '"2026-03-14" "2026-04-01"'],
    ["x", ["2026-03-14", "2026-03-14 15:09"], '"2026-03-14T00:00:00.000Z" "2026-03-14T15:09:00.000Z"'],
    ["x", ["2026-03-14T15:09:26.000000001Z"], '"2026-03-14T15:09:26.000000001Z"'],
    ["x", ["3/14/2026 3:09 PM"], '"2026-03-14T15:09:00.000Z"'],
    ["x", ["14 Mar 2026 15:09", "March 15, 2026"], '"2026-03-14T15:09:00.000Z" "2026-03-15T00:00:00.000Z"'],
    ["created_at", ["1773500966"], '"2026-03-14T15:09:26.000Z"'],
    ["date", ["20260314"], '"2026-03-14"'],
    ["account", ["20260314"], "20260314"]
  ])("%s of %j prints %s", (name, cells, printed) => {
    const { lines } = column(name, ...cells)
    expect(lines.map((line) => line.replace(/^.*?,".*?":|}$/g, "")).join(" ")).toBe(printed)
  })

  it.each([
    ["x", ["94110", "02134"]],
    ["x", ["1", "12345678901234567890"]],
    ["x", ["+14155550100"]],
    ["x", ["12E3", "5"]],
    ["x", ["1.5", "1e999"]],
    ["x", ["$5", "€5"]],
    ["x", ["12.5%", "0.125"]],
    ["x", ["US", "NA"]],
    ["x", ["F", "F"]],
    ["x", ["1/15/55", "1/16/56"]],
    ["x", ["2026-03-14", "2026-02-30"]],
    ["version", ["1.1", "1.10"]],
    ["phone", ["555 123 456"]]
  ])("%s of %j stays text", (name, cells) => {
    expect(column(name, ...cells).records.map((record) => record[name])).toEqual(cells)
  })

  it.each([
    ["3/4/2026", 'Field.date("%d/%m/%Y") or Field.date("%m/%d/%Y")'],
    ["1,234", 'Field.int({ groupMark: "," }) or Field.decimal({ places: 3, decimalMark: "," })']
  ])("of %s stays text, with both choices in a comment", (cell, choices) => {
    const { records, source } = column("x", cell)
    expect([records[0].x, source]).toEqual([cell, expect.stringContaining(`// Choose ${choices}`)])
  })
})

it.each<[string, string, Array<object>]>([
  [
    "a German bank's export",
    'Konto:;DE12\nStand:;1.234,56 EUR\n\nTag;Empfänger;Betrag (EUR)\n14.03.2026;"A; B";-1.200,00\n15.03.2026;C;23,45\nSumme;;-1.176,55\n',
    [
      { tag: "2026-03-14", empfänger: "A; B", betrag: -1200 },
      { tag: "2026-03-15", empfänger: "C", betrag: 23.45 }
    ]
  ],
  [
    "rows that end in a separator",
    "Day,Sum,Check #\n03/14/2026,-4.50,,\n03/02/2026,20.00,12,\n",
    [
      { day: "2026-03-14", sum: -4.5, checkNumber: null },
      { day: "2026-03-02", sum: 20, checkNumber: 12 }
    ]
  ],
  [
    "a PostgreSQL dump",
    '1\t"a"\\nb\tt\n2\t\\N\tf\n3\t\tf\n',
    [
      { column1: 1, column2: '"a"\nb', column3: true },
      { column1: 2, column2: null, column3: false },
      { column1: 3, column2: "", column3: false }
    ]
  ],
  [
    "psql's table",
    " id | name\n----+------\n  1 | a\n  2 | b\n(2 rows)\n",
    [
      { id: 1, name: "a" },
      { id: 2, name: "b" }
    ]
  ],
  [
    "merged header cells, a title and notes",
    "Staff,,\nBody,Payroll,\n,Heads,Cost\nA,1,2.5\nB,3,4.5\n,,\nSource: a survey,,\n",
    [
      { body: "A", payrollHeads: 1, payrollCost: 2.5 },
      { body: "B", payrollHeads: 3, payrollCost: 4.5 }
    ]
  ],
  ["years across the top", "Land,2019,2020\nChad,1.5,3\n", [{ land: "Chad", year2019: 1.5, year2020: 3 }]],
  [
    "R's row names",
    '"x","x"\n"a",1,2\n"b",3,4\n',
    [
      { rowName: "a", x: 1, x2: 2 },
      { rowName: "b", x: 3, x2: 4 }
    ]
  ],
  ["Excel's sep= line", "sep=~\na~b\n1~x\n", [{ a: 1, b: "x" }]],
  ["single quotes", "'a','b'\n'x, y',1\n", [{ a: "x, y", b: 1 }]],
  ["backslashes before quotes", 'a,b\n"x \\"y\\"",1\n', [{ a: 'x "y"', b: 1 }]],
  ["one column with decimal commas", "Betrag\n1,5\n2\n", [{ betrag: 1.5 }, { betrag: 2 }]],
  [
    "a company called Total",
    "a,n\nTotal,1\nShell,2\nTotal,3\n",
    [
      { a: "Total", n: 1 },
      { a: "Shell", n: 2 },
      { a: "Total", n: 3 }
    ]
  ],
  [
    "kinds of row",
    "op,id,qty\nadd,1,3\nadd,2,4\ncancel,1,\ncancel,2,\n",
    [
      { op: "add", id: 1, qty: 3 },
      { op: "add", id: 2, qty: 4 },
      { op: "cancel", id: 1 },
      { op: "cancel", id: 2 }
    ]
  ],
  [
    "rows that start with a keyword",
    "H|2026-03-14\nD|1|x\nD|2|y\n",
    [
      { kind: "H", column2: "2026-03-14" },
      { kind: "D", column2: 1, column3: "x" },
      { kind: "D", column2: 2, column3: "y" }
    ]
  ],
  [
    "aligned columns",
    "PID  CMD\n 12  bash -l\n345  ps\n",
    [
      { pid: 12, cmd: "bash -l" },
      { pid: 345, cmd: "ps" }
    ]
  ],
  [
    "kinds of JSON",
    '{"type":"a","u":{"tags":["x"]},"s":""}\n{"type":"b","p":"12.50","0":"007"}\n',
    [
      { type: "a", u: { tags: ["x"] }, s: "" },
      { type: "b", p: 12.5, 0: "007" }
    ]
  ],
  [
    "one JSON array",
    '[\n{"a":\n1},{"a":"x","b":[]}]',
    [
      { a: 1, b: null },
      { a: "x", b: [] }
    ]
  ],
  [
    "JSON rows that are arrays",
    '["a",1]\n["b",null]\n',
    [
      { column1: "a", column2: 1 },
      { column1: "b", column2: null }
    ]
  ],
  [
    "logfmt",
    'n=1 msg="a b"\nn=2 msg=c http.status=200 retry\n',
    [
      { n: 1, msg: "a b", "http.status": null, retry: null },
      { n: 2, msg: "c", "http.status": 200, retry: true }
    ]
  ],
  [
    "an access log",
    '192.0.2.1 - - [14/Mar/2026:15:09:26 +0200] "GET / HTTP/1.1" 200 12\n',
    [{ client: "192.0.2.1", time: "2026-03-14T15:09:26.000+02:00", request: "GET / HTTP/1.1", status: 200, size: 12 }]
  ],
  [
    "syslog with microseconds",
    "<34>1 2026-03-14T15:09:26.000003Z h su - - - hi\n",
    [{ priority: 34, time: "2026-03-14T15:09:26.000003Z", host: "h", program: "su", message: "hi" }]
  ],
  [
    "a Java log with a banner",
    "Banner 1.2\n2026-03-14 15:09:26.123 [main] ERROR Failed, badly\njava.lang.Error\n\tat a.B(B.java:1)\n2026-03-14 15:09:27.000 [pool 1] INFO  Up\n",
    [
      {
        time: "2026-03-14T15:09:26.123Z",
        thread: "main",
        level: "ERROR",
        message: "Failed, badly\njava.lang.Error\n\tat a.B(B.java:1)"
      },
      { time: "2026-03-14T15:09:27.000Z", thread: "pool 1", level: "INFO", message: "Up" }
    ]
  ],
  [
    "a Python log, of which a line has no level",
    "2026-03-14 15:09:26,123 INFO up\n2026-03-14 15:09:27,000 bye\n",
    [
      { time: "2026-03-14T15:09:26.123Z", level: "INFO", message: "up" },
      { time: "2026-03-14T15:09:27.000Z", level: null, message: "bye" }
    ]
  ],
  [
    "a summary above a bank's rows",
    'Description,,Amt.\nOpening,,"1,000.00"\nClosing,,"3,000.00"\n\nDate,Text,Amount,Balance\n03/14/2026,PAY,"2,000.00","3,000.00"\n03/15/2026,FEE,0.00,"3,000.00"\n',
    [
      { date: "2026-03-14", text: "PAY", amount: 2000, balance: 3000 },
      { date: "2026-03-15", text: "FEE", amount: 0, balance: 3000 }
    ]
  ],
  ["JSON among other output", 'starting\n{"a":1}\n{"a":2}\n', [{ a: 1 }, { a: 2 }]],
  [
    "a log with dotted dates and qualified levels",
    "[14.03.2026 15:09:26] local.ERROR: boom\n",
    [{ time: "2026-03-14T15:09:26.000Z", source: "local", level: "ERROR", message: "boom" }]
  ],
  ["prose", "Hello there, friend.\nBye\n", [{ text: "Hello there, friend." }, { text: "Bye" }]]
])("reads %s", (_, text, records) => expect(read(text).records).toEqual(records))

it.each([
  ['{"object":"list","data":[{"id":"ch_1","tags":["a"]},{"id":"ch_2","tags":[]}],"more":false}', ".data"],
  [
    '{\n"a":{"b":["]"]},\n"hits":{"top hits":[\n{"id":1000000},\n{"id":2000000},\n{"id":3000000}]}}',
    '.hits."top hits"'
  ],
  ['{"data":[{"id":1},{"id":2}]}\n{}\n', undefined],
  ['{"data":[1000,2000,3000,4000]}', undefined],
  [`{"';x'":[{"id":1},{"id":2}]}`, undefined]
])("says where the records of %j are: %s", (text, path) =>
  expect(/jq -c '(.*)\[\]'/.exec(read(text).source)?.[1]).toBe(path)
)

it("finds what only the end of a file shows", () => {
  const late = (text: string) => read(text, { sampled: 20 })
  expect(late(`a,b,c\n${"1,2,3\n".repeat(50)}x,2.5,\n4,5,6\nTotal,1,1\n`).lines.slice(-2)).toEqual([
    '{"a":"x","b":2.5,"c":null}',
    '{"a":"4","b":5,"c":6}'
  ])
  expect(late(`1\t\\N\n${"2\t\n".repeat(50)}`).records.at(-1)).toEqual({ column1: 2, column2: "" })
  const last = '{"a":12345678901234567890,"b":{"c":true}}'
  expect(late(`${'{"a":1}\n'.repeat(50)}${last}\n`).lines.at(-1)).toBe(last)
})

it("does not take a damaged first entry for a banner", () => {
  const { diagnostics, records } = inferred(`2026-03-14 1x:09:26 INFO a\n${"2026-03-14 15:09:26 INFO b\n".repeat(5)}`)
  expect([diagnostics.map(({ line }) => line), records.length]).toEqual([[1], 5])
})

it("keeps the file's text out of the code", () => {
  const text = '*/ `${process.exit()}` \u2028\u202e"\\'
  const cell = `"${text.replaceAll('"', '""')}"`
  const { records, source } = read(
    `${cell}\nconstructor,${cell},__proto__\n1,${cell},2\n3,x,4\n\n${cell}: end\n`.replace('": end', ': end"'),
    { name: `a\n${text}` }
  )
  expect(records.map(Object.values)).toEqual([
    [1, text, 2],
    [3, "x", 4]
  ])
  expect(source).not.toMatch(/[\u2028\u202e]/)
})

it("writes code that passes strict tsc", { timeout: 120_000 }, () => {
  const compilerOptions = {
    strict: true,
    noUnusedLocals: true,
    module: "nodenext",
    types: [],
    skipLibCheck: true,
    noEmit: true
  }
  const cwd = folder({
    "package.json": '{"type":"module"}',
    "tsconfig.json": JSON.stringify({ compilerOptions }),
    "node_modules/.keep": "",
    ...Object.fromEntries([inferred("a,b\n1,2\n").source, ...sources].map((source, i) => [`p${i}.ts`, source]))
  })
  symlinkSync(root, join(cwd, "node_modules/linemill"))
  expect(shell(`node "${root}/node_modules/typescript/bin/tsc"`, { cwd })).toMatchObject({ stdout: "", code: 0 })
})

describe("the command", () => {
  it("reads a compressed file in the encoding that it is given, and says that it needs one", () => {
    const cwd = folder({ "a.csv.gz": gzipSync(Buffer.from("town;n\nKöln;1\n", "latin1")) })
    const refused = linemill(["new", "a", "--from", "a.csv.gz"], { cwd })
    expect(refused).toMatchObject({ code: 2, stderr: expect.stringMatching(/line 2.*--encoding windows-1252/) })
    const script = "linemill new a --from a.csv.gz --encoding latin1 >/dev/null && linemill run ./a.ts a.csv.gz"
    expect(shell(script, { cwd })).toMatchObject({ code: 0, stdout: '{"town":"Köln","n":1}\n' })
  })

  it("dates syslog by the file, so that the one before New Year is right too", () => {
    const cwd = folder({ syslog: "Jan  2 10:00:00 h cron[1]: b\n", "syslog.1": "Dec 30 10:00:00 h cron[1]: a\n" })
    utimesSync(join(cwd, "syslog"), new Date("2020-01-03"), new Date("2020-01-03"))
    const { stdout } = shell("linemill new s --from syslog >/dev/null && linemill run ./s.ts syslog.1 syslog", { cwd })
    expect(stdout.match(/\d{4}-\d\d-\d\d/g)).toEqual(["2019-12-30", "2020-01-02"])
  })

  it("describes a damaged file, and says which lines do not fit", () => {
    const cwd = folder({ "a.csv": `id,n\n${"1,2\n".repeat(20)}3,4,5\n6,"7\n8,9\n1,2,3\n` })
    const { code, stderr, stdout } = linemill(["new", "a", "--from", "a.csv"], { cwd })
    expect([code, stdout, stderr]).toEqual([
      3,
      expect.stringMatching(/21 records[^]*--on-error skip/),
      expect.stringMatching(/a.csv:22[^]*a.csv:23[^]*3 lines do not fit/)
    ])
    expect(readFileSync(join(cwd, "a.ts"), "utf8")).toContain("{ id: Field.int(), n: Field.int() }")
  })

  it.each([
    ["is not text", Buffer.from(Array.from({ length: 999 }, (_, i) => (i * 7) % 256))],
    ["--encoding utf-16le", Buffer.from("a,b\n1,2\n", "utf16le")],
    ["is empty", "\n"]
  ])("refuses a file with: %s", (message, content) => {
    const cwd = folder({ file: content })
    expect(shell("linemill new a --from file; echo $?; ls", { cwd })).toMatchObject({
      stdout: "2\nfile\n",
      stderr: expect.stringContaining(message)
    })
  })

  it("tags each file's rows by its pipeline's name, so that two can be inputs", () => {
    const cwd = folder({
      "a.csv": "id,n\nx,1\n",
      "both.ts": `import { Aggregate, Pipeline } from "linemill"
        import { input as bank } from "./bank-2026.ts"
        import { input as bills } from "./счета.ts"
        const inputs = { bank, bills }
        const machine = Aggregate.groupBy(inputs, { key: "_tag", aggregate: {} })
        export default Pipeline.make({ name: "both", inputs, machine })`
    })
    const script = `for name in bank-2026 счета; do linemill new $name --from a.csv > /dev/null; done
      linemill run both.ts --input bank=a.csv --input bills=a.csv`
    expect(shell(script, { cwd })).toMatchObject({ code: 0, stdout: '{"_tag":"Bank2026"}\n{"_tag":"Счета"}\n' })
  })

  it("refuses a wrapped array that is too large for one record, and says how to unwrap it", () => {
    const cwd = folder({ "a.json": `{"data":[${`{"a":"${"x".repeat(999)}"},`.repeat(70_000)}{}]}` })
    expect(shell("linemill new a --from a.json; echo $?; ls", { cwd })).toMatchObject({
      stdout: "2\na.json\n",
      stderr: expect.stringContaining("jq -c '.data[]'")
    })
  })

  it("overwrites nothing", () => {
    const cwd = folder({ "a.csv": "a,b\n1,2\n" })
    writeFileSync(join(cwd, "a.ts"), "mine")
    expect(linemill(["new", "a", "--from", "a.csv"], { cwd }).stderr).toContain("already exists")
  })
})

it("writes what the tutorial shows", () => {
  const tutorial = readFileSync(join(root, "docs/tutorial.md"), "utf8")
  const block = (name: string) => new RegExp(`file=${name}\n([^]*?)^\`\`\`$`, "m").exec(tutorial)![1]!
  const { source } = inferred(block("march.csv"), { name: "march.csv", pipeline: "charge" })
  expect(source.replace(/\s+/g, " ")).toBe(block("charge.ts").replace(/\s+/g, " "))
})

it("takes a nested count of seconds for a time, and prints it as it was", () => {
  const line = '{"name":"View","properties":{"time":1772532000,"n":1772532000}}'
  const { records, source } = read(`${line}\n`)
  expect(source).toMatch(/time: Field.timestamp\("epoch"\),\s+n: Field.int/)
  expect(records).toEqual([JSON.parse(line)])
})

it("passes over InfluxDB's annotations, and says what unit a fine time has", () => {
  const { records, source } = read(`#group,false,false,false,false
#datatype,string,long,dateTime:RFC3339,double
#default,_result,,,
,result,table,_time,_value
,,0,2026-03-03T10:00:00Z,21.5
,,0,2026-03-03T10:01:00.123456789Z,21.625
,,1,2026-03-03T10:00:00Z,19
`)
  expect(records[0]).toMatchObject({ table: 0, time: "2026-03-03T10:00:00.000000000Z", value: 21.5 })
  expect(source).toContain("// A bigint of nanoseconds, so a minute is 60_000_000_000n.")
})

it("takes an offset of whole hours into a log's time", () => {
  const { records } = read("2026-03-14 03:09:21.123 -03 [71] LOG:  ready\n".repeat(3))
  expect(records[0]).toEqual({ time: "2026-03-14T03:09:21.123-03:00", pid: 71, level: "LOG", message: "ready" })
})

it("keeps milliseconds where the finer digits are all zeros", () => {
  const { records, source } = read("at,n\n2026-03-03 10:00:00.1230000,1\n2026-03-03 10:00:01.0000000,2\n")
  expect(source).not.toContain("precision")
  expect(records[0].at).toBe("2026-03-03T10:00:00.123Z")
})

describe("damage is not described away", () => {
  const badLines = (text: string) => inferred(text).diagnostics.map(({ line }) => line)

  it("where a separator ends each row", () => {
    const rows = "Details,Amount,Balance,Check\nFEE,-1.00,7.50,,\nCHECK,-2.00,5.50,17,\nFEE,-1.00,4.50,,\n"
    expect(read(rows).source).toContain("{ trailingSeparator: true }")
    expect(badLines(rows + "FEE,-1.00,1,234.50,,\n".repeat(2))).toEqual([5, 6])
    expect(read(rows + "FEE,-1.00,4.50,18\n".repeat(2)).source).toContain("{ ragged: true }")
  })

  it("between two stray quotes", () => {
    expect(badLines(`id,size,n\n${"5,y,5\n".repeat(20)}1,"big,1\n2,oops\n3,x\n4,small",4\n5,y,5\n`)).toEqual([
      22, 23, 24
    ])
  })

  it.each([
    [["Jun 14", "Jan  1", "Jun 15"], "2026-06-14 2026-06-15"],
    [["Jun 14", "Feb 14", "Feb 15", "Jun 15"], "2026-06-14 2026-06-15"],
    [["Jun 14", "Jun 15", "Jan  1"], "2026-06-14 2026-06-15"],
    [["Dec  5", "Jan  1", "Dec  6"], "2026-12-05 2027-01-01 2026-12-06"],
    [["Oct  1", "Feb 14", "Jul  1"], "2025-10-01 2026-02-14 2026-07-01"],
    [["Jan  5", "Dec 20"], "2026-01-05 2026-12-20"]
  ])("in a syslog of %j", (dates, expected) => {
    const { diagnostics, records } = inferred(dates.map((date) => `${date} 12:00:00 web sshd[1]: hi\n`).join(""))
    expect(records.map(({ time }) => time.slice(0, 10)).join(" ")).toBe(expected)
    expect(diagnostics).toHaveLength(dates.length - records.length)
  })
})
