/** Prints CSV that reads back, and that a spreadsheet does not run. */
import { indexWithin, isDigit, LF, SLACK, textAt } from "../../text/bytes.ts"
import { type ByteWriter, type Write, writeToString } from "../../text/ByteWriter.ts"
import { readString } from "../../text/Text.ts"
import { choice } from "../field/choice.ts"
import { float } from "../field/decimal.ts"
import { withDecimalComma } from "../field/numeral.ts"
import {
  canVanish,
  impossible,
  printer,
  type Scalar,
  type Shape,
  unprintable,
  withoutOptional
} from "../field/shape.ts"
import { Cells } from "./Cells.ts"
import { cellText } from "./csvCells.ts"
import { columnKey, layOut, MOST_COLUMNS } from "./csvColumns.ts"
import { cellsOf, type CsvDialect, separation } from "./csvDialect.ts"
import { isMarkedAsData } from "./csvRepeats.ts"
import { hasTightSeparator } from "./csvRows.ts"
import { commentTest, startsFooter } from "./margins.ts"
import { cellWriter, compilePrinter, hasOuterBlank, type Piece } from "./printer.ts"
import { scanSeparated } from "./scanSeparated.ts"
import type { Line } from "./Syntax.ts"

const readNumber = float({}).reader("strict")

const startsAlphanumeric = (cell: string): boolean => {
  const code = cell.charCodeAt(0)
  return isDigit(code) || ((code | 0x20) - 0x61) >>> 0 < 26
}

/** Whether a spreadsheet would run the cell, which it trims first. It shows a sign alone as it is. */
const isFormula = (cell: string): boolean =>
  !startsAlphanumeric(cell) && /^(?:[\t\r]|\s*[-=+@]\s*\S)/.test(cell) && readString(readNumber, cell) === undefined

/** Puts what has been written from `start` on in quotes, and doubles its own. It works backwards, in place. */
const enclose = (out: ByteWriter, start: number, quote: number): void => {
  const end = out.length
  const first = indexWithin(out.bytes, start, end, quote)
  let added = 2
  for (let at = first, { bytes } = out; at < end; at++) added += Number(bytes[at] === quote)
  const bytes = out.reserve(added)
  let to = (out.length += added)
  bytes[--to] = quote
  for (let at = end - 1; at >= first; at--) if ((bytes[--to] = bytes[at]!) === quote) bytes[--to] = quote
  bytes.copyWithin(start + 1, start, first)
  bytes[start] = quote
}

/** Makes one cell of `text`, which has just been written from `start` on, with a `guard` of 0 or 1 bytes. True if quoted. */
type Protect = (out: ByteWriter, start: number, text: string, guard: number) => boolean

const anyOf = (characters: string): string =>
  `[${Array.from(characters, (own) => `\\u{${own.codePointAt(0)!.toString(16)}}`).join("")}]`

const quoting = (quote: string, separator: string): Protect => {
  // Commas, semicolons and tabs are always quoted, for spreadsheets that split at them.
  const special = `${quote}${separator},;\t\r\n`
  const hasSpecial = new RegExp(anyOf(special), "u")
  return (out, start, text, guard) => {
    if (!hasSpecial.test(text) && !hasOuterBlank(out.bytes, start + guard, out.length)) return false
    enclose(out, start, quote.charCodeAt(0))
    return true
  }
}

const escapes: Record<string, string> = { "\t": "\\t", "\n": "\\n", "\r": "\\r", "\0": "\\0" }

const escaping = (quote: string | false, separator: string): Protect => {
  const special = new RegExp(`${anyOf(`\\\t\n\r\0${quote || separator}`)}${quote ? "" : "|^\\s|\\s$"}`, "gu")
  const needsQuotes = new RegExp(`${anyOf(`${quote}${separator},;`.slice(quote ? 0 : Infinity))}|^\\s|\\s$`, "u")
  return (out, start, text) => {
    const escaped = text.replace(special, (own) => escapes[own] ?? `\\${own}`)
    const around = quote && needsQuotes.test(text) ? quote : ""
    out.length = start
    out.text(around + escaped + around)
    return around !== ""
  }
}

const refusing =
  (separator: string): Protect =>
  (out, start, text) =>
    /[\r\n]/.test(text) ||
    (text + separator).indexOf(separator) < text.length ||
    hasOuterBlank(out.bytes, start, out.length)
      ? unprintable(text, `free of line breaks and outer spaces, and apart from ${JSON.stringify(separator)}`)
      : false

/** Told of each cell of text that was quoted, or whose column would have a name in it if the row were a header. */
type Watch = (text: string, isQuoted: boolean) => void

const cellWriters = (dialect: CsvDialect): ((scalar: Scalar, isWatched?: boolean, watch?: Watch) => Write) => {
  const { escape, escapeFormulas = true, quote, separator = "," } = dialect
  const protect = escape ? escaping(quote, separator) : quote ? quoting(quote, separator) : refusing(separator)
  const clashes = /[\w+\-.:/ ]/.test(separator + (quote || ""))
  return (given, isWatched, watch) => {
    // Between semicolons `1.250` may be a thousand, so numbers have decimal commas there.
    const scalar = separator === ";" ? withDecimalComma(given) : given
    // Without `print`, a value has only digits, letters and a few signs; and no decimal comma needs quotes.
    if (given.print === undefined && !clashes) return scalar.write
    // Keywords come from the description rather than from users, so they need no guard, and always read back.
    const isGuarded = escapeFormulas && scalar.print !== undefined && !scalar.keywords && !scalar.trusted
    const print = printer(scalar)
    return (out, value) => {
      let text = print(value)
      if (text === "") return
      const guard = Number(isGuarded && isFormula(text))
      if (guard > 0) {
        text = `'${text}`
        out.formulas++
      }
      const start = out.length
      out.text(text)
      const isQuoted = protect(out, start, text, guard)
      if (isQuoted || isWatched) watch?.(text, isQuoted)
    }
  }
}

const literalIn = (dialect: CsvDialect): ((text: string) => string) => {
  const writer = cellWriters(dialect)
  const words = choice(["-"])
  return (text) => writeToString(writer({ ...words, print: (own) => own }), text)
}

/** The rows of the printed header. The first has the names. */
export const headerRows = (dialect: CsvDialect): Array<string> => {
  const { comment, escape, header, quote, separator = "," } = dialect
  // Where nothing can protect a name's line breaks and outer spaces, it is the same name without them.
  const spelled = (name: string): string => (quote || escape ? name : name.replace(/\s+/g, " ").trim())
  const cells = header === 0 ? [] : layOut(dialect.wanted).names.map(spelled).map(literalIn(dialect))
  if (quote && comment !== undefined && cells[0]?.startsWith(comment)) cells[0] = quote + cells[0] + quote
  return Array.from({ length: header }, (_, row) => cells.map((cell) => (row === 0 ? cell : "")).join(separator))
}

/** One row under the printed header, with `cell` for each column that the line has. */
export const row = <P extends Piece>(
  dialect: CsvDialect,
  line: Line,
  cell: (name: string, shape: Shape, half: number | undefined, column: number) => P
): Array<P | string> => {
  const { columns, names } = layOut(dialect.wanted)
  const cells: Array<P | string> = dialect.byKind ? [] : names.map(() => "")
  const shapes = new Map(line.fields)
  for (const [name, own] of cellsOf(dialect, columns, line)) {
    own.forEach((column, half) => {
      const shape = shapes.get(name)
      cells[column] = shape
        ? cell(name, shape, own.length > 1 ? half : undefined, column)
        : literalIn(dialect)(line.keyword!)
    })
  }
  if (dialect.trailingSeparator) cells.push("")
  return cells.flatMap((own, index) => [index === 0 ? "" : (dialect.separator ?? ","), own])
}

const halfOf = (name: string, shape: Shape, half: number): Shape => {
  const item =
    (withoutOptional(shape) as Scalar).halves?.[half] ?? impossible(`${name} cannot be printed in two columns`)
  return shape.kind === "optional" ? { ...shape, item } : item
}

/** Rewrites a printed row that would be read as something else: a blank, a comment, a header or several rows. */
const clarifier = (dialect: CsvDialect): ((out: ByteWriter, start: number, value: unknown) => void) => {
  const { escape, header, multiline, quote, separator = ",", wanted } = dialect
  const cells = new Cells()
  const rules = { ...separation(dialect, separator, MOST_COLUMNS, Infinity), multiline: true }
  const isComment = commentTest(dialect)
  const { names } = layOut(wanted)
  const printed = { separator, width: names.length, text: headerRows(dialect)[0] }
  const named = wanted.map((own) => own.names).filter((own) => own.length > 0)
  const groups = (named.length > 1 ? named : names.map((name) => [name])).map((own) => own.map(columnKey))
  const scan = (out: ByteWriter, start: number): Array<readonly [from: number, to: number]> => {
    out.reserve(SLACK)[out.length] = LF
    const width = scanSeparated(cells, { text: out, end: out.length + 1, final: true }, start, rules)
    return Array.from({ length: width }, (_, index) => [cells.start(index), cells.stop(index)])
  }
  return (out, start, value) => {
    const bounds = scan(out, start)
    const { bytes } = out
    const all = bounds.map(([from, to]) => textAt(bytes, from, to))
    const keys = new Set(bounds.map(([from, to]) => columnKey(cellText(out, from, to, rules))))
    const tall = bounds.filter((_, index) => /[\r\n]/.test(all[index]!))
    if (tall.length > 0 && multiline === false) unprintable(value, "free of line breaks")
    const isBlank = cells.count === 0
    const isHeader = header > 0 && !isBlank && groups.every((group) => group.some((key) => keys.has(key)))
    const isRows = !multiline && tall.some(([from, to]) => hasTightSeparator(bytes, from, to, rules.separator))
    if (isBlank || isHeader || isRows || isComment(bytes, start) || /^(\ufeff|sep=)/i.test(all[0]!)) {
      const inQuotes = (cell: string): string => (cell.startsWith(quote as string) ? cell : `${quote}${cell}${quote}`)
      if (quote) all[0] = inQuotes(all[0]!)
      else if (escape && !isHeader) all[0] = isBlank ? "\\N" : `\\${all[0]}`
      else unprintable(value, isBlank ? "a row with some value, as there are no quotes" : "unlike a comment or header")
      out.length = start
      out.text((isRows ? all.map(inQuotes) : all).join(separator))
      scan(out, start)
    }
    if (isHeader && !isMarkedAsData(cells, out.bytes, rules.quote, printed)) unprintable(value, "unlike the header")
    if (startsFooter(dialect, out.bytes, start)) unprintable(value, "unlike the footer")
  }
}

export const csvPrinter = (dialect: CsvDialect): Write => {
  const { comment, escape, footer, lines, quote, separator = ",", tag } = dialect
  const writer = cellWriters(dialect)
  const { names } = layOut(dialect.wanted)
  const known = [...names, ...dialect.wanted.flatMap((own) => own.names)]
  const keys = new Set(known.map(columnKey))
  const initials = new Set(
    known.flatMap((name) => [name.toLowerCase().charCodeAt(0), name.toUpperCase().charCodeAt(0)])
  )
  const lengths = new Set(known.map((name) => name.length))
  let isDoubtful = false
  // Few rows need a second look, and these are quick to tell.
  const watch: Watch = (text, isQuoted) => {
    const initial = text.charCodeAt(0)
    isDoubtful ||= isQuoted
      ? /[\r\n]|^\s|\s$/.test(text) || (lengths.has(text.length) && keys.has(columnKey(text)))
      : initial === 0xfeff ||
        text.charCodeAt(3) === 0x3d ||
        (lengths.has(text.length) && initials.has(initial) && keys.has(columnKey(text)))
  }
  const write = compilePrinter(lines, (line) =>
    row(dialect, line, (name, whole, half, column): Piece => {
      const shape = half === undefined ? whole : halfOf(name, whole, half)
      const own = cellWriter(shape, (scalar) => writer(scalar, column === 0 || dialect.columns !== undefined, watch))
      const hasNull = escape && !quote && shape.kind === "optional" && shape.marker === undefined
      return [name, hasNull ? (out, value) => (value === undefined ? out.text("\\N") : own(out, value)) : own]
    })
  )
  const clarify = clarifier(dialect)
  const mayBeBlank = tag === undefined && lines[0]!.fields.every(([, shape]) => canVanish(shape))
  const blank = mayBeBlank ? Buffer.byteLength(separator) * (names.length - (dialect.trailingSeparator ? 0 : 1)) : -1
  const isAlways = comment !== undefined || footer !== undefined
  return (out, value) => {
    const start = out.length
    isDoubtful = isAlways
    write(out, value)
    if (isDoubtful || out.length - start === blank) clarify(out, start, value)
  }
}
