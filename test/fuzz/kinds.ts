// Each kind of field beside a slow and obvious reading of it, and some lines made of them.
import { Field, Format } from "linemill"

export const BLANK = "[ \\t\\u00a0\\u3000]"
const outerBlanks = new RegExp(`^${BLANK}+|${BLANK}+$`, "g")
export const trim = (text: string) => text.replace(outerBlanks, "")
export const fold = (text: string) => text.toLowerCase().normalize("NFC")

/** The usual decimal mark, and then any other that is allowed. */
export type Marks = "." | ".," | ",."

export interface Kind {
  field: Field.Field<unknown>
  /** The value, `null` for an absent one, or `undefined` for a bad one. */
  read(text: string, marks: Marks): unknown
  samples: ReadonlyArray<string>
  /** How JSON holds it, where not as a string. */
  json?: "literal" | "either"
  /** Blanks inside quotes are part of the value. */
  isText?: boolean
  form?: "rest" | "list" | "counted"
}

const safe = (value: bigint) => (Number.isSafeInteger(Number(value)) ? Number(value) : undefined)

const numeral = (text: string, marks: Marks) => {
  const [, sign = "", whole = "", mark, fraction = "", exponent = ""] =
    /^([+-]?)(\d*)(?:([.,])(\d*))?([eE][+-]?\d+)?$/.exec(text) ?? []
  if (whole + fraction === "" || (mark && !marks.includes(mark))) return undefined
  const mayBeThousands = mark !== marks[0] && /^[1-9]\d{0,2}$/.test(whole) && fraction.length === 3
  return mayBeThousands ? undefined : { sign, whole, mark, fraction, exponent }
}

/** A number without an exponent or needless zeros. */
export const plain = (literal: string) => {
  const [, sign, whole, fraction = "", exponent = "0"] = /^(-?)(\d+)(?:\.(\d+))?(?:e([+-]?\d+))?$/i.exec(literal) ?? []
  if (whole === undefined || Math.abs(+exponent) > 400) return "?"
  const scaled = String(BigInt(whole + fraction) * 10n ** BigInt(500 - fraction.length + +exponent)).padStart(501, "0")
  return `${sign}${scaled.slice(0, -500)}.${scaled.slice(-500)}`.replace(/0+$/, "").replace(/\.$/, "")
}

const integers = ["0", "7", "-12", "+3", "007", "123456789", "1234567890", "9007199254740991", "-9007199254740992"]
const decimals = [
  ...integers,
  "1.5",
  "-0.25",
  "1,5",
  "1.234",
  "1,234",
  ".5",
  "5.",
  "9007199254740.991",
  "1e3",
  "25E-1",
  "1,5000"
]
const words = [
  "a",
  "Zed",
  "ÉCOLE",
  "e\u0301",
  "日本",
  "😀",
  "__proto__",
  "-",
  "x".repeat(28),
  "x".repeat(29),
  "à\u2028"
]
const texts = [...words, "two words", 'say "hi"', "a,b;c", "back\\slash", "[x]", " pad ", "up\ndown", "up\r\ndown"]

const bigint: Kind = {
  field: Field.bigint(),
  read: (text) => (/^[+-]?\d+$/.test(text) ? BigInt(text) : undefined),
  samples: [...integers, "123456789012345678901234567890"],
  json: "either"
}

const int: Kind = {
  field: Field.int(),
  read: (text) => (/^[+-]?\d+$/.test(text) ? safe(BigInt(text)) : undefined),
  samples: [...integers, "2.0", "2,00", "1.000", "1e2", "1e+2"],
  json: "literal"
}

const decimal: Kind = {
  field: Field.decimal({ places: 3 }),
  read: (text, marks) => {
    const parts = numeral(text, marks)
    if (!parts || parts.exponent || parts.fraction.length > 3) return undefined
    return safe(BigInt(parts.sign + parts.whole + parts.fraction.padEnd(3, "0")))
  },
  samples: decimals,
  json: "literal"
}

const float: Kind = {
  field: Field.float(),
  read: (text, marks) => {
    const parts = numeral(text, marks)
    const value = Number(text.replace(",", "."))
    if (!parts || !Number.isFinite(value)) return undefined
    return parts.mark || parts.exponent || BigInt(value) === BigInt(text) ? value + 0 : undefined
  },
  samples: [...decimals, "1e308", "9007199254740993"],
  json: "literal"
}

const isWord = new RegExp(`^(?:(?!${BLANK})[^\\r\\n])+$`)
const word: Kind = {
  field: Field.word({ foldCase: true }),
  read: (text) => (isWord.test(text) ? fold(text) : undefined),
  samples: words
}

const text: Kind = { field: Field.text(), read: (text) => text || undefined, samples: texts, isText: true }

const side: Kind = {
  field: Field.choice("Buy", "s", "été"),
  read: (text) => ["Buy", "s", "été"].find((keyword) => fold(keyword) === fold(text)),
  samples: ["Buy", "BUY", "S", "s", "ÉTÉ"]
}

const flag: Kind = {
  field: Field.boolean(),
  read: (text) => [true, false].find((value) => String(value) === fold(text)),
  samples: ["true", "false", "TRUE"],
  json: "literal"
}

const isoTime = (text: string) => {
  const [, date, hours = "0", minutes = "0", seconds = "0", fraction = "", sign = "+", zoneH = "0", zoneM = "0"] =
    /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?(?: ?Z| ?([+-])(\d\d)(?::?(\d\d))?)?)?$/i.exec(
      text
    ) ?? []
  const day = Date.parse(`${date}T00:00:00Z`)
  if (Number.isNaN(day) || !new Date(day).toISOString().startsWith(date!)) return undefined
  if (+hours > 23 || +minutes > 59 || +seconds > 60 || +zoneH > 23 || +zoneM > 59) return undefined
  const local = ((+hours * 60 + +minutes) * 60 + +seconds) * 1000 + +fraction.padEnd(3, "0").slice(0, 3)
  const time = day + local - Number(`${sign}1`) * (+zoneH * 60 + +zoneM) * 60_000
  return /^\d{4}-/.test(new Date(time).toISOString()) ? time : undefined
}

const iso: Kind = {
  field: Field.timestamp("iso"),
  read: isoTime,
  samples: [
    "2024-02-29",
    "2026-03-14T15:09:26Z",
    "0000-01-01t00:00+00",
    "1999-12-31 23:59:60.12345 -0130",
    "9999-12-31T23:59:59,9+05:45"
  ]
}

const months = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ")
const apache: Kind = {
  field: Field.timestamp("apache"),
  read: (text) => {
    const [, day, name = "", year, rest] = /^(\d\d)\/(...)\/(\d{4}):(\d\d:\d\d:\d\d \S+)$/.exec(text) ?? []
    return isoTime(`${year}-${String(months.indexOf(name.toLowerCase()) + 1).padStart(2, "0")}-${day}T${rest}`)
  },
  samples: ["17/May/2015:10:05:03 +0000", "29/feb/2000:23:59:59 -1130"]
}

const optional = (kind: Kind, marker?: string): Kind => ({
  ...kind,
  field: Field.optional(kind.field, marker === undefined ? {} : { marker }),
  read: (text, marks) => (text === "" || fold(text) === marker ? null : kind.read(text, marks)),
  samples: [...kind.samples, "", marker ?? ""]
})

const rest: Kind = { ...text, field: Field.rest(), form: "rest" }
const list = (kind: Kind): Kind => ({ ...kind, field: Field.list(kind.field), form: "list" })
const counted = (kind: Kind): Kind => ({ ...kind, field: Field.counted(kind.field), form: "counted" })

export const kinds = { apache, bigint, decimal, flag, float, int, iso, rest, side, text, word, counted, list, optional }

/** Kinds of line by keyword, which is also the tag. */
export type Model = Record<string, Record<string, Kind>>

export const fieldsOf = (own: Record<string, Kind>) =>
  Object.fromEntries(Object.entries(own).map(([name, kind]) => [name, kind.field]))

export const linesOf = (model: Model) =>
  Format.oneOf(...Object.entries(model).map(([keyword, own]) => Format.line(keyword, keyword, fieldsOf(own) as {})))

export const keywordOf = (model: Model, text: string) => Object.keys(model).find((keyword) => keyword === fold(text))

/** The action of a record whose cells have names, or `undefined`. */
export const namedAction = (model: Model, keyword: string, value: (name: string, kind: Kind) => unknown) => {
  const _tag = keywordOf(model, keyword)
  if (_tag === undefined) return undefined
  const values = Object.entries(model[_tag]!).map(([name, kind]) => [name, value(name, kind)])
  if (values.some(([, own]) => own === undefined)) return undefined
  return { _tag, ...Object.fromEntries(values.map(([name, own]) => [name, own ?? undefined])) }
}
