const LONGEST_EXPONENT = 400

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
