/**
 * An immutable map in key order. An update gives a new version, and the old one answers as it did.
 * Each operation takes the map first or, for `pipe`, last.
 *
 * @example
 * const stock = SortedMap.set(SortedMap.empty<string, number>(), "pear", 3)
 * SortedMap.ceiling(stock, "p") // ["pear", 3]
 */
import type { Equal } from "effect/Equal"
import type { Order } from "effect/Order"
import type { Pipeable } from "effect/Pipeable"
import * as Sorted from "./internal/collections/collection.ts"
import { compareNatural, type NaturalKey, type NoOrderNeeded } from "./internal/collections/natural.ts"

export type { NaturalKey }

/** Iterates over its entries in ascending key order. */
export interface SortedMap<out K, out V> extends Iterable<readonly [K, V]>, Equal, Pipeable {
  toJSON(): { readonly _id: "SortedMap"; readonly values: ReadonlyArray<unknown> }
  toString(): string
}

/** The keys with `from <= key < to`, in either direction. A bound left out is open. */
export interface Range<K> {
  readonly from?: K | undefined
  readonly to?: K | undefined
  readonly reverse?: boolean | undefined
}

/** A map with no entries. Numbers, strings, bigints, booleans and tuples of these sort naturally; other keys need an `Order`. */
export function empty<K extends NaturalKey = never, V = never>(): SortedMap<K, V>
export function empty<K, V = never>(order: Order<K>): SortedMap<K, V>
export function empty<K, V>(order?: Order<K>): SortedMap<K, V> {
  return Sorted.empty(false, order)
}

/** Loads entries in any order, in linear time if they are sorted. The last value given for a key wins. */
export function fromIterable<K, V>(entries: Iterable<readonly [K, V]>, ...rest: NoOrderNeeded<K>): SortedMap<K, V>
export function fromIterable<K extends NaturalKey, V>(entries: Iterable<readonly [K, V]>): SortedMap<K, V>
export function fromIterable<K, V>(entries: Iterable<readonly [K, V]>, order: Order<K>): SortedMap<K, V>
export function fromIterable<K, V>(entries: Iterable<readonly [K, V]>, order?: Order<K>): SortedMap<K, V> {
  return Sorted.load(false, entries, order)
}

/** Whether `value` is a SortedMap. */
export const isSortedMap = (value: unknown): value is SortedMap<unknown, unknown> => Sorted.isMap(value)

/** The number of entries. */
export const size = <K, V>(map: SortedMap<K, V>): number => Sorted.size(map)

/** The value for `key`, or `undefined`. */
export function get<K>(key: NoInfer<K>): <V>(map: SortedMap<K, V>) => V | undefined
/** The value for `key`, or `undefined`. */
export function get<K, V>(map: SortedMap<K, V>, key: NoInfer<K>): V | undefined
export function get(a: unknown, b?: unknown): unknown {
  return arguments.length < 2 ? (self: unknown) => Sorted.get(self, a) : Sorted.get(a, b)
}

/** Whether there is an entry for `key`. */
export function has<K>(key: NoInfer<K>): <V>(map: SortedMap<K, V>) => boolean
/** Whether there is an entry for `key`. */
export function has<K, V>(map: SortedMap<K, V>, key: NoInfer<K>): boolean
export function has(a: unknown, b?: unknown): unknown {
  return arguments.length < 2 ? (self: unknown) => Sorted.has(self, a) : Sorted.has(a, b)
}

/** Adds or replaces an entry. Returns `map` itself if `key` already has this very value. */
export function set<K, V>(key: K, value: V): (map: SortedMap<K, V>) => SortedMap<K, V>
/** Adds or replaces an entry. Returns `map` itself if `key` already has this very value. */
export function set<K, V>(map: SortedMap<K, V>, key: K, value: V): SortedMap<K, V>
export function set(a: unknown, b: unknown, c?: unknown): unknown {
  return arguments.length < 3 ? (self: unknown) => Sorted.set(self, a, b) : Sorted.set(a, b, c)
}

/** Drops the entry for `key`. Returns `map` itself if there is none. */
export function remove<K>(key: NoInfer<K>): <Own extends K, V>(map: SortedMap<Own, V>) => SortedMap<Own, V>
/** Drops the entry for `key`. Returns `map` itself if there is none. */
export function remove<K, V>(map: SortedMap<K, V>, key: NoInfer<K>): SortedMap<K, V>
export function remove(a: unknown, b?: unknown): unknown {
  return arguments.length < 2 ? (self: unknown) => Sorted.remove(self, a) : Sorted.remove(a, b)
}

/** Replaces the value for `key` with `change(old)`. On either side, `undefined` means no entry. */
export function update<K, V>(
  key: K,
  change: (old: V | undefined) => V | undefined
): (map: SortedMap<K, V>) => SortedMap<K, V>
/**
 * Replaces the value for `key` with `change(old)`. On either side, `undefined` means no entry.
 *
 * @example
 * SortedMap.update(SortedMap.empty<string, number>(), "pear", (count = 0) => count + 1)
 */
export function update<K, V>(
  map: SortedMap<K, V>,
  key: K,
  change: (old: V | undefined) => V | undefined
): SortedMap<K, V>
export function update(a: unknown, b: unknown, c?: unknown): unknown {
  return arguments.length < 3 ? (self: unknown) => Sorted.update(self, a, b) : Sorted.update(a, b, c)
}

/** The entry at `index` in key order, counting from 0, or `undefined`. */
export function at(index: number): <K, V>(map: SortedMap<K, V>) => readonly [K, V] | undefined
/** The entry at `index` in key order, counting from 0, or `undefined`. */
export function at<K, V>(map: SortedMap<K, V>, index: number): readonly [K, V] | undefined
export function at(a: unknown, b?: unknown): unknown {
  return arguments.length < 2 ? (self: unknown) => Sorted.at(self, a) : Sorted.at(a, b)
}

/** The entry with the smallest key. */
export const first = <K, V>(map: SortedMap<K, V>): readonly [K, V] | undefined => Sorted.first(map)

/** The entry with the largest key. */
export const last = <K, V>(map: SortedMap<K, V>): readonly [K, V] | undefined => Sorted.last(map)

/** The entry with the largest key at or below `key`. */
export function floor<K>(key: NoInfer<K>): <V>(map: SortedMap<K, V>) => readonly [K, V] | undefined
/** The entry with the largest key at or below `key`. */
export function floor<K, V>(map: SortedMap<K, V>, key: NoInfer<K>): readonly [K, V] | undefined
export function floor(a: unknown, b?: unknown): unknown {
  return arguments.length < 2 ? (self: unknown) => Sorted.below(self, a, true) : Sorted.below(a, b, true)
}

/** The entry with the largest key strictly below `key`. */
export function lower<K>(key: NoInfer<K>): <V>(map: SortedMap<K, V>) => readonly [K, V] | undefined
/** The entry with the largest key strictly below `key`. */
export function lower<K, V>(map: SortedMap<K, V>, key: NoInfer<K>): readonly [K, V] | undefined
export function lower(a: unknown, b?: unknown): unknown {
  return arguments.length < 2 ? (self: unknown) => Sorted.below(self, a, false) : Sorted.below(a, b, false)
}

/** The entry with the smallest key at or above `key`. */
export function ceiling<K>(key: NoInfer<K>): <V>(map: SortedMap<K, V>) => readonly [K, V] | undefined
/** The entry with the smallest key at or above `key`. */
export function ceiling<K, V>(map: SortedMap<K, V>, key: NoInfer<K>): readonly [K, V] | undefined
export function ceiling(a: unknown, b?: unknown): unknown {
  return arguments.length < 2 ? (self: unknown) => Sorted.above(self, a, true) : Sorted.above(a, b, true)
}

/** The entry with the smallest key strictly above `key`. */
export function higher<K>(key: NoInfer<K>): <V>(map: SortedMap<K, V>) => readonly [K, V] | undefined
/** The entry with the smallest key strictly above `key`. */
export function higher<K, V>(map: SortedMap<K, V>, key: NoInfer<K>): readonly [K, V] | undefined
export function higher(a: unknown, b?: unknown): unknown {
  return arguments.length < 2 ? (self: unknown) => Sorted.above(self, a, false) : Sorted.above(a, b, false)
}

/** How many keys are strictly below `key`, which need not be in the map. */
export function rank<K>(key: NoInfer<K>): <V>(map: SortedMap<K, V>) => number
/** How many keys are strictly below `key`, which need not be in the map. */
export function rank<K, V>(map: SortedMap<K, V>, key: NoInfer<K>): number
export function rank(a: unknown, b?: unknown): unknown {
  return arguments.length < 2 ? (self: unknown) => Sorted.rank(self, a) : Sorted.rank(a, b)
}

/** The entries with `from <= key < to`, lazily. `reverse` gives the same entries, largest key first. */
export function range<K>(bounds?: Range<NoInfer<K>>): <V>(map: SortedMap<K, V>) => IterableIterator<readonly [K, V]>
/** The entries with `from <= key < to`, lazily. `reverse` gives the same entries, largest key first. */
export function range<K, V>(map: SortedMap<K, V>, bounds?: Range<NoInfer<K>>): IterableIterator<readonly [K, V]>
export function range(a?: unknown, b?: unknown): unknown {
  return arguments.length < 2 && !Sorted.isMap(a) ? (self: unknown) => Sorted.range(self, a) : Sorted.range(a, b)
}

/** The keys in ascending order, lazily. */
export const keys = <K, V>(map: SortedMap<K, V>): IterableIterator<K> => Sorted.keys(map)

/** The values in the order of their keys, lazily. */
export const values = <K, V>(map: SortedMap<K, V>): IterableIterator<V> => Sorted.values(map)

/** The first entry, in key order, that passes `test`. Faster than a loop over the map. */
export function findFirst<K, V>(
  test: (value: V, key: K) => boolean
): (map: SortedMap<K, V>) => readonly [K, V] | undefined
/** The first entry, in key order, that passes `test`. Faster than a loop over the map. */
export function findFirst<K, V>(map: SortedMap<K, V>, test: (value: V, key: K) => boolean): readonly [K, V] | undefined
export function findFirst(a: unknown, b?: unknown): unknown {
  return arguments.length < 2 ? (self: unknown) => Sorted.findFirst(self, a) : Sorted.findFirst(a, b)
}

/**
 * The value of the latest key at or before `key`. Where keys are arrays, only the last item may be earlier, and the
 * others must be equal.
 *
 * @example
 * const rates = SortedMap.fromIterable<readonly [string, number], number>([[["CHF", 1], 1.07], [["USD", 5], 0.96]])
 * SortedMap.asOf(rates, ["USD", 7]) // 0.96
 * SortedMap.asOf(rates, ["USD", 2]) // undefined
 */
export function asOf<K>(key: NoInfer<K>): <V>(map: SortedMap<K, V>) => V | undefined
/** The value of the latest key at or before `key`. Where keys are arrays, only the last item may be earlier. */
export function asOf<K, V>(map: SortedMap<K, V>, key: NoInfer<K>): V | undefined
export function asOf(a: unknown, b?: unknown): unknown {
  return arguments.length < 2 ? (self: unknown) => latest(self, a) : latest(a, b)
}

const latest = (map: unknown, key: unknown): unknown => {
  const entry = Sorted.below(map, key, true)
  const [found, value] = entry ?? []
  if (!Array.isArray(key)) return value
  const isPeer =
    Array.isArray(found) && key.every((own, at) => at === key.length - 1 || compareNatural(own, found[at]) === 0)
  return isPeer ? value : undefined
}
