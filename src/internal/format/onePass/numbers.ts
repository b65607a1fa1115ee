/** Numbers in their plainest spelling, converted as their digits go by. Any other is left to the field's own reader. */
import { COMMA, POINT } from "../../text/bytes.ts"
import type { Notation } from "../field/notation.ts"
import type { Scalar } from "../field/shape.ts"
import { RANGE } from "../field/time/calendar.ts"
import type { LineCode } from "./LineCode.ts"

/** A double holds any number of this many digits. */
const EXACT = 15
const powers = Float64Array.from({ length: EXACT + 1 }, (_, exponent) => 10 ** exponent)

interface Form {
  /** Of a value that counts its last place. A float has none. */
  readonly places?: number
  readonly min?: number | bigint
  readonly max?: number | bigint
  readonly isBig?: boolean
  /** The decimal mark, where the file has no say in it. */
  readonly mark?: number | undefined
  /** What the field says separates thousands, if that is the other of the two marks. */
  readonly group?: number | undefined
}

const formOf = ({ spec }: Scalar, notation: Notation): Form | undefined => {
  const { decimalMark, groupMark, name, precision = "milliseconds", style, unit } = spec
  if (name === "timestamp" && precision === "milliseconds") {
    if (style === "epoch" || style === "epochMillis")
      return { ...RANGE, places: style === "epoch" ? 3 : 0, mark: POINT }
  }
  if (!["int", "bigint", "decimal", "float"].includes(name) || /[%‰]/.test(String(unit))) return undefined
  const declared = decimalMark ?? (groupMark === "." ? "," : groupMark === "," ? "." : undefined)
  const isPlain = notation === "json" || (notation === "strict" && [declared, groupMark, unit].every((own) => !own))
  const mark = isPlain || declared === "." ? POINT : declared === "," ? COMMA : undefined
  const group = isPlain ? undefined : groupMark === "." ? POINT : groupMark === "," ? COMMA : undefined
  return { ...(name !== "float" && { places: 0 }), ...spec, isBig: name === "bigint", mark, group }
}

/**
 * Statements that read a number at `at`, and run `done` with its value if `closes` then holds; else they fall through.
 * `isComma` is whether a comma at `at` ends the cell.
 */
export const inlineNumber = (
  code: LineCode,
  scalar: Scalar,
  notation: Notation,
  { closes, isComma }: { readonly closes: string; readonly isComma: string },
  done: (value: string) => string
): string | undefined => {
  const form = formOf(scalar, notation)
  if (form === undefined || form.places! >= EXACT) return undefined
  const { group, isBig, mark, max = Infinity, min = -Infinity, places } = form
  const digits = "for (; (c = bytes[at] - 48) >>> 0 <= 9; at++) size = size * 10 + c"
  // A mark that may also separate thousands is believed only where it is the usual one, and the file has settled on it.
  const usual = notation === "semicolon" ? COMMA : POINT
  const isMark =
    mark !== undefined
      ? `c === ${mark - 48}`
      : `(c === mark - 48${notation === "delimited" ? ` || c === ${POINT - 48}` : ""})`
  const isDoubtful = mark === undefined ? `|| (given === 3 && (mark !== ${usual} || bytes[at - 4] !== mark))` : ""
  const fraction = `if (${isMark} && (c !== ${COMMA - 48} || !(${isComma}))) {
      n = ++at
      ${digits}
      given = at - n
      if (given === 0 || ${places === undefined ? `at - first > ${EXACT + 1}` : `given > ${places}`} ${isDoubtful}) break plain
    }`
  // Money and measurements have one or two decimals, for which V8's loops cost more than the digits.
  const decimal = "(c = bytes[++at] - 48) >>> 0 <= 9"
  const short = `size *= ${10 ** places!}
    if (${isMark} && (c !== ${COMMA - 48} || !(${isComma}))) {
      if (!(${decimal})) break plain
      ${places === 1 ? "size += c\nat++" : `size += c * 10\nif (${decimal}) { size += c\nat++ }`}
    }`
  const groups = `if (c === ${group! - 48} && at - first - 1 >>> 0 < 3 && bytes[first] !== 48) {
      while (bytes[at] === ${group} && !(${group === COMMA && isComma})) {
        n = ++at
        ${digits}
        if (at - n !== 3) break plain
      }
      c = bytes[at] - 48
    }`
  const scale =
    places === undefined ? `size /= ${code.bind(powers)}[given]` : `for (; given < ${places}; given++) size *= 10`
  const limits = [min > -(10 ** EXACT) && `size < ${min}`, max < 10 ** EXACT && `size > ${max}`]
  return `plain: {
    ${min < 0 ? "const isNegative = bytes[at] === 45\nif (isNegative) at++" : ""}
    const first = at
    let size = 0, given = 0
    ${digits}
    ${group === undefined ? "" : groups}
    if (at - first - 1 >>> 0 >= ${EXACT - (places ?? 0)}) break plain
    ${notation === "json" ? "if (bytes[first] === 48 && at - first > 1) break plain" : ""}
    ${places === 0 ? "" : places! <= 2 ? short : `${fraction}\n${scale}`}
    ${min < 0 ? "if (isNegative) size = 0 - size" : ""}
    if (${[...limits.filter(Boolean), `!(${closes})`].join(" || ")}) break plain
    ${done(isBig ? "BigInt(size)" : "size")}
  }`
}
