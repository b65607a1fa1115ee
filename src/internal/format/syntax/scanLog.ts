/** The quick reading of a log line: each value ends at the first place where it can. */
import { foundAt, invalidSyntax, type Problem, problem, quoted, unclosedQuote } from "../../diagnostic/problem.ts"
import { COMMA, indexWithin, lineEnd, QUOTE, skipBlanks, SPACE } from "../../text/bytes.ts"
import { escapeControls, listed } from "../../text/escape.ts"
import { seekBreak } from "../../text/seek.ts"
import type { Text } from "../../text/Text.ts"
import type { Scalar } from "../field/shape.ts"
import { beyondIso } from "../field/time/iso.ts"
import type { Cells } from "./Cells.ts"
import { afterExit, afterLiteral, bareEnd, closedEnd, exitAt } from "./logEnds.ts"
import type { Escapes } from "./logEscapes.ts"
import { END, type Exit, type Placeholder } from "./logTemplate.ts"

export interface Slot extends Placeholder {
  /** The least that a bare value takes, where its type's own text may hold the literal that follows it. */
  readonly reach: ((text: Text, start: number) => number) | undefined
  /** The line cannot stop short of it. */
  readonly needsValue: boolean
}

/** `15:09` and `+0100`. Anything shorter after a whole time, such as ` -12` or `,250`, is more likely the next field. */
const SHORTEST_PART = 5

export const reachOf = (scalar: Scalar, { closer, exits }: Placeholder): Slot["reach"] => {
  const { extent, keywords = [], spaces, spec } = scalar
  const hasSpaces = spaces !== undefined || keywords.some((keyword) => keyword.includes(" "))
  const firsts = exits.flatMap(({ literal }) => (literal.length > 0 ? [literal[0]!] : []))
  if (extent === undefined || closer !== 0 || firsts.every((first) => first === SPACE && !hasSpaces)) return undefined
  const read = scalar.reader("strict")
  const isTime = spec.name === "timestamp" && spaces === "sometimes"
  const gaps = isTime ? firsts.filter((first) => first === SPACE || first === COMMA) : []
  return (text, start) => {
    const end = Math.max(start, extent(text, start, seekBreak(text.view, start)))
    // Taken into the time, it makes the line a bad one. Left to the next field, it would leave the time hours off.
    const beyond = gaps.includes(SPACE) && end > start ? beyondIso(text.bytes, start, end) : end
    if (beyond > end) return beyond
    for (const gap of gaps) {
      const at = indexWithin(text.bytes, Math.max(start, end - SHORTEST_PART), end, gap)
      if (at < end && read(text, start, at) !== undefined) return at
    }
    return end
  }
}

const wording = ({ literal }: Exit): string => {
  if (literal.length === 0) return "the end of the line"
  return literal.includes(QUOTE) ? `'${escapeControls(literal.toString())}'` : quoted(literal.toString())
}

const UNWORDED = problem(invalidSyntax("", ""), 0, 0)

export class LogScanner {
  /** Where the last line that did not fit stopped fitting, and at which placeholder; -1 is the opening. */
  stoppedAt = 0
  private stoppedIn = 0
  readonly cells: Cells
  readonly openings: ReadonlyArray<Exit>
  readonly slots: ReadonlyArray<Slot>
  readonly escapes: Escapes

  constructor(cells: Cells, openings: ReadonlyArray<Exit>, slots: ReadonlyArray<Slot>, escapes: Escapes) {
    this.cells = cells
    this.openings = openings
    this.slots = slots
    this.escapes = escapes
  }

  /** Finds each placeholder's cell in a line whose leading blanks end at `first`. */
  scan(text: Text, first: number): boolean {
    const { cells, slots } = this
    const { bytes } = text
    cells.escaped = false
    cells.count = slots.length
    let exits = this.openings
    for (let index = -1, end = first; ;) {
      const exit = exits.length === 1 ? exits[0] : exitAt(bytes, end, exits)
      const at = exit === undefined ? -1 : afterExit(bytes, end, exit)
      if (at < 0) return this.stop(index, end)
      const { next } = exit!
      for (const last = next === END ? slots.length : next; ++index < last;) cells.set(index, end, end)
      if (next === END) {
        cells.end = at
        return true
      }
      const slot = slots[index]!
      exits = slot.exits
      end = this.usualEnd(text, at, slot)
      cells.set(index, at, end)
      if (end === at && slot.needsValue) return this.stop(index, end)
    }
  }

  usualEnd(text: Text, start: number, slot: Slot): number {
    if (slot.closer !== 0) return closedEnd(this.cells, text, start, slot, this.escapes)
    return bareEnd(text, slot.reach === undefined ? start : slot.reach(text, start), slot.exits)
  }

  /** Why the line just scanned does not fit. */
  fault(bytes: Buffer, hint: string, isIgnored = false): Problem {
    const slot = this.slots[this.stoppedIn]
    const exits = slot?.exits ?? this.openings
    const start = slot ? this.cells.start(this.stoppedIn) : 0
    let at = this.stoppedAt
    if (slot?.closer === QUOTE && bytes[at] !== QUOTE) return problem(unclosedQuote, start - 1, start, hint)
    if (isIgnored) return UNWORDED
    let expected = listed([...new Set(exits.map(wording))], "or")
    const last = exits.find(({ literal, next }) => next === END && afterLiteral(bytes, at, literal) >= 0)
    if (slot?.needsValue && start === at) expected = `a value for {${slot.name}}`
    else if (last !== undefined) {
      at = skipBlanks(bytes, afterLiteral(bytes, at, last.literal), bytes.length)
      expected = "the end of the line"
    }
    return problem(invalidSyntax(expected, foundAt(bytes, at, lineEnd(bytes, at))), at, at, hint)
  }

  private stop(index: number, at: number): false {
    this.stoppedIn = index
    this.stoppedAt = at
    return false
  }
}
