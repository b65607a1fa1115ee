import { inspect } from "node:util"
import { hashOf } from "../../collections/hash.ts"
import { adopt, compareNatural } from "../../collections/natural.ts"
import { ABSENT, type Entry, type StateStore } from "../../execute/StateStore.ts"
import { escapeControls } from "../../text/escape.ts"
import { TooLarge, Unsaveable } from "../checkpoint/flatten.ts"
import { Cache } from "./Cache.ts"
import { Unavailable } from "./Disk.ts"
import type { Kept } from "./Kept.ts"
import type { Due, Row, Rows } from "./Rows.ts"

/** A slot's marks: how much it has been used of late, and four flags. */
const USES = 0b111
const CHANGED = 1 << 3
const HAS_ROW = 1 << 4
const TOO_LARGE = 1 << 5
const GOES = 1 << 6

/** Reading back more bytes than this for each action, and for longer than the allowance, a run would never end. */
const BYTES_FOR_AN_ACTION = 16 << 10
const ALLOWANCE = 128 << 20

/** So many states that stay are compared with those that go, which may be few. */
const STAYERS_COMPARED = 256

export interface Host {
  readonly kept: Kept
  /** Throws `Unavailable`. */
  open(): Rows
  /** Told why states cannot move. Unless it throws, they stay in memory from then on. */
  obstruct(cause: string): void
}

const ADVICE = "Keep plain data there, or give the pipeline a stateSchema that encodes it as such"

const shown = (key: unknown): string => escapeControls(inspect(key, { breakLength: Infinity, maxStringLength: 40 }))

const nameOf = (key: unknown): string => `the state of the key ${shown(key)}`

const byKey = (a: Due, b: Due): number => compareNatural(a.key, b.key)
// Two keys with no deadline differ by NaN, which also falls to the key.
const byDeadline = (a: Due, b: Due): number => a.deadline - b.deadline || byKey(a, b)

/**
 * A cache in front of rows on disk. A key in the cache hides its row, and one that has been removed stays there, as
 * `ABSENT`, until the next eviction. Nothing is written but by `evict`.
 */
export class DiskStore implements StateStore {
  key: unknown = undefined
  size = 0
  /** What the largest states are, once one has been too large to move. Those stay in memory. */
  tooLarge: string | undefined = undefined
  private readonly cache = new Cache()
  private readonly host: Host
  private readonly isTimed: boolean
  private rows: Rows | undefined = undefined
  private isObstructed = false
  /** An eviction that failed has lost states, so what is left must never be saved. */
  private failure: unknown = undefined
  /** The deadlines on disk. Every key before `coming` has been brought into the cache. */
  private deadlines: Iterator<Due, void> | undefined = undefined
  private coming: Due | void = undefined
  /** Of the chosen key; -1 if it has none. */
  private slot = -1
  private hash = 0
  private allowance = ALLOWANCE
  private lookups = 0
  private lastAdded: unknown = undefined

  constructor(host: Host, isTimed: boolean) {
    this.host = host
    this.isTimed = isTimed
  }

  /** How many keys are in memory. */
  get cached(): number {
    return this.cache.count
  }

  get earliest(): number {
    return Math.min(this.cache.deadlines.earliest, this.coming?.deadline ?? Infinity)
  }

  get(key: unknown): unknown {
    const { cache } = this
    const hash = (this.hash = hashOf((this.key = key)))
    const slot = (this.slot = cache.find(key, hash))
    this.lookups++
    if (slot < 0) return this.fetch(key, hash)
    if ((cache.marks[slot]! & USES) < USES - 1) cache.marks[slot]! += 2
    return cache.states[slot]
  }

  nextDue(clock: number): unknown {
    const { deadlines, keys, states } = this.cache
    for (; ; this.coming = this.deadlines!.next().value) {
      const { coming } = this
      const slot = (this.slot = deadlines.nextDue(clock))
      if (coming === undefined || coming.deadline > clock) break
      if (slot >= 0 && byDeadline({ key: keys[slot], deadline: deadlines.earliest }, coming) < 0) break
      const hash = hashOf(coming.key)
      if (this.cache.find(coming.key, hash) < 0) this.load(this.rows!.get(coming.key, hash)!, hash)
    }
    if (this.slot < 0) return ABSENT
    this.key = keys[this.slot]
    return states[this.slot]
  }

  set(state: unknown, deadline: number): void {
    const { cache } = this
    if (this.slot < 0) {
      this.slot = cache.add(adopt(this.key), this.hash, ABSENT, 0)
      if (this.isTimed) cache.filed[this.slot] = Infinity
    }
    const { slot } = this
    const before = cache.states[slot]
    if (before === ABSENT) {
      // A key that cannot be ordered among the others fails at its own line, and not when they are sorted.
      if (this.size++ > 0) compareNatural(cache.keys[slot], this.lastAdded)
      this.lastAdded = cache.keys[slot]
    }
    // The same object may have been changed in place.
    if (typeof state === "object" || !Object.is(state, before)) cache.marks[slot]! |= CHANGED
    cache.states[slot] = state
    if (this.isTimed) cache.deadlines.set(slot, deadline)
  }

  remove(): void {
    const { cache, slot } = this
    if (slot < 0 || cache.states[slot] === ABSENT) return
    this.size--
    cache.states[slot] = ABSENT
    cache.marks[slot] = cache.marks[slot]! & HAS_ROW
    cache.deadlines.set(slot, Infinity)
  }

  /** Leaves at most `most` keys in memory, the most used, and none that has gone unused. */
  evict(most: number): void {
    const { count, marks, states } = this.cache
    const counts = new Int32Array(USES + 1)
    for (let slot = 0; slot < count; slot++) counts[marks[slot]! & USES]!++
    // All below this level go, and the oldest `excess` at it.
    let level = 1
    let excess = count - most - counts[0]!
    while (level < USES && excess >= counts[level]!) excess -= counts[level++]!
    for (let slot = 0; slot < count; slot++) {
      const uses = marks[slot]! & USES
      const goes = states[slot] === ABSENT || uses < level || (uses === level && excess-- > 0)
      marks[slot] = ((marks[slot]! & ~GOES) | (goes ? GOES : 0)) - Math.sign(uses)
    }
    const stays = (slot: number): boolean => !(marks[slot]! & GOES) || !this.write(slot)
    try {
      if (!this.isObstructed) this.host.kept.share(this.compared())
      this.cache.retain(stays, Math.ceil(most * 1.3))
      this.rows?.flush()
    } catch (error) {
      throw (this.failure = error)
    }
    this.deadlines = this.rows?.deadlines()
    this.coming = this.deadlines?.next().value
  }

  *entries(order: "key" | "deadline"): Generator<Entry> {
    if (this.failure) throw this.failure
    // Rows come in order for nothing, where what is in memory has to be sorted.
    if (this.rows !== undefined) this.evict(0)
    const { count, deadlines, keys, states } = this.cache
    const compare = order === "key" ? byKey : byDeadline
    const at = (slot: number): Due => ({ key: keys[slot], deadline: deadlines.of(slot) })
    const slots = Array.from({ length: count }, (_, slot) => slot).filter((slot) => states[slot] !== ABSENT)
    slots.sort((a, b) => compare(at(b), at(a)))
    for (const row of this.rowsBy(order)) {
      if (count > 0 && this.cache.find(row.key, hashOf(row.key)) >= 0) continue
      while (slots.length > 0 && compare(at(slots.at(-1)!), row) < 0) yield [keys[slots.at(-1)!], states[slots.pop()!]]
      yield [row.key, row.state]
    }
    for (const slot of slots.reverse()) yield [keys[slot], states[slot]]
  }

  private *compared(): Generator {
    const { count, marks, states } = this.cache
    for (let slot = 0, stayers = 0; slot < count; slot++) {
      if (typeof states[slot] !== "object" || !(marks[slot]! & CHANGED)) continue
      if (marks[slot]! & GOES || stayers++ < STAYERS_COMPARED) yield states[slot]
    }
  }

  private *rowsBy(order: "key" | "deadline"): Generator<Row, void> {
    const { rows } = this
    if (rows === undefined) return
    if (order === "deadline") for (const { key } of rows.deadlines()) yield rows.get(key, hashOf(key))!
    yield* rows.all(order === "key")
  }

  private fetch(key: unknown, hash: number): unknown {
    const row = this.rows?.get(key, hash)
    if (row === undefined) return ABSENT
    this.slot = this.load(row, hash)
    this.allowance = Math.min(this.allowance + this.lookups * BYTES_FOR_AN_ACTION, ALLOWANCE) - row.bytes
    this.lookups = 0
    if (this.allowance < 0 && !this.isObstructed) {
      const size = `${nameOf(key)} takes ${Math.round(row.bytes / 1024)} KB`
      this.obstruct(`the states in use are too large to be read back so often (${size})`)
    }
    return row.state
  }

  private obstruct(cause: string): void {
    this.host.obstruct(cause)
    this.isObstructed = true
  }

  /** Brings a row into the cache, and gives its slot. */
  private load(row: Row, hash: number): number {
    const { cache } = this
    const slot = cache.add(adopt(row.key), hash, row.state, HAS_ROW)
    if (this.isTimed) cache.deadlines.set(slot, (cache.filed[slot] = row.deadline))
    return slot
  }

  /** Has the disk agree with a slot, and says whether the slot can go. */
  private write(slot: number): boolean {
    const { deadlines, filed, hashes, keys, marks, states } = this.cache
    const was = filed[slot] ?? Infinity
    if (states[slot] === ABSENT) {
      if (marks[slot]! & HAS_ROW) this.rows!.remove(keys[slot], was)
      return true
    }
    if (this.isObstructed || marks[slot]! & TOO_LARGE) return false
    if (!(marks[slot]! & CHANGED)) return true
    try {
      this.rows ??= this.host.open()
      this.rows.put(keys[slot], hashes[slot]!, states[slot], deadlines.of(slot), was)
      return true
    } catch (error) {
      if (error instanceof TooLarge) {
        marks[slot]! |= TOO_LARGE
        this.tooLarge = `${nameOf(keys[slot])} is too large`
      } else if (error instanceof Unavailable) this.obstruct(error.message)
      else if (error instanceof Unsaveable)
        this.obstruct(`for the key ${shown(keys[slot])}, ${error.message}. ${ADVICE}`)
      else throw error
      return false
    }
  }
}
