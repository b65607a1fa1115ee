/**
 * Some records of one partition, as plain data. They travel as text and are parsed again where they arrive, which costs
 * less than copying their actions would, and works for actions of any kind.
 */
import type { Document } from "../../format/document.ts"
import type { Extra, RecordText } from "../../read/RecordSource.ts"
import { LARGEST_MAX_LINE_BYTES, TextSource } from "../../read/TextSource.ts"
import { COMMA, CR, LF, NO_BYTES } from "../../text/bytes.ts"
import { ByteWriter } from "../../text/ByteWriter.ts"
import type { Arena } from "./Arena.ts"

/** What records of one file have in common. */
interface Context extends Pick<Extra, "place" | "preamble"> {
  readonly input: number
  readonly name: string
}

export interface Records {
  readonly count: number
  /** A row of `WIDTH` numbers for each record. */
  readonly table: Float64Array
  readonly contexts: ReadonlyArray<Context>
  /** UTF-8, with a line break after each record. */
  readonly bytes: Uint8Array
  /** By row, for items of a JSON array: the start, the end and the column of each. */
  readonly items: ReadonlyArray<number | undefined>
  /** What a rejects file is to have, where that is not the text itself. Undefined if there is no such file. */
  readonly originals: Uint8Array | undefined
  /** Of a timed machine: the clock at each record of any partition, by its ordinal. */
  readonly clocks: Float64Array | undefined
}

/** A record's ordinal among those of all partitions, its line and context, and the index after its text and original. */
const [ORDINAL, LINE, CONTEXT, END, ORIGINAL_END, WIDTH] = [0, 1, 2, 3, 4, 5]

export const ordinalOf = ({ table }: Records, row: number): number => table[row * WIDTH + ORDINAL]!
export const lineOf = ({ table }: Records, row: number): number => table[row * WIDTH + LINE]!
export const contextOf = ({ contexts, table }: Records, row: number): Context =>
  contexts[table[row * WIDTH + CONTEXT]!]!

const endOf = ({ table }: Records, row: number, column = END): number => (row < 0 ? 0 : table[row * WIDTH + column]!)

const asBuffer = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)

/** One record again, for a report. */
export const textOf = (records: Records, row: number): RecordText => {
  const { bytes, items, originals } = records
  const { name, place, preamble } = contextOf(records, row)
  const [start, after] = [endOf(records, row - 1), endOf(records, row)]
  const [from, to, column] = items.slice(row * 3, row * 3 + 3)
  const original = originals?.subarray(endOf(records, row - 1, ORIGINAL_END), endOf(records, row, ORIGINAL_END))
  return {
    copy: { name, bytes: asBuffer(bytes) },
    start,
    end: after - (bytes[after - 2] === CR ? 2 : 1),
    line: lineOf(records, row),
    extra: {
      place,
      preamble,
      bytes: original === undefined ? NO_BYTES : original.length > 0 ? original : undefined,
      item: from === undefined ? undefined : { start: from, end: to!, column: column! }
    }
  }
}

const copyOf: Arena["copy"] = (array) => (array instanceof Float64Array ? array.slice() : Buffer.from(array)) as never

export class RecordsWriter {
  count = 0
  readonly bytes = new ByteWriter()
  private readonly originals: ByteWriter | undefined
  private table = new Float64Array(64 * WIDTH)
  private items: Array<number> = []
  private contexts: Array<Context> = []
  private readonly latest = new Map<string, number>()
  private context = 0
  private from: Buffer | undefined = undefined
  private view: DataView | undefined = undefined

  constructor(keepRejects: boolean) {
    this.originals = keepRejects ? new ByteWriter() : undefined
  }

  add(ordinal: number, input: number, { copy, end, extra, line, start }: RecordText): void {
    const { bytes, originals } = this
    const { item } = extra
    const at = this.count++ * WIDTH
    if (at === this.table.length) this.grow()
    if (item !== undefined) {
      const [index, shift] = [(this.count - 1) * 3, bytes.length - start]
      this.items[index] = item.start + shift
      this.items[index + 1] = item.end + shift
      this.items[index + 2] = item.column
    }
    this.append(copy.bytes, start, end + 1)
    if (copy.bytes[end] === CR) bytes.byte(LF)
    if (originals !== undefined && extra.bytes !== undefined) originals.raw(extra.bytes)
    if (!this.isIn(this.context, input, copy.name, extra)) this.turnTo(input, copy.name, extra)
    const { table } = this
    table[at + ORDINAL] = ordinal
    table[at + LINE] = line
    table[at + CONTEXT] = this.context
    table[at + END] = bytes.length
    table[at + ORIGINAL_END] = originals === undefined ? 0 : originals.length
  }

  /** `keep` copies an array to wherever the records are to stay. */
  take(clocks?: Float64Array, keep: Arena["copy"] = copyOf): Records {
    const { contexts, count, items } = this
    const table = keep(this.table.subarray(0, count * WIDTH))
    this.count = 0
    this.contexts = []
    this.items = []
    this.latest.clear()
    return {
      count,
      table,
      contexts,
      items,
      clocks,
      bytes: keep<Uint8Array>(this.bytes.lend()),
      originals: this.originals?.take()
    }
  }

  /** Four bytes at a time, once the same buffer comes twice: a line is too short for a call to `set` to pay. */
  private append(from: Buffer, start: number, end: number): void {
    const { bytes } = this
    if (from !== this.from) {
      this.from = from
      this.view = undefined
      return bytes.raw(from, start, end)
    }
    const source = (this.view ??= new DataView(from.buffer, from.byteOffset, from.length))
    const out = bytes.reserve(end - start)
    const { view } = bytes
    let at = start
    let to = bytes.length
    for (; at + 4 <= end; at += 4, to += 4) view.setInt32(to, source.getInt32(at, true), true)
    while (at < end) out[to++] = from[at++]!
    bytes.length = to
  }

  private isIn(index: number, input: number, name: string, { place, preamble }: Extra): boolean {
    if (index >= this.contexts.length) return false
    const own = this.contexts[index]!
    return own.name === name && own.place === place && own.preamble === preamble && own.input === input
  }

  private turnTo(input: number, name: string, extra: Extra): void {
    this.context = this.latest.get(name) ?? this.contexts.length
    if (this.isIn(this.context, input, name, extra)) return
    this.context = this.contexts.push({ input, name, place: extra.place, preamble: extra.preamble }) - 1
    this.latest.set(name, this.context)
  }

  private grow(): void {
    const larger = new Float64Array(this.table.length * 2)
    larger.set(this.table)
    this.table = larger
  }
}

/** Below any lines that a format passes over at the top of a file. */
export const FAR_DOWN = 2 ** 29
const MOST_PLACES = 256

/** Turns records into their actions again. */
export class RecordsReader {
  private readonly sources: ReadonlyArray<TextSource>
  /** The same place is the same object, since a reader prepares for each header that it has not met. */
  private readonly places = new Map<string, any>()
  private readonly gathered = new ByteWriter()
  private actions: Array<unknown> = []
  private rows: ReadonlyArray<number> | undefined = undefined
  private next = 0

  constructor(documents: ReadonlyArray<Document>) {
    // Counts have been checked, and the records of one partition would not meet them.
    const uncounted = (document: Document): Document =>
      document.map(({ syntax }) => ({ syntax, repeat: "any", silent: false }))
    const options = { encoding: "utf-8", maxLineBytes: LARGEST_MAX_LINE_BYTES }
    this.sources = documents.map((document) => new TextSource(uncounted(document), options))
  }

  actionsOf(records: Records): Array<unknown> {
    const { bytes, contexts, count, items, table } = records
    this.actions = new Array(count)
    if (contexts.length === 1 && items.length === 0) {
      this.parse(contexts[0]!, bytes, undefined, count)
      return this.actions
    }
    // Merged files take turns at every record, and mostly read alike.
    const groups = new Map<string, Array<number>>()
    const rowsOf = contexts.map(({ input, place }) => {
      const key = `${input}${place}`
      return groups.get(key) ?? groups.set(key, []).get(key)!
    })
    for (let row = 0; row < count; row++) rowsOf[table[row * WIDTH + CONTEXT]!]!.push(row)
    const { gathered } = this
    for (const rows of groups.values()) {
      for (const row of rows) {
        gathered.raw(bytes, items[row * 3] ?? endOf(records, row - 1), items[row * 3 + 1] ?? endOf(records, row))
        if (items[row * 3] !== undefined) gathered.byte(COMMA)
      }
      this.parse(contextOf(records, rows[0]!), gathered.lend(), rows, rows.length)
    }
    return this.actions
  }

  private readonly accept = (action: unknown): boolean => {
    const { rows } = this
    this.actions[rows === undefined ? this.next++ : rows[this.next++]!] = action
    return true
  }

  private parse(context: Context, bytes: Uint8Array, rows: Array<number> | undefined, count: number): void {
    const { places } = this
    const source = this.sources[context.input]!
    if (places.size === MOST_PLACES) places.clear()
    if (!places.has(context.place)) places.set(context.place, JSON.parse(context.place))
    const array = source.framer.encoding.cutsAtCommas ? { column: 0, after: "comma" } : undefined
    const place = { ...places.get(context.place), line: FAR_DOWN, records: 0, array }
    source.open(context.name, { place, frame: { offset: 1, afterCR: false, discarding: false } })
    this.rows = rows
    this.next = 0
    source.feed(bytes)
    source.read(this.accept)
    source.endLine()
    source.read(this.accept)
    if (this.next !== count)
      throw new Error(`a record of ${context.name} does not read the same a second time: a field must be pure`)
  }
}
