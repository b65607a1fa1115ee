import { foundAt, invalidSyntax, type Problem, problem } from "../../diagnostic/problem.ts"
import {
  BACKSLASH,
  byteSet,
  CLOSE_BRACE,
  CLOSE_BRACKET,
  COLON,
  COMMA,
  includesByte,
  isBreak,
  isDigit,
  lineEnd,
  MINUS,
  OPEN_BRACE,
  OPEN_BRACKET,
  PLUS,
  POINT,
  QUOTE,
  skipBlanks,
  skipDigits,
  SPACE,
  startsWith,
  TAB,
  textAt,
  ZERO
} from "../../text/bytes.ts"
import { seek, spread } from "../../text/seek.ts"
import { Spelling } from "../../text/Spelling.ts"
import { MAX_DEPTH } from "../../text/json.ts"
import type { Read, Text } from "../../text/Text.ts"
import { cached } from "../field/cached.ts"
import { type Cells, tooManyValues } from "./Cells.ts"
import { whyNotJson } from "./whyNotJson.ts"

const FAILED = -1
const NULL = 0x6e
/** The depth at which to go through a value again, once its line has been scanned. */
export const AGAIN = 0
const ARRAY_HINT = "a file that is one array needs Format.json; rows that are arrays need the option `arrays`"
const EXTENTS = 1024

const literals = new Map(["true", "false", "null"].map((word) => [word.charCodeAt(0), Buffer.from(word)]))
const escapes = byteSet('"\\/bfnrt')
const hex = byteSet("0123456789abcdefABCDEF")

const skipSpaces = (bytes: Uint8Array, start: number): number => {
  let at = start
  while (bytes[at] === SPACE || bytes[at] === TAB) at++
  return at
}

/** The length of the escape whose backslash is at `at`, or 0 if it is not one. */
const escapeLength = (bytes: Uint8Array, at: number): number =>
  bytes[at + 1] === 0x75
    ? 6 * (hex[bytes[at + 2]!]! & hex[bytes[at + 3]!]! & hex[bytes[at + 4]!]! & hex[bytes[at + 5]!]!)
    : 2 * escapes[bytes[at + 1]!]!

/** Where the members of an object go: `slot` reads a quoted name as the index of its cell. */
export interface Members {
  readonly cells: Cells
  readonly slot: Read<number>
  /** Each slot's name as JSON, quotes included. */
  readonly names: ReadonlyArray<Spelling>
  /** The slot that last came first, and then the one that last came after each. Most lines keep to one order. */
  readonly next: Int32Array
}

export const members = (cells: Cells, names: ReadonlyArray<string>): Members => {
  const slots = new Map(names.map((name, slot) => [name, slot]))
  cells.set(names.length, 0, 0)
  cells.count = names.length
  const longest = Math.max(0, ...names.map((name) => Buffer.byteLength(name)))
  const slot: Read<number> = ({ bytes }, start, end) =>
    end - start - 2 > longest && !includesByte(bytes, start, end, BACKSLASH)
      ? undefined
      : slots.get(JSON.parse(textAt(bytes, start, end)))
  return {
    cells,
    slot: cached(slot, 10),
    names: names.map((name) => new Spelling(JSON.stringify(name))),
    next: new Int32Array(names.length + 1)
  }
}

/**
 * Checks a line against RFC 8259 and finds the extent of the wanted values, building nothing. Each method takes the
 * index of a value and gives the index after it, or -1 with `problem` set.
 */
export class JsonScanner {
  problem: Problem | undefined = undefined
  /** Whether any string of the line has an escape in it. */
  escaped = false
  /** Told of each number that is too long to be sure that a double holds it, and of where its whole part ends. */
  onLongNumber: ((start: number, point: number, end: number) => void) | undefined = undefined
  /** How many values the last line had inside it. */
  values = 0
  /** A line is an array, rather than an object. */
  private readonly isArray: boolean
  private readonly mostValues: number
  private valuesLeft = 0
  /**
   * The start and end of objects and arrays, filed by start, so that reading a nested value does not scan it at every
   * level. None is stale when it is looked up, since the scan of the line has written to its place.
   */
  private readonly extents = new Int32Array(EXTENTS * 2)

  constructor(mostValues: number, isArray = false) {
    this.isArray = isArray
    this.mostValues = mostValues
  }

  /** Scans a line that should be one object, or array. False for a blank line, and for one with a problem, left in `cells`. */
  line(cells: Cells, text: Text, start: number, members?: Members): boolean {
    const { bytes } = text
    const first = bytes[start] === OPEN_BRACE ? start : skipBlanks(bytes, start, bytes.length)
    cells.end = first
    if (isBreak(bytes[first]!)) return false
    this.escaped = false
    this.valuesLeft = this.mostValues
    let end: number
    if (this.isArray) {
      end = bytes[first] === OPEN_BRACKET ? this.array(text, first, 1) : this.fail(text, first, "a JSON array")
    } else if (bytes[first] === OPEN_BRACE) end = this.object(text, first, 1, members)
    else end = this.fail(text, first, "a JSON object", bytes[first] === OPEN_BRACKET ? ARRAY_HINT : undefined)
    if (end !== FAILED && !isBreak(bytes[end]!)) {
      end = skipBlanks(bytes, end, bytes.length)
      if (!isBreak(bytes[end]!)) end = this.fail(text, end, "the end of the line")
    }
    this.values = this.mostValues - this.valuesLeft
    // Going through values again does not count.
    this.valuesLeft = Infinity
    cells.end = end === FAILED ? lineEnd(bytes, first) : end
    if (end === FAILED) cells.problem = this.problem
    return end !== FAILED
  }

  /** Scans one value, of a line that has not been. */
  alone(text: Text, start: number, depth: number): number {
    this.escaped = false
    this.valuesLeft = Infinity
    return this.value(text, start, depth)
  }

  object(text: Text, start: number, depth: number, members?: Members): number {
    const { bytes } = text
    if (members !== undefined) for (let i = members.cells.count * 2 - 1; i >= 0; i--) members.cells.bounds[i] = start
    let at = skipSpaces(bytes, start + 1)
    if (bytes[at] === CLOSE_BRACE) return at + 1
    for (let previous = -1; ;) {
      if (bytes[at] !== QUOTE) return this.fail(text, at, "a property name in double quotes")
      const name = at
      let slot = members?.next[previous + 1]
      const likely = slot === undefined ? undefined : members!.names[slot]
      if (likely?.isAt(text.view, at)) at += likely.length
      else {
        if ((at = this.string(text, at)) === FAILED) return FAILED
        slot = members?.slot(text, name, at)
        if (slot !== undefined) members!.next[previous + 1] = slot
      }
      previous = slot ?? previous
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

  /** Stops early if `onItem` gives false. */
  array(
    text: Text,
    start: number,
    depth: number,
    onItem?: (text: Text, start: number, end: number) => boolean
  ): number {
    const { bytes } = text
    let at = skipSpaces(bytes, start + 1)
    if (bytes[at] === CLOSE_BRACKET) return at + 1
    for (;;) {
      const value = at
      if ((at = this.value(text, value, depth)) === FAILED) return FAILED
      if (onItem?.(text, value, bytes[value] === NULL ? value : at) === false) return FAILED
      if (bytes[(at = skipSpaces(bytes, at))] === CLOSE_BRACKET) return at + 1
      if (bytes[at] !== COMMA) return this.fail(text, at, '"," or "]"')
      at = skipSpaces(bytes, at + 1)
    }
  }

  /** Where each name and value starts and ends, in an object that has been scanned. */
  *entries(text: Text, start: number): Generator<[name: number, nameEnd: number, value: number, end: number]> {
    const { bytes } = text
    for (let at = skipSpaces(bytes, start + 1); bytes[at] === QUOTE;) {
      const nameEnd = this.string(text, at)
      const value = skipSpaces(bytes, skipSpaces(bytes, nameEnd) + 1)
      const end = this.value(text, value, AGAIN)
      yield [at, nameEnd, value, end]
      at = skipSpaces(bytes, end)
      if (bytes[at] === COMMA) at = skipSpaces(bytes, at + 1)
    }
  }

  /** The number of items in an array that has been scanned. */
  count(text: Text, start: number): number {
    let count = 0
    this.array(text, start, AGAIN, () => ++count > 0)
    return count
  }

  value(text: Text, at: number, depth: number): number {
    if (--this.valuesLeft < 0) {
      this.problem = tooManyValues(text.bytes, at, this.mostValues)
      return FAILED
    }
    const byte = text.bytes[at]!
    if (byte === QUOTE) return this.string(text, at)
    if (isDigit(byte) || byte === MINUS) return this.number(text, at)
    if (byte === OPEN_BRACE || byte === OPEN_BRACKET) return this.nested(text, at, depth)
    const literal = literals.get(byte)
    return literal && startsWith(text.bytes, at, literal) ? at + literal.length : this.fail(text, at, "a JSON value")
  }

  private nested(text: Text, at: number, depth: number): number {
    const { extents } = this
    const entry = (at & (EXTENTS - 1)) * 2
    if (depth === AGAIN && extents[entry] === at) return extents[entry + 1]!
    if (depth === MAX_DEPTH) return this.fail(text, at, `no more than ${MAX_DEPTH} levels of nesting`)
    const end = text.bytes[at] === OPEN_BRACE ? this.object(text, at, depth + 1) : this.array(text, at, depth + 1)
    extents[entry] = at
    return (extents[entry + 1] = end)
  }

  private string(text: Text, start: number): number {
    const { bytes, view } = text
    for (let at = start + 1; ;) {
      const byte = bytes[(at = seek(view, at, spread(QUOTE), spread(BACKSLASH)))]!
      if (byte === QUOTE) return at + 1
      if (byte < SPACE) return this.fail(text, at, isBreak(byte) ? "a closing quote" : "an escape for this control")
      this.escaped = true
      for (let length = 0; bytes[at] === BACKSLASH; at += length) {
        if ((length = escapeLength(bytes, at)) === 0) return this.fail(text, at, "a JSON escape")
      }
    }
  }

  private number(text: Text, start: number): number {
    const { bytes } = text
    let from = bytes[start] === MINUS ? start + 1 : start
    const point = bytes[from] === ZERO ? from + 1 : skipDigits(bytes, from)
    let at = point
    if (at > from && bytes[at] === POINT) at = skipDigits(bytes, (from = at + 1))
    if (at > from && (bytes[at]! | 0x20) === 0x65) {
      at = skipDigits(bytes, (from = bytes[at + 1] === PLUS || bytes[at + 1] === MINUS ? at + 2 : at + 1))
      if (at - from > 2 && at - start <= 15) this.onLongNumber?.(start, point, at)
    }
    if (at === from) return this.fail(text, at, "a digit")
    if (at - start > 15) this.onLongNumber?.(start, point, at)
    return at
  }

  private fail({ bytes }: Text, at: number, expected: string, hint?: string): number {
    const found = foundAt(bytes, at, lineEnd(bytes, at))
    this.problem = problem(invalidSyntax(expected, found), at, at, hint ?? whyNotJson(bytes, at, found))
    return FAILED
  }
}
