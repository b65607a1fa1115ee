import { extraField, foundAt, problem, quoted } from "../../diagnostic/problem.ts"
import type { Tagged } from "../../diagnostic/types.ts"
import { choice } from "../field/choice.ts"
import { float } from "../field/decimal.ts"
import { type DecimalMark, impossible, isString, type Scalar } from "../field/shape.ts"
import {
  afterBreak,
  byteSet,
  includesByte,
  indexWithin,
  isDigit,
  lineEnd,
  QUOTE,
  skipBlanks,
  textAt,
  trimBlanks
} from "../../text/bytes.ts"
import { type ByteWriter, type Write, writeToString } from "../../text/ByteWriter.ts"
import { type Read, readString } from "../../text/Text.ts"
import { type Build, compileLines } from "./builder.ts"
import { columnKey, findHeader, noHeader, readUndoubled } from "./csvHeader.ts"
import { cellNames, checkKinds } from "./lines.ts"
import { exportedReader, plainNumber } from "./plainNumber.ts"
import { cellWriter, compilePrinter, hasOuterBlank, type Piece } from "./printer.ts"
import { scanSeparated, type Separation } from "./scanSeparated.ts"
import type { Block, Context, CsvHeader, Line, ReadRecord, Syntax } from "./Syntax.ts"

/**
 * Also takes numbers as data frames and databases export them: `100.0`, `10.5000`, `1e+05`. Not `1.000`, which may be
 * a thousand, nor an integer with an exponent, which is how a spreadsheet rounds a long one.
 */
const numberReader = (scalar: Scalar, mark: DecimalMark): Read => {
  const [read, readPlain] = [exportedReader(scalar, mark), scalar.reader("point")]
  const respelled: Read = ({ bytes }, start, end) => {
    const cell = textAt(bytes, start, end)
    const literal = mark === "point" ? cell : cell.replace(",", ".")
    const [, fraction, exponent] = /^-?\d+(\.\d+)?(e[+-]\d+)?$/i.exec(literal) ?? []
    if (exponent ? scalar.type !== "number" : fraction === undefined || fraction.length === 4) return undefined
    const plain = plainNumber(literal)
    return plain === undefined ? undefined : readString(readPlain, plain)
  }
  return (text, start, end) => read(text, start, end) ?? (start === end ? undefined : respelled(text, start, end))
}

const quotedReader = (scalar: Scalar, mark: DecimalMark): Read => {
  const read = isString(scalar) || scalar.type === "boolean" ? scalar.reader(mark) : numberReader(scalar, mark)
  const keepsBlanks = scalar.type === "text" || scalar.type === "rest"
  const readQuoted: Read = (text, start, end) => {
    const { bytes } = text
    const from = keepsBlanks ? start + 1 : skipBlanks(bytes, start + 1, end - 1)
    const to = keepsBlanks ? end - 1 : trimBlanks(bytes, from, end - 1)
    return includesByte(bytes, from, to, QUOTE) ? readUndoubled(read, bytes, from, to) : read(text, from, to)
  }
  return (text, start, end) =>
    text.bytes[start] === QUOTE && end > start ? readQuoted(text, start, end) : read(text, start, end)
}

const found = (bytes: Buffer, start: number, end: number): [string, string] => {
  const text = bytes[start] === QUOTE ? foundAt(bytes, start + 1, end - 1) : foundAt(bytes, start, end)
  return [text, quoted(text)]
}

const reader = (lines: ReadonlyArray<Line>, tagName: string | undefined, context: Context): ReadRecord => {
  const { cells, maxRecordBytes, place } = context
  const names = cellNames(lines, tagName)
  let compiled: { header: CsvHeader; key: string; rules: Separation; build: Build<Tagged> } | undefined

  const compile = (header: CsvHeader): NonNullable<typeof compiled> => {
    const { columns, separator, width } = header
    const key = [separator, width, columns].join()
    if (compiled?.key === key) return { ...compiled, header }
    const mark = separator === ";" ? "comma or point" : "point"
    const build = compileLines(lines, {
      cells,
      mark,
      tagName,
      found,
      slot: (name) => columns[names.indexOf(name)]!,
      reader: (shape) => quotedReader(shape as Scalar, mark)
    })
    return { header, key, build, rules: { separator: Buffer.from(separator), most: width, quoteLimit: maxRecordBytes } }
  }

  const readRow: ReadRecord = (block, start) => {
    const { build, rules } = compiled!
    if (scanSeparated(cells, block, start, rules) === 0 || cells.count === 0) return undefined
    if (cells.count <= rules.most) return build(block.text)
    const [from, to] = [cells.start(rules.most), cells.stop(rules.most)]
    const hint = `the header has ${rules.most} columns; a cell with the separator in it needs quotes`
    return cells.fail(problem(extraField(found(block.text.bytes, from, to)[0]), from, to, hint))
  }

  /** A title is passed over, unless it could be a record: that would be data lost. */
  const readTitle = (block: Block, start: number, headerLine: number): undefined => {
    const { text } = block
    let end = start
    for (let line = place.line; line < headerLine && end < block.end; line++) {
      end = afterBreak(text.bytes, lineEnd(text.bytes, end), block.end)
    }
    // A resumed reading knows of the header before it has arrived again.
    cells.incomplete = end === block.end && !block.final
    if (cells.incomplete) return undefined
    const record = readRow({ text, end, final: true }, start)
    cells.problem = undefined
    if (record === undefined) return undefined
    const message = `this row reads as a record, but the header is below it, on line ${headerLine}`
    return cells.fail(problem({ _tag: "RecordAboveHeader", message, headerLine }, start, cells.end))
  }

  return (block, start) => {
    const header = (place.header ??= findHeader(context, names, block, start))
    if (header === undefined) return undefined
    if (compiled?.header !== header) compiled = compile(header)
    if (place.line > header.line) return readRow(block, start)
    if (place.line < header.line) return readTitle(block, start, header.line)
    scanSeparated(cells, block, start, compiled.rules)
    return undefined
  }
}

// Semicolons and tabs are quoted too, for spreadsheets that split at them.
const QUOTED = '",;\t\r\n'
const [isQuoted, hasQuoted] = [byteSet(QUOTED), new RegExp(`[${QUOTED}]`)]

/** `text` has just been written from `start` on. Looking at a few bytes is quicker than calling on a RegExp. */
const needsQuotes = ({ bytes, length: end }: ByteWriter, start: number, text: string): boolean => {
  if (end - start > 16) return hasQuoted.test(text) || hasOuterBlank(bytes, start, end)
  for (let at = start; at < end; at++) if (isQuoted[bytes[at]!] === 1) return true
  return hasOuterBlank(bytes, start, end)
}

const readNumber = float({}).reader("point")

const APOSTROPHE = 0x27

const startsAlphanumeric = (cell: string): boolean => {
  const code = cell.charCodeAt(0)
  return isDigit(code) || ((code | 0x20) - 0x61) >>> 0 < 26
}

/** Whether a spreadsheet would run the cell, which it trims first. */
const isFormula = (cell: string): boolean =>
  !startsAlphanumeric(cell) && /^(?:[\t\r]|\s*[-=+@])/.test(cell) && readString(readNumber, cell) === undefined

/** Puts what has been written from `start` on in quotes, and doubles its own. It works backwards, in place. */
const enclose = (out: ByteWriter, start: number): void => {
  const end = out.length
  const first = indexWithin(out.bytes, start, end, QUOTE)
  let added = 2
  for (let at = first, { bytes } = out; at < end; at++) added += Number(bytes[at] === QUOTE)
  const bytes = out.reserve(added)
  let to = (out.length += added)
  bytes[--to] = QUOTE
  for (let at = end - 1; at >= first; at--) if ((bytes[--to] = bytes[at]!) === QUOTE) bytes[--to] = QUOTE
  bytes.copyWithin(start + 1, start, first)
  bytes[start] = QUOTE
}

/** Keywords come from the description rather than from users, so they need no guard, and always read back. */
const writer = (scalar: Scalar): Write => {
  const { keywords, print } = scalar
  // Numbers and times have nothing in them to quote or guard.
  if (print === undefined) return scalar.write
  return (out, value) => {
    const text = print(value)
    if (text === "") return
    const cell = out.length
    if (keywords === undefined && isFormula(text)) out.byte(APOSTROPHE)
    const start = out.length
    out.text(text)
    if (needsQuotes(out, start, text)) enclose(out, cell)
  }
}

const literal = (text: string): string => writeToString(writer(choice([text])), text)

/** One row under the printed header, with `cell` for each column that the line has. */
const row = <P extends Piece>(
  line: Line,
  names: ReadonlyArray<string>,
  tagName: string | undefined,
  cell: (field: Line["fields"][number]) => P
): Array<P | string> =>
  names.flatMap((name, index) => {
    const field = line.fields.find(([own]) => own === name)
    return [index === 0 ? "" : ",", name === tagName ? literal(line.keyword!) : field ? cell(field) : ""]
  })

export const csv = (lines: ReadonlyArray<Line>, tagName: string | undefined): Syntax => {
  const names = cellNames(lines, tagName)
  return {
    name: "CSV",
    lines,
    header: { row: names.map(literal).join(","), absent: noHeader(names) },
    usage: (line) => row(line, names, tagName, ([name]) => `<${name}>`).join(""),
    check: () => {
      checkKinds(lines, "CSV", ["scalar"])
      if (names.length === 0) impossible("CSV needs at least one column")
      if (new Set(names.map(columnKey)).size < names.length) impossible("two columns differ only in letter case")
    },
    reader: (context) => reader(lines, tagName, context),
    printer: () =>
      compilePrinter(lines, (line) => row(line, names, tagName, ([name, shape]) => [name, cellWriter(shape, writer)]))
  }
}
