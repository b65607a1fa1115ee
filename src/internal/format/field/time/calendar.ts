/** What all readers of times share. A local time is held as the UTC time that has the same date and clock. */
import { COLON, isDigit, MINUS, PLUS, ZERO } from "../../../text/bytes.ts"
import { naturalAt } from "../int.ts"
import type { Memory } from "../notation.ts"

export const MINUTE = 60_000
export const DAY = 86_400_000
const FOUR_CENTURIES = 146_097 * DAY
/** The years 0000 to 9999, which four digits can spell. */
export const RANGE = { min: -62_167_219_200_000, max: 253_402_300_799_999 }

export const MONTHS = "January February March April May June July August September October November December".split(" ")
export const WEEKDAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ")

export const NO_OFFSET = -DAY
/** The offset is that of the zone abbreviation in `scanned.name`. */
export const NAMED_OFFSET = DAY

/** What the last scan found besides the local time. Kept here, so that reading a time allocates nothing. */
export const scanned = {
  /** Where the text that has a time's form ends, or -1. */
  end: -1,
  offset: NO_OFFSET,
  name: "",
  /** Nanoseconds past the millisecond. */
  nanos: 0
}

/** Reads the time that starts at `start`, and fills in `scanned`. Gives NaN if there is none, or no such time exists. */
export type Scan = (bytes: Buffer, start: number, limit: number, memory: Memory) => number

/** Neighbouring lines mostly share a date. */
const latest = { date: -1, midnight: 0 }

export const midnight = (year: number, month: number, day: number): number => {
  const date = year * 10_000 + month * 100 + day
  if (date !== latest.date) {
    // `Date.UTC` takes the years below 100 for 19xx, so it is given one that has the same calendar.
    const time = Date.UTC(year + 400, month - 1, day)
    const exists = month > 0 && month <= 12 && day > 0 && (day <= 28 || time < Date.UTC(year + 400, month))
    latest.date = date
    latest.midnight = exists ? time - FOUR_CENTURIES : NaN
  }
  return latest.midnight
}

export const weekdayOf = (time: number): number => (((Math.floor(time / DAY) + 4) % 7) + 7) % 7

/** Milliseconds since midnight. A leap second is the last instant of its minute, so that times keep their order. */
export const clock = (hours: number, minutes: number, seconds: number, nanos: number): number => {
  if (hours > 23 || minutes > 59 || seconds > 60) return NaN
  const millis = (nanos / 1_000_000) | 0
  scanned.nanos = seconds === 60 ? 999_999 : nanos - millis * 1_000_000
  return (hours * 60 + minutes) * MINUTE + (seconds === 60 ? 59_999 : seconds * 1000 + millis)
}

const tens = Int32Array.from({ length: 10 }, (_, exponent) => 10 ** exponent)

/** The nanoseconds that the digits after a decimal mark stand for. Finer digits are dropped. */
export const nanosAt = (bytes: Uint8Array, start: number, end: number): number => {
  const count = Math.min(end - start, 9)
  return naturalAt(bytes, start, start + count) * tens[9 - count]!
}

export const digitsEnd = (bytes: Uint8Array, start: number, limit: number): number => {
  let at = start
  while (at < limit && isDigit(bytes[at]!)) at++
  return at
}

/** Two digits, or -1. */
export const pairAt = (bytes: Uint8Array, at: number): number =>
  isDigit(bytes[at]!) && isDigit(bytes[at + 1]!) ? (bytes[at]! - ZERO) * 10 + bytes[at + 1]! - ZERO : -1

/** Reads `Z`, `±HH`, `±HHMM` or `±HH:MM` into `scanned`, and gives its end, or -1. */
export const offsetEnd = (bytes: Uint8Array, at: number, limit: number): number => {
  if (at < limit && (bytes[at]! | 0x20) === 0x7a) {
    scanned.offset = 0
    return at + 1
  }
  const hours = at + 3 <= limit && (bytes[at] === PLUS || bytes[at] === MINUS) ? pairAt(bytes, at + 1) : -1
  if (hours < 0 || hours > 23) return -1
  const end = at + (bytes[at + 3] === COLON ? 6 : 5)
  const minutes = end <= limit ? pairAt(bytes, end - 2) : -1
  if (minutes > 59) return -1
  const size = (hours * 60 + Math.max(minutes, 0)) * MINUTE
  scanned.offset = bytes[at] === MINUS ? 0 - size : size
  return minutes < 0 ? at + 3 : end
}
