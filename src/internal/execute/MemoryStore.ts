import { hashOf } from "../collections/hash.ts"
import { HashIndex } from "../collections/HashIndex.ts"
import { adopt, compareNatural } from "../collections/natural.ts"
import { sortByKey } from "../collections/sort.ts"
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

/** Each key has an entry in two arrays. Nothing is sorted until the keys are listed. */
export class MemoryStore extends HashIndex implements StateStore {
  key: unknown = undefined
  /** By the number of the reader's word, the entry that it last led to. */
  private guesses = new Int32Array(1)
  private hint: Hint = { number: 0, keys: 0 }
  private readonly keys: Array<unknown> = []
  private readonly states: Array<unknown> = []
  private readonly free: Array<number> = []
  private readonly deadlines = new Deadlines((a, b) => compareNatural(this.keys[a], this.keys[b]))
  /** Of the chosen key; -1 if it has none. */
  private entry = -1
  /** Of the last key that had to be looked up. */
  private hash = 0
  private slot = 0
  private lastAdded: unknown = undefined

  constructor() {
    super(4)
  }

  /** Keys are the words of this field. */
  follow(field: string | undefined): void {
    if (field !== undefined) this.hint = hintFor(field)
  }

  get earliest(): number {
    return this.deadlines.earliest
  }

  get(key: unknown): unknown {
    const { guesses, keys } = this
    let entry = guesses[this.hint.number & (guesses.length - 1)]!
    if (entry >= keys.length || keys[entry] !== key) entry = this.find(key)
    this.key = key
    return (this.entry = entry) < 0 ? ABSENT : this.states[entry]
  }

  nextDue(clock: number): unknown {
    const entry = (this.entry = this.deadlines.nextDue(clock))
    if (entry < 0) return ABSENT
    this.key = this.keys[entry]
    return this.states[entry]
  }

  set(state: unknown, deadline: number): void {
    if (this.entry < 0) this.add()
    this.states[this.entry] = state
    if (deadline !== Infinity || this.deadlines.earliest !== Infinity) this.deadlines.set(this.entry, deadline)
  }

  remove(): void {
    const { entry, key } = this
    if (entry < 0) return
    this.deadlines.set(entry, Infinity)
    this.vacate(this.entryAt(this.slot) === entry ? this.slot : this.slotOf(key, hashOf(key)))
    this.keys[entry] = ABSENT
    this.states[entry] = undefined
    this.free.push(entry)
  }

  *entries(order: "key" | "deadline"): Generator<Entry> {
    const { deadlines, keys, states } = this
    const entries = new Int32Array(this.size)
    for (let entry = 0, count = 0; count < entries.length; entry++) if (keys[entry] !== ABSENT) entries[count++] = entry
    sortByKey(entries, (entry) => keys[entry])
    // The sort is stable. Two keys with no deadline differ by NaN, which counts as a tie.
    if (order === "deadline") entries.sort((a, b) => deadlines.of(a) - deadlines.of(b))
    for (const entry of entries) yield [keys[entry], states[entry]]
  }

  copyTo(other: StateStore): void {
    this.keys.forEach((key, entry) => {
      if (key === ABSENT) return
      other.get(key)
      other.set(this.states[entry], this.deadlines.of(entry))
    })
  }

  protected keyAt(entry: number): unknown {
    return this.keys[entry]
  }

  private find(key: unknown): number {
    const entry = this.entryAt((this.slot = this.slotOf(key, (this.hash = hashOf(key)))))
    const { number } = this.hint
    if (entry < 0) return entry
    if (number >= this.guesses.length) this.guesses = new Int32Array(2 << (32 - Math.clz32(number)))
    return (this.guesses[number] = entry)
  }

  private add(): void {
    const key = adopt(this.key)
    // A key that cannot be ordered among the others fails at its own line, and not when they are sorted.
    if (this.size > 0) compareNatural(key, this.lastAdded)
    const entry = (this.entry = this.free.pop() ?? this.keys.length)
    this.keys[entry] = this.lastAdded = key
    this.occupy(this.slot, this.hash, entry)
    this.hint.keys = this.size
  }
}
