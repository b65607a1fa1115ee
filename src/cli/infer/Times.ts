/** The fields that have read every time of a column so far. */
import { cached } from "../../internal/format/field/cached.ts"
import { duration } from "../../internal/format/field/duration.ts"
import type { Notation } from "../../internal/format/field/notation.ts"
import { DAY, MINUTE, NO_OFFSET, scanned } from "../../internal/format/field/time/calendar.ts"
import { date, timeOfDay, timestamp } from "../../internal/format/field/time/timestamp.ts"
import { listed } from "../../internal/text/escape.ts"
import type { Read, Text } from "../../internal/text/Text.ts"
import { call, example, type FieldCode, type Options, TEXT } from "./code.ts"
import { lacksYear } from "./timeForms.ts"
import { LEAP_YEAR, YearlessDates } from "./YearlessDates.ts"

export type Kind = "date" | "timestamp" | "timeOfDay" | "duration"

const YEAR = 365 * DAY

const readerOf = (kind: Kind, style: string, notation: Notation): Read => {
  if (kind === "duration") return cached(duration({}).reader(notation), 12)
  if (kind === "timeOfDay") return timeOfDay(style, {}).reader(notation)
  if (kind === "date") return cached(date(style, {}).reader(notation), 10)
  return timestamp(style, lacksYear(style) ? { since: `${LEAP_YEAR}-01` } : {}).reader(notation)
}

class Candidate {
  latest = -Infinity
  /** The offset that all have had, or NaN. */
  offset: number | undefined
  readonly kind: Kind
  readonly style: string
  readonly dates: YearlessDates | undefined
  private readonly read: Read

  constructor(kind: Kind, style: string, notation: Notation) {
    this.kind = kind
    this.style = style
    this.read = readerOf(kind, style, notation)
    this.dates = lacksYear(style) ? new YearlessDates() : undefined
  }

  see(text: Text, start: number, end: number): boolean {
    scanned.offset = NO_OFFSET
    const time = this.read(text, start, end)
    if (typeof time !== "number") return false
    if (scanned.offset !== this.offset) this.offset = this.offset === undefined ? scanned.offset : NaN
    if (time > this.latest) this.latest = time
    this.dates?.see(time)
    return true
  }

  get zone(): string | undefined {
    const { offset = 0 } = this
    if (!offset || offset === NO_OFFSET) return undefined
    const minutes = Math.abs(offset) / MINUTE
    const two = (count: number): string => String(Math.floor(count)).padStart(2, "0")
    return `${offset < 0 ? "-" : "+"}${two(minutes / 60)}:${two(minutes % 60)}`
  }
}

export const precisionOf = (digits: number): string | undefined =>
  digits > 6 ? "nanoseconds" : digits > 3 ? "microseconds" : undefined

/** A bigint compares with a number, so nothing else would show that the unit is not the usual one. */
export const fineness = (precision: string | undefined): string | undefined =>
  precision &&
  `A bigint of ${precision}, so a minute is 60_000_000${precision === "nanoseconds" ? "_000" : ""}n.
Remove \`precision\` for milliseconds, which windows, deadlines and order take.`

export interface TimeCode extends FieldCode {
  readonly options?: Options
}

export class Times {
  /** The most digits that a second's fraction has had. */
  private digits = 0
  /** Some digit past the milliseconds is not a zero. */
  private isFine = false
  private candidates: Array<Candidate>
  /** It reads whatever the candidates do, but slowly, so it is tried only once they fail. */
  private spare: Candidate | undefined
  private readonly sample: string

  /** Of those that read every cell, the first kind is taken, and only if one style of it is left. */
  constructor(choices: ReadonlyArray<readonly [Kind, string]>, notation: Notation, sample: string, spare?: string) {
    this.spare = spare === undefined ? undefined : new Candidate("timestamp", spare, notation)
    this.candidates = choices.map(([kind, style]) => new Candidate(kind, style, notation))
    this.sample = sample
  }

  /** False if no candidate reads it. */
  see(text: Text, start: number, end: number): boolean {
    const { candidates } = this
    let failed: Array<Candidate> | undefined
    for (const candidate of candidates) if (!candidate.see(text, start, end)) (failed ??= []).push(candidate)
    if (failed === undefined) return true
    if (failed.length < candidates.length) {
      this.candidates = candidates.filter((own) => !failed.includes(own))
      return true
    }
    const { spare } = this
    if (spare === undefined) return false
    spare.offset = candidates[0]?.offset
    this.candidates = [spare]
    this.spare = undefined
    return spare.see(text, start, end)
  }

  /** Notes how fine a time is. */
  measure(time: string): void {
    const fraction = /(?::\d\d|[T_ -]\d{6}|[T_ -]\d\d\.\d\d\.\d\d|^\d{10})[.,](\d+)/.exec(time)?.[1] ?? ""
    this.digits = Math.max(this.digits, fraction.length)
    this.isFine ||= /[1-9]/.test(fraction.slice(3))
  }

  get hasUnevenDates(): boolean {
    return this.candidates.some(({ dates }) => dates?.isUneven)
  }

  /** A date would drop a time of day, and its offset. */
  dropDates(): void {
    this.candidates = this.candidates.filter(({ kind }) => kind !== "date")
  }

  /** `saved` is when the file was last written. */
  field(saved: number): TimeCode | undefined {
    const all = this.candidates.filter(({ kind }) => kind === this.candidates[0]!.kind)
    if (all.length === 0 || this.digits > 9) return undefined
    // Two digits do not say the century, and are seldom a year that is yet to come if they can be a day.
    const isLikely = ({ latest, style }: Candidate): boolean =>
      !style.includes("%y") || latest < saved + (style.startsWith("%y") ? 1 : 10) * YEAR
    const likely = all.filter(isLikely)
    if (likely.length === 1) return this.code(likely[0]!, saved)
    const choices = listed(
      (likely.length > 0 ? likely : all).map((own) => this.code(own, saved).code),
      "or"
    )
    const doubt =
      likely.length > 0 ? "can be read in more than one order.\nChoose" : "lacks its century.\nFor 1969 to 2068:"
    return { ...TEXT, comment: `${example(this.sample)} ${doubt} ${choices}.` }
  }

  private code(candidate: Candidate, saved: number): TimeCode {
    const { kind, offset, style, zone } = candidate
    const precision = kind === "duration" || !this.isFine ? undefined : precisionOf(this.digits)
    const { longGaps, since } = candidate.dates?.options(saved) ?? {}
    const pattern = style === "iso" ? undefined : this.digits > 0 ? style : style.replace("%.f", "")
    const isLocal = kind === "timestamp" && offset === NO_OFFSET && !style.startsWith("epoch")
    const comments = [
      since && "The times have no year. `since` is from the file's date: each file must start within a year from it.",
      longGaps && "Months pass between some lines. With `longGaps`, a date far from the last is taken to be later.",
      isLocal && 'The times have no offset, and are read as UTC. If they are local, add a zone: "Europe/Berlin", say.',
      Number.isNaN(offset) && "The offsets vary. Each time is held as its instant, and printed in UTC.",
      fineness(precision)
    ]
    // A zone would also be taken for the times that have no offset, but here all have one.
    const options = { since, longGaps, zone, precision }
    return {
      code: call(`Field.${kind}`, pattern, { ...options, zone: pattern === undefined ? zone : undefined }),
      noun: kind === "timestamp" ? "time" : kind,
      comment: comments.filter(Boolean).join("\n") || undefined,
      printed: pattern && call(`Field.${kind}`, { zone, precision }),
      options
    }
  }
}
