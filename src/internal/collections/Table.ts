/**
 * A mutable hash table, for a collection that nothing asks for its order. Not a `Map`, which compares tuples by
 * identity, ends at 2^24 entries, and can be shared only by copying it whole.
 *
 *     pages   [key, value, key, value, ...]; a free entry has no key, and the next free entry as its value
 */
import { hashOf, sameKey } from "./hash.ts"
import { HashIndex } from "./HashIndex.ts"
import type { Recorder } from "./inPlace.ts"
import { adopt } from "./natural.ts"
import { absent } from "./tree.ts"

export type Pages = ReadonlyArray<ReadonlyArray<unknown>>

/** An entry is known by the offset of its key in all pages together. */
const PAGE_BITS = 13
const PAGE = 1 << PAGE_BITS

export const keyOf = (pages: Pages, entry: number): any => pages[entry >> PAGE_BITS]![entry & (PAGE - 1)]
export const valueOf = (pages: Pages, entry: number): unknown => pages[entry >> PAGE_BITS]![(entry & (PAGE - 1)) + 1]

/** The `size` entries that are in use. */
export function entriesOf(pages: Pages, size: number): Int32Array {
  const entries = new Int32Array(size)
  for (let entry = 0, count = 0; count < size; entry += 2)
    if (keyOf(pages, entry) !== undefined) entries[count++] = entry
  return entries
}

export class Table extends HashIndex {
  private readonly pages: Array<Array<unknown>> = []
  /** Whether each page is the table's alone. */
  private readonly owned: Array<boolean> = []
  private end = 0
  private free = -1
  /** Where the last lookup ended. A write often follows for the same key, and need not hash it again. */
  private recent = 0

  get(key: unknown): unknown {
    const entry = this.entryAt((this.recent = this.slotOf(key, hashOf(key))))
    return entry < 0 ? absent : valueOf(this.pages, entry)
  }

  /** Gives `key` the `value`, which may be `absent`. */
  put(key: unknown, value: unknown, log: Recorder): void {
    let slot = this.recent
    let entry = this.entryAt(slot)
    if (entry < 0 || !sameKey(key, this.keyAt(entry))) {
      const hash = hashOf(key)
      entry = this.entryAt((slot = this.slotOf(key, hash)))
      if (entry < 0) {
        if (value === absent) return
        this.insert(slot, hash, (key = adopt(key)), value)
        return log.record(key, absent)
      }
    }
    const page = this.writable(entry)
    const at = entry & (PAGE - 1)
    if (Object.is(page[at + 1], value)) return
    log.record(page[at], page[at + 1])
    if (value !== absent) page[at + 1] = value
    else {
      page[at] = undefined
      page[at + 1] = this.free
      this.free = entry
      this.vacate(slot)
    }
  }

  /** Takes a key that is not there, in its stored form. */
  add(key: unknown, value: unknown): void {
    const hash = hashOf(key)
    this.insert(this.slotOf(key, hash), hash, key, value)
  }

  /** The entries as they are now. A page is copied before it is next written to. */
  share(): Pages {
    this.owned.fill(false)
    return this.pages.slice()
  }

  /** The table, or a smaller one if most of its entries are free. */
  compacted(): Table {
    if (this.end <= this.size * 8) return this
    const table = new Table(this.size)
    for (const entry of entriesOf(this.pages, this.size))
      table.add(keyOf(this.pages, entry), valueOf(this.pages, entry))
    return table
  }

  protected keyAt(entry: number): unknown {
    return keyOf(this.pages, entry)
  }

  private writable(entry: number): Array<unknown> {
    const number = entry >> PAGE_BITS
    if (number < this.pages.length && this.owned[number] === true) return this.pages[number]!
    this.owned[number] = true
    // The first page grows as it is filled, since most tables are small.
    return (this.pages[number] = this.pages[number]?.slice() ?? new Array(number === 0 ? 2 : PAGE).fill(undefined))
  }

  private insert(slot: number, hash: number, key: unknown, value: unknown): void {
    const entry = this.free < 0 ? this.end : this.free
    const page = this.writable(entry)
    const at = entry & (PAGE - 1)
    if (this.free < 0) this.end += 2
    else this.free = page[at + 1] as number
    page[at] = key
    page[at + 1] = value
    this.occupy(slot, hash, entry)
  }
}
