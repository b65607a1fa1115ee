/** CSV: title rows, a header, and the rows under it. What a file's first rows settle is kept in its `Place`. */
import { foundAt, problem } from "../../diagnostic/problem.ts"
import type { Tagged } from "../../diagnostic/types.ts"
import { lineEnd, QUOTE, skipBlanks } from "../../text/bytes.ts"
import { csvInOnePass } from "../onePass/csv.ts"
import type { Build } from "./builder.ts"
import { type CsvDialect, csvDialect, dialectNotes, separatorsOf } from "./csvDialect.ts"
import { findHeader, namedSeparator, noHeader } from "./csvHeader.ts"
import { csvPrinter, headerRows, row } from "./csvPrinter.ts"
import { headerLines, type Repeats, repeats } from "./csvRepeats.ts"
import { compileRow, keptEmpty, type Rows, rows } from "./csvRows.ts"
import { topRows, withMargins } from "./margins.ts"
import type { Block, Context, CsvHeader, Line, ReadRecord, Syntax } from "./Syntax.ts"
import type { CsvOptions } from "./tableOptions.ts"

/** Files that are read in turn rarely have more layouts than this. */
const MOST_COMPILED = 64

interface Table extends Rows, Repeats {
  readonly header: CsvHeader
}

const withoutHeader = ({ byKind, lines, wanted }: CsvDialect, separator: string): CsvHeader => {
  const columns = wanted.map(({ index }) => index!)
  const last = byKind ? lines.map(({ fields }) => fields.length) : columns
  return { line: 0, separator, width: last.reduce((a, b) => Math.max(a, b)) + 1, columns }
}

const reader = (dialect: CsvDialect, context: Context): ReadRecord => {
  const { cells, place } = context
  const compiled = new Map<string, Build<Tagged>>()
  const tables = new WeakMap<CsvHeader, Table>()
  let current: Table | undefined

  const tableFor = (header: CsvHeader): Table => {
    const known = tables.get(header)
    if (known !== undefined) return known
    const key = JSON.stringify([header.separator, header.width, header.columns])
    if (!compiled.has(key)) {
      if (compiled.size === MOST_COMPILED) compiled.clear()
      compiled.set(key, compileRow(dialect, header, context))
    }
    const table = {
      header,
      ...rows(dialect, header, compiled.get(key)!, context),
      ...repeats(dialect, header, context)
    }
    tables.set(header, table)
    return table
  }

  /** The header is looked for again from each line above it, as those of a resumed file may have been edited. */
  const readTop = (block: Block, start: number): undefined => {
    const { text } = block
    cells.end = lineEnd(text.bytes, start)
    if (skipBlanks(text.bytes, start, cells.end) === cells.end) return undefined
    const found = findHeader(dialect, context, block, start)
    if (!cells.incomplete) place.header = found?.header
    if (found === undefined) return undefined
    const { breaks, end, start: headerStart } = found.rows
    if (headerStart === start) {
      cells.end = end
      cells.breaks = breaks
      return undefined
    }
    // A title is passed over, unless it could be a record: that would be data lost.
    if (namedSeparator(dialect, text.bytes, start) !== undefined) return undefined
    if (!tableFor(found.header).isRecord({ text, end: headerStart, final: true }, start)) return undefined
    const headerLine = found.header.line - breaks
    const message = `this row reads as a record, but the header is below it, on line ${headerLine}`
    return cells.fail(problem({ _tag: "RecordAboveHeader", message, headerLine }, start, cells.end))
  }

  /** Without a header, the separator is the first of the usual ones with which the first row reads. */
  const readFirst: ReadRecord = (block, start) => {
    const { bytes } = block.text
    cells.end = lineEnd(bytes, start)
    if (skipBlanks(bytes, start, cells.end) === cells.end || takeSeparator(bytes, start)) return undefined
    const headers = separatorsOf(dialect).map((separator) => withoutHeader(dialect, separator))
    const header = headers.find((own) => {
      cells.breaks = 0
      return tableFor(own).isRecord(block, start) || cells.incomplete
    })
    if (cells.incomplete) return undefined
    cells.breaks = 0
    place.header = header ?? headers[0]!
    return read(block, start)
  }

  const takeSeparator = (bytes: Buffer, start: number): boolean => {
    const separator = bytes[start] === QUOTE ? undefined : namedSeparator(dialect, bytes, start)
    if (separator === undefined) return false
    place.header = withoutHeader(dialect, separator)
    cells.end = lineEnd(bytes, start)
    cells.problem = undefined
    return true
  }

  /** A bad row may be another header, or something that an option would pass over. */
  const examine = (table: Table, block: Block, start: number): undefined => {
    const { bytes } = block.text
    if (dialect.header === 0 ? takeSeparator(bytes, start) : table.take(block, start, false)) return undefined
    const row = foundAt(bytes, start, cells.end)
    const fault = cells.problem!
    if (/^\W*(grand |sub)?total/i.test(row)) cells.fail({ ...fault, hint: "`footer` passes over a total row" })
    else if (dialect.header === 1 && place.line === table.header.line + 1 && !/\d/.test(row) && !dialect.tag) {
      cells.fail({ ...fault, hint: fault.hint ?? "if this row has units or more names, say `header: 2`" })
    }
    return undefined
  }

  const read: ReadRecord = (block, start) => {
    const { header } = place
    if (header === undefined || place.line <= header.line) {
      return dialect.header > 0 ? readTop(block, start) : readFirst(block, start)
    }
    const table = current?.header === header ? current : (current = tableFor(header))
    const action = table.read(block, start)
    if (action === undefined) return cells.problem && examine(table, block, start)
    return table.mayRead && table.mayBe(block.text.bytes, start) && table.take(block, start, true) ? undefined : action
  }

  const hasBegun = (): boolean => dialect.header === 0 || place.line > (place.header?.line ?? Infinity)
  return withMargins(dialect, context, read, hasBegun)
}

export const csv = (lines: ReadonlyArray<Line>, options: CsvOptions): Syntax => {
  const dialect = csvDialect(lines, options)
  const top = topRows(dialect, headerRows(dialect))
  return {
    name: "CSV",
    notes: dialectNotes(dialect),
    lines,
    csv: options,
    ...(top && { header: dialect.header > 0 ? { ...top, absent: noHeader(dialect) } : top }),
    preamble: (header) => header && headerLines(dialect, header),
    spansLines: dialect.escape !== undefined || (dialect.quote !== false && dialect.multiline !== false),
    usage: (line) => row(dialect, line, (name) => `<${name}>`).join(""),
    check: () => {},
    reader: (context) => reader(dialect, context),
    onePass: keptEmpty(dialect).length > 0 ? undefined : csvInOnePass(dialect),
    printer: () => csvPrinter(dialect)
  }
}
