import { Format } from "linemill"
import type { Dice } from "./Dice.ts"
import { fold, type Kind, kinds, linesOf, type Model, namedAction, plain, trim } from "./kinds.ts"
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
  padding: new RegExp(`(?:(?!${separator})[ \\t\\u00a0\\u3000])*`, "y"),
  bare: new RegExp(`[^${separator}\\r\\n]*`, "y")
})
const bySeparator = new Map(Array.from(",;\t", (separator) => [separator, patterns(separator)]))

interface Row {
  cells: Array<string>
  /** Where the next record starts. */
  next: number
  fault?: { _tag: string; at: number }
}

const readRow = (text: string, start: number, separator: string, width = Infinity): Row => {
  const { bare, padding } = bySeparator.get(separator)!
  const cells: Array<string> = []
  const failed = (_tag: string, at: number) => ({ cells, next: nextLine(text, at), fault: { _tag, at } })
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
      cells.push(cell.slice(1, -1).replaceAll('""', '"'))
    } else {
      const cell = matchAt(bare, text, at)!
      at += cell.length
      cells.push(trim(cell))
    }
    if (firstOverBreak !== undefined && cells.slice(width).some(Boolean)) return failed("UnclosedQuote", firstOverBreak)
    if (text[at] !== separator) return { cells, next: nextLine(text, at) }
  }
}

const findHeader = (text: string, first: number) => {
  for (let [at, rows] = [first, 0]; rows < 20 && at < text.length; at = nextLine(text, at), rows++) {
    for (const separator of bySeparator.keys()) {
      const { cells, fault, next } = readRow(text, at, separator)
      const keys = cells.map((cell) => fold(cell.trim()))
      if (!fault && names.every((name) => keys.includes(name))) return { at, next, keys, separator }
    }
  }
  return undefined
}

const readCell = (kind: Kind, cell: string, separator: string) => {
  // Blanks in quotes are no number, and not an empty cell either.
  if (kind.isText || trim(cell) === "") return kind.read(cell, ".")
  const value = kind.read(trim(cell), separator === ";" ? ",." : ".")
  if (value !== undefined || kind.json === undefined) return value
  const number = separator === ";" ? trim(cell).replace(",", ".") : trim(cell)
  const isExported = /^-?\d+\.(\d\d?|\d{4,})$/.test(number) || (kind !== int && /e[+-]\d+$/i.test(number))
  return isExported ? kind.read(plain(number), ".") : undefined
}

const reference = (marked: string) => {
  const text = marked.replace(/^\ufeff/, "")
  const expected: Expected = { actions: [], faults: [] }
  const lineAt = (at: number) => breaks(text.slice(0, at)) + 1
  let at = 0
  while (at < text.length && /^[\r\n]*$/.test(trim(text.slice(at, nextLine(text, at)).replace(/[\r\n]+$/, "")))) {
    at = nextLine(text, at)
  }
  const header = findHeader(text, at)
  if (header === undefined) return { actions: [], faults: [{ _tag: "MissingColumn" }] }
  const { keys, separator } = header
  if (names.some((name) => keys.indexOf(name) !== keys.lastIndexOf(name))) {
    return { actions: [], faults: [{ _tag: "DuplicateColumn" }] }
  }
  const actionOf = ({ cells, fault }: Row) => {
    const cell = (name: string) => cells[keys.indexOf(name)] ?? ""
    if (fault || cells.slice(keys.length).some(Boolean)) return undefined
    return namedAction(model, trim(cell("type")), (name, kind) => readCell(kind, cell(name), separator))
  }
  for (let row; at < header.at; at = row.next) {
    row = readRow(text.slice(0, header.at), at, separator, keys.length)
    if (actionOf(row)) expected.faults.push({ _tag: "RecordAboveHeader", line: lineAt(at) })
  }
  at = header.next
  for (let row; at < text.length; at = row.next) {
    row = readRow(text, at, separator, keys.length)
    const action = actionOf(row)
    if (action) expected.actions.push(action)
    else if (row.fault) expected.faults.push({ _tag: row.fault._tag, line: lineAt(row.fault.at) })
    else if (row.cells.some(Boolean)) {
      expected.faults.push(breaks(row.cells.join()) > 0 ? {} : { line: lineAt(at) })
    }
  }
  return expected
}

// Each new header compiles a parser, so one serves for many inputs.
let separator = ","
let columns = names

const write = (dice: Dice) => {
  if (dice.oneIn(40)) {
    separator = dice.pick([",", ",", ";", "\t"])
    columns = dice.shuffled([...names, ...dice.upTo(1, () => dice.pick(["extra", "", "other", "x", "INT"]))])
  }
  const row = (cells: ReadonlyArray<string>) =>
    cells
      .map((cell) =>
        /["\r\n]/.test(cell) || cell.includes(separator) || dice.oneIn(6) ? `"${cell.replaceAll('"', '""')}"` : cell
      )
      .join(dice.oneIn(8) ? ` ${separator} ` : separator)
  const record = () => {
    const [keyword, fields] = dice.pick(Object.entries(model))
    return row(columns.map((name) => (name === "type" ? keyword : dice.pick(fields[name]?.samples ?? ["", "x"]))))
  }
  const titles = dice.oneIn(3) ? someLines(dice, () => (dice.oneIn(3) ? record() : 'The "best" orders')) : ""
  const padding = dice.oneIn(20) ? "-\n".repeat(14 + dice.below(8)) : ""
  const header = row(columns.map((name) => (dice.oneIn(5) ? name.toUpperCase() : name)))
  return `${titles}${padding}${header}${dice.pick(["\n", "\r\n", "\r"])}${someLines(dice, record)}`
}

export const csv: Array<Target> = [{ format: Format.csv(linesOf(model), { tag: "type" }), write, reference }]
