import { Format } from "linemill"
import type { Dice } from "./Dice.ts"
import { fold, type Kind, kinds, linesOf, type Model, namedAction, trim } from "./kinds.ts"
import { asRecord } from "./spellings.ts"
import { type Expected, someLines, type Target } from "./Target.ts"

const { decimal, float, int, iso, optional, side, text, word } = kinds

const model: Model = {
  a: { text, int, note: optional(text) },
  bee: { text, decimal, word },
  c: { side, float: optional(float, "n/a"), iso }
}
const names = ["type", ...new Set(Object.values(model).flatMap(Object.keys))]

const breaks = (text: string) => text.match(/\r\n|\r|\n/g)?.length ?? 0
const matchAt = (pattern: RegExp, text: string, at: number) => Object.assign(pattern, { lastIndex: at }).exec(text)?.[0]
const restOfLine = /[^\r\n]*(?:\r\n|\r|\n|$)/y
const nextLine = (text: string, at: number) => at + matchAt(restOfLine, text, at)!.length
const quoted = /"(?:[^"]|"")*"(?!")/y
const patterns = (separator: string) => ({
  padding: new RegExp(`(?:(?![${separator}])[ \\t\\u00a0\\u3000])*`, "y"),
  bare: new RegExp(`[^${separator}\\r\\n]*`, "y")
})
const bySeparator = new Map(Array.from(",;\t|", (separator) => [separator, patterns(separator)]))

interface Row {
  cells: Array<string>
  /** Where the next record starts. */
  next: number
  /** Where each quoted cell starts, by its index. */
  opens: Map<number, number>
  fault?: { _tag: string; at: number }
}

const readRow = (text: string, start: number, separator: string, width = Infinity): Row => {
  const { bare, padding } = bySeparator.get(separator)!
  const cells: Array<string> = []
  const opens = new Map<number, number>()
  const failed = (_tag: string, at: number) => ({ cells, opens, next: nextLine(text, at), fault: { _tag, at } })
  let firstOverBreak: number | undefined
  for (let at = start; ; at++) {
    const from = (at += matchAt(padding, text, at)!.length)
    if (text[at] === '"') {
      const cell = matchAt(quoted, text, at)
      if (cell === undefined) return failed("UnclosedQuote", from)
      if (breaks(cell) > 0) firstOverBreak ??= from
      at += cell.length + matchAt(padding, text, at + cell.length)!.length
      if (!`${separator}\r\n`.includes(text[at] ?? "\n")) {
        return breaks(cell) > 0 ? failed("UnclosedQuote", from) : failed("InvalidSyntax", at)
      }
      opens.set(cells.length, from)
      cells.push(cell.slice(1, -1).replaceAll('""', '"'))
    } else {
      const cell = matchAt(bare, text, at)!
      at += cell.length
      cells.push(trim(cell))
    }
    if (firstOverBreak !== undefined && cells.slice(width).some(Boolean)) return failed("UnclosedQuote", firstOverBreak)
    if (text[at] !== separator) return { cells, opens, next: nextLine(text, at) }
  }
}

const keyOf = (cell: string) => fold(cell.trim().replace(/\s+/g, " "))

const headerAt = (text: string, at: number) => {
  for (const separator of bySeparator.keys()) {
    const { cells, fault, next } = readRow(text, at + Number(text[at] === "\ufeff"), separator)
    const keys = cells.map(keyOf)
    const isDoubled = names.some((name) => keys.indexOf(name) !== keys.lastIndexOf(name))
    const isSpacedOut = text.slice(at, next).split(`${separator} `).length === keys.length
    if (!fault && names.every((name) => keys.includes(name)))
      return { at, next, keys, separator, isDoubled, isSpacedOut }
  }
  return undefined
}

type Header = NonNullable<ReturnType<typeof headerAt>> & { trailing?: boolean }

const findHeader = (text: string, first: number): Header | undefined => {
  for (let [at, rows] = [first, 0]; rows < 20 && at < text.length; at = nextLine(text, at), rows++) {
    const header = headerAt(text, at)
    if (header) return header
  }
  return undefined
}

// Blanks in quotes are no number, and not an empty cell either.
const readCell = (kind: Kind, cell: string, separator: string) =>
  kind.isText || trim(cell) === "" ? kind.read(cell, ".") : kind.read(trim(cell), separator === ";" ? ",." : ".,")

/** The fewest cells of a kind: it may leave out only the columns of other kinds. */
const least = ({ keys }: Header, tag: string) =>
  keys.findLastIndex((key) => key === "type" || key in model[tag]! || !names.includes(key)) + 1

const actionOf = (header: Header, { cells, fault }: Row) => {
  const { keys, separator, trailing } = header
  const cell = (name: string) => cells[keys.indexOf(name)] ?? ""
  if (fault || cells.slice(keys.length).some(Boolean) || (trailing && cells.at(-1) !== "")) return undefined
  const action = namedAction(model, trim(cell("type")), (name, kind) => readCell(kind, cell(name), separator))
  if (action === undefined) return undefined
  const width = cells.length - Number(trailing === true)
  const last = keys.at(-1)!
  const needsLast =
    last === "type" || (last in model[action._tag]! && model[action._tag]![last]!.read("", ".") !== null)
  const most = keys.length + Number(trailing === undefined && needsLast)
  return width >= least(header, action._tag) && width <= most ? action : undefined
}

const isRecord = (header: Header, row: Row) =>
  asRecord(
    () => actionOf(header, row) !== undefined,
    () => false
  )

/** Where the quote is of a cell whose lines are rather rows. */
const strayQuote = (header: Header, text: string, { cells, fault, next, opens }: Row) => {
  const { isSpacedOut, keys, separator } = header
  const index = cells.findIndex((cell) => breaks(cell) > 0)
  if (fault || index < 0 || cells.slice(0, cells.findLastIndex(Boolean) + 1).every((_, at) => opens.has(at))) return -1
  if (!isSpacedOut && !new RegExp(`[${separator}](?![ \\r\\n])`).test(cells[index]!)) return -1
  const fewest = Math.min(...Object.keys(model).map((tag) => least(header, tag)))
  const isWide = index + cells[index]!.split(/[\r\n]/)[0]!.split(separator).length >= fewest
  const open = opens.get(index)!
  const later = text
    .slice(open, next)
    .split(/[\r\n]/)
    .slice(1)
    .filter(Boolean)
  const records = later.filter((line) => isRecord(header, readRow(line, 0, separator, keys.length)))
  if (isWide && records.includes(later.at(-1)!)) return open
  return records.length >= (isWide ? 1 : 2) && records.length * 2 >= later.length ? open : -1
}

const reference = (marked: string) => {
  const text = marked.replace(/^\ufeff/, "")
  const expected: Expected = { actions: [], faults: [] }
  const lineAt = (at: number) => breaks(text.slice(0, at)) + 1
  const stop = (_tag: string) => ({ ...expected, faults: [...expected.faults, { _tag }] })
  let at = 0
  while (at < text.length && /^[\r\n]*$/.test(trim(text.slice(at, nextLine(text, at)).replace(/[\r\n]+$/, "")))) {
    at = nextLine(text, at)
  }
  let header = findHeader(text, at)
  if (header === undefined) return stop("MissingColumn")
  if (header.isDoubled) return stop("DuplicateColumn")
  for (let row; at < header.at; at = row.next) {
    while (text[at] === "\ufeff" && at + 1 < header.at) at++
    row = readRow(text.slice(0, header.at), at, header.separator, header.keys.length)
    if (isRecord(header, row)) expected.faults.push({ _tag: "RecordAboveHeader", line: lineAt(at) })
  }
  for (at = header.next; at < text.length;) {
    while (text[at] === "\ufeff") at++
    const { keys, separator }: Header = header
    const row = readRow(text, at, separator, keys.length)
    const open = strayQuote(header, text, row)
    if (open >= 0) Object.assign(row, { next: nextLine(text, open), fault: { _tag: "UnclosedQuote", at: open } })
    const under: Header = header
    const action = asRecord(() => actionOf(under, row), Boolean)
    const isBlank = !row.fault && !row.cells.some(Boolean)
    // A row that a stray quote cuts short is no header for what its later lines hold.
    const hasNames = names.every((name) => keyOf(text.slice(at, row.next)).includes(name))
    const again: Header | undefined = action || !hasNames ? undefined : headerAt(text, at)
    const width = row.cells.length
    if (!row.fault && !isBlank && (width === keys.length || (action && (width > keys.length || row.cells.at(-1))))) {
      header.trailing ??= width > keys.length
    }
    if (again?.isDoubled) return stop("DuplicateColumn")
    if (again) header = again
    else if (action) expected.actions.push(action)
    else if (row.fault) expected.faults.push({ _tag: row.fault._tag, line: lineAt(row.fault.at) })
    else if (!isBlank) expected.faults.push(breaks(row.cells.join()) > 0 ? {} : { line: lineAt(at) })
    at = (again ?? row).next
  }
  return expected
}

// Each new header compiles a parser, so one serves for many inputs.
let separator = ","
let columns = names

const write = (dice: Dice) => {
  if (dice.oneIn(40)) {
    separator = dice.pick([",", ",", ";", "\t", "|"])
    columns = dice.shuffled([...names, ...dice.upTo(1, () => dice.pick(["extra", "", "other", "x", "INT"]))])
  }
  const row = (cells: ReadonlyArray<string>) =>
    cells
      .map((cell) =>
        /["\r\n]/.test(cell) || cell.includes(separator) || dice.oneIn(6) ? `"${cell.replaceAll('"', '""')}"` : cell
      )
      .join(dice.oneIn(8) ? ` ${separator} ` : separator)
  const end = dice.oneIn(8) ? separator : ""
  const record = () => {
    if (dice.oneIn(25)) return row(columns)
    const [keyword, fields] = dice.pick(Object.entries(model))
    return row(columns.map((name) => (name === "type" ? keyword : dice.pick(fields[name]?.samples ?? ["", "x"])))) + end
  }
  const titles = dice.oneIn(3) ? someLines(dice, () => (dice.oneIn(3) ? record() : 'The "best" orders')) : ""
  const padding = dice.oneIn(20) ? "-\n".repeat(14 + dice.below(8)) : ""
  const header = row(columns.map((name) => (dice.oneIn(5) ? name.toUpperCase() : name)))
  return `${titles}${padding}${header}${dice.pick(["\n", "\r\n", "\r"])}${someLines(dice, record)}`
}

export const csv: Array<Target> = [{ format: Format.csv(linesOf(model), { tag: "type" }), write, reference }]
