import { Effect, FastCheck as fc } from "effect"
import { describe, expect, it } from "vitest"
import { Explain, Field, Format, Machine, Pipeline, SortedMap, SortedSet } from "../../src/index.ts"
import { changesOf } from "../../src/internal/run/explain/changes.ts"
import { all, bank, entry, piped } from "./support.ts"

type Choice = Partial<Explain.TraceOptions<any, never, any, "input">>

const text = "ann 60\nbob 5\nann 50\nbob -9\nann -100\n"
const skipping = { onBadLines: () => Effect.void }
const trace = (options: Choice = {}) => all(Explain.trace(bank, { input: piped(text), ...skipping, ...options }))
const linesOf = async (options: Choice) => (await trace(options)).map(({ line }) => line)

describe("trace", () => {
  it("gives each step, and the final outputs", async () => {
    expect(await trace()).toMatchObject([
      { source: "in", line: 1, text: "ann 60", key: "ann", isNewKey: true, action: { amount: 60 }, outputs: [] },
      { line: 2 },
      { line: 3, changes: [{ path: ["balance"], before: 60, after: 110 }], outputs: ["ann is rich"] },
      { line: 4, changes: [], rejection: { _tag: "Overdrawn", balance: 5 } },
      { line: 5 },
      { line: undefined, kind: "finish", key: "ann", outputs: ["ann has 10"] },
      { line: undefined, kind: "finish", key: "bob", outputs: ["bob has 5"] }
    ])
  })

  it.each([
    [{ key: "bob" }, [2, 4, undefined]],
    [{ lines: { from: 2, to: 3 } }, [2, 3]],
    [{ lines: { from: 5 } }, [5, undefined, undefined]],
    [{ key: "ann", lines: { to: 4 } }, [1, 3]],
    [{ outputMatches: /rich/g }, [1, 3]],
    [{ outputMatches: /bob has/ }, [2, 4, undefined]],
    [{ outputMatches: /rich/, lines: { from: 2 } }, [3]],
    [{ outputMatches: /poor/ }, []]
  ])("chooses by %o", async (options, lines) => expect(await linesOf(options)).toEqual(lines))

  it("stops at a bad line as a run does, unless that lies past the lines that are wanted", async () => {
    await expect(trace({ onBadLines: undefined })).rejects.toMatchObject({ _tag: "Rejected", line: 4 })
    expect(await linesOf({ onBadLines: undefined, input: piped(text, 100), lines: { to: 3 } })).toEqual([1, 2, 3])
  })

  it.each([
    ["amount", "5", [2]],
    [["account", "amount"], "ann,50", [3]],
    [["account", "amount"], '["bob",-9]', [4]],
    [["account", "amount"], "bob", [2, 4]],
    [["account", "amount"], ["bob", 5], [2]],
    [({ amount }: { amount: number }) => amount > 0, "false", [4, 5]]
  ] as const)("finds the key %s by %j", async (key, wanted, lines) => {
    const machine = Machine.keyed(entry, {
      key: key as "amount",
      initial: 0,
      on: { Entry: (n) => Machine.next(n + 1) }
    })
    const steps = await all(
      Explain.trace(Pipeline.make({ name: "p", input: entry, machine }), { input: piped(text), key: wanted })
    )
    expect(steps.map(({ line }) => line)).toEqual(lines)
  })

  describe("of a composed machine", () => {
    const timed = Format.line("Hit", { who: Field.word(), at: Field.int() })
    const sessions = Machine.keyed(timed, {
      key: "who",
      time: "at",
      initial: Machine.state<number | undefined>(undefined),
      on: { Hit: (_, { at, who }) => Machine.emit(at, who) },
      deadline: (at) => at && at + 10,
      onDeadline: (_, who) => Machine.emit(undefined, `bye ${who}`),
      drop: (at) => at === undefined
    })
    const numbering = Machine.fromStep({
      initial: 0,
      step: (n: number, word: string) =>
        word === "bad" ? Machine.reject({ _tag: "Bad" }) : Machine.emit(n + 1, `${n} ${word}`)
    })
    const pipeline = Pipeline.make({ name: "p", input: timed, machine: Machine.andThen(sessions, numbering) })
    const run = (options = {}) =>
      all(Explain.trace(pipeline, { input: piped("a 1\nb 8\nbad 12\n"), ...skipping, ...options }))

    it("names the stage, keeps a firing, and undoes the steps of a line that a later stage rejects", async () => {
      const steps = (await run()).slice(4)
      expect(steps).toMatchObject([
        { line: 3, stage: 1, kind: "deadline", key: "a", deadline: 11, isDropped: true, passed: ["bye a"] },
        { line: 3, stage: 2, action: "bye a", outputs: ["2 bye a"] },
        { line: 3, stage: 1, key: "bad", passed: ["bad"] },
        { line: 3, stage: 2, rejection: { _tag: "Bad" } }
      ])
      expect(steps.map(({ undoneBy }) => undoneBy?._tag)).toEqual([undefined, undefined, "Bad", undefined])
    })

    it("follows an output back to the key of an earlier stage", async () => {
      expect((await run({ outputMatches: /bye/ })).map(({ isMatch, line, stage }) => [line, stage, isMatch])).toEqual([
        [1, 1, undefined],
        [1, 2, undefined],
        [3, 1, undefined],
        [3, 2, true]
      ])
    })
  })

  it("gives each part of Machine.all its own outputs, lazy ones too", async () => {
    const twice = Machine.fromStep({
      initial: 0,
      step: (n: number) => Machine.emitAll(n + 1, [n, n].values())
    })
    const machine = Machine.all({ left: twice, right: Machine.mapOutputs(twice, (n) => -n - 1) })
    const steps = await all(
      Explain.trace(Pipeline.make({ name: "p", input: entry, machine }), { input: piped("a 1\n") })
    )
    expect(steps.map(({ name, outputs }) => [name, outputs.map((line) => JSON.parse(line).value)])).toEqual([
      ["left", [0, 0]],
      ["right", [-1, -1]]
    ])
  })
})

describe("changes", () => {
  it.each([
    [
      { a: { b: 1 }, c: 1 },
      { a: { b: 2 }, d: 1 },
      [
        { path: ["a", "b"], before: 1, after: 2 },
        { path: ["c"], before: 1 },
        { path: ["d"], after: 1 }
      ]
    ],
    [
      [1, 2, 3],
      [2, 3, 4],
      [
        { path: [0], before: 1 },
        { path: [2], after: 4 }
      ]
    ],
    [[1, 2, 3], [1, 9, 2, 3], [{ path: [1], after: 9 }]],
    [{ at: new Date(5), n: NaN, list: [{}] }, { at: new Date(5), n: NaN, list: [{}] }, []],
    [
      new Set([1]),
      new Set([2]),
      [
        { path: [1], before: true },
        { path: [2], after: true }
      ]
    ],
    [
      SortedSet.fromIterable([1, undefined]),
      SortedSet.fromIterable([1, 2]),
      [
        { path: [undefined], before: true },
        { path: [2], after: true }
      ]
    ]
  ])("from %o to %o", (before, after, changes) => expect(changesOf(before, after, 99)).toStrictEqual(changes))

  it("take a collection whose keys are of another kind as replaced, and end on a cycle", () => {
    const [before, after] = [SortedSet.fromIterable([1]), SortedSet.fromIterable(["a"])]
    expect(changesOf(before, after, 99)).toEqual([{ path: [], before, after }])
    const cycle = (n: number) => {
      const self: Record<string, unknown> = { n }
      return Object.assign(self, { a: self, b: self })
    }
    expect(changesOf(cycle(1), cycle(2), 99)).toEqual([{ path: ["n"], before: 1, after: 2 }])
  })

  it("of a SortedMap are those of a plain one, whichever form it is in", () => {
    const writes = fc.array(fc.tuple(fc.nat(3000), fc.option(fc.nat(3), { nil: undefined })), { maxLength: 80 })
    fc.assert(
      fc.property(fc.constantFrom(0, 30, 300, 6000), fc.array(writes, { maxLength: 4 }), (warmth, steps) => {
        let map = SortedMap.empty<number, number>()
        for (let n = 0; n < warmth; n++) map = SortedMap.set(map, (n * 7) % 2000, n)
        const model = new Map(Array.from({ length: warmth }, (_, n) => [(n * 7) % 2000, n]))
        for (const step of steps) {
          const [before, was] = [map, new Map(model)]
          for (const [key, value] of step) {
            map = value === undefined ? SortedMap.remove(map, key) : SortedMap.set(map, key, value)
            if (value === undefined) model.delete(key)
            else model.set(key, value)
          }
          const keys = [...new Set(step.map(([key]) => key))]
            .filter((key) => was.get(key) !== model.get(key))
            .sort((a, b) => a - b)
          expect(changesOf(before, map, 999)).toEqual(
            keys.map((key) => ({ path: [key], before: was.get(key), after: model.get(key) }))
          )
        }
      }),
      { seed: 1, numRuns: 60 }
    )
  })

  it("of a large SortedMap compare only the keys near the change", () => {
    let comparisons = 0
    const order = (a: number, b: number) => (comparisons++, a < b ? -1 : a > b ? 1 : 0)
    const before = SortedMap.fromIterable(
      Array.from({ length: 50_000 }, (_, n) => [n * 2, n] as const),
      order
    )
    const after = SortedMap.set(before, 777, 0)
    comparisons = 0
    expect(changesOf(before, after, 9)).toEqual([{ path: [777], after: 0 }])
    expect(comparisons).toBeLessThan(200)
  })
})
