/** What differs between two states, by path. Parts that are the same object are never entered. */
import { Base } from "../../collections/Base.ts"
import { difference, type Differing } from "../../collections/difference.ts"
import { absent } from "../../collections/tree.ts"
import type { Change } from "./types.ts"

/** Below this a value counts as replaced, so that a long chain costs no more than a short one. */
const DEEPEST = 24

/** An array that grew or shrank is lined up by its ends, and one that lost its first items by what is left. */
function* ofArrays(before: ReadonlyArray<unknown>, after: ReadonlyArray<unknown>): Generator<Differing> {
  const shift = before.indexOf(after[0])
  const slid = shift > 0 && shift < before.length - 1 && before.length - shift <= after.length
  if (slid && before.every((item, at) => at < shift || Object.is(item, after[at - shift]))) {
    for (let at = 0; at < shift; at++) yield [at, before[at], absent]
    for (let at = before.length - shift; at < after.length; at++) yield [at, absent, after[at]]
    return
  }
  let [start, old, now] = [0, before.length, after.length]
  while (start < old && start < now && Object.is(before[start], after[start])) start++
  while (old > start && now > start && Object.is(before[old - 1], after[now - 1])) [old, now] = [old - 1, now - 1]
  for (let at = start; at < old || at < now; at++)
    yield [at, at < old ? before[at] : absent, at < now ? after[at] : absent]
}

function* ofMaps(before: ReadonlyMap<unknown, unknown>, after: ReadonlyMap<unknown, unknown>): Generator<Differing> {
  for (const [key, value] of before) yield [key, value, after.has(key) ? after.get(key) : absent]
  for (const [key, value] of after) if (!before.has(key)) yield [key, absent, value]
}

const asMap = (value: object): ReadonlyMap<unknown, unknown> =>
  value instanceof Map
    ? value
    : new Map<unknown, unknown>(value instanceof Set ? Array.from(value, (own) => [own, true]) : Object.entries(value))

const ofCollections = (before: Base, after: Base): Iterable<Differing> | undefined => {
  if (before.layout.isSet !== after.layout.isSet || before.layout.compare !== after.layout.compare) return undefined
  return difference(before, after)
}

/** The parts in which two values may differ. Undefined if one has simply replaced the other. */
const partsOf = (before: any, after: any): Iterable<Differing> | undefined => {
  if (typeof before !== "object" || typeof after !== "object" || !before || !after) return undefined
  if (before instanceof Base && after instanceof Base) return ofCollections(before, after)
  if (Object.getPrototypeOf(before) !== Object.getPrototypeOf(after)) return undefined
  if (Array.isArray(before) || (ArrayBuffer.isView(before) && "length" in before))
    return ofArrays(before as Array<unknown>, after)
  if (before instanceof Map || before instanceof Set) return ofMaps(asMap(before), asMap(after))
  if (before instanceof Date) return Object.is(before.getTime(), after.getTime()) ? [] : undefined
  // Another library's collection would show its insides, and an object with private fields nothing.
  const isOpaque = Symbol.iterator in before || (before.constructor !== Object && Object.keys(before).length === 0)
  // A list that has gained or lost a link would differ all the way down.
  const isLinked = Object.values(after).includes(before) || Object.values(before).includes(after)
  return isOpaque || isLinked ? undefined : ofMaps(asMap(before), asMap(after))
}

/** At most `most` of them. */
export const changesOf = (before: unknown, after: unknown, most: number): Array<Change> => {
  const changes: Array<Change> = []
  const entered = new Map<unknown, unknown>()
  const visit = (path: Array<unknown>, old: unknown, now: unknown): void => {
    const { length } = changes
    const parts = path.length < DEEPEST ? partsOf(old, now) : undefined
    if (parts !== undefined) {
      entered.set(old, now)
      try {
        for (const [key, a, b] of parts) {
          if (changes.length >= most) return
          if (!Object.is(a, b) && !(entered.has(a) && entered.get(a) === b)) visit([...path, key], a, b)
        }
        // A pair that has changes is entered again under any other path.
        if (changes.length > length) entered.delete(old)
        return
      } catch {
        // Keys of one kind have given way to another's, and cannot be compared.
        changes.length = length
      }
    }
    changes.push({ path, ...(old !== absent && { before: old }), ...(now !== absent && { after: now }) })
  }
  if (!Object.is(before, after)) visit([], before, after)
  return changes
}
