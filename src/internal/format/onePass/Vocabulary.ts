/** The cells that a reader has met, with their values. A known cell costs no allocation, case folding or pattern match. */
import type { Read, Text } from "../../text/Text.ts"

const MOST_WORDS = 1 << 17
/** In 32-bit words: enough for that many addresses or paths. */
const MOST_ROOM = MOST_WORDS * 32
const LONGEST = 256
const LONGEST_CHAIN = 8
const FEWEST_BITS = 12
/** An entry is the next in its chain, its hash, its length and column, its number, and then its whole 32-bit words. */
const HEAD = 4
const COLUMN_BITS = 10
/** A column is judged whenever it has had this many new cells. If few came again, it adds none for `REST` cells. */
const TRIAL = 1 << 13
const REST = 1 << 20

/** Cells that are read alike. */
export interface Column {
  readonly id: number
  readonly read: Read
  hits: number
  misses: number
  resting: number
}

/**
 * Takes the next four bytes into `hash`. Each step can be undone, so two cells with the same hash, length and whole
 * words also have the same last few bytes, which are therefore neither kept nor compared.
 */
export const hashStep = (word: string): string =>
  `hash = Math.imul(((hash << 13) | (hash >>> 19)) ^ ${word}, ${0x9e3779b1 | 0})`

export class Vocabulary {
  /** The first entry for each value of a hash's top bits. */
  chains = new Int32Array(1 << FEWEST_BITS)
  shift = 32 - FEWEST_BITS
  entries = new Int32Array(1 << FEWEST_BITS)
  /** By number. The first is for a cell that is not kept. */
  readonly values: Array<unknown> = [undefined]
  private used = HEAD
  private columns = 0

  column(read: Read): Column {
    const id = this.columns++
    // Past as many as an entry can tell apart, a column keeps nothing.
    return { id: id % (1 << COLUMN_BITS), read, hits: 0, misses: 0, resting: id >> COLUMN_BITS ? Infinity : 0 }
  }

  /** Statements that set `number` to that of the cell from `start` to `at`, whose `hash` is known. */
  lookUp(column: Column, bind: (value: unknown) => string): string {
    const [self, own] = [bind(this), bind(column)]
    return `const { entries } = ${self}
      for (n = ${column.resting > 0 ? 0 : `${self}.chains[hash >>> ${self}.shift]`}; ; n = entries[n]) {
        if (n === 0) { number = ${self}.add(${own}, text, start, at, hash >> 16, hash & 65535); break }
        if (entries[n + 1] !== hash || entries[n + 2] !== (((at - start) << ${COLUMN_BITS}) | ${column.id})) continue
        let i = start + 4 | 0
        for (c = n + ${HEAD} | 0; i <= at && view.getInt32(i - 4 | 0, true) === entries[c]; c = c + 1 | 0) i = i + 4 | 0
        if (i > at) { number = entries[n + 3]; ${own}.hits = (${own}.hits + 1) & 0x3fffffff; break }
      }`
  }

  /** Reads a cell that was not found, and gives its number. The hash comes in halves, which V8 need not box. */
  add(column: Column, text: Text, start: number, end: number, high: number, low: number): number {
    const { values } = this
    const value = column.read(text, start, end)
    const hash = (high << 16) | low
    const size = HEAD + ((end - start) >> 2)
    if (column.resting > 0 || end - start > LONGEST || this.isCrowded(hash)) {
      if (column.resting > 0) column.resting--
      values[0] = value
      return 0
    }
    if (++column.misses === TRIAL) {
      if (column.hits < TRIAL / 64) column.resting = REST
      column.hits = column.misses = 0
    }
    if (values.length === MOST_WORDS || this.used + size > MOST_ROOM) {
      if (column.hits < column.misses) column.resting = REST
      this.clear()
    } else if (values.length * 2 > this.chains.length) this.spread()
    if (this.used + size > this.entries.length) this.grow()
    const { chains, entries } = this
    const entry = this.used
    this.used += size
    entries[entry] = chains[hash >>> this.shift]!
    chains[hash >>> this.shift] = entry
    entries[entry + 1] = hash
    entries[entry + 2] = ((end - start) << COLUMN_BITS) | column.id
    for (let i = HEAD; i < size; i++) entries[entry + i] = text.view.getInt32(start + (i - HEAD) * 4, true)
    return (entries[entry + 3] = values.push(value) - 1)
  }

  /** No input can make a search long. */
  private isCrowded(hash: number): boolean {
    let length = 0
    for (let entry = this.chains[hash >>> this.shift]!; entry !== 0; entry = this.entries[entry]!) length++
    return length >= LONGEST_CHAIN
  }

  private clear(): void {
    this.chains.fill(0)
    this.values.length = 1
    this.used = HEAD
  }

  private grow(): void {
    const larger = new Int32Array(this.entries.length * 2)
    larger.set(this.entries)
    this.entries = larger
  }

  private spread(): void {
    const { entries } = this
    const chains = (this.chains = new Int32Array(this.chains.length * 4))
    this.shift -= 2
    for (let entry = HEAD; entry < this.used; entry += HEAD + (entries[entry + 2]! >> (COLUMN_BITS + 2))) {
      const chain = entries[entry + 1]! >>> this.shift
      entries[entry] = chains[chain]!
      chains[chain] = entry
    }
  }
}
