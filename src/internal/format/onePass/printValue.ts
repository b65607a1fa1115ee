/** Usual values as strings. Each printer gives `undefined` for any other value, and never says what is wrong with it. */
import { byteSet, SPACE } from "../../text/bytes.ts"
import type { Scalar } from "../field/shape.ts"
import { DAY, RANGE } from "../field/time/calendar.ts"

export type Print = (value: any) => string | undefined

/** What a syntax says about the values that it prints as they are. */
export interface Plainness {
  /** ASCII that it would quote, escape or refuse, besides quotes, backslashes and control characters. */
  readonly special: string
  readonly decimalMark?: string
  /** Whether a row with this text in it needs a second look. */
  readonly isDoubtful?: ((text: string) => boolean) | undefined
}

const PRINTABLE = String.fromCharCode(...Array.from({ length: 95 }, (_, index) => SPACE + index))
const startsFormula = byteSet("-=+@")
const LONGEST = 200

/** Letters and signs of other scripts: no blank, byte-order mark or half of a pair. */
const isForeign = (code: number): boolean =>
  code > 0x3000 ? code < 0xd800 : code > 0xa0 && code < 0x2000 && code !== 0x1680

/** Words of the description itself may start as a formula does. */
export const textPrinter = ({ isDoubtful, special }: Plainness, isOwnWord = false): Print => {
  const isPlain = byteSet(PRINTABLE.replace(/./g, (own) => (`"\\${special}`.includes(own) ? "" : own)))
  return (text: string) => {
    if (typeof text !== "string" || text.length === 0 || text.length > LONGEST) return undefined
    let code = text.charCodeAt(0)
    if (code === SPACE || (code < 0x80 && startsFormula[code] === 1 && !isOwnWord)) return undefined
    for (let at = 0; at < text.length; at++) {
      if ((code = text.charCodeAt(at)) < 0x80 ? isPlain[code] === 0 : !isForeign(code)) return undefined
    }
    return code === SPACE || isDoubtful?.(text) ? undefined : text
  }
}

/** Remembers the texts of the numbers up to a thousand or so. */
const remembered = (spell: (index: number) => string): ((index: number) => string) => {
  const texts = new Array<string | undefined>(1440)
  return (index) => (index < texts.length ? (texts[index] ??= spell(index)) : spell(index))
}

const padded = (value: number, width: number): string => String(value).padStart(width, "0")

const decimalPrinter = (places: number, min: number, max: number, mark: string): Print => {
  const unit = 10 ** places
  const fractionOf = remembered((fraction) => (places === 0 ? "" : mark + padded(fraction, places)))
  return (value: number) => {
    if (!Number.isInteger(value) || value < min || value > max) return undefined
    const size = Math.abs(value)
    const fraction = size % unit
    return (value < 0 ? "-" : "") + (size - fraction) / unit + fractionOf(fraction)
  }
}

const timePrinter = (isDate: boolean): Print => {
  const minuteOf = remembered((minutes) => `T${padded((minutes / 60) | 0, 2)}:${padded(minutes % 60, 2)}:`)
  const secondOf = remembered((seconds) => padded(seconds, 2))
  const fractionOf = remembered((millis) => `.${padded(millis, 3)}Z`)
  const last = { day: NaN, text: "" }
  return (time: number) => {
    if (!Number.isInteger(time) || time < RANGE.min || time > RANGE.max) return undefined
    const day = Math.floor(time / DAY)
    const millis = (time - day * DAY) | 0
    if (day !== last.day) Object.assign(last, { day, text: new Date(time).toISOString().slice(0, 10) })
    if (isDate) return millis === 0 ? last.text : undefined
    return (
      last.text + minuteOf((millis / 60_000) | 0) + secondOf(((millis / 1000) | 0) % 60) + fractionOf(millis % 1000)
    )
  }
}

/** Not every field has one. */
export const valuePrinter = ({ keywords, print, spec }: Scalar, plainness: Plainness): Print | undefined => {
  const { decimalMark = "." } = plainness
  const { max, min, name, places = 0, precision = "milliseconds", style, zone = "UTC" } = spec as Record<string, any>
  if (name === "word" || name === "text" || name === "rest") return textPrinter(plainness)
  if (name === "choice" || name === "boolean") {
    const own = textPrinter(plainness, true)
    const values: ReadonlyArray<unknown> = name === "choice" ? keywords! : [true, false]
    const texts = new Map(values.map((value) => [value, own(print!(value))]))
    return (value) => texts.get(value)
  }
  if (print !== undefined) return undefined
  if (name === "int")
    return (value) => (Number.isInteger(value) && value >= min && value <= max ? `${value}` : undefined)
  if (name === "decimal") return decimalPrinter(places, min, max, decimalMark)
  if (name === "float" && decimalMark === ".") {
    const [low, high] = [Math.max(min, Number.MIN_SAFE_INTEGER), Math.min(max, Number.MAX_SAFE_INTEGER)]
    return (value) => (typeof value === "number" && value >= low && value <= high ? `${value}` : undefined)
  }
  const isIso = (name === "timestamp" || name === "date") && style === "iso"
  return isIso && precision === "milliseconds" && zone === "UTC" ? timePrinter(name === "date") : undefined
}
