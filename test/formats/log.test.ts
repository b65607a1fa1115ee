import { Field, Format } from "linemill"
import { describe, expect, it } from "vitest"
import { fault, parse, places, read } from "./read.ts"

const text = Field.text()

describe("literal text", () => {
  const format = Format.log(
    '<{n}> {} [{area}] {{{who}}}: "{said}"',
    Format.line("Say", { n: Field.int(), area: text, who: text, said: text })
  )

  it("stands between the fields, a space for any run of blanks", () => {
    expect(parse(format, ' <1>\t passed over  [a \\] b] {Ann Lee}: "[hi]" ')).toEqual([
      { _tag: "Say", n: 1, area: "a ] b", who: "Ann Lee", said: "[hi]" }
    ])
  })

  it("is named where it is lacking", () => {
    const reading = read(
      format,
      ['1> - [a] {b}: "c"', "<1> - [a] b", '<1> - [a] {b}: "c', '<1> - [a] {b}: "c" d'].join("\n")
    )
    expect(places(reading)).toEqual([
      "InvalidSyntax 1:1",
      "InvalidSyntax 2:9",
      "UnclosedQuote 3:16",
      "InvalidSyntax 4:20"
    ])
    expect(reading.diagnostics[1].message).toBe('expected "] {", found "] b"')
    expect(fault(format, "<1> - [a] {b").message).toBe(`expected '}: "', found the end of the line`)
  })
})

it.each([
  ["a=b took xtook=1 =", " took=", "  \u3000took="],
  ["a b →c", " → ", "\t→ "],
  ["a:b :c", "::", "::"]
])("ends the bare value %j only where %j stands", (said, literal, written) => {
  const format = Format.log(`{said}${literal}{n}`, Format.line("Say", { said: text, n: Field.int() }))
  expect(parse(format, `${said}${written}7`)).toEqual([{ _tag: "Say", said, n: 7 }])
  expect(fault(format, said)).toMatchObject({ _tag: "InvalidSyntax", column: said.length + 1 })
})

it("picks a line by a placeholder", () => {
  const lines = Format.oneOf(Format.line("Warn", "warn", { why: text }), Format.line("Tick", "tick", {}))
  const format = Format.log("{level}: {why}", lines, { tag: "level" })
  const actions = parse(format, "WARN: disk: full\ntick: anything")
  expect(actions).toEqual([{ _tag: "Warn", why: "disk: full" }, { _tag: "Tick" }])
  expect(Format.toText(format, actions)).toBe("warn: disk: full\ntick: -\n")
  expect(fault(format, "info: x")._tag).toBe("UnknownAction")
})

it.each([
  [String.raw`\"a\" \\ \t\n`, '"a" \\ \t\n'],
  [String.raw`\x22caf\xC3\xa9\x22`, '"café"'],
  [String.raw`\\x41`, String.raw`\x41`],
  [String.raw`\x16\x03\xfc`, String.raw`\x16\x03\xfc`],
  [String.raw`C:\dir \x4`, String.raw`C:\dir \x4`]
])("unescapes %s", (written, meant) => {
  expect(
    parse(Format.log('"{text}"', Format.line("Say", { text }), { escapes: "full" }), `"${written}"`)[0]!.text
  ).toBe(meant)
})

it.each([
  ["iso", "2026-03-14 15:09:26,5", "2026-03-14T15:09:26.500Z", "started"],
  ["iso", "2026-03-14 15:09:26 +0100", "2026-03-14T14:09:26Z", "15:00 passed"],
  ["iso", "2026-03-14 15:09", "2026-03-14T15:09:00Z", "-12 degrees"],
  ["iso", "2026-03-14", "2026-03-14T00:00:00Z", "started"],
  ["apache", "14/Mar/2026:15:09:26 -0100", "2026-03-14T16:09:26Z", "started"]
] as const)("takes all of the bare %s time %s", (style, written, utc, text) => {
  const format = Format.log("{time} {text}", Format.line("Entry", { time: Field.timestamp(style), text: Field.text() }))
  expect(parse(format, `${written} ${text}`)).toEqual([{ _tag: "Entry", time: Date.parse(utc), text }])
})
