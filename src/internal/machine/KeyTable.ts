import { isHeapTight } from "../execute/heap.ts"
import * as Sorted from "../collections/collection.ts"
import { adopt, compareNatural } from "../collections/natural.ts"

/** At this many, or sooner in a tight heap, all go back to the map, where they take less room. */
const MOST_SLOTS = 1 << 20
const MISSES_PER_CHECK = 1 << 14

/** The state of a key that is new or has been dropped, since `undefined` is a state like any other. */
const none = Symbol("none")
const unchanged = Symbol("unchanged")

interface Slot {
  readonly key: unknown
  state: unknown
  /** The state at the start of the line, while a change may yet be undone. */
  before: unknown
}

/** A Map tells arrays apart by identity, so a tuple goes by a text that no other tuple has. */
const spell = (key: unknown): string => {
  if (!Array.isArray(key)) return typeof key === "string" ? `${key.length}"${key}` : `${typeof key}${String(key)},`
  let text = "["
  for (let i = 0; i < key.length; i++) text += spell(key[i])
  return `${text}]`
}

const nameOf = (key: unknown): unknown => (typeof key === "object" ? spell(key) : key)

export const stateIn = (map: object, key: unknown, initial: unknown): unknown => {
  const state = Sorted.get(map, key)
  return state === undefined && !Sorted.has(map, key) ? initial : state
}

/**
 * The driver's hold on a keyed machine's state. Where another run has one variable for its current state, this has one
 * for each key in use, which saves copying a path of the map on every line. The states and the map stay immutable, and
 * anything outside the step sees only a `snapshot`.
 */
export class KeyTable {
  private map: object
  private readonly slots = new Map<unknown, Slot>()
  /** Present where another stage may reject a line after this one has taken it. Each line then needs an `endLine`. */
  private readonly changed: Array<Slot> | undefined
  /** The slot of the key that `get` was last asked for, and its name if it is not among the `slots`. */
  private slot: Slot = { state: none, key: undefined, before: unchanged }
  private unlisted: unknown = undefined
  private misses = 0

  constructor(map: object, isStage: boolean) {
    this.map = map
    this.changed = isStage ? [] : undefined
  }

  /** The states of the keys that have been stepped since the last snapshot. */
  get busy(): ReadonlyMap<unknown, { readonly state: unknown }> {
    return this.slots
  }

  get(key: unknown, initial: unknown): unknown {
    const name = nameOf(key)
    const found = this.slots.get(name)
    const { state } = (this.slot = found ?? this.fetch(key))
    this.unlisted = found === undefined ? name : undefined
    return state === none ? initial : state
  }

  /** For the key of the last `get`. */
  set(state: unknown): this {
    const { changed, slot } = this
    const before = slot.state
    slot.state = state
    if (this.unlisted !== undefined) this.slots.set(this.unlisted, slot)
    if (changed === undefined) this.settle(slot, before)
    else if (slot.before === unchanged) {
      slot.before = before
      changed.push(slot)
    }
    return this
  }

  remove(): this {
    return this.set(none)
  }

  endLine(isKept: boolean): void {
    for (let slot; (slot = this.changed!.pop());) {
      const { before } = slot
      slot.before = unchanged
      if (!isKept) slot.state = before
      this.settle(slot, before)
    }
  }

  snapshot(): object {
    const slots = [...this.slots.values()].sort((a, b) => compareNatural(a.key, b.key))
    if (Sorted.size(this.map) === 0) this.map = Sorted.load(false, entriesOf(slots), undefined)
    else for (const { key, state } of slots) this.map = Sorted.set(this.map, key, state)
    this.slots.clear()
    return this.map
  }

  private fetch(key: unknown): Slot {
    const { slots } = this
    if (++this.misses >= MISSES_PER_CHECK && !this.changed?.length) {
      this.misses = 0
      if (slots.size >= MOST_SLOTS || isHeapTight()) this.snapshot()
    }
    // A key that cannot be ordered among the others fails at its own line, as it would in the map.
    if (slots.size > 0 && typeof key !== typeof this.slot.key) compareNatural(key, slots.values().next().value!.key)
    return { state: stateIn(this.map, key, none), key: adopt(key), before: unchanged }
  }

  private settle({ key, state }: Slot, before: unknown): void {
    // Only its neighbours can show that a new tuple cannot be ordered. It keeps a slot once it has come back.
    if (state !== none && (before !== none || typeof key !== "object")) return
    this.slots.delete(nameOf(key))
    this.map = state === none ? Sorted.remove(this.map, key) : Sorted.set(this.map, key, state)
  }
}

function* entriesOf(slots: ReadonlyArray<Slot>): Generator<[unknown, unknown]> {
  for (const { key, state } of slots) yield [key, state]
}
