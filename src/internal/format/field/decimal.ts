import { COMMA, isDigit, MINUS, POINT, skipDigits, textAt, ZERO } from "../../text/bytes.ts"
import { type ByteWriter, type Write, writeToString } from "../../text/ByteWriter.ts"
import { listed, plural } from "../../text/escape.ts"
import type { Read, Text } from "../../text/Text.ts"
import { afterSign, type Bounds, boundsWording, decimalEnd, safeBounds, signed, whyTooLarge } from "./int.ts"
import { type IsMark, type NumberStyle, numeral } from "./numeral.ts"
import { impossible, type Scalar, unprintable } from "./shape.ts"

const MOST_PLACES = 9
const powers = Int32Array.from({ length: MOST_PLACES + 1 }, (_, exponent) => 10 ** exponent)

const floatEnd = (text: Text, start: number, limit: number): number => {
  const { bytes } = text
  const end = decimalEnd(text, start, limit)
  if (end < 0 || (bytes[end]! | 0x20) !== 0x65) return end
  const exponent = afterSign(bytes, end + 1)
  return exponent < limit && isDigit(bytes[exponent]!) ? Math.min(limit, skipDigits(bytes, exponent)) : end
}

export const decimal = (places: number, bounds: Bounds & NumberStyle): Scalar<number> => {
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
  return numeral(
    {
      spec: { ...bounds, name: "decimal", places, min, max },
      places,
      extent: decimalEnd,
      type: "number",
      expected,
      why: (found) => whyTooLarge(found, unit),
      reader: (isMark, otherwise) => (text, start, end) => {
        const { bytes } = text
        const digits = afterSign(bytes, start)
        let point = end
        // Past 2^53 this may be rounded, but never back into the safe range.
        let size = 0
        for (let at = digits; at < end; at++) {
          if (isDigit(bytes[at]!)) size = size * 10 + (bytes[at]! - ZERO)
          else if (point === end) point = at
          else return otherwise(text, start, end)
        }
        const given = point < end ? end - point - 1 : 0
        if (point - digits + given <= 0 || given > places) return otherwise(text, start, end)
        if (point < end && !isMark(bytes, digits, point, end)) return otherwise(text, start, end)
        size *= powers[places - given]!
        const value = signed(bytes, start, size)
        return value >= min && value <= max ? value : undefined
      },
      write: (out, value) =>
        Number.isInteger(value) && value >= min && value <= max
          ? write(out, value)
          : unprintable(value, `a whole count of 1/${unit}, for ${expected}`),
      arbitrary: (fc) => fc.bigInt(BigInt(min), BigInt(max)).map(Number)
    },
    bounds
  )
}

/** The powers of ten that a double holds exactly. */
const exactPowers = Float64Array.from({ length: 23 }, (_, exponent) => Number(`1e${exponent}`))

const isExactly = (value: number, digits: string): boolean => Number.isFinite(value) && BigInt(value) === BigInt(digits)

export interface FloatOptions extends Bounds, NumberStyle {
  /** Also reads and prints `NaN`, and `Infinity` where the bounds allow it. */
  readonly nonFinite?: boolean
}

const nonFiniteWords = /^(?:[+-]?(nan)|\+?(inf|infinity|∞)|[-−](?:inf|infinity|∞))$/i

const nonFiniteValue = (word: string): number | undefined => {
  const [whole, nan, positive] = nonFiniteWords.exec(word) ?? []
  return whole === undefined ? undefined : nan ? NaN : positive ? Infinity : -Infinity
}

export const float = (options: FloatOptions): Scalar<number> => {
  const { nonFinite = false } = options
  const min = Math.max(options.min ?? -Infinity, -Number.MAX_VALUE)
  const max = Math.min(options.max ?? Infinity, Number.MAX_VALUE)
  const isBounded = (value: number): boolean => value < (options.min ?? value) || value > (options.max ?? value)
  const specials = nonFinite ? [NaN, Infinity, -Infinity].filter((value) => !isBounded(value)) : []
  const expected = listed([`a number${boundsWording(options, String)}`, ...specials.map(String)], "or")
  if (!(min <= max)) impossible("no number lies between min and max")
  const write: Write<number> = (out, value) => {
    if (typeof value !== "number" || !((value >= min && value <= max) || specials.includes(value))) {
      unprintable(value, expected)
    }
    out.text(Math.abs(value) > Number.MAX_SAFE_INTEGER ? value.toExponential() : String(value))
  }
  const orSpecial =
    (read: Read<number>): Read<number> =>
    (text, start, end) => {
      const value = end - start <= 12 ? nonFiniteValue(textAt(text.bytes, start, end)) : undefined
      return value === undefined ? read(text, start, end) : specials.includes(value) ? value : undefined
    }
  const converted = (cell: string, isWhole: boolean): number | undefined => {
    const value = Number(cell.replace(",", "."))
    // A whole number written out in full is exact or an error, as everywhere.
    if (isWhole && !Number.isSafeInteger(value) && !isExactly(value, cell)) return undefined
    return value >= min && value <= max ? value + 0 : undefined
  }
  const reader = (isMark: IsMark, respelled: Read<number>): Read<number> => {
    const otherwise = nonFinite ? orSpecial(respelled) : respelled
    /** With an exponent, or many digits, or in another spelling. Apart, so that V8 inlines the usual case. */
    const unusual: Read<number> = (text, start, end) => {
      const { bytes } = text
      const digits = afterSign(bytes, start)
      const point = Math.min(end, skipDigits(bytes, digits))
      const hasMark = point < end && (bytes[point] === POINT || bytes[point] === COMMA)
      const at = hasMark ? Math.min(end, skipDigits(bytes, point + 1)) : point
      const isNumber =
        at - digits > Number(hasMark) &&
        (!hasMark || isMark(bytes, digits, point, at)) &&
        (at === end || ((bytes[at]! | 0x20) === 0x65 && isDigit(bytes[end - 1]!)))
      return isNumber ? converted(textAt(bytes, start, end), point === end) : otherwise(text, start, end)
    }
    return (text, start, end) => {
      const { bytes } = text
      const digits = afterSign(bytes, start)
      let point = end
      let size = 0
      for (let at = digits; at < end; at++) {
        if (isDigit(bytes[at]!)) size = size * 10 + (bytes[at]! - ZERO)
        else if (point === end) point = at
        else return unusual(text, start, end)
      }
      const places = point < end ? end - point - 1 : 0
      const isExact = point - digits + places > 0 && places < exactPowers.length && size <= Number.MAX_SAFE_INTEGER
      if (!isExact || (point < end && !isMark(bytes, digits, point, end))) {
        return unusual(text, start, end)
      }
      // Both sides are exact, so the quotient is rounded once, as `Number` would round it.
      const value = signed(bytes, start, size) / exactPowers[places]!
      return value >= min && value <= max ? value : undefined
    }
  }
  return numeral<number>(
    {
      spec: { ...options, name: "float", min, max },
      places: undefined,
      type: "number",
      expected,
      why: (found) => {
        if (!nonFinite && nonFiniteWords.test(found)) return "which is read only with `nonFinite: true`"
        return /^[+-]?\d+$/.test(found) ? whyTooLarge(found) : undefined
      },
      reader,
      write,
      ...(nonFinite
        ? { writeJson: (out, value) => (specials.includes(value) ? out.text(`"${value}"`) : write(out, value)) }
        : { extent: floatEnd }),
      arbitrary: (fc) =>
        fc.oneof(
          fc.double({ min, max, noNaN: true }).map((value) => value + 0),
          ...specials.map((own) => fc.constant(own))
        )
    },
    options
  )
}
