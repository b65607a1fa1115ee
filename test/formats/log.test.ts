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

it("keeps an hour of one digit with its date", () => {
  const format = Format.log("{at} {said}", Format.line("Say", { at: Field.timestamp(), said: text }))
  const lines = "2026-03-14  9:05:01 up\n2026-03-14 9:05:01.5+01:00 up\n2026-03-14 1 up\n".repeat(20)
  expect(parse(format, lines).slice(-3)).toMatchObject([
    { at: Date.parse("2026-03-14T09:05:01Z"), said: "up" },
    { at: Date.parse("2026-03-14T08:05:01.5Z"), said: "up" },
    { at: Date.parse("2026-03-14"), said: "1 up" }
  ])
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

const int = Field.int()
const word = Field.word()
const values = (format: Format.Format<object>, lines: string) =>
  parse(format, lines).map((own) => Object.values(own).slice(1))

describe("backslashes", () => {
  const said = (escapes?: "none") => Format.log('[{a}] "{b}"', Format.line("Say", { a: text, b: text }), { escapes })

  it.each([
    [String.raw`[CORP\tom] "\\server\share\new"`, String.raw`CORP\tom`, String.raw`\\server\share\new`],
    [String.raw`[a\]b\\] "say \"hi\" \\\"x\\"`, "a]b\\", String.raw`say "hi" \"x` + "\\"]
  ])("are special only before the closer: %s", (line, a, b) => {
    expect(values(said(), line)).toEqual([[a, b]])
    expect(Format.toText(said(), [{ _tag: "Say", a, b }])).toBe(`${line}\n`)
  })

  it("are never special without escapes", () => {
    expect(values(said("none"), String.raw`[C:\] "D:\\"`)).toEqual([["C:\\", "D:\\\\"]])
    expect(() => Format.toText(said("none"), [{ _tag: "Say", a: "a", b: '"' }])).toThrow(/^Cannot print .*, in b$/)
  })
})

it.each([
  ["[{a}] {b}", "[Peer[id=1]/0] up [3]", "Peer[id=1]/0", "up [3]"],
  ["[{a}] {b}", "[odd [one] up", "odd [one", "up"],
  ["({a}) {b}", "(f(x) g) h", "f(x) g", "h"],
  ["{{{a}}} {b}", '{"k":{"n":1} } h', '"k":{"n":1} ', "h"]
])("nests the brackets of %s in %s", (template, line, a, b) => {
  expect(values(Format.log(template, Format.line("Say", { a: text, b: text })), line)).toEqual([[a, b]])
})

describe("a value's type finds its end", () => {
  const pair = (template: string, a: Field.Field<unknown>, b: Field.Field<unknown>) =>
    Format.log(template, Format.line("Say", { a, b, c: Field.rest() }))

  it.each<[string, Field.Field<unknown>, Field.Field<unknown>, string, Array<unknown>]>([
    ["{a}:{b}:{c}", Field.timestamp(), word, "1970-01-01T00:00:01:x:y", [1000, "x", "y"]],
    ["{a} {b} {c}", text, int, "Ann Lee 7 to 9", ["Ann Lee", 7, "to 9"]],
    ["{a}-{b} {c}", word, int, "x-y-5 z-6", ["x-y", 5, "z-6"]],
    ["{a}-{b} {c}", int, int, "-1--2 z", [-1, -2, "z"]],
    ["{a} {b} {c}", Field.choice("not", "not found"), word, "not found x y", ["not found", "x", "y"]],
    ["{a} {b} {c}", Field.duration(), word, "1h 5m x y", [3_900_000, "x", "y"]]
  ])("%s (%#)", (template, a, b, line, expected) => expect(values(pair(template, a, b), line)).toEqual([expected]))

  it("and a bad value does not give its place to a later one", () => {
    const timed = pair("{a} {b} {c}", Field.timestamp(), word)
    expect(fault(timed, "2026-03-14 25:09:26 x y")).toMatchObject({ field: "a", found: "2026-03-14 25:09:26" })
    expect(fault(pair("{} {a} {b} {c}", int, word), "x y 5 z z")).toMatchObject({ field: "a", found: "y" })
  })

  it("within a bounded effort", () => {
    const format = Format.log(
      "{a} {b} {c} {d} {n};",
      Format.line("Say", { a: text, b: text, c: word, d: text, n: int })
    )
    expect(fault(format, `${"w ".repeat(200_000)}x;`)).toMatchObject({ field: "n" })
    expect(parse(format, `${"w ".repeat(300)}7;`)[0]!.n).toBe(7)
  })
})

describe("optional parts", () => {
  const entry = Format.line("Entry", { program: text, pid: Field.optional(int), said: text })
  const format = Format.log("{program}{?[{pid}]?}: {said}", entry)

  it("are read and printed where they stand", () => {
    const lines = "Web Helper[7]: up\nkernel: eth[0]: up\n"
    expect(values(format, lines)).toEqual([
      ["Web Helper", 7, "up"],
      ["kernel", undefined, "eth[0]: up"]
    ])
    expect(Format.toText(format, parse(format, lines))).toBe(lines)
    expect(fault(format, "kernel up").message).toBe('expected "[" or ": ", found the end of the line')
  })

  it.each([
    ["{program}{?[{pid}]: {said}", 'without its "?}"'],
    ["{pid}: {program}{? {said}?}", "its field must be optional"],
    ["{program}{?[{pid}]?}{said}", "needs some text between"],
    [["{program}[{pid}]: {said}", "{said}"], "has no {program}, so that field must be optional"]
  ])("cannot be %s", (template, reason) => expect(() => Format.log(template, entry)).toThrow(reason))
})

describe("several templates", () => {
  const format = Format.oneOf(
    Format.log(["in {user} port {port}", "in {user}"], Format.line("In", { user: word, port: Field.optional(int) })),
    Format.log("out {user} after {minutes} min", Format.line("Out", { user: text, minutes: int }))
  )

  it("are tried in order, and print back", () => {
    const lines = "in ann port 22\nin bob\nout Ann Lee after 5 min\n"
    expect(parse(format, lines).map((own) => (own._tag === "In" ? own.port : own.minutes))).toEqual([22, undefined, 5])
    expect(Format.toText(format, parse(format, lines))).toBe(lines)
  })

  it("blame the one that came nearest", () => {
    expect(fault(format, "out ann after x min")).toMatchObject({ _tag: "InvalidField", field: "minutes" })
    expect(fault(format, "out ann after 5")).toMatchObject({ hint: "expected: out {user} after {minutes} min" })
  })

  it("tell another kind of line from a bad one", () => {
    const reading = read(Format.ignore(format, { otherKinds: true }), "hello\nout ann after x min\nin ann")
    expect([places(reading), reading.actions.length]).toEqual([["InvalidField 2:15"], 1])
  })
})

describe("events of several lines", () => {
  const single = Format.log("#{n} {said}", Format.line("Entry", { n: int, said: text }))
  const format = Format.multiline(single, { start: /^#/, maxLines: 4 })

  it("join the last field, without the blank lines that follow them", () => {
    expect(values(format, "#1 boom \r\n\tat a \r\n\r\nCaused by b\r\n\r\n#2 ok")).toEqual([
      [1, "boom\n\tat a\n\nCaused by b"],
      [2, "ok"]
    ])
  })

  it("are bad as a whole, and lines are still counted", () => {
    const reading = read(format, "a\nb\n#x\n c\n#3 d\ne\nf\ng\nh\n#4 ok\n")
    expect(places(reading)).toEqual(["InvalidSyntax 1:1", "InvalidField 3:2", "LineTooLong 5:1", "InvalidSyntax 9:1"])
    expect(reading.rejects.toString()).toBe("a\nb\n#x\n c\n#3 d\ne\nf\ng\nh\n")
    expect(read(format, "#1 a\nbbbb\ncccc\n", { maxLineBytes: 10 }).diagnostics[0].message).toContain("than 10 bytes")
  })

  it("cannot print a line that would start another", () => {
    expect(() => Format.toText(format, [{ _tag: "Entry", n: 1, said: "a\n#2 b" }])).toThrow("only the first matching")
  })
})

it("reads raw lines as they stand", () => {
  expect(values(Format.raw(), " a \r\n\n\tb")).toEqual([[" a "], [""], ["\tb"]])
  expect(read(Format.raw(), "too long\nok\n", { maxLineBytes: 4 }).actions).toEqual([{ _tag: "Line", text: "ok" }])
})

// The layouts of well-known systems' logs, each with a line made up for it.
it.each([
  ["%y%m%d %H%M%S", "{time} {} {level} {}: {said}", "260314 150926 7 W a.B$C: x: y"],
  ["iso", "{time} {level} [{}] {}: {said}", "2026-03-14 15:09:26,000 W [IPC handler 1] a.B: x: y"],
  ["%y/%m/%d %H:%M:%S", "{time} {level} {}: {said}", "26/03/14 15:09:26 W a.B: x: y"],
  ["iso", "{time} - {level} [{}] - {said}", "2026-03-14 15:09:26,000 - W  [P[id=1] - 0:F@7] - x: y"],
  ["%Y-%m-%d-%H.%M.%S.%f", "{} {} {} {time} {level} {said}", "- 1 R0-M1 2026-03-14-15.09.26.000000 W x: y"],
  ["epoch", "{} {level} {time} {} {said}", "12 W 1773500966 1 x: y"],
  ["iso", "{time}, {level} {} {said}", "2026-03-14 15:09:26, W        CBS    x: y"],
  ["%m-%d %H:%M:%S.%f", "{time} {} {} {level} {}: {said}", "03-14 15:09:26.000  17  23 W Tag: x: y"],
  ["%Y%m%d-%H:%M:%S:%L", "{time}|{level}|{}|{said}", "20260314-15:9:26:0|W|3|x: y"],
  ["%a %b %d %H:%M:%S %Y", "[{time}] [{level}] {said}", "[Sat Mar 14 15:09:26 2026] [W] x: y"],
  ["%m.%d %H:%M:%S", "[{time}] {level}{? *{}?} - {said}", "[03.14 15:09:26] W *64 - x: y"],
  ["iso", "{} {time} {} {level} [{}] {said}", "api.log 2026-03-14 15:09:26.000 257 W [req-1 - -] x: y"],
  ["%b %e %H:%M:%S", "{time} {level} {}: {said}", "Mar 14 15:09:26 W a(b)[1]: x: y"]
])("types the time of %s in %s", (style, template, line) => {
  const time = Field.timestamp(style, /^%[bm]/.test(style) ? { since: "2026-01" } : {})
  const format = Format.log(template, Format.line("Entry", { time, level: word, said: text }))
  expect(values(format, line)).toEqual([[Date.UTC(2026, 2, 14, 15, 9, 26), "W", "x: y"]])
})

describe.each([{}, { zone: "+01:00" }])("an ISO time before free text, with %j", (options) => {
  const log = (style = "iso") =>
    Format.log("{at} {said}", Format.line("Entry", { at: Field.timestamp(style, options), said: text }))

  it.each([
    ["03:09:26 PM", '"%F %I:%M:%S %p", or "%F %H:%M:%S"'],
    ["03:09:26 PM:", 'or "%F %H:%M:%S" if "PM"'],
    ["12:09:26.5  am", '"%F %I:%M:%S%.f  %p"'],
    ["03:09 p.m.", "Field.custom"],
    ["3:09 PM", '"%F %I:%M %p"'],
    ["3:09", '"%F %H:%M", or "%F"']
  ])("is refused at %s, which would leave it hours off", (time, advice) => {
    const { actions, diagnostics } = read(log(), `2026-03-14 03:00:00 up\n`.repeat(3000) + `2026-03-14 ${time} up\n`)
    expect(actions).toHaveLength(3000)
    expect(diagnostics).toMatchObject([{ _tag: "InvalidField", message: expect.stringContaining(advice) }])
  })

  it.each([
    ["15:09:26", "PM: up"],
    ["03:09:26Z", "PM up"],
    ["03:09:26", "amount due"],
    ["03:09:26", "pm-utils"]
  ])("ends at %s before %s", (time, said) => {
    expect(parse(log(), `2026-03-14 ${time} ${said}`)).toMatchObject([{ said }])
  })

  it("leaves the choice to a pattern", () => {
    const [late, early] = ["%F %I:%M:%S %p", "%F %T"].map((style) => parse(log(style), "2026-03-14 03:09:26 PM up")[0]!)
    expect([late!.at - early!.at, late!.said, early!.said]).toEqual([12 * 3_600_000, "up", "PM up"])
  })
})
