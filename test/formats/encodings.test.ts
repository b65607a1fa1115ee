import { Effect, Stream } from "effect"
import { Field, Format, Source } from "linemill"
import { describe, expect, it } from "vitest"
import { Lines } from "../../src/internal/execute/collector.ts"
import { soleSyntax } from "../../src/internal/format/document.ts"
import { fault, read, reader } from "./read.ts"

const towns = Format.line("Town", { name: Field.text() })
const names = (reading: { actions: Array<any>; diagnostics: Array<any> }) => [
  ...reading.actions.map(({ name }) => name),
  ...reading.diagnostics.map(({ message }) => message)
]
const hex = (digits: string) => Buffer.from(digits, "hex")
const utf16 = (text: string) => Buffer.from(text, "utf16le")

it.each([
  ["euc-kr", "8c63", "똠"],
  ["big5", "8740", "䏰"],
  ["latin1", "80", "€"],
  ["iso-2022-jp", "1b2442467c1b2842", "日"]
])("decodes %s as WHATWG says", (encoding, digits, name) => {
  expect(names(read(towns, hex(digits), { encoding }))).toEqual([name])
})

it.each(["utf-8", "windows-1252", "utf-16le", "utf-16be"])("lets each file's mark outrank %s", (encoding) => {
  const next = reader(towns, { encoding })
  const text = "\ufeffZürich\r\n\ufeffZürich"
  for (const bytes of [Buffer.from(text), utf16(text), utf16(text).swap16()]) {
    expect(names(next(bytes, [1, 2, 3]))).toEqual(["Zürich", "Zürich"])
  }
  expect(names(next(encoding.startsWith("utf-16") ? hex("4e4e") : "N"))).toEqual([
    encoding.startsWith("utf-16") ? "乎" : "N"
  ])
})

const printed = (format: Format.Format<unknown> | undefined, output: unknown) => {
  const lines = new Lines(format && soleSyntax(format.document, ""))
  lines.push(output)
  return Buffer.from(lines.take())
}

describe("a declared encoding", () => {
  const format = Format.withEncoding(Format.csv(towns), "latin1")

  it("is read in, unless the run names another", () => {
    expect(names(read(format, hex("6e616d650afc")))).toEqual(["ü"])
    expect(names(read(format, "name\nü", { encoding: "utf-8" }))).toEqual(["ü"])
    expect(Format.fromText(format, Format.toText(format, [{ _tag: "Town", name: "ü" }]))).toMatchObject({
      right: [{ name: "ü" }]
    })
    expect(Format.describe(format)).toContain("in the encoding windows-1252")
    expect(() => Format.withEncoding(towns, "ebcdic")).toThrow("must be a WHATWG label")
  })

  it("is not applied to a string", async () => {
    const all = await Effect.runPromise(Stream.runCollect(Format.parse(format)(Source.text("name\nü"))))
    expect([...all]).toEqual([{ _tag: "Town", name: "ü" }])
  })

  it("is printed in", () => {
    expect(printed(format, { _tag: "Town", name: "€" })).toEqual(hex("6e616d650a800a"))
    expect(printed(Format.withEncoding(towns, "utf-16le"), { _tag: "Town", name: "é" })).toEqual(utf16("\ufeffé\n"))
    expect(() => printed(format, { _tag: "Town", name: "a日" })).toThrow('"日": windows-1252 has no such character')
  })
})

describe("a lone surrogate cannot be printed", () => {
  const name = "é😀".slice(0, 2)

  it.each([name, [name], { [name]: 1 }])("without a format (%#)", (output) => {
    expect(() => printed(undefined, output)).toThrow("lone surrogate")
  })

  it.each([towns, Format.csv(towns), Format.jsonl(towns), Format.logfmt(towns), Format.log('"{name}"', towns)])(
    "by any syntax (%#)",
    (format) => expect(() => printed(format, { _tag: "Town", name })).toThrow(/lone surrogate.*, in name$/)
  )
})

it("escapes the control characters of a format's own words", () => {
  const odd = "a\x1b[2Jb"
  const kind = Format.line("A", odd, { [odd]: Field.optional(Field.choice(odd), { marker: `${odd}!` }) })
  for (const [format, text] of [
    [kind, "x"],
    [kind, `${odd} x`],
    [Format.jsonl(kind), JSON.stringify({ [odd]: "x" })],
    [Format.log(`${odd} {${odd}}`, kind), "x"],
    [Format.csv(kind), "x"]
  ] as const) {
    const { hint = "", message } = fault(format, text)
    expect(message + hint).toContain("a\\u001b[2Jb")
    expect(message + hint + Format.describe(format)).not.toContain("\x1b")
  }
})
