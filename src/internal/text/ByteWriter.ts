import { MINUS, ZERO } from "./bytes.ts"
import { clip, escapeControls } from "./escape.ts"

const INITIAL_CAPACITY = 4096
const LARGEST_KEPT = 4 << 20
const LEAST_SPELLED = -1000

/** The characters of each short integer that has been printed, packed into a word. */
const spelled = new Int32Array(10_000 - LEAST_SPELLED)

export class Unprintable extends TypeError {}

/** A growing buffer that outputs are printed into, without a string in between. */
export class ByteWriter {
  bytes: Buffer = Buffer.allocUnsafeSlow(INITIAL_CAPACITY)
  /** The same bytes, for searching what has been written. */
  view: DataView = new DataView(this.bytes.buffer)
  length = 0
  /** How many cells have been changed so that a spreadsheet does not run them. */
  formulas = 0
  private readonly isStrict: boolean
  private spare: Buffer | undefined = undefined

  /** An output is strict. A report is not: it must be able to show any text. */
  constructor(mode?: "strict") {
    this.isStrict = mode === "strict"
  }

  byte(byte: number): void {
    this.reserve(1)
    this.bytes[this.length++] = byte
  }

  repeat(byte: number, count: number): void {
    const bytes = this.reserve(count)
    for (let at = this.length, end = (this.length += count); at < end; at++) bytes[at] = byte
  }

  raw(source: Uint8Array, start = 0, end = source.length): void {
    const count = end - start
    const bytes = this.reserve(count)
    const { length } = this
    // The call to `set` costs as much as copying a few bytes, and a subarray as much as a short line.
    if (count === source.length && count > 16) bytes.set(source, length)
    else if (count > 64) bytes.set(source.subarray(start, end), length)
    else for (let i = 0; i < count; i++) bytes[length + i] = source[start + i]!
    this.length = length + count
  }

  text(text: string): void {
    if (text === "") return
    const count = this.reserve(text.length * 3).write(text, this.length)
    if (count !== text.length) this.check(text)
    this.length += count
  }

  /** Half of a surrogate pair has no UTF-8 form. */
  check(text: string): void {
    if (!this.isStrict || text.isWellFormed()) return
    const shown = escapeControls(clip(JSON.stringify(text), 60))
    throw new Unprintable(`Cannot print ${shown}: it has a lone surrogate, which is half of a character`)
  }

  /** Writes a safe integer. */
  int(value: number): void {
    if (value > LEAST_SPELLED && value < 10_000) return this.short(value | 0)
    if (value < 0) this.byte(MINUS)
    const size = Math.abs(value)
    const high = Math.floor(size / 10_000)
    if (high > 0) this.int(high)
    this.digits(size - high * 10_000, 4)
  }

  /** Writes exactly `count` digits of a natural number below 2^31. */
  digits(value: number, count: number): void {
    this.reserve(count)
    const { bytes, length } = this
    let rest = value | 0
    for (let at = length + count - 1; at >= length; at--) {
      const tens = (rest / 10) | 0
      bytes[at] = ZERO + rest - tens * 10
      rest = tens
    }
    this.length = length + count
  }

  /** Hands over what has been written, and starts again. */
  take(): Buffer {
    const taken = Buffer.from(this.bytes.subarray(0, this.length))
    this.restart(this.bytes)
    return taken
  }

  /** As `take`, without the copy: two buffers take turns, so the bytes are valid until the next are lent. */
  lend(): Buffer {
    const lent = this.bytes.subarray(0, this.length)
    const { spare } = this
    this.spare = this.bytes
    this.restart(spare)
    return lent
  }

  /** The buffer, with room for `count` bytes after `length`. */
  reserve(count: number): Buffer {
    if (this.length + count > this.bytes.length) this.grow(count)
    return this.bytes
  }

  /** Up to four characters, with no branch on how many: outputs vary too much in length for one to be predicted. */
  private short(value: number): void {
    const word = (spelled[value - LEAST_SPELLED] ||= Buffer.from(String(value).padEnd(4, "\0")).readInt32LE())
    const bytes = this.reserve(4)
    const { length } = this
    bytes[length] = word
    bytes[length + 1] = word >> 8
    bytes[length + 2] = word >> 16
    bytes[length + 3] = word >> 24
    this.length = length + 4 - (Math.clz32(word) >> 3)
  }

  private restart(bytes: Buffer | undefined): void {
    this.use(bytes === undefined || bytes.length > LARGEST_KEPT ? Buffer.allocUnsafeSlow(INITIAL_CAPACITY) : bytes)
    this.length = 0
  }

  private grow(count: number): void {
    const larger = Buffer.allocUnsafeSlow(Math.max(this.length + count, this.bytes.length * 2))
    this.bytes.copy(larger, 0, 0, this.length)
    this.use(larger)
  }

  private use(bytes: Buffer): void {
    this.bytes = bytes
    this.view = new DataView(bytes.buffer)
  }
}

export type Write<A = any> = (out: ByteWriter, value: A) => void

const intoString =
  (scratch: ByteWriter) =>
  <A>(write: Write<A>, value: A): string => {
    const start = scratch.length
    try {
      write(scratch, value)
      return scratch.bytes.toString(undefined, start, scratch.length)
    } finally {
      scratch.length = start
    }
  }

export const writeToString = intoString(new ByteWriter())

/** As `writeToString`, for an output. */
export const printToString = intoString(new ByteWriter("strict"))
