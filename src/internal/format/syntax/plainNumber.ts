import type { DecimalMark, Scalar } from "../field/shape.ts"
import { MINUS, POINT, skipDigits, ZERO } from "../../text/bytes.ts"
import type { Read } from "../../text/Text.ts"

const LONGEST_EXPONENT = 400

/** Where `100.0` or `10.5000` ends without its surplus zeros; `end` for anything else, and for `1.000`. */
const significantEnd = (bytes: Uint8Array, start: number, end: number): number => {
  const digits = bytes[start] === MINUS ? start + 1 : start
  const point = skipDigits(bytes, digits)
  if (point === digits || bytes[point] !== POINT || end - point < 2 || end - point === 4) return end
  if (skipDigits(bytes, point + 1) < end) return end
  let at = end
  while (bytes[at - 1] === ZERO) at--
  return at === point + 1 ? point : at
}

/** The scalar's reader. Whole columns from a data frame or database have surplus zeros, which need no respelling. */
export const exportedReader = (scalar: Scalar, mark: DecimalMark): Read => {
  const read = scalar.reader(mark)
  if (scalar.type !== "int" && scalar.type !== "number") return read
  return (text, start, end) => read(text, start, end) ?? read(text, start, significantEnd(text.bytes, start, end))
}

/** `1.50e1` as `15`: the same value exactly, in the plain form that fields read. */
export const plainNumber = (literal: string): string | undefined => {
  const [, sign, whole, fraction = "", exponent = "0"] = /^(-?)(\d+)(?:\.(\d+))?(?:e(.+))?$/i.exec(literal)!
  const shift = Number(exponent)
  if (Math.abs(shift) > LONGEST_EXPONENT) return undefined
  const zeros = "0".repeat(Math.abs(shift))
  const digits = shift < 0 ? zeros + whole + fraction : whole + fraction + zeros
  const point = whole!.length + Math.max(shift, 0)
  let end = digits.length
  while (end > point && digits[end - 1] === "0") end--
  return sign + digits.slice(0, point) + (end > point ? `.${digits.slice(point, end)}` : "")
}
