/** Reads a line by the first template that fits it. */
import { extraField, foundAt, type Problem, problem } from "../../diagnostic/problem.ts"
import type { Tagged } from "../../diagnostic/types.ts"
import { BACKSLASH, blankAt, includesByte, isBreak, isPlain, lineEnd, skipBlanks } from "../../text/bytes.ts"
import { escapeControls } from "../../text/escape.ts"
import { seekBreak } from "../../text/seek.ts"
import type { Read, Text } from "../../text/Text.ts"
import { choice } from "../field/choice.ts"
import { type Scalar, type Shape, withoutOptional } from "../field/shape.ts"
import { type Build, cellReader, compileLines, type Dialect } from "./builder.ts"
import type { Cells } from "./Cells.ts"
import { withLineFeeds } from "./events.ts"
import { readHalved, readUnescaped } from "./logEscapes.ts"
import type { Template } from "./logTemplate.ts"
import { LogScanner, reachOf, type Slot } from "./scanLog.ts"
import { LogSearch, type Wanted } from "./searchLog.ts"
import type { Context, Line, LogTemplate, ReadRecord } from "./Syntax.ts"

export interface Layout extends LogTemplate, Template {}

export const shapeIn = ({ fields }: Line, name: string): Shape | undefined => fields.find(([own]) => own === name)?.[1]

export const shapesIn = ({ lines }: LogTemplate, name: string): Array<Shape> =>
  lines.flatMap((line) => shapeIn(line, name) ?? [])

const isText = (shape: Shape): boolean => ["text", "rest"].includes((withoutOptional(shape) as Scalar).type)

/** To the end of its form, or of a word, which may be a marker. */
const furthestOf = (shape: Shape): Wanted["furthest"] => {
  const { extent, spec } = withoutOptional(shape) as Scalar
  if (extent === undefined && spec.name !== "word") return undefined
  return (text, start, end) => {
    let at = start
    while (at < end && blankAt(text.bytes, at) === 0) at++
    return Math.max(at, extent?.(text, start, end) ?? at)
  }
}

/** Whether the template ends in free text, which an event's further lines can join. */
export const hasTail = (layout: Layout): boolean => {
  const last = layout.placeholders.at(-1)
  if (last === undefined || last.exits.some(({ literal }) => literal.length > 0)) return false
  return last.name !== layout.tagName && shapesIn(layout, last.name).every(isText)
}

export const slotsOf = (layout: Layout): Array<Slot> => {
  const saysWhatIsOptional = layout.parts.some((part) => typeof part === "object")
  return layout.placeholders.map((placeholder) => {
    const { closer, isOptional, name } = placeholder
    const shapes =
      name === layout.tagName ? [choice(layout.lines.map((line) => line.keyword!))] : shapesIn(layout, name)
    const reach = shapes.map((shape) => reachOf(withoutOptional(shape) as Scalar, placeholder)).find(Boolean)
    const hasMarker = shapes.some((shape) => shape.kind === "optional" && shape.marker !== undefined)
    return { ...placeholder, reach, needsValue: saysWhatIsOptional && hasMarker && !isOptional && closer === 0 }
  })
}

/** One template, ready to read. */
export class Matcher {
  readonly scanner: LogScanner
  private readonly layout: Layout
  private readonly cells: Cells
  private readonly dialect: Dialect
  private readonly hint: string
  private readonly tail: number
  private readonly compiled: Build<Tagged>
  private searches: ReadonlyArray<LogSearch> | undefined

  constructor(layout: Layout, { cells, place }: Context, isMultiline: boolean) {
    const { escapes, lines, placeholders, tagName } = layout
    const slot = (name: string): number => {
      const index = placeholders.findIndex((own) => own.name === name)
      return index < 0 ? placeholders.length : index
    }
    const unquoting = (read: Read, name: string): Read => {
      if (slot(name) === this.tail) return withLineFeeds(read, cells, "trimmed")
      const { closer = 0, isEnclosed = false } = placeholders[slot(name)] ?? {}
      if (!isEnclosed || escapes === "none") return read
      const undo = escapes === "full" ? readUnescaped : readHalved
      return (text, start, end) =>
        cells.escaped && includesByte(text.bytes, start, end, BACKSLASH)
          ? undo(read, text.bytes, start, end, closer)
          : read(text, start, end)
    }
    this.layout = layout
    this.cells = cells
    this.hint = `expected: ${escapeControls(layout.source)}`
    this.tail = isMultiline && hasTail(layout) ? placeholders.length - 1 : -1
    this.scanner = new LogScanner(cells, layout.openings, slotsOf(layout), escapes)
    // Values that are only being tried must settle nothing, so this dialect has no place.
    this.dialect = { cells, reader: (shape, name) => unquoting((shape as Scalar).reader("strict"), name) }
    this.compiled = compileLines(lines, {
      cells,
      place,
      tagName,
      slot,
      hint: () => this.hint,
      reader: (shape, name) => unquoting((shape as Scalar).reader("strict", place), name)
    })
  }

  /** The action of the cells that have been found. Any lines after theirs, up to `eventEnd`, join the last cell. */
  build(text: Text, eventEnd: number): Tagged | undefined {
    const { cells, tail } = this
    if (eventEnd > cells.end) {
      if (tail < 0) return cells.fail(this.surplusLines(text.bytes))
      cells.set(tail, cells.start(tail) < cells.stop(tail) ? cells.start(tail) : cells.end, eventEnd)
    }
    return this.compiled(text)
  }

  search(text: Text, first: number): boolean {
    const { landmark, lines } = this.layout
    if (landmark.length > 1 && !text.bytes.subarray(first, seekBreak(text.view, first)).includes(landmark)) return false
    this.searches ??= lines.map((line) => new LogSearch(this.scanner, this.wanted(line)))
    return this.searches.some((search) => search.find(text, first))
  }

  fault(bytes: Buffer, isIgnored?: boolean): Problem {
    return this.scanner.fault(bytes, this.hint, isIgnored)
  }

  private wanted(line: Line): Array<Wanted | undefined> {
    return this.layout.placeholders.map(({ name }) => {
      const shape = name === this.layout.tagName ? choice([line.keyword!]) : shapeIn(line, name)
      return (
        shape && { read: cellReader(this.dialect, shape, name), isText: isText(shape), furthest: furthestOf(shape) }
      )
    })
  }

  private surplusLines(bytes: Buffer): Problem {
    let at = this.cells.end
    while (isBreak(bytes[(at = skipBlanks(bytes, at, bytes.length))]!)) at++
    const hint = "only a template that ends in text can have further lines"
    return problem(extraField(foundAt(bytes, at, lineEnd(bytes, at))), at, lineEnd(bytes, at), hint)
  }
}

export const readLog = (matchers: ReadonlyArray<Matcher>, context: Context, isMultiline: boolean): ReadRecord => {
  const { cells, place } = context
  const head = matchers[0]!

  /** The fault is that of the first template whose text the line has, or else of the one that it follows furthest. */
  const readCarefully = (text: Text, first: number, eventEnd: number, settled: typeof place.settled) => {
    let fault = cells.problem
    let nearest = head
    for (const matcher of matchers) {
      const { scanner } = matcher
      if (matcher !== head) {
        cells.problem = undefined
        place.settled = settled
        const fits = scanner.scan(text, first)
        const action = fits ? matcher.build(text, eventEnd) : undefined
        if (action !== undefined) return action
        fault ??= cells.problem
        if (!fits && scanner.stoppedAt > nearest.scanner.stoppedAt) nearest = matcher
      }
      cells.problem = undefined
      place.settled = settled
      if (matcher.search(text, first)) return matcher.build(text, eventEnd)
    }
    if (fault === undefined) nearest.scanner.scan(text, first)
    cells.end = seekBreak(text.view, first)
    return cells.fail(fault ?? nearest.fault(text.bytes, context.ignoresOthers))
  }

  return ({ text }, start) => {
    const { bytes } = text
    const eventEnd = isMultiline ? cells.end : 0
    const first = (cells.end = isPlain(bytes[start]!) ? start : skipBlanks(bytes, start, bytes.length))
    if (isBreak(bytes[first]!)) return undefined
    const { settled } = place
    const action = head.scanner.scan(text, first) ? head.build(text, eventEnd) : undefined
    return action ?? readCarefully(text, first, eventEnd, settled)
  }
}
