/** Compiles a pattern into straight-line code that reads it. */
import { textAt } from "../../../text/bytes.ts"
import { Code } from "../../../text/generate.ts"
import {
  clock,
  DAY,
  digitsEnd,
  midnight,
  MONTHS,
  NAMED_OFFSET,
  nanosAt,
  NO_OFFSET,
  offsetEnd,
  type Scan,
  scanned,
  weekdayOf,
  WEEKDAYS
} from "./calendar.ts"
import { type Directive, has, isDirective, type Token } from "./pattern.ts"
import { yearFinder, type Years } from "./years.ts"

const isLetter = (byte: number): boolean => ((byte | 0x20) - 0x61) >>> 0 < 26

/** Reads an English name, whole or in three letters, in any case. Gives its index, or -1, and sets `scanned.end`. */
const nameReader = (names: ReadonlyArray<string>): ((bytes: Buffer, at: number, limit: number) => number) => {
  const keyAt = (bytes: Buffer, at: number): number =>
    (bytes[at]! << 16) | (bytes[at + 1]! << 8) | bytes[at + 2]! | 0x202020
  const spellings = names.map((name) => Buffer.from(name.toLowerCase()))
  const keys = Int32Array.from(spellings, (name) => keyAt(name, 0))
  return (bytes, at, limit) => {
    const key = keyAt(bytes, at)
    let index = keys.length - 1
    while (index >= 0 && keys[index] !== key) index--
    if (index < 0) return index
    const name = spellings[index]!
    let length = 3
    while (at + length < limit && (bytes[at + length]! | 0x20) === name[length]) length++
    const isSept = length === 4 && names[index] === "September"
    scanned.end = at + (length === name.length || isSept ? length : 3)
    return index
  }
}

/** The end of a run of spaces. Programs put a no-break one, wide or narrow, before AM and PM. */
const spacesEnd = (bytes: Buffer, start: number, limit: number): number => {
  let at = start
  while (at < limit) {
    if (bytes[at] === 0x20) at++
    else if (bytes[at] === 0xc2 && bytes[at + 1] === 0xa0) at += 2
    else if (bytes[at] === 0xe2 && bytes[at + 1] === 0x80 && bytes[at + 2] === 0xaf) at += 3
    else break
  }
  return at
}

/** Reads a zone's abbreviation, or an offset, into `scanned`, and gives its end, or -1. */
export const zoneEnd = (bytes: Buffer, start: number, limit: number): number => {
  let end = start
  while (end < limit && end < start + 6 && isLetter(bytes[end]!)) end++
  if (end < start + 2) return offsetEnd(bytes, start, limit)
  const name = textAt(bytes, start, end).toUpperCase()
  if (name === "UTC" || name === "GMT" || name === "UT") {
    scanned.offset = 0
    return Math.max(end, offsetEnd(bytes, end, limit))
  }
  if (scanned.offset === NO_OFFSET) Object.assign(scanned, { offset: NAMED_OFFSET, name })
  return end
}

const numbers: Readonly<Record<string, readonly [variable: string, width: number]>> = {
  Y: ["year", 4],
  y: ["year", 2],
  m: ["month", 2],
  d: ["day", 2],
  e: ["day", 2],
  j: ["day", 3],
  H: ["hours", 2],
  k: ["hours", 2],
  I: ["hours", 2],
  l: ["hours", 2],
  M: ["minutes", 2],
  S: ["seconds", 2],
  L: ["nanos", 3]
}

const FAIL = "break form"

const isDigits = (token: Token | undefined): boolean =>
  isDirective(token) && (token.letter in numbers || (token.letter === "f" && token.flag !== "."))

const digits = (variable: string, least: number, most: number): string =>
  Array.from({ length: most }, (_, index) => {
    const add = `${variable} = ${index === 0 ? "" : `${variable} * 10 + `}digit; at++`
    return index < least
      ? `if ((digit = bytes[at] - 48) >>> 0 > 9) ${FAIL}; ${add}`
      : `if ((digit = bytes[at] - 48) >>> 0 <= 9 && at < limit) { ${add} }`
  }).join("\n")

export interface ScanOptions {
  /** For a pattern without a year. */
  readonly years?: Years | undefined
  /** Numbers have all their leading zeros. */
  readonly padded?: boolean
}

export const compileScan = (tokens: ReadonlyArray<Token>, { padded = false, years }: ScanOptions): Scan => {
  const code = new Code()
  const found = code.bind(scanned)
  const fraction = (most: string): string => `next = ${code.bind(digitsEnd)}(bytes, at, ${most})
    if (next === at) ${FAIL}
    nanos = ${code.bind(nanosAt)}(bytes, at, next); at = next`
  const name = (variable: string, names: ReadonlyArray<string>): string =>
    `if ((${variable} = ${code.bind(nameReader(names))}(bytes, at, limit)) < 0) ${FAIL}; at = ${found}.end`

  const number = ({ letter }: Directive, index: number): string => {
    const [variable, width] = numbers[letter]!
    // Where digits adjoin, only their count tells them apart.
    const isFixed = padded || variable === "year" || isDigits(tokens[index - 1]) || isDigits(tokens[index + 1])
    const plain = digits(variable, isFixed ? width : 1, width)
    const read = "ekl".includes(letter)
      ? `if (bytes[at] === 32) { at++\n${digits(variable, 1, 1)} } else { ${plain} }`
      : plain
    if (letter === "y") return `${read}\nyear += year < 69 ? 2000 : 1900`
    return letter === "L" ? `${read}\nnanos *= 1000000` : read
  }

  const step = (token: Token, index: number): string => {
    if (token === " " && !padded) {
      const next = tokens[index + 1]
      // The pad of `%e` is left to it where digits follow it, as its width then matters.
      if (isDirective(next) && "ekl".includes(next.letter) && isDigits(tokens[index + 2]))
        return `if (bytes[at++] !== 32) ${FAIL}`
      return `if (bytes[at] === 32 && (bytes[at + 1] - 33) >>> 0 < 95) at++
        else if ((next = ${code.bind(spacesEnd)}(bytes, at, limit)) === at) ${FAIL}
        else at = next`
    }
    if (!isDirective(token))
      return Array.from(Buffer.from(token), (byte) => `if (bytes[at++] !== ${byte}) ${FAIL}`).join("\n")
    const { flag, letter } = token
    const before = tokens[index - 1]
    // After a decimal mark `.5` is half a second, whichever directive reads it.
    if (letter === "L" && typeof before === "string" && /[.,]$/.test(before)) return fraction("limit")
    if (letter in numbers) return number(token, index)
    if (letter === "f" && flag === ".") {
      return `if (at + 1 < limit && (bytes[at] | 2) === 46 && (bytes[at + 1] - 48) >>> 0 <= 9) { at++\n${fraction("limit")} }`
    }
    if (letter === "f") return fraction(isDigits(tokens[index + 1]) ? `at + ${flag || 6}` : "limit")
    if (letter === "b" || letter === "B") return `${name("month", MONTHS)}; month++`
    if (letter === "a" || letter === "A") return name("weekday", WEEKDAYS)
    if (letter === "p") {
      return `half = bytes[at] | 32
        if ((half !== 97 && half !== 112) || (bytes[at + 1] | 32) !== 109) ${FAIL}
        at += 2`
    }
    return `if ((at = ${code.bind(letter === "z" ? offsetEnd : zoneEnd)}(bytes, at, limit)) < 0) ${FAIL}`
  }

  const dayOf = code.bind(midnight)
  const date =
    years !== undefined
      ? `${code.bind(yearFinder(years))}(memory, month, day)`
      : has(tokens, "day of the year")
        ? `${dayOf}(year, 1, 1) + (day - 1) * ${DAY}\nif (day < 1 || (day > 365 && date > ${dayOf}(year, 12, 31))) return NaN`
        : `${dayOf}(year, month, day)`
  // Steps may run past the limit, where there are always bytes to read. That is noticed once, at the end.
  return code.build(
    "bytes, start, limit, memory",
    `let at = start, next = 0, digit = 0, weekday = 0, half = 0
    let year = 1970, month = 1, day = 1, hours = 0, minutes = 0, seconds = 0, nanos = 0
    ${found}.offset = ${NO_OFFSET}
    form: {
      ${tokens.map(step).join("\n")}
      if (at > limit) ${FAIL}
      ${found}.end = at
      ${has(tokens, "AM or PM") ? "if (hours < 1 || hours > 12) return NaN\nhours = hours % 12 + (half === 112 ? 12 : 0)" : ""}
      const date = ${date}
      ${has(tokens, "weekday") ? `if (${code.bind(weekdayOf)}(date) !== weekday) return NaN` : ""}
      return date + ${code.bind(clock)}(hours, minutes, seconds, nanos)
    }
    ${found}.end = -1
    return NaN`
  )
}
