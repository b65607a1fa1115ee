import { Schema } from "effect"
import { Field, Format } from "linemill"
import { describe, expect, it } from "vitest"
import { TextSource } from "../../src/internal/read/TextSource.ts"
import { fault, parse, places, read } from "./read.ts"

const int = Field.int()

it("reads the spellings that can mean one thing", () => {
  const format = Format.jsonl(
    Format.line("A", { n: Field.optional(Field.float()), yes: Field.optional(Field.boolean()) })
  )
  expect(parse(format, '{"n":"1,234.50","yes":"no"}\n{"n":1.234,"yes":""}\n{"n":""}')).toMatchObject([
    { n: 1234.5, yes: false },
    { n: 1.234, yes: undefined },
    { n: undefined }
  ])
  expect(fault(format, '{"n":"1,234"}').message).toMatch(/found the string "1,234", .*Mark/)
})

describe("paths", () => {
  const line = Format.line("Push", "push", { id: int, mail: Field.optional(Field.text()) })
  const format = Format.jsonl(line, { tag: "op", paths: { op: "meta.op", id: ["a.b", "id"], mail: "user.mails[1]" } })

  it("lead to fields, which are absent if anything on the way is", () => {
    const text = '{"meta":{"op":"push"},"a.b":{"id":1},"user":{"mails":[null,"m"]}}\n'
    expect(Format.toText(format, parse(format, text))).toBe(text)
    expect(parse(format, '{"user":null,"a.b":{"id":2},"meta":{"op":"push"}}')).toEqual([{ _tag: "Push", id: 2 }])
    expect(fault(format, '{"user":{"mails":7}}').message).toBe("user.mails must be an array, found 7")
  })

  it.each([
    [{ id: "a", mail: "a.b" }, "clashes"],
    [{ id: "a", mail: "a" }, "clashes"],
    [{ id: "[0]" }, "clashes"],
    [{ id: "a..b" }, "is no path"]
  ])("cannot be %j", (paths, reason) => expect(() => Format.jsonl(line, { paths })).toThrow(reason))
})

it("reads rows that are arrays, each kind in its own order", () => {
  const kinds = Format.oneOf(
    Format.line("A", "a", { x: int, y: Field.optional(int) }),
    Format.line("B", "b", { y: int })
  )
  const reading = read(Format.jsonl(kinds, { tag: "op", arrays: true }), '["a",1]\n["b",2]\n["b",2,3]\n["b"]\n{}')
  expect(reading.actions).toEqual([
    { _tag: "A", x: 1 },
    { _tag: "B", y: 2 }
  ])
  expect(places(reading)).toEqual(["ExtraField 3:8", "MissingField 4:1", "InvalidSyntax 5:1"])
})

describe("one array", () => {
  const row = Format.line("Row", { n: int })
  const format = Format.json(row)

  it.each(["utf-8", "utf-16le"] as const)("places a bad item, and keeps it to be run again, in %s", (encoding) => {
    const text = '\ufeff[{"n":"é"},{"n":1,"s":"é,]"}, {"n":true},\n {\n  "n": 1.5\n }, 7 ]'
    const reading = read(format, Buffer.from(text, encoding))
    expect(places(reading)).toEqual(["InvalidField 1:7", "InvalidField 1:36", "InvalidField 3:8", "InvalidSyntax 4:5"])
    expect(reading.rejects.toString(encoding)).toBe('{"n":"é"}\n{"n":true}\n{\n  "n": 1.5\n }\n7\n')
    expect(parse(format, '{"n":1}\n{\n  "n": 2\n }\n')).toHaveLength(2)
  })

  it.each([
    ["", "expected a JSON array, found the end of the input"],
    ['[{"n":1}', 'expected "," or "]", found the end of the input'],
    ['[{"n":1},]', 'expected an item, found "]"'],
    ['[{"n":1}\n{"n":2}]', 'expected "," or "]", found "{"n":2}]"'],
    ['[{"n":1},{"n":', "the input ends inside this item"],
    ['[{"n":1}]x', 'expected the end of the input, found "x"']
  ])("refuses %j", (text, message) => expect(fault(format, text).message).toBe(message))

  it("stops where its structure breaks, even when skipping", () => {
    expect(read(format, '[{"n":1} {"n":2},{"n":3}]')).toMatchObject({ stopped: true, actions: [] })
  })

  it("holds one item at a time of a single line, and carries on from any of them", () => {
    const bytes = Buffer.from(JSON.stringify([...Array.from({ length: 50 }, (_, n) => ({ n, é: 0 })), { n: "x" }]))
    const open = () => new TextSource(format.document, { maxLineBytes: 20 })
    const [first, second] = [open(), open()]
    first.feed(bytes)
    expect(first.read(({ n }) => n < 30)).toBe("held")
    const seen: Array<number> = []
    second.open("again", structuredClone(first.position))
    second.feed(bytes.subarray(first.position.frame.offset))
    second.read(({ n }) => seen.push(n) > 0)
    second.close()
    expect(second.read(() => true)).toBe("malformed")
    expect(seen).toEqual(Array.from({ length: 20 }, (_, n) => n + 30))
    expect(second.badLine().diagnostic).toMatchObject({ line: 1, column: bytes.toString().indexOf('"x"') + 1 })
  })

  it("prints as one, and takes a Schema's items", () => {
    const ofSchema = Format.json(Format.jsonlSchema(Schema.Struct({ n: Schema.Int }), "Row"))
    expect(Format.toText(format, parse(ofSchema, '[{"n":1},{"n":2}]'))).toBe('[\n{"n":1},\n{"n":2}\n]\n')
    expect(() => Format.print(format)(undefined as never)).toThrow("not one JSON array")
  })
})

describe("a Schema gets the checks that fields get", () => {
  const Row = Schema.partial(
    Schema.Struct({ n: Schema.Number, i: Schema.Int, all: Schema.Array(Schema.Struct({ s: Schema.String })) })
  )
  const format = Format.jsonlSchema(Row, "Row")

  it.each([
    ['{"n":1,"\\u006e":2}', "expected each property only once"],
    ['{"all":[{"s":"a","s":"b"}]}', "expected each property only once"],
    ['{"n":-1e400}', "n must be a finite number"],
    ['{"i":1.00000000000000001}', "i must be an integer"],
    ['{"i":1e-400}', "i must be an integer"],
    ['{"all":[{"s":"\\ud83d"}]}', "all[0].s must be text of whole characters"]
  ])("%s", (line, message) => expect(fault(format, line).message).toContain(message))

  it("but not in what it passes over", () => {
    expect(parse(format, '{"x":1,"x":1e400,"y":"\\ud83d","n":0.10000000000000001}')).toEqual([{ _tag: "Row", n: 0.1 }])
  })

  it("in what it prints", () => {
    expect(() => Format.toText(format, [{ _tag: "Row", n: NaN }])).toThrow("free of NaN")
  })
})
