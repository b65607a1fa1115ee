import { MINUS, ZERO } from "./bytes.ts"

const INITIAL_CAPACITY = 4096
const LARGEST_KEPT = 4 << 20

/** A growing buffer that outputs are printed into, without a string in between. */
export class ByteWriter {
  bytes: Buffer = Buffer.allocUnsafeSlow(INITIAL_CAPACITY)
  length = 0

  byte(byte: number): void {
    this.reserve(1)
    this.bytes[this.length++] = byte
  }

  repeat(byte: number, count: number): void {
    const bytes = this.reserve(count)
    for (let at = this.length, end = (this.length += count); at < end; at++) bytes[at] = byte
  }

  raw(source: Uint8Array): void {
    const count = source.length
    const bytes = this.reserve(count)
    const { length } = this
    if (count > 16) bytes.set(source, length)
    else for (let i = 0; i < count; i++) bytes[length + i] = source[i]!
    this.length = length + count
  }

  text(text: string): void {
    const count = text.length
    this.reserve(count * 3)
    const { bytes, length } = this
    // For short ASCII this beats the call into Node's encoder.
    if (count <= 40) {
      let seen = 0
      for (let i = 0; i < count; i++) seen |= bytes[length + i] = text.charCodeAt(i)
      if (seen < 0x80) {
        this.length = length + count
        return
      }
    }
    this.length = length + bytes.write(text, length)
  }

  /** Writes a safe integer. */
  int(value: number): void {
    if (value < 0) this.byte(MINUS)
    const size = Math.abs(value)
    if (size < 1e9) return this.digits(size, digitCount(size))
    const high = Math.floor(size / 1e9)
    this.digits(high, digitCount(high))
    this.digits(size - high * 1e9, 9)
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
    return Buffer.from(this.lend())
  }

  /** As `take`, without the copy: the bytes are valid only until the next write. */
  lend(): Buffer {
    const lent = this.bytes.subarray(0, this.length)
    if (this.bytes.length > LARGEST_KEPT) this.bytes = Buffer.allocUnsafeSlow(INITIAL_CAPACITY)
    this.length = 0
    return lent
  }

  /** The buffer, with room for `count` bytes after `length`. */
  reserve(count: number): Buffer {
    if (this.length + count > this.bytes.length) this.grow(count)
    return this.bytes
  }

  private grow(count: number): void {
    const larger = Buffer.allocUnsafeSlow(Math.max(this.length + count, this.bytes.length * 2))
    this.bytes.copy(larger, 0, 0, this.length)
    this.bytes = larger
  }
}

export const digitCount = (value: number): number => {
  let count = 1
  for (let limit = 10; value >= limit; limit *= 10) count++
  return count
}

export type Write<A = any> = (out: ByteWriter, value: A) => void

const scratch = new ByteWriter()

export const writeToString = <A>(write: Write<A>, value: A): string => {
  const start = scratch.length
  try {
    write(scratch, value)
    return scratch.bytes.toString(undefined, start, scratch.length)
  } finally {
    scratch.length = start
  }
}
