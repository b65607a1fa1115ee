/** Chooses the syntax. The more particular ones are tried first. */
import * as Effect from "effect/Effect"
import { describeAligned } from "./aligned.ts"
import { findGrid, type Grid } from "./dialect.ts"
import { isValue } from "./header.ts"
import { describeJson } from "./json.ts"
import { describeLog, describeReadyMade } from "./log.ts"
import { describeLogfmt } from "./logfmt.ts"
import { findLayout, hasLevel, type LogLayout, sourceOf } from "./logLayout.ts"
import type { Description } from "./render.ts"
import { type Input, linesOf, share, type Surveying } from "./survey.ts"
import { describeTable } from "./table.ts"

const LINES: Description = {
  summary: "plain lines",
  noun: "Line",
  lines: [],
  format: () => "Format.raw()",
  notes: ["No columns and no times were found. Format.log takes a line apart by a template."]
}

/** A log may have a comma in every line. In a table, the time or the level fills a cell. */
const isTable = (
  { dialect: { separator }, regularity, rows, width }: Grid,
  layout: LogLayout,
  starts: ReadonlyArray<string>
): boolean => {
  const { form, parts } = layout
  const first = rows.find(({ cells, filled }) => filled > 1 && cells.length === width)
  const own = rows.filter(({ text }) => starts.includes(text))
  if (share(own, ({ cells }) => cells.length === width) < 0.5) return false
  const isHeader = first && !starts.includes(first.text) && first.line < own[0]!.line
  if (isHeader && (regularity > 0.9 || width > 2)) return true
  if (" :".includes(separator)) return false
  // Logs have tabs and bars between their parts too, but their stack traces have none.
  const isRegular =
    ",;".includes(separator) ||
    (!hasLevel(layout) &&
      rows.every(({ cells, filled }, i) => cells.length === width || filled === 0 || i < 3 || i > rows.length - 5))
  const index = parts.findIndex((part) => typeof part === "object" && part.kind === (form ? "time" : "level"))
  const head = new RegExp(sourceOf([...parts.slice(0, index + 1), ""]))
  const isCell = (line: string): boolean => {
    const [before = ""] = head.exec(line) ?? []
    if (before.replace(/:\d\d,\d+/, "").includes(separator)) return own[0]!.cells.some(isValue)
    const [rest = "", next = ""] = line.slice(before.length).split(separator)
    return (
      isRegular && /^(\s?[A-Z]{2,5})?\s*$/.test(rest) && !(separator === "," && width === 2 && /^ \w+  /.test(next))
    )
  }
  return share(starts.slice(0, 50), isCell) > 0.5
}

export const describe = (input: Input): Surveying<Description> =>
  Effect.gen(function* () {
    const lines = linesOf(input.sample, 500)
    const known =
      (yield* describeJson(input)) ?? (yield* describeReadyMade(input, lines)) ?? (yield* describeLogfmt(input))
    if (known !== undefined) return known
    const grid = findGrid(input.sample)
    const found = findLayout(lines)
    const isColumn = share(lines.slice(1), (line) => isValue(line.trim())) > 0.8
    // Stack traces may be most of a log, but then it starts with an entry. A date in a table's title is not one.
    const isLog =
      found !== undefined &&
      !isColumn &&
      (found.starts.length * 3 >= lines.length ||
        (found.starts[0] === lines[0] && (grid === undefined || grid.regularity < 0.5)) ||
        (grid === undefined && found.starts.length >= 3))
    if (isLog && !(grid && isTable(grid, found.layout, found.starts))) return yield* describeLog(input, found.layout)
    const aligned = grid === undefined ? yield* describeAligned(input) : undefined
    if (aligned !== undefined) return aligned
    const isNamedTable = /\.[ct]sv(\.\w+)?$/i.test(input.name)
    // One column of numbers with decimal commas, under a name.
    const isOneColumn =
      /\p{L}/u.test(lines[0]!) &&
      !/[,;\t|]/.test(lines[0]!) &&
      lines.slice(1).every((line) => /^-?[\d.]+(,\d+)?$/.test(line))
    return (
      (grid || isColumn || isNamedTable ? yield* describeTable(input, isOneColumn ? undefined : grid) : undefined) ??
      LINES
    )
  })
