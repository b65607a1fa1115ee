import { adopt, compareNatural } from "../collections/natural.ts"
import { Deadlines } from "./Deadlines.ts"
import { ABSENT, type Entry, type StateStore } from "./StateStore.ts"

const spell = (key: unknown): string => {
  if (!Array.isArray(key)) return typeof key === "string" ? `${key.length}"${key}` : `${typeof key}${String(key)},`
  let text = "["
  for (let i = 0; i < key.length; i++) text += spell(key[i])
  return `${text}]`
}

/** A Map tells arrays apart by identity, so a tuple goes by a text that no other tuple has. */
export const nameOf = (key: unknown): unknown => (typeof key === "object" && key !== null ? spell(key) : key)

/** Each key has a slot in two arrays. Nothing is sorted until the keys are listed. */
export class MemoryStore implements StateStore {
  key: unknown = undefined
  private readonly slots = new Map<unknown, number>()
  private readonly keys: Array<unknown> = []
  private readonly states: Array<unknown> = []
  private readonly free: Array<number> = []
  private readonly deadlines = new Deadlines((a, b) => compareNatural(this.keys[a], this.keys[b]))
  /** Of the chosen key; -1 if it has none. */
  private slot = -1
  private name: unknown = undefined
  private lastAdded: unknown = undefined

  get size(): number {
    return this.slots.size
  }

  get earliest(): number {
    return this.deadlines.earliest
  }

  get(key: unknown): unknown {
    const name = nameOf(key)
    const slot = this.slots.get(name)
    this.key = key
    if (slot !== undefined) return this.states[(this.slot = slot)]
    this.slot = -1
    this.name = name
    return ABSENT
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
    this.slots.delete(nameOf(this.keys[slot]))
    this.keys[slot] = this.states[slot] = undefined
    this.free.push(slot)
  }

  *entries(order: "key" | "deadline"): Generator<Entry> {
    const { deadlines, keys, states } = this
    const byKey = (a: number, b: number): number => compareNatural(keys[a], keys[b])
    // Two keys with no deadline differ by NaN, which also falls to the key.
    const byDeadline = (a: number, b: number): number => deadlines.of(a) - deadlines.of(b) || byKey(a, b)
    for (const slot of [...this.slots.values()].sort(order === "key" ? byKey : byDeadline))
      yield [keys[slot], states[slot]]
  }

  private add(): void {
    const key = adopt(this.key)
    // A key that cannot be ordered among the others fails at its own line, and not when they are sorted.
    if (this.slots.size > 0) compareNatural(key, this.lastAdded)
    this.slot = this.free.pop() ?? this.keys.length
    this.keys[this.slot] = this.lastAdded = key
    this.slots.set(this.name, this.slot)
  }
}
