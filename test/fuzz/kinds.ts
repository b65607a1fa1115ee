// Each kind of field beside a slow and obvious reading of it, and some lines made of them.
import { Field, Format } from "linemill"
import { anyTime, asRecord, isLenient, isoTime, type Marks, spelled, two } from "./spellings.ts"

export { type Marks, plain } from "./spellings.ts"

export const BLANK = "[ \\t\\u00a0\\u3000]"
const outerBlanks = new RegExp(`^${BLANK}+|${BLANK}+$`, "g")
export const trim = (text: string) => text.replace(outerBlanks, "")
export const fold = (text: string) => text.toLowerCase().normalize("NFC")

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

const numeral = (text: string) => {
  const [, sign = "", whole = "", mark, fraction = "", exponent = ""] =
    /^([+-]?)(\d*)(?:(\.)(\d*))?([eE][+-]?\d+)?$/.exec(text) ?? []
  return whole + fraction === "" ? undefined : { sign, whole, mark, fraction, exponent }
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
  "1,5000",
  "1,234.5",
  "1.234,5",
  "−1\u202f234",
  "(5.00)"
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
  read: spelled((text) => (/^[+-]?\d+$/.test(text) ? BigInt(text) : undefined), 0),
  samples: [...integers, "123456789012345678901234567890"],
  json: "either"
}

const int: Kind = {
  field: Field.int(),
  read: spelled((text) => (/^[+-]?\d+$/.test(text) ? safe(BigInt(text)) : undefined), 0),
  samples: [...integers, "2.0", "2,00", "1.000", "1e2", "1e+2", "1,234,567", "12-"],
  json: "either"
}

const exactly = (text: string, places: number) => {
  const parts = numeral(text)
  if (!parts || parts.exponent || parts.fraction.length > places) return undefined
  return safe(BigInt(parts.sign + parts.whole + parts.fraction.padEnd(places, "0")))
}

const decimal: Kind = {
  field: Field.decimal({ places: 3 }),
  read: spelled((text) => exactly(text, 3), 3),
  samples: decimals,
  json: "either"
}

const float: Kind = {
  field: Field.float(),
  read: spelled((text) => {
    const parts = numeral(text)
    const value = Number(text)
    if (!parts || !Number.isFinite(value)) return undefined
    return parts.mark || parts.exponent || BigInt(value) === BigInt(text) ? value + 0 : undefined
  }),
  samples: [...decimals, "1e308", "9007199254740993"],
  json: "either"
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
  read: (text, marks) => {
    const words = isLenient(marks) ? "true false yes no y n t f on off 1 0" : "true false"
    const index = words.split(" ").indexOf(fold(text))
    return index < 0 ? undefined : index % 2 === 0
  },
  samples: ["true", "false", "TRUE", "true", "No"],
  json: "either"
}

const iso: Kind = {
  field: Field.timestamp("iso"),
  read: (text, marks) => isoTime(text) ?? (marks === "." ? undefined : anyTime(text)),
  samples: [
    "2024-02-29",
    "14.03.2026",
    "2026/3/14 3:09 PM",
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

const berlinClock = new Intl.DateTimeFormat("sv", {
  timeZone: "Europe/Berlin",
  dateStyle: "short",
  timeStyle: "medium"
})
const berlin: Kind = {
  field: Field.timestamp("%d.%m.%Y_%H:%M", { zone: "Europe/Berlin" }),
  read: (text) => {
    const [, day, month, year, hours, minutes] = /^(\d\d?)\.(\d\d?)\.(\d{4})_(\d\d?):(\d\d?)$/.exec(text) ?? []
    const local = `${year}-${two(month!)}-${two(day!)} ${two(hours!)}:${two(minutes!)}:00`
    const asUtc = isoTime(local)
    if (asUtc === undefined) return undefined
    // Every offset that Berlin has had, in seconds.
    const instants = [3208, 3600, 7200, 10_800].map((offset) => asUtc - offset * 1000)
    const fitting = instants.filter((time) => berlinClock.format(time).endsWith(local.slice(4)))
    return fitting.length === 1 ? fitting[0] : undefined
  },
  samples: ["14.03.2026_15:09", "1.7.2026_0:5", "29.03.2026_02:30", "29.03.2026_03:00", "25.10.2026_02:30"]
}

const euros: Kind = {
  field: Field.decimal({ places: 2, groupMark: "." }),
  read: (text, marks) => {
    const cents = (plainly: string) => (/^-?\d+(\.\d\d?)?$/.test(plainly) ? exactly(plainly, 2) : undefined)
    return spelled(cents, 2, ",")(text, marks)
  },
  samples: ["1.234,50", "1.234", "-0,5", "(7,25)", "1234", "3.50", "1.234.567,8"],
  json: "either"
}

const optional = (kind: Kind, marker?: string): Kind => ({
  ...kind,
  field: Field.optional(kind.field, marker === undefined ? {} : { marker }),
  read: (text, marks) => (text === "" || fold(text) === marker ? null : kind.read(text, marks)),
  samples: [...kind.samples, "", marker ?? ""]
})

const defaulted: Kind = {
  ...int,
  field: Field.optional(int.field, { marker: ["na", "?"], default: 48 }),
  read: (text, marks) => (["", "na", "?"].includes(fold(text)) ? 48 : int.read(text, marks)),
  samples: ["7", "", "NA", "?"]
}

const rest: Kind = { ...text, field: Field.rest(), form: "rest" }
const list = (kind: Kind): Kind => ({ ...kind, field: Field.list(kind.field), form: "list" })
const counted = (kind: Kind): Kind => ({ ...kind, field: Field.counted(kind.field), form: "counted" })

export const kinds = {
  apache,
  berlin,
  defaulted,
  euros,
  bigint,
  decimal,
  flag,
  float,
  int,
  iso,
  rest,
  side,
  text,
  word,
  counted,
  list,
  optional
}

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
  const isGood = (all: Array<Array<unknown>>) => all.every(([, own]) => own !== undefined)
  const values = asRecord(() => Object.entries(model[_tag]!).map(([name, kind]) => [name, value(name, kind)]), isGood)
  if (!isGood(values)) return undefined
  return { _tag, ...Object.fromEntries(values.map(([name, own]) => [name, own ?? undefined])) }
}
