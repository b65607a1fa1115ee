/**
 * An immutable set in ascending order. An update shares structure with the version it came from and never changes it.
 *
 * @example
 * const primes = SortedSet.fromIterable([7, 2, 5, 3])
 * SortedSet.floor(primes, 6) // 5
 */
import type { Equal } from "effect/Equal"
import type { Order } from "effect/Order"
import * as Sorted from "./internal/collections/collection.ts"
import type { NaturalKey, NoOrderNeeded } from "./internal/collections/natural.ts"
import type { Range } from "./SortedMap.ts"

export type { NaturalKey, Range }

/** Iterates over its members in ascending order. */
export interface SortedSet<out A> extends Iterable<A>, Equal {
  toJSON(): { readonly _id: "SortedSet"; readonly values: ReadonlyArray<unknown> }
  toString(): string
}

/** A set with no members. Numbers, strings, bigints and tuples of these sort naturally; others need an `Order`. */
export function empty<A extends NaturalKey = never>(): SortedSet<A>
export function empty<A>(order: Order<A>): SortedSet<A>
export function empty<A>(order?: Order<A>): SortedSet<A> {
  return Sorted.empty(true, order)
}

/** Loads members in any order, in linear time if they are sorted. */
export function fromIterable<A>(members: Iterable<A>, ...rest: NoOrderNeeded<A>): SortedSet<A>
export function fromIterable<A extends NaturalKey>(members: Iterable<A>): SortedSet<A>
export function fromIterable<A>(members: Iterable<A>, order: Order<A>): SortedSet<A>
export function fromIterable<A>(members: Iterable<A>, order?: Order<A>): SortedSet<A> {
  return Sorted.load(true, members, order)
}

/** Whether `value` is a SortedSet. */
export const isSortedSet = (value: unknown): value is SortedSet<unknown> => Sorted.isSet(value)

/** The number of members. */
export const size = <A>(set: SortedSet<A>): number => Sorted.size(set)

/** Whether `member` is in the set. */
export const has = <A>(set: SortedSet<A>, member: NoInfer<A>): boolean => Sorted.has(set, member)

/** Adds a member. Returns `set` itself if it is already there. */
export const add = <A>(set: SortedSet<A>, member: A): SortedSet<A> => Sorted.set(set, member, true)

/** Drops a member. Returns `set` itself if it is not there. */
export const remove = <A>(set: SortedSet<A>, member: NoInfer<A>): SortedSet<A> => Sorted.remove(set, member)

/** The member at `index` in ascending order, counting from 0, or `undefined`. */
export const at = <A>(set: SortedSet<A>, index: number): A | undefined => Sorted.at(set, index)

/** The smallest member. */
export const first = <A>(set: SortedSet<A>): A | undefined => Sorted.first(set)

/** The largest member. */
export const last = <A>(set: SortedSet<A>): A | undefined => Sorted.last(set)

/** The largest member at or below `bound`. */
export const floor = <A>(set: SortedSet<A>, bound: NoInfer<A>): A | undefined => Sorted.below(set, bound, true)

/** The largest member strictly below `bound`. */
export const lower = <A>(set: SortedSet<A>, bound: NoInfer<A>): A | undefined => Sorted.below(set, bound, false)

/** The smallest member at or above `bound`. */
export const ceiling = <A>(set: SortedSet<A>, bound: NoInfer<A>): A | undefined => Sorted.above(set, bound, true)

/** The smallest member strictly above `bound`. */
export const higher = <A>(set: SortedSet<A>, bound: NoInfer<A>): A | undefined => Sorted.above(set, bound, false)

/** How many members are strictly below `bound`, which need not be a member. */
export const rank = <A>(set: SortedSet<A>, bound: NoInfer<A>): number => Sorted.rank(set, bound)

/** The members with `from <= member < to`, lazily. `reverse` gives the same members, largest first. */
export const range = <A>(set: SortedSet<A>, bounds: Range<NoInfer<A>> = {}): IterableIterator<A> =>
  Sorted.range(set, bounds)

/** The members in ascending order, lazily. */
export const values = <A>(set: SortedSet<A>): IterableIterator<A> => range(set)

/** The smallest member that passes `test`. Faster than a loop over the set. */
export const findFirst = <A>(set: SortedSet<A>, test: (member: A) => boolean): A | undefined =>
  Sorted.findFirst(set, test)
