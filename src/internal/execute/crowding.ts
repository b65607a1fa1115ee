import type { KeyTable } from "../machine/KeyTable.ts"
import * as Sorted from "../collections/collection.ts"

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

/** Whether the busy keys' states push each other out of the cache, and each key has dozens of so many actions. */
export const isCrowded = ({ busy }: KeyTable, actions: number): boolean => {
  const keys = busy.size
  if (keys < 2 || actions < keys * LEAST_ACTIONS) return false
  let [sampled, entries] = [0, 0]
  for (const { state } of busy.values()) {
    entries += entriesIn(state)
    if (++sampled === SAMPLED_KEYS) break
  }
  return entries / sampled >= Math.max(LEAST_ENTRIES, CACHED_ENTRIES / keys)
}
