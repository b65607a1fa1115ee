import { adopt, compareNatural } from "../collections/natural.ts"
import { unrecorded } from "../collections/Log.ts"
import { Table } from "../collections/Table.ts"
import { absent } from "../collections/tree.ts"
import { type Hint, hintFor } from "../text/hints.ts"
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

/** V8 keeps a string's hash with it, which outweighs the slowness of a Map only for a long one. */
const isLong = (key: unknown): boolean => typeof key === "string" && key.length > 16

/** Each key has a slot in two arrays. Nothing is sorted until the keys are listed. */
export class MemoryStore implements StateStore {
  key: unknown = undefined
  private readonly slots = new Table(4)
  private readonly slotsOfLong = new Map<unknown, number>()
  /** By the number of the reader's word, the slot that it last led to. */
  private guesses = new Int32Array(1)
  private hint: Hint = { number: 0, keys: 0 }
  private readonly keys: Array<unknown> = []
  private readonly states: Array<unknown> = []
  private readonly free: Array<number> = []
  private readonly deadlines = new Deadlines((a, b) => compareNatural(this.keys[a], this.keys[b]))
  /** Of the chosen key; -1 if it has none. */
  private slot = -1
  private lastAdded: unknown = undefined

  /** Keys are the words of this field. */
  follow(field: string | undefined): void {
    if (field !== undefined) this.hint = hintFor(field)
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
    if (isLong(key)) this.slotsOfLong.delete(key)
    else this.slots.put(key, absent, unrecorded)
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
    const slot = isLong(key) ? this.slotsOfLong.get(key) : this.slots.get(key)
    if (typeof slot !== "number") return -1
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
    this.hint.keys = this.size
    if (isLong(key)) this.slotsOfLong.set(key, slot)
    else this.slots.add(key, slot)
  }
}
