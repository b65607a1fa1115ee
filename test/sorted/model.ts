import type { Order } from "effect/Order"

/** A seeded source of integers from 0 up to, but not including, `limit`. */
export type Random = (limit: number) => number

export const seeded =
  (seed: number): Random =>
  (limit) =>
    (seed = (seed * 48271) % 2147483647) % limit

/** Stands for any kind of key, so that one test body serves them all. */
// oxlint-disable-next-line typescript/no-explicit-any
export type Key = any

export interface KeyKind {
  readonly name: string
  readonly make: (random: Random) => Key
  /** The reference order. The collection is given it only if `custom` is set. */
  readonly compare: Order<Key>
  readonly custom?: true
}

const plain: Order<Key> = (a, b) => (a < b ? -1 : a > b ? 1 : 0)
const itemwise: Order<Key> = (a, b) => {
  if (!Array.isArray(a)) return plain(a, b)
  const differing = a.findIndex((item, i) => i < b.length && itemwise(item, b[i]) !== 0)
  return differing < 0 ? plain(a.length, b.length) : itemwise(a[differing], b[differing])
}

const pick = <A>(random: Random, items: ArrayLike<A>): A => items[random(items.length)]!
const text = (random: Random, alphabet: string, longest: number): string =>
  Array.from({ length: random(longest + 1) }, () => pick(random, alphabet)).join("")

const extremes = [-Infinity, Infinity, 0, Number.MIN_VALUE, Number.MAX_VALUE, 2 ** 31, -(2 ** 31), 2 ** 53]
/** Both sides of each change in packed width, and lone surrogates. */
const awkwardUnits = "\0\x01a\x7f\x80\xff\u07fe\u07ff\u0800\u0801\ud83d\ude00\ufffe\uffff"

export const keyKinds: ReadonlyArray<KeyKind> = [
  { name: "integers", make: (random) => random(8000) - 4000, compare: plain },
  {
    name: "fractions and extremes",
    make: (random) =>
      random(50) === 0 ? pick(random, extremes) : (random(8000) - 4000) * pick(random, [0.1, 1e9]) + 0,
    compare: plain
  },
  { name: "words", make: (random) => text(random, "abcdefghijklmnopqrstuvwxyz", 8), compare: plain },
  { name: "strings that are prefixes of each other", make: (random) => text(random, "\0a", 16), compare: plain },
  { name: "strings in any script", make: (random) => text(random, awkwardUnits, 6), compare: plain },
  {
    name: "paths with long shared parts",
    make: (random) =>
      random(100) === 0
        ? text(random, "/su", 3)
        : `/srv/${pick(random, ["data", "dataset", "logs"])}/${random(9)}/archive/${random(200)}`,
    compare: plain
  },
  { name: "bigints", make: (random) => BigInt(random(80) - 40) * 10n ** 20n + BigInt(random(100)), compare: plain },
  { name: "64-bit bigints", make: (random) => (BigInt(random(80) - 40) << 58n) + BigInt(random(100)), compare: plain },
  {
    name: "tuples of one shape",
    make: (random) => [random(40) / 2, text(random, "ab", 3), random(2) === 0, BigInt(random(5))],
    compare: itemwise
  },
  {
    name: "tuples of one shape, led by strings",
    make: (random) => [`/srv/${text(random, "ab", 4)}`, random(200)],
    compare: itemwise
  },
  {
    name: "integers, or null",
    make: (random) => (random(200) === 0 ? null : random(8000) - 4000),
    compare: (a, b) => plain(a ?? -Infinity, b ?? -Infinity)
  },
  {
    name: "nested tuples",
    make: (random) => [random(40), [text(random, "ab", 3), BigInt(random(5))], random(9) / 2].slice(0, 1 + random(3)),
    compare: itemwise
  },
  {
    name: "tuples led by strings, or empty",
    make: (random) => [text(random, "ab\u4e00", 6), random(9)].slice(0, random(9)),
    compare: itemwise
  },
  { name: "tuples led by tuples", make: (random) => [[random(90)].slice(0, random(9)), random(90)], compare: itemwise },
  {
    name: "objects under an Order",
    make: (random) => ({ id: random(8000) }),
    compare: (a, b) => plain(b.id, a.id),
    custom: true
  }
]

/** The collection under test, as a map. A set adapts to it by ignoring values. */
export interface Subject<C> {
  readonly load: (entries: ReadonlyArray<Entry>, order: Order<Key> | undefined) => C
  readonly set: (self: C, key: Key, value: number) => C
  readonly remove: (self: C, key: Key) => C
  /** What the collection should yield for an entry. */
  readonly item: (entry: Entry) => unknown
  readonly queries: {
    readonly size: (self: C) => number
    readonly has: (self: C, key: Key) => boolean
    readonly rank: (self: C, key: Key) => number
    readonly at: (self: C, index: number) => unknown
    readonly range: (self: C, bounds: { from?: Key; to?: Key; reverse?: boolean }) => Iterable<unknown>
  } & Record<"first" | "last", (self: C) => unknown> &
    Record<"floor" | "ceiling" | "lower" | "higher", (self: C, key: Key) => unknown>
}

export type Entry = readonly [key: Key, value: number]

/** The index of the first entry whose key is not below `key`. */
export function lowerBound(entries: ReadonlyArray<Entry>, key: unknown, compare: Order<Key>): number {
  let [low, high] = [0, entries.length]
  while (low < high) {
    const middle = (low + high) >> 1
    if (compare(entries[middle]![0], key) < 0) low = middle + 1
    else high = middle
  }
  return low
}
