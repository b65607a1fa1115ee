/** How a sample is cut into cells. */
import { Cells } from "../../internal/format/syntax/Cells.ts"
import { cellText } from "../../internal/format/syntax/csvCells.ts"
import { scanSeparated } from "../../internal/format/syntax/scanSeparated.ts"
import { afterBreak, lineEnd, textAt } from "../../internal/text/bytes.ts"
import { Text } from "../../internal/text/Text.ts"
import { commonest, linesOf, share } from "./survey.ts"

export interface Dialect {
  readonly separator: string
  readonly quote?: string | false | undefined
  readonly escape?: "\\" | undefined
}

export interface Row {
  /** The line on which it starts, from 0, and that line's text. */
  readonly line: number
  readonly text: string
  /** Trimmed. None if its quotes are broken. */
  readonly cells: ReadonlyArray<string>
  readonly filled: number
  /** How many there are up to the last with anything in it, if only blanks in quotes. */
  readonly count: number
  readonly quoted: number
}

export interface Grid {
  readonly dialect: Dialect
  readonly rows: ReadonlyArray<Row>
  /** That of most rows, and their share of all that are not empty. */
  readonly width: number
  readonly regularity: number
}

export const MOST_COLUMNS = 20_000
const [MOST_ROWS, MOST_CELLS] = [1000, 100_000]
/** Of two that fit equally, the rarer in text is taken. */
const USUAL = ["\t", ";", "|", ","]
const UNUSUAL = ["\x01", "\x1f", "~", "^", "¦", ":", " "]

export const rules = ({ escape, quote = '"', separator }: Dialect): Parameters<typeof scanSeparated>[3] => ({
  separator: Buffer.from(separator),
  most: MOST_COLUMNS,
  quote: quote === false ? -1 : quote.charCodeAt(0),
  escapes: escape !== undefined,
  multiline: true,
  limit: 1 << 20
})

export const gridOf = (sample: string, dialect: Dialect): Grid => {
  const text = new Text(Buffer.byteLength(sample) + 1)
  const block = { text, end: text.bytes.write(`${sample}\n`), final: true }
  const own = rules(dialect)
  const rows: Array<Row> = []
  for (let at = 0, line = 0, seen = 0; at < block.end && rows.length < MOST_ROWS && seen < MOST_CELLS;) {
    const found = new Cells()
    const length = Math.min(MOST_COLUMNS, scanSeparated(found, block, at, own))
    const cells = Array.from({ length }, (_, i) => cellText(text, found.start(i), found.stop(i), own).trim())
    const quoted = cells.filter((_, i) => text.bytes[found.start(i)] === own.quote).length
    const filled = cells.filter((cell) => cell !== "").length
    rows.push({
      line,
      text: textAt(text.bytes, at, lineEnd(text.bytes, at)),
      cells,
      filled,
      count: found.count,
      quoted
    })
    at = afterBreak(text.bytes, found.end, block.end)
    line += 1 + found.breaks
    seen += length
  }
  const all = rows.filter(({ cells, filled, text: raw }) => (filled > 0 || cells.length === 0) && !/^"?sep=/i.test(raw))
  const plain = all.filter((row) => !row.text.startsWith("#"))
  const counted = plain.length > 1 ? plain : all
  const widths = counted.map(({ cells }) => cells.length)
  // Titles and notes are narrow, and may outnumber the rows of a short table. Those come together, unlike damaged ones.
  const isWide = ({ filled }: Row): boolean => filled > 2
  const [first, last] = [counted.findIndex(isWide), counted.findLastIndex(isWide)]
  const middle = counted.slice(first, last + 1)
  const isFramed =
    last > first &&
    middle.every(isWide) &&
    first <= 40 &&
    counted.length - last <= 10 &&
    !middle[0]!.cells.every((cell) => /\d/.test(cell))
  const wide = isFramed ? middle : counted
  const width = commonest(wide.map(({ cells }) => cells.length).filter((length) => length > 1)) ?? 1
  return { dialect, rows, width, regularity: share(widths, (length) => length === width) }
}

/** High where the rows are alike, and the cells show no sign of another separator. */
const score = ({ dialect, regularity, rows, width }: Grid): number => {
  if (width < 2) return 0
  const some = rows.filter(({ cells, filled }) => filled > 0 || cells.length === 0).slice(0, 300)
  const cut = share(some, ({ cells }) => cells.length > 1)
  const clean = share(
    some.flatMap(({ cells, quoted }) => (quoted > 0 ? [] : cells.slice(0, 30))),
    (cell) => /[\t;|]|"$|\D,\S|\S,[^\d\s]/.test(cell)
  )
  const isProse = dialect.separator === "," && regularity < 0.8 && share(some, ({ text }) => /,\S/.test(text)) < 0.3
  return isProse ? 0 : (0.6 * cut + 0.4 * regularity) * (1 - clean / 2)
}

const quotedIn = ({ rows }: Grid): number => rows.reduce((sum, { quoted }) => sum + quoted, 0)

/** So few cells are in quotes that those may be part of the text. */
export const hasFewQuotes = (grid: Grid): boolean =>
  quotedIn(grid) * 4 <= grid.rows.length &&
  !grid.rows.some(({ cells, quoted }) => quoted > 0 && cells.some((cell) => cell.includes(grid.dialect.separator)))

const refined = (sample: string, separator: string): Grid => {
  const plain = gridOf(sample, { separator })
  const dumped = plain.rows.some(({ cells }) => cells.includes("\\N"))
  const grid = dumped ? gridOf(sample, { separator, escape: "\\" }) : plain
  if (sample.includes(`${separator}'`) || /^'/m.test(sample)) {
    const single = gridOf(sample, { ...grid.dialect, quote: "'" })
    const isBetter = quotedIn(single) > Math.max(quotedIn(grid), single.rows.length / 3)
    if (isBetter && single.regularity >= grid.regularity) return single
  }
  return dumped && separator === "\t" && quotedIn(grid) < grid.rows.length / 2
    ? gridOf(sample, { ...grid.dialect, quote: false })
    : grid
}

/** The likeliest way to read the sample as a table of several columns. */
export const findGrid = (sample: string): Grid | undefined => {
  const named = /^"?sep=(\\t|[^"\r\n])/i.exec(sample)?.[1]
  if (named !== undefined) return refined(sample, named === "\\t" ? "\t" : named)
  const lines = linesOf(sample, 50)
  const isEverywhere = (separator: string): boolean => share(lines, (line) => line.includes(separator)) > 0.9
  const doubled = isEverywhere("||") && !/(?<!\|)\|(?!\|)/.test(lines.join("\n")) ? ["||"] : []
  const usual = [...doubled, ...USUAL].filter((own) => sample.includes(own)).map((own) => refined(sample, own))
  const [best] = usual.map((grid) => ({ grid, score: score(grid) })).toSorted((a, b) => b.score - a.score)
  if (best !== undefined && best.score >= 0.4) return best.grid
  return UNUSUAL.filter((own) => lines.length > 1 && isEverywhere(own))
    .map((own) => refined(sample, own))
    .find(({ dialect: { separator }, regularity, rows, width }) => {
      if (!": ".includes(separator)) return regularity > 0.9
      // These are in any text, so they must make a column of numbers, and no time.
      const hasNumbers = rows[1]!.cells.some((_, i) =>
        rows.slice(1).every((row) => row.filled === 0 || /^-?[\d.]+$/.test(row.cells[i] ?? ""))
      )
      return (
        regularity === 1 &&
        hasNumbers &&
        (separator === " " ? !sample.includes("  ") : width > 3 && !/\d\d:\d\d:\d\d/.test(sample))
      )
    })
}
