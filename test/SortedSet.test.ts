import * as Equal from "effect/Equal"
import * as Order from "effect/Order"
import { inspect } from "node:util"
import { describe, expect, expectTypeOf, it } from "vitest"
import * as SortedMap from "../src/SortedMap.ts"
import * as SortedSet from "../src/SortedSet.ts"
import { exercise } from "./sorted/exercise.ts"
import { keyKinds, type Subject } from "./sorted/model.ts"

const subject: Subject<SortedSet.SortedSet<unknown>> = {
  load: (entries, order) => {
    const members = entries.map(([key]) => key)
    return order ? SortedSet.fromIterable(members, order) : SortedSet.fromIterable(members)
  },
  set: SortedSet.add,
  remove: SortedSet.remove,
  item: ([key]) => key,
  queries: SortedSet
}

describe("SortedSet", () => {
  it.each(keyKinds)("agrees with a sorted array, in every version: $name", (kind) => exercise(subject, kind, 2), 30_000)

  it("returns the same set when nothing changes", () => {
    const set = SortedSet.fromIterable(["a", "b"])
    expect(SortedSet.add(set, "a")).toBe(set)
    expect(SortedSet.remove(set, "c")).toBe(set)
  })

  it("works in a pipe", () => {
    const set = SortedSet.fromIterable([1, 3, 9]).pipe(SortedSet.add(5), SortedSet.remove(9))
    expectTypeOf(set).toEqualTypeOf<SortedSet.SortedSet<number>>()
    expect([...set.pipe(SortedSet.range({ reverse: true }))]).toEqual([5, 3, 1])
    expect([set.pipe(SortedSet.has(3)), set.pipe(SortedSet.rank(4)), set.pipe(SortedSet.at(2))]).toEqual([true, 2, 5])
    expect([set.pipe(SortedSet.floor(3)), set.pipe(SortedSet.lower(3))]).toEqual([3, 1])
    expect([set.pipe(SortedSet.ceiling(3)), set.pipe(SortedSet.higher(3))]).toEqual([3, 5])
    expect(set.pipe(SortedSet.findFirst((member) => member > 1))).toBe(3)
  })

  it("loads members in any order, once each", () => {
    expect([...SortedSet.values(SortedSet.fromIterable([1, 1, 3, 3, 2, -0, 0, 3]))]).toEqual([0, 1, 2, 3])
  })

  it("keeps the first of two members that its Order calls equal", () => {
    const caseless = Order.mapInput(Order.string, (word: string) => word.toLowerCase())
    expect([...SortedSet.fromIterable(["b", "B", "A", "a"], caseless)]).toEqual(["A", "b"])
  })

  it("finds the first member that passes a test", () => {
    const set = SortedSet.fromIterable(Array.from({ length: 2000 }, (_, i) => i))
    expect(SortedSet.findFirst(set, (n) => n % 7 === 0)).toBe(0)
    expect(SortedSet.findFirst(set, (n) => n > 1500)).toBe(1501)
    expect(SortedSet.findFirst(set, (n) => n < 0)).toBeUndefined()
  })

  it("is told apart from a map", () => {
    expect(SortedSet.isSortedSet(SortedSet.empty())).toBe(true)
    expect(SortedSet.isSortedSet(SortedMap.empty())).toBe(false)
    expect(SortedMap.isSortedMap(SortedSet.empty())).toBe(false)
    expect(Equal.equals(SortedSet.empty(), SortedMap.empty())).toBe(false)
    expectTypeOf<SortedSet.SortedSet<readonly [1, 2]>>().not.toExtend<SortedMap.SortedMap<1, 2>>()
  })

  it("compares by members", () => {
    expect(Equal.equals(SortedSet.fromIterable([[1], [2]]), SortedSet.fromIterable([[2], [1]]))).toBe(true)
    expect(Equal.equals(SortedSet.fromIterable([1, 2]), SortedSet.fromIterable([1, 3]))).toBe(false)
  })

  it("prints its members", () => {
    const set = SortedSet.fromIterable([2, 1])
    expect(inspect(set)).toBe("SortedSet(2) { 1, 2 }")
    expect(inspect(set, { maxArrayLength: 1 })).toBe("SortedSet(2) { 1, ... 1 more item }")
    expect(set.toJSON()).toEqual({ _id: "SortedSet", values: [1, 2] })
  })
})
