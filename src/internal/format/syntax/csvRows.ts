/** The rows under one header: how many cells each must have, and where a quote is a stray one. */
import { extraField, foundAt, invalidSyntax, missingField, problem, quoted } from "../../diagnostic/problem.ts"
import type { Tagged } from "../../diagnostic/types.ts"
import { afterBreak, isBreak, lineEnd, SPACE, startsWith } from "../../text/bytes.ts"
import { plural } from "../../text/escape.ts"
import { readString, type Text } from "../../text/Text.ts"
import type { Scalar, Shape } from "../field/shape.ts"
import { type Build, compileLines } from "./builder.ts"
import { cellText, unquoting } from "./csvCells.ts"
import { MOST_COLUMNS } from "./csvColumns.ts"
import { cellsOf, type CsvDialect, separation } from "./csvDialect.ts"
import { isNull, scanSeparated, unclosed } from "./scanSeparated.ts"
import type { Block, Context, CsvHeader, ReadRecord } from "./Syntax.ts"

const mayBeEmptyOrAbsent = (shape: Shape): boolean =>
  shape.kind === "optional" &&
  shape.marker === undefined &&
  shape.default === undefined &&
  (shape.item as Scalar).mayBeEmpty === true

/** A dump writes an absent value as `\N`, so an empty cell of these fields is `""`. */
export const keptEmpty = ({ escape, lines, quote, ragged }: CsvDialect): Array<{ tag: string; name: string }> =>
  escape === undefined || quote !== false || ragged
    ? []
    : lines.flatMap(({ fields, tag }) =>
        fields.flatMap(([name, shape]) => (mayBeEmptyOrAbsent(shape) ? [{ tag, name }] : []))
      )

/** Compiles the step from scanned cells to an action. Two joined columns are read as one more cell, after the rest. */
export const compileRow = (dialect: CsvDialect, header: CsvHeader, { cells, place }: Context): Build<Tagged> => {
  const { columns, separator, width } = header
  const rules = separation(dialect, separator, width, 0)
  const notation = separator === ";" ? "semicolon" : "lenient"
  const layouts = new Map(dialect.lines.map((line) => [line.tag, cellsOf(dialect, columns, line)]))
  const pairs = new Map([...layouts.values()].flatMap((layout) => [...layout].filter(([, own]) => own.length > 1)))
  const joined = [...pairs.keys()]
  const halves = (text: Text, name: string): Array<string> =>
    pairs.get(name)!.map((index) => cellText(text, cells.start(index), cells.stop(index), rules).trim())
  let current: Text

  const compiled = compileLines(dialect.lines, {
    cells,
    place,
    mark: notation,
    tagName: dialect.tag,
    slot: (name, tag = dialect.lines[0]!.tag) =>
      pairs.has(name) ? width + joined.indexOf(name) : layouts.get(tag)!.get(name)![0]!,
    found: (bytes, start, end) => {
      const name = joined.find((_, i) => cells.start(width + i) === start && cells.stop(width + i) === end)
      const inset = Number(bytes[start] === rules.quote)
      const own = name === undefined ? undefined : Buffer.from(halves(current, name).join(" "))
      const text = own ? foundAt(own, 0, own.length) : foundAt(bytes, start + inset, end - inset)
      return [text, quoted(text)]
    },
    reader: (shape, name) => {
      const scalar = shape as Scalar
      const read = scalar.reader(notation, place)
      if (!pairs.has(name)) return unquoting(read, rules, scalar.type === "text" || scalar.type === "rest")
      return (text, start, end) => {
        if (start === end) return read(text, start, end)
        const [one, other] = halves(text, name) as [string, string]
        // A marker for an absent value stands in the first column, or in both.
        if (scalar.keywords && (other === "" || other === one)) return readString(read, one)
        return one === "" || other === "" ? undefined : readString(read, `${one} ${other}`)
      }
    }
  })
  const kept = keptEmpty(dialect).map(({ name, tag }) => ({ name, tag, index: layouts.get(tag)!.get(name)![0]! }))
  const keepingEmpty: Build<Tagged> = (text) => {
    const action: any = compiled(text)
    for (const { index, name, tag } of kept) {
      if (action?._tag === tag && !isNull(text.bytes, cells.bounds[2 * index]!)) action[name] ??= ""
    }
    return action
  }
  const build = kept.length > 0 ? keepingEmpty : compiled
  if (joined.length === 0) return build
  return (text) => {
    const { count } = cells
    const spans = [...pairs.values()].map((pair) => pair.filter((index) => cells.stop(index) > cells.start(index)))
    const bounds = spans.map((own) => [cells.start(Math.min(...own)), cells.stop(Math.max(own[0] ?? Infinity, ...own))])
    for (let index = count; index < width; index++) cells.set(index, cells.end, cells.end)
    bounds.forEach(([start, end], index) => cells.set(width + index, start!, end!))
    cells.count = width + joined.length
    const action = build((current = text))
    cells.count = Math.min(count, width)
    return action
  }
}

/** How many cells a kind of line has, and whether it needs a value in the last column. */
interface Extent {
  readonly least: number
  readonly most: number
  readonly needsLast: boolean
}

const extents = (dialect: CsvDialect, { columns, width }: CsvHeader): Map<string, Extent> => {
  const used = new Set(columns)
  return new Map(
    dialect.lines.map((line) => {
      const layout = cellsOf(dialect, columns, line)
      const own = new Set([...layout.values()].flat())
      let least = width
      while (!own.has(least - 1) && (dialect.byKind || used.has(least - 1))) least--
      const isOptional = line.fields.some(
        ([name, shape]) =>
          layout.get(name)!.includes(width - 1) && (shape.kind === "optional" || (shape as Scalar).mayBeEmpty)
      )
      return [line.tag, { least, most: dialect.byKind ? least : width, needsLast: own.has(width - 1) && !isOptional }]
    })
  )
}

const separatorsIn = (bytes: Uint8Array, start: number, end: number, separator: Uint8Array): Array<number> => {
  const ends: Array<number> = []
  for (let at = start; at < end; at++) if (startsWith(bytes, at, separator)) ends.push(at + separator.length)
  return ends
}

/** Whether some separator is used as in a row. In prose, a comma comes before a space or the end of a line. */
export const hasTightSeparator = (bytes: Uint8Array, start: number, end: number, separator: Uint8Array): boolean =>
  separatorsIn(bytes, start, end, separator).some((at) => bytes[at] !== SPACE && !isBreak(bytes[at]!))

export interface Rows {
  readonly read: ReadRecord
  /** Whether a record starts here. Nothing is settled by it. */
  isRecord(block: Block, start: number): boolean
}

export const rows = (dialect: CsvDialect, header: CsvHeader, build: Build<Tagged>, context: Context): Rows => {
  const { cells, maxRecordBytes, place } = context
  const { separator, width: columns } = header
  const { byKind, multiline, ragged, trailingSeparator: trailing = header.trailing } = dialect
  const rules = separation(dialect, separator, ragged ? MOST_COLUMNS : columns, maxRecordBytes)
  const kinds = extents(dialect, header)
  const fewest = Math.min(...Array.from(kinds.values(), ({ least }) => least))
  const usual = header.trailing === undefined || byKind ? -1 : columns + Number(trailing)
  /** With positions and no header, only the first row can say how many columns there are. */
  const isOpen = trailing === undefined && dialect.header === 0 && dialect.columns !== undefined
  const isSpacedOut = columns > 1 && header.text?.split(`${separator} `).length === columns
  const expected = `${dialect.header > 0 ? "the header has" : "a row has"} ${plural(columns, "column")}`

  const tooMany = ({ bytes }: Text, width: number, most: number): undefined => {
    let index = most
    while (index < cells.count && cells.start(index) === cells.stop(index)) index++
    const hint = `${expected}; a cell with the separator in it needs quotes`
    if (index < cells.count) {
      const [from, to] = [cells.start(index), cells.stop(index)]
      const inset = Number(bytes[from] === rules.quote)
      return cells.fail(problem(extraField(foundAt(bytes, from + inset, to - inset)), from, to, hint))
    }
    const message = `this row has ${width} cells, but ${expected}${trailing ? ", and a separator ends each row" : ""}`
    const mayTrail = trailing === undefined && dialect.header > 0 && width === columns + 1
    const option = mayTrail
      ? "every row ends in a separator, say `trailingSeparator: true`"
      : "rows do differ, say `ragged: true`"
    return cells.fail(problem({ ...extraField(""), message }, cells.end - 1, cells.end, `${hint}. If ${option}`))
  }

  const tooFew = (width: number): undefined => {
    const message = `this row has ${plural(width, "cell")}, but ${expected}`
    const hint = "it may be cut short, or lack a separator. If rows do differ, say `ragged: true`"
    return cells.fail(
      problem({ ...missingField(`column ${width + 1}`, "a cell"), message }, cells.end, cells.end, hint)
    )
  }

  /** The action of a scanned row of any width. */
  const fit = (text: Text, width: number): Tagged | undefined => {
    if (ragged || (isOpen && width >= columns)) return build(text)
    const { count } = cells
    if (count > columns) return tooMany(text, width, columns)
    if (trailing && count === width) {
      const detail = invalidSyntax(
        `a separator at the end, as ${dialect.trailingSeparator ? "the format says" : "the first row has"}`,
        ""
      )
      return cells.fail(problem(detail, cells.end, cells.end, "if rows do differ, say `ragged: true`"))
    }
    const own = trailing ? width - 1 : width
    if (own > columns + Number(trailing === undefined)) return tooMany(text, width, columns)
    const action = build(text)
    // Too few cells are the cause of whatever else is wrong, unless the first missing field has been named.
    if (action === undefined) {
      return dialect.tag === undefined && own < fewest && cells.problem?.detail._tag !== "MissingField"
        ? tooFew(own)
        : undefined
    }
    const { least, most, needsLast } = kinds.get(action._tag)!
    if (count > most || (own > columns && !needsLast)) return tooMany(text, width, most)
    return own < least ? tooFew(own) : action
  }

  const isRecord = (block: Block, start: number): boolean => {
    const { settled } = place
    const width = scanSeparated(cells, block, start, rules)
    const action = width > 0 && cells.count > 0 ? fit(block.text, width) : undefined
    place.settled = settled
    cells.problem = undefined
    return action !== undefined
  }

  /**
   * Two stray quotes make one valid cell of the rows between them. So a cell of several lines is taken for that where
   * it starts and ends as rows do, or where half of its later lines read as records. Gives its quote, or -1.
   */
  const strayQuote = (block: Block, start: number): number => {
    const { text } = block
    const { bytes } = text
    const { count, end } = cells
    const all = Array.from({ length: count }, (_, index) => [cells.start(index), cells.stop(index)] as const)
    const index = all.findIndex(
      ([from, to]) => bytes[from] === rules.quote && /[\r\n]/.test(bytes.toString("latin1", from, to))
    )
    // A program that quotes every cell is trusted, and our printer does so to be.
    if (index < 0 || all.every(([from]) => bytes[from] === rules.quote)) return -1
    const [open, close] = all[index]!
    const firstEnd = lineEnd(bytes, open)
    if (!isSpacedOut && !hasTightSeparator(bytes, open, close, rules.separator)) return -1
    const startsAsRow = ragged || index + 1 + separatorsIn(bytes, open, firstEnd, rules.separator).length >= fewest
    let [lines, records, endsAsRow] = [0, 0, false]
    for (let at = afterBreak(bytes, firstEnd, block.end), next; at < end; at = next) {
      const stop = lineEnd(bytes, at)
      next = afterBreak(bytes, stop, block.end)
      if (stop === at) continue
      endsAsRow = isRecord({ text, end: next, final: true }, at)
      lines++
      records += Number(endsAsRow)
    }
    cells.breaks = 0
    scanSeparated(cells, block, start, rules)
    // One line that reads is too little to go by: the last does whenever the cell is the first of its row.
    return (startsAsRow && endsAsRow) || (records * 2 >= lines && records + Number(startsAsRow) > 1) ? open : -1
  }

  const readUnusual = (block: Block, start: number, width: number): Tagged | undefined => {
    const { bytes } = block.text
    const { count } = cells
    if (count === 0) {
      // Empty rows are not records, unless the first cell says that it is empty, and the format needs no values.
      const isMarked = bytes[start] === rules.quote || (rules.escapes && isNull(bytes, start))
      const action = isMarked ? fit(block.text, width) : undefined
      cells.problem = undefined
      return action
    }
    const open = cells.breaks > 0 && multiline === undefined ? strayQuote(block, start) : -1
    if (open >= 0) {
      const hint =
        "the lines up to the next quote look like rows. If quotes are plain text, say `quote: false`; if this is one cell, `multiline: true`"
      return void unclosed(cells, bytes, open, 0, hint)
    }
    const action = fit(block.text, width)
    if (
      header.trailing === undefined &&
      (action ? width >= columns || count === width : width === columns && !isOpen)
    ) {
      const own = isOpen ? Math.min(Math.max(width, columns), MOST_COLUMNS) : columns
      place.header = { ...header, width: own, trailing: trailing ?? (!ragged && width > own) }
    }
    return action
  }

  const read: ReadRecord = (block, start) => {
    const width = scanSeparated(cells, block, start, rules)
    const { count } = cells
    if (width === usual && count > 0 && count <= columns && cells.breaks === 0) return build(block.text)
    return width === 0 ? undefined : readUnusual(block, start, width)
  }

  return { read, isRecord }
}
