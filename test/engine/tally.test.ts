import { describe, expect, it } from "@effect/vitest"
import { Aggregate, Field, Format, Machine, Window } from "linemill"
import { inPlaceOf } from "../../src/internal/machine/aggregate/Aggregate.ts"

const fold = (aggregate: Aggregate.Aggregate<any, unknown>, actions: Array<unknown>) =>
  actions.reduce((state, action) => aggregate.add(state, action), aggregate.initial)

describe("distinct and percentile over many values", () => {
  const itself = (value: any) => value
  const values = (length: number, range: number) =>
    Array.from({ length }, (_, n) => (((n * n * 31 + n * 7919) % 10_007) % range) / 2 - 5)

  it.each([3, 20, 300, 10_007])("answer for every earlier state, with up to %i different values", (range) => {
    const all = values(12_000, range)
    const percents = [0, 1, 50, 99, 100]
    const aggregate: Aggregate.Aggregate<any, unknown> = Aggregate.struct(Format.line("Value", { n: Field.int() }), {
      numbers: Aggregate.distinct(itself),
      texts: Aggregate.distinct(String),
      ...Object.fromEntries(percents.map((percent) => [percent, Aggregate.percentile(itself, percent)]))
    })
    const states = [aggregate.initial]
    for (const value of all) states.push(aggregate.add(states.at(-1), value))
    const expected = (length: number) => {
      const sorted = all.slice(0, length).sort((a, b) => a - b)
      const { size } = new Set(sorted)
      const ranks = percents.map((percent) => [percent, sorted[Math.max(0, Math.ceil((percent * length) / 100) - 1)]])
      return { numbers: size, texts: size, ...Object.fromEntries(ranks) }
    }
    for (let length = 1; length <= all.length; length = Math.ceil(length * 1.2))
      expect(aggregate.result(states[length])).toEqual(expected(length))
    for (const cut of [3, 200, 9000]) {
      const joined = aggregate.combine!(states[cut], fold(aggregate, all.slice(cut, cut + 500)))
      const further = all.slice(cut + 500, cut + 900).reduce((state, value) => aggregate.add(state, value), joined)
      expect([joined, further].map(aggregate.result)).toEqual([expected(cut + 500), expected(cut + 900)])
    }
  })

  it("refuse a value with no place in the order as it is added", () => {
    for (const aggregate of [Aggregate.distinct(itself), Aggregate.percentile(itself, 50)]) {
      for (const length of [1, 16, 100]) {
        const state = fold(aggregate, values(length, 10_007))
        expect(() => aggregate.add(state, NaN)).toThrow(RangeError)
        expect(() => aggregate.add(state, "1")).toThrow(TypeError)
      }
    }
  })

  it("keep little of values that repeat", () => {
    const { initial } = Aggregate.percentile(itself, 50)
    const state = values(20_000, 20).reduce(inPlaceOf(Aggregate.percentile(itself, 50)).update, initial)
    expect(JSON.stringify(state).length).toBeLessThan(5000)
  })
})

it.each([3, 20, 300, 10_007])("distinct and percentile of up to %i different values, added in place", (range) => {
  const actions = Array.from({ length: 20_000 }, (_, at) => ({ at, n: ((at * at * 31 + at * 7919) % 10_007) % range }))
  const aggregate = { different: Aggregate.distinct("n"), p50: Aggregate.percentile("n", 50) }
  for (const [size, every] of [
    [60, 20],
    [3000, 1000],
    [30_000, 10_000]
  ] as const) {
    const machine = Window.sliding(Machine.actions<(typeof actions)[number]>(), { time: "at", size, every, aggregate })
    const { outputs } = Machine.run(machine, actions)
    const naive = ({ end, start }: (typeof outputs)[number]) => {
      const sorted = actions
        .slice(Math.max(start, 0), end)
        .map(({ n }) => n)
        .sort((a, b) => a - b)
      return { start, end, different: new Set(sorted).size, p50: sorted[Math.ceil(sorted.length / 2) - 1] }
    }
    expect(outputs).toHaveLength(actions.length / every + 2)
    expect(outputs).toEqual(outputs.map(naive))
  }
})
