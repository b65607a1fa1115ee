import { foundAt, invalidSyntax, problem, unclosedQuote } from "../../diagnostic/problem.ts"
import {
  afterBreak,
  BACKSLASH,
  blankAt,
  CR,
  isBreak,
  isContinuation,
  isPlain,
  LF,
  lineEnd,
  SPACE,
  startsWith,
  trimBlanks
} from "../../text/bytes.ts"
import { seek, spread } from "../../text/seek.ts"
import type { Text } from "../../text/Text.ts"
import type { Cells } from "./Cells.ts"
import type { Block } from "./Syntax.ts"

export interface Separation {
  readonly separator: Uint8Array
  /** Cells past this many are not kept, but for the first that is not empty. */
  readonly most: number
  /** The byte that quotes a cell, or -1. */
  readonly quote: number
  /** A backslash makes the next character plain text, a line break too. */
  readonly escapes: boolean
  /** A quoted cell may hold line breaks. */
  readonly multiline: boolean
  /** How many bytes a record of several lines may span. */
  readonly limit: number
}

const CAPITAL_N = 0x4e

/** Whether `\N`, a dump's absent value, starts here. */
export const isNull = (bytes: Uint8Array, at: number): boolean => bytes[at] === BACKSLASH && bytes[at + 1] === CAPITAL_N

export const skipPadding = (bytes: Uint8Array, start: number, separator: Uint8Array): number => {
  let at = start
  for (let width = 0; (width = blankAt(bytes, at)) > 0 && !startsWith(bytes, at, separator);) at += width
  return at
}

/**
 * The index of the quote that closes the one at `open`; `limit`; or -1 at a line break that may not be there. Counts
 * the line breaks that it passes.
 */
const closingQuote = (cells: Cells, { bytes, view }: Text, open: number, limit: number, rules: Separation): number => {
  const { escapes, quote } = rules
  const quotes = spread(quote)
  const others = escapes ? spread(BACKSLASH) : quotes
  for (let at = open + 1; at < limit && (at = seek(view, at, quotes, others)) < limit; at++) {
    const byte = bytes[at]!
    if (byte === quote) {
      if (bytes[at + 1] !== quote) return at
      at++
    } else if (byte === BACKSLASH) at += Number(!isBreak(bytes[at + 1]!))
    else if (byte === CR || (byte === LF && bytes[at - 1] !== CR)) {
      if (!rules.multiline) return -1
      cells.breaks++
    }
  }
  return limit
}

/** Ends the record on the line where the quote opened, so that the lines after it are read for themselves. */
export const unclosed = (cells: Cells, bytes: Uint8Array, open: number, breaksBefore: number, hint?: string): 0 => {
  const doubled = String.fromCharCode(bytes[open]!).repeat(2)
  const advice = `a quote inside a quoted cell is written twice: ${doubled}`
  cells.breaks = breaksBefore
  cells.end = lineEnd(bytes, open)
  cells.problem = problem(unclosedQuote, open, open + 1, hint ?? advice)
  return 0
}

const textAfterQuote = (cells: Cells, bytes: Buffer, close: number, at: number): 0 => {
  cells.end = lineEnd(bytes, at)
  const detail = invalidSyntax("a separator after the closing quote", foundAt(bytes, at, cells.end))
  const hint = bytes[close - 1] === BACKSLASH ? 'if a backslash escapes a quote, say `escape: "\\\\"`' : undefined
  cells.problem = problem(detail, at, at + 1, hint)
  return 0
}

/** Where a cell without quotes ends, and where its text does; or `undefined`, with the reason in the cells. */
const escapedCell = (
  cells: Cells,
  block: Block,
  from: number,
  limit: number,
  { separator }: Separation
): [to: number, next: number] | undefined => {
  const { bytes, view } = block.text
  let kept = from
  for (let at = from; ;) {
    const byte = bytes[(at = seek(view, at, spread(separator[0]!), spread(BACKSLASH)))]!
    if (isBreak(byte) || startsWith(bytes, at, separator)) {
      const to = trimBlanks(bytes, kept, at)
      return [to === from + 2 && isNull(bytes, from) ? from : to, at]
    }
    if (byte !== BACKSLASH) at++
    else if (!isBreak(bytes[at + 1]!)) {
      for (at += 2; isContinuation(bytes[at]!);) at++
      kept = at
    } else if ((kept = afterBreak(bytes, at + 1, block.end)) < Math.min(block.end, limit)) {
      cells.breaks++
      at = kept
    } else {
      cells.end = at + 1
      cells.incomplete = !block.final && block.end < limit
      const detail = invalidSyntax("more of the cell after this backslash", "")
      return cells.incomplete ? undefined : cells.fail(problem(detail, at, at + 1))
    }
  }
}

/**
 * Splits one record at a separator, with or without RFC 4180 quoting, and gives the number of cells. Blanks around a
 * cell are left out, its quotes and escapes are left in, and `cells.count` stops at the last cell that is not empty.
 */
export const scanSeparated = (cells: Cells, block: Block, start: number, rules: Separation): number => {
  const { bytes, view } = block.text
  const { escapes, most, quote, separator } = rules
  const first = separator[0]!
  const firsts = spread(first)
  let firstOpenOverBreak = -1
  let kept = 0
  let at = start
  cells.count = 0
  for (let width = 1; ; width++) {
    const from = isPlain(bytes[at]!) ? at : skipPadding(bytes, at, separator)
    let to: number
    if (bytes[from] === quote) {
      const breaksBefore = cells.breaks
      const limit = Math.min(block.end, start + rules.limit)
      const close = closingQuote(cells, block.text, from, limit, rules)
      if (close === limit || close < 0) {
        cells.incomplete = close > 0 && !block.final && block.end < start + rules.limit
        return cells.incomplete ? 0 : unclosed(cells, bytes, from, breaksBefore)
      }
      if (breaksBefore === 0 && cells.breaks > 0) firstOpenOverBreak = from
      to = close === from + 1 ? from : close + 1
      at = skipPadding(bytes, close + 1, separator)
      if (!isBreak(bytes[at]!) && !startsWith(bytes, at, separator)) {
        return cells.breaks > breaksBefore
          ? unclosed(cells, bytes, from, breaksBefore)
          : textAfterQuote(cells, bytes, close, at)
      }
    } else if (escapes) {
      const ends = escapedCell(cells, block, from, start + rules.limit, rules)
      if (ends === undefined) return 0
      to = ends[0]
      at = ends[1]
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
