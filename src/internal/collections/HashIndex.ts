import { sameKey } from "./hash.ts"

/**
 * Leads from a key to the number of its entry. The entries are the subclass's.
 *
 *     slots   [hash, entry + 1, ...], probed linearly; the collector never visits it
 */
export abstract class HashIndex {
  size = 0
  private slots: Int32Array

  constructor(expected: number) {
    this.slots = new Int32Array(2 ** (33 - Math.clz32(expected * 1.5)))
  }

  protected abstract keyAt(entry: number): unknown

  /** The slot that holds `key`, or the empty one that would. It is good until the next `occupy` or `vacate`. */
  slotOf(key: unknown, hash: number): number {
    const { slots } = this
    const mask = slots.length - 2
    let slot = hash & mask
    while (slots[slot + 1] !== 0 && !(slots[slot] === hash && sameKey(key, this.keyAt(slots[slot + 1]! - 1))))
      slot = (slot + 2) & mask
    return slot
  }

  /** -1 for an empty slot. */
  entryAt(slot: number): number {
    return this.slots[slot + 1]! - 1
  }

  occupy(slot: number, hash: number, entry: number): void {
    this.slots[slot] = hash
    this.slots[slot + 1] = entry + 1
    if (++this.size * 8 > this.slots.length * 3) this.grow()
  }

  /** Empties a slot, and moves up those that had to probe past it. */
  vacate(hole: number): void {
    const { slots } = this
    const mask = slots.length - 2
    for (let slot = (hole + 2) & mask; slots[slot + 1] !== 0; slot = (slot + 2) & mask) {
      if (((slot - (slots[slot]! & mask)) & mask) < ((slot - hole) & mask)) continue
      slots[hole] = slots[slot]!
      slots[hole + 1] = slots[slot + 1]!
      hole = slot
    }
    slots[hole + 1] = 0
    this.size--
  }

  private grow(): void {
    const old = this.slots
    const slots = (this.slots = new Int32Array(old.length * 2))
    const mask = slots.length - 2
    for (let from = 0; from < old.length; from += 2) {
      if (old[from + 1] === 0) continue
      let slot = old[from]! & mask
      while (slots[slot + 1] !== 0) slot = (slot + 2) & mask
      slots[slot] = old[from]!
      slots[slot + 1] = old[from + 1]!
    }
  }
}
