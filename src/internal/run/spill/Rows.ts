/** A keyed machine's states on disk: one table by key, and one of the keys that have a deadline, by that and then key. */
import { ByteWriter } from "../../text/ByteWriter.ts"
import { type Disk, writeTable } from "./Disk.ts"
import { Filter } from "./Filter.ts"
import { readKey, readNumber, writeKey, writeNumber } from "./keyBytes.ts"
import { type Slice, sliceOf } from "./Slice.ts"
import type { StateCodec } from "./StateCodec.ts"

export interface Due {
  readonly key: unknown
  readonly deadline: number
}

export interface Row extends Due {
  readonly state: unknown
  readonly bytes: number
}

export class Rows {
  private readonly disk: Disk
  private readonly byKey: number
  /** Undefined for a machine without deadlines. */
  private readonly byDeadline: number | undefined
  private readonly codec: StateCodec
  private readonly filter: Filter
  private readonly sought = new ByteWriter()
  private readonly slice = sliceOf(this.sought.bytes)

  constructor(disk: Disk, stage: number, isTimed: boolean, codec: StateCodec, filterBytes: number) {
    this.disk = disk
    this.byKey = stage * 2
    this.byDeadline = isTimed ? stage * 2 + 1 : undefined
    this.codec = codec
    this.filter = new Filter(filterBytes)
  }

  get(key: unknown, hash: number): Row | undefined {
    if (!this.filter.mayHave(hash)) return undefined
    const { slice, sought } = this
    sought.length = 0
    writeKey(writeTable(sought, this.byKey), key)
    slice.bytes = sought.bytes
    slice.end = sought.length
    const value = this.disk.get(slice)
    return value && this.parse(key, value)
  }

  /** Takes effect by the next `flush`. `filed` is the deadline of the row that it replaces. Throws `Unsaveable`. */
  put(key: unknown, hash: number, state: unknown, deadline: number, filed: number): void {
    const { batch } = this.disk
    writeKey(writeTable(batch.key(), this.byKey), key)
    const out = batch.value()
    if (this.byDeadline !== undefined) writeNumber(out, deadline)
    this.codec.write(out, key, state)
    batch.put()
    this.filter.add(hash)
    this.refile(key, deadline, filed)
  }

  remove(key: unknown, filed: number): void {
    const { batch } = this.disk
    writeKey(writeTable(batch.key(), this.byKey), key)
    batch.remove()
    this.refile(key, Infinity, filed)
  }

  flush(): void {
    this.disk.flush()
  }

  /** In order of key: all, or only those with no deadline. */
  all(withDeadline: boolean): Generator<Row, void> {
    return this.disk.scan(this.byKey, (key, value) =>
      withDeadline || this.byDeadline === undefined || readNumber({ ...value }) === Infinity
        ? this.parse(readKey(key), value)
        : undefined
    )
  }

  *deadlines(): Generator<Due, void> {
    if (this.byDeadline === undefined) return
    yield* this.disk.scan(this.byDeadline, (bytes) => ({ deadline: readNumber(bytes), key: readKey(bytes) }))
  }

  private parse(key: unknown, value: Slice): Row {
    const deadline = this.byDeadline === undefined ? Infinity : readNumber(value)
    return { key, deadline, state: this.codec.read(value, key), bytes: value.end }
  }

  private refile(key: unknown, deadline: number, filed: number): void {
    const { batch } = this.disk
    if (deadline !== filed && filed !== Infinity) {
      this.beginDeadline(key, filed)
      batch.remove()
    }
    if (deadline !== filed && deadline !== Infinity) {
      this.beginDeadline(key, deadline)
      batch.value()
      batch.put()
    }
    if (batch.isFull) this.flush()
  }

  private beginDeadline(key: unknown, deadline: number): void {
    const out = writeTable(this.disk.batch.key(), this.byDeadline!)
    writeNumber(out, deadline)
    writeKey(out, key)
  }
}
