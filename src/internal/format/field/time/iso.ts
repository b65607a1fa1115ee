/** Times that are read without a pattern: ISO 8601, and in tables any other spelling that can mean only one thing. */
import { COLON, COMMA, isDigit, MINUS, POINT, skipBlanks, SPACE, textAt, ZERO } from "../../../text/bytes.ts"
import {
  clock,
  digitsEnd,
  midnight,
  MONTHS,
  nanosAt,
  NO_OFFSET,
  offsetEnd,
  pairAt,
  type Scan,
  scanned,
  weekdayOf,
  WEEKDAYS
} from "./calendar.ts"
import { parsePattern } from "./pattern.ts"
import { compileScan, zoneEnd } from "./scanPattern.ts"

const fail = (): number => {
  scanned.end = -1
  return NaN
}

/** `HH:MM`, and then any `:SS` and fraction. */
const clockAt = (bytes: Buffer, start: number, limit: number, hours = pairAt(bytes, start)): number => {
  const minutes = pairAt(bytes, start + 3)
  if (start + 5 > limit || bytes[start + 2] !== COLON || (hours | minutes) < 0) return fail()
  const seconds = start + 8 <= limit && bytes[start + 5] === COLON ? pairAt(bytes, start + 6) : -1
  const mark = bytes[start + 8]
  if (seconds < 0 || start + 9 >= limit || (mark !== POINT && mark !== COMMA) || !isDigit(bytes[start + 9]!)) {
    scanned.end = start + (seconds < 0 ? 5 : 8)
    return clock(hours, minutes, Math.max(seconds, 0), 0)
  }
  scanned.end = digitsEnd(bytes, start + 9, limit)
  return clock(hours, minutes, seconds, nanosAt(bytes, start + 9, scanned.end))
}

export const scanClock: Scan = (bytes, start, limit) => {
  scanned.offset = NO_OFFSET
  return clockAt(bytes, start, limit)
}

export const scanDate: Scan = (bytes, start, limit) => {
  if (start + 10 > limit || bytes[start + 4] !== MINUS || bytes[start + 7] !== MINUS) return fail()
  const century = pairAt(bytes, start)
  const year = pairAt(bytes, start + 2)
  const month = pairAt(bytes, start + 5)
  const day = pairAt(bytes, start + 8)
  if ((century | year | month | day) < 0) return fail()
  scanned.end = start + 10
  scanned.offset = NO_OFFSET
  scanned.nanos = 0
  return midnight(century * 100 + year, month, day)
}

/** ` H:MM:SS` after one space or two, as MariaDB's log has it. Left out, it would make the time midnight. */
const earlyClockAt = (bytes: Buffer, start: number, limit: number): number => {
  const at = bytes[start + 1] === SPACE ? start + 1 : start
  if (bytes[at] !== SPACE || !isDigit(bytes[at + 1]!)) return fail()
  const time = clockAt(bytes, at, limit, bytes[at + 1]! - ZERO)
  return scanned.end < at + 8 ? fail() : time
}

export const scanIso: Scan = (bytes, start, limit, memory) => {
  const date = scanDate(bytes, start, limit, memory)
  if (scanned.end < 0 || (bytes[start + 10] !== SPACE && (bytes[start + 10]! | 0x20) !== 0x74)) return date
  let time = clockAt(bytes, start + 11, limit)
  if (scanned.end < 0 && bytes[start + 10] === SPACE) time = earlyClockAt(bytes, start + 10, limit)
  const at = scanned.end
  if (at < 0) {
    scanned.end = start + 10
    return date
  }
  if (at < limit) scanned.end = Math.max(at, offsetEnd(bytes, bytes[at] === SPACE ? at + 1 : at, limit))
  return date + time
}

/** The end of an AM or PM that stands as a word after the blanks at `start`, or -1. */
export const halfEnd = (bytes: Buffer, start: number): number => {
  const at = skipBlanks(bytes, start, bytes.length)
  const [first, second] = [bytes[at]! | 0x20, bytes[at + 1]! | 0x20]
  if ((first !== 0x61 && first !== 0x70) || (second !== 0x6d && second !== POINT)) return -1
  const word = /^.(?:m|\.m\.?)(?![\w\-.[=/@\x80-\xff])/i.exec(bytes.toString("latin1", at, at + 5))
  return word === null ? -1 : at + word[0].length
}

/**
 * The end of what makes the ISO time from `start` to `end` read as another: an AM or PM after an hour that can have one,
 * or `9:05` after a date. Otherwise `end`.
 */
export const beyondIso = (bytes: Buffer, start: number, end: number): number => {
  const isDate = end === start + 10
  const hourAt = isDate ? skipBlanks(bytes, end, bytes.length) : end
  const isEarly = isDate && isDigit(bytes[hourAt]!) && bytes[hourAt + 1] === COLON && pairAt(bytes, hourAt + 2) >= 0
  if (isEarly) return Math.max(hourAt + 4, halfEnd(bytes, hourAt + 4))
  const half = isDate ? -1 : halfEnd(bytes, end)
  return half >= 0 && /^.{10}[t ]+(0?[1-9]|1[0-2]):[\d:.,]+$/i.test(textAt(bytes, start, end)) ? half : end
}

const LONGEST = 80
const NAME = "([a-z]{3,9})\\.?"
const DAY = "(\\d\\d?)(?:st|nd|rd|th|\\.)?"
const CLOCK = "(\\d\\d?)(?::(\\d\\d)(?::(\\d\\d)(?:[.,](\\d+))?)?|(?= ?[ap]\\.?m))(?: ?([ap])\\.?m\\.?)?"

/** Each with the order of its year, month and day. Only a date with a four-digit year has one reading. */
const dates = (
  [
    ["(\\d{4})-(\\d\\d?)-(\\d\\d?)", "ymd"],
    ["(\\d{4})/(\\d\\d?)/(\\d\\d?)", "ymd"],
    ["(\\d\\d?)\\. ?(\\d\\d?)\\. ?(\\d{4})\\.?", "dmy"],
    ["(\\d{4})\\. ?(\\d\\d?)\\. ?(\\d\\d?)\\.?", "ymd"],
    [`${DAY}[-/ ]?${NAME}[-/, ]{0,2}(\\d{4})`, "dmy"],
    [`${NAME}[-/ ]${DAY}[-/, ]{1,2}(\\d{4})`, "mdy"],
    [`(\\d{4})[-/ ]${NAME}[-/ ](\\d\\d?)`, "ymd"],
    ["(\\d{4}) ?[年년] ?(\\d\\d?) ?[月월] ?(\\d\\d?) ?[日일]", "ymd"],
    // Read in any other order, these eight digits would have a month of 19 or 20.
    ["((?:19|20)\\d\\d)(\\d\\d)(\\d\\d)", "ymd"]
  ] as const
).map(([source, order]) => ({ order, form: new RegExp(`^${source}(?:(?:,? at |, | - |[ t_:])(.+))?$`) }))

const [wholeClock, clockAndZone] = [new RegExp(`^${CLOCK}$`), new RegExp(`^${CLOCK} ?(.*?)(?: \\([a-z ]+\\))?$`)]

/** The index of the name that `word` is, or is short for. */
const indexOfName = (names: ReadonlyArray<string>, word: string): number =>
  names.findIndex((name) => name.toLowerCase().startsWith(word))

const clockOf = ([, hours, minutes = "0", seconds = "0", fraction = "", half]: RegExpExecArray): number => {
  if (half !== undefined && (+hours! < 1 || +hours! > 12)) return NaN
  const hour = half === undefined ? +hours! : (+hours! % 12) + (half === "p" ? 12 : 0)
  return clock(hour, +minutes, +seconds, +fraction.padEnd(9, "0").slice(0, 9))
}

const tidied = (bytes: Buffer, start: number, end: number): string =>
  end - start > LONGEST
    ? ""
    : textAt(bytes, start, end)
        .toLowerCase()
        .replace(/[ \xa0\u202f]+/g, " ")

/** What follows a date: a time of day, and any offset or zone. */
const afterDate = (rest: string): number | undefined => {
  const parts = clockAndZone.exec(rest.replace(/^(\d\d)(\d\d)(\d\d)(?!\d)/, "$1:$2:$3"))
  if (parts === null) return undefined
  const zone = parts[6]!
  if (zone === "") return clockOf(parts)
  const bytes = Buffer.from(zone)
  return zoneEnd(bytes, 0, bytes.length) === bytes.length ? clockOf(parts) : undefined
}

/** Whole columns come in these, which generated code reads many times faster than the expressions above. */
const COMMON = ["%d.%m.%Y %T%.f", "%d.%m.%Y %R", "%d.%m.%Y", "%Y/%m/%d %T%.f", "%Y/%m/%d"]
let commonScans: ReadonlyArray<Scan> | undefined

/** Takes a whole cell, or nothing. */
export const scanAnyTime: Scan = (bytes, start, end, memory) => {
  for (const scan of (commonScans ??= COMMON.map((pattern) => compileScan(parsePattern(pattern), { padded: true })))) {
    const time = scan(bytes, start, end, memory)
    if (scanned.end === end) return time
  }
  let cell = tidied(bytes, start, end)
  // `date` and `ctime` put the year last.
  if (cell.charCodeAt(0) > 0x60) cell = cell.replace(/^([a-z ]+ \d\d?) (\d\d:.+) (\d{4})$/, "$1 $3 $2")
  const [named = "", word = "?"] = /^([a-z]{3,9})\.?,? /.exec(cell) ?? []
  const weekday = indexOfName(WEEKDAYS, word)
  if (weekday >= 0) cell = cell.slice(named.length)
  scanned.offset = NO_OFFSET
  scanned.nanos = 0
  for (const { form, order } of dates) {
    const parts = form.exec(cell)
    if (parts === null) continue
    const part = (letter: string): string => parts[order.indexOf(letter) + 1]!
    const month = isDigit(part("m").charCodeAt(0)) ? +part("m") : indexOfName(MONTHS, part("m")) + 1 || NaN
    const time = parts[4] === undefined ? 0 : afterDate(parts[4])
    if (time === undefined || Number.isNaN(month)) break
    const date = midnight(+part("y"), month, +part("d"))
    scanned.end = end
    return weekday < 0 || weekday === weekdayOf(date) ? date + time : NaN
  }
  return fail()
}

export const scanAnyClock: Scan = (bytes, start, end) => {
  const parts = wholeClock.exec(tidied(bytes, start, end))
  if (parts === null) return fail()
  scanned.end = end
  scanned.offset = NO_OFFSET
  return clockOf(parts)
}

/** The pattern that reads what follows a date. */
const clockPattern = (rest: string): string =>
  rest
    .replace(/\d\d?:\d\d(:\d\d([.,]\d+)?)?/, (_, seconds, fraction) => {
      const hours = /[ap]m$/i.test(rest) ? "%I" : "%H"
      return `${hours}:%M${seconds ? ":%S" : ""}${fraction ? "%.f" : ""}`
    })
    .replace(/[ap]m$/i, "%p")
    .replace(/[+-]\d\d:?\d\d$/, "%z")

/** Why a date that people write is not read without a pattern, and the patterns that would read it. */
export const whyNeedsPattern = (found: string): string | undefined => {
  const [, joint, time, half] = /^\d{4}-\d\d-\d\d([ T]) *(\d\d?:[\d:.,]+)(?:(\s*[ap]\.?m\.?)\W*)?$/i.exec(found) ?? []
  if (time !== undefined && (half !== undefined || /^\d:\d\d$/.test(time))) {
    const pattern = (rest: string): string => `"%F${joint}${clockPattern(rest)}"`
    const [whole, part] = half ? [time + half.replaceAll(".", ""), pattern(time)] : [time, '"%F"']
    const spelled = half?.includes(".") ? "use `Field.custom`" : `give the field the pattern ${pattern(whole)}`
    return `which is not ISO: ${spelled}, or ${part} if "${half?.trim() ?? time}" belongs to the next field`
  }
  const [, first, mark, second, last, rest] =
    /^(\d\d?)([-/.])(\d\d?|[a-z]{3})\2(\d{4}|\d\d)((?:[ ,T][\w :.,+-]*)?)$/i.exec(found) ?? []
  if (first === undefined) {
    if (/^[a-z]{3} +\d\d? \d\d:\d\d:\d\d$/i.test(found))
      return 'which has no year: give the field the pattern "%b %e %T" and `since`'
    if (/^\d{5}(?:[.,]\d+)?$/.test(found)) return "which may be a spreadsheet's count of days: save the column as dates"
    if (!/^\d{10}(?:\d{3}|\.\d+)?$/.test(found)) return undefined
    return `which is read by the style "${/^\d{13}$/.test(found) ? "epochMillis" : "epoch"}"`
  }
  const year = last!.length === 4 ? "%Y" : "%y"
  const month = /\d/.test(second!) ? "%m" : "%b"
  const orders = [
    +first <= 31 && !(+second! > 12) && ["%d", month, year],
    +first <= 12 && month === "%m" && [month, "%d", year],
    year === "%y" && +last! <= 31 && !(+second! > 12) && [year, month, "%d"]
  ]
  const patterns = orders.flatMap((order) => (order ? [`"${order.join(mark)}${clockPattern(rest!)}"`] : []))
  if (patterns.length === 0) return undefined
  const cause = year === "%y" ? "whose year has two digits" : "a spelling in which the day or the month may come first"
  return `${cause}: give the field the pattern ${patterns.join(" or ")}`
}
