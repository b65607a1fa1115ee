/** What a column's cells are like, if all are numbers. */
import type { Mark } from "../../internal/format/field/notation.ts"
import { opposite, Respeller } from "../../internal/format/field/Respeller.ts"
import { textAt } from "../../internal/text/bytes.ts"
import { call, example, type FieldCode, type Options, TEXT } from "./code.ts"

/** A double holds every number of this many digits, and is itself written in no more than the second. */
const [SAFE_DIGITS, DOUBLE_DIGITS] = [15, 17]

const UNIT = /[A-Z]{0,2}\p{Sc}|%|(?<![A-Za-z])(?:EUR|USD|GBP|CHF|CAD|AUD|JPY|INR|SEK|NOK|DKK|PLN|kr|zł|Kč)(?![A-Za-z])/u
const PLAIN = /^-?(\d+)(?:\.(\d+))?(e[+-]?\d+)?$/i

/** The cells as they read with one decimal mark. */
class Reading {
  leastWhole = Infinity
  mostWhole = 0
  leastPlaces = Infinity
  mostPlaces = 0
  mostDigits = 0
  hasExponent = false
  /** The other mark separates thousands. */
  isGrouped = false
  readonly mark: Mark

  constructor(mark: Mark) {
    this.mark = mark
  }

  learn(cell: string, unit: string | undefined): boolean {
    const style = { mark: this.mark, groupByte: -1, units: unit ? [unit] : [], needsUnit: false }
    const respeller = new Respeller(undefined, false, style, "lenient")
    if (!respeller.rewrite(Buffer.from(`${cell}\n`), 0, Buffer.byteLength(cell))) return false
    const plain = textAt(respeller.text.bytes, 0, respeller.length)
    const [, whole, fraction = "", exponent] = PLAIN.exec(plain) ?? []
    if (whole === undefined || /^0\d/.test(whole)) return false
    const digits = (whole + fraction).replace(/^0+/, "").length
    if (exponent === undefined) this.mostDigits = Math.max(this.mostDigits, digits)
    else if (!Number.isFinite(Number(plain)) || (digits > 0 && Number(plain) === 0)) return false
    this.hasExponent ||= exponent !== undefined
    this.isGrouped ||= cell.includes(opposite(this.mark))
    this.leastWhole = Math.min(this.leastWhole, whole.length)
    this.mostWhole = Math.max(this.mostWhole, whole.length)
    this.leastPlaces = Math.min(this.leastPlaces, fraction.length)
    this.mostPlaces = Math.max(this.mostPlaces, fraction.length)
    return true
  }
}

/** Where the numbers are. */
export interface Setting {
  /** `json` is for numbers without quotes, which cannot be text. */
  readonly notation: "lenient" | "semicolon" | "strict" | "json"
  /** The decimal mark that the file's other columns show. */
  readonly mark?: Mark | undefined
}

export class Numbers {
  /** All are digits, with at most a point. */
  isBare = true
  /** All end in two zeros. Shapes do not show that, so the column says. */
  isPadded = true
  private readings = [new Reading("."), new Reading(",")]
  private unit: string | undefined
  private lacksUnit = false
  private hasInfinity = false
  /** A cell with a point or a comma. */
  private marked: string | undefined
  private readonly notation: Setting["notation"]

  constructor(notation: Setting["notation"]) {
    this.notation = notation
    if (notation === "strict" || notation === "json") this.readings.pop()
  }

  /** False if the cell is no number, or would lose something as one. */
  learn(cell: string): boolean {
    this.isBare &&= /^[\d.]+$/.test(cell)
    if (/^[+-]?inf(inity)?$/i.test(cell)) return (this.hasInfinity = true)
    if (this.notation === "strict" && !PLAIN.test(cell)) return false
    // A telephone number, and a code such as 12E3.
    if (this.notation !== "json" && /^\+[\d ]{7,}$|^\d+e\d+$/i.test(cell)) return false
    const unit = UNIT.exec(cell)?.[0]
    if (unit === undefined) this.lacksUnit = true
    else if (unit !== (this.unit ??= unit)) return false
    if (/[.,]/.test(cell)) this.marked ??= cell
    this.readings = this.readings.filter((reading) => reading.learn(cell, unit))
    return this.readings.length > 0 && !(this.unit === "%" && this.lacksUnit)
  }

  /** The decimal mark, if these cells settle it. */
  get mark(): Mark | undefined {
    return this.readings.length === 1 ? this.readings[0]!.mark : undefined
  }

  get places(): number {
    return this.readings[0]!.mostPlaces
  }

  /** How many digits come before the point, if that never varies. */
  get width(): number | undefined {
    const { leastWhole, mostWhole } = this.readings[0]!
    return leastWhole === mostWhole ? mostWhole : undefined
  }

  field({ mark, notation }: Setting): FieldCode | undefined {
    const { marked, readings } = this
    const usual = notation === "semicolon" ? "," : "."
    // Pounds and dollars are not written with a decimal comma before their digits.
    const isEnglish = /^[-(]?[£$]/.test(marked ?? "")
    const believed =
      mark ?? (isEnglish ? "." : undefined) ?? (marked === undefined || marked.includes(usual) ? usual : undefined)
    const reading = readings.length === 1 ? readings[0] : readings.find((own) => own.mark === believed)
    if (reading !== undefined) return this.read(reading, notation)
    const choices = readings.map((own) => this.read(own, notation)?.code).join(" or ")
    return { ...TEXT, comment: `${example(marked!)} may have thousands or decimals.\nChoose ${choices}.` }
  }

  private read(reading: Reading, notation: Setting["notation"]): FieldCode | undefined {
    const { hasExponent, isGrouped, leastPlaces, mark, mostDigits, mostPlaces, mostWhole } = reading
    // Ledgers write cents with four places. Counted in those, they would be 100 times the amounts of another file.
    const places = this.isPadded && leastPlaces === 4 && mostPlaces === 4 ? 2 : mostPlaces
    const { hasInfinity, unit } = this
    const needsMark = !isGrouped && places > 0 && (mark === "," || notation === "semicolon")
    const style: Options = {
      decimalMark: needsMark ? mark : undefined,
      groupMark: isGrouped ? opposite(mark) : undefined,
      unit
    }
    const isLong = mostWhole > SAFE_DIGITS
    const float = { code: call("Field.float", { ...style, nonFinite: hasInfinity || undefined }), noun: "number" }
    if (hasExponent || hasInfinity) return isLong || mostWhole === 0 ? undefined : float
    if (places === 0) {
      if (!isLong) return { code: call("Field.int", style), noun: "integer" }
      if (this.isBare && notation !== "json") return { ...TEXT, comment: "Too many digits for a number." }
      return { code: call("Field.bigint", style), noun: "bigInteger" }
    }
    const comment = `Exact, as a whole count of the last place: 1 is ${10 ** Math.min(places, 9)}.`
    const fits = mostWhole + places <= SAFE_DIGITS && places <= 9
    const isMoney = (places === 2 && (notation !== "json" || leastPlaces >= 2)) || (unit !== undefined && unit !== "%")
    if (fits && (isMoney || (leastPlaces === places && notation !== "json"))) {
      return { code: call("Field.decimal", { places, ...style }), noun: "decimal", comment }
    }
    if (!isLong && mostDigits <= (places > 9 ? DOUBLE_DIGITS : SAFE_DIGITS)) return float
    const code = call("Field.bigint", { places, ...style })
    return { code, noun: "bigDecimal", comment: "More digits than a float holds: a bigint, counting the last place." }
  }
}
