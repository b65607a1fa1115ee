/**
 * The one loop that every interface runs: frame, read, step, collect. It is synchronous and knows nothing of I/O.
 * Its generators yield a batch whenever a buffer is full and at the end of each chunk, and do no work until the
 * caller asks for the next: that is the backpressure. A run that stops yields what it has first, and then throws.
 */
import { toError } from "../diagnostic/errors.ts"
import { diagnostic, excerptAt } from "../diagnostic/locate.ts"
import { rejected } from "../diagnostic/problem.ts"
import type { Detail, Diagnostic, Tagged } from "../diagnostic/types.ts"
import type { Document } from "../format/document.ts"
import type { AnyMachine } from "../machine/types.ts"
import type { Place } from "../format/syntax/Syntax.ts"
import { afterBreak, LF } from "../text/bytes.ts"
import { ByteWriter } from "../text/ByteWriter.ts"
import { BATCH_BYTES, type Collector } from "./collector.ts"
import { Encoding } from "../read/encoding.ts"
import { Fold } from "./Fold.ts"
import { type CheckedBlock, type Frame, Framer } from "../read/Framer.ts"
import { checkHeap, thrownAt } from "./heap.ts"
import { Lookahead } from "./Lookahead.ts"
import { type Reader, startPlace } from "../read/Reader.ts"
import { leaveReader, takeReader } from "../read/spareReader.ts"
import { Start } from "../read/Start.ts"

const DEFAULT_MAX_LINE_BYTES = 64 << 20
/** A field must fit in one of V8's strings. */
export const LARGEST_MAX_LINE_BYTES = 256 << 20
/** Input is taken in blocks that stay in the cache. The heap is checked as often, and one may allocate 150 times this. */
const WINDOW = 32 << 10
const BATCH_DIAGNOSTICS = 512
/** An open record longer than this is read again only once the input behind it has grown by half. */
const RETRIED_EAGERLY = 1 << 20

export interface ReadOptions {
  /** A WHATWG label, such as `windows-1252` or `utf-16le`. The default is UTF-8. */
  readonly encoding?: string | undefined
  /** A longer line is refused without being held whole. The default is 64 MiB, and the most is 256 MiB. */
  readonly maxLineBytes?: number | undefined
}

export interface DriverOptions extends ReadOptions {
  readonly skip?: boolean
  readonly keepRejects?: boolean
  /** The machine looks at where the reader stands, so it must be stepped at each line in turn. */
  readonly inTurn?: boolean
  /** The keys that the machine does anything for, where that is not all. */
  readonly owns?: (key: unknown) => boolean
  /** Told of each action in its turn. */
  readonly onAction?: ((action: Tagged) => void) | undefined
}

export interface Batch<T> {
  readonly output: T
  /** The bad lines that were skipped, and their bytes. */
  readonly diagnostics: Array<Diagnostic>
  readonly rejects: Uint8Array
  /** Where each diagnostic's line starts in `rejects`. Bytes before the first are more of an earlier, over-long line. */
  readonly rejectStarts?: ReadonlyArray<number>
}

export type Batches<T> = Generator<Batch<T>, void>

export class Driver<T> {
  readonly fold: Fold
  readonly framer: Framer
  readonly reader: Reader
  private readonly collector: Collector<T>
  private readonly options: DriverOptions
  private readonly lookahead: Lookahead | undefined
  private readonly rejects = new ByteWriter()
  private diagnostics: Array<Diagnostic> = []
  private rejectStarts: Array<number> = []
  private isOpen = false
  private closedLines = 0
  private retryAt = 0
  private uncheckedBytes = 0

  constructor(document: Document, machine: AnyMachine, collector: Collector<T>, options: DriverOptions) {
    const { encoding = "utf-8", maxLineBytes = DEFAULT_MAX_LINE_BYTES } = options
    if (!Number.isInteger(maxLineBytes) || maxLineBytes < 1 || maxLineBytes > LARGEST_MAX_LINE_BYTES) {
      throw new RangeError(`maxLineBytes must be an integer from 1 to ${LARGEST_MAX_LINE_BYTES}`)
    }
    this.collector = collector
    this.options = options
    this.fold = new Fold(machine, collector)
    this.framer = new Framer(new Encoding(encoding), maxLineBytes)
    // Text that is converted to UTF-8 can grow threefold.
    const growth = this.framer.encoding.name === "utf-8" ? 1 : 3
    this.reader = takeReader(document, this.framer.encoding.name, maxLineBytes * growth)
    const { inTurn, owns, skip = false } = options
    this.lookahead = this.fold.table && !inTurn ? new Lookahead(this.reader, this.fold, machine, skip, owns) : undefined
  }

  /** Lines read so far, over all inputs. */
  get lines(): number {
    return this.closedLines + (this.isOpen ? this.reader.place.line - 1 : 0)
  }

  /** How many bytes it would like in the next chunk. */
  get appetite(): number {
    return this.lookahead?.pays(Infinity) ? this.lookahead.bytes : 0
  }

  /** Starts on an input, at its beginning or where an earlier reading of it stood. The state carries over. */
  open(
    source: string,
    place: Place = startPlace(),
    frame: Frame = { offset: 0, afterCR: false, discarding: false }
  ): void {
    this.framer.reset(frame)
    this.reader.reset(source, place)
    this.isOpen = true
    this.retryAt = 0
  }

  /** Takes a chunk of the open input, or the `Start` of the next. */
  *feed(chunk: Uint8Array): Batches<T> {
    if (chunk instanceof Start) {
      yield* this.close()
      return this.open(chunk.source)
    }
    if (!this.isOpen) this.open("<input>")
    yield* this.delivering(this.take(chunk))
  }

  /** Reads the unfinished last line as it stands, and leaves the input open. */
  *endLine(): Batches<T> {
    yield* this.delivering(this.takeUnfinished())
  }

  /** Ends the open input: reads its unfinished last line, and checks that nothing is lacking. */
  *close(): Batches<T> {
    if (this.isOpen) yield* this.delivering(this.takeLast())
  }

  /** Ends the last input and then the machine. */
  *finish(): Batches<T> {
    // An empty stream is an empty input, which may lack its count.
    if (this.reader.source === "") this.open("<input>")
    yield* this.close()
    yield* this.delivering(this.finishMachine())
  }

  /** Lets a later run have the compiled reader. Nothing may be asked of this driver afterwards. */
  retire(): void {
    leaveReader(this.reader)
  }

  private *delivering(work: Batches<T>): Batches<T> {
    try {
      yield* work
    } catch (error) {
      yield this.batch()
      throw error
    }
    yield this.batch()
  }

  private batch(): Batch<T> {
    const { diagnostics, rejectStarts } = this
    this.diagnostics = []
    this.rejectStarts = []
    return { output: this.collector.take(), diagnostics, rejects: this.rejects.take(), rejectStarts }
  }

  private get backedUp(): boolean {
    return this.diagnostics.length >= BATCH_DIAGNOSTICS || this.rejects.length >= BATCH_BYTES
  }

  private *take(chunk: Uint8Array): Batches<T> {
    const { framer } = this
    const lookahead = this.lookahead?.pays(chunk.length) ? this.lookahead : undefined
    for (let at = 0; at < chunk.length;) {
      at = framer.append(chunk, at, Math.max(WINDOW, lookahead?.bytes ?? 0))
      if (framer.frame.discarding) this.discard(false)
      if (framer.overLimit) {
        yield* this.readBlock(framer.block("final"))
        this.refuseLongLine()
      } else if (framer.ready > this.retryAt) yield* this.readBlock(framer.block("so far"))
      if (this.backedUp) yield this.batch()
    }
  }

  private *takeUnfinished(): Batches<T> {
    if (this.framer.frame.discarding) this.discard(true)
    yield* this.readBlock(this.framer.block("to the end"))
  }

  private *takeLast(): Batches<T> {
    const { reader } = this
    yield* this.takeUnfinished()
    const lacking = reader.lacking()
    if (lacking) this.report(this.atCurrentLine(lacking), reader.atVitalLine)
    this.closedLines = this.lines
    this.isOpen = false
  }

  private *readBlock(block: CheckedBlock): Batches<T> {
    const { framer, reader } = this
    reader.position = block.start
    try {
      if (this.lookahead?.pays(block.end)) this.lookahead.prepare(block)
      for (let goesOn = true; goesOn && reader.position < block.end; goesOn = !reader.cells.incomplete) {
        const from = reader.position
        const end = Math.min(block.end, from + WINDOW)
        while (!this.readRecords(block, end)) yield* this.makeRoom(block)
        if ((this.uncheckedBytes += reader.position - from) < WINDOW / 2) continue
        this.uncheckedBytes = 0
        checkHeap(reader.source, reader.place.line)
      }
    } finally {
      framer.consume(reader.position)
    }
    this.retryAt = framer.ready > RETRIED_EAGERLY ? framer.ready * 1.5 : 0
  }

  private *makeRoom(block: CheckedBlock): Batches<T> {
    const { fold, reader } = this
    if (fold.pending === undefined) return yield this.batch()
    // The reader stays at its line until that line's lazy outputs are all drawn.
    while (fold.pending !== undefined) {
      yield this.batch()
      this.guarded(block, () => fold.drain())
    }
    reader.advance(block)
  }

  /** The hot loop, over the records that start before `end`. False if it stopped for a buffer to be emptied. */
  private readRecords(block: CheckedBlock, end: number): boolean {
    const { collector, fold, lookahead, reader } = this
    const { onAction } = this.options
    const { cells } = reader
    while (reader.position < end) {
      let reason: Tagged | undefined
      try {
        const step = lookahead?.take()
        const action = step === undefined || onAction !== undefined ? reader.read(block) : undefined
        if (action !== undefined) onAction?.(action)
        if (step !== undefined) reason = fold.accept(step)
        else if (action !== undefined) reason = fold.apply(action)
      } catch (error) {
        throw this.threw(block, error)
      }
      if (fold.pending !== undefined) return false
      if (cells.incomplete) break
      const bad = reason !== undefined || cells.problem !== undefined
      if (bad) this.refuseRecord(block, reason)
      reader.advance(block)
      if (collector.full || (bad && this.backedUp)) return false
    }
    return true
  }

  private *finishMachine(): Batches<T> {
    const { fold } = this
    this.guarded(undefined, () => fold.finish())
    while (fold.pending !== undefined) {
      const reason = this.guarded(undefined, () => fold.drain())
      if (reason !== undefined) this.report(this.atCurrentLine(rejected(reason)), false)
      if (reason === undefined || this.backedUp) yield this.batch()
    }
  }

  private guarded<A>(block: CheckedBlock | undefined, usersCode: () => A): A {
    try {
      return usersCode()
    } catch (error) {
      throw this.threw(block, error)
    }
  }

  private threw(block: CheckedBlock | undefined, error: unknown): Error {
    const { cells, place, position, source } = this.reader
    if (block === undefined) return thrownAt(error, source)
    return thrownAt(error, source, place.line, excerptAt(block.text.bytes, position, position, cells.end))
  }

  private atCurrentLine(detail: Detail): Diagnostic {
    return diagnostic(detail, this.reader.source, this.reader.place.line, 1)
  }

  private report(found: Diagnostic, vital: boolean): void {
    if (vital || !this.options.skip) throw toError(found)
    this.diagnostics.push(found)
    this.rejectStarts.push(this.rejects.length)
  }

  private refuseRecord(block: CheckedBlock, reason: Tagged | undefined): void {
    const { framer, reader } = this
    const problem = reason === undefined ? reader.cells.problem! : reader.wholeRecord(block, rejected(reason))
    this.report(reader.locate(block, problem), reason === undefined && reader.atVitalLine)
    if (!this.options.keepRejects) return
    const { newline, unit } = framer.encoding
    const line = framer.original(reader.position, afterBreak(block.text.bytes, reader.cells.end, block.end))
    this.rejects.raw(line)
    // A CR gets its LF whether or not that has arrived yet, so chunking cannot show.
    if (line.length % unit !== 0 || framer.encoding.unitAt(line, line.length - unit) !== LF) this.rejects.raw(newline)
  }

  private refuseLongLine(): void {
    const { framer, reader } = this
    const limit = framer.maxLineBytes
    const detail: Detail = { _tag: "LineTooLong", message: `this line is longer than ${limit} bytes`, limit }
    const excerpt = excerptAt(framer.glimpse(Math.min(limit, 64)), 0, 0, 0)
    const hint = "raise the limit with --max-line-bytes"
    this.report(diagnostic(detail, reader.source, reader.place.line, 1, excerpt, hint), reader.atVitalLine)
    reader.countRecord()
    this.discard(false)
  }

  /** The line break that ends the over-long line is left, to be counted as a blank line's would be. */
  private discard(atEnd: boolean): void {
    this.framer.discard((bytes) => this.options.keepRejects && this.rejects.raw(bytes), atEnd)
  }
}
