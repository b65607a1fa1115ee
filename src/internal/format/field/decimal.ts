import { COMMA, isDigit, MINUS, POINT, textAt, ZERO } from "../../text/bytes.ts"
import { type ByteWriter, writeToString } from "../../text/ByteWriter.ts"
import { plural } from "../../text/escape.ts"
import { afterSign, type Bounds, boundsWording, safeBounds, signed, whyTooLarge } from "./int.ts"
import { type DecimalMark, impossible, type Scalar, unprintable } from "./shape.ts"

const MOST_PLACES = 9
const powers = Int32Array.from({ length: MOST_PLACES + 1 }, (_, exponent) => 10 ** exponent)

/** Whether the byte at `at` is a decimal mark. The file's second choice is not, in `1,234`: that may be a thousand. */
const isMark = (mark: DecimalMark, bytes: Uint8Array, start: number, at: number, end: number): boolean => {
  const byte = bytes[at]
  if (byte === (mark === "comma or point" || mark === "semicolon" ? COMMA : POINT)) return true
  if (mark === "point" || mark === "strict" || mark === "json" || (byte !== COMMA && byte !== POINT)) return false
  return end - at !== 4 || at === start || at - start > 3 || bytes[start] === ZERO
}

const whyAmbiguous = (found: string, mark: DecimalMark): string | undefined => {
  const [usual, other] = mark === "comma or point" ? ",." : ".,"
  return mark !== "point" && found.at(-4) === other && /^[+-]?[1-9]\d{0,2}.\d{3}$/.test(found)
    ? `where "${other}" may separate thousands: leave it out, or write "${usual}" for a decimal mark`
    : undefined
}

export const decimal = (places: number, bounds: Bounds): Scalar<number> => {
  const unit = powers[places] ?? impossible(`places must be an integer from 0 to ${MOST_PLACES}`)
  const { min, max } = safeBounds(bounds)
  const write = (out: ByteWriter, value: number): void => {
    const fraction = Math.abs(value) % unit
    if (value < 0) out.byte(MINUS)
    out.int((Math.abs(value) - fraction) / unit)
    if (places === 0) return
    out.byte(POINT)
    out.digits(fraction, places)
  }
  const range = boundsWording(bounds, (bound) => writeToString(write, bound))
  const expected = `a number${range} with at most ${plural(places, "decimal")}`
  return {
    kind: "scalar",
    type: "number",
    expected,
    why: (found, mark) => whyAmbiguous(found, mark) ?? whyTooLarge(found, unit),
    reader:
      (mark) =>
      ({ bytes }, start, end) => {
        const digits = afterSign(bytes, start)
        let point = end
        // Past 2^53 this may be rounded, but never back into the safe range.
        let size = 0
        for (let at = digits; at < end; at++) {
          if (isDigit(bytes[at]!)) size = size * 10 + (bytes[at]! - ZERO)
          else if (point === end) point = at
          else return undefined
        }
        const given = point < end ? end - point - 1 : 0
        if (point - digits + given <= 0 || given > places) return undefined
        if (point < end && !isMark(mark, bytes, digits, point, end)) return undefined
        size *= powers[places - given]!
        const value = signed(bytes, start, size)
        return value >= min && value <= max ? value : undefined
      },
    write: (out, value) =>
      Number.isInteger(value) && value >= min && value <= max
        ? write(out, value)
        : unprintable(value, `a whole count of 1/${unit}, for ${expected}`),
    arbitrary: (fc) => fc.bigInt(BigInt(min), BigInt(max)).map(Number)
  }
}

/** The powers of ten that a double holds exactly. */
const exactPowers = Float64Array.from({ length: 23 }, (_, exponent) => Number(`1e${exponent}`))

const isExactly = (value: number, digits: string): boolean => Number.isFinite(value) && BigInt(value) === BigInt(digits)

export const float = (bounds: Bounds): Scalar<number> => {
  const min = Math.max(bounds.min ?? -Infinity, -Number.MAX_VALUE)
  const max = Math.min(bounds.max ?? Infinity, Number.MAX_VALUE)
  const expected = `a number${boundsWording(bounds, String)}`
  if (!(min <= max)) impossible("no number lies between min and max")
  return {
    kind: "scalar",
    type: "number",
    expected,
    why: (found, mark) => whyAmbiguous(found, mark) ?? (/^[+-]?\d+…?$/.test(found) ? whyTooLarge(found) : undefined),
    reader:
      (mark) =>
      ({ bytes }, start, end) => {
        const digits = afterSign(bytes, start)
        // Past 2^53 this may be rounded, but never back into the safe range.
        let size = 0
        let at = digits
        for (; at < end && isDigit(bytes[at]!); at++) size = size * 10 + (bytes[at]! - ZERO)
        const point = at
        if (at < end && (bytes[at] === POINT || bytes[at] === COMMA)) {
          for (at++; at < end && isDigit(bytes[at]!); at++) size = size * 10 + (bytes[at]! - ZERO)
          if (!isMark(mark, bytes, digits, point, at)) return undefined
        }
        const places = at > point ? at - point - 1 : 0
        if (point - digits + places <= 0) return undefined
        if (at === end && places < exactPowers.length && size <= Number.MAX_SAFE_INTEGER) {
          // Both sides are exact, so the quotient is rounded once, as `Number` would round it.
          const value = signed(bytes, start, size) / exactPowers[places]!
          return value >= min && value <= max ? value : undefined
        }
        if (at < end && ((bytes[at]! | 0x20) !== 0x65 || !isDigit(bytes[end - 1]!))) return undefined
        const text = textAt(bytes, start, end)
        const value = Number(at > point && bytes[point] === COMMA ? text.replace(",", ".") : text)
        // A whole number written out in full is exact or an error, as everywhere.
        if (point === end && !Number.isSafeInteger(value) && !isExactly(value, text)) return undefined
        return value >= min && value <= max ? value + 0 : undefined
      },
    write: (out, value) => {
      if (typeof value !== "number" || !(value >= min && value <= max)) unprintable(value, expected)
      out.text(Math.abs(value) > Number.MAX_SAFE_INTEGER ? value.toExponential() : String(value))
    },
    arbitrary: (fc) => fc.double({ min, max, noNaN: true }).map((value) => value + 0)
  }
}
