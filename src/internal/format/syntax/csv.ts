/** CSV: title rows, a header, and the rows under it. What a file's first rows settle is kept in its `Place`. */
import { problem } from "../../diagnostic/problem.ts"
import type { Tagged } from "../../diagnostic/types.ts"
import { lineEnd, skipBlanks } from "../../text/bytes.ts"
import type { Build } from "./builder.ts"
import { type CsvDialect, csvDialect, type CsvOptions, dialectNotes } from "./csvDialect.ts"
import { findHeader, namedSeparator, noHeader } from "./csvHeader.ts"
import { csvPrinter, headerRows, row } from "./csvPrinter.ts"
import { headerLines, type Repeats, repeats } from "./csvRepeats.ts"
import { compileRow, type Rows, rows } from "./csvRows.ts"
import { topRows, withMargins } from "./margins.ts"
import type { Block, Context, CsvHeader, Line, ReadRecord, Syntax } from "./Syntax.ts"

/** Files that are read in turn rarely have more layouts than this. */
const MOST_COMPILED = 64

interface Table extends Rows, Repeats {
  readonly header: CsvHeader
}

const withoutHeader = ({ byKind, lines, separator = ",", wanted }: CsvDialect): CsvHeader => {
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
    const hint = "if it is a title, pass over it with `skip`"
    return cells.fail(problem({ _tag: "RecordAboveHeader", message, headerLine }, start, cells.end, hint))
  }

  const readFirst: ReadRecord = (block, start) => {
    const separator = namedSeparator(dialect, block.text.bytes, start)
    const isNamed = separator !== undefined && block.text.bytes[start] !== (dialect.quote || "").charCodeAt(0)
    place.header = { ...withoutHeader(dialect), ...(isNamed && { separator, named: true }) }
    if (!isNamed) return read(block, start)
    cells.end = lineEnd(block.text.bytes, start)
    return undefined
  }

  const read: ReadRecord = (block, start) => {
    const { header } = place
    if (header === undefined || place.line <= header.line) {
      return dialect.header > 0 ? readTop(block, start) : readFirst(block, start)
    }
    const table = current?.header === header ? current : (current = tableFor(header))
    const action = table.read(block, start)
    const mayBeHeader =
      action === undefined
        ? cells.problem !== undefined && dialect.header > 0
        : table.mayRead && table.mayBe(block.text.bytes, start)
    return mayBeHeader && table.take(block, start, action !== undefined) ? undefined : action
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
    csv: dialect,
    ...(top && { header: dialect.header > 0 ? { ...top, absent: noHeader(dialect) } : top }),
    preamble: (header) => header && headerLines(dialect, header),
    spansLines: dialect.escape !== undefined || (dialect.quote !== false && dialect.multiline !== false),
    usage: (line) => row(dialect, line, (name) => `<${name}>`).join(""),
    check: () => {},
    reader: (context) => reader(dialect, context),
    printer: () => csvPrinter(dialect)
  }
}
