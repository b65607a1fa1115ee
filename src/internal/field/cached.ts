import type { Read } from "../text/Text.ts"

/** An entry is the cell's length and up to seven 32-bit words of its bytes. */
const STRIDE = 8
const LONGEST = 28
/** After this many misses, a cache that has had fewer hits than misses is passed by for `REST` reads. */
const TRIAL = 1 << 15
const REST = 1 << 20

/** For each length, the masks that keep only the cell's own bytes of each word. */
const masks = Int32Array.from({ length: (LONGEST + 1) * STRIDE }, (_, index) => {
  const kept = Math.floor(index / STRIDE) - (index % STRIDE) * 4
  return kept >= 4 ? -1 : kept <= 0 ? 0 : (1 << (kept * 8)) - 1
})

/**
 * Remembers what short cells were read as. Most columns repeat a small vocabulary, and a hit costs no allocation, case
 * folding or pattern match. The words are compared without a loop, whose exit the processor would mispredict.
 */
export const cached = <A>(read: Read<A>, bits: number): Read<A> => {
  const entries = new Int32Array(STRIDE << bits)
  const values = new Array<A | undefined>(1 << bits).fill(undefined)
  const tally = { hits: 0, misses: 0, resting: 0 }

  return (text, start, end) => {
    const length = end - start
    if (length > LONGEST || length === 0) return read(text, start, end)
    if (tally.resting > 0) {
      tally.resting--
      return read(text, start, end)
    }
    const { view } = text
    const mask = length * STRIDE
    const a = view.getInt32(start, true) & masks[mask]!
    const b = view.getInt32(start + 4, true) & masks[mask + 1]!
    const c = view.getInt32(start + 8, true) & masks[mask + 2]!
    const d = view.getInt32(start + 12, true) & masks[mask + 3]!
    const e = view.getInt32(start + 16, true) & masks[mask + 4]!
    const f = view.getInt32(start + 20, true) & masks[mask + 5]!
    const g = view.getInt32(start + 24, true) & masks[mask + 6]!
    const mixed = Math.imul(a ^ e, 0x9e3779b1) ^ Math.imul(b ^ f, 0x85ebca6b) ^ Math.imul(c ^ g, 0xc2b2ae35) ^ d
    const slot = Math.imul(mixed ^ (mixed >>> 15), 0x27d4eb2f) >>> (32 - bits)
    const at = slot * STRIDE
    const front = (entries[at]! ^ length) | (entries[at + 1]! ^ a) | (entries[at + 2]! ^ b) | (entries[at + 3]! ^ c)
    const back = (entries[at + 4]! ^ d) | (entries[at + 5]! ^ e) | (entries[at + 6]! ^ f) | (entries[at + 7]! ^ g)
    if ((front | back) === 0) {
      if (tally.hits < TRIAL) tally.hits++
      return values[slot]
    }
    if (++tally.misses === TRIAL) {
      tally.resting = tally.hits < TRIAL ? REST : 0
      tally.hits = tally.misses = 0
    }
    const value = (values[slot] = read(text, start, end))
    entries[at] = length
    entries[at + 1] = a
    entries[at + 2] = b
    entries[at + 3] = c
    entries[at + 4] = d
    entries[at + 5] = e
    entries[at + 6] = f
    entries[at + 7] = g
    return value
  }
}
