import type { DecimalMark, Scalar } from "../field/shape.ts"
import { PLUS, POINT, ZERO } from "../text/bytes.ts"
import type { Read } from "../text/Text.ts"

const LONGEST_EXPONENT = 400

/** The scalar's reader. An integer may end in `.0`, as whole columns from a data frame do, and needs no respelling. */
export const exportedReader = (scalar: Scalar, mark: DecimalMark): Read => {
  const read = scalar.reader(mark)
  if (scalar.type !== "int") return read
  return (text, start, end) => {
    const { bytes } = text
    const isPadded = end - start > 2 && bytes[end - 2] === POINT && bytes[end - 1] === ZERO && bytes[start] !== PLUS
    return read(text, start, isPadded ? end - 2 : end)
  }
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
