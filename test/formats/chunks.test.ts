import { describe, expect, it } from "@effect/vitest"
import { Effect, Sink, Stream } from "effect"
import { Field, Format } from "linemill"
import { Values } from "../../src/internal/execute/collector.ts"
import { Driver } from "../../src/internal/execute/Driver.ts"
import { identity } from "../../src/internal/machine/make.ts"
import { startPosition } from "../../src/internal/read/TextSource.ts"
import { places, read, reader } from "./read.ts"

const item = Format.line("Item", { name: Field.text(), n: Field.int() })
const utf16 = (text: string) => Buffer.from(text, "utf16le")
const latin1 = (text: string) => Buffer.from(text, "latin1")

/** In each encoding: a BOM if it has one, a word as it is meant and as it is written, and invalid text. */
const encodings = [
  {
    encoding: "utf-8",
    encode: latin1,
    bom: "\xef\xbb\xbf",
    word: "é😀",
    as: "\xc3\xa9\xf0\x9f\x98\x80",
    bad: "\xe6\x97"
  },
  { encoding: "utf-16le", encode: utf16, bom: "\ufeff", word: "\u0a0d😀\ufffd", bad: "\ud83d" },
  {
    encoding: "utf-16be",
    encode: (text: string) => utf16(text).swap16(),
    bom: "\ufeff",
    word: "\u0d0a😀",
    bad: "\ude00"
  },
  { encoding: "windows-1252", encode: latin1, word: "€é", as: "\x80\xe9" },
  { encoding: "shift_jis", encode: latin1, word: "表ｱ", as: "\x95\x5c\xb1", bad: "\x95" }
]

describe.each(encodings)("$encoding", ({ as, bad, bom = "", encode, encoding, word }) => {
  const written = as ?? word
  const long = "x".repeat(41)
  const cases = [
    { syntax: "spaced", format: Format.counted(item), head: "6\r\n", line: (name: string) => `${name} 1` },
    { syntax: "CSV", format: Format.csv(item), head: "name,n\r\n", line: (name: string) => `"${name}",1` },
    { syntax: "JSON", format: Format.jsonl(item), head: "\r\n", line: (name: string) => `{"name":"${name}","n":1}` },
    { syntax: "log", format: Format.log("[{name}] {n}", item), head: "\r\n", line: (name: string) => `[${name}] 1` }
  ]

  it.each(cases)("reads $syntax the same wherever chunks end", ({ format, head, line }) => {
    const rejects = `${long}\r\n${line(written)}x\r\n${line("a")}${bad ?? "x"}\n`
    const bytes = encode(`${bom}${head}${line(written)}\r\n${rejects}${line("b")}\r\r${line(written)}`)
    const readBytes = reader(format, { encoding, maxLineBytes: 40 * encode("x").length })
    const whole = readBytes(bytes)
    expect(whole.actions.map(({ name }) => name)).toEqual([word, "b", word])
    expect(whole.diagnostics.map(({ line }) => line)).toEqual([3, 4, 5])
    expect(whole.diagnostics[0]._tag).toBe("LineTooLong")
    expect(whole.diagnostics[2]._tag === "InvalidText").toBe(bad !== undefined)
    expect(whole.rejects).toEqual(encode(rejects))

    const offsets = [...bytes.keys()]
    for (const cuts of [offsets, ...offsets.map((at) => [at]), ...offsets.map((at) => [at, at + 1])]) {
      expect(readBytes(bytes, cuts)).toEqual(whole)
    }
  })
})

it("reports a character that the input cuts off, and never replaces it", () => {
  const reading = read(item, Buffer.from("a 1\né 2 日").subarray(0, -1))
  expect(places(reading)).toEqual(["InvalidText 2:5"])
  expect(reading.diagnostics[0].hint).toContain("`encoding`")
})

describe("the line limit", () => {
  it("leaves out the line end", () => {
    expect(places(read(item, "abc 1\r\nabcd 1\nabc 1", { maxLineBytes: 5 }))).toEqual(["LineTooLong 2:1"])
  })

  it.effect("is 64 MiB by default", () =>
    Effect.gen(function* () {
      const line = (length: number) => Buffer.alloc(length + 1, " ").fill("a 1\n", length - 3)
      const skipped: Array<unknown> = []
      const diagnostics = Sink.forEach((found: unknown) => Effect.sync(() => skipped.push(found)))
      const actions = yield* Stream.make(line((64 << 20) + 1), line(64 << 20)).pipe(
        Format.parse(item, { skip: { diagnostics } }),
        Stream.runCollect
      )
      expect([...actions]).toEqual([{ _tag: "Item", name: "a", n: 1 }])
      expect(skipped).toMatchObject([{ _tag: "LineTooLong", line: 1, limit: 64 << 20 }])
    })
  )

  it.effect("refuses a line that never ends", () =>
    Effect.gen(function* () {
      const endless = Stream.repeatValue(Buffer.alloc(100, "a"))
      const error = yield* endless.pipe(Format.parse(item, { maxLineBytes: 1000 }), Stream.runDrain, Effect.flip)
      expect(error).toMatchObject({ _tag: "LineTooLong", line: 1 })
    })
  )
})

it("resumes among CSV titles, before the header has arrived again", () => {
  const driver = new Driver(Format.csv(item).document, identity, new Values(), {})
  const header = { line: 4, separator: ",", width: 2, columns: [0, 1] }
  const { frame, place } = startPosition()
  driver.source.open("input", { frame, place: { ...place, line: 2, header } })
  const batches = ["title\n", "more\nname,n\na,1\n"].flatMap((text) => [...driver.feed(Buffer.from(text))])
  expect(batches.flatMap(({ output }) => output)).toEqual([{ _tag: "Item", name: "a", n: 1 }])
})

it.effect("prints a stream of values as lines, under their header", () =>
  Effect.gen(function* () {
    const values = Stream.make({ _tag: "Item", name: "a,b", n: 1 } as const)
    expect([...(yield* values.pipe(Format.print(Format.csv(item)), Stream.runCollect))]).toEqual(["name,n", '"a,b",1'])
  })
)
