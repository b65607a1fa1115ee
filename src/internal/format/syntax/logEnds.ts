/** Where literal text stands in a log line, and where a value may end. */
import { BACKSLASH, blankAt, isBreak, isPlain, QUOTE, skipBlanks, SPACE, trimBlanks } from "../../text/bytes.ts"
import { seek, seekBlank, seekBreak, spread } from "../../text/seek.ts"
import type { Text } from "../../text/Text.ts"
import type { Cells } from "./Cells.ts"
import type { Escapes } from "./logEscapes.ts"
import { END, type Exit, type Placeholder } from "./logTemplate.ts"

/** The index after the literal if it stands at `start`, or -1. A space in it stands for any run of blanks. */
export const afterLiteral = (bytes: Uint8Array, start: number, literal: Uint8Array): number => {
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

/** As `afterLiteral`; an exit from the template must also end the line. */
export const afterExit = (bytes: Uint8Array, start: number, { literal, next }: Exit): number => {
  const at = afterLiteral(bytes, start, literal)
  if (at < 0 || next !== END) return at
  const end = skipBlanks(bytes, at, bytes.length)
  return isBreak(bytes[end]!) ? end : -1
}

/** The first of the exits that stands at `at`. */
export const exitAt = (bytes: Uint8Array, at: number, exits: ReadonlyArray<Exit>): Exit | undefined => {
  for (let i = 0; i < exits.length; i++) if (afterExit(bytes, at, exits[i]!) >= 0) return exits[i]
  return undefined
}

/** A message has many spaces, so a literal such as ` took=` is found by the last byte of its word. */
const endBeforeWord = ({ bytes, view }: Text, start: number, { literal, word }: Exit): number => {
  const lasts = spread(word[word.length - 1]!)
  for (let at = start; ; at++) {
    if (isBreak(bytes[(at = seek(view, at, lasts, lasts))]!)) return at
    const wordStart = at + 1 - word.length
    if (wordStart <= start || bytes[wordStart] !== word[0]) continue
    const end = trimBlanks(bytes, start, wordStart)
    if (end < wordStart && afterLiteral(bytes, end, literal) >= 0) return end
  }
}

const endBeforeLiteral = (text: Text, start: number, exit: Exit): number => {
  const { bytes, view } = text
  const { literal, word } = exit
  if (literal.length === 0) return trimBlanks(bytes, start, seekBreak(view, start))
  if (word.length > 0) return endBeforeWord(text, start, exit)
  const first = literal[0]!
  for (let at = start; ; at++) {
    at = first === SPACE ? seekBlank(view, at) : seek(view, at, spread(first), spread(first))
    if (isBreak(bytes[at]!) || afterLiteral(bytes, at, literal) >= 0) return at
    if (first === SPACE && blankAt(bytes, at) > 0) at = skipBlanks(bytes, at, bytes.length) - 1
  }
}

/** The index after the character at `at`, or after its run of blanks. */
export const stepOver = (bytes: Uint8Array, at: number): number =>
  blankAt(bytes, at) > 0 ? skipBlanks(bytes, at, bytes.length) : at + 1

/** The first place from `start` on where one of the exits stands, or else the end of the line. */
export const bareEnd = (text: Text, start: number, exits: ReadonlyArray<Exit>): number => {
  if (exits.length === 1) return endBeforeLiteral(text, start, exits[0]!)
  const { bytes } = text
  for (let at = start; ; at = stepOver(bytes, at)) {
    const byte = bytes[at]!
    let mayExit = !isPlain(byte)
    for (let i = 0; i < exits.length; i++) mayExit ||= exits[i]!.literal.length > 0 && exits[i]!.literal[0] === byte
    if (mayExit && (isBreak(byte) || exitAt(bytes, at, exits) !== undefined)) return at
  }
}

/** The first unescaped closer, or else the end of the line. */
export const firstCloser = (
  cells: Cells,
  { bytes, view }: Text,
  start: number,
  closer: number,
  escapes: Escapes
): number => {
  const escaper = escapes === "none" ? closer : BACKSLASH
  for (let at = start; ; at++) {
    const byte = bytes[(at = seek(view, at, spread(closer), spread(escaper)))]!
    if (byte === closer || isBreak(byte)) return at
    if (byte !== escaper) continue
    cells.escaped = true
    if (!isBreak(bytes[at + 1]!)) at++
  }
}

/** The closer that balances the opener before `start`, or -1. An escaped closer ends only an inner bracket. */
const balancingCloser = (
  bytes: Uint8Array,
  start: number,
  { closer, isEnclosed, opener }: Placeholder,
  escapes: Escapes
): number => {
  for (let at = start, depth = 0, isEscaped = false; !isBreak(bytes[at]!); at++) {
    const byte = bytes[at]
    if (byte === opener) depth++
    else if (byte === closer && depth > 0) depth--
    else if (byte === closer && !isEscaped) return at
    isEscaped = byte === BACKSLASH && !isEscaped && isEnclosed && escapes !== "none"
  }
  return -1
}

/** Where a value in quotes or brackets ends. Brackets nest; where they do not balance, the first closer ends them. */
export const closedEnd = (cells: Cells, text: Text, start: number, slot: Placeholder, escapes: Escapes): number => {
  const { closer, exits, opener } = slot
  if (closer === QUOTE) return firstCloser(cells, text, start, closer, escapes)
  const { bytes, view } = text
  const first = seek(view, start, spread(opener), spread(closer))
  const isUsual = bytes[first] === closer && bytes[first - 1] !== BACKSLASH
  if (!isUsual || escapes === "full") cells.escaped = true
  if (isUsual && slot.isEnclosed) return first
  const end = isUsual ? first : balancingCloser(bytes, start, slot, escapes)
  if (end >= 0 && exitAt(bytes, end, exits) !== undefined) return end
  return slot.isEnclosed ? firstCloser(cells, text, start, closer, escapes) : bareEnd(text, start, exits)
}
