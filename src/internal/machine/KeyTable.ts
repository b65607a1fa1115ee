import * as Sorted from "../sorted/collection.ts"

/** At this many, all go back to the map, and the keys that are still busy earn theirs again. */
const MOST_SLOTS = 1 << 20

/** States with more entries than this in all do not fit a processor's cache. */
const CACHED_ENTRIES = 1 << 15
/** The least that pays for holding actions back: entries in each key's state, and actions for each key. */
const LEAST_ENTRIES = 8
const LEAST_ACTIONS = 48
const SAMPLED_KEYS = 64

/** Roughly how many entries the collections at the top of a state have. */
const entriesIn = (state: unknown, depth = 0): number => {
  if (typeof state !== "object" || state === null) return 0
  if (Sorted.isMap(state) || Sorted.isSet(state)) return Sorted.size(state)
  if (Array.isArray(state)) return state.length
  return depth > 0 ? 0 : Object.values(state).reduce((sum: number, part) => sum + entriesIn(part, depth + 1), 0)
}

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
  private readonly slots = new Map<unknown, { state: unknown }>()
  /** The slot of the key that `get` was last asked for. */
  private slot: { state: unknown } | undefined = undefined

  constructor(map: object) {
    this.map = map
  }

  get(key: unknown, initial: unknown): unknown {
    const slot = (this.slot = this.slots.get(key))
    return slot === undefined ? stateIn(this.map, key, initial) : slot.state
  }

  /** Follows `get` of the same key. */
  set(key: unknown, state: unknown): this {
    if (this.slot !== undefined) this.slot.state = state
    else {
      const size = Sorted.size(this.map)
      this.map = Sorted.set(this.map, key, state)
      // A key earns its slot by coming back. Tuples get none: a Map tells them apart by identity.
      const returned = Sorted.size(this.map) === size
      if (returned && typeof key !== "object") this.slots.set(key, { state })
      if (this.slots.size === MOST_SLOTS) {
        this.snapshot()
        this.slots.clear()
      }
    }
    return this
  }

  remove(key: unknown): this {
    this.slots.delete(key)
    this.map = Sorted.remove(this.map, key)
    return this
  }

  /** Whether the busy keys' states push each other out of the cache, and each key has dozens of so many actions. */
  isCrowded(actions: number): boolean {
    const keys = this.slots.size
    if (keys < 2 || actions < keys * LEAST_ACTIONS) return false
    let [sampled, entries] = [0, 0]
    for (const { state } of this.slots.values()) {
      entries += entriesIn(state)
      if (++sampled === SAMPLED_KEYS) break
    }
    return entries / sampled >= Math.max(LEAST_ENTRIES, CACHED_ENTRIES / keys)
  }

  snapshot(): object {
    for (const [key, { state }] of this.slots) this.map = Sorted.set(this.map, key, state)
    return this.map
  }
}
