/**
 * The cells that a field has met, with their values. A known cell costs no allocation, case folding or pattern match.
 *
 * It grows for as long as that makes more cells known. After that it starts afresh whenever it is full, and is choosy,
 * since a value that it keeps for a while becomes garbage that is dear to collect.
 */
import type { Hint } from "../../text/hints.ts"
import type { Read, Text } from "../../text/Text.ts"

/** An entry is the next in its chain, its hash, its length, its number, and then its whole 32-bit words. */
const HEAD = 4
const LONGEST = 256
const LONGEST_CHAIN = 8
/** About what a cell takes in bytes, besides its own twice. */
const OVERHEAD = 56
/** In bytes: what all the fields of a reader may grow to, and what each may add before it is full. */
const SHARED_ROOM = 4 << 20
const LEAST_ROOM = 1 << 19
/** It is judged after this many unknown cells, and tries growing again after that many more judgements. */
const TRIAL = 1 << 12
const TRIALS_UNTIL_RETRY = 256
/** When it is choosy, it keeps short cells that tend to come again, and one in so many of the others. */
const SHORT = 32
const ODDS = 32

/** What the vocabularies of one reader have taken. */
export interface Room {
  used: number
}

/**
 * Takes the next four bytes into `hash`. Each step can be undone, so two cells with the same hash, length and whole
 * words also have the same last few bytes, which are therefore neither kept nor compared.
 */
export const hashStep = (word: string): string =>
  `hash = Math.imul(((hash << 13) | (hash >>> 19)) ^ ${word}, ${0x9e3779b1 | 0})`

/** Statements that set `number` to that of the cell from `start` to `at`, whose `hash` is known. */
export const lookUp = (vocabulary: string): string =>
  `const { entries } = ${vocabulary}
  for (n = ${vocabulary}.chains[hash >>> ${vocabulary}.shift]; ; n = entries[n]) {
    if (n === 0) { number = ${vocabulary}.add(text, start, at, hash >> 16, hash & 65535); break }
    if (entries[n + 1 | 0] !== hash || entries[n + 2 | 0] !== at - start) continue
    let i = start
    for (c = n + ${HEAD} | 0; (i + 4 | 0) <= at && view.getInt32(i, true) === entries[c]; c = c + 1 | 0) i = i + 4 | 0
    if ((i + 4 | 0) > at) { number = entries[n + 3 | 0]; ${vocabulary}.hits = ${vocabulary}.hits + 1 & 0x3fffffff; break }
  }`

export class Vocabulary {
  /** The first entry for each value of a hash's top bits. */
  chains = new Int32Array(1 << 8)
  shift = 32 - 8
  entries = new Int32Array(1 << 8)
  /** By number. The first is for a cell that is not kept. */
  readonly values: Array<unknown> = [undefined]
  hits = 0
  private misses = 0
  private hitsBefore = 0
  private used = HEAD
  private size = 0
  /** While it is not growing: how many trials that has left, the size at which it is full, and what counts as short. */
  private trialsLeft = 0
  private full = Infinity
  private short = LONGEST
  private readonly read: Read
  private readonly room: Room
  private readonly hint: Hint

  constructor(read: Read, room: Room, hint: Hint) {
    this.read = read
    this.room = room
    this.hint = hint
  }

  /** Reads a cell that was not found, and gives its number. The hash comes in halves, which V8 need not box. */
  add(text: Text, start: number, end: number, high: number, low: number): number {
    const value = this.read(text, start, end)
    const hash = (high << 16) | low
    const length = end - start
    if (++this.misses === TRIAL) this.judge()
    if ((length > this.short && (length > LONGEST || this.misses % ODDS !== 0)) || this.isCrowded(hash)) {
      this.values[0] = value
      return 0
    }
    const entry = this.reserve(length)
    const { chains, entries } = this
    entries[entry] = chains[hash >>> this.shift]!
    chains[hash >>> this.shift] = entry
    entries[entry + 1] = hash
    entries[entry + 2] = length
    for (let i = 0; i < length >> 2; i++) entries[entry + HEAD + i] = text.view.getInt32(start + i * 4, true)
    return (entries[entry + 3] = this.values.push(value) - 1)
  }

  private judge(): void {
    const { hits } = this
    // Words that are the keys of a machine's states may take room in proportion to those.
    const hasRoom = this.room.used < SHARED_ROOM || this.values.length <= this.hint.keys * 2
    const isGaining = hits > this.hitsBefore * 1.05 + TRIAL / 256
    this.hitsBefore = hits
    this.hits = this.misses = 0
    if (this.trialsLeft === 0 && isGaining && hasRoom) return
    this.short = hits < TRIAL / 2 ? 0 : SHORT
    if (this.trialsLeft === 0) {
      this.trialsLeft = TRIALS_UNTIL_RETRY
      this.full = this.size + LEAST_ROOM
    } else if (--this.trialsLeft === 0) {
      this.clear()
      this.hitsBefore = 0
      this.full = Infinity
      this.short = LONGEST
    }
  }

  /** No input can make a search long. */
  private isCrowded(hash: number): boolean {
    let length = 0
    for (let entry = this.chains[hash >>> this.shift]!; entry !== 0; entry = this.entries[entry]!) length++
    return length >= LONGEST_CHAIN
  }

  /** Where the entry for a cell of this length goes. */
  private reserve(length: number): number {
    if (this.size > this.full) this.clear()
    if (this.values.length * 2 > this.chains.length) this.spread()
    this.size += OVERHEAD + length * 2
    this.room.used += OVERHEAD + length * 2
    const entry = this.used
    this.used += HEAD + (length >> 2)
    if (this.used > this.entries.length) {
      const larger = new Int32Array(this.entries.length * 2)
      larger.set(this.entries)
      this.entries = larger
    }
    return entry
  }

  private clear(): void {
    this.chains.fill(0)
    this.values.length = 1
    this.used = HEAD
    this.room.used -= this.size
    this.size = 0
  }

  private spread(): void {
    const { entries } = this
    const chains = (this.chains = new Int32Array(this.chains.length * 4))
    this.shift -= 2
    for (let entry = HEAD; entry < this.used; entry += HEAD + (entries[entry + 2]! >> 2)) {
      const chain = entries[entry + 1]! >>> this.shift
      entries[entry] = chains[chain]!
      chains[chain] = entry
    }
  }
}
