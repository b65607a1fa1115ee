/** Lengths of time, as people and programs write them. Months and years have no fixed length, and are not read. */
import { textAt } from "../../text/bytes.ts"
import type { Read } from "../../text/Text.ts"
import { withPlaces } from "./int.ts"
import { impossible, type Scalar, unprintable } from "./shape.ts"
import { digitsOf, type Precision } from "./time/precision.ts"

const NANOSECOND = 1n
const MILLISECOND = 1_000_000n
const SECOND = 1000n * MILLISECOND

const units = new Map(
  (
    [
      [NANOSECOND, "ns nano nanos nanosecond nanoseconds"],
      [1000n, "us µs μs micro micros microsecond microseconds"],
      [MILLISECOND, "ms msec milli millis millisecond milliseconds"],
      [SECOND, "s sec secs second seconds"],
      [60n * SECOND, "m min mins minute minutes"],
      [3600n * SECOND, "h hr hrs hour hours"],
      [86_400n * SECOND, "d day days"],
      [604_800n * SECOND, "w week weeks"]
    ] as const
  ).flatMap(([size, names]) => names.split(" ").map((name) => [name, size] as const))
)

const LONGEST = 100
const amount = /(\d+)(?:\.(\d+))? ?([a-zµμ]+)(?:,? (?=\d))?/y
const durationLike = /^[-+−]?P?T?\d(?:[\d.:a-zµμ]|,? (?=\d)|(?<=\d) )*/i
const clock = /^(?:(\d+) days?,? )?(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)$/
const iso = /^p(?=.)(\d+w)?(\d+d)?(?:t(?=.)([\d.]+h)?([\d.]+m)?([\d.]+s)?)?$/

/** The same length as a run of amounts and units. */
const inUnits = (text: string, bare: string): string => {
  if (/^[\d.]+$/.test(text)) return text + bare
  const [, larger, smaller] = /^(\d+):([0-5]\d(?:\.\d+)?)$/.exec(text) ?? []
  if (larger !== undefined) return { minutes: `${larger}h${smaller}m`, seconds: `${larger}m${smaller}s` }[bare] ?? ""
  const [, days = "0", hours, minutes, seconds] = clock.exec(text) ?? []
  if (hours !== undefined) return `${days}d${hours}h${minutes}m${seconds}s`
  return iso.exec(text)?.slice(1).join("") ?? text
}

/** The nanoseconds in `1h30m`, `1.5 hours`, `1:30:00` or `PT1H30M`. A bare number, and the end of `1:30`, count `bare`. */
const parseDuration = (text: string, bare = ""): bigint | undefined => {
  if (text.length > LONGEST) return undefined
  const unsigned = text.replace(/^[-+−]/, "").toLowerCase()
  const spelled = inUnits(unsigned, bare)
  let total = 0n
  let previous: bigint | undefined
  amount.lastIndex = 0
  do {
    const [, whole, fraction = "", name = ""] = amount.exec(spelled) ?? []
    const size = units.get(name)
    if (size === undefined || (previous !== undefined && size >= previous)) return undefined
    total += (BigInt(whole + fraction) * size) / 10n ** BigInt(fraction.length)
    previous = size
  } while (amount.lastIndex < spelled.length)
  return /^[-−]/.test(text) ? -total : total
}

/** An option's length of time, given in milliseconds or as text. `use` names the option. */
export const toMillis = (input: number | string, use: string): number => {
  const nanos = typeof input === "string" ? parseDuration(input.trim()) : undefined
  const millis = nanos !== undefined && nanos % MILLISECOND === 0n ? Number(nanos / MILLISECOND) : input
  if (typeof millis === "number" && Number.isSafeInteger(millis) && millis >= 0) return millis
  const found = typeof input === "string" ? JSON.stringify(input) : String(input)
  throw new TypeError(`${use} must be whole milliseconds from 0, or a duration like "5 minutes", found ${found}`)
}

const BARE_UNITS = ["nanoseconds", "microseconds", "milliseconds", "seconds", "minutes", "hours", "days"] as const

export interface DurationOptions<P extends Precision = Precision> {
  /** What a bare number counts, and the last part of `1:30`. */
  readonly unit?: (typeof BARE_UNITS)[number]
  readonly precision?: P
}

const trimmed = (count: bigint, places: number): string => withPlaces(count, places).replace(/\.?0+$/, "")

/** As Go prints one, less the parts that are zero. */
const spell = (nanos: bigint): string => {
  if (nanos < 0n) return `-${spell(-nanos)}`
  if (nanos < SECOND) return nanos === 0n ? "0s" : `${trimmed(nanos, 6)}ms`
  const minutes = nanos / (60n * SECOND)
  const rest = nanos % (60n * SECOND)
  return `${minutes >= 60n ? `${minutes / 60n}h` : ""}${minutes % 60n ? `${minutes % 60n}m` : ""}${rest ? `${trimmed(rest, 9)}s` : ""}`
}

export const spellMillis = (millis: number): string =>
  millis < 1e21 ? spell(BigInt(millis.toFixed(6).replace(".", ""))) : `${millis}ms`

export const duration = (options: DurationOptions): Scalar => {
  const { precision = "milliseconds", unit } = options
  if (unit !== undefined && !BARE_UNITS.includes(unit)) impossible(`\`unit\` must be one of ${BARE_UNITS.join(", ")}`)
  const nanosEach = 10n ** BigInt(9 - digitsOf(precision))
  const isFine = nanosEach < MILLISECOND
  const most = BigInt(Number.MAX_SAFE_INTEGER) * MILLISECOND
  const held = (nanos: bigint): number | bigint => (isFine ? nanos / nanosEach : Number(withPlaces(nanos, 6)))
  const read: Read = ({ bytes }, start, end) => {
    const nanos = end - start > LONGEST ? undefined : parseDuration(textAt(bytes, start, end), unit)
    return nanos === undefined || nanos > most || nanos < -most ? undefined : held(nanos)
  }
  const nanosOf = (value: unknown): bigint | undefined => {
    if (isFine) return typeof value === "bigint" ? value * nanosEach : undefined
    const fits = typeof value === "number" && Math.abs(value) <= Number.MAX_SAFE_INTEGER
    return fits ? BigInt(value.toFixed(6).replace(".", "")) : undefined
  }
  return {
    kind: "scalar",
    spec: { ...options, name: "duration" },
    type: "token",
    expected: `a duration like 1h30m or 01:30:00${unit === undefined ? "" : `, or a number of ${unit}`}`,
    why: (found) => {
      if (/^[+-]?[\d.]*\d$/.test(found) && unit === undefined) return "which has no unit: name one with `unit`"
      if (/^\d+:[0-5]\d$/.test(found))
        return 'which may end in minutes or in seconds: say which with `unit: "minutes"` or `"seconds"`'
      return /\d ?(?:mo|y)|^P[^T]*[MY]/i.test(found) ? "but months and years have no fixed length" : undefined
    },
    spaces: "sometimes",
    readsLiterals: true,
    reader: () => read,
    extent: (text, start, limit) => {
      const ahead = textAt(text.bytes, start, Math.min(limit, start + LONGEST))
      // Whole words and numbers are tried, so that `5 men` is not five minutes and more.
      const words = Array.from(durationLike.exec(ahead)?.[0].matchAll(/[\dA-Za-zµμ]+/g) ?? [])
      const ends = words.map(({ 0: word, index }) => start + Buffer.byteLength(ahead.slice(0, index) + word))
      return ends.findLast((end) => read(text, start, end) !== undefined) ?? -1
    },
    cacheBits: 12,
    write: (out, value) => {
      const nanos = nanosOf(value)
      const fits = nanos !== undefined && nanos <= most && nanos >= -most
      out.text(fits ? spell(nanos) : unprintable(value, `a ${isFine ? "bigint" : "number"} of ${precision}`))
    },
    arbitrary: (fc) => fc.bigInt(-(10n ** 15n), 10n ** 15n).map(held)
  }
}
