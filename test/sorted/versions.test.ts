// Large collections are changed in place. No program may be able to tell.
import { deepStrictEqual, notDeepStrictEqual, strictEqual } from "node:assert"
import { setImmediate } from "node:timers/promises"
import { setFlagsFromString } from "node:v8"
import { runInNewContext } from "node:vm"
import * as Order from "effect/Order"
import { describe, expect, it } from "vitest"
import * as SortedMap from "../../src/SortedMap.ts"
import * as SortedSet from "../../src/SortedSet.ts"
import { type Key, keyKinds, seeded } from "./model.ts"

type Numbers<V = number> = SortedMap.SortedMap<number, V>

const upTo = (count: number) => Array.from({ length: count }, (_, i) => i)
const written = <V>(count: number, value: (key: number) => V) =>
  upTo(count).reduce((map: Numbers<V>, key) => SortedMap.set(map, key, value(key)), SortedMap.empty())

/** Long runs without a question of order bring in the hash table, so each habit has its own odds, in ten thousand. */
const habits = [
  { keys: 60, order: 20, back: 5 },
  { keys: 300, order: 3000, back: 30 },
  { keys: 300, order: 3, back: 5 },
  { keys: 200, order: 500, back: 2000 },
  { keys: 2500, order: 1000, back: 3 },
  { keys: 6000, order: 1, back: 1 }
]

describe("against copies", () => {
  it.each(keyKinds.filter(({ custom }) => !custom))("every version answers as it did: $name", ({ compare, make }) => {
    for (const [seed, odds] of habits.entries()) {
      const random = seeded(seed + 11)
      const made = Array.from({ length: odds.keys }, () => make(random)).sort(compare)
      const keys = made.filter((key, i) => i === 0 || compare(made[i - 1], key) !== 0)
      const entriesOf = (copy: Int32Array) => keys.flatMap((key, i) => (copy[i] === 0 ? [] : [[key, copy[i]]]))
      /** A copy has the value of each key, or 0. */
      let [map, copy] = [SortedMap.empty() as SortedMap.SortedMap<Key, number>, new Int32Array(keys.length)]
      const kept: Array<{ map: typeof map; copy: typeof copy }> = []
      const walks: Array<{ walk: Iterable<unknown>; copy: typeof copy }> = []
      const steps = 3000 + odds.keys * 4
      for (let step = 1; step <= steps; step++) {
        const i = random(keys.length)
        const [before, old] = [map, copy[i]! || undefined]
        // It grows, shrinks to very little, and grows again.
        const removes = random(100) < [15, 99, 99, 30][Math.floor((step * 4) / (steps + 1))]!
        copy[i] = removes ? 0 : 1 + random(3)
        if (random(4) === 0)
          map = SortedMap.update(map, keys[i], (own) => (strictEqual(own, old), copy[i] || undefined))
        else map = removes ? SortedMap.remove(map, keys[i]) : SortedMap.set(map, keys[i], copy[i]!)
        strictEqual(map === before, (old ?? 0) === copy[i])
        if (random(4) === 0) strictEqual(SortedMap.get(before, keys[i]), old)
        const j = random(keys.length)
        strictEqual(SortedMap.get(map, keys[j]), copy[j] || undefined)
        if (random(10_000) < odds.order) {
          const next = copy.findIndex((value, at) => at >= j && value !== 0)
          deepStrictEqual(SortedMap.ceiling(map, keys[j]), next < 0 ? undefined : [keys[next], copy[next]])
        }
        if (random(steps) < 30) kept.push({ map, copy: copy.slice() })
        if (random(steps) < 2) walks.push({ walk: SortedMap.range(map), copy: copy.slice() })
        if (kept.length > 0 && random(10_000) < odds.back) {
          const other = kept[random(kept.length)]!
          strictEqual(SortedMap.get(other.map, keys[j]), other.copy[j] || undefined)
          if (random(2) === 0) [map, copy] = [other.map, other.copy.slice()]
        }
      }
      for (const { copy, walk } of walks) deepStrictEqual([...walk], entriesOf(copy))
      for (kept.push({ map, copy }); kept.length > 0;) {
        const { copy, map } = kept.splice(random(kept.length), 1)[0]!
        const entries = entriesOf(copy)
        deepStrictEqual([SortedMap.size(map), ...map], [entries.length, ...entries])
      }
    }
  })

  it("so does every version of a set", () => {
    const random = seeded(5)
    const copy = new Set<string>()
    const kept: Array<[SortedSet.SortedSet<string>, Array<string>]> = []
    let set = SortedSet.empty<string>()
    for (let step = 0; step < 20_000; step++) {
      const member = String(random(900))
      const [before, had, adds] = [set, copy.has(member), random(3) > 0]
      set = adds ? SortedSet.add(set, member) : SortedSet.remove(set, member)
      copy[adds ? "add" : "delete"](member)
      deepStrictEqual([set === before, SortedSet.has(before, member)], [had === adds, had])
      if (step % 499 === 0) kept.push([set, [...copy].sort()])
      if (step > 10_000 && step < 12_000) SortedSet.first(set)
    }
    for (const [set, members] of kept) deepStrictEqual([...set], members)
  })
})

describe("a version that is written to", () => {
  const entries = upTo(1000).map((key) => [key, key])

  it("is iterated as it was", () => {
    const map = written(1000, (key) => key)
    let next = map
    const seen = Array.from(map, (entry) => ((next = SortedMap.remove(next, 999 - entry[0])), entry))
    expect([seen, SortedMap.size(next)]).toEqual([entries, 0])
  })

  it("is searched as it was", () => {
    const map = written(1000, (key) => key)
    let next = map
    const seen: Array<unknown> = []
    SortedMap.findFirst(map, (value, key) => ((next = SortedMap.set(next, key + 1, -1)), seen.push([key, value]) < 0))
    expect(seen).toEqual(entries)
  })

  it("is updated as it was, even if the change throws", () => {
    const map = written(1000, (key) => key)
    let inner = map
    const outer = SortedMap.update(map, 1, () => ((inner = SortedMap.remove(map, 2)), -1))
    expect(() => SortedMap.update(outer, 3, () => (SortedMap.remove(outer, 3), JSON.parse("")))).toThrow(SyntaxError)
    expect([[...map], [...inner], [...outer]]).toEqual([entries, entries.toSpliced(2, 1), entries.with(1, [1, -1])])
  })

  it("leaves alone an older one that has been read", () => {
    const older = written(1000, (key) => key)
    SortedMap.first(older)
    const newer = SortedMap.remove(older, 0)
    SortedMap.first(older)
    const newest = upTo(1000).reduce((map, key) => SortedMap.set(map, key, -1), newer)
    expect([[...older], [...newer], SortedMap.size(newest)]).toEqual([entries, entries.slice(1), 1000])
  })

  it("is unharmed by an Order that throws", () => {
    let calls = Infinity
    const order: Order.Order<number> = (a, b) => (calls-- > 0 ? Order.number(a, b) : JSON.parse(""))
    const map = upTo(1000).reduce((map, key) => SortedMap.set(map, key, key), SortedMap.empty<number, number>(order))
    calls = 4
    expect(() => SortedMap.remove(map, 500)).toThrow(SyntaxError)
    expect([...map]).toEqual(entries)
  })

  it("keeps a tuple as it was", () => {
    const key = [0, 0]
    let map = SortedMap.empty<Array<number>, number>()
    for (; key[0]! < 1000; key[0]!++) map = SortedMap.set(map, key, 1)
    let next = map
    for (; key[0]! > 900; key[0]!--) next = SortedMap.remove(next, key)
    expect([...SortedMap.keys(map)]).toEqual(upTo(1000).map((first) => [first, 0]))
  })

  it.each([1, 7, 900])("may be frozen deeply, after every %i writes", (period) => {
    const freeze = (value: any): void => {
      if (typeof value !== "object" || value === null || Object.isFrozen(value)) return
      for (const name of Reflect.ownKeys(Object.freeze(value))) freeze(value[name])
    }
    const versions = [SortedMap.empty<number, number>()]
    for (const key of upTo(1000)) {
      versions.push(SortedMap.set(versions[key]!, key, key))
      if (key % period === 0) freeze(versions[key + 1])
      else Object.freeze(versions[key + 1])
    }
    for (const size of [1000, 555, 901, 40]) expect([...versions[size]!]).toEqual(entries.slice(0, size))
  })

  it("differs from the next in a deep comparison, and equals one that was made in the same way", () => {
    const ending = (last: number) => SortedMap.set(written(1000, String), 5, String(last))
    deepStrictEqual(ending(1), ending(1))
    notDeepStrictEqual(ending(1), ending(2))
    const [a, b] = [ending(1), ending(2)]
    notDeepStrictEqual(a, SortedMap.set(a, 5, "same"))
    SortedMap.set(b, 5, "same")
    notDeepStrictEqual(a, b)
  })
})

describe("memory", () => {
  setFlagsFromString("--expose-gc")
  const collect = runInNewContext("gc")

  /** Writes new objects, drops the result, and counts the objects that `map` still holds on to. */
  const heldBy = async (map: Numbers<object>, keyOf: (n: number) => number, ordered: boolean) => {
    const values: Array<WeakRef<object>> = []
    upTo(20_000).reduce((next, n) => {
      const value = {}
      values.push(new WeakRef(value))
      if (ordered) SortedMap.first(next)
      return SortedMap.set(next, keyOf(n), value)
    }, map)
    await setImmediate()
    collect()
    expect(SortedMap.get(map, -1)).toBeUndefined()
    return values.filter((value) => value.deref() !== undefined).length
  }

  it.each([false, true])("an old version holds about as many later values as it has entries", async (ordered) => {
    for (const keyOf of [(n: number) => n, (n: number) => n % 500]) {
      expect(await heldBy(written(500, Object), keyOf, ordered)).toBeLessThan(600)
      expect(await heldBy(written(50, Object), keyOf, ordered)).toBeLessThan(150)
    }
  })

  it("a small or loaded version holds none", async () => {
    for (const map of [
      SortedMap.empty<number, object>(),
      written(20, Object),
      SortedMap.fromIterable(written(500, Object))
    ])
      expect(await heldBy(map, (n) => n, false)).toBe(0)
  })

  it("the newest version lets go of what was removed", async () => {
    const values: Array<WeakRef<object>> = []
    const tracked = (key: number) => (values.push(new WeakRef({ key })), values[key]!.deref()!)
    // In a function of its own, whose registers cannot keep an older version.
    const map = (() => upTo(19_000).reduce((map, key) => SortedMap.remove(map, key), written(20_000, tracked)))()
    await setImmediate()
    collect()
    // V8's compiler may still hold a table that has been replaced by a smaller one.
    expect(values.filter((value) => value.deref() !== undefined).length).toBeLessThan(SortedMap.size(map) * 6)
  })
})

// Each would take many minutes if a step cost the map's size, or the distance between versions.
describe("no quadratic cost", () => {
  const size = 50_000

  it("for two branches in turn, with questions of order between", () => {
    const base = written(size, (key) => key)
    const branches = [base, base]
    for (const n of upTo(size)) {
      branches[n % 2] = SortedMap.remove(branches[n % 2]!, n)
      strictEqual(SortedMap.first(branches[n % 2]!)![0], 1 - (n % 2))
    }
  })

  it("for writes that are thrown away", () => {
    let map = written(size, (key) => key)
    for (const n of upTo(size)) map = n % 10 === 0 ? (SortedMap.remove(map, 0), map) : SortedMap.set(map, n, -n)
    expect(SortedMap.size(map)).toBe(size)
  })

  it("for going through all versions, oldest first", () => {
    const versions = [SortedMap.empty<number, number>()]
    for (const n of upTo(size)) versions.push(SortedMap.set(versions[n]!, n, n))
    for (const n of upTo(size)) strictEqual(SortedMap.last(versions[n + 1]!)![0], n)
  })
})
