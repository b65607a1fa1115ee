/** The year of a date that is written without one. */
import type { Memory } from "../notation.ts"
import { DAY, midnight } from "./calendar.ts"

/** A date that is within this many days of the last good line's, either way, has no other likely year. */
export const NEAR_DAYS = 62

export interface Years {
  /** The day, counted from 1970, that a file starts within a year from. */
  readonly firstDay: number
  /** Any date that is not a short step back is a step forward. */
  readonly longGaps: boolean
}

/** NaN where a step could be a long silence or a line from a wrong clock, which must not move the lines after it. */
const yearOf = ({ firstDay, longGaps }: Years, previous: number | undefined, month: number, day: number): number => {
  const from = previous ?? firstDay
  const year = new Date(from * DAY).getUTCFullYear()
  const dayIn = (own: number): number => Date.UTC(own, month - 1, day) / DAY
  if (previous === undefined) return dayIn(year) < from ? year + 1 : year
  if (dayIn(year) < from - NEAR_DAYS) return longGaps || dayIn(year + 1) <= from + NEAR_DAYS ? year + 1 : NaN
  const yearBefore = dayIn(year - 1)
  if (yearBefore >= from - 1) return year - 1
  if (longGaps || dayIn(year) <= from + NEAR_DAYS) return year
  if (yearBefore >= from - NEAR_DAYS) return yearBefore >= firstDay ? year - 1 : NaN
  return yearBefore < firstDay ? year : NaN
}

/** Finds the midnight of a date without a year, and remembers its day. */
export const yearFinder = (years: Years): ((memory: Memory, month: number, day: number) => number) => {
  const { firstDay } = years
  const last = { settled: undefined as unknown, date: -1, midnight: 0 }
  return (memory, month, day) => {
    const { settled } = memory
    if (settled === last.settled && month * 100 + day === last.date) return last.midnight
    const previous = settled.days?.[firstDay]
    const time = midnight(yearOf(years, previous, month, day), month, day)
    if (Number.isNaN(time)) return time
    if (time / DAY !== previous) memory.settled = { ...settled, days: { ...settled.days, [firstDay]: time / DAY } }
    Object.assign(last, { settled: memory.settled, date: month * 100 + day, midnight: time })
    return time
  }
}

export const whyNoYear = (previous: number): string =>
  `whose year is unclear, as it is over ${NEAR_DAYS} days from the last good line's date, ` +
  `${new Date(previous * DAY).toISOString().slice(0, 10)}, or before \`since\`: one of the two may have a wrong clock. ` +
  "If the log is silent for so long, say `longGaps: true`"
