/** What is known of one column. Each cell can only rule types out, so one pass in constant memory finds the type. */
import type { Mark } from "../../internal/format/field/notation.ts"
import { textAt } from "../../internal/text/bytes.ts"
import { type Read, readString } from "../../internal/text/Text.ts"
import { call, example, type FieldCode, inside, TEXT } from "./code.ts"
import { namesDuration, namesLabel, namesTime } from "./names.ts"
import { Numbers, type Setting } from "./Numbers.ts"
import { lacksYear, timeForm } from "./timeForms.ts"
import { type Kind, fineness, precisionOf, Times } from "./Times.ts"

/** These stand for no value among numbers or times. Among text they are text: NA is also Namibia. */
export const MARKER = /^(#?n\/a|n\.?a\.?|null|\(null\)|none|nil|nan|nat|\\N|\?|[-–—]|--|\.\.?|0000-00-00( 00:00:00)?)$/i

/** A word for true and one for false. `Field.boolean` knows the first five by itself. */
const TRUTHS = [
  "true false",
  "yes no",
  "y n",
  "t f",
  "on off",
  "wahr falsch",
  "ja nein",
  "vrai faux",
  "oui non",
  "verdadero falso",
  "sí no",
  "sim não",
  "ja nee"
].map((pair) => pair.split(" "))

const LONGEST_VALUE = 100
const MOST_SHAPES = 1024
const MANY = 10
const [ZERO, NINE, LOWER_E] = [0x30, 0x39, 0x65]

/** A hash of the cell with all its digits alike, but for leading zeros. Cells of one shape are numbers alike. */
const shapeOf = (bytes: Uint8Array, start: number, end: number): number => {
  let hash = end - start
  let isLeading = true
  for (let at = start; at < end; at++) {
    let byte = bytes[at]!
    if (byte > NINE) isLeading ||= (byte | 0x20) === LOWER_E
    else if (byte > ZERO || (byte === ZERO && !isLeading)) {
      byte = NINE
      isLeading = false
    }
    hash = Math.imul(hash ^ byte, 0x9e3779b1)
    hash ^= hash >>> 15
  }
  return hash >> 1
}

export interface Context {
  /** When the file was last written. */
  readonly saved: number
  readonly mark?: Mark | undefined
  /** Some records have no cell for it. */
  readonly isOptional: boolean
  /** An empty cell is `""` or null, and the format tells which. */
  readonly hasNulls?: boolean
}

export interface ColumnOptions {
  readonly name: string
  readonly notation: Setting["notation"]
  /** For a JSON string. Its digits may be a label, and its `""` is not `null`. */
  readonly isString?: boolean
  /** Inside a JSON object or array, where a time is printed by the field that reads it. */
  readonly isNested?: boolean
}

export class Column {
  /** Cells, empty ones included, and those that are not. */
  count = 0
  filled = 0
  numbers: Numbers | undefined
  private times: Times | undefined
  private words: Set<string> | undefined = new Set()
  private hasValue = false
  private isText = false
  /** The cell that made it text, after many that were not. */
  private odd: string | undefined
  private readonly markers = new Set<string>()
  /** Whether each shape so far is a marker's. */
  private readonly shapes = new Map<number, boolean>()
  private readonly options: ColumnOptions

  constructor(options: ColumnOptions) {
    const { isString, name, notation } = options
    this.options = options
    if (notation === "json" || !namesLabel(name)) this.numbers = new Numbers(isString ? "strict" : notation)
  }

  readonly see: Read<true> = (text, start, end) => {
    this.count++
    if (start === end) return true
    this.filled++
    if (this.isText) return true
    const shape = end - start > LONGEST_VALUE ? NaN : shapeOf(text.bytes, start, end)
    const isMarker = this.shapes.get(shape) ?? this.learn(textAt(text.bytes, start, Math.min(end, start + 400)), shape)
    if (!isMarker && this.numbers)
      this.numbers.isPadded &&= text.bytes[end - 1] === ZERO && text.bytes[end - 2] === ZERO
    if (!isMarker && this.times?.see(text, start, end) === false) this.times = undefined
    this.isText = this.numbers === undefined && this.times === undefined && this.words === undefined
    if (this.isText && this.filled > MANY) this.odd = textAt(text.bytes, start, Math.min(end, start + LONGEST_VALUE))
    return true
  }

  /** Some cells are there, and none is free text. */
  get isTyped(): boolean {
    return this.hasValue && !this.isText && this.words === undefined
  }

  field(context: Context): FieldCode {
    const typed = this.hasValue ? this.typed(context) : undefined
    const hasEmpty = this.filled < this.count
    if (typed !== undefined && typed.code !== TEXT.code) {
      const markers = [...this.markers]
      const isOptional = context.isOptional || hasEmpty || markers.length > 0
      return isOptional ? inside("optional", typed, { marker: markers.length > 1 ? markers : markers[0] }) : typed
    }
    const keepsEmpty = hasEmpty && (this.options.isString || context.hasNulls)
    const comment = this.odd && `Text, for cells such as ${example(this.odd)}.`
    const text = {
      ...TEXT,
      comment,
      ...typed,
      ...(keepsEmpty && { code: "Field.text({ allowEmpty: true })", noun: "anyText" })
    }
    return context.isOptional || this.count === 0 || (hasEmpty && !this.options.isString)
      ? inside("optional", text)
      : text
  }

  /** Looks at the first cell of a shape. */
  private learn(cell: string, shape: number): boolean {
    const isMarker = MARKER.test(cell)
    if (this.shapes.size === MOST_SHAPES) this.shapes.clear()
    // Whether a float can hold it depends on the digits of such an exponent.
    if (!/e[+-]?[1-9]\d\d/i.test(cell)) this.shapes.set(shape, isMarker)
    if (isMarker) {
      this.markers.add(cell)
      return true
    }
    const isShort = !Number.isNaN(shape)
    if (!this.hasValue && isShort) this.times = this.timesLike(cell)
    this.hasValue = true
    if (!isShort || !this.numbers?.learn(cell)) this.numbers = undefined
    if (!/^\p{L}+$/u.test(cell) || (this.words?.add(cell.toLowerCase()).size ?? 0) > 2) this.words = undefined
    if (this.times !== undefined) {
      if (/:|\d{6}[T_ -]\d|[ap]\.?m\.?$/i.test(cell)) this.times.dropDates()
      this.times.measure(cell)
    }
    return false
  }

  private timesLike(cell: string): Times | undefined {
    const { isNested, name, notation } = this.options
    if (notation === "json" || !/\d/.test(cell) || (/^[\d.]*$/.test(cell) && !/\..*\./.test(cell) && !namesTime(name)))
      return
    const reads = (times: Times): Times | undefined =>
      readString((text, start, end) => times.see(text, start, end), cell) ? times : undefined
    const attempt = (...choices: Array<readonly [Kind, string]>): Times | undefined =>
      reads(new Times(choices, notation, cell))
    const form = isNested || namesLabel(name) ? undefined : timeForm(cell)
    const styles = form?.length === cell.length ? form.styles.filter((own) => own.includes("%") && !lacksYear(own)) : []
    const plain = /\d{4}/.test(cell) ? attempt(["date", "iso"], ["timestamp", "iso"]) : undefined
    // Names of months, and AM and PM, are read many times faster by a pattern.
    const [worded] = plain && form?.hasClock ? styles.filter((style) => /%[bp]/.test(style)) : []
    return (
      (worded === undefined ? plain : reads(new Times([["timestamp", worded]], notation, cell, "iso"))) ??
      (styles.length > 0
        ? attempt(...styles.map((style) => [form?.hasClock ? "timestamp" : "date", style] as const))
        : undefined) ??
      (namesDuration(name) && /[a-z:]/i.test(cell) ? attempt(["duration", "iso"]) : undefined) ??
      // Under another name, 3:09 may as well be minutes and seconds, or a verse.
      (cell.includes(":") && (namesTime(name) || /:.*:|m$/i.test(cell)) ? attempt(["timeOfDay", "iso"]) : undefined)
    )
  }

  private typed({ mark, saved }: Context): FieldCode | undefined {
    const { isString, notation } = this.options
    const { numbers } = this
    const number = isString && numbers?.places === 0 ? undefined : numbers?.field({ notation, mark })
    const isSerial = number && numbers?.isBare && numbers.width === 5 && /dat(e|um)/i.test(this.options.name)
    if (isSerial)
      return { ...number, comment: "These may be a spreadsheet's counts of days. If so, save the column as dates." }
    return this.times?.field(saved) ?? this.epoch() ?? number ?? (isString ? undefined : this.boolean())
  }

  private epoch(): FieldCode | undefined {
    const { numbers, options } = this
    if (!numbers?.isBare || !namesTime(options.name) || numbers.places > 9) return undefined
    const style = numbers.width === 10 ? "epoch" : numbers.width === 13 && numbers.places === 0 ? "epochMillis" : ""
    if (style === "") return undefined
    const precision = precisionOf(numbers.places)
    return {
      code: call("Field.timestamp", style, { precision }),
      noun: "epoch",
      comment: ["Taken for a time since 1970, from its name and size.", fineness(precision)].filter(Boolean).join("\n"),
      printed: call("Field.timestamp", { precision })
    }
  }

  /** A lone `F` or `NO` is more likely a code. */
  private boolean(): FieldCode | undefined {
    const words = [...(this.words ?? [])]
    const index = TRUTHS.findIndex((pair) => words.length > 0 && words.every((word) => pair.includes(word)))
    if (index < 0 || (index > 0 && words.length < 2)) return undefined
    const isKnown = index < (this.options.notation === "strict" ? 1 : 5)
    const [yes, no] = TRUTHS[index]!
    return { code: call("Field.boolean", isKnown ? {} : { true: yes, false: no }), noun: "flag" }
  }
}
