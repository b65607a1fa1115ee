/** Timestamps, dates and times of day: a way to scan a local time, a zone, and a pattern to print. */
import { type Write, writeToString } from "../../../text/ByteWriter.ts"
import { type Read, readString } from "../../../text/Text.ts"
import { type Memory, NO_MEMORY } from "../notation.ts"
import { impossible, type Scalar, type Spec, unprintable } from "../shape.ts"
import { suchThat } from "../suchThat.ts"
import { DAY, midnight, NAMED_OFFSET, NO_OFFSET, RANGE, type Scan, scanned } from "./calendar.ts"
import { epoch, EPOCHS } from "./epoch.ts"
import { scanAnyClock, scanAnyTime, scanClock, scanDate, scanIso, whyNeedsPattern } from "./iso.ts"
import { has, isDirective, isOfDate, parsePattern, splitAtClock, type Token } from "./pattern.ts"
import { digitsOf, floorDivide, type Precision } from "./precision.ts"
import { compilePrint, type PrintTime } from "./printPattern.ts"
import { compileScan } from "./scanPattern.ts"
import { whyNoYear } from "./years.ts"
import { type Disambiguation, instantsOf, UTC, type Zone, zoneNamed } from "./zone.ts"

/** A named style, or a strftime pattern. */
export type TimestampStyle = "iso" | "apache" | keyof typeof EPOCHS | (string & {})

export interface YearOptions {
  /** For a pattern without a year: a month or day, such as `"2025-12"`, within a year from which every file starts. */
  readonly since?: string
  /** With `since`: months may pass between lines, so a date far from the last one is taken to be later, and not refused. */
  readonly longGaps?: boolean
}

export interface TimestampOptions<P extends Precision = Precision> extends YearOptions {
  /** An IANA name or an offset, for times that have no offset of their own, and for printing. UTC by default. */
  readonly zone?: string
  /** Which instant to take for a local time that happens twice or never. By default it is refused. */
  readonly disambiguation?: Disambiguation
  readonly precision?: P
}

interface Description {
  readonly spec: Spec
  readonly noun: string
  /** For messages. Without it, one is printed. */
  readonly example?: string | undefined
  /** What is printed, and unless there is a `scan`, what is read. */
  readonly tokens: ReadonlyArray<Token>
  readonly scan?: Scan
  /** For the other spellings that tables may have. */
  readonly scanAny?: Scan
  readonly halves?: readonly [ReadonlyArray<Token>, ReadonlyArray<Token>] | undefined
  /** The values: from `min` to `max`, and multiples of `step`. */
  readonly span: { readonly min: number; readonly max: number; readonly step: number; readonly wording: string }
}

const EXAMPLE = Date.UTC(2026, 2, 14, 15, 9, 26)
const ALL_TIMES = { ...RANGE, step: 1, wording: "since 1970" }

const firstDayOf = (
  { longGaps, since }: YearOptions,
  { scan, tokens }: Description,
  pattern: unknown
): number | undefined => {
  const lacksYear =
    scan === undefined && tokens.some((own) => isDirective(own) && isOfDate(own)) && !has(tokens, "year")
  if (typeof (longGaps ?? true) !== "boolean") impossible("`longGaps` is true or false")
  if (!lacksYear && longGaps !== undefined) impossible("`longGaps` is for a pattern without a year")
  if (!lacksYear) return since === undefined ? undefined : impossible("`since` is for a pattern without a year")
  if (!has(tokens, "day")) impossible(`the time pattern "${String(pattern)}" needs a year, or a month and a day`)
  // A year alone would not do: files on either side of New Year start in different ones.
  const [, year, month, day = 1] = /^([1-9]\d{3})-(\d\d)(?:-(\d\d))?$/.exec(String(since)) ?? []
  const time = midnight(Number(year), Number(month), +day)
  if (!Number.isNaN(time)) return time / DAY
  return impossible(
    `the time pattern "${String(pattern)}" has no year: give \`since\`, the month in which the oldest file starts, such as "2025-12"`
  )
}

/** The instant of a local time that was written with its zone's abbreviation. */
const namedInstant = (zone: Zone, local: number, name: string): number =>
  instantsOf(zone, local).find((time) => zone.abbreviations(time).includes(name)) ?? NaN

const whyNoInstant = (zone: Zone, local: number): string | undefined => {
  if (scanned.offset === NAMED_OFFSET) {
    return zone === UTC
      ? `where "${scanned.name}" can stand for several zones: name the one with \`zone\``
      : `but ${zone.name} is not known as "${scanned.name}" at that time`
  }
  const count = scanned.offset === NO_OFFSET ? instantsOf(zone, local).length : 1
  if (count === 1) return undefined
  const fault =
    count === 0
      ? `never happens in ${zone.name}, as clocks skip it`
      : `happens twice in ${zone.name}, as clocks go back`
  return `which ${fault}: choose with \`disambiguation: "earlier"\` or \`"later"\``
}

const calendarField = (description: Description, options: TimestampOptions): Scalar => {
  const { noun, scanAny, span, spec, tokens } = description
  const { disambiguation = "reject", precision = "milliseconds" } = options
  if (!["earlier", "later", "reject"].includes(disambiguation))
    impossible('`disambiguation` must be "earlier", "later" or "reject"')
  const zone = zoneNamed(options.zone ?? "UTC")
  const digits = digitsOf(precision)
  const [perMilli, nanosEach] = [10n ** BigInt(digits - 3), 10 ** (9 - digits)]
  const firstDay = firstDayOf(options, description, spec.style)
  const years = firstDay === undefined ? undefined : { firstDay, longGaps: options.longGaps === true }
  const { max, min, step } = span
  // Code is generated when it is first needed, since a pipeline is built on every start.
  let compiled = description.scan
  let yearless: Scan | undefined
  let overGaps: Scan | undefined
  const scanner = (): Scan => (compiled ??= compileScan(tokens, { years, padded: spec.style === "apache" }))

  const instant = (local: number): number => {
    const { offset } = scanned
    if (offset === NO_OFFSET) return zone === UTC || Number.isNaN(local) ? local : zone.instant(local, disambiguation)
    if (step === DAY) return local
    return offset !== NAMED_OFFSET
      ? local - offset
      : Number.isNaN(local)
        ? NaN
        : namedInstant(zone, local, scanned.name)
  }
  const readerWith =
    (scan: Scan, memory: Memory, otherwise?: Read): Read =>
    (text, start, end) => {
      const local = scan(text.bytes, start, end, memory)
      if (scanned.end !== end) return otherwise?.(text, start, end)
      const time = instant(local)
      if (!(time >= min && time <= max) || (step > 1 && time % step !== 0)) return undefined
      return digits === 3 ? time : BigInt(time) * perMilli + BigInt(Math.floor(scanned.nanos / nanosEach))
    }
  const readAny = scanAny && readerWith(scanAny, NO_MEMORY)

  const why: Scalar["why"] = (found, notation, memory = NO_MEMORY) => {
    const tried = (scan: Scan | undefined): number | undefined =>
      readString(({ bytes }, start, end) => {
        const local = scan?.(bytes, start, end, { settled: memory.settled })
        return scanned.end === end ? local : undefined
      }, found)
    const local = tried(scanner()) ?? (notation === "strict" ? undefined : tried(scanAny))
    if (local === undefined) return scanAny === scanAnyTime ? whyNeedsPattern(found) : undefined
    if (years && Number.isNaN(local)) {
      overGaps ??= compileScan(tokens, { years: { ...years, longGaps: true } })
      if (!Number.isNaN(tried(overGaps))) return whyNoYear(memory.settled.days![years.firstDay]!)
    }
    if (Number.isNaN(local)) return description.example ? undefined : "which is not on the calendar or the clock"
    return local % step ? "which has a time of day" : whyNoInstant(zone, local)
  }

  const values = `${digits === 3 ? "" : "a bigint of "}whole ${precision} ${span.wording}`
  const printing = (part: ReadonlyArray<Token>): Pick<Scalar, "print" | "trusted" | "write"> => {
    let printTime: PrintTime | undefined
    const write: Write = (out, value) => {
      const isFine = digits > 3 && typeof value === "bigint"
      const time = isFine ? Number(floorDivide(value, perMilli)) : digits === 3 ? value : NaN
      if (!Number.isInteger(time) || time < min || time > max || (step > 1 && time % step !== 0))
        unprintable(value, values)
      printTime ??= compilePrint(part, zone, Math.max(6, digits), tokens)
      if (!printTime(out, time, isFine ? Number(value - BigInt(time) * perMilli) * nanosEach : 0)) {
        unprintable(value, "in a year that its pattern can spell: 0 to 9999, or with %y 1969 to 2068")
      }
    }
    // A pad before the first digit is left out: cells and log values do not start with a space.
    const [first] = part
    if (isDirective(first) && "ekl".includes(first.letter) && first.flag === "" && !isDirective(part[1])) {
      return printing([{ ...first, flag: "-" }, ...part.slice(1)])
    }
    const isPlain = part.every((token) => isDirective(token) || /^[\w +\-.:/]+$/.test(token))
    return isPlain ? { write } : { write, print: (value) => writeToString(write, value), trusted: true }
  }
  const printed = printing(tokens)
  const held = (time: bigint): number | bigint => (digits === 3 ? Number(time) : time)
  const example = (): string =>
    writeToString((out, time: number) => compilePrint(tokens, UTC, Math.max(6, digits), tokens)(out, time, 0), EXAMPLE)
  const where = zone === UTC ? "" : ` in ${zone.name}`
  const when = firstDay === undefined ? "" : `, from ${options.since} on`

  const arbitrary: Scalar["arbitrary"] = (fc) => {
    const between = (from: number, to: number) => fc.bigInt(BigInt(from) * perMilli, BigInt(to + 1) * perMilli - 1n)
    // Without a year, only lines of one month are sure to read back in any order.
    const first = new Date((firstDay ?? 0) * DAY)
    const month = Date.UTC(first.getUTCFullYear(), first.getUTCMonth() + 1)
    const times =
      firstDay !== undefined
        ? between(month + DAY, month + 27 * DAY)
        : fc.oneof(between(min, max), between(0, Math.min(max, EXAMPLE * 1.5)))
    const read = scalar.reader("strict")
    // What the pattern keeps of a time is what it can be asked to read back.
    const kept = (time: bigint): unknown => {
      try {
        return readString(read, writeToString(printed.write, held(step > 1 ? time - (time % BigInt(step)) : time)))
      } catch {
        return undefined
      }
    }
    return suchThat(times.map(kept), (value) => value !== undefined)
  }

  const scalar: Scalar = {
    kind: "scalar",
    spec,
    type: "token",
    expected: `${noun} like ${description.example ?? example()}${where}${when}`,
    why,
    ...(tokens.includes(" ") ? { spaces: "always" } : description.scan === scanIso && { spaces: "sometimes" }),
    readsLiterals: true,
    reader: (notation, memory = NO_MEMORY) =>
      readerWith(scanner(), memory, notation === "strict" ? undefined : readAny),
    extent: ({ bytes }, start, limit) => {
      // The year plays no part in where a time ends, and finding it here would evict the reader's.
      const scan = firstDay === undefined ? scanner() : (yearless ??= compileScan(tokens, {}))
      scan(bytes, start, limit, NO_MEMORY)
      return scanned.end
    },
    // In a log, neighbouring lines mostly share their second.
    ...(firstDay === undefined ? { cacheBits: step === DAY ? 12 : 6 } : { sequential: true }),
    ...printed,
    arbitrary
  }
  const { print: _, ...unprinted } = scalar
  const half = (part: ReadonlyArray<Token>): Scalar => ({ ...unprinted, ...printing(part) })
  const { halves } = description
  return halves ? { ...scalar, halves: [half(halves[0]), half(halves[1])] } : scalar
}

export const timestamp = (style: TimestampStyle, options: TimestampOptions): Scalar => {
  const spec: Spec = { ...options, name: "timestamp", style }
  const digits = digitsOf(options.precision)
  if (Object.hasOwn(EPOCHS, style)) {
    const local = (["zone", "disambiguation", "since", "longGaps"] as const).find((name) => options[name] !== undefined)
    if (local !== undefined) impossible(`a time since 1970 has no \`${local}\``)
    return epoch(style as keyof typeof EPOCHS, digits, spec)
  }
  const common = { spec, noun: "a time", span: ALL_TIMES }
  if (style === "iso") {
    const isUtc = (options.zone ?? "UTC") === "UTC"
    const clock = `%T.%${digits}f${isUtc ? "Z" : "%:z"}`
    const example = `2026-03-14T15:09:26${isUtc ? "Z" : ""}`
    const halves = splitAtClock(parsePattern(`%F ${clock}`))
    return calendarField(
      { ...common, example, tokens: parsePattern(`%FT${clock}`), halves, scan: scanIso, scanAny: scanAnyTime },
      options
    )
  }
  const tokens = parsePattern(style === "apache" ? "%d/%b/%Y:%T %z" : style)
  if (!has(tokens, "year") && !has(tokens, "day"))
    impossible(`the time pattern "${style}" has no date: see Field.timeOfDay`)
  if (has(tokens, "hour") && !has(tokens, "day") && !has(tokens, "day of the year"))
    impossible(`the time pattern "${style}" has the hour but not the day`)
  const example = style === "apache" ? "14/Mar/2026:15:09:26 +0000" : undefined
  return calendarField({ ...common, example, tokens, halves: splitAtClock(tokens) }, options)
}

const patternOf = (pattern: string, isDate: boolean): ReadonlyArray<Token> => {
  const tokens = parsePattern(pattern)
  const stray = tokens.filter(isDirective).find((token) => isOfDate(token) !== isDate || /z/i.test(token.letter))
  return stray
    ? impossible(`${isDate ? "a date" : "a time of day"} has no %${stray.letter}: see Field.timestamp`)
    : tokens
}

export const date = (style: string, options: YearOptions): Scalar<number> =>
  calendarField(
    {
      spec: { ...options, name: "date", style },
      noun: "a date",
      tokens: patternOf(style === "iso" ? "%F" : style, true),
      span: { ...RANGE, step: DAY, wording: "since 1970, at a midnight of UTC" },
      ...(style === "iso" && { scan: scanDate, scanAny: scanAnyTime })
    },
    options
  )

export const timeOfDay = (style: string, options: { readonly precision?: Precision }): Scalar =>
  calendarField(
    {
      spec: { ...options, name: "timeOfDay", style },
      noun: "a time of day",
      tokens: patternOf(style === "iso" ? "%T%.f" : style, false),
      span: { min: 0, max: DAY - 1, step: 1, wording: "since midnight" },
      ...(style === "iso" && { scan: scanClock, scanAny: scanAnyClock })
    },
    options
  )
