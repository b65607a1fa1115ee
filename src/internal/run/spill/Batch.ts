import { ByteWriter } from "../../text/ByteWriter.ts"
import type { Slice } from "./Slice.ts"

/** A row starts with where its key ends and where its value does, or `REMOVED`. */
const HEADER = 8
const REMOVED = -1
/** The order only keeps the writes to one page together, so it need not be exact. */
const CLOSE_ENOUGH = 24
const DEEPEST = 256

/** Rows that wait to be written. Call `key`, write one to `out`, and then call `remove`, or `value` and later `put`. */
export class Batch {
  readonly out = new ByteWriter()
  private readonly room: number
  private start = 0
  private count = 0

  constructor(room: number) {
    this.room = room
    // With enough to spare for the last row, as a rule, since the buffer would double.
    this.out.reserve(room + (room >> 4))
  }

  get isFull(): boolean {
    return this.start >= this.room
  }

  /** A row that was begun and not ended is dropped. */
  key(): ByteWriter {
    this.out.length = this.start
    this.out.reserve(HEADER)
    this.out.length += HEADER
    return this.out
  }

  value(): ByteWriter {
    this.out.view.setInt32(this.start, this.out.length, true)
    return this.out
  }

  put(): void {
    this.end(this.out.length)
  }

  remove(): void {
    this.value()
    this.end(REMOVED)
  }

  /** Empties it, in order of key. The slices are valid until the next row. */
  *take(): Generator<readonly [key: Slice, value: Slice | undefined], void> {
    const { bytes, view } = this.out
    const rows = new Int32Array(this.count)
    for (let row = 0, at = 0; row < rows.length; row++) {
      rows[row] = at
      at = Math.max(view.getInt32(at, true), view.getInt32(at + 4, true))
    }
    this.start = this.count = 0
    sort(rows, bytes)
    const key: Slice = { bytes, start: 0, end: 0 }
    const value: Slice = { bytes, start: 0, end: 0 }
    const [put, removal] = [[key, value] as const, [key, undefined] as const]
    for (const at of rows) {
      key.start = at + HEADER
      key.end = value.start = view.getInt32(at, true)
      value.end = view.getInt32(at + 4, true)
      yield value.end === REMOVED ? removal : put
    }
  }

  private end(mark: number): void {
    this.out.view.setInt32(this.start + 4, mark, true)
    this.start = this.out.length
    this.count++
  }
}

/** By radix. Keys differ before either ends, so their lengths do not matter. */
const sort = (rows: Int32Array, bytes: Uint8Array): void => {
  const [sorted, digits, starts] = [new Int32Array(rows.length), new Uint8Array(rows.length), new Int32Array(256)]
  const divergence = (from: number, to: number, agreed: number): number => {
    const first = rows[from]!
    let limit = DEEPEST
    for (let i = from + 1; i < to && limit > agreed; i++) {
      const row = rows[i]!
      let at = agreed
      while (at < limit && bytes[row + at] === bytes[first + at]) at++
      limit = at
    }
    return limit
  }
  const within = (from: number, to: number, agreed: number): void => {
    if (to - from <= CLOSE_ENOUGH || agreed > DEEPEST) return
    const depth = divergence(from, to, agreed)
    starts.fill(0)
    for (let i = from; i < to; i++) starts[(digits[i] = bytes[rows[i]! + depth]!)]!++
    const bounds = [from]
    for (let digit = 0, at = from; digit < 256; digit++) {
      const count = starts[digit]!
      starts[digit] = at
      if (count > 0) bounds.push((at += count))
    }
    for (let i = from; i < to; i++) sorted[starts[digits[i]!]!++] = rows[i]!
    for (let i = from; i < to; i++) rows[i] = sorted[i]!
    for (let i = 1; i < bounds.length; i++) within(bounds[i - 1]!, bounds[i]!, depth + 1)
  }
  within(0, rows.length, HEADER)
}
