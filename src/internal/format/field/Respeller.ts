import { COMMA, isDigit, MINUS, PLUS, POINT, skipDigits, SPACE, textAt, ZERO } from "../../text/bytes.ts"
import { Text } from "../../text/Text.ts"
import type { Mark, Notation } from "./notation.ts"

/** What a field says of its numbers' spelling. */
export interface Declared {
  readonly mark: Mark | undefined
  readonly groupByte: number
  /** The longest first, so that `US$` is not taken for `$`. */
  readonly units: ReadonlyArray<string>
  /** Beside `12.5%`, a bare `0.125` may be the same number. */
  readonly needsUnit: boolean
}

export const opposite = (mark: Mark): Mark => (mark === "." ? "," : ".")

/** Whether the separator at `at` could as well be followed by thousands: `1,234`, but not `0,234` or `1234,567`. */
export const mayGroup = (bytes: Uint8Array, start: number, at: number, end: number): boolean =>
  end - at === 4 && at > start && at - start <= 3 && bytes[start] !== ZERO

const LONGEST_AFFIX = 40
const LONGEST_WIDE = 200
const LONGEST_EXPONENT = 400
const blanks = /[ \xa0\u2009\u202f]/g
/** What may stand around the digits, `#`, and whether it makes them negative. */
const signs = new Map([
  ...["#", "+#", "#+"].map((form) => [form, false] as const),
  ...["-#", "−#", "–#", "#-", "#−", "(#)"].map((form) => [form, true] as const)
])

/** The byte length of what may separate thousands at `at`, or 0. */
const groupMarkAt = (bytes: Uint8Array, at: number, declared: number): number => {
  const byte = bytes[at]
  if (byte === COMMA || byte === POINT || byte === SPACE || byte === 0x27 || byte === declared) return 1
  if (byte === 0xc2) return bytes[at + 1] === 0xa0 ? 2 : 0
  const last = byte === 0xe2 && bytes[at + 1] === 0x80 ? bytes[at + 2] : 0
  // A thin space, a narrow no-break space and a typographic apostrophe.
  return last === 0x89 || last === 0xaf || last === 0x99 ? 3 : 0
}

/** `-1.50e1` as `-15`: the same value exactly. */
const withoutExponent = (literal: string): string | undefined => {
  const [, sign, whole, fraction = "", exponent] = /^(-?)(\d*)(?:\.(\d*))?e([+-]?\d+)$/i.exec(literal) ?? []
  const shift = Number(exponent)
  if (!(Math.abs(shift) <= LONGEST_EXPONENT)) return undefined
  const zeros = "0".repeat(Math.abs(shift))
  const digits = shift < 0 ? zeros + whole + fraction : whole + fraction + zeros
  const point = whole!.length + Math.max(shift, 0)
  let end = digits.length
  while (end > point && digits[end - 1] === "0") end--
  return `${sign}0${digits.slice(0, point)}${end > point ? `.${digits.slice(point, end)}` : ""}`
}

/** Rewrites one field's cells in the plain spelling. Its parts are reused, since whole columns pass through it. */
export class Respeller {
  /** The plain spelling of the last cell. */
  text = new Text(64)
  length = 0
  /** The decimal mark that it had, or that its grouping implies. */
  mark: Mark | undefined = undefined
  /** It was refused because this may be either a decimal mark or a thousands separator. */
  ambiguous: Mark | undefined = undefined
  /** Its mark may have been either, and was believed because it is the usual one. */
  isBelieved = false
  private readonly style: Declared
  private readonly notation: Notation
  private readonly places: number | undefined
  private readonly isWhole: boolean

  constructor(places: number | undefined, isWhole: boolean, style: Declared, notation: Notation) {
    this.style = style
    this.notation = notation
    this.places = places
    this.isWhole = isWhole
  }

  rewrite(bytes: Buffer, start: number, end: number): boolean {
    this.mark = this.ambiguous = undefined
    this.isBelieved = false
    let first = start
    let last = end
    while (first < end && !isDigit(bytes[first]!)) first++
    if (first === end) return end - start <= LONGEST_WIDE && this.rewriteWide(textAt(bytes, start, end))
    while (!isDigit(bytes[last - 1]!)) last--
    let isNegative: boolean | undefined = first > start
    if (last < end || first > start + Number(bytes[start] === MINUS) || this.style.needsUnit) {
      if (first - start + end - last > LONGEST_AFFIX) return false
      const written = `${textAt(bytes, start, first)}#${textAt(bytes, last, end)}`
      const unit = this.style.units.find((own) => written.includes(own))
      if (unit === undefined && this.style.needsUnit && /[1-9]/.test(textAt(bytes, first, last))) return false
      let around = unit === undefined ? written : written.replace(unit, " ")
      // The point of `Rs.5` is no decimal mark.
      if (/[.,]#/.test(around) && !/\p{L}.#/u.test(written)) [first, around] = [first - 1, around.replace(/.#/, "#")]
      if (/#[.,]/.test(around)) [last, around] = [last + 1, around.replace(/#./, "#")]
      isNegative = signs.get(around.replace(blanks, ""))
      if (isNegative === undefined) return false
    }
    if (this.text.bytes.length < end - start + 2) this.text = new Text(end - start)
    this.text.bytes[0] = MINUS
    this.length = Number(isNegative)
    let exponent = first
    while (exponent < last && (bytes[exponent]! | 0x20) !== 0x65) exponent++
    if (!this.digits(bytes, first, exponent, exponent === last)) return false
    return exponent === last || this.scale(bytes, exponent, last)
  }

  /** East Asian keyboards type full-width digits and signs. */
  private rewriteWide(cell: string): boolean {
    if (!/[０-９]/.test(cell)) return false
    const bytes = Buffer.from(cell.replace(/[！-～]/g, (wide) => wide.normalize("NFKC")))
    return this.rewrite(bytes, 0, bytes.length)
  }

  private digits(bytes: Buffer, start: number, end: number, mayBeGrouped: boolean): boolean {
    const point = this.findMark(bytes, start, end, mayBeGrouped)
    if (point < 0 || !this.whole(bytes, start, point)) return false
    let stop = end
    for (let at = point + 1; at < end; at++) if (!isDigit(bytes[at]!)) return false
    if (this.places !== undefined) while (stop > point + 1 && bytes[stop - 1] === ZERO) stop--
    const to = this.text.bytes
    if (point === start) to[this.length++] = ZERO
    if (stop <= point + 1 && (point === end || this.places !== undefined)) return true
    to[this.length++] = POINT
    for (let at = point + 1; at < stop; at++) to[this.length++] = bytes[at]!
    return true
  }

  /** Where the decimal mark is: `end` if there is none, and -1 if that cannot be told. */
  private findMark(bytes: Buffer, start: number, end: number, mayBeGrouped: boolean): number {
    let at = end - 1
    while (at >= start && isDigit(bytes[at]!)) at--
    const byte = bytes[at]
    if (at < start || (byte !== POINT && byte !== COMMA)) return end
    const mark = byte === POINT ? "." : ","
    const firstGap = skipDigits(bytes, start)
    this.mark = this.style.mark ?? (firstGap < at && bytes[firstGap] === byte ? opposite(mark) : mark)
    if (this.mark !== mark) return end
    if (this.style.mark !== undefined || firstGap < at || !mayBeGrouped || !mayGroup(bytes, start, at, end)) return at
    // The notation's usual mark is believed, unless the field has no room for three decimals.
    const { notation, places = 3 } = this
    // A price of `10.505` has a decimal too many, and is refused for that.
    const isTooFine = places > 0 && !bytes.subarray(at + 1 + places, end).every((digit) => digit === ZERO)
    this.isBelieved = mark === (notation === "semicolon" ? "," : ".") && (places >= 3 || isTooFine)
    if (this.isBelieved) return at
    this.ambiguous = mark
    return -1
  }

  /** Copies the digits before the decimal mark. They are in threes, or in India twos and a three, or in one run. */
  private whole(bytes: Buffer, start: number, end: number): boolean {
    const to = this.text.bytes
    let [separator, groups, leading, middle, run] = [0, 0, 0, 0, 0]
    for (let at = start; at < end;) {
      if (isDigit(bytes[at]!)) {
        to[this.length++] = bytes[at++]!
        run++
        continue
      }
      const width = groupMarkAt(bytes, at, this.style.groupByte)
      if (width === 0 || (groups > 0 && bytes[at] !== separator) || (groups > 1 && run !== middle)) return false
      if (groups++ === 0) leading = run
      else middle = run
      separator = bytes[at]!
      at += width
      run = 0
    }
    if (groups === 0) return true
    const size = groups > 1 ? middle : 3
    if (separator === this.mark?.charCodeAt(0) || bytes[start] === ZERO || run !== 3) return false
    return leading > 0 && leading <= size && (size === 3 || (size === 2 && separator === COMMA))
  }

  /** An integer with an exponent is how a spreadsheet rounds a long one, and `12e3` may be a code. */
  private scale(bytes: Buffer, start: number, end: number): boolean {
    const isSigned = bytes[start + 1] === PLUS || bytes[start + 1] === MINUS
    if (this.places !== undefined && this.notation !== "json" && (this.isWhole || !isSigned)) return false
    const literal = textAt(this.text.bytes, 0, this.length) + textAt(bytes, start, end)
    const plain = this.places === undefined ? literal : withoutExponent(literal)
    if (plain === undefined) return false
    if (this.text.bytes.length < plain.length * 3) this.text = new Text(plain.length * 3)
    this.length = this.text.bytes.write(plain)
    return true
  }
}
