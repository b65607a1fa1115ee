/** What a CSV format declares, checked and with its defaults filled in. */
import { checkOptions } from "../../text/options.ts"
import { impossible } from "../field/shape.ts"
import { columnWording, identity, type Wanted, wantedColumns } from "./csvColumns.ts"
import { cellNames, checkKinds } from "./lines.ts"
import { checkMargins, MARGIN_OPTIONS, marginNotes } from "./margins.ts"
import type { Separation } from "./scanSeparated.ts"
import type { Line } from "./Syntax.ts"
import type { CsvOptions } from "./tableOptions.ts"

export interface CsvDialect extends CsvOptions {
  readonly lines: ReadonlyArray<Line>
  readonly quote: string | false
  readonly header: number
  /** The tag's column, and then each field's. */
  readonly wanted: ReadonlyArray<Wanted>
  /** Each kind of line has its keyword and then its own fields, and no column belongs to one name. */
  readonly byKind: boolean
}

const FLAGS = ["ragged", "trailingSeparator", "multiline", "escapeFormulas"] as const
const OPTIONS = ["tag", "separator", "quote", "escape", "header", "columns", ...FLAGS, ...MARGIN_OPTIONS] as const
const USUAL_SEPARATORS = [",", ";", "\t", "|"]
const MOST_HEADER_ROWS = 10

/** How messages name a keyword that has no column name. */
const KEYWORD = "the action"

export const canSeparate = (separator: string, { escape, quote }: CsvDialect): boolean =>
  /^[^\r\n]+$/.test(separator) && ![quote, escape].some((special) => special && separator.includes(special))

/** The separators that a file may have if it names none. */
export const separatorsOf = (dialect: CsvDialect): Array<string> =>
  dialect.separator === undefined ? USUAL_SEPARATORS.filter((own) => canSeparate(own, dialect)) : [dialect.separator]

const checkSpelling = (dialect: CsvDialect): void => {
  const { escape, header, quote, separator } = dialect
  if (quote !== false && !(typeof quote === "string" && /^[!-/:-@[\]-`{-~]$/.test(quote))) {
    impossible("`quote` must be one ASCII punctuation mark, or false")
  }
  if (escape !== undefined && escape !== "\\") impossible('`escape` can only be a backslash, "\\\\"')
  if (!canSeparate(separator ?? ",", dialect) || typeof (separator ?? "") !== "string") {
    impossible("a separator cannot be empty, or hold a line break, the quote or the escape")
  }
  if (!Number.isInteger(header) || header < 0 || header > MOST_HEADER_ROWS) {
    impossible(`\`header\` must be false, or a number of rows up to ${MOST_HEADER_ROWS}`)
  }
  for (const flag of FLAGS) if (typeof (dialect[flag] ?? true) !== "boolean") impossible(`\`${flag}\` is true or false`)
  if (dialect.trailingSeparator !== undefined && (header === 0 || dialect.ragged)) {
    impossible("`trailingSeparator` needs a header, and cannot go with `ragged`")
  }
}

const checkColumns = ({ header, lines, tag, wanted }: CsvDialect): void => {
  if (wanted.length === 0) impossible("CSV needs at least one column")
  const named = wanted.find(({ index }) => index === undefined)
  if (header === 0 && named) impossible(`without a header, \`columns\` must give a position for ${named.field}`)
  for (const line of lines) {
    const own = new Set([tag, ...line.fields.map(([name]) => name)])
    const seen = new Map<string, string>()
    for (const column of wanted.filter(({ field }) => own.has(field))) {
      const other = seen.get(identity(column))
      if (other !== undefined) {
        impossible(
          `${other} and ${column.field} both take the column ${columnWording(column)} (letter case is ignored)`
        )
      }
      seen.set(identity(column), column.field)
    }
  }
}

export const csvDialect = (lines: ReadonlyArray<Line>, options: CsvOptions): CsvDialect => {
  const { columns, quote = '"', tag } = checkOptions("Format.csv", options, OPTIONS)
  const header = typeof options.header === "boolean" ? Number(options.header) : (options.header ?? 1)
  const byKind = header === 0 && tag === undefined && columns === undefined && lines[0]!.keyword !== undefined
  const names = byKind ? [KEYWORD] : cellNames(lines, tag)
  const given = new Map(Object.entries(checkOptions("`columns` of Format.csv", columns ?? {}, names)))
  const wanted = names.flatMap((name, index) =>
    wantedColumns(name, given.get(name) ?? (header === 0 && given.size === 0 ? index + 1 : name))
  )
  const dialect = { ...options, lines, quote, header, wanted, byKind, tag: byKind ? KEYWORD : tag }
  checkKinds(lines, "CSV", ["scalar"])
  checkMargins(options)
  checkSpelling(dialect)
  checkColumns(dialect)
  return dialect
}

/** Where the cells of each field of one kind of line are, the tag's included. `columns` has one for each wanted. */
export const cellsOf = (
  { byKind, tag, wanted }: CsvDialect,
  columns: ReadonlyArray<number>,
  { fields }: Line
): Map<string, Array<number>> => {
  const names = [...(tag === undefined ? [] : [tag]), ...fields.map(([name]) => name)]
  const cells = new Map(names.map((name, index): [string, Array<number>] => [name, byKind ? [index] : []]))
  if (!byKind) wanted.forEach(({ field }, index) => cells.get(field)?.push(columns[index]!))
  return cells
}

export const separation = (dialect: CsvDialect, separator: string, most: number, limit: number): Separation => ({
  separator: Buffer.from(separator),
  most,
  quote: dialect.quote === false ? -1 : dialect.quote.charCodeAt(0),
  escapes: dialect.escape !== undefined,
  multiline: dialect.multiline !== false,
  limit
})

export const dialectNotes = (dialect: CsvDialect): Array<string> => {
  const { escape, header, multiline, quote, ragged, separator, trailingSeparator, wanted } = dialect
  const isPlain = ({ field, index, names, nth }: Wanted): boolean =>
    dialect.columns === undefined || (index === undefined && nth === undefined && names.join() === field)
  return [
    separator !== undefined && `The separator is ${JSON.stringify(separator)}.`,
    quote !== '"' && (quote === false ? "Quotes are plain text." : `Cells are quoted with ${quote}.`),
    escape !== undefined && "A backslash starts an escape.",
    header !== 1 && (header === 0 ? "There is no header." : `The header has ${header} rows.`),
    ragged === true && "A row may have any number of cells.",
    trailingSeparator !== undefined &&
      `${trailingSeparator ? "Every" : "No"} row ends in a separator that the header lacks.`,
    multiline !== undefined && (multiline ? "A quoted cell may hold any lines." : "No cell holds a line break."),
    ...wanted.map((column) => !isPlain(column) && `${column.field} is read from the column ${columnWording(column)}.`),
    ...marginNotes(dialect)
  ].filter((note) => note !== false)
}
