/** A file in memory, as lines that each have a role, so that any choice of its records can be written as a valid file. */
import { getBOMEncoding } from "@exodus/bytes/encoding.js"
import { countsUsed, declaredEncoding, type Document, isOnlyLists } from "../../format/document.ts"
import { Encoding } from "../../read/encoding.ts"
import { type ReadOptions, TextSource } from "../../read/TextSource.ts"
import { CR, LF } from "../../text/bytes.ts"

/** A line that is no record, such as a blank one, a comment or a footer. It can go like any other. */
export const LOOSE = 0
export const RECORD = 1
/** More of the record above. */
export const CONTINUED = 2
/** Above the first record, as a title is. It goes only if it turns out not to be needed. */
export const HEADING = 3
/** A count, a header, or another line that the format always has. */
export const FIXED = 4

/** Further down, lines that a format ignores are not taken for a heading. */
const MOST_HEADINGS = 100

interface Count {
  readonly line: number
  readonly value: number
  /** Among the numbers of its line that have this value. */
  readonly rank: number
  /** How much less it is without one of the records that it counts. */
  readonly weight: number
}

const isDigit = (unit: number): boolean => unit >= 0x30 && unit <= 0x39

/** Calls `each` while the source stands at a record, whether good or malformed. */
const eachRecord = (source: TextSource, bytes: Uint8Array, each: (action: unknown) => void): void => {
  for (const fill of [() => source.feed(bytes), () => source.close()]) {
    fill()
    for (; source.read((action) => (each(action), true)) !== "dry"; source.advance()) {
      const { diagnostic, isFatal } = source.badLine()
      if (diagnostic !== undefined && diagnostic._tag !== "TooFewRecords") each(undefined)
      if (isFatal) return
    }
  }
}

/** Lines count from 0 here. */
export class FileLines {
  readonly length: number
  readonly roles: Uint8Array
  private readonly bytes: Buffer
  private readonly encoding: Encoding
  /** Where each line starts, and then the end. A byte-order mark lies before the first. */
  private readonly starts: Uint32Array
  private readonly counts: Array<Count> = []
  /** For each record, one more than the index of the count that includes it. */
  private readonly countedBy: Uint16Array
  /** For a JSON array: it is held as an item to a record, with no commas, and these are the lines that they had. */
  private readonly itemLines: Array<number> | undefined

  constructor(bytes: Buffer, document: Document, options: ReadOptions) {
    const marked = getBOMEncoding(bytes)
    const encoding = (this.encoding = new Encoding(marked ?? options.encoding ?? declaredEncoding(document) ?? "utf-8"))
    const mark = bytes.subarray(0, marked ? 4 - encoding.unit : 0)
    const items = document[0]!.syntax.items && this.itemsOf(bytes, mark, document, options)
    this.bytes = items?.bytes ?? bytes
    this.itemLines = items?.lines
    this.starts = this.split(mark.length)
    this.length = this.starts.length - 1
    this.roles = items ? Uint8Array.from(items.roles) : new Uint8Array(this.length)
    this.countedBy = new Uint16Array(this.length)
    if (!document[0]!.syntax.items) this.classify(document, options)
  }

  /** The number that a line had in the file. */
  numberOf(line: number): number {
    return this.itemLines?.[line] ?? line + 1
  }

  /** The file that has only these lines, which ascend. */
  render(kept: Uint32Array): Buffer {
    const { bytes, countedBy, counts, encoding, roles, starts } = this
    const lacking = counts.map(() => 0)
    for (let line = 0; counts.length > 0 && line < this.length; line++)
      if (countedBy[line]! > 0) lacking[countedBy[line]! - 1]!++
    for (const line of counts.length > 0 ? kept : []) if (countedBy[line]! > 0) lacking[countedBy[line]! - 1]!--
    const pieces: Array<Uint8Array> = [bytes.subarray(0, starts[0])]
    for (let at = 0; at < kept.length;) {
      const first = kept[at++]!
      if (this.itemLines && at > 2 && roles[first] === RECORD)
        pieces.push(pieces.pop()!.subarray(0, -encoding.unit), encoding.encode(",\n"))
      let end = first + 1
      if (roles[first] !== FIXED && !this.itemLines) for (; kept[at] === end && roles[end] !== FIXED; at++) end++
      const piece = bytes.subarray(starts[first], starts[end])
      pieces.push(roles[first] === FIXED ? this.recounted(piece, first, lacking) : piece)
    }
    return Buffer.concat(pieces)
  }

  private recounted(text: Buffer, line: number, lacking: ReadonlyArray<number>): Buffer {
    const { counts, encoding } = this
    if (!counts.some((count) => count.line === line)) return text
    const pieces: Array<Uint8Array> = []
    const seen = new Map<number, number>()
    let copied = 0
    for (let at = 0; at + encoding.unit <= text.length; at += encoding.unit) {
      const start = at
      let value = 0
      for (; at + encoding.unit <= text.length && isDigit(encoding.unitAt(text, at)); at += encoding.unit)
        value = value * 10 + encoding.unitAt(text, at) - 0x30
      if (at === start) continue
      const rank = seen.get(value) ?? 0
      seen.set(value, rank + 1)
      const index = counts.findIndex((count) => count.line === line && count.value === value && count.rank === rank)
      if (index < 0 || lacking[index] === 0) continue
      pieces.push(
        text.subarray(copied, start),
        encoding.encode(String(value - lacking[index]! * counts[index]!.weight))
      )
      copied = at
    }
    return Buffer.concat([...pieces, text.subarray(copied)])
  }

  private split(from: number): Uint32Array {
    const { bytes, encoding } = this
    const { unit } = encoding
    const starts = [from]
    const isPlain = unit === 1 && !bytes.includes(CR)
    for (let at = from; at < bytes.length; starts.push(Math.min(at, bytes.length))) {
      const end = isPlain ? bytes.indexOf(LF, at) : encoding.nextBreak(bytes, at, bytes.length)
      at = end < 0 ? bytes.length : end + unit
      if (at + unit <= bytes.length && encoding.unitAt(bytes, end) === CR && encoding.unitAt(bytes, at) === LF)
        at += unit
    }
    return Uint32Array.from(starts)
  }

  private classify(document: Document, options: ReadOptions): void {
    const { bytes, countedBy, counts, roles, starts } = this
    const source = new TextSource(document, options)
    const uses = document.flatMap((section) => countsUsed(section).map((name) => ({ name, section })))
    const fields = new Map<number, Record<string, unknown>>()
    const indexes = new Map<object, number>()
    let firstRecord: number | undefined

    eachRecord(source, bytes, (action) => {
      const line = source.line - 1
      firstRecord ??= line
      roles[line] = RECORD
      if (source.lastLine > source.line) roles.fill(CONTINUED, line + 1, source.lastLine)
      const { place } = source.reader
      const section = document[place.section]!
      const { repeat } = section
      if (repeat === "any") return
      if (repeat === "once" && action !== undefined) fields.set(line, action as Record<string, unknown>)
      const names = repeat !== "once" ? [repeat.by] : isOnlyLists(section) ? countsUsed(section) : []
      const count = names.length === 1 ? place.counts[names[0]!] : undefined
      if (place.records === (repeat === "once" ? 1 : count!.value)) return
      if (count !== undefined && !indexes.has(count)) {
        const name = names[0]!
        // `Format.counted` gives each section a count of its own, all by one name.
        const isShared =
          uses.filter((use) => use.name === name && !document[document.indexOf(use.section) - 1]!.silent).length >
          Number(!document[place.section - 1]!.silent)
        const values = Object.entries(fields.get(count.line - 1) ?? place.counts).map(([own, value]) => [
          own,
          (value as any)?.line === count.line ? (value as any).value : value
        ])
        const rank = values
          .slice(
            0,
            values.findIndex(([own]) => own === name)
          )
          .filter(([, value]) => value === count.value).length
        const weight = repeat === "once" ? count.value : 1
        indexes.set(count, isShared ? 0 : counts.push({ line: count.line - 1, value: count.value, rank, weight }))
      }
      countedBy[line] = count === undefined ? 0 : indexes.get(count)!
      if (countedBy[line] === 0) roles[line] = FIXED
    })
    const header = source.reader.place.header?.line
    if (header) roles[header - 1] = FIXED
    source.release()

    const hasDigit = (line: number): boolean => bytes.subarray(starts[line], starts[line + 1]).some(isDigit)
    const hasCounts = document.some(({ silent }) => silent)
    for (let line = 0; line < roles.length; line++) {
      if (roles[line] !== LOOSE) continue
      if (hasCounts && hasDigit(line)) roles[line] = FIXED
      else if (line < Math.min(firstRecord ?? Infinity, MOST_HEADINGS)) roles[line] = HEADING
    }
  }

  /** Undefined for an array that is broken, which is then just its lines. */
  private itemsOf(
    bytes: Buffer,
    mark: Buffer,
    document: Document,
    options: ReadOptions
  ): { bytes: Buffer; roles: Array<number>; lines: Array<number> } | undefined {
    const source = new TextSource(document, { ...options, keepRejects: true })
    const pieces = [mark, this.encoding.encode("[\n")]
    const [roles, lines] = [[FIXED], [1]]
    let isBroken = false
    eachRecord(source, bytes, (action) => {
      isBroken ||= action === undefined && (!source.isAtRecord || source.badLine().isFatal)
      if (isBroken) return
      const item = Buffer.from(source.record())
      const breaks = this.encoding
        .toUtf8(item)
        .toString("latin1")
        .match(/\r\n?|\n/g)!.length
      pieces.push(item)
      for (let at = 0; at < breaks; at++) {
        roles.push(at === 0 ? RECORD : CONTINUED)
        lines.push(source.lastLine - breaks + 1 + at)
      }
    })
    const last = source.lines
    source.release()
    if (isBroken) return undefined
    return {
      bytes: Buffer.concat([...pieces, this.encoding.encode("]\n")]),
      roles: [...roles, FIXED],
      lines: [...lines, last]
    }
  }
}
