/**
 * Every way of spelling a number other than the plain one. Each kind of number reads only a sign, digits and a decimal
 * mark, and hands any other cell to `respelling`, which rewrites it in that form.
 */
import { COMMA, POINT, textAt } from "../../text/bytes.ts"
import { type Write, writeToString } from "../../text/ByteWriter.ts"
import { type Read, readString, type Text } from "../../text/Text.ts"
import { type Mark, type Memory, NO_MEMORY, type Notation } from "./notation.ts"
import { type Declared, mayGroup, opposite, Respeller } from "./Respeller.ts"
import { impossible, type Scalar } from "./shape.ts"

export interface NumberStyle {
  /** Settles what `1,234` and `1.234` mean, and is printed. */
  readonly decimalMark?: Mark
  /** What separates thousands. It is printed, and may be left out of the input. */
  readonly groupMark?: Mark | " " | "'" | "_"
  /** A sign such as `"€"` or `"%"`, before or after the number. Of several, the first is printed. */
  readonly unit?: string | ReadonlyArray<string>
}

export const STYLE_OPTIONS = ["decimalMark", "groupMark", "unit"] as const

/** Tells whether the byte at `at` is the decimal mark of the digits from `start` to `end`. */
export type IsMark = (bytes: Uint8Array, start: number, at: number, end: number) => boolean

/** One kind of number in its plain spelling. */
export interface Plain<A> extends Omit<Scalar<A>, "kind" | "reader" | "why"> {
  /** How many decimals it holds exactly. A float has no such number, and reads its own exponent. */
  readonly places: number | undefined
  readonly why: (plain: string) => string | undefined
  readonly reader: (isMark: IsMark, otherwise: Read<A>) => Read<A>
}

const never: Read<never> = () => undefined
const isPoint: IsMark = (bytes, _, at) => bytes[at] === POINT

const IN_JSON: Declared = { mark: ".", groupByte: -1, units: [], needsUnit: false }

const declare = ({ decimalMark, groupMark, unit = [] }: NumberStyle): Declared => {
  const units = [unit].flat()
  if (![undefined, ".", ","].includes(decimalMark)) impossible('`decimalMark` must be "." or ","')
  if (![undefined, ".", ",", " ", "'", "_"].includes(groupMark))
    impossible('`groupMark` must be ".", ",", " ", "\'" or "_"')
  if (decimalMark !== undefined && decimalMark === groupMark) impossible("`decimalMark` and `groupMark` must differ")
  for (const own of units) {
    const fits = typeof own === "string" && /^ ?[^\s\d#()+\-.,=@][^\d#\p{Cc}]{0,11}$/u.test(own)
    if (!fits) impossible(`${JSON.stringify(own)} cannot be a \`unit\`: it is a short sign or word, without digits`)
  }
  return {
    mark: decimalMark ?? (groupMark === "." || groupMark === "," ? opposite(groupMark) : undefined),
    groupByte: groupMark?.charCodeAt(0) ?? -1,
    units: units.map((own) => own.trim()).sort((a, b) => b.length - a.length),
    needsUnit: units.some((own) => /[%‰]/.test(own))
  }
}

/** Turns the plain spelling into the declared one. */
const dresser = ({ groupMark, unit = [] }: NumberStyle, mark: Mark): ((plain: string) => string) => {
  const [sign = ""] = [unit].flat()
  const leads = sign.endsWith(" ") || (mark === "." && /^\S*\p{Sc}$/u.test(sign))
  return (plain) => {
    const [, minus, whole, rest] = /^(-?)(\d+)(.*)$/.exec(plain) ?? []
    if (whole === undefined) return plain
    let digits = whole
    if (groupMark !== undefined) {
      digits = whole.slice(0, whole.length % 3 || 3)
      for (let at = whole.length % 3 || 3; at < whole.length; at += 3) digits += groupMark + whole.slice(at, at + 3)
    }
    digits += rest!.replace(".", mark)
    return minus + (leads ? sign + digits : digits + sign)
  }
}

/** Whether the plain reader may take a mark as it stands. The first in a file is left for `respelling` to settle. */
const markTest = (notation: Notation, { mark }: Declared, memory: Memory): IsMark => {
  const declared = mark?.charCodeAt(0)
  if (declared !== undefined) return (bytes, _, at) => bytes[at] === declared
  if (notation === "delimited") {
    return (bytes, start, at, end) =>
      bytes[at] === POINT
        ? !mayGroup(bytes, start, at, end) || memory.settled.decimalMark === "."
        : bytes[at] === COMMA && memory.settled.decimalMark === "," && !mayGroup(bytes, start, at, end)
  }
  const usual = notation === "semicolon" ? COMMA : POINT
  return (bytes, start, at, end) => {
    const byte = bytes[at]
    const settled = memory.settled.decimalMark
    const isSettled = byte === POINT ? settled === "." : byte === COMMA && settled === ","
    return isSettled && (byte === usual || !mayGroup(bytes, start, at, end))
  }
}

/** A kind of number, in every spelling that the notation and the field's own style allow. */
export const numeral = <A>(plain: Plain<A>, options: NumberStyle): Scalar<A> => {
  const style = declare(options)
  const isStyled = style.mark !== undefined || style.groupByte >= 0 || style.units.length > 0
  const readPlain = plain.reader(isPoint, never)
  const respellerFor = (notation: Notation): Respeller =>
    new Respeller(plain.places, plain.type !== "number", notation === "json" ? IN_JSON : style, notation)
  /** The mark of the cell just rewritten, if its file must agree with it. */
  const fileMark = (notation: Notation, { isBelieved, mark }: Respeller): Mark | undefined => {
    if (notation === "json" || notation === "strict" || style.mark !== undefined) return undefined
    return notation === "delimited" && mark === "." && !isBelieved ? undefined : mark
  }

  const respelling = (notation: Notation, memory: Memory): Read<A> => {
    const respeller = respellerFor(notation)
    return (text, start, end) => {
      if (!respeller.rewrite(text.bytes, start, end)) return undefined
      const value = readPlain(respeller.text, 0, respeller.length)
      const mark = fileMark(notation, respeller)
      const { settled } = memory
      if (value === undefined || mark === undefined || mark === settled.decimalMark) return value
      if (settled.decimalMark !== undefined) return undefined
      memory.settled = { ...settled, decimalMark: mark }
      return value
    }
  }

  const reader = (notation: Notation, memory = NO_MEMORY): Read<A> => {
    if (notation === "strict" && !isStyled) return readPlain
    const otherwise = respelling(notation, memory)
    if (notation === "json") return plain.reader(isPoint, otherwise)
    if (style.needsUnit) return (text, ...cell) => otherwise(text, ...cell) ?? wordOnly(readPlain, text, ...cell)
    return plain.reader(markTest(notation, style, memory), otherwise)
  }

  const why: Scalar["why"] = (found, notation, memory = NO_MEMORY) => {
    if (notation === "strict" && !isStyled) return plain.why(found.replace("…", ""))
    const respeller = respellerFor(notation)
    const cell = found.replace("…", "")
    if (!readString(({ bytes }, start, end) => respeller.rewrite(bytes, start, end), cell)) {
      return whyUnspelled(cell, respeller, style) ?? plain.why(found)
    }
    const mark = fileMark(notation, respeller)
    const settled = memory.settled.decimalMark
    if (mark && settled && mark !== settled) {
      return `whose decimal mark is "${mark}", but this file's earlier numbers have "${settled}": give a column that differs its own \`decimalMark\``
    }
    return plain.why(textAt(respeller.text.bytes, 0, respeller.length))
  }

  const { places: _, ...common } = plain
  const scalar: Scalar<A> = { ...common, kind: "scalar", reader, why }
  if (!isStyled) return scalar
  const dress = dresser(options, style.mark ?? ".")
  const print = (value: A): string => dress(writeToString(plain.write, value))
  const { extent: __, ...formless } = scalar
  return {
    ...formless,
    type: "number",
    expected: `${plain.expected}, written like ${dress(plain.places === 0 ? "1234" : "1234.5")}`,
    ...(dress("1234").includes(" ") && { spaces: "sometimes" }),
    print,
    trusted: true,
    write: (out, value) => out.text(print(value)),
    writeJson: plain.writeJson ?? plain.write
  }
}

/** `NaN` and its like have no unit. */
const wordOnly = <A>(read: Read<A>, text: Text, start: number, end: number): A | undefined =>
  /\d/.test(textAt(text.bytes, start, end)) ? undefined : read(text, start, end)

const whyUnspelled = (cell: string, { ambiguous, mark }: Respeller, style: Declared): string | undefined => {
  if (ambiguous !== undefined) {
    return `where "${ambiguous}" may separate thousands or be the decimal mark: say which with \`groupMark: "${ambiguous}"\` or \`decimalMark: "${ambiguous}"\``
  }
  if (/^#(?:[A-Z/0]+[!?]|#+)$/.test(cell)) return "which is an error that the spreadsheet showed in this cell"
  if (!/\d/.test(cell)) return undefined
  const sign = /[A-Z]{0,2}\p{Sc}|[%‰]|(?<![A-Za-z])[A-Z]{3}(?![A-Za-z])/u.exec(cell)?.[0]
  if (sign !== undefined && !style.units.includes(sign)) return `whose sign is read only with \`unit: "${sign}"\``
  if (style.needsUnit && sign === undefined) return `which lacks its "${style.units[0]}"`
  const hasOther = mark !== undefined && mark === style.mark && cell.includes(opposite(mark))
  return hasOther ? `but the field's decimal mark is "${mark}"` : undefined
}

/** As a table with semicolons prints it: there `1.234` would not read back. */
export const withDecimalComma = (scalar: Scalar): Scalar => {
  if (scalar.type !== "number" || scalar.print !== undefined) return scalar
  const write: Write = (out, value) => {
    const start = out.length
    scalar.write(out, value)
    for (let at = start, { bytes } = out; at < out.length; at++) if (bytes[at] === POINT) bytes[at] = COMMA
  }
  return { ...scalar, write }
}
