import { COLON, COMMA, isDigit, MINUS, PLUS, POINT, SPACE } from "../../text/bytes.ts"
import type { ByteWriter, Write } from "../../text/ByteWriter.ts"
import type { Read } from "../../text/Text.ts"
import { decimal } from "./decimal.ts"
import { int, naturalAt } from "./int.ts"
import { type DecimalMark, impossible, type Scalar, unprintable } from "./shape.ts"

export type TimestampStyle = "iso" | "apache" | "epoch" | "epochMillis"

const MINUTE = 60_000
const DAY = 86_400_000
const FOUR_CENTURIES = 146_097 * DAY
/** The years 0000 to 9999, which four digits can spell. */
const range = { min: -62_167_219_200_000, max: 253_402_300_799_999 }
const SLASH = 0x2f
const months = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]

// The parts below give NaN for anything invalid, which the final range check catches.

const digitsAt = (bytes: Uint8Array, at: number, count: number, max: number): number => {
  const value = naturalAt(bytes, at, at + count)
  return value >= 0 && value <= max ? value : NaN
}

/** Neighbouring lines mostly share a date. */
const latest = { date: -1, midnight: 0 }

const midnight = (year: number, month: number, day: number): number => {
  const date = year * 10_000 + month * 100 + day
  if (date !== latest.date) {
    // `Date.UTC` takes the years below 100 for 19xx, so it is given one that has the same calendar.
    const time = Date.UTC(year + 400, month - 1, day)
    const exists = month > 0 && day > 0 && (day <= 28 || time < Date.UTC(year + 400, month))
    latest.date = date
    latest.midnight = exists ? time - FOUR_CENTURIES : NaN
  }
  return latest.midnight
}

const hoursAndMinutes = (bytes: Uint8Array, at: number, minutesAt: number): number =>
  (digitsAt(bytes, at, 2, 23) * 60 + digitsAt(bytes, minutesAt, 2, 59)) * MINUTE

/** `HH:MM`, then `:SS` if `withSeconds`. A leap second counts as the first of the next minute. */
const clock = (bytes: Uint8Array, at: number, withSeconds: boolean): number => {
  if (bytes[at + 2] !== COLON || (withSeconds && bytes[at + 5] !== COLON)) return NaN
  return hoursAndMinutes(bytes, at, at + 3) + (withSeconds ? digitsAt(bytes, at + 6, 2, 60) * 1000 : 0)
}

/** Nothing or `Z` for UTC, or `±HH`, `±HHMM` or `±HH:MM`. */
const offset = (bytes: Uint8Array, at: number, end: number): number => {
  const length = end - at
  if (length === 0 || (length === 1 && (bytes[at]! | 0x20) === 0x7a)) return 0
  const sign = bytes[at] === PLUS ? 1 : bytes[at] === MINUS ? -1 : NaN
  if (length === 3) return sign * digitsAt(bytes, at + 1, 2, 23) * 60 * MINUTE
  return length === 5 || (length === 6 && bytes[at + 3] === COLON)
    ? sign * hoursAndMinutes(bytes, at + 1, end - 2)
    : NaN
}

/** The milliseconds that the digits after a decimal mark stand for. Finer digits are dropped. */
const milliseconds = (bytes: Uint8Array, start: number, end: number): number => {
  const count = Math.min(end - start, 3)
  return count === 0 ? NaN : naturalAt(bytes, start, start + count) * (count === 3 ? 1 : count === 2 ? 10 : 100)
}

const inRange = (time: number): number | undefined => (time >= range.min && time <= range.max ? time : undefined)

const readIso: Read<number> = ({ bytes }, start, end) => {
  if (end - start < 10 || bytes[start + 4] !== MINUS || bytes[start + 7] !== MINUS) return undefined
  const year = digitsAt(bytes, start, 4, 9999)
  let time = midnight(year, digitsAt(bytes, start + 5, 2, 12), digitsAt(bytes, start + 8, 2, 31))
  if (end - start === 10) return inRange(time)
  if (end - start < 16 || (bytes[start + 10] !== SPACE && (bytes[start + 10]! | 0x20) !== 0x74)) return undefined
  const withSeconds = end - start >= 19 && bytes[start + 16] === COLON
  time += clock(bytes, start + 11, withSeconds)
  let at = start + (withSeconds ? 19 : 16)
  if (withSeconds && at < end && (bytes[at] === POINT || bytes[at] === COMMA)) {
    const fraction = ++at
    while (at < end && isDigit(bytes[at]!)) at++
    time += milliseconds(bytes, fraction, at)
  }
  return inRange(time - offset(bytes, at + 1 < end && bytes[at] === SPACE ? at + 1 : at, end))
}

const monthKey = (bytes: Uint8Array, at: number): number =>
  (bytes[at]! << 16) | (bytes[at + 1]! << 8) | bytes[at + 2]! | 0x202020
const monthNumbers = new Map(months.map((name, index) => [monthKey(Buffer.from(name), 0), index + 1]))

const readApache: Read<number> = ({ bytes }, start, end) => {
  if (end - start < 22 || bytes[start + 2] !== SLASH || bytes[start + 6] !== SLASH) return undefined
  if (bytes[start + 11] !== COLON || bytes[start + 20] !== SPACE) return undefined
  const month = monthNumbers.get(monthKey(bytes, start + 3)) ?? NaN
  const day = midnight(digitsAt(bytes, start + 7, 4, 9999), month, digitsAt(bytes, start, 2, 31))
  return inRange(day + clock(bytes, start + 12, true) - offset(bytes, start + 21, end))
}

/** Prints the date as `spell` arranges its ISO form, remembering the last, and then the time of day to the second. */
const dateAndClock = (spell: (date: string) => string): Write<number> => {
  let lastDay = NaN
  let lastDate = Buffer.alloc(0)
  return (out, time) => {
    if (!Number.isInteger(time) || inRange(time) === undefined) unprintable(time, "whole milliseconds since 1970")
    const day = Math.floor(time / DAY)
    if (day !== lastDay) lastDate = Buffer.from(spell(new Date(time).toISOString().slice(0, 10)))
    lastDay = day
    const seconds = Math.floor((time - day * DAY) / 1000)
    out.raw(lastDate)
    out.digits(seconds / 3600, 2)
    out.byte(COLON)
    out.digits((seconds / 60) % 60, 2)
    out.byte(COLON)
    out.digits(seconds % 60, 2)
  }
}

const calendarStyle = (expected: string, step: number, read: Read<number>, write: Write<number>): Scalar<number> => ({
  kind: "scalar",
  type: "token",
  expected,
  spaces: "sometimes",
  reader: () => read,
  // In a log, neighbouring lines mostly share their second.
  cacheBits: 6,
  write,
  arbitrary: (fc) =>
    int({ min: range.min / step, max: Math.floor(range.max / step) })
      .arbitrary(fc)
      .map((steps) => steps * step)
})

const iso = (): Scalar<number> => {
  const toSecond = dateAndClock((date) => `${date}T`)
  return calendarStyle("a time like 2026-03-14T15:09:26Z", 1, readIso, (out: ByteWriter, time) => {
    toSecond(out, time)
    out.byte(POINT)
    out.digits(time - Math.floor(time / 1000) * 1000, 3)
    out.text("Z")
  })
}

const apache = (): Scalar<number> => {
  const toSecond = dateAndClock((date) => `${date.slice(8)}/${months[+date.slice(5, 7) - 1]}/${date.slice(0, 4)}:`)
  const write: Write<number> = (out, time) => {
    toSecond(out, time)
    out.text(" +0000")
  }
  return { ...calendarStyle("a time like 14/Mar/2026:15:09:26 +0000", 1000, readApache, write), spaces: "always" }
}

const epoch = (): Scalar<number> => {
  const seconds = decimal(3, range)
  const reader = (mark: DecimalMark): Read<number> => {
    // Nobody groups the thousands of a time, so a file that may have decimal commas can use either mark.
    const [withPoint, withComma] = [seconds.reader("point"), seconds.reader(mark === "point" ? mark : "comma or point")]
    return (text, start, end) => {
      let point = end - 1
      while (point > start && isDigit(text.bytes[point]!)) point--
      const byte = text.bytes[point]
      if (byte !== POINT && byte !== COMMA) return withPoint(text, start, end)
      return (byte === POINT ? withPoint : withComma)(text, start, Math.min(end, point + 4))
    }
  }
  return { ...seconds, expected: "a time in seconds since 1970", reader }
}

export const timestamp = (style: TimestampStyle): Scalar<number> => {
  if (style === "iso") return iso()
  if (style === "apache") return apache()
  if (style === "epoch") return epoch()
  if (style === "epochMillis") return { ...int(range), type: "number", expected: "a time in milliseconds since 1970" }
  return impossible(`there is no timestamp style "${String(style)}"`)
}
