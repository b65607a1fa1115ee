import { type Problem, problem } from "../../diagnostic/problem.ts"
import type { Detail } from "../../diagnostic/types.ts"
import { lowerCase } from "../field/text.ts"
import { afterBreak, lineEnd, QUOTE, skipBlanks, textAt } from "../../text/bytes.ts"
import { listed } from "../../text/escape.ts"
import { type Read, scratchFor } from "../../text/Text.ts"
import { Cells } from "./Cells.ts"
import { scanSeparated } from "./scanSeparated.ts"
import type { Block, Context, CsvHeader } from "./Syntax.ts"

const ROWS_SEARCHED = 20
const MOST_COLUMNS = 1 << 16
/** Title rows are held until the header is found, so together they are limited like one long record. */
const LEAST_HELD = 1 << 20

/** Reads the text between a cell's quotes, with each pair of quotes as one. */
export const readUndoubled = <A>(read: Read<A>, bytes: Buffer, start: number, end: number): A | undefined => {
  // Byte by byte: replacing within a string holds every match at once.
  const plain = scratchFor(end - start)
  let length = 0
  for (let at = start, to = plain.bytes; at < end; at++) if ((to[length++] = bytes[at]!) === QUOTE) at++
  return read(plain, 0, length)
}

const readText: Read<string> = ({ bytes }, start, end) => textAt(bytes, start, end)

const unquoted = (bytes: Buffer, start: number, end: number): string =>
  end > start && bytes[start] === QUOTE
    ? readUndoubled(readText, bytes, start + 1, end - 1)!
    : textAt(bytes, start, end)

export const columnKey = (name: string): string => lowerCase(name.trim())

const columnsWording = (names: ReadonlyArray<string>): string =>
  `the column${names.length === 1 ? "" : "s"} ${listed(
    names.map((name) => `"${name}"`),
    "and"
  )}`

export const noHeader = (names: ReadonlyArray<string>): Detail => ({
  _tag: "MissingColumn",
  message: `the input has no header: expected ${columnsWording(names)}`,
  missing: names
})

interface Candidate extends CsvHeader {
  readonly start: number
  readonly missing: ReadonlyArray<string>
  readonly doubled: Problem | undefined
}

const candidate = (
  row: Cells,
  bytes: Buffer,
  names: ReadonlyArray<string>
): Pick<Candidate, "columns" | "doubled" | "missing"> => {
  const keys = Array.from({ length: row.count }, (_, i) => columnKey(unquoted(bytes, row.start(i), row.stop(i))))
  const columns = names.map((name) => keys.indexOf(columnKey(name)))
  const field = names.find((name, i) => keys.lastIndexOf(columnKey(name)) !== columns[i])
  const missing = names.filter((_, i) => columns[i]! < 0)
  if (field === undefined) return { columns, missing, doubled: undefined }
  const again = keys.lastIndexOf(columnKey(field))
  const detail: Detail = { _tag: "DuplicateColumn", message: `the header has the column "${field}" twice`, field }
  return { columns, missing, doubled: problem(detail, row.start(again), row.stop(again)) }
}

/**
 * Looks ahead from `start`, consuming nothing, for the first row that names every column under one of the separators.
 * Without one, the context's cells say why, as they would for a record on the first line.
 */
export const findHeader = (
  { cells, maxRecordBytes, place }: Context,
  names: ReadonlyArray<string>,
  block: Block,
  start: number
): CsvHeader | undefined => {
  const { bytes } = block.text
  cells.end = lineEnd(bytes, start)
  if (skipBlanks(bytes, start, cells.end) === cells.end) return undefined

  let closest: Candidate | undefined
  let at = start
  for (let index = 0; index < ROWS_SEARCHED && at - start <= Math.max(maxRecordBytes, LEAST_HELD); index++) {
    if (at === block.end) {
      cells.incomplete = !block.final
      break
    }
    for (const separator of ",;\t") {
      const row = new Cells()
      const rules = { separator: Buffer.from(separator), most: MOST_COLUMNS, quoteLimit: maxRecordBytes }
      const width = scanSeparated(row, block, at, rules)
      cells.incomplete ||= row.incomplete
      if (row.incomplete || row.problem !== undefined || width > MOST_COLUMNS) continue
      const found = { ...candidate(row, bytes, names), line: place.line + index, separator, width, start: at }
      const lead = closest === undefined ? 1 : closest.missing.length - found.missing.length
      if (lead > 0 || (lead === 0 && closest!.start === at && width > closest!.width)) closest = found
    }
    if (cells.incomplete || closest?.missing.length === 0) break
    at = afterBreak(bytes, lineEnd(bytes, at), block.end)
  }
  if (cells.incomplete) return undefined

  const { missing = names, start: from = start } = closest ?? {}
  if (closest === undefined || missing.length > 0) {
    const message = `no header in the first ${ROWS_SEARCHED} rows: the closest row lacks ${columnsWording(missing)}`
    const hint = `expected: ${names.join(",")}, separated by commas, semicolons or tabs`
    return cells.fail(problem({ _tag: "MissingColumn", message, missing }, from, lineEnd(bytes, from), hint))
  }
  const { columns, doubled, line, separator, width } = closest
  return doubled ? cells.fail(doubled) : { line, separator, width, columns }
}
