import { Deadlines } from "../../execute/Deadlines.ts"
import { compareNatural } from "../../collections/natural.ts"
import { sameKey } from "../../collections/hash.ts"

const LEAST = 16

const copied = <A extends Int32Array | Uint8Array>(from: A, to: A): A => (to.set(from.subarray(0, to.length)), to)

/**
 * The keys that are in memory, each with a slot, the oldest first. It has its own hash table because a Map takes three
 * times the room, more still while keys come and go, and holds only 2^24.
 */
export class Cache {
  count = 0
  readonly keys: Array<unknown> = []
  readonly states: Array<unknown> = []
  /** The deadline of the key's row on disk, for machines that have deadlines. */
  readonly filed: Array<number> = []
  readonly deadlines = new Deadlines((a, b) => compareNatural(this.keys[a], this.keys[b]))
  hashes = new Int32Array(LEAST)
  /** For the store to use. */
  marks = new Uint8Array(LEAST)
  /** Slots plus one, by hash, and at most half full. */
  private table = new Int32Array(LEAST * 2)

  /** The key's slot, or -1. */
  find(key: unknown, hash: number): number {
    const { hashes, table } = this
    const mask = table.length - 1
    for (let at = hash & mask; ; at = (at + 1) & mask) {
      const slot = table[at]! - 1
      if (slot < 0 || (hashes[slot] === hash && sameKey(this.keys[slot], key))) return slot
    }
  }

  add(key: unknown, hash: number, state: unknown, marks: number): number {
    const slot = this.count
    if (slot === this.hashes.length) this.index(slot * 2)
    this.count++
    this.keys[slot] = key
    this.states[slot] = state
    this.hashes[slot] = hash
    this.marks[slot] = marks
    this.enter(slot)
    return slot
  }

  /** Asks about each slot in turn. Those that stay get new ones, and there is room left for `expected` keys. */
  retain(stays: (slot: number) => boolean, expected: number): void {
    const { count, deadlines, filed, hashes, keys, marks, states } = this
    let kept = 0
    for (let slot = 0; slot < count; slot++) {
      if (!stays(slot)) deadlines.set(slot, Infinity)
      else {
        keys[kept] = keys[slot]
        states[kept] = states[slot]
        hashes[kept] = hashes[slot]!
        marks[kept] = marks[slot]!
        if (slot < filed.length) filed[kept] = filed[slot]!
        deadlines.move(slot, kept++)
      }
    }
    keys.fill(undefined, kept, count)
    states.fill(undefined, kept, count)
    this.count = kept
    const room = Math.max(kept, Math.min(expected, count), LEAST)
    for (const list of [keys, states, filed]) list.length = Math.min(list.length, room)
    deadlines.truncate(room)
    this.index(2 ** Math.ceil(Math.log2(room)))
  }

  /** Fills the table again, for this many slots: a power of two. */
  private index(room: number): void {
    if (room === this.hashes.length) this.table.fill(0)
    else {
      this.hashes = copied(this.hashes, new Int32Array(room))
      this.marks = copied(this.marks, new Uint8Array(room))
      this.table = new Int32Array(room * 2)
    }
    for (let slot = 0; slot < this.count; slot++) this.enter(slot)
  }

  private enter(slot: number): void {
    const { table } = this
    const mask = table.length - 1
    let at = this.hashes[slot]! & mask
    while (table[at] !== 0) at = (at + 1) & mask
    table[at] = slot + 1
  }
}
