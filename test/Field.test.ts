import { Field, Format } from "linemill"
import { afterEach, describe, expect, it, vi } from "vitest"
import { mayCompose } from "../src/internal/format/field/text.ts"
import { fault, parse } from "./formats/read.ts"

const alone = <A>(field: Field.Field<A>, separator = "|") =>
  Format.delimited(separator, Format.line("One", "is", { x: field }))
const value = <A>(field: Field.Field<A>, text: string, separator = "|") =>
  parse(alone(field, separator), `is${separator}${text}`)[0]!.x
const refusal = (field: Field.Field<unknown>, text: string, separator = "|") =>
  fault(alone(field, separator), `is${separator}${text}`).message

describe("int", () => {
  it("takes a sign and leading zeros, and has no negative zero", () => {
    const texts = ["+7", "-007", "-0", "9007199254740991", `${"0".repeat(40)}1`]
    expect(texts.map((text) => value(Field.int(), text))).toEqual([7, -7, 0, Number.MAX_SAFE_INTEGER, 1])
  })

  it.each(["12abc", "1.5", "1e3", "0x10", "-", "+-1", "1 2", "NaN"])("refuses %s", (text) => {
    expect(refusal(Field.int(), text)).toBe(`x must be an integer, found "${text}"`)
  })

  it.each(["9007199254740992", "-9007199254740993", "9".repeat(400)])("never rounds %s", (text) => {
    expect(refusal(Field.int(), text)).toMatch(/, which is too large to hold exactly$/)
  })

  it("keeps to its bounds, and words them", () => {
    const seat = Field.int({ min: 1, max: 20 })
    expect([value(seat, "1"), value(seat, "20")]).toEqual([1, 20])
    expect(refusal(seat, "21")).toBe('x must be an integer from 1 to 20, found "21"')
    expect(refusal(Field.int({ min: 1 }), "0")).toContain("of at least 1")
    expect(refusal(Field.int({ max: -1 }), "0")).toContain("of at most -1")
  })
})

describe("bigint", () => {
  it("is exact, within its bounds", () => {
    expect(value(Field.bigint(), "-09007199254740993")).toBe(-9007199254740993n)
    expect(refusal(Field.bigint({ min: 0n }), "-1")).toContain("of at least 0")
  })

  it("reads and prints up to 10,000 digits", () => {
    const most = 1n - 10n ** 10_000n
    expect(value(Field.bigint(), Field.print(Field.bigint(), most))).toBe(most)
    expect(refusal(Field.bigint(), "9".repeat(10_001))).toContain("up to 10000 digits")
    expect(() => Field.print(Field.bigint(), most - 1n)).toThrow("up to 10000 digits")
  })
})

describe("decimal", () => {
  const price = Field.decimal({ places: 2 })

  it("is a whole count of its last place", () => {
    const texts = ["10.5", "0.07", "-.5", "3.", "+4", "-0.00", "1.15", "90071992547409.91"]
    expect(texts.map((text) => value(price, text))).toEqual([1050, 7, -50, 300, 400, 0, 115, Number.MAX_SAFE_INTEGER])
    expect([1050, -7, 0].map((cents) => Field.print(price, cents))).toEqual(["10.50", "-0.07", "0.00"])
  })

  it.each(["1.005", ".", "1.2.3", "1.-2", "1e2"])("refuses %s", (text) => {
    expect(refusal(price, text)).toBe(`x must be a number with at most 2 decimals, found "${text}"`)
  })

  it("never rounds", () => {
    expect(refusal(price, "90071992547409.92")).toContain("too large to hold exactly")
    expect(() => Field.print(price, 10.5)).toThrow("a whole count of 1/100")
  })

  it("takes a comma between semicolons, unless it may group thousands", () => {
    const weight = Field.decimal({ places: 3 })
    const texts = ["1,5", "0,125", "1234,567", "1.234"]
    expect(texts.map((text) => value(weight, text, ";"))).toEqual([1500, 125, 1234567, 1234])
    expect(refusal(weight, "1,234", ";")).toContain('found "1,234", where "," may separate thousands')
  })
})

describe("float", () => {
  it("rounds as JavaScript does, at every length", () => {
    const texts = Array.from({ length: 20_000 }, (_, index) => {
      const digits = String(BigInt(index + 1) ** 7n * 7919n).slice(0, 2 + (index % 17))
      const point = 1 + (index % Math.min(digits.length - 1, 11))
      return `${index % 2 === 0 ? "-" : ""}${digits.slice(0, point)}.${digits.slice(point)}`
    })
    expect(parse(Format.line("All", { all: Field.list(Field.float()) }), texts.join(" "))[0]!.all).toEqual(
      texts.map(Number)
    )
  })

  it("takes an exponent, with either mark between semicolons", () => {
    expect(["1.5e3", "-2E-2", "1,5e3", "-0"].map((text) => value(Field.float(), text, ";"))).toEqual([
      1500, -0.02, 1500, 0
    ])
  })

  it.each(["NaN", "Infinity", "1e999", "0x10", "1e", "e5", "1_000"])("refuses %s", (text) => {
    expect(refusal(Field.float({ max: Infinity }), text)).toMatch(/^x must be a number/)
  })

  it("takes a whole number only if it is exact", () => {
    expect(value(Field.float(), "100000000000000000000")).toBe(1e20)
    expect(refusal(Field.float(), "9007199254740993")).toContain("too large to hold exactly")
  })
})

describe("words and text", () => {
  it("folds case and normalises only when asked", () => {
    expect(value(Field.word({ foldCase: true }), "E\u0301COLE")).toBe("école")
    expect(value(Field.word({ foldCase: "upper" }), "straße")).toBe("STRASSE")
    expect(value(Field.word(), "E\u0301cole")).toBe("E\u0301cole")
  })

  it("passes over normalising only for characters that it cannot change", () => {
    const all = Array.from({ length: 0x110000 }, (_, code) => String.fromCodePoint(code))
    const joiners = new Set(all.flatMap((character) => Array.from(character.normalize("NFD")).slice(1)))
    const changes = (character: string) =>
      joiners.has(character) || /\p{M}/u.test(character) || character.normalize("NFC") !== character
    expect(all.filter((character) => !mayCompose.test(character) && changes(character))).toEqual([])
  })

  it("matches a pattern against the whole folded value, whatever its flags", () => {
    const code = Field.word({ foldCase: "upper", pattern: /A\d|B/gy })
    expect(parse(Format.line("Codes", { all: Field.list(code) }), "a1 a2 b")[0]!.all).toEqual(["A1", "A2", "B"])
    expect(refusal(code, "a12")).toBe('x must be a word matching /A\\d|B/gy, found "a12"')
    expect(refusal(Field.word({ pattern: /\d+/, expected: "digits" }), "x")).toBe('x must be digits, found "x"')
  })

  it("keeps spaces in text, and separators too in the rest of a line", () => {
    expect(refusal(Field.word(), "a b")).toContain("which has a space in it")
    expect(value(Field.text(), " a  b\u3000")).toBe("a  b")
    expect(value(Field.rest(), " a | b| ")).toBe("a | b|")
    expect(value(Field.rest(), "\t a\tb", "\t")).toBe("a\tb")
  })

  it("is empty only if allowed", () => {
    expect(refusal(Field.text(), "")).toBe("x is missing: expected text")
    expect(value(Field.text({ allowEmpty: true }), "")).toBe("")
  })

  it("folds up to 100 combining marks in a row, since more take quadratic time", () => {
    const folded = Field.word({ foldCase: true })
    expect(value(folded, `X${"\u0316".repeat(100)}`)).toHaveLength(101)
    expect(refusal(folded, `X${"\u0316".repeat(101)}`)).toContain("over 100 combining marks in a row")
    expect(refusal(Field.choice("a"), `a${"\u0301\u0316".repeat(1e6)}`)).toMatch(/^x must be "a"/)
  })

  it.each([0, 1, 57, 99, 100, 199])("counts a run of marks that starts at character %i, in any plane", (at) => {
    const folded = Field.text({ foldCase: true })
    for (const mark of ["\u0316", "\u{1d17b}"]) {
      const text = (marks: number) => `${"x".repeat(at)}${mark.repeat(marks)}y${mark.repeat(100)}`
      expect(value(folded, text(100))).toBe(text(100))
      expect(refusal(folded, text(101))).toMatch(/^x must be text/)
    }
  })

  it("reads each of hundreds of fields by its own rules, with or without a cache", () => {
    const folds = Array.from({ length: 300 }, (_, index) => ([true, "upper", false] as const)[index % 3]!)
    const line = Format.line(
      "Wide",
      Object.fromEntries(folds.map((foldCase, index) => [`c${index}`, Field.word({ foldCase })]))
    )
    const expected = ["Wide", ...folds.map((_, index) => ["ab", "AB", "aB"][index % 3])]
    expect(parse(line, `${"aB ".repeat(300)}\n`.repeat(2)).map(Object.values)).toEqual([expected, expected])
  })

  it("tells apart more words than it can remember", () => {
    const words = Array.from({ length: 70_000 }, (_, index) => index.toString(36).padStart(index % 31, "\0"))
    expect(parse(Format.line("Words", { all: Field.list(Field.word()) }), words.join(" "))[0]!.all).toEqual(words)
  })
})

describe("keywords", () => {
  it("are listed in a report only up to thirty", () => {
    const many = Field.choice("k", ...Array.from({ length: 5000 }, (_, index) => `k${index}`))
    expect(value(many, "K4999")).toBe("k4999")
    expect(refusal(many, "z")).toMatch(/^x must be "k", "k0", .*, "k28" or one of 4971 more, found "z"$/)
  })

  it("match in any case, and give the declared spelling", () => {
    const side = Field.choice("Buy", "s", "Été")
    expect(["BUY", "S", "e\u0301TÉ"].map((text) => value(side, text))).toEqual(["Buy", "s", "Été"])
    expect(refusal(side, "constructor")).toBe('x must be "Buy", "s" or "Été", found "constructor"')
    expect(["TRUE", "false"].map((text) => value(Field.boolean(), text))).toEqual([true, false])
  })

  it("mark an absent value, as an empty cell does", () => {
    const size = Field.optional(Field.int(), { marker: "n/a" })
    expect(["N/A", "", "0"].map((text) => value(size, text))).toEqual([undefined, undefined, 0])
    expect(refusal(size, "-")).toBe('x must be an integer, found "-"')
  })
})

describe.each([
  ["UTC", 0],
  ["America/New_York", 300],
  ["Asia/Kathmandu", -345],
  ["Pacific/Kiritimati", -840]
])("timestamps in %s", (zone, minutes) => {
  afterEach(() => void vi.unstubAllEnvs())

  it.each([
    ["iso", "2026-03-08", "2026-03-08T00:00:00Z"],
    ["iso", "2026-03-08 02:30", "2026-03-08T02:30:00Z"],
    ["iso", "2026-03-08t02:30:15,98765z", "2026-03-08T02:30:15.987Z"],
    ["iso", "2024-02-29T23:00:00 -0130", "2024-03-01T00:30:00Z"],
    ["iso", "0050-01-01T05:45:00+05:45", "0050-01-01T00:00:00Z"],
    ["iso", "2016-12-31T23:59:60Z", "2016-12-31T23:59:59.999Z"],
    ["apache", "01/JAN/2026:00:30:00 +0100", "2025-12-31T23:30:00Z"],
    ["epoch", "1000000000.123456", "2001-09-09T01:46:40.123Z"],
    ["epoch", "1,5", "1970-01-01T00:00:01.500Z"],
    ["epochMillis", "-1", "1969-12-31T23:59:59.999Z"]
  ] as const)("reads %s %s", (style, text, utc) => {
    vi.stubEnv("TZ", zone)
    expect(new Date(2026, 0, 1).getTimezoneOffset()).toBe(minutes)
    expect(value(Field.timestamp(style), text, ";")).toBe(Date.parse(utc))
  })

  it("prints in UTC", () => {
    vi.stubEnv("TZ", zone)
    const styles = ["iso", "apache", "epoch", "epochMillis"] as const
    expect(styles.map((style) => Field.print(Field.timestamp(style), -1000))).toEqual([
      "1969-12-31T23:59:59.000Z",
      "31/Dec/1969:23:59:59 +0000",
      "-1.000",
      "-1000"
    ])
  })
})

it.each([
  ["iso", "2026-02-29"],
  ["iso", "1900-02-29T00:00"],
  ["iso", "2026-13-01"],
  ["iso", "2026-03-14T24:00"],
  ["iso", "2026-03-14T15:09:26+1"],
  ["iso", "01/02/2024"],
  ["apache", "31/Apr/2015:10:05:03 +0000"],
  ["apache", "17/May/2015:10:05:03"],
  ["iso", "10000-01-01"],
  ["epoch", "253402300800"],
  ["epoch", "-62167219201"],
  ["epoch", "1700000000000"]
] as const)("refuses the %s time %s", (style, text) => {
  expect(refusal(Field.timestamp(style), text)).toMatch(/^x must be a time/)
})
