/**
 * An immutable set in ascending order. An update gives a new version, and the old one answers as it did.
 * Each operation takes the set first or, for `pipe`, last.
 *
 * @example
 * const primes = SortedSet.fromIterable([7, 2, 5, 3])
 * SortedSet.floor(primes, 6) // 5
 */
import type { Equal } from "effect/Equal"
import type { Order } from "effect/Order"
import type { Pipeable } from "effect/Pipeable"
import * as Sorted from "./internal/collections/collection.ts"
import type { NaturalKey, NoOrderNeeded } from "./internal/collections/natural.ts"
import type { Range } from "./SortedMap.ts"

export type { NaturalKey, Range }

/** Iterates over its members in ascending order. */
export interface SortedSet<out A> extends Iterable<A>, Equal, Pipeable {
  toJSON(): { readonly _id: "SortedSet"; readonly values: ReadonlyArray<unknown> }
  toString(): string
}

/** A set with no members. Numbers, strings, bigints, booleans and tuples of these sort naturally; others need an `Order`. */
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
export function has<A>(member: NoInfer<A>): (set: SortedSet<A>) => boolean
/** Whether `member` is in the set. */
export function has<A>(set: SortedSet<A>, member: NoInfer<A>): boolean
export function has(a: unknown, b?: unknown): unknown {
  return arguments.length < 2 ? (self: unknown) => Sorted.has(self, a) : Sorted.has(a, b)
}

/** Adds a member. Returns `set` itself if it is already there. */
export function add<A>(member: A): (set: SortedSet<A>) => SortedSet<A>
/** Adds a member. Returns `set` itself if it is already there. */
export function add<A>(set: SortedSet<A>, member: A): SortedSet<A>
export function add(a: unknown, b?: unknown): unknown {
  return arguments.length < 2 ? (self: unknown) => Sorted.set(self, a, true) : Sorted.set(a, b, true)
}

/** Drops a member. Returns `set` itself if it is not there. */
export function remove<A>(member: NoInfer<A>): <Own extends A>(set: SortedSet<Own>) => SortedSet<Own>
/** Drops a member. Returns `set` itself if it is not there. */
export function remove<A>(set: SortedSet<A>, member: NoInfer<A>): SortedSet<A>
export function remove(a: unknown, b?: unknown): unknown {
  return arguments.length < 2 ? (self: unknown) => Sorted.remove(self, a) : Sorted.remove(a, b)
}

/** The member at `index` in ascending order, counting from 0, or `undefined`. */
export function at(index: number): <A>(set: SortedSet<A>) => A | undefined
/** The member at `index` in ascending order, counting from 0, or `undefined`. */
export function at<A>(set: SortedSet<A>, index: number): A | undefined
export function at(a: unknown, b?: unknown): unknown {
  return arguments.length < 2 ? (self: unknown) => Sorted.at(self, a) : Sorted.at(a, b)
}

/** The smallest member. */
export const first = <A>(set: SortedSet<A>): A | undefined => Sorted.first(set)

/** The largest member. */
export const last = <A>(set: SortedSet<A>): A | undefined => Sorted.last(set)

/** The largest member at or below `bound`. */
export function floor<A>(bound: NoInfer<A>): (set: SortedSet<A>) => A | undefined
/** The largest member at or below `bound`. */
export function floor<A>(set: SortedSet<A>, bound: NoInfer<A>): A | undefined
export function floor(a: unknown, b?: unknown): unknown {
  return arguments.length < 2 ? (self: unknown) => Sorted.below(self, a, true) : Sorted.below(a, b, true)
}

/** The largest member strictly below `bound`. */
export function lower<A>(bound: NoInfer<A>): (set: SortedSet<A>) => A | undefined
/** The largest member strictly below `bound`. */
export function lower<A>(set: SortedSet<A>, bound: NoInfer<A>): A | undefined
export function lower(a: unknown, b?: unknown): unknown {
  return arguments.length < 2 ? (self: unknown) => Sorted.below(self, a, false) : Sorted.below(a, b, false)
}

/** The smallest member at or above `bound`. */
export function ceiling<A>(bound: NoInfer<A>): (set: SortedSet<A>) => A | undefined
/** The smallest member at or above `bound`. */
export function ceiling<A>(set: SortedSet<A>, bound: NoInfer<A>): A | undefined
export function ceiling(a: unknown, b?: unknown): unknown {
  return arguments.length < 2 ? (self: unknown) => Sorted.above(self, a, true) : Sorted.above(a, b, true)
}

/** The smallest member strictly above `bound`. */
export function higher<A>(bound: NoInfer<A>): (set: SortedSet<A>) => A | undefined
/** The smallest member strictly above `bound`. */
export function higher<A>(set: SortedSet<A>, bound: NoInfer<A>): A | undefined
export function higher(a: unknown, b?: unknown): unknown {
  return arguments.length < 2 ? (self: unknown) => Sorted.above(self, a, false) : Sorted.above(a, b, false)
}

/** How many members are strictly below `bound`, which need not be a member. */
export function rank<A>(bound: NoInfer<A>): (set: SortedSet<A>) => number
/** How many members are strictly below `bound`, which need not be a member. */
export function rank<A>(set: SortedSet<A>, bound: NoInfer<A>): number
export function rank(a: unknown, b?: unknown): unknown {
  return arguments.length < 2 ? (self: unknown) => Sorted.rank(self, a) : Sorted.rank(a, b)
}

/** The members with `from <= member < to`, lazily. `reverse` gives the same members, largest first. */
export function range<A>(bounds?: Range<NoInfer<A>>): (set: SortedSet<A>) => IterableIterator<A>
/** The members with `from <= member < to`, lazily. `reverse` gives the same members, largest first. */
export function range<A>(set: SortedSet<A>, bounds?: Range<NoInfer<A>>): IterableIterator<A>
export function range(a?: unknown, b?: unknown): unknown {
  return arguments.length < 2 && !Sorted.isSet(a) ? (self: unknown) => Sorted.range(self, a) : Sorted.range(a, b)
}

/** The members in ascending order, lazily. */
export const values = <A>(set: SortedSet<A>): IterableIterator<A> => Sorted.keys(set)

/** The smallest member that passes `test`. Faster than a loop over the set. */
export function findFirst<A>(test: (member: A) => boolean): (set: SortedSet<A>) => A | undefined
/** The smallest member that passes `test`. Faster than a loop over the set. */
export function findFirst<A>(set: SortedSet<A>, test: (member: A) => boolean): A | undefined
export function findFirst(a: unknown, b?: unknown): unknown {
  return arguments.length < 2 ? (self: unknown) => Sorted.findFirst(self, a) : Sorted.findFirst(a, b)
}
