import * as Data from "effect/Data"
import * as Equal from "effect/Equal"
import { pipe } from "effect/Function"
import * as Hash from "effect/Hash"
import * as Order from "effect/Order"
import { inspect } from "node:util"
import { describe, expect, expectTypeOf, it } from "vitest"
import { hasCustomOrder, view } from "../src/internal/collections/collection.ts"
import * as SortedMap from "../src/SortedMap.ts"
import { exercise } from "./sorted/exercise.ts"
import { type Key, keyKinds, seeded, type Subject } from "./sorted/model.ts"

const subject: Subject<SortedMap.SortedMap<unknown, number>> = {
  load: (entries, order) => (order ? SortedMap.fromIterable(entries, order) : SortedMap.fromIterable(entries)),
  set: SortedMap.set,
  remove: SortedMap.remove,
  item: (entry) => entry,
  queries: SortedMap
}

const squares = (count: number) => Array.from({ length: count }, (_, i): [number, number] => [i, i * i])

/** A map whose keys the compiler does not check. */
const loose = (...keys: Array<unknown>) =>
  keys.reduce<SortedMap.SortedMap<unknown, number>>((map, key) => SortedMap.set(map, key, 1), SortedMap.empty())

/** Every object that can be reached from `value`. */
function reachable(value: unknown, seen = new Set<object>()): Set<object> {
  if (typeof value === "object" && value !== null && !seen.has(value)) {
    seen.add(value)
    for (const part of Object.values(value)) reachable(part, seen)
  }
  return seen
}

describe("against a sorted array", () => {
  it.each(keyKinds)("agrees in every version: $name", (kind) => exercise(subject, kind, 1), 30_000)

  it.each(keyKinds)("gets what was last set: $name", ({ make, compare, custom }) => {
    const random = seeded(3)
    const entries = Array.from({ length: 3000 }, (_, i) => [make(random), i] as const)
    const sorted = entries.toSorted(([a], [b]) => compare(a, b))
    const latest = sorted.filter(([key], i) => i === sorted.length - 1 || compare(key, sorted[i + 1]![0]) !== 0)
    for (const input of [entries, sorted]) {
      const map = subject.load(input, custom ? compare : undefined)
      expect(latest.map(([key]) => [key, SortedMap.get(map, key)])).toEqual(latest)
      expect(SortedMap.size(map)).toBe(latest.length)
    }
  })

  it("stays correct four levels deep", () => {
    const entries = squares(60_000)
    const map = entries.reduce(
      (map, [key]) => (key % 50 === 0 ? map : SortedMap.remove(map, key)),
      SortedMap.fromIterable(entries)
    )
    expect([...map]).toEqual(entries.filter(([key]) => key % 50 === 0))
    expect(SortedMap.rank(map, 50_001)).toBe(1001)
  })

  it("loads, and then empties, a map of any size", () => {
    for (const count of [...Array(80).keys(), 575, 576, 577, 601]) {
      const entries = squares(count)
      const map = SortedMap.fromIterable(entries.values())
      expect([...map]).toEqual(entries)
      expect([...entries.reduceRight((map, [key]) => SortedMap.remove(map, key), map)]).toEqual([])
    }
  })
})

describe("updates", () => {
  const stock = SortedMap.fromIterable([["pear", 3]])

  it("return the same map when nothing changes", () => {
    const map = SortedMap.fromIterable(squares(2000))
    expect(SortedMap.set(map, 30, 900)).toBe(map)
    expect(SortedMap.remove(map, -1)).toBe(map)
    expect(SortedMap.update(map, 30, (old) => old)).toBe(map)
    expect(SortedMap.update(map, -1, () => undefined)).toBe(map)
  })

  it("add, change and remove through update", () => {
    const increment = (count = 0) => count + 1
    expect(SortedMap.get(SortedMap.update(stock, "pear", increment), "pear")).toBe(4)
    expect(SortedMap.get(SortedMap.update(stock, "fig", increment), "fig")).toBe(1)
    expect([...SortedMap.update(stock, "pear", () => undefined)]).toEqual([])
  })

  it("store undefined, null and arrays like any other value", () => {
    const entries = squares(100).map(([key]) => [key, [undefined, null, [key, [key]]][key % 3]] as const)
    const map = entries.slice(0, 90).reduce((map, [key]) => SortedMap.remove(map, key), SortedMap.fromIterable(entries))
    expect([...map]).toEqual(entries.slice(90))
    expect(SortedMap.has(map, 90)).toBe(true)
  })

  it("never write to the nodes of a loaded version", () => {
    const random = seeded(4)
    const old = SortedMap.fromIterable(squares(2000).map(([key]) => [`key ${key}`, key]))
    for (const part of reachable(old)) Object.freeze(part)
    let map = old
    for (let n = 0; n < 10_000; n++) {
      const key = `key ${random(3000)}`
      map = n > 3000 ? SortedMap.remove(map, key) : SortedMap.set(map, key, n)
    }
    expect(SortedMap.size(old)).toBe(2000)
  })

  it("share nearly everything with the older version", () => {
    const old = SortedMap.fromIterable(squares(20_000))
    const shared = reachable(old)
    expect([...reachable(SortedMap.set(old, 0.5, 0))].filter((part) => !shared.has(part)).length).toBeLessThan(12)
  })
})

describe("queries", () => {
  const map = SortedMap.fromIterable(squares(1000))

  it("give undefined for an index that is out of range or no integer", () => {
    for (const index of [-1, 1000, 0.5, NaN, Infinity]) expect(SortedMap.at(map, index)).toBeUndefined()
  })

  it("include a range's from and exclude its to, in both directions", () => {
    const keysIn = (bounds: SortedMap.Range<number>) => Array.from(SortedMap.range(map, bounds), ([key]) => key)
    expect(keysIn({ to: 2 })).toEqual([0, 1])
    expect(keysIn({ from: 998 })).toEqual([998, 999])
    expect(keysIn({ from: 2, to: 5, reverse: true })).toEqual([4, 3, 2])
    expect(keysIn({ from: 5, to: 2 })).toEqual([])
  })

  it("refuse a range's unknown option", () => {
    // @ts-expect-error
    expect(() => SortedMap.range(map, { form: 2 })).toThrow('SortedMap.range has no option "form"')
    // @ts-expect-error
    expect(() => SortedMap.range(map, { reverse: "no" })).toThrow("true or false")
  })

  it("list keys and values", () => {
    expect([...SortedMap.keys(map)]).toEqual(squares(1000).map(([key]) => key))
    expect([...SortedMap.values(map)]).toEqual(squares(1000).map(([, value]) => value))
  })

  it("stop findFirst at the first match", () => {
    const seen: Array<number> = []
    expect(SortedMap.findFirst(map, (value, key) => seen.push(key) > 0 && value >= 490_000)).toEqual([700, 490_000])
    expect(seen).toEqual([...Array(701).keys()])
    expect(SortedMap.findFirst(map, () => false)).toBeUndefined()
  })

  it("do not mistake a string for one that differs only in a shared prefix", () => {
    const paths = SortedMap.fromIterable(squares(20).map(([key]) => [`/srv/${key % 2}/archive/${key}`, key]))
    for (const key of SortedMap.keys(paths)) expect(SortedMap.has(paths, key.replace("srv", "usr"))).toBe(false)
  })
})

describe("keys", () => {
  it("treat -0 and 0 as one", () => {
    expect([...SortedMap.keys(loose(-0, 0))]).toEqual([0])
    expect([...SortedMap.keys(loose([-0, [-0]], [0, [0]]))]).toEqual([[0, [0]]])
    expect(SortedMap.has(loose(0), -0)).toBe(true)
  })

  it("refuse NaN in every operation", () => {
    const { get, has, remove, rank, floor, ceiling, lower, higher } = SortedMap
    for (const map of [loose(), loose(1), loose([1]), SortedMap.empty<Key, number>(Order.number)]) {
      expect(() => SortedMap.set(map, NaN, 1)).toThrow(/NaN cannot be a key/)
      expect(() => SortedMap.range(map, { from: NaN })).toThrow(/NaN/)
      for (const operation of [get, has, remove, rank, floor, ceiling, lower, higher]) {
        expect(() => Reflect.apply(operation, undefined, [map, NaN])).toThrow(/NaN/)
      }
    }
    expect(() => loose([1], [2, [NaN]])).toThrow(/NaN/)
    expect(() => SortedMap.fromIterable([[NaN, 1]])).toThrow(/NaN/)
  })

  it("refuse mixed kinds", () => {
    expect(() => loose(1, "1")).toThrow("Cannot compare a string with a number")
    expect(() => loose("1", [1])).toThrow("Cannot compare a tuple with a string")
    expect(() => loose(1n, 1)).toThrow("Cannot compare a number with a bigint")
    expect(() => loose([1], 1n)).toThrow("Cannot compare a bigint with a tuple")
    expect(() => loose([1, 2], [1, "2"])).toThrow("Cannot compare a string with a number")
    expect(() => loose([], [1], ["1"])).toThrow("Cannot compare a string with a number")
    expect(() => loose(...squares(100), [1n])).toThrow("Cannot compare a bigint with a number")
    expect(() => SortedMap.get(loose(1), "1")).toThrow("Cannot compare")
    expect(() =>
      SortedMap.fromIterable<number | string, number>([
        [1, 1],
        ["2", 1]
      ])
    ).toThrow("Cannot compare")
  })

  it("may be booleans, and undefined or null among any others", () => {
    const keysOf = (...keys: Array<unknown>) => [...SortedMap.keys(loose(...keys))]
    expect(keysOf(true, null, false, undefined)).toEqual([undefined, null, false, true])
    expect(keysOf("a", undefined, "")).toEqual([undefined, "", "a"])
    expect(keysOf([1, true], [1, undefined], [null, false])).toEqual([
      [null, false],
      [1, undefined],
      [1, true]
    ])
    expect(() => loose(true, 1)).toThrow("Cannot compare a number with a boolean")
    expect(() => loose([undefined], [1], ["1"])).toThrow("Cannot compare a string with a number")
    expect(Equal.equals(SortedMap.remove(loose(1, null), null), loose(1))).toBe(true)
  })

  it("refuse a tuple that cannot be compared at once, however many others came before", () => {
    const map = loose(...squares(2000))
    expect(() => SortedMap.set(map, [7, "49"], 1)).toThrow("Cannot compare a string with a number")
    expect([...SortedMap.keys(map)]).toEqual(squares(2000))
  })

  it("may change kind once the map is empty", () => {
    expect([...SortedMap.set(SortedMap.remove(loose("a"), "a"), 1, 1)]).toEqual([[1, 1]])
  })

  it("need an Order when they have no natural one", () => {
    for (const key of [{}, new Date(0), Symbol(), [1, {}]]) expect(() => loose(key)).toThrow(/pass an Order/)
    // @ts-expect-error
    SortedMap.empty<Date, number>()
    // @ts-expect-error
    expect(() => SortedMap.fromIterable([[new Date(0), 1]])).toThrow(/pass an Order/)
    expectTypeOf(SortedMap.fromIterable([[1, "a"]])).toEqualTypeOf<SortedMap.SortedMap<number, string>>()
    expectTypeOf(SortedMap.empty<Date, number>(Order.Date)).toEqualTypeOf<SortedMap.SortedMap<Date, number>>()
    expect([SortedMap.empty(), SortedMap.empty(Order.Date)].map(hasCustomOrder)).toEqual([false, true])
  })

  it("refuse an Order that gives no answer", () => {
    const broken = (a: number, b: number): Key => a > b
    expect(() => SortedMap.set(SortedMap.fromIterable([[2, 0]], broken), 1, 0)).toThrow(/returned false/)
  })

  it("are safe from later changes to a tuple", () => {
    const inner = [1]
    const key: [number, Array<number>] = [1, inner]
    const maps = [loose(key), SortedMap.fromIterable([[key, 1]])]
    key[0] = inner[0] = 9
    for (const map of maps) expect([...map]).toEqual([[[1, [1]], 1]])
  })
})

describe("in a pipe", () => {
  const stock = SortedMap.empty<string, number>().pipe(
    SortedMap.set("pear", 3),
    SortedMap.set("fig", 1),
    SortedMap.set("lime", 5),
    SortedMap.update("fig", (count = 0) => count + 1),
    SortedMap.remove("lime")
  )
  const [fig, pear] = [
    ["fig", 2],
    ["pear", 3]
  ]

  it("operations take the map last", () => {
    expect([...stock]).toEqual([fig, pear])
    expect([pipe(stock, SortedMap.get("fig")), pipe(stock, SortedMap.has("kiwi"))]).toEqual([2, false])
    expect([stock.pipe(SortedMap.at(1)), stock.pipe(SortedMap.rank("g")), stock.pipe(SortedMap.size)]).toEqual([
      pear,
      1,
      2
    ])
    expect([stock.pipe(SortedMap.floor("pear")), stock.pipe(SortedMap.lower("pear"))]).toEqual([pear, fig])
    expect([stock.pipe(SortedMap.ceiling("fig")), stock.pipe(SortedMap.higher("fig"))]).toEqual([fig, pear])
    expect(stock.pipe(SortedMap.findFirst((count) => count > 2))).toEqual(pear)
    expect([...stock.pipe(SortedMap.range({ from: "g" }))]).toEqual([pear])
    expect([...stock.pipe(SortedMap.range())]).toEqual([...SortedMap.range(stock)])
    expect([...SortedMap.empty<number, undefined>().pipe(SortedMap.set(1, undefined))]).toEqual([[1, undefined]])
  })

  it("keep their types", () => {
    expectTypeOf(stock).toEqualTypeOf<SortedMap.SortedMap<string, number>>()
    expectTypeOf(pipe(stock, SortedMap.get("fig"))).toEqualTypeOf<number | undefined>()
    expectTypeOf(stock.pipe(SortedMap.floor("g"))).toEqualTypeOf<readonly [string, number] | undefined>()
    expectTypeOf(stock.pipe(SortedMap.range({ to: "g" }))).toEqualTypeOf<IterableIterator<readonly [string, number]>>()
    // @ts-expect-error
    expect(() => stock.pipe(SortedMap.get(1))).toThrow("Cannot compare")
  })
})

describe("a view", () => {
  it.each([5, 500])("of %i entries wraps the values that it was made with, and leaves the map alone", (count) => {
    const map = squares(count).reduce((map, entry) => SortedMap.set(map, ...entry), SortedMap.empty<number, number>())
    const seen = view(map, (value) => -Number(value))
    const negated = squares(count).map(([key, value]) => [key, -value])
    expect([...seen]).toEqual(negated)
    expect([SortedMap.get(seen, 2), SortedMap.get(seen, -1)]).toEqual([-4, undefined])
    expect([SortedMap.higher(seen, 2), SortedMap.floor(seen, 2.5)]).toEqual([negated[3], negated[2]])
    expect(SortedMap.findFirst(seen, (value) => value < -4)).toEqual(negated[3])
    const changed = SortedMap.update(SortedMap.remove(seen, 0), 1, (old = 0) => old - 0.5)
    expect([...SortedMap.values(changed)].slice(0, 2)).toEqual([-1.5, -4])
    expect([...map]).toEqual(squares(count))
  })
})

describe("equality", () => {
  const holding = (value: unknown) => SortedMap.fromIterable([[[1, "a"], value]])

  it("tells large maps of different sizes apart from a few entries", () => {
    let hashed = 0
    const value = { [Hash.symbol]: () => (hashed++, 0) }
    const map = SortedMap.fromIterable(Array.from({ length: 10_000 }, (_, key) => [key, value] as const))
    expect(Equal.equals(map, SortedMap.remove(map, 0))).toBe(false)
    expect(hashed).toBeLessThanOrEqual(32)
  })

  it("ignores how a map was built", () => {
    const [a, b] = [SortedMap.fromIterable(squares(500)), SortedMap.fromIterable(squares(500).reverse())]
    expect(Equal.equals(a, b)).toBe(true)
    expect(Hash.hash(a)).toBe(Hash.hash(b))
    expect(Equal.equals(a, SortedMap.set(b, 250, 0))).toBe(false)
    expect(Equal.equals(a, SortedMap.remove(b, 499))).toBe(false)
  })

  it.each([
    [[1, [2]], [1, [2]], true],
    [{ a: 1, b: [NaN] }, { b: [NaN], a: 1 }, true],
    [Data.struct({ a: 1 }), Data.struct({ a: 1 }), true],
    [{ inner: holding([1]) }, { inner: holding([1]) }, true],
    [[1], [1, 2], false],
    [[], {}, false],
    [{ a: undefined }, { b: undefined }, false],
    [new Map([[1, 1]]), new Map([[1, 2]]), false]
  ])("compares the values %o and %o", (a, b, equal) => {
    expect(Equal.equals(holding(a), holding(b))).toBe(equal)
    expect(holding(a)[Equal.symbol](holding(b))).toBe(equal)
  })
})

describe("printing", () => {
  const map = SortedMap.fromIterable([
    ["b", [2]],
    ["a", [1]]
  ])

  it("shows entries like a native Map", () => {
    expect(inspect(map)).toBe("SortedMap(2) { 'a' => [ 1 ], 'b' => [ 2 ] }")
    expect(inspect([map], { depth: 0 })).toBe("[ [SortedMap] ]")
  })

  it.each([undefined, 0, 1, 499, 500, null])("counts the entries beyond a maxArrayLength of %s", (maxArrayLength) => {
    const options = maxArrayLength === undefined ? {} : { maxArrayLength }
    expect(inspect(SortedMap.fromIterable(squares(500)), options)).toBe(
      `Sorted${inspect(new Map(squares(500)), options)}`
    )
  })

  it("gives JSON", () => {
    expect(JSON.stringify(map)).toBe('{"_id":"SortedMap","values":[["a",[1]],["b",[2]]]}')
    expect(map.toString()).toBe(JSON.stringify(map))
    expect(loose(1n).toString()).toContain('"1n"')
  })
})

it("is shown in a failed expectation", () => {
  expect(() => expect(SortedMap.fromIterable([[1, "a"]])).toBe(0)).toThrow(/expected SortedMap\(1\)/)
})
