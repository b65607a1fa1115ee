/**
 * The careful reading of a log line, for one that the quick reading refuses: it tries other ends for the values until
 * each is of its type and the whole template fits.
 */
import { isBreak, SPACE } from "../../text/bytes.ts"
import { seekBreak } from "../../text/seek.ts"
import type { Read, Text } from "../../text/Text.ts"
import { afterExit, bareEnd, exitAt, firstCloser, stepOver } from "./logEnds.ts"
import { END, type Exit } from "./logTemplate.ts"
import type { LogScanner, Slot } from "./scanLog.ts"

/** What one kind of line has in a placeholder. */
export interface Wanted {
  readonly read: Read
  /** Free text takes as little as it can. Any other value takes its usual end, or else as much as it can. */
  readonly isText: boolean
  /** The furthest that it can go, where its type says: so that a try need not look at the rest of a long line. */
  readonly furthest: ((text: Text, start: number, lineEnd: number) => number) | undefined
}

/** A search may look at this many bytes, and so many for each of the line's own. Then the line is a bad one. */
const LEAST_EFFORT = 1 << 18
const EFFORT_PER_BYTE = 16
/** What trying one end counts for. */
const TRY = 16
/** How many ends are tried for a value that is not free text. */
const MOST_ENDS = 16

/** `{}` before a plain space is one word. Were it to grow, a bad value would shift the later ones into its place. */
const isOneWord = ({ exits }: Slot): boolean =>
  exits.some(({ literal, next }) => next !== END && literal.every((byte) => byte === SPACE))

export class LogSearch {
  private readonly scanner: LogScanner
  private readonly wanted: ReadonlyArray<Wanted | undefined>
  /** For free text: the rest of the template fits at no end from here on. */
  private readonly hopeless: Array<number> = []
  private effort = 0

  constructor(scanner: LogScanner, wanted: ReadonlyArray<Wanted | undefined>) {
    this.scanner = scanner
    this.wanted = wanted
  }

  /** As `LogScanner.scan`. */
  find(text: Text, first: number): boolean {
    const { cells, openings, slots } = this.scanner
    const end = (cells.end = seekBreak(text.view, first))
    cells.count = slots.length
    cells.escaped = true
    for (let index = 0; index < slots.length; index++) this.hopeless[index] = end + 1
    this.effort = LEAST_EFFORT + EFFORT_PER_BYTE * (end - first)
    return this.leave(text, -1, first, openings)
  }

  /** Whether the rest of the template fits, after the placeholder at `index` ends at `end`. */
  private leave(text: Text, index: number, end: number, exits: ReadonlyArray<Exit>): boolean {
    const { cells, slots } = this.scanner
    for (const exit of exits) {
      if ((this.effort -= TRY) < 0) return false
      const at = afterExit(text.bytes, end, exit)
      if (at < 0 || (exit.next !== END && !this.enter(text, exit.next, at))) continue
      for (let i = index + 1; i < (exit.next === END ? slots.length : exit.next); i++) cells.set(i, end, end)
      return true
    }
    return false
  }

  private enter(text: Text, index: number, start: number): boolean {
    const slot = this.scanner.slots[index]!
    const wanted = this.wanted[index]
    const isText = !slot.isEnclosed && (wanted === undefined ? !isOneWord(slot) : wanted.isText)
    if (isText && start >= this.hopeless[index]!) return false
    if (slot.closer === 0 && wanted?.furthest && !this.canEnd(text, slot, start, wanted.furthest)) return false
    const usual = this.scanner.usualEnd(text, start, slot)
    this.effort -= usual - start
    const fits = (end: number): boolean =>
      this.accept(text, index, start, end) && this.leave(text, index, end, slot.exits)
    if (isText) return (slot.closer !== 0 && fits(usual)) || this.grow(text, index, start)
    return fits(usual) || this.otherEnds(text, index, start).some((end) => end !== usual && fits(end))
  }

  private canEnd(text: Text, { exits }: Slot, start: number, furthest: NonNullable<Wanted["furthest"]>): boolean {
    const limit = furthest(text, start, this.scanner.cells.end)
    this.effort -= limit - start
    for (let at = start; at <= limit; at = stepOver(text.bytes, at)) if (exitAt(text.bytes, at, exits)) return true
    return false
  }

  /** Text is read last, once the rest fits: it is dear to read, and seldom wrong. */
  private grow(text: Text, index: number, start: number): boolean {
    const { exits } = this.scanner.slots[index]!
    let restFitted = false
    for (let from = start; this.effort > 0;) {
      const end = bareEnd(text, from, exits)
      this.effort -= end - from
      if (end >= this.hopeless[index]!) break
      if (this.leave(text, index, end, exits)) {
        if (this.accept(text, index, start, end)) return true
        restFitted = true
      }
      if (isBreak(text.bytes[end]!)) break
      from = stepOver(text.bytes, end)
    }
    if (!restFitted) this.hopeless[index] = start
    return false
  }

  private otherEnds(text: Text, index: number, start: number): Array<number> {
    const { cells, escapes, slots } = this.scanner
    const { closer, exits, isEnclosed, reach } = slots[index]!
    if (isEnclosed) return [firstCloser(cells, text, start, closer, escapes)]
    const ends: Array<number> = []
    // Part of a bad value may be a good one, as the date is in `2026-03-14 25:00`. It is not tried.
    for (let from = reach?.(text, start) ?? start; this.wanted[index] !== undefined && ends.length < MOST_ENDS;) {
      const end = bareEnd(text, from, exits)
      this.effort -= end - from
      ends.unshift(end)
      if (isBreak(text.bytes[end]!)) break
      from = stepOver(text.bytes, end)
    }
    return ends
  }

  private accept(text: Text, index: number, start: number, end: number): boolean {
    const { cells, slots } = this.scanner
    const wanted = this.wanted[index]
    cells.set(index, start, end)
    if (start === end && slots[index]!.needsValue) return false
    return wanted === undefined || ((this.effort -= end - start) > 0 && wanted.read(text, start, end) !== undefined)
  }
}
