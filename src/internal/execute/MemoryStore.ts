import { adopt, compareNatural } from "../collections/natural.ts"
import { hashOf } from "../collections/hash.ts"
import type { Hint } from "../text/hints.ts"
import { Deadlines } from "./Deadlines.ts"
import { ABSENT, type Entry, type StateStore } from "./StateStore.ts"

const spell = (key: unknown): string => {
  if (!Array.isArray(key)) return typeof key === "string" ? `${key.length}"${key}` : `${typeof key}${String(key)},`
  let text = "["
  for (let i = 0; i < key.length; i++) text += spell(key[i])
  return `${text}]`
}

/** What stands for a key in a Map or Set: for a tuple, a text that no other tuple has. */
export const nameOf = (key: unknown): unknown => (typeof key === "object" && key !== null ? spell(key) : key)

/** A Map tells arrays apart by identity, and is slow to hash a bigint. */
const isHashed = (key: unknown): boolean => typeof key === "bigint" || Array.isArray(key)

export const isSame = (a: unknown, b: unknown): boolean => {
  if (!Array.isArray(a) || !Array.isArray(b)) return a === b
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i] && !isSame(a[i], b[i])) return false
  return a.length === b.length
}

/** Each key has a slot in two arrays. Nothing is sorted until the keys are listed. */
export class MemoryStore implements StateStore {
  key: unknown = undefined
  private readonly slots = new Map<unknown, number>()
  /** Tuples and bigints go by their hashes: the latest slot for each, and by slot the one before it, or -1. */
  private readonly hashed = new Map<number, number>()
  private readonly alike: Array<number> = []
  /** By the number of the reader's word, the slot that it last led to. */
  private guesses = new Int32Array(1)
  private readonly hint: Hint
  private readonly keys: Array<unknown> = []
  private readonly states: Array<unknown> = []
  private readonly free: Array<number> = []
  private readonly deadlines = new Deadlines((a, b) => compareNatural(this.keys[a], this.keys[b]))
  /** Of the chosen key; -1 if it has none. */
  private slot = -1
  private hash = 0
  private lastAdded: unknown = undefined

  constructor(hint: Hint = { number: 0 }) {
    this.hint = hint
  }

  get size(): number {
    return this.keys.length - this.free.length
  }

  get earliest(): number {
    return this.deadlines.earliest
  }

  get(key: unknown): unknown {
    const { guesses, keys } = this
    let slot = guesses[this.hint.number & (guesses.length - 1)]!
    if (slot >= keys.length || keys[slot] !== key) slot = this.find(key)
    this.key = key
    return (this.slot = slot) < 0 ? ABSENT : this.states[slot]
  }

  nextDue(clock: number): unknown {
    const slot = (this.slot = this.deadlines.nextDue(clock))
    if (slot < 0) return ABSENT
    this.key = this.keys[slot]
    return this.states[slot]
  }

  set(state: unknown, deadline: number): void {
    if (this.slot < 0) this.add()
    this.states[this.slot] = state
    if (deadline !== Infinity || this.deadlines.earliest !== Infinity) this.deadlines.set(this.slot, deadline)
  }

  remove(): void {
    const { slot } = this
    if (slot < 0) return
    this.deadlines.set(slot, Infinity)
    const key = this.keys[slot]
    if (isHashed(key)) this.unlink(hashOf(key) >> 1, slot)
    else this.slots.delete(key)
    this.keys[slot] = ABSENT
    this.states[slot] = undefined
    this.free.push(slot)
  }

  *entries(order: "key" | "deadline"): Generator<Entry> {
    const { deadlines, keys, states } = this
    const byKey = (a: number, b: number): number => compareNatural(keys[a], keys[b])
    // Two keys with no deadline differ by NaN, which also falls to the key.
    const byDeadline = (a: number, b: number): number => deadlines.of(a) - deadlines.of(b) || byKey(a, b)
    for (const slot of [...keys.keys()]
      .filter((own) => keys[own] !== ABSENT)
      .sort(order === "key" ? byKey : byDeadline))
      yield [keys[slot], states[slot]]
  }

  copyTo(other: StateStore): void {
    this.keys.forEach((key, slot) => {
      if (key === ABSENT) return
      other.get(key)
      other.set(this.states[slot], this.deadlines.of(slot))
    })
  }

  private find(key: unknown): number {
    if (isHashed(key)) {
      let slot = this.hashed.get((this.hash = hashOf(key) >> 1)) ?? -1
      while (slot >= 0 && !isSame(this.keys[slot], key)) slot = this.alike[slot]!
      return slot
    }
    const slot = this.slots.get(key)
    if (slot === undefined) return -1
    const { number } = this.hint
    if (number >= this.guesses.length) this.guesses = new Int32Array(2 << (32 - Math.clz32(number)))
    return (this.guesses[number] = slot)
  }

  private add(): void {
    const key = adopt(this.key)
    // A key that cannot be ordered among the others fails at its own line, and not when they are sorted.
    if (this.size > 0) compareNatural(key, this.lastAdded)
    const slot = (this.slot = this.free.pop() ?? this.keys.length)
    this.keys[slot] = this.lastAdded = key
    if (!isHashed(key)) return void this.slots.set(key, slot)
    while (this.alike.length <= slot) this.alike.push(-1)
    this.alike[slot] = this.hashed.get(this.hash) ?? -1
    this.hashed.set(this.hash, slot)
  }

  private unlink(hash: number, slot: number): void {
    const { alike, hashed } = this
    let later = hashed.get(hash)!
    if (later === slot) return void (alike[slot]! < 0 ? hashed.delete(hash) : hashed.set(hash, alike[slot]!))
    while (alike[later] !== slot) later = alike[later]!
    alike[later] = alike[slot]!
  }
}
