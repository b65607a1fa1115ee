import { foundAt, invalidSyntax, problem, quoted, unclosedQuote } from "../../diagnostic/problem.ts"
import { impossible } from "../field/shape.ts"
import {
  BACKSLASH,
  blankAt,
  isBreak,
  isPlain,
  lineEnd,
  QUOTE,
  skipBlanks,
  SPACE,
  trimBlanks
} from "../../text/bytes.ts"
import { escapeControls } from "../../text/escape.ts"
import { seek, seekBlank, seekBreak, spread } from "../../text/seek.ts"
import type { Read, Text } from "../../text/Text.ts"
import type { Cells } from "./Cells.ts"

/** A placeholder, and the literal text after it. */
export interface Slot {
  /** Empty for a value that is passed over. */
  readonly name: string
  /** The quote or bracket that ends the value, or 0 where it is bare. */
  readonly closer: number
  readonly literal: Buffer
  /** The printable ASCII that follows the literal's leading spaces. Empty if it has none. */
  readonly word: Buffer
  /** Reads a value that may have spaces of its own, such as a time. */
  readonly spanning: Read | undefined
}

interface Template {
  readonly opening: Buffer
  readonly slots: ReadonlyArray<Slot>
}

export const parseTemplate = (template: string, spanning: (name: string) => Read | undefined): Template => {
  const literals = [""]
  const names: Array<string> = []
  for (const [piece, name] of template.trim().matchAll(/\{\{|\}\}|\{([^{}]*)\}|[^{}]+|[{}]/g)) {
    if (piece === "{" || piece === "}")
      impossible(`the template has a stray "${piece}"; a literal one is written twice`)
    if (name === undefined) literals[names.length] += piece === "{{" || piece === "}}" ? piece[0]! : piece
    else literals[names.push(name)] = ""
  }
  if (/[\r\n]/.test(template)) impossible("a template is one line")
  const slots = names.map((name, index): Slot => {
    const after = literals[index + 1]!
    if (after === "" && index < names.length - 1) impossible(`{${name}} needs some text between it and the next field`)
    const pair = `${literals[index]!.at(-1)}${after[0]}`
    const closer = pair === '""' || pair === "[]" ? after.charCodeAt(0) : 0
    const endsAtSpace = closer === 0 && after.startsWith(" ")
    const word = Buffer.from(/^ +([!-~]+)/.exec(after)?.[1] ?? "")
    return { name, closer, literal: Buffer.from(after), word, spanning: endsAtSpace ? spanning(name) : undefined }
  })
  return { opening: Buffer.from(literals[0]!), slots }
}

/** The index after the literal if it stands at `start`, or -1. A space in it stands for any run of blanks. */
const afterLiteral = (bytes: Uint8Array, start: number, literal: Uint8Array): number => {
  let at = start
  for (let i = 0; i < literal.length; i++) {
    if (literal[i] !== SPACE) {
      if (bytes[at++] !== literal[i]) return -1
    } else if (bytes[at] === SPACE && isPlain(bytes[at + 1]!)) at++
    else if (i === 0 || literal[i - 1] !== SPACE) {
      const from = at
      at = skipBlanks(bytes, at, bytes.length)
      if (at === from && !isBreak(bytes[at]!)) return -1
    }
  }
  return at
}

/** A message has many spaces, so a literal such as ` took=` is found by the last byte of its word. */
const endBeforeWord = ({ bytes, view }: Text, start: number, { literal, word }: Slot): number => {
  const lasts = spread(word[word.length - 1]!)
  for (let at = start; ; at++) {
    if (isBreak(bytes[(at = seek(view, at, lasts, lasts))]!)) return at
    const wordStart = at + 1 - word.length
    if (wordStart <= start || bytes[wordStart] !== word[0]) continue
    const end = trimBlanks(bytes, start, wordStart)
    if (end < wordStart && afterLiteral(bytes, end, literal) >= 0) return end
  }
}

/** Where a bare value ends: at the first place that the literal stands, or else at the end of the line. */
export const bareEnd = (text: Text, start: number, slot: Slot): number => {
  const { bytes, view } = text
  const { literal, word } = slot
  if (literal.length === 0) return trimBlanks(bytes, start, seekBreak(view, start))
  if (word.length > 0) return endBeforeWord(text, start, slot)
  const first = literal[0]!
  for (let at = start; ; at++) {
    at = first === SPACE ? seekBlank(view, at) : seek(view, at, spread(first), spread(first))
    if (isBreak(bytes[at]!) || afterLiteral(bytes, at, literal) >= 0) return at
    if (first === SPACE && blankAt(bytes, at) > 0) at = skipBlanks(bytes, at, bytes.length) - 1
  }
}

/** `15:09` and `+0100`. Anything shorter, such as `-12`, is more likely the next field. */
const SHORTEST_PART = 5

/** Takes in the words after `firstEnd` while they belong to the value: a date's time of day, and then its offset. */
const spannedEnd = (text: Text, start: number, firstEnd: number, slot: Slot, read: Read): number => {
  for (let end = firstEnd; ;) {
    if (text.bytes[end] !== SPACE) return end
    const further = bareEnd(text, end + 1, slot)
    if (further - end <= SHORTEST_PART || read(text, start, further) === undefined) return end
    end = further
  }
}

/** Where a quoted or bracketed value ends: at its first unescaped closer, or else at the end of the line. */
const enclosedEnd = (cells: Cells, { bytes, view }: Text, start: number, closer: number): number => {
  for (let at = start; ; at++) {
    const byte = bytes[(at = seek(view, at, spread(closer), spread(BACKSLASH)))]!
    if (byte === closer || isBreak(byte)) return at
    if (byte !== BACKSLASH) continue
    cells.escaped = true
    if (!isBreak(bytes[at + 1]!)) at++
  }
}

const wording = (literal: Buffer): string =>
  literal.includes(QUOTE) ? `'${escapeControls(literal.toString())}'` : quoted(literal.toString())

const mismatch = (cells: Cells, bytes: Buffer, at: number, expected: string, hint: string): false => {
  cells.end = lineEnd(bytes, at)
  cells.problem = problem(invalidSyntax(expected, foundAt(bytes, at, cells.end)), at, at, hint)
  return false
}

/** Finds each placeholder's cell. False for a blank line, and for one with a problem, left in `cells`. */
export const scanLog = (
  cells: Cells,
  text: Text,
  start: number,
  { opening, slots }: Template,
  hint: string
): boolean => {
  const { bytes } = text
  const first = isPlain(bytes[start]!) ? start : skipBlanks(bytes, start, bytes.length)
  cells.end = first
  cells.escaped = false
  if (isBreak(bytes[first]!)) return false
  let at = afterLiteral(bytes, first, opening)
  if (at < 0) return mismatch(cells, bytes, first, wording(opening), hint)
  for (let index = 0; index < slots.length; index++) {
    const slot = slots[index]!
    const { closer, literal, spanning } = slot
    let end = closer === 0 ? bareEnd(text, at, slot) : enclosedEnd(cells, text, at, closer)
    if (spanning !== undefined) end = spannedEnd(text, at, end, slot, spanning)
    if (closer === QUOTE && bytes[end] !== QUOTE) {
      cells.end = end
      cells.problem = problem(unclosedQuote, at - 1, at, hint)
      return false
    }
    cells.set(index, at, end)
    at = afterLiteral(bytes, end, literal)
    if (at < 0) return mismatch(cells, bytes, end, wording(literal), hint)
  }
  cells.count = slots.length
  cells.end = at = skipBlanks(bytes, at, bytes.length)
  return isBreak(bytes[at]!) || mismatch(cells, bytes, at, "the end of the line", hint)
}
