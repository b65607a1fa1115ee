/** Headers among the rows, as where files have been joined. */
import { problem } from "../../diagnostic/problem.ts"
import { afterBreak, lineEnd, skipBlanks, textAt, trimBlanks } from "../../text/bytes.ts"
import { readString } from "../../text/Text.ts"
import { type Scalar, withoutOptional } from "../field/shape.ts"
import type { Cells } from "./Cells.ts"
import { columnKey, layOut } from "./csvColumns.ts"
import type { CsvDialect } from "./csvDialect.ts"
import { afterMark, type Candidate, candidates, namedSeparator, reread, toHeader } from "./csvHeader.ts"
import type { Block, Context, CsvHeader, Preamble } from "./Syntax.ts"

export interface Repeats {
  /** Whether a header could read as a record. If not, only bad rows need be looked at. */
  readonly mayRead: boolean
  /** A quick test of a scanned row, which few pass. */
  mayBe(bytes: Buffer, start: number): boolean
  /** Whether the row is a header. If so the cells and the place have its outcome, and if not they are untouched. */
  take(block: Block, start: number, isRecord: boolean): boolean
}

const namedColumns = ({ wanted }: CsvDialect): Array<ReadonlyArray<string>> =>
  wanted.map(({ names }) => names).filter((names) => names.length > 0)

const couldRead = ({ lines, tag }: CsvDialect, names: ReadonlyArray<string>): boolean =>
  lines.some(
    ({ fields, keyword }) =>
      (tag === undefined || names.some((name) => columnKey(name) === columnKey(keyword!))) &&
      fields.every(([, shape]) => {
        const read = (withoutOptional(shape) as Scalar).reader("lenient")
        const markers = shape.kind === "optional" ? ["", ...shape.markers.map(columnKey)] : []
        return names.some((name) => markers.includes(columnKey(name)) || readString(read, name) !== undefined)
      })
  )

const topKeys = ({ rows }: Candidate): Set<string> => new Set(rows[0]!.map(columnKey).filter((key) => key !== ""))

/**
 * Whether a row that has the wanted columns is surely a header: most of its names were in the one `before`. Positions
 * alone fit any row, so then it must be the same. A row that merely has a cell like a column's name is data.
 */
const isFamiliar = (dialect: CsvDialect, own: Candidate, before: Candidate | undefined): boolean => {
  const named = namedColumns(dialect)
  if (named.length === 0) return own.keys.join() === before?.keys.join()
  const known = before ? topKeys(before) : new Set(named.flat().map(columnKey))
  const names = topKeys(own)
  const shared = [...names].filter((key) => known.has(key)).length
  return shared * 2 > names.size && shared >= Math.min(2, known.size)
}

/** For each last byte, a bit for each length of a cell that may spell one of the names. */
const endings = (names: ReadonlyArray<string>): Int32Array => {
  const table = new Int32Array(256)
  for (const name of names.flatMap((own) => [own.trim(), columnKey(own), own.trim().toUpperCase()])) {
    const bytes = Buffer.from(name)
    table[bytes.at(-1) ?? 0]! |= 1 << bytes.length
  }
  return table
}

/** The printer quotes the first cell alone of a record that would be taken for the header. */
export const isMarkedAsData = (
  cells: Cells,
  bytes: Buffer,
  quote: number,
  { separator, text, width }: Pick<CsvHeader, "separator" | "text" | "width">
): boolean =>
  bytes[cells.start(0)] === quote &&
  text?.charCodeAt(0) !== quote &&
  !textAt(bytes, cells.start(0), cells.stop(0)).includes(separator) &&
  (width === 1 || Array.from({ length: width }, (_, i) => bytes[cells.start(i)]).some((byte) => byte !== quote))

type Groups = ReadonlyArray<ReadonlyArray<string>>

interface Clues extends Pick<Repeats, "mayRead"> {
  /** The file's own header, and its first row. */
  readonly rows: Candidate | undefined
  readonly top: ReadonlyArray<string>
  readonly named: Groups
  readonly groups: Groups
  /** A later header would have one word of each of these in it. */
  readonly clues: Groups
}

export const headerClues = (dialect: CsvDialect, header: CsvHeader): Clues => {
  const rows = reread(dialect, header)
  const named = namedColumns(dialect)
  const top = rows?.rows[0] ?? []
  const written = [top[header.columns[0]!], ...top].find((name) => name?.trim()) ?? ""
  // A header's first row has one name of each of these groups.
  const worded = dialect.header === 1 ? named.filter((names) => names.every((name) => name.trim() !== "")) : []
  const groups = worded.length > 0 ? worded : [[written]]
  const clues = groups.map((names) => names.map((name) => columnKey(name).split(/["'\\]/)[0]!))
  const names = [...new Set([...named.flat(), ...top.map((name) => name.trim())])]
  return { rows, named, top, groups, clues, mayRead: dialect.header > 0 && couldRead(dialect, names) }
}

export const repeats = (dialect: CsvDialect, header: CsvHeader, context: Context): Repeats => {
  const { cells, maxRecordBytes, place } = context
  const quote = dialect.quote === false ? -1 : dialect.quote.charCodeAt(0)
  const { clues, groups, mayRead, named, rows, top } = headerClues(dialect, header)
  const first = new Set(groups[0]!.map(columnKey))
  const spelledAs = [...groups[0]!, ...top.filter((name) => first.has(columnKey(name)))]
  const table = endings(spelledAs.flatMap((name) => [name, name.replaceAll('"', '""')]))

  const mayBe = (bytes: Buffer, start: number): boolean => {
    const { bounds, count } = cells
    for (let i = 0; i < count; i++) {
      let from = bounds[2 * i]!
      let to = bounds[2 * i + 1]!
      if (bytes[from] === quote) to = trimBlanks(bytes, (from = skipBlanks(bytes, from + 1, to - 1)), to - 1)
      if (to > from && (table[bytes[to - 1]!]! >>> (to - from)) & 1) return true
    }
    return bytes[start] === 0xef || bytes[start + 3] === 0x3d // A byte-order mark, or `sep=`.
  }

  const take = (block: Block, start: number, isRecord: boolean): boolean => {
    const { bytes } = block.text
    if (isRecord && isMarkedAsData(cells, bytes, quote, header)) return false
    const separator = bytes[afterMark(bytes, start)] === quote ? undefined : namedSeparator(dialect, bytes, start)
    const from = separator === undefined ? start : afterBreak(bytes, lineEnd(bytes, start), block.end)
    if (separator === undefined) {
      const line = columnKey(textAt(bytes, start, cells.end))
      if (!clues.every((words) => words.some((word) => line.includes(word)))) return false
    }
    const own = header.named ? header.separator : undefined
    let found: Candidate | undefined
    for (const given of new Set(separator === undefined ? [own, undefined] : [separator])) {
      const all = found === undefined ? candidates(dialect, block, from, given, maxRecordBytes) : []
      if (all === "incomplete") {
        cells.problem = undefined
        return (cells.incomplete = true)
      }
      found ??= all.find(({ missing }) => missing.length === 0)
    }
    if (found === undefined) return false
    const isSure = separator !== undefined || isFamiliar(dialect, found, rows)
    if (!isSure && (named.length < 2 || (isRecord && dialect.header > 1))) return false
    cells.end = found.end
    cells.breaks = found.breaks + Number(separator !== undefined)
    const next = toHeader(dialect, bytes, found, header.line, separator !== undefined || found.separator === own)
    if ("detail" in next) cells.problem = next
    else if (isRecord && !isSure) {
      const message = "this row names the columns again, but also reads as a record"
      const hint = "split the file here, or give positions in `columns`"
      const { field } = dialect.wanted[0]!
      cells.problem = problem({ _tag: "DuplicateColumn", message, field }, start, lineEnd(bytes, start), hint)
    } else {
      cells.problem = undefined
      cells.ignored = true
      place.header = next
      place.footer = undefined
    }
    return true
  }

  return { mayRead, mayBe, take }
}

/** The lines that put a reader under `header`: at the top of a file, and after the rows of any other header. */
export const headerLines = (dialect: CsvDialect, header: CsvHeader): Preamble => {
  const { columns, named, separator, width } = header
  // A checkpoint may hold the columns' places without the header's text.
  const { names, columns: own } = layOut(dialect.wanted)
  const text =
    header.text ?? Array.from({ length: width }, (_, i) => names[own[columns.indexOf(i)]!] ?? "").join(separator)
  const lines = (withSep: boolean): string =>
    (withSep ? `sep=${separator}\n` : "") + (dialect.header ? `${text}\n` : "")
  // A `sep=` line makes sure of a header that the one before it might not lead a reader to expect.
  const sure = dialect.wanted.filter((wanted) => wanted.names.length === 1).length
  const isFamiliar = dialect.header === 1 && sure > 1 && sure * 2 > width
  return {
    first:
      "\n".repeat(dialect.skip ?? 0) +
      lines(named === true || (dialect.header === 0 && separator !== (dialect.separator ?? ","))),
    later: lines(named === true || !isFamiliar),
    key: JSON.stringify([separator, text, header.trailing === true])
  }
}
