import { foundAt, invalidSyntax, problem, unclosedQuote } from "../../diagnostic/problem.ts"
import { blankAt, CR, isBreak, isPlain, LF, lineEnd, QUOTE, SPACE, startsWith, trimBlanks } from "../../text/bytes.ts"
import { seek, spread } from "../../text/seek.ts"
import type { Text } from "../../text/Text.ts"
import type { Cells } from "./Cells.ts"
import type { Block } from "./Syntax.ts"

export interface Separation {
  readonly separator: Uint8Array
  /** Cells past this many are not kept, but for the first that is not empty. */
  readonly most: number
  /** How many bytes a record may span while a quote is open; 0 where quotes mean nothing. */
  readonly quoteLimit: number
}

const skipPadding = (bytes: Uint8Array, start: number, separator: Uint8Array): number => {
  let at = start
  for (let width = 0; (width = blankAt(bytes, at)) > 0 && !startsWith(bytes, at, separator);) at += width
  return at
}

/** The index of the quote that closes the one at `open`, or `limit`. Counts the line breaks that it passes. */
const closingQuote = (cells: Cells, { bytes, view }: Text, open: number, limit: number): number => {
  for (let at = open + 1; at < limit && (at = seek(view, at, spread(QUOTE), spread(QUOTE))) < limit; at++) {
    const byte = bytes[at]!
    if (byte === QUOTE) {
      if (bytes[at + 1] !== QUOTE) return at
      at++
    } else if (byte === CR || (byte === LF && bytes[at - 1] !== CR)) cells.breaks++
  }
  return limit
}

/** Ends the record on the line where the quote opened, so that the lines after it are read for themselves. */
const unclosed = (cells: Cells, bytes: Uint8Array, open: number, breaksBefore: number): number => {
  cells.breaks = breaksBefore
  cells.end = lineEnd(bytes, open)
  cells.problem = problem(unclosedQuote, open, open + 1, `a quote inside a quoted cell is written twice: ""`)
  return 0
}

/**
 * Splits one record at a separator, with or without RFC 4180 quoting, and gives the number of cells. Blanks around a
 * cell are left out, its quotes are left in, and `cells.count` stops at the last cell that is not empty.
 */
export const scanSeparated = (cells: Cells, block: Block, start: number, rules: Separation): number => {
  const { bytes, view } = block.text
  const { most, quoteLimit, separator } = rules
  const first = separator[0]!
  const firsts = spread(first)
  let firstOpenOverBreak = -1
  let kept = 0
  let at = start
  cells.count = 0
  for (let width = 1; ; width++) {
    const from = isPlain(bytes[at]!) ? at : skipPadding(bytes, at, separator)
    let to: number
    if (bytes[from] === QUOTE && quoteLimit > 0) {
      const breaksBefore = cells.breaks
      const limit = Math.min(block.end, start + quoteLimit)
      const close = closingQuote(cells, block.text, from, limit)
      if (close === limit) {
        cells.incomplete = !block.final && block.end < start + quoteLimit
        return cells.incomplete ? 0 : unclosed(cells, bytes, from, breaksBefore)
      }
      if (breaksBefore === 0 && cells.breaks > 0) firstOpenOverBreak = from
      to = close === from + 1 ? from : close + 1
      at = skipPadding(bytes, close + 1, separator)
      if (bytes[at] !== first && !isBreak(bytes[at]!)) {
        if (cells.breaks > breaksBefore) return unclosed(cells, bytes, from, breaksBefore)
        cells.end = lineEnd(bytes, at)
        const detail = invalidSyntax("a separator after the closing quote", foundAt(bytes, at, cells.end))
        cells.problem = problem(detail, at, at + 1)
        return 0
      }
    } else {
      for (at = from; ; at++) {
        const byte = bytes[(at = seek(view, at, firsts, firsts))]!
        if (isBreak(byte) || (byte === first && (separator.length === 1 || startsWith(bytes, at, separator)))) break
      }
      const last = at > from ? bytes[at - 1]! : 0
      to = last > SPACE && last < 0x80 ? at : trimBlanks(bytes, from, at)
    }
    if (kept < most || (kept === most && to > from)) {
      cells.set(kept++, from, to)
      if (to > from) cells.count = kept
    }
    // Too many cells over several lines: a stray quote has swallowed the rows after it.
    if (kept > most && firstOpenOverBreak >= 0) return unclosed(cells, bytes, firstOpenOverBreak, 0)
    if (isBreak(bytes[at]!)) {
      cells.end = at
      return width
    }
    at += separator.length
  }
}
