/** Finds the header at the top of a file, and knows it when it comes again. */
import { type Problem, problem } from "../../diagnostic/problem.ts"
import type { Detail } from "../../diagnostic/types.ts"
import { afterBreak, lineEnd, startsWith, textAt } from "../../text/bytes.ts"
import { clip, escapeControls, listed } from "../../text/escape.ts"
import { Text } from "../../text/Text.ts"
import { Cells } from "./Cells.ts"
import { cellText } from "./csvCells.ts"
import { byKey, columnKey, columnWording, layOut, matches, MOST_COLUMNS, type Wanted } from "./csvColumns.ts"
import { canSeparate, type CsvDialect, separation, separatorsOf } from "./csvDialect.ts"
import { commentTest } from "./margins.ts"
import { scanSeparated } from "./scanSeparated.ts"
import type { Block, Context, CsvHeader } from "./Syntax.ts"

const ROWS_SEARCHED = 20
/** Title rows are held until the header is found, so together they are limited like one long record. */
const LEAST_HELD = 1 << 20
const LONGEST_SEP_LINE = 32
const BOM = Buffer.from("\ufeff")

export const afterMark = (bytes: Uint8Array, at: number): number => (startsWith(bytes, at, BOM) ? at + BOM.length : at)

/** The separator that Excel's `sep=` line names, if one starts here. */
export const namedSeparator = (dialect: CsvDialect, bytes: Buffer, start: number): string | undefined => {
  const end = lineEnd(bytes, start)
  if (end - start > LONGEST_SEP_LINE) return undefined
  const line = textAt(bytes, start, end)
  if (dialect.separator !== undefined && line === `sep=${dialect.separator}`) return dialect.separator
  // A spreadsheet pads this line with separators, like any other.
  const [, , named] = /^\ufeff?("?)sep=(\\t|[^])\1(?:\2*|\s*)$/iu.exec(line) ?? []
  const separator = named === "\\t" ? "\t" : named
  return separator !== undefined && canSeparate(separator, dialect) ? separator : undefined
}

/** Some rows, as they would be if they were the header. */
export interface Candidate {
  readonly start: number
  readonly end: number
  readonly breaks: number
  readonly separator: string
  readonly rows: ReadonlyArray<ReadonlyArray<string>>
  /** Each column's name, from all the rows. */
  readonly keys: ReadonlyArray<string>
  /** The columns that could be each wanted one. */
  readonly found: ReadonlyArray<ReadonlyArray<number>>
  readonly missing: ReadonlyArray<Wanted>
  readonly firstRow: Cells
}

/** A cell that spans several columns is saved in the first of them. */
const spanned = (row: ReadonlyArray<string>): Array<string> => {
  let last = ""
  return row.map((cell) => (last = cell || last))
}

const candidate = (
  dialect: CsvDialect,
  block: Block,
  start: number,
  separator: string,
  limit: number
): Candidate | "incomplete" | undefined => {
  const { text } = block
  const rules = separation(dialect, separator, MOST_COLUMNS, limit)
  const rows: Array<Array<string>> = []
  const scanned: Array<Cells> = []
  for (let at = afterMark(text.bytes, start); rows.length < dialect.header;) {
    if (at === block.end) return block.final ? undefined : "incomplete"
    const row = new Cells()
    const width = scanSeparated(row, block, at, rules)
    if (row.incomplete) return "incomplete"
    if (width === 0 || width > MOST_COLUMNS || (rows.length === 0 && row.count === 0 && dialect.header === 1)) return
    rows.push(Array.from({ length: width }, (_, i) => cellText(text, row.start(i), row.stop(i), rules)))
    scanned.push(row)
    at = afterBreak(text.bytes, row.end, block.end)
  }
  const width = Math.max(...rows.map((row) => row.length))
  const joined = (some: ReadonlyArray<ReadonlyArray<string>>): Array<string> =>
    Array.from({ length: width }, (_, i) => columnKey(some.map((row) => row[i] ?? "").join(" ")))
  const keys = joined(rows)
  const filled = rows.map((row, index) => (index < rows.length - 1 ? spanned(row) : row))
  const namings = (rows.length === 1 ? [keys] : [keys, joined(filled), joined([rows[0]!])]).map(byKey)
  const found = dialect.wanted.map((wanted) => matches(wanted, namings, width))
  const missing = dialect.wanted.filter((_, index) => found[index]!.length === 0)
  const breaks = scanned.reduce((sum, row) => sum + row.breaks + 1, -1)
  return { start, end: scanned.at(-1)!.end, breaks, separator, rows, keys, found, missing, firstRow: scanned[0]! }
}

/** The rows at `start` under each separator, the widest first. */
export const candidates = (
  dialect: CsvDialect,
  block: Block,
  start: number,
  named: string | undefined,
  limit: number
): Array<Candidate> | "incomplete" => {
  const all: Array<Candidate> = []
  for (const separator of named === undefined ? separatorsOf(dialect) : [named]) {
    const own = candidate(dialect, block, start, separator, limit)
    if (own === "incomplete") return own
    if (own !== undefined) all.push(own)
  }
  return all.sort((a, b) => b.keys.length - a.keys.length)
}

/** The rows of a header that was read earlier. */
export const reread = (dialect: CsvDialect, { separator, text }: CsvHeader): Candidate | undefined => {
  const copy = new Text(Buffer.byteLength(text ?? "") + 1)
  const block = { text: copy, end: copy.bytes.write(`${text ?? ""}\n`), final: true }
  const own = dialect.header > 0 ? candidate(dialect, block, 0, separator, block.end) : undefined
  return own === "incomplete" ? undefined : own
}

/** The header that has every wanted column, unless it has one of them twice. */
export const toHeader = (
  { wanted }: CsvDialect,
  bytes: Buffer,
  { end, firstRow, found, keys, separator, start }: Candidate,
  line: number,
  named: boolean
): CsvHeader | Problem => {
  const doubled = found.findIndex((columns) => columns.length > 1)
  if (doubled < 0) {
    const text = textAt(bytes, afterMark(bytes, start), end)
    return { line, separator, width: keys.length, columns: found.map(([index]) => index!), text, named }
  }
  const { field } = wanted[doubled]!
  const again = found[doubled]!.at(-1)!
  const message = `the header has the column ${columnWording(wanted[doubled]!)} twice`
  return problem({ _tag: "DuplicateColumn", message, field }, firstRow.start(again), firstRow.stop(again))
}

const columnsWording = (wanted: ReadonlyArray<Wanted>): string =>
  `the column${wanted.length === 1 ? "" : "s"} ${listed(wanted.map(columnWording), "and")}`

const missingColumns = (message: string, wanted: ReadonlyArray<Wanted>): Detail => ({
  _tag: "MissingColumn",
  message: `${message} ${escapeControls(columnsWording(wanted))}`,
  missing: wanted.map(({ field, names }) => names[0] ?? field)
})

export const noHeader = ({ wanted }: CsvDialect): Detail => missingColumns("the input has no header: expected", wanted)

/** A header has wanted names, has words where other rows have numbers or nothing, and is as wide as the next row. */
const likeliest = (searched: ReadonlyArray<ReadonlyArray<Candidate>>): Candidate | undefined => {
  const scored = searched.flatMap((row, index) =>
    row.map((own) => {
      const words = new Set(own.keys.filter((key) => /^\P{N}*\p{L}/u.test(key.slice(0, 16)))).size
      const next = searched.slice(index + 1).find((later) => later.length > 0)
      const fits = next?.some(({ keys, separator }) => separator === own.separator && keys.length === own.keys.length)
      return { own, score: words * (own.keys.length > 1 && fits !== false ? 2 : 0.5) - 3 * own.missing.length }
    })
  )
  return scored.sort((a, b) => b.score - a.score)[0]?.own
}

const notFound = (dialect: CsvDialect, bytes: Buffer, start: number, closest: Candidate | undefined): Problem => {
  const { missing = dialect.wanted, keys = [], start: from = start } = closest ?? {}
  const detail = missingColumns(`no header in the first ${ROWS_SEARCHED} rows: the closest row lacks`, missing)
  const { header, separator, wanted } = dialect
  const separators = separator === undefined ? "commas, semicolons or tabs" : JSON.stringify(separator)
  // The names that several rows make cannot be seen in the excerpt.
  const hint =
    header > 1
      ? `the closest rows name the columns ${escapeControls(clip(JSON.stringify(keys), 200))}`
      : `expected: ${layOut(wanted).names.join(",")}, separated by ${separators}`
  return problem(detail, from, lineEnd(bytes, from), hint)
}

/**
 * Looks ahead from `start`, consuming nothing, for the first row that names every column under one of the separators.
 * Without one, the context's cells say why, as they would for a record on the first line.
 */
export const findHeader = (
  dialect: CsvDialect,
  { cells, maxRecordBytes, place }: Context,
  block: Block,
  start: number
): { header: CsvHeader; rows: Candidate } | undefined => {
  const { bytes } = block.text
  const isComment = commentTest(dialect)
  const searched: Array<Array<Candidate>> = []
  let named = place.header?.named ? place.header.separator : undefined
  cells.end = lineEnd(bytes, start)
  const last = start + Math.max(maxRecordBytes, LEAST_HELD)
  for (let at = start, line = place.line; searched.length < ROWS_SEARCHED && at <= last; line++) {
    if (at === block.end) {
      cells.incomplete = !block.final
      break
    }
    const separator = namedSeparator(dialect, bytes, at)
    named = separator ?? named
    if (separator === undefined && !isComment(bytes, at)) {
      const row = candidates(dialect, block, at, named, maxRecordBytes)
      cells.incomplete = row === "incomplete"
      if (row === "incomplete") break
      const rows = row.find(({ missing }) => missing.length === 0)
      if (rows !== undefined) {
        const header = toHeader(dialect, bytes, rows, line + rows.breaks, named !== undefined)
        return "detail" in header ? cells.fail(header) : { header, rows }
      }
      searched.push(row)
    }
    at = afterBreak(bytes, lineEnd(bytes, at), block.end)
  }
  return cells.incomplete ? undefined : cells.fail(notFound(dialect, bytes, start, likeliest(searched)))
}
