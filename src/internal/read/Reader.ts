import { isUtf8 } from "node:buffer"
import { excerptAt, locate } from "../diagnostic/locate.ts"
import { invalidField, missingField, type Problem, problem } from "../diagnostic/problem.ts"
import type { Detail, Diagnostic, Excerpt, Tagged } from "../diagnostic/types.ts"
import { expectation } from "../format/field/shape.ts"
import { countsGiven, type Document, isEmptyLine, type Section } from "../format/document.ts"
import { Cells } from "../format/syntax/Cells.ts"
import { unfinishedArray } from "../format/syntax/jsonArray.ts"
import type { Count, Place, ReadRecord } from "../format/syntax/Syntax.ts"
import { afterBreak, COMMA, LF, isContinuation, skipBlanks, skipMarks, trimBlanks } from "../text/bytes.ts"
import { plural } from "../text/escape.ts"
import type { CheckedBlock } from "./Framer.ts"
import type { Accept } from "./RecordSource.ts"
import { UsualLines } from "./UsualLines.ts"

export const startPlace = (): Place => ({
  line: 1,
  section: 0,
  records: 0,
  counts: {},
  header: undefined,
  footer: undefined,
  array: undefined,
  settled: {}
})

/** Where one of the files that share a reader was left. */
export interface Bookmark {
  source: string
  position: number
  place: Place
}

/** The first byte that is not valid UTF-8: where a lossy round trip first differs. */
const firstInvalid = (bytes: Buffer): number => {
  const again = Buffer.from(bytes.toString())
  let at = 0
  while (at < bytes.length && bytes[at] === again[at]) at++
  while (at > 0 && isContinuation(again[at]!)) at--
  return at
}

/** A log that was saved from a terminal looks right there. */
const blamingColours = (found: Diagnostic): Diagnostic =>
  found._tag !== "Rejected" && found.excerpt?.text.includes("\\u001b[")
    ? { ...found, hint: "this line has a terminal's colour codes: have it written without them, or strip them" }
    : found

/**
 * Takes a document record by record, keeping count of its sections. `read` looks at the next record and `advance`
 * moves past it, so a run that stops at a bad line is left standing just before it.
 */
export class Reader {
  readonly cells = new Cells()
  readonly place: Place = startPlace()
  source = ""
  position = 0
  /** That of the file being read. */
  bookmark: Bookmark | undefined = undefined
  readonly document: Document
  readonly maxRecordBytes: number
  private readonly readers: ReadonlyArray<ReadRecord>
  private readonly usual = new UsualLines(this)
  private readRecord: ReadRecord
  private countsGiven: ReadonlyArray<string> = []
  /** How many records the current section has; -1 for any number. */
  private size = -1
  /** What the record just read turned out to be. */
  private isRecord = false
  private counts: Record<string, Count> | undefined

  constructor(document: Document, maxRecordBytes: number) {
    const { cells, place } = this
    this.document = document
    this.maxRecordBytes = maxRecordBytes
    this.readers = document.map(({ syntax }) => syntax.reader({ cells, place, maxRecordBytes }))
    this.readRecord = this.readers[0]!
  }

  reset(source: string, place: Place): void {
    this.source = source
    Object.assign(this.place, startPlace(), place)
    this.cells.item = this.cells.problem = undefined
    this.enterSection()
  }

  /** Takes up another file where it was left, between two records. */
  turnTo(next: Bookmark): void {
    const { bookmark } = this
    if (bookmark !== undefined) {
      bookmark.source = this.source
      bookmark.position = this.position
      Object.assign(bookmark.place, this.place)
    }
    this.bookmark = next
    this.position = next.position
    this.source = next.source
    Object.assign(this.place, next.place)
    this.cells.item = this.cells.problem = undefined
    // With one section of any length, nothing else depends on the place.
    if (bookmark === undefined || this.document[0]!.repeat !== "any") this.enterSection()
  }

  /** Hands over usual lines for as long as they come. True if it stands at one that was not accepted. */
  readUsual(block: CheckedBlock, accept: Accept, tally: { ignored: number }): boolean {
    const { cells, size, usual } = this
    if (usual.resting > 0) return (usual.resting--, false)
    // The last record of a section is left to `advance`, which moves on to the next.
    const most = size < 0 ? -1 : size - this.place.records - 1
    if (!block.valid || (size >= 0 && most <= 0)) return false
    cells.problem = undefined
    cells.incomplete = cells.ignored = false
    cells.breaks = 0
    this.isRecord = true
    return usual.read(block, accept, tally, most)
  }

  /** The next action. Without one, see `cells.problem` and `cells.incomplete`; with neither, the line yields nothing. */
  read(block: CheckedBlock): Tagged | undefined {
    const { cells } = this
    cells.problem = undefined
    cells.incomplete = cells.ignored = false
    cells.breaks = 0
    if (block.text.bytes[this.position] === 0xef) this.position = skipMarks(block.text.bytes, this.position)
    const { settled } = this.place
    const action = this.readRecord(block, this.position)
    // Only a good record settles anything for those after it.
    if (action === undefined) this.place.settled = settled
    this.isRecord = action !== undefined || cells.problem !== undefined
    const usual = block.valid && this.place.records !== this.size && this.countsGiven.length === 0
    return usual || cells.incomplete ? action : this.examine(block, action)
  }

  advance(block: CheckedBlock): void {
    const { cells, place } = this
    this.position = afterBreak(block.text.bytes, cells.end, block.end)
    place.line += 1 + cells.breaks
    if (cells.item !== undefined) {
      if (block.text.bytes[cells.end] === COMMA) place.line--
      place.array = cells.item.next as Place["array"]
    }
    if (this.isRecord) this.countRecord()
  }

  /** A record, good or bad, uses up its place in a counted section. */
  countRecord(): void {
    const { place } = this
    if (this.size < 0 || place.records === this.size || ++place.records < this.size) return
    place.counts = { ...place.counts, ...this.counts }
    this.enterSection()
  }

  /** Nothing after a bad count or a missing or unclear header can be understood, so those stop a run under any policy. */
  get atVitalLine(): boolean {
    if (this.cells.item?.next === "nothing") return true
    if (this.countsGiven.length > 0 || this.cells.problem?.detail._tag === "DuplicateColumn") return true
    return this.section.syntax.header?.absent !== undefined && this.place.header === undefined
  }

  locate(block: CheckedBlock, fault: Problem): Diagnostic {
    const { place, position, source } = this
    if (this.cells.item === undefined) {
      return blamingColours(locate(fault, block.text.bytes, position, place.line, source))
    }
    const moved = { ...fault, start: fault.start - position, end: fault.end - position }
    const found = locate(moved, this.alone(block), 0, place.line, source)
    return found.line > place.line ? found : { ...found, column: found.column + (place.array?.column ?? 0) }
  }

  excerpt(block: CheckedBlock): Excerpt {
    const { cells, position } = this
    return cells.item === undefined
      ? excerptAt(block.text.bytes, position, position, cells.end)
      : excerptAt(this.alone(block), 0, 0, cells.end - position)
  }

  /** A record that need not end its line, as a line. What follows it in the block depends on how chunks fell. */
  private alone({ text }: CheckedBlock): Buffer {
    return Buffer.concat([text.bytes.subarray(this.position, this.cells.end), Uint8Array.of(LF)])
  }

  /** A problem with the current record as a whole. */
  wholeRecord({ text: { bytes } }: CheckedBlock, detail: Detail): Problem {
    if (this.cells.item) return problem(detail, this.cells.item.start, this.cells.item.end)
    const start = skipBlanks(bytes, this.position, this.cells.end)
    return problem(detail, start, trimBlanks(bytes, start, this.cells.end))
  }

  /** What is lacking, if the input ends here. */
  lacking(): Detail | undefined {
    const { place, section, size } = this
    const { syntax } = section
    if (syntax.items) return unfinishedArray(place)
    if (syntax.header && place.header === undefined) return syntax.header.absent
    if (this.countsGiven.length > 0) {
      const [name, shape] = syntax.lines[0]!.fields[0]!
      return missingField(name, expectation(shape))
    }
    if (size < 0 || place.records === size) return undefined
    const message = `${this.declaration(size, section)}, but the input ends after ${place.records}`
    const countLine = this.countOf(section)?.line
    return { _tag: "TooFewRecords", message, declared: size, actual: place.records, countLine }
  }

  private get section(): Section {
    return this.document[this.place.section]!
  }

  private countOf({ repeat }: Section): Count | undefined {
    return typeof repeat === "object" ? this.place.counts[repeat.by] : undefined
  }

  private declaration(size: number, section: Section): string {
    const count = this.countOf(section)
    if (count) return `line ${count.line} declares ${plural(size, "record")}`
    return `expected ${plural(size, "line")} of ${section.syntax.lines.map((line) => line.tag).join(" or ") || "JSON"}`
  }

  private tooMany(block: CheckedBlock, declared: number, section: Section): undefined {
    const message = `${this.declaration(declared, section)}, but there are more`
    const detail: Detail = { _tag: "TooManyRecords", message, declared, countLine: this.countOf(section)?.line }
    return this.cells.fail(this.wholeRecord(block, detail))
  }

  /** A line that should hold counts, but reads as one more record of the section before it, is that. */
  private badCounts(block: CheckedBlock): undefined {
    const { cells, place } = this
    const fault = cells.problem!
    const before = this.document[place.section - 1]
    const count = before && this.countOf(before)
    if (count === undefined || this.readers[place.section - 1]!(block, this.position) === undefined) {
      return cells.fail(fault)
    }
    return this.tooMany(block, count.value, before!)
  }

  /** Moves on from the current section while it is full. The last one stays, to report what is too many. */
  private enterSection(): void {
    const { document, place } = this
    for (; ; place.section++, place.records = 0) {
      const { repeat } = this.section
      const isEmpty = isEmptyLine(this.section, (name) => place.counts[name]!.value)
      this.size = isEmpty ? 0 : repeat === "any" ? -1 : repeat === "once" ? 1 : this.countOf(this.section)!.value
      if (place.records !== this.size || place.section === document.length - 1) break
    }
    this.readRecord = this.readers[place.section]!
    this.countsGiven = place.records === this.size ? [] : countsGiven(document, place.section)
    this.counts = undefined
  }

  /** The rare cases: invalid text, a record too many, and a line of counts. */
  private examine(block: CheckedBlock, action: Tagged | undefined): Tagged | undefined {
    const { cells, place } = this
    const { encoding } = block
    const record = block.text.bytes.subarray(this.position, cells.end)
    if (!block.valid && !isUtf8(record)) {
      const at = this.position + firstInvalid(record)
      const detail: Detail = { _tag: "InvalidText", message: `this line is not valid ${encoding}`, encoding }
      this.isRecord = true
      return cells.fail(
        problem(detail, at, at + 1, "name the file's encoding with `encoding`: windows-1252 or utf-16le, say")
      )
    }
    if (this.isRecord && place.records === this.size) return this.tooMany(block, this.size, this.section)
    if (this.countsGiven.length === 0) return action
    if (action === undefined) return this.isRecord ? this.badCounts(block) : undefined
    this.counts = {}
    for (const name of this.countsGiven) {
      const value: number = (action as any)[name]
      if (value < 0)
        return cells.fail(this.wholeRecord(block, invalidField(name, "at least 0", `${value}`, `${value}`)))
      this.counts[name] = { value, line: place.line }
    }
    return this.section.silent ? undefined : action
  }
}
