import { isUtf8 } from "node:buffer"
import { getBOMEncoding } from "@exodus/bytes/encoding.js"
import type { Block } from "../format/syntax/Syntax.ts"
import { CR, isBreak, LF, SLACK } from "../text/bytes.ts"
import { Text } from "../text/Text.ts"
import { Encoding } from "./encoding.ts"

export interface CheckedBlock extends Block {
  /** Where its first line starts. */
  readonly start: number
  /** Whether all of it is valid text. If not, each record is checked singly. */
  readonly valid: boolean
  /** What it was converted from. */
  readonly encoding: string
}

/** Where framing stands between two records of one input. Plain data. */
export interface Frame {
  /** Bytes of the input that have been consumed. */
  offset: number
  /** The last of them was a CR, so an LF next is the rest of that line end. */
  afterCR: boolean
  /** They end inside a line that was too long, and is being passed over. */
  discarding: boolean
  /** The encoding that the file's byte-order mark names, where that is not the run's. */
  encoding?: string | undefined
}

const LONGEST_MARK = 3
const LONG_LINE = 1 << 20

/** Gathers chunks into blocks of whole lines of UTF-8, and knows which bytes of the input those came from. */
export class Framer {
  readonly frame: Frame = { offset: 0, afterCR: false, discarding: false, encoding: undefined }
  /** The run's encoding, and the current file's: its byte-order mark outranks the label. */
  readonly label: Encoding
  encoding: Encoding
  readonly maxLineBytes: number
  private raw = new Text(1024)
  private length = 0
  /** The index after the last line break. */
  private whole = 0
  /** The current block in UTF-8, where that is not `raw`; and a line start, and the end, in both. */
  private converted: Text | undefined
  private known = { converted: 0, raw: 0, end: 0, rawEnd: 0 }

  constructor(encoding: Encoding, maxLineBytes: number) {
    this.label = this.encoding = encoding
    this.maxLineBytes = maxLineBytes
  }

  reset(frame: Frame): void {
    Object.assign(this.frame, frame)
    this.length = this.whole = 0
    this.use(frame.encoding)
  }

  /** The encoding of a file that starts with these bytes. */
  encodingOf(head: Uint8Array): string {
    return getBOMEncoding(head) ?? this.label.name
  }

  /** Bytes held in whole lines. */
  get ready(): number {
    return this.whole
  }

  /** The offset of the next byte to be appended. */
  get taken(): number {
    return this.frame.offset + this.length
  }

  /** The unfinished line is over the limit. No whole line ever is, since `append` stops there. */
  get overLimit(): boolean {
    return this.aligned - this.whole > this.maxLineBytes
  }

  private get aligned(): number {
    return this.length - (this.length % this.encoding.unit)
  }

  /** Takes up to `most` bytes of `chunk` from `start` on, and gives the index after what it took. */
  append(chunk: Uint8Array, start: number, most: number): number {
    const mayBeMarked = this.frame.offset === 0 && this.length < LONGEST_MARK
    const room = this.maxLineBytes + this.encoding.unit - (this.length - this.whole)
    const end = Math.min(chunk.length, start + Math.min(room, mayBeMarked ? 1 : most))
    const searched = this.aligned
    const needed = this.length + end - start + 1
    if (needed + SLACK > this.raw.bytes.length) {
      // Untouched pages cost nothing, so a long line gets all the room that it may need, and is not copied again.
      const larger = new Text(needed + (this.length - this.whole > LONG_LINE ? room : Math.min(needed * 3, room)))
      this.raw.bytes.copy(larger.bytes, 0, 0, this.length)
      this.raw = larger
    }
    this.raw.bytes.set(chunk.subarray(start, end), this.length)
    this.length += end - start
    if (mayBeMarked) this.use(getBOMEncoding(this.raw.bytes.subarray(0, this.length)) ?? this.frame.encoding)
    const { encoding } = this
    let at = this.aligned
    while (at > searched && !encoding.isBreakAt(this.raw.bytes, at - encoding.unit)) at -= encoding.unit
    if (at > searched) this.whole = at
    return end
  }

  /** The whole lines held; or, at the end of the input, everything, with a line break added. */
  block(extent: "so far" | "final" | "to the end"): CheckedBlock {
    let text = this.raw
    let end = extent === "to the end" ? this.length : this.whole
    if (this.encoding.name !== "utf-8") {
      const utf8 = this.encoding.toUtf8(text.bytes.subarray(0, end))
      if (this.converted === undefined || this.converted.bytes.length <= utf8.length + SLACK) {
        this.converted = new Text(utf8.length * 2 + 1)
      }
      text = this.converted
      this.known = { converted: 0, raw: 0, end: utf8.length, rawEnd: end }
      end = utf8.copy(text.bytes)
    }
    const { bytes } = text
    if (extent === "to the end" && end > 0 && !isBreak(bytes[end - 1]!)) bytes[end++] = LF
    const start = this.frame.afterCR && end > 0 && bytes[0] === LF ? 1 : 0
    return {
      text,
      end,
      final: extent !== "so far",
      start,
      valid: isUtf8(bytes.subarray(0, end)),
      encoding: this.encoding.name
    }
  }

  /** The input's own bytes for the lines of the block from `start` up to `end`. */
  original(start: number, end: number): Buffer {
    const from = this.rawIndex(start)
    const { converted, raw } = this.known
    const to = this.rawIndex(end)
    // The same lines may be asked for again.
    this.known.converted = converted
    this.known.raw = raw
    return this.raw.bytes.subarray(from, to)
  }

  /** Where framing would stand if the block's lines before `position` were consumed. */
  frameAt(position: number | undefined): Frame {
    return this.frameAfter(position === undefined ? 0 : this.rawIndex(position))
  }

  /** Lets go of the block's lines before `position`. */
  consume(position: number): void {
    this.drop(this.rawIndex(position))
  }

  /** Lets go of what is held of an over-long line, with its line break, and gives those bytes to `keep`. */
  discard(keep: (bytes: Buffer) => void, atEnd: boolean): void {
    const end =
      this.whole > 0 ? this.encoding.nextBreak(this.raw.bytes, 0, this.whole) : atEnd ? this.length : this.aligned
    this.frame.discarding = this.whole === 0 && !atEnd
    const endsInCR = this.whole > 0 && this.encoding.unitAt(this.raw.bytes, end) === CR
    keep(this.raw.bytes.subarray(0, endsInCR ? end + this.encoding.unit : end))
    if (!this.frame.discarding) keep(this.encoding.newline)
    this.drop(this.whole > 0 ? end + this.encoding.unit : end)
  }

  /** The start of the over-long line, as UTF-8 with a line break after it. */
  glimpse(length: number): Buffer {
    const head = this.raw.bytes.subarray(this.whole, Math.min(this.aligned, this.whole + length * 4))
    return Buffer.concat([this.encoding.toUtf8(head), Uint8Array.of(LF)])
  }

  private use(name = this.label.name): void {
    const { frame, label } = this
    frame.encoding = name === label.name ? undefined : name
    if (name !== this.encoding.name)
      this.encoding = name === label.name ? label : new Encoding(name, label.cutsAtCommas)
    this.converted = undefined
  }

  private frameAfter(count: number): Frame {
    const { encoding, frame } = this
    if (count === 0) return { ...frame }
    const afterCR = count % encoding.unit === 0 && encoding.unitAt(this.raw.bytes, count - encoding.unit) === CR
    return { ...frame, offset: frame.offset + count, afterCR }
  }

  private drop(count: number): void {
    Object.assign(this.frame, this.frameAfter(count))
    this.raw.bytes.copyWithin(0, count, this.length)
    this.length -= count
    this.whole = Math.max(0, this.whole - count)
  }

  /** Both forms have the same line breaks, so the nth of one is the nth of the other. Positions only move on. */
  private rawIndex(position: number): number {
    const { converted, encoding, known } = this
    if (converted === undefined) return Math.min(position, this.length)
    if (position === known.end) return known.rawEnd
    for (; known.converted < position; known.converted++) {
      if (!encoding.isBreak(converted.bytes[known.converted]!)) continue
      known.raw = Math.min(encoding.nextBreak(this.raw.bytes, known.raw, this.length) + encoding.unit, this.length)
    }
    return known.raw
  }
}
