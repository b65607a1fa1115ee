/** Tells a table's titles, its header and its rows apart. */
import { MARKER } from "./Column.ts"
import type { Grid, Row } from "./dialect.ts"
import { share } from "./survey.ts"
import { timeForm } from "./timeForms.ts"

export interface Top {
  /** Lines above the header, or above the rows if there is none. */
  readonly skip: number
  readonly header: ReadonlyArray<Row>
  readonly body: ReadonlyArray<Row>
  /** Every column is text, so nothing shows that the first row is a header. */
  readonly isAssumed: boolean
}

const MOST_TITLES = 200
const MOST_HEADER_ROWS = 4
const NUMBER =
  /^[-+−(]?(?:[A-Z]{0,3} ?\p{Sc}|[A-Z]{3} )?[-\s]?[.,]?\d[\d\s.,:/'’+-]*(?:e[+-]?\d+)?\s?(?:\p{Sc}|%|[A-Z]{3}|[AaPp][Mm]|kr|zł)?[)-]?$/u

/** A number, a time or a truth value, as no column's name is. */
export const isValue = (cell: string): boolean =>
  cell.length < 60 &&
  (NUMBER.test(cell) ||
    /^(true|false|-?\d[\d.]*E[+-]?\d+)$/i.test(cell) ||
    (/\d/.test(cell) && timeForm(cell)?.length === cell.length))

/** The line that a database's client draws under the header. */
export const isRule = ({ text }: Row): boolean => /^---[-+|,; \t]*$/.test(text)

const isGiven = (cell: string | undefined): cell is string => !!cell && !MARKER.test(cell)

/** Years, dates or counts from 0 across the top, above cells of another sort. */
const isSeries = (row: Row, next: Row | undefined): boolean => {
  const values = row.cells.filter(isValue)
  const below = next?.cells.filter((cell, i) => isValue(row.cells[i] ?? "") && isGiven(cell)) ?? []
  const isPeriod = (cell: string): boolean => /^(19|20)\d\d([-/]\d\d)?$/.test(cell) || /^\d+([-/.])\d+\1\d+$/.test(cell)
  if (values.length < 2 || new Set(values).size < values.length) return false
  return (
    (values.every(isPeriod) && share(below, isPeriod) < 0.5) ||
    (row.cells[0] === "" && values.every((cell, i) => cell === String(i)))
  )
}

/** A block of names and values, which banks put above the table, with an empty line after it. */
const afterPreamble = (rows: ReadonlyArray<Row>): number => {
  const gap = rows
    .slice(0, 20)
    .findLastIndex(
      (row, i) =>
        row.filled === 0 &&
        rows[i + 1]?.filled &&
        rows[i + 2]?.filled &&
        !rows[i + 1]!.cells.some(isValue) &&
        rows[i + 2]!.cells.some(isValue)
    )
  const above = rows.slice(0, Math.max(gap, 0))
  return gap > 0 &&
    above.every(({ cells, filled }) => filled <= 2 && !isValue(cells[0] ?? "")) &&
    above[0]!.text !== rows[gap + 1]!.text
    ? gap + 1
    : 0
}

export const findTop = ({ rows: all, width }: Grid): Top => {
  const rows = all.slice(afterPreamble(all)).filter((row) => !/^"?sep=/i.test(row.text) && !isRule(row))
  const regular = rows.filter(({ cells, filled }) => cells.length === width && filled > 0)
  const several = regular.filter(({ filled }) => filled > 1)
  const wide = several.length > 1 ? several : regular
  const later = wide.slice(wide.length >> 2 || 1).slice(-100)
  const given = Array.from({ length: width }, (_, i) => later.map(({ cells }) => cells[i]).filter(isGiven))
  const typed = given.flatMap((cells, i) => (share(cells, isValue) > 0.55 ? [i] : []))
  const usual = later.map(({ filled }) => filled).toSorted((a, b) => a - b)[later.length >> 1] ?? width

  const isFull = ({ cells, filled }: Row): boolean =>
    filled >= Math.max(Math.min(2, width), usual * 0.6) && cells.length * 2 > width
  /** The share of its cells in typed columns that are values; NaN if it has none. */
  const likeness = ({ cells }: Row): number => {
    const own = typed.map((i) => cells[i]).filter(isGiven)
    return own.length === 0 ? NaN : share(own, isValue)
  }
  const isWordy = (row: Row, next: Row | undefined): boolean => !(likeness(row) > 0.5) || isSeries(row, next)
  // The last line of a comment may be the header, unless fuller names follow it.
  const isComment = (row: Row, next: Row | undefined): boolean =>
    row.text.startsWith("#") &&
    (row.cells.length !== width ||
      !!next?.text.startsWith("#") ||
      (next !== undefined && next.filled > row.filled && likeness(next) === 0))

  const candidates = rows.slice(0, MOST_TITLES)
  const isFirst = (row: Row, i: number): boolean =>
    (isFull(row) || (row.cells.length === width && width < 3 && row.cells[0] === "" && row.filled > 0)) &&
    !isComment(row, rows[i + 1])
  let first = Math.max(0, candidates.findIndex(isFirst))
  // Titles may have separators in them, but are of another width, or are a name and a value.
  const lower = candidates.findIndex(({ cells, filled }) => cells.length === width && filled > Math.min(2, width - 1))
  const under = rows[lower]
  if (under && lower > first && isFull(under) && !Number.isNaN(likeness(under)) && isWordy(under, rows[lower + 1])) {
    if (
      rows.slice(lower + 1, lower + MOST_HEADER_ROWS + 1).some((row) => likeness(row) > 0.5) &&
      (likeness(under) === 0 || isSeries(under, rows[lower + 1]))
    )
      first = lower
  }
  const head = rows[first]
  const below = rows.slice(first + 1).filter(({ filled }) => filled > 0)
  const repeats = (row: Row): number =>
    row.cells.filter((cell, i) => cell !== "" && below.some((own) => own.cells[i] === cell && own.text !== row.text))
      .length
  const isData = (row: Row): boolean =>
    typed.length > 0 && !Number.isNaN(likeness(row))
      ? !isWordy(row, below[0])
      : share(row.cells, isValue) > 0.5 ||
        row.cells.some((cell) => /\S@\S+\.|:\/\//.test(cell.slice(0, 200))) ||
        repeats(row) * 2 >= row.filled
  if (head === undefined || isData(head)) {
    // Sparse rows above it may be records too.
    const start = rows.findIndex(
      (row, i) =>
        i === first ||
        (row.cells.length > 1 && (likeness(row) > 0.5 || isValue(row.cells[0]!)) && row.cells.length * 2 > width)
    )
    return { skip: rows[start]?.line ?? 0, header: [], body: rows.slice(start), isAssumed: false }
  }

  let [from, to] = [first, first + 1]
  // Units, or the parts of merged cells, between it and the first values.
  const goesOn = (row: Row | undefined): boolean =>
    row !== undefined &&
    row.filled > 1 - Number(typed.length === 1 && /^[([]/.test(row.cells[typed[0]!] ?? "")) &&
    (likeness(row) === 0 || (head.filled < width && isSeries(row, rows[to + 1])))
  const isUnits = (row: Row): boolean =>
    head.filled < width ||
    new Set(head.cells).size < width ||
    (typed.length > 1 && typed.every((i) => row.cells[i])) ||
    row.cells.some((cell) => /^[([].*[)\]]$/.test(cell)) ||
    row.cells[0] === ""
  while (
    to - from < MOST_HEADER_ROWS &&
    goesOn(rows[to]) &&
    isUnits(rows[to]!) &&
    below.length > to - from &&
    rows[to]!.text !== head.text
  )
    to++
  if (to > first + 1 && !(likeness(rows.slice(to).find(({ filled }) => filled > 0) ?? head) > 0.5)) to = first + 1
  // Merged cells above names that are not enough by themselves.
  const lacksNames = (): boolean => {
    const names = given.flatMap((cells, i) =>
      cells.length > 0
        ? [
            rows
              .slice(from, to)
              .map((row) => row.cells[i] ?? "")
              .join("")
          ]
        : []
    )
    return names.includes("") || new Set(names).size < names.length
  }
  while (
    to - from < MOST_HEADER_ROWS &&
    from > 0 &&
    rows[from - 1]!.filled > 1 &&
    !rows[from - 1]!.text.startsWith("#") &&
    rows[from - 1]!.cells.length >= width - 1 &&
    lacksNames()
  )
    from--
  return { skip: rows[from]!.line, header: rows.slice(from, to), body: rows.slice(to), isAssumed: typed.length === 0 }
}

/** Each column's name, from all the rows of the header. An empty cell above the last row is part of a merged one. */
export const headings = (header: ReadonlyArray<Row>): Array<string> => {
  const spans = header.map(() => "")
  return Array.from({ length: Math.max(0, ...header.map(({ cells }) => cells.length)) }, (_, i) => {
    const own = header.map(({ cells }) => cells[i] ?? "")
    const top = own.findIndex((cell) => cell !== "")
    own.forEach((cell, row) => (spans[row] = top >= 0 && row < top ? spans[row]! : cell))
    return spans.join(" ").trim()
  })
}
