/** Follows a log's dates without a year, to find the year in which it starts. */
import { DAY } from "../../internal/format/field/time/calendar.ts"
import { NEAR_DAYS } from "../../internal/format/field/time/years.ts"

/** The dates are read as if in this year, which has a 29 February. */
export const LEAP_YEAR = 2000
const FIRST_DAY = Date.UTC(LEAP_YEAR, 0) / DAY
const [LEAP_DAY, YEAR] = [59, 366]
/** Lines that leap away and come back within this many of their own days are from a wrong clock. */
const LONGEST_STRAY = 7

/** Days are counted from the start of the first line's year, with 366 to each. */
interface Position {
  readonly day: number
  /** The latest 29 February. */
  readonly leapDay: number | undefined
  readonly hasGaps: boolean
}

const inYear = (day: number): number => ((day % YEAR) + YEAR) % YEAR
const newYears = (day: number): number => Math.floor(day / YEAR)
const dateOf = (day: number): Date => new Date((FIRST_DAY + inYear(day)) * DAY)
/** The shortest step, forward or back, from a day to a date. */
const step = (from: number, date: number): number => inYear(date - from + YEAR / 2) - YEAR / 2

export class YearlessDates {
  private first = 0
  private now: Position | undefined
  /** The latest long step, while it may yet turn out to be a stray. */
  private leap: { readonly from: Position; readonly to: number } | undefined
  private hasStrays = false

  see(time: number): void {
    const date = Math.floor(time / DAY) - FIRST_DAY
    const { leap, now = { day: (this.first = date), leapDay: undefined, hasGaps: false } } = this
    if (this.now !== undefined && inYear(now.day) === date) return
    const distance = ({ day }: Position): number => Math.abs(step(day, date))
    const isBack = leap !== undefined && distance(leap.from) <= Math.min(LONGEST_STRAY, distance(now))
    const from = isBack ? leap.from : now
    const near = from.day + step(from.day, date)
    const isLeap = distance(from) > NEAR_DAYS || near < -1
    const day = isLeap ? from.day + inYear(date - from.day) : near
    this.hasStrays ||= isBack
    if (isLeap) this.leap = { from, to: day }
    else if (isBack || (leap && day > leap.to + LONGEST_STRAY)) this.leap = undefined
    this.now = { day, leapDay: date === LEAP_DAY ? day : from.leapDay, hasGaps: from.hasGaps || isLeap }
  }

  /** The log ends no later than it was saved. Half a year before its start leaves room for older and newer files. */
  options(saved: number): { since: string; longGaps: true | undefined } {
    const { leap } = this
    // A host without a clock starts at New Year, in its own zone.
    const endsInStray = leap !== undefined && inYear(leap.to + 1) <= 1
    const { day, hasGaps, leapDay } = endsInStray ? leap.from : this.now!
    let year = new Date(saved + DAY).getUTCFullYear()
    if (dateOf(day).setUTCFullYear(year) > saved + DAY) year--
    year -= newYears(day)
    if (leapDay !== undefined) year -= (year + newYears(leapDay)) % 4
    return {
      since: new Date(Date.UTC(year, dateOf(this.first).getUTCMonth() - 6)).toISOString().slice(0, 7),
      longGaps: (hasGaps && !this.hasStrays && !endsInStray) || undefined
    }
  }

  /** Whether a run may refuse some of the dates. */
  get isUneven(): boolean {
    return this.hasStrays || this.now?.hasGaps === true
  }
}
