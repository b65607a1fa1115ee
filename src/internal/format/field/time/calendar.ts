/** What all readers of times share. A local time is held as the UTC time that has the same date and clock. */
import { COLON, isDigit, MINUS, PLUS, ZERO } from "../../../text/bytes.ts"
import { naturalAt } from "../int.ts"
import type { Memory } from "../notation.ts"

export const MINUTE = 60_000
export const DAY = 86_400_000
/** What `midnight` counts for 1 January 1970. */
const DAYS_TO_1970 = 865_566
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

const DAYS_IN_MONTH = Uint8Array.of(0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)

const isLeap = (year: number): boolean => year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0)

/** NaN if there is no such date. By arithmetic, which takes a tenth of the time of `Date.UTC`. */
export const midnight = (year: number, month: number, day: number): number => {
  if (!(month > 0 && month <= 12 && day > 0)) return NaN
  if (day > DAYS_IN_MONTH[month]! && !(month === 2 && day === 29 && isLeap(year))) return NaN
  // Years that start in March end with the leap day. Those 400 on have the same calendar, and none is negative.
  const years = year + (month > 2 ? 400 : 399)
  const centuries = (years / 100) | 0
  const beforeMonth = ((153 * (month > 2 ? month - 3 : month + 9) + 2) / 5) | 0
  return (years * 365 + (years >> 2) - centuries + (centuries >> 2) + beforeMonth + day - DAYS_TO_1970) * DAY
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
