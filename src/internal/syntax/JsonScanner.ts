import { foundAt, invalidSyntax, type Problem, problem } from "../diagnostic/problem.ts"
import {
  BACKSLASH,
  COLON,
  COMMA,
  isBreak,
  isDigit,
  lineEnd,
  MINUS,
  PLUS,
  POINT,
  QUOTE,
  skipBlanks,
  SPACE,
  startsWith,
  TAB,
  ZERO
} from "../text/bytes.ts"
import { seek, spread } from "../text/seek.ts"
import type { Read, Text } from "../text/Text.ts"
import type { Cells } from "./Cells.ts"

const MAX_DEPTH = 256
export const OPEN_BRACE = 0x7b
export const OPEN_BRACKET = 0x5b
const CLOSE_BRACE = 0x7d
const CLOSE_BRACKET = 0x5d
const FAILED = -1
const NULL = 0x6e

const literals = new Map(["true", "false", "null"].map((word) => [word.charCodeAt(0), Buffer.from(word)]))
const escapes = new Set(Buffer.from('"\\/bfnrt'))

const skipSpaces = (bytes: Uint8Array, start: number): number => {
  let at = start
  while (bytes[at] === SPACE || bytes[at] === TAB) at++
  return at
}

const isHex = (byte: number): boolean => isDigit(byte) || ((byte | 0x20) >= 0x61 && (byte | 0x20) <= 0x66)

/** Where the members of an object go: `slot` reads a quoted name as the index of its cell. */
export interface Members {
  readonly cells: Cells
  readonly slot: Read<number>
}

/**
 * Checks a line against RFC 8259 and finds the extent of the wanted values, building nothing. Each method takes the
 * index of a value and gives the index after it, or -1 with `problem` set.
 */
export class JsonScanner {
  problem: Problem | undefined = undefined
  /** Whether any string of the line has an escape in it. */
  escaped = false
  /** Told of each number that is too long to be sure that a double holds it. */
  onLongNumber: ((start: number, end: number) => void) | undefined = undefined

  /** Scans a line that should be one object. False for a blank line, and for one with a problem, left in `cells`. */
  line(cells: Cells, text: Text, start: number, members?: Members): boolean {
    const { bytes } = text
    const first = bytes[start] === OPEN_BRACE ? start : skipBlanks(bytes, start, bytes.length)
    cells.end = first
    if (isBreak(bytes[first]!)) return false
    this.escaped = false
    let end =
      bytes[first] === OPEN_BRACE ? this.object(text, first, 1, members) : this.fail(text, first, "a JSON object")
    if (end !== FAILED && !isBreak(bytes[end]!)) {
      end = skipBlanks(bytes, end, bytes.length)
      if (!isBreak(bytes[end]!)) end = this.fail(text, end, "the end of the line")
    }
    cells.end = end === FAILED ? lineEnd(bytes, first) : end
    if (end === FAILED) cells.problem = this.problem
    return end !== FAILED
  }

  object(text: Text, start: number, depth: number, members?: Members): number {
    const { bytes } = text
    if (members !== undefined) for (let i = members.cells.count * 2 - 1; i >= 0; i--) members.cells.bounds[i] = start
    let at = skipSpaces(bytes, start + 1)
    if (bytes[at] === CLOSE_BRACE) return at + 1
    for (;;) {
      if (bytes[at] !== QUOTE) return this.fail(text, at, "a property name in double quotes")
      const name = at
      if ((at = this.string(text, at)) === FAILED) return FAILED
      const slot = members?.slot(text, name, at)
      if (slot !== undefined && members!.cells.bounds[slot * 2] !== start) {
        return this.fail(text, name, "each property only once")
      }
      if (bytes[(at = skipSpaces(bytes, at))] !== COLON) return this.fail(text, at, '":"')
      const value = skipSpaces(bytes, at + 1)
      if ((at = this.value(text, value, depth)) === FAILED) return FAILED
      if (slot !== undefined) members!.cells.set(slot, value, bytes[value] === NULL ? value : at)
      if (bytes[(at = skipSpaces(bytes, at))] === CLOSE_BRACE) return at + 1
      if (bytes[at] !== COMMA) return this.fail(text, at, '"," or "}"')
      at = skipSpaces(bytes, at + 1)
    }
  }

  array(text: Text, start: number, depth: number, items?: Cells): number {
    const { bytes } = text
    let at = skipSpaces(bytes, start + 1)
    if (bytes[at] === CLOSE_BRACKET) return at + 1
    for (;;) {
      const value = at
      if ((at = this.value(text, value, depth)) === FAILED) return FAILED
      items?.set(items.count++, value, bytes[value] === NULL ? value : at)
      if (bytes[(at = skipSpaces(bytes, at))] === CLOSE_BRACKET) return at + 1
      if (bytes[at] !== COMMA) return this.fail(text, at, '"," or "]"')
      at = skipSpaces(bytes, at + 1)
    }
  }

  private value(text: Text, at: number, depth: number): number {
    const byte = text.bytes[at]!
    if (byte === QUOTE) return this.string(text, at)
    if (isDigit(byte) || byte === MINUS) return this.number(text, at)
    if (byte === OPEN_BRACE || byte === OPEN_BRACKET) {
      if (depth === MAX_DEPTH) return this.fail(text, at, `no more than ${MAX_DEPTH} levels of nesting`)
      return byte === OPEN_BRACE ? this.object(text, at, depth + 1) : this.array(text, at, depth + 1)
    }
    const literal = literals.get(byte)
    return literal && startsWith(text.bytes, at, literal) ? at + literal.length : this.fail(text, at, "a JSON value")
  }

  private string(text: Text, start: number): number {
    const { bytes, view } = text
    for (let at = start + 1; ; at++) {
      const byte = bytes[(at = seek(view, at, spread(QUOTE), spread(BACKSLASH)))]!
      if (byte === QUOTE) return at + 1
      if (byte < SPACE) return this.fail(text, at, isBreak(byte) ? "a closing quote" : "an escape for this control")
      if (!this.escape(bytes, at + 1)) return this.fail(text, at, "a JSON escape")
      at++
    }
  }

  private escape(bytes: Uint8Array, at: number): boolean {
    this.escaped = true
    if (bytes[at] !== 0x75) return escapes.has(bytes[at]!)
    return isHex(bytes[at + 1]!) && isHex(bytes[at + 2]!) && isHex(bytes[at + 3]!) && isHex(bytes[at + 4]!)
  }

  private digits(text: Text, start: number): number {
    let at = start
    while (isDigit(text.bytes[at]!)) at++
    return at > start ? at : this.fail(text, at, "a digit")
  }

  private number(text: Text, start: number): number {
    const { bytes } = text
    let at = bytes[start] === MINUS ? start + 1 : start
    at = bytes[at] === ZERO ? at + 1 : this.digits(text, at)
    if (at !== FAILED && bytes[at] === POINT) at = this.digits(text, at + 1)
    if (at !== FAILED && (bytes[at]! | 0x20) === 0x65) {
      at = this.digits(text, bytes[at + 1] === PLUS || bytes[at + 1] === MINUS ? at + 2 : at + 1)
    }
    if (at - start > 15) this.onLongNumber?.(start, at)
    return at
  }

  private fail({ bytes }: Text, at: number, expected: string): number {
    const end = lineEnd(bytes, at)
    this.problem = problem(invalidSyntax(expected, foundAt(bytes, at, end)), at, at)
    return FAILED
  }
}
