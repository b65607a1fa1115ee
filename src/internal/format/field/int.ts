import { isDigit, MINUS, PLUS, POINT, skipDigits, textAt, ZERO } from "../../text/bytes.ts"
import { plural } from "../../text/escape.ts"
import type { Text } from "../../text/Text.ts"
import { type NumberStyle, numeral } from "./numeral.ts"
import { impossible, type Scalar, unprintable } from "./shape.ts"

export interface Bounds<N = number> {
  readonly min?: N
  readonly max?: N
}

/** " from 1 to 20", " of at least 1", or nothing. */
export const boundsWording = <N extends number | bigint>({ min, max }: Bounds<N>, show: (n: N) => string): string => {
  if (min === undefined) return max === undefined ? "" : ` of at most ${show(max)}`
  if (max === undefined) return ` of at least ${show(min)}`
  return min <= max ? ` from ${show(min)} to ${show(max)}` : impossible(`min ${show(min)} is above max ${show(max)}`)
}

export const safeBounds = (bounds: Bounds): Required<Bounds> => {
  const { min = Number.MIN_SAFE_INTEGER, max = Number.MAX_SAFE_INTEGER } = bounds
  if (!Number.isSafeInteger(min) || !Number.isSafeInteger(max)) impossible("min and max must be safe integers")
  return { min, max }
}

export const TOO_LARGE = "which is too large to hold exactly"

/** Explains a number that would pass the safe range as a count of `1 / unit`. */
export const whyTooLarge = (found: string, unit = 1): string | undefined =>
  Math.abs(Number(found)) * unit > Number.MAX_SAFE_INTEGER ? TOO_LARGE : undefined

// Signs are too random for a branch to be predicted, so these two add up comparisons instead.

export const afterSign = (bytes: Uint8Array, start: number): number =>
  start + +(bytes[start] === MINUS) + +(bytes[start] === PLUS)

/** The size with the sign at `start`, and never -0. */
export const signed = (bytes: Uint8Array, start: number, size: number): number =>
  size === 0 ? 0 : size * (1 - 2 * +(bytes[start] === MINUS))

/**
 * The natural number that the digits spell, or -1 if anything else is among them. Past 2^53 the result may be
 * rounded, but never back into the safe range.
 */
export const naturalAt = (bytes: Uint8Array, start: number, end: number): number => {
  let small = 0
  let at = start
  // Nine digits fit 32-bit arithmetic, and the result stays unboxed.
  for (const stop = Math.min(end, start + 9); at < stop; at++) {
    const digit = bytes[at]! - ZERO
    if (digit >>> 0 > 9) return -1
    small = (small * 10 + digit) | 0
  }
  return at === end ? small : longNatural(bytes, at, end, small)
}

const longNatural = (bytes: Uint8Array, start: number, end: number, leading: number): number => {
  let value = leading
  for (let at = start; at < end; at++) {
    if (!isDigit(bytes[at]!)) return -1
    value = value * 10 + (bytes[at]! - ZERO)
  }
  return value
}

const extent = ({ bytes }: Text, start: number, limit: number): number => {
  const digits = afterSign(bytes, start)
  const end = Math.min(limit, skipDigits(bytes, digits))
  return end > digits ? end : -1
}

/** A point belongs to the number only if a digit follows: it may end a sentence. */
export const decimalEnd = ({ bytes }: Text, start: number, limit: number): number => {
  const digits = afterSign(bytes, start)
  const point = skipDigits(bytes, digits)
  const hasFraction = point + 1 < limit && bytes[point] === POINT && isDigit(bytes[point + 1]!)
  const end = Math.min(limit, hasFraction ? skipDigits(bytes, point + 1) : point)
  return end > digits ? end : -1
}

/** A count of `10 ** -places` as a decimal. */
export const withPlaces = (count: bigint, places: number): string => {
  const digits = String(count < 0n ? -count : count).padStart(places + 1, "0")
  const point = digits.length - places
  return `${count < 0n ? "-" : ""}${digits.slice(0, point)}${places > 0 ? "." : ""}${digits.slice(point)}`
}

export const int = (bounds: Bounds & NumberStyle): Scalar<number> => {
  const { min, max } = safeBounds(bounds)
  const expected = `an integer${boundsWording(bounds, String)}`
  return numeral(
    {
      spec: { ...bounds, name: "int", min, max },
      places: 0,
      extent,
      type: "int",
      expected,
      why: (found) => whyTooLarge(found),
      reader: (_, otherwise) => (text, start, end) => {
        const { bytes } = text
        const digits = afterSign(bytes, start)
        if (digits >= end) return undefined
        const size = naturalAt(bytes, digits, end)
        const value = signed(bytes, start, size)
        return size >= 0 && value >= min && value <= max ? value : otherwise(text, start, end)
      },
      write: (out, value) =>
        Number.isInteger(value) && value >= min && value <= max ? out.int(value) : unprintable(value, expected),
      arbitrary: (fc) => fc.bigInt(BigInt(min), BigInt(max)).map(Number)
    },
    bounds
  )
}

/** Longer numbers take more than linear time to convert. */
export const MOST_DIGITS = 10_000

/** A double holds this many digits exactly. Two of them make a long ID several times faster than its text would. */
const HALF = 15
const HALF_UNIT = 10n ** BigInt(HALF)

const bigNatural = (bytes: Uint8Array, start: number, end: number): bigint => {
  const middle = Math.max(start, end - HALF)
  return BigInt(naturalAt(bytes, start, middle)) * HALF_UNIT + BigInt(naturalAt(bytes, middle, end))
}

export interface BigintOptions extends Bounds<bigint>, NumberStyle {
  /** Makes it a decimal, held as a whole count of its last place. */
  readonly places?: number
}

const MOST_PLACES = 100

export const bigint = (options: BigintOptions): Scalar<bigint> => {
  const { min, max, places = 0 } = options
  if (!Number.isInteger(places) || places < 0 || places > MOST_PLACES) {
    impossible(`places must be an integer from 0 to ${MOST_PLACES}`)
  }
  const range = boundsWording(options, (bound) => withPlaces(bound, places))
  const noun = places === 0 ? `an integer${range}` : `a number${range} with at most ${plural(places, "decimal")}`
  const expected = `${noun} (up to ${MOST_DIGITS} digits)`
  const fits = (value: bigint): boolean => (min === undefined || value >= min) && (max === undefined || value <= max)
  return numeral(
    {
      spec: { ...options, name: "bigint" },
      places,
      extent: places === 0 ? extent : decimalEnd,
      why: () => undefined,
      type: places === 0 ? "bigint" : "number",
      expected,
      reader: (isMark, otherwise) => (text, start, end) => {
        const { bytes } = text
        const digits = afterSign(bytes, start)
        const point = Math.min(end, skipDigits(bytes, digits))
        const given = Math.max(0, end - point - 1)
        const hasFraction = places > 0 && isMark(bytes, digits, point, end) && skipDigits(bytes, point + 1) >= end
        if (point - digits + given <= 0 || given > places || (point < end && !hasFraction)) {
          return otherwise(text, start, end)
        }
        if (point - digits + places > MOST_DIGITS) return undefined
        if (places === 0 && end - digits <= 2 * HALF) {
          const size = bigNatural(bytes, digits, end)
          const value = bytes[start] === MINUS ? -size : size
          return fits(value) ? value : undefined
        }
        const fraction = places === 0 ? "" : textAt(bytes, end - given, end).padEnd(places, "0")
        const value = BigInt(textAt(bytes, start, point) + fraction)
        return fits(value) ? value : undefined
      },
      write: (out, value) => {
        const text = typeof value === "bigint" && fits(value) ? withPlaces(value, places) : unprintable(value, expected)
        const digits = text.length - Number(value < 0n) - Number(places > 0)
        out.text(digits <= MOST_DIGITS ? text : unprintable(value, expected))
      },
      arbitrary: (fc) => fc.bigInt(min ?? (max ?? 0n) - 2n ** 80n, max ?? (min ?? 0n) + 2n ** 80n)
    },
    options
  )
}
