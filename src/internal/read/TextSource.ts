/**
 * The records of one file at a time. `feed` takes a chunk, the framer cuts it into blocks of whole lines, and the reader
 * parses each line of a block into an action. That goes to `accept`, in execute/Executor.ts.
 */
import { diagnostic, excerptAt } from "../diagnostic/locate.ts"
import type { Detail, Diagnostic, Excerpt } from "../diagnostic/types.ts"
import { declaredEncoding, type Document } from "../format/document.ts"
import type { Place, Preamble } from "../format/syntax/Syntax.ts"
import { afterBreak, LF, NO_BYTES } from "../text/bytes.ts"
import { Encoding } from "./encoding.ts"
import { type CheckedBlock, type Frame, Framer } from "./Framer.ts"
import { type Bookmark, type Reader, startPlace } from "./Reader.ts"
import type { Accept, BadLine, Extra, Pause, RecordSource, RecordText } from "./RecordSource.ts"
import { bareItem, encodePreamble } from "./rejects.ts"
import { leaveReader, takeReader } from "./spareReader.ts"
import { Start } from "./Start.ts"

const DEFAULT_MAX_LINE_BYTES = 64 << 20
/** A field must fit in one of V8's strings. */
export const LARGEST_MAX_LINE_BYTES = 256 << 20
/** Input is taken in blocks that stay in the cache. */
const WINDOW = 32 << 10
/** An open record longer than this is read again only once the input behind it has grown by half. */
const RETRIED_EAGERLY = 1 << 20

export interface ReadOptions {
  /** A WHATWG label, such as `windows-1252` or `utf-16le`. The default is the format's, or else UTF-8. */
  readonly encoding?: string | undefined
  /** A longer line is refused without being held whole. The default is 64 MiB, and the most is 256 MiB. */
  readonly maxLineBytes?: number | undefined
}

export interface SourceOptions extends ReadOptions {
  readonly keepRejects?: boolean | undefined
}

/** Where the next record of a file starts. Plain data: with the same format, reading can carry on from a copy. */
export interface Position {
  readonly place: Place
  readonly frame: Frame
}

export const startPosition = (): Position => ({
  place: startPlace(),
  frame: { offset: 0, afterCR: false, discarding: false }
})

/** Lines to parse, a fault that lies in no record, or nothing while the gate is shut. */
type Pieces = Generator<CheckedBlock | BadLine | undefined, void>

/** `feed`, `endLine` and `close` are each for a source that is dry, and take effect as it is read. */
export class TextSource implements RecordSource {
  readonly framer: Framer
  readonly linesByFile: Array<{ readonly name: string; readonly lines: number }> = []
  file = -1
  ignored = 0
  isOpen = false
  /** The lines being read. */
  block: CheckedBlock | undefined = undefined
  /** For reading part of a file: how many bytes may be taken from an offset on. While that is none, the source seems dry. */
  gate: ((offset: number) => number) | undefined = undefined
  /** Where `skipTo` is heading. */
  private landing: Position | undefined = undefined
  /** The `extra` that records share for as long as these parts of the place stay the same. */
  private sharedExtra: (Pick<Place, "header" | "section" | "settled"> & { readonly extra: Extra }) | undefined =
    undefined
  private readonly shared: Reader
  private readonly bookmark: Bookmark = { source: "", position: 0, place: startPlace() }
  private readonly options: SourceOptions
  private readonly keepRejects: boolean
  private pieces: Pieces | undefined = undefined
  private fault: BadLine | undefined = undefined
  private lastPreamble: { header: Place["header"]; bytes: Preamble<Uint8Array> | undefined } | undefined = undefined
  /** The lines of earlier files. */
  private closedLines = 0
  private retryAt = 0

  constructor(document: Document, options: SourceOptions, shared?: Reader) {
    const {
      encoding = declaredEncoding(document) ?? "utf-8",
      keepRejects = false,
      maxLineBytes = DEFAULT_MAX_LINE_BYTES
    } = options
    if (!Number.isInteger(maxLineBytes) || maxLineBytes < 1 || maxLineBytes > LARGEST_MAX_LINE_BYTES) {
      throw new RangeError(`maxLineBytes must be an integer from 1 to ${LARGEST_MAX_LINE_BYTES}`)
    }
    this.options = options
    this.keepRejects = keepRejects
    this.framer = new Framer(new Encoding(encoding, document[0]!.syntax.items !== undefined), maxLineBytes)
    // Text that is converted to UTF-8 can grow threefold.
    const growth = this.framer.encoding.name === "utf-8" ? 1 : 3
    this.shared = shared ?? takeReader(document, maxLineBytes * growth)
  }

  /** Takes a chunk of the open file, or the `Start` of the next. It must last until the source is dry. */
  feed(chunk: Uint8Array): void {
    this.pieces = chunk instanceof Start ? this.nextFile(chunk) : this.take(chunk)
  }

  /** Cuts a chunk into blocks, one for each time that `read` asks. */
  private *take(chunk: Uint8Array): Pieces {
    const { framer } = this
    if (!this.isOpen) this.open("<input>")
    for (let at = 0; at < chunk.length;) {
      if (this.landing) {
        at += this.skip(chunk.length - at)
        continue
      }
      // A record that is still open is read again with each block, so those grow with it.
      const most = Math.min(WINDOW + Math.min(framer.ready, RETRIED_EAGERLY), this.gate?.(framer.taken) ?? Infinity)
      if (most === 0) {
        yield undefined
        continue
      }
      at = framer.append(chunk, at, most)
      if (framer.frame.discarding) yield* this.discard(false)
      if (framer.overLimit) {
        yield framer.block(framer.encoding.cutsAtCommas ? "so far" : "final")
        yield* this.refuseLongLine()
      } else if (framer.ready > this.retryAt) yield framer.block("so far")
    }
  }

  read(accept: Accept): Pause {
    for (;;) {
      if (this.block !== undefined) {
        const pause = this.readBlock(this.block, accept)
        if (pause !== "dry") return pause
        this.framer.consume(this.reader.position)
        this.retryAt = this.framer.ready > RETRIED_EAGERLY ? this.framer.ready * 1.5 : 0
        this.block = undefined
      }
      const piece = this.pieces?.next().value
      if (piece === undefined) return "dry"
      if ("diagnostic" in piece) return ((this.fault = piece), "malformed")
      this.block = piece
      this.reader.position = piece.start
    }
  }

  /** The hot loop. Generated code reads the lines in their usual spelling, and leaves any other to the general scanner. */
  private readBlock(block: CheckedBlock, accept: Accept): Pause {
    const { reader } = this
    const { cells } = reader
    while (reader.position < block.end) {
      if (reader.readUsual(block, accept, this)) return "held"
      if (reader.position >= block.end) break
      const action = reader.read(block)
      if (action !== undefined) {
        if (!accept(action)) return "held"
      } else if (cells.incomplete) break
      else if (cells.problem !== undefined) return "malformed"
      else if (cells.ignored) this.ignored++
      reader.advance(block)
    }
    return "dry"
  }

  advance(): void {
    if (this.fault === undefined) this.reader.advance(this.block!)
    this.fault = undefined
  }

  /**
   * A source for another file of the same format. They share a reader, which is costly to compile and has large caches,
   * so each must be left between two records before another is used. Only this one is to be released.
   */
  another(): TextSource {
    return new TextSource(this.shared.document, this.options, this.shared)
  }

  /** The shared reader, turned to this file's place. */
  get reader(): Reader {
    const { bookmark, shared } = this
    if (shared.bookmark !== bookmark) shared.turnTo(bookmark)
    return shared
  }

  /** For a source that has paused: whether it stands at a record of `block`, and not at a fault that lies in none. */
  get isAtRecord(): boolean {
    return this.block !== undefined
  }

  /** Starts on a file, at its top or where an earlier reading stood. The next chunk is from that offset on. */
  open(name: string, { frame, place }: Position = startPosition()): void {
    this.framer.reset(frame)
    this.reader.reset(name, place)
    this.block = this.fault = this.lastPreamble = this.sharedExtra = undefined
    this.file++
    this.isOpen = true
    this.retryAt = 0
  }

  /** Leaves one file for another, and counts only the lines that are read from here on. */
  switchTo(name: string, position: Position, file: number): void {
    const { lines } = this
    this.open(name, position)
    this.closedLines += lines - this.lines
    this.file = file
  }

  /** Gives, as a bad line, some bytes that it is not to parse. */
  refuse(found: Diagnostic, bytes: Uint8Array): void {
    const kept = this.keepRejects ? { bytes, preamble: this.preamble } : { bytes: NO_BYTES }
    this.pieces = (function* () {
      yield { diagnostic: found, isFatal: false, ...kept }
    })()
  }

  /** At a shut gate, between two records: passes over what it is fed up to a later position in the same file. */
  skipTo(position: Position): void {
    this.landing = position
    this.skip(0)
  }

  get isSkipping(): boolean {
    return this.landing !== undefined
  }

  /** Takes the unfinished last line as it stands, and leaves the file open. */
  endLine(): void {
    this.pieces = this.takeUnfinished()
  }

  /** Ends the file: takes its unfinished last line, and checks that nothing is lacking. */
  close(): void {
    // No bytes at all are an empty input, which may lack its count.
    if (this.name === "") this.open("<input>")
    this.pieces = this.takeLast()
  }

  /** Lets a later run have the compiled reader. Nothing may be asked of this source afterwards. */
  release(): void {
    leaveReader(this.reader)
  }

  get name(): string {
    return this.reader.source
  }

  get line(): number {
    return this.reader.place.line
  }

  get lastLine(): number {
    return this.line + (this.block ? this.reader.cells.breaks : 0)
  }

  get lines(): number {
    return this.closedLines + (this.isOpen ? this.line - 1 : 0)
  }

  get position(): Position {
    return { place: { ...this.reader.place }, frame: this.framer.frameAt(this.block && this.reader.position) }
  }

  get text(): RecordText {
    const { cells, place, position, source } = this.reader
    const copy = { name: source, bytes: this.block!.text.bytes }
    return { copy, start: position, end: cells.end, line: place.line, extra: this.extra }
  }

  get extra(): Extra {
    const { keepRejects } = this
    const { cells, place } = this.reader
    const { header, section, settled } = place
    let kept = this.sharedExtra
    if (kept === undefined || kept.header !== header || kept.settled !== settled || kept.section !== section) {
      const text = JSON.stringify({ header, section, settled, counts: place.counts })
      const [preamble, bytes] = keepRejects ? [this.preamble, undefined] : [undefined, NO_BYTES]
      kept = this.sharedExtra = { header, section, settled, extra: { place: text, preamble, bytes, item: undefined } }
    }
    if (cells.item === undefined && (!keepRejects || this.framer.encoding.name === "utf-8")) return kept.extra
    const item = cells.item && { start: cells.item.start, end: cells.item.end, column: place.array?.column ?? 0 }
    return { ...kept.extra, item, bytes: keepRejects ? this.record() : NO_BYTES }
  }

  excerpt(): Excerpt | undefined {
    return this.block && this.reader.excerpt(this.block)
  }

  badLine(detail?: Detail): BadLine {
    if (this.fault !== undefined) return this.fault
    const { reader } = this
    const block = this.block!
    const diagnostic = reader.locate(block, detail ? reader.wholeRecord(block, detail) : reader.cells.problem!)
    const isFatal = !detail && reader.atVitalLine
    return this.keepRejects
      ? { diagnostic, isFatal, bytes: this.record(), preamble: this.preamble }
      : { diagnostic, isFatal, bytes: NO_BYTES }
  }

  /** What the current record needs before it in a rejects file. */
  get preamble(): Preamble<Uint8Array> | undefined {
    const { document, place } = this.reader
    if (this.lastPreamble === undefined || this.lastPreamble.header !== place.header) {
      const own = document[0]!.syntax.preamble?.(place.header)
      // The mark that outranked the label must do so again when the rejects are read.
      const isMarked = this.framer.frame.encoding !== undefined
      const text = isMarked ? { key: "", later: "", ...own, first: `\ufeff${own?.first ?? ""}` } : own
      this.lastPreamble = { header: place.header, bytes: text && encodePreamble(text, this.framer.encoding) }
    }
    return this.lastPreamble.bytes
  }

  /** A copy of the current record, as its file has it. It ends in an LF, so that chunking cannot show after a CR. */
  record(): Uint8Array {
    const { encoding } = this.framer
    const { cells, position } = this.reader
    const line = this.framer.original(position, afterBreak(this.block!.text.bytes, cells.end, this.block!.end))
    if (cells.item !== undefined)
      return bareItem(line, encoding, cells.item.start - position, cells.end - cells.item.end)
    const isEnded = line.length % encoding.unit === 0 && encoding.unitAt(line, line.length - encoding.unit) === LF
    return isEnded ? Buffer.from(line) : Buffer.concat([line, encoding.newline])
  }

  private *nextFile({ isText, source }: Start): Pieces {
    yield* this.takeLast()
    const { frame, place } = startPosition()
    this.open(source, { place, frame: isText ? { ...frame, encoding: "utf-8" } : frame })
  }

  /** Gives how many of `most` bytes it has passed over. */
  private skip(most: number): number {
    const { frame, place } = this.landing!
    const count = Math.min(most, frame.offset - this.framer.frame.offset)
    if ((this.framer.frame.offset += count) < frame.offset) return count
    this.framer.reset(frame)
    this.reader.reset(this.name, place)
    this.landing = undefined
    return count
  }

  private *takeUnfinished(): Pieces {
    if (this.framer.frame.discarding) yield* this.discard(true)
    yield this.framer.block("to the end")
  }

  private *takeLast(): Pieces {
    if (!this.isOpen) return
    if (this.landing) throw new Error(`${this.name} became shorter while it was being read`)
    yield* this.takeUnfinished()
    const lacking = this.reader.lacking()
    if (lacking) yield this.faultHere(lacking)
    this.linesByFile.push({ name: this.name, lines: this.line - 1 })
    this.closedLines = this.lines
    this.isOpen = false
  }

  private *refuseLongLine(): Pieces {
    const limit = this.framer.maxLineBytes
    const detail: Detail = { _tag: "LineTooLong", message: `this line is longer than ${limit} bytes`, limit }
    const excerpt = excerptAt(this.framer.glimpse(Math.min(limit, 64)), 0, 0, 0)
    const fault = this.faultHere(detail, excerpt, "raise the limit with `maxLineBytes`")
    // In an array, there is no telling where the next item starts.
    yield this.framer.encoding.cutsAtCommas ? { ...fault, isFatal: true } : fault
    this.reader.countRecord()
    yield* this.discard(false)
  }

  private *discard(atEnd: boolean): Pieces {
    const kept: Array<Uint8Array> = []
    this.framer.discard((bytes) => this.keepRejects && kept.push(Buffer.from(bytes)), atEnd)
    if (!this.framer.frame.discarding) this.reader.place.line++
    if (kept.length > 0)
      yield { diagnostic: undefined, isFatal: false, bytes: Buffer.concat(kept), preamble: this.preamble }
  }

  private faultHere(detail: Detail, excerpt?: Excerpt, hint?: string): BadLine {
    const found = diagnostic(detail, this.name, this.line, 1 + (this.reader.place.array?.column ?? 0), excerpt, hint)
    return { diagnostic: found, isFatal: this.reader.atVitalLine, bytes: NO_BYTES }
  }
}
