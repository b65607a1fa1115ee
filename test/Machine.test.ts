import { describe, expect, it } from "@effect/vitest"
import * as Chunk from "effect/Chunk"
import * as Effect from "effect/Effect"
import * as fc from "effect/FastCheck"
import * as Iterable from "effect/Iterable"
import * as Sink from "effect/Sink"
import * as Stream from "effect/Stream"
import { Field, Format, Machine, Pipeline, SortedMap } from "linemill"
import { keyedOf, nodeOf } from "../src/internal/machine/tree.ts"

const input = Format.line("Add", { key: Field.word(), n: Field.int() })
const add = (n: number, key = "k") => ({ _tag: "Add" as const, key, n })

/** Emits 1 to n, lazily, and the total at the end. */
const counter = Machine.make(input, {
  initial: 0,
  on: {
    Add: (total, { n }) =>
      n < 0
        ? Machine.reject({ _tag: "Negative" })
        : n === 1
          ? Machine.emit(total + n, 1)
          : Machine.emitAll(total + n, Array.from({ length: n }, (_, i) => i + 1).values())
  },
  finish: (total) => [total]
})

/** Emits a running sum, and refuses 3. */
const summer = Machine.fromStep({
  initial: 0,
  step: (sum, n: number) => (n === 3 ? Machine.reject({ _tag: "Three" }) : Machine.emit(sum + n, sum + n)),
  finish: (sum) => [-sum]
})

describe("run", () => {
  it("gives the state, the outputs and the rejections", () => {
    expect(Machine.run(counter, [add(2), add(-1), add(0), add(1)])).toEqual({
      state: 3,
      outputs: [1, 2, 1, 3],
      rejections: [{ index: 1, action: add(-1), reason: { _tag: "Negative" } }]
    })
  })

  it("explains a handler that returns a bare state", () => {
    const careless = Machine.make(input, { initial: 0, on: { Add: (n) => (n + 1) as never } })
    expect(() => Machine.run(careless, [add(1)])).toThrow(/must return Machine.next/)
  })
})

describe("a handler that changes the initial state", () => {
  const changing = <S>(initial: S, change: (state: S, n: number) => unknown) =>
    Machine.keyed(input, {
      key: "key",
      initial,
      on: { Add: (state, { n }) => (change(state, n), Machine.next(state as never)) }
    })

  it.each<[string, unknown, (state: any) => unknown]>([
    ["an object", { n: 0 }, (state) => state.n++],
    ["a new property", {}, (state) => (state.n = undefined)],
    ["a nested array", { lists: [[]] }, (state) => state.lists[0].push(1)],
    ["a Map", new Map([["n", 0]]), (state) => state.set("n", 1)],
    ["a Set", new Set(), (state) => state.add(1)],
    ["a Date", new Date(0), (state) => state.setTime(1)],
    ["a typed array", new Int32Array(2), (state) => state[1]++],
    ["a value in a SortedMap", SortedMap.fromIterable([[1, { n: 0 }]]), (state) => SortedMap.get<1, any>(state, 1).n++]
  ])("fails at its line, in every run: %s", async (_, initial, change) => {
    const pipeline = Pipeline.make({ name: "changing", input, machine: changing(initial, change) })
    const failure = { name: "PipelineThrew", line: 1, message: expect.stringContaining("Return a new value") }
    await expect(Pipeline.run(pipeline, { text: "a 1\nb 1" })).rejects.toMatchObject(failure)
    await expect(Pipeline.run(pipeline, { text: "a 1\nb 1" })).rejects.toMatchObject(failure)
  })

  it.each([0, 50_000])("fails when it first does so late, with %i actions to follow", (following) => {
    const machine = changing({ n: 0 }, (state, n) => (state.n += n))
    const actions = Array.from({ length: 10_001 + following }, (_, index) => add(Number(index === 10_000)))
    expect(() => Machine.run(machine, actions)).toThrow("changed its state in place")
  })

  it("is looked for once before the keys finish, not for each", () => {
    let looks = 0
    const initial = new Proxy({ n: 0 }, { ownKeys: (target) => (looks++, Reflect.ownKeys(target)) })
    const actions = Array.from({ length: 5000 }, (_, index) => add(0, `k${index}`))
    Machine.run(
      changing(initial, () => {}),
      actions
    )
    expect(looks).toBeLessThan(1000)
  })

  it("is not suspected for NaN, a cycle or a getter", () => {
    const initial = {
      n: NaN,
      all: new Array<unknown>(),
      get fresh() {
        return []
      }
    }
    initial.all.push(initial)
    const machine = changing(initial, () => {})
    expect([...Machine.run(machine, [add(1), add(2)]).state]).toEqual([["k", initial]])
  })
})

describe("keyed", () => {
  const balances = Machine.keyed(input, {
    key: "key",
    initial: 0,
    on: { Add: (held, { n }) => (held + n < 0 ? Machine.reject({ _tag: "Short" }) : Machine.emit(held + n, held + n)) },
    drop: (held) => held === 0,
    finish: (held, key) => [`${key}=${held}`]
  })

  it("matches one machine for each key, dropped when done and finished in key order", () => {
    const action = fc.tuple(fc.integer({ min: -2, max: 2 }), fc.constantFrom("b", "a", "__proto__", "é", "B"))
    const property = fc.property(fc.array(action, { maxLength: 60 }), (pairs) => {
      const model = new Map<string, number>()
      const outputs = pairs.flatMap(([n, key]) => {
        const held = (model.get(key) ?? 0) + n
        if (held >= 0) model.set(key, held)
        return held >= 0 ? [held] : []
      })
      const kept = [...model].filter(([, held]) => held > 0).sort(([a], [b]) => (a < b ? -1 : 1))
      const outcome = Machine.run(
        balances,
        pairs.map(([n, key]) => add(n, key))
      )
      expect(outcome.outputs).toEqual([...outputs, ...kept.map(([key, held]) => `${key}=${held}`)])
      expect([...outcome.state]).toEqual(kept)
    })
    fc.assert(property, { seed: 1 })
  })

  it("stays keyed under maps and filters that cannot change the key", () => {
    const shouting = Machine.mapOutputs(
      Machine.filterActions(balances, ({ n }) => n !== 9),
      (output) => `${output}!`
    )
    expect(keyedOf(nodeOf(shouting))?.key).toBe("key")
    expect(Machine.run(shouting, [add(9), add(2)]).outputs).toEqual(["2!", "k=2!"])
    expect(keyedOf(nodeOf(Machine.mapActions(balances, (n: number) => add(n))))).toBeUndefined()
  })
})

describe("composition", () => {
  it("andThen changes neither state and emits nothing for a line that a later stage rejects", () => {
    expect(Machine.run(Machine.andThen(counter, summer), [add(1), add(4), add(-1), add(0), add(1)])).toMatchObject({
      state: [2, 2],
      outputs: [1, 2, 4, -4],
      rejections: [
        { index: 1, reason: { _tag: "Three" } },
        { index: 2, reason: { _tag: "Negative" } }
      ]
    })
  })

  it("andThen keeps the order of many single, listed and lazy outputs", () => {
    const mixed = Machine.fromStep({
      initial: 0,
      step: (state, n: number) =>
        n % 5000 === 0
          ? Machine.emitAll(state, [n].values())
          : n % 3 === 0
            ? Machine.emitAll(state, [n])
            : Machine.emit(state, n)
    })
    const actions = [add(12_000)]
    expect(Machine.run(Machine.andThen(counter, mixed), actions).outputs).toEqual(Machine.run(counter, actions).outputs)
  })

  it.effect("andThen leaves the second machine's outputs lazy", () =>
    Effect.gen(function* () {
      const endless = Machine.fromStep({
        initial: 0,
        step: (state, n: number) =>
          Machine.emitAll(
            state,
            Iterable.makeBy(() => n)
          )
      })
      const outputs = Stream.make(add(2)).pipe(Machine.transform(Machine.andThen(counter, endless)), Stream.take(2))
      expect(Chunk.toArray(yield* Stream.runCollect(outputs))).toEqual([1, 1])
    })
  )

  it("andThen reports a final output that a later stage rejects", () => {
    expect(Machine.run(Machine.mapOutputs(Machine.andThen(counter, summer), String), [add(2), add(1)])).toMatchObject({
      outputs: ["1", "3", "4", "-4"],
      rejections: [{ index: 2, action: undefined, reason: { _tag: "Three" } }]
    })
  })

  it("all labels outputs, and keeps every state when one machine rejects", () => {
    const both = Machine.all({
      count: counter,
      sum: Machine.mapActions(summer, ({ n }: Format.Action<typeof input>) => n)
    })
    const { outputs, state } = Machine.run(both, [add(2), add(3), add(1)])
    expect(state).toEqual({ count: 3, sum: 3 })
    expect(outputs.map(({ _tag, value }) => `${_tag} ${value}`).join()).toBe(
      "count 1,count 2,sum 2,count 1,sum 3,count 3,sum -3"
    )
  })

  it("filters lazy, single and final outputs", () => {
    expect(
      Machine.run(
        Machine.filterOutputs(counter, (n) => n % 2 === 0),
        [add(1), add(4)]
      ).outputs
    ).toEqual([2, 4])
  })

  it("turns each output, final ones too, into any number", () => {
    const evens = Machine.flatMapOutputs(counter, (n) => (n % 2 === 0 ? [n, -n] : []))
    expect(Machine.run(evens, [add(1), add(4)]).outputs).toEqual([2, -2, 4, -4])
    expect(Machine.run(evens, [add(1), add(1)]).outputs).toEqual([2, -2])
  })

  it("keeps the line's position when a later stage rejects it", async () => {
    const pipeline = Pipeline.make({ name: "both", input, machine: Machine.andThen(counter, summer) })
    await expect(Pipeline.run(pipeline, { text: "k 1\n\n  k 4\n" })).rejects.toMatchObject({
      _tag: "Rejected",
      line: 3,
      column: 3,
      reason: { _tag: "Three" }
    })
  })
})

describe("transform", () => {
  it.effect("delivers the earlier outputs of a chunk before it fails", () =>
    Effect.gen(function* () {
      const outputs = Stream.make(add(2), add(-1), add(1)).pipe(
        Machine.transform(counter),
        Stream.catchTag("Rejected", ({ line }) => Stream.make(-line))
      )
      expect(Chunk.toArray(yield* Stream.runCollect(outputs))).toEqual([1, 2, -2])
    })
  )

  it.effect("skips into a sink", () =>
    Effect.gen(function* () {
      const lines: Array<number> = []
      const diagnostics = Sink.forEach(({ line }: { line: number }) => Effect.sync(() => lines.push(line)))
      const outputs = Stream.make(add(-1), add(1)).pipe(Machine.transform(counter, { skip: { diagnostics } }))
      expect([Chunk.toArray(yield* Stream.runCollect(outputs)), lines]).toEqual([[1, 1], [1]])
    })
  )

  it.effect("draws an endless finish only as far as it is read", () =>
    Effect.gen(function* () {
      const endless = Machine.make(input, {
        initial: 0,
        on: { Add: (n) => Machine.next(n) },
        *finish() {
          for (let n = 0; ; n++) yield n
        }
      })
      const outputs = Stream.empty.pipe(Machine.transform(endless), Stream.take(3))
      expect(Chunk.toArray(yield* Stream.runCollect(outputs))).toEqual([0, 1, 2])
    })
  )
})
