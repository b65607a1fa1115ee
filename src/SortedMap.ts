/**
 * An immutable map in key order. An update shares structure with the version it came from and never changes it.
 *
 * @example
 * const stock = SortedMap.set(SortedMap.empty<string, number>(), "pear", 3)
 * SortedMap.ceiling(stock, "p") // ["pear", 3]
 */
import type { Equal } from "effect/Equal"
import type { Order } from "effect/Order"
import * as Sorted from "./internal/collections/collection.ts"
import type { NaturalKey, NoOrderNeeded } from "./internal/collections/natural.ts"

export type { NaturalKey }

/** Iterates over its entries in ascending key order. */
export interface SortedMap<out K, out V> extends Iterable<readonly [K, V]>, Equal {
  toJSON(): { readonly _id: "SortedMap"; readonly values: ReadonlyArray<unknown> }
  toString(): string
}

/** The keys with `from <= key < to`, in either direction. A bound left out is open. */
export interface Range<K> {
  readonly from?: K | undefined
  readonly to?: K | undefined
  readonly reverse?: boolean | undefined
}

/** A map with no entries. Numbers, strings, bigints and tuples of these sort naturally; other keys need an `Order`. */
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
export const get = <K, V>(map: SortedMap<K, V>, key: NoInfer<K>): V | undefined => Sorted.get(map, key)

/** Whether there is an entry for `key`. */
export const has = <K, V>(map: SortedMap<K, V>, key: NoInfer<K>): boolean => Sorted.has(map, key)

/** Adds or replaces an entry. Returns `map` itself if `key` already has this very value. */
export const set = <K, V>(map: SortedMap<K, V>, key: K, value: V): SortedMap<K, V> => Sorted.set(map, key, value)

/** Drops the entry for `key`. Returns `map` itself if there is none. */
export const remove = <K, V>(map: SortedMap<K, V>, key: NoInfer<K>): SortedMap<K, V> => Sorted.remove(map, key)

/**
 * Replaces the value for `key` with `change(old)`. On either side, `undefined` means no entry.
 *
 * @example
 * SortedMap.update(counts, word, (count = 0) => count + 1)
 */
export const update = <K, V>(
  map: SortedMap<K, V>,
  key: K,
  change: (old: V | undefined) => V | undefined
): SortedMap<K, V> => Sorted.update(map, key, change)

/** The entry at `index` in key order, counting from 0, or `undefined`. */
export const at = <K, V>(map: SortedMap<K, V>, index: number): readonly [K, V] | undefined => Sorted.at(map, index)

/** The entry with the smallest key. */
export const first = <K, V>(map: SortedMap<K, V>): readonly [K, V] | undefined => Sorted.first(map)

/** The entry with the largest key. */
export const last = <K, V>(map: SortedMap<K, V>): readonly [K, V] | undefined => Sorted.last(map)

/** The entry with the largest key at or below `key`. */
export const floor = <K, V>(map: SortedMap<K, V>, key: NoInfer<K>): readonly [K, V] | undefined =>
  Sorted.below(map, key, true)

/** The entry with the largest key strictly below `key`. */
export const lower = <K, V>(map: SortedMap<K, V>, key: NoInfer<K>): readonly [K, V] | undefined =>
  Sorted.below(map, key, false)

/** The entry with the smallest key at or above `key`. */
export const ceiling = <K, V>(map: SortedMap<K, V>, key: NoInfer<K>): readonly [K, V] | undefined =>
  Sorted.above(map, key, true)

/** The entry with the smallest key strictly above `key`. */
export const higher = <K, V>(map: SortedMap<K, V>, key: NoInfer<K>): readonly [K, V] | undefined =>
  Sorted.above(map, key, false)

/** How many keys are strictly below `key`, which need not be in the map. */
export const rank = <K, V>(map: SortedMap<K, V>, key: NoInfer<K>): number => Sorted.rank(map, key)

/** The entries with `from <= key < to`, lazily. `reverse` gives the same entries, largest key first. */
export const range = <K, V>(map: SortedMap<K, V>, bounds: Range<NoInfer<K>> = {}): IterableIterator<readonly [K, V]> =>
  Sorted.range(map, bounds)

/** The keys in ascending order, lazily. */
export const keys = <K, V>(map: SortedMap<K, V>): IterableIterator<K> => Sorted.keys(map)

/** The values in the order of their keys, lazily. */
export const values = <K, V>(map: SortedMap<K, V>): IterableIterator<V> => Sorted.values(map)

/** The first entry, in key order, that passes `test`. Faster than a loop over the map. */
export const findFirst = <K, V>(
  map: SortedMap<K, V>,
  test: (value: V, key: K) => boolean
): readonly [K, V] | undefined => Sorted.findFirst(map, test)
