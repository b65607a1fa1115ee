// A run holds keyed states in tables of its own. The model is the machine's `step` alone, on its immutable state.
import { describe, expect, it } from "@effect/vitest"
import * as fc from "effect/FastCheck"
import { Field, Format, Machine, SortedMap } from "linemill"
import { folder, linemill } from "./support.ts"

const input = Format.line("Add", { key: Field.word(), n: Field.int() })
/** The machines take keys of any kind, though the format describes words. */
const add = (key: unknown, n: number) => ({ _tag: "Add" as const, key: key as string, n })
type Add = ReturnType<typeof add>

/** Passes each action on. A balance of 2 is kept as `undefined`, which must not look like a new key. */
const balances = (most: number) =>
  Machine.keyed(input, {
    key: "key",
    initial: 0 as number | undefined,
    on: {
      Add: (held = 2, action) => {
        const after = held + action.n
        if (Math.abs(after) > most) return Machine.reject({ _tag: "Over", most })
        return Machine.emit(after === 2 ? undefined : after, action)
      }
    },
    drop: (held) => held === 0,
    finish: (held = 2, key) => [add(key, held)]
  })

/** Several actions for one, some of them for the same key. */
const echo = (other: unknown) =>
  Machine.make(input, {
    initial: 0,
    on: { Add: (seen, { key, n }) => Machine.emitAll(seen + 1, [add(key, n), add(other, -n), add(key, seen % 3)]) }
  })

const compositions: Record<string, (key: unknown) => Machine.Machine<any, Add, unknown, unknown>> = {
  alone: () => balances(3),
  "before a stage that rejects": () => Machine.andThen(balances(4), balances(2)),
  "after a stage with several outputs": (key) => Machine.andThen(echo(key), balances(3)),
  "side by side, one of them twice": (key) => {
    const wide = balances(5)
    return Machine.all({ a: wide, ["__proto__"]: wide, b: Machine.andThen(echo(key), balances(4)) })
  },
  "under maps and filters": (key) =>
    Machine.filterActions(
      Machine.andThen(
        Machine.mapActions(balances(4), ({ n }: Add) => add(key, n)),
        Machine.filterOutputs(Machine.andThen(echo(key), balances(4)), ({ n }) => n !== 1)
      ),
      ({ n }) => n !== 0
    )
}

const keys = {
  strings: ["b", "a", "", "é"],
  numbers: [0, -0, 1.5, 2 ** 40],
  bigints: [1n, 2n ** 70n],
  tuples: [["a", "b"], ["ab"], ['a1"b'], ["a"], [], ["", "a"], ["c", 1, 23], ["c", 12, 3], ["d", [1], 2], ["d", [1, 2]]]
}

const plain = (value: unknown) => JSON.stringify(value, (_, part) => (typeof part === "bigint" ? `${part}n` : part))

describe.each(Object.entries(compositions))("a keyed machine %s", (_, compose) => {
  it.each(Object.entries(keys))("runs as its step does, with %s as keys", (_, some: Array<unknown>) => {
    const machine = compose(some[0])
    const action = fc.tuple(fc.constantFrom(...some), fc.integer({ min: -2, max: 2 }))
    const property = fc.property(fc.array(action, { maxLength: 60, size: "max" }), (pairs) => {
      const actions = pairs.map(([key, n]) => add(structuredClone(key), n))
      const model: typeof machine = { ...machine, step: (state, given) => machine.step(state, given) }
      expect(plain(Machine.run(machine, actions))).toBe(plain(Machine.run(model, actions)))
    })
    fc.assert(property, { seed: 1, numRuns: 50 })
  })
})

describe("a key", () => {
  it.each([
    ["a", 1],
    [1, 1n],
    [1, NaN],
    ["a", undefined],
    [
      ["a", 1],
      ["a", "b"]
    ]
  ])("that cannot be ordered with %s fails at its own action", (first, second) => {
    let drawn = 0
    function* actions() {
      for (const key of [first, second, first]) yield (drawn++, add(key, 1))
    }
    expect(() => Machine.run(balances(3), actions())).toThrow(/Cannot compare|Cannot sort|NaN cannot/)
    expect(drawn).toBe(2)
  })

  it("that is a tuple is not changed along with its action", () => {
    const key = ["a"]
    function* actions() {
      yield add(key, 1)
      key[0] = "b"
      yield add(key, 3)
    }
    expect([...SortedMap.keys(Machine.run(balances(3), actions()).state)]).toEqual([["a"], ["b"]])
  })
})

it("keeps every key's state when a small heap sends the tables back to their maps", () => {
  const mine = `import { Field, Format, Machine, Pipeline } from "linemill"
    const input = Format.line("Add", { key: Field.int(), n: Field.int() })
    const sums = Machine.keyed(input, {
      key: "key",
      initial: 0,
      on: { Add: (sum, action) => Machine.emit(sum + action.n, action.n) },
      finish: (sum) => [sum]
    })
    const noSevens = Machine.fromStep({
      initial: 0,
      step: (s, n) => (n === 7 ? Machine.reject({ _tag: "Seven" }) : n > 9 ? Machine.emit(s, n) : Machine.next(s))
    })
    export default Pipeline.make({ name: "mine", input, machine: Machine.andThen(sums, noSevens) })`
  const round = (n: (key: number) => number) =>
    Array.from({ length: 40_000 }, (_, key) => `${key} ${n(key)}\n`).join("")
  const cwd = folder({
    "mine.mjs": mine,
    a: round(() => 9) + round((key) => (key % 999 === 0 ? 7 : 0)) + round(() => 2)
  })
  const env = { ...process.env, NODE_OPTIONS: "--max-old-space-size=100" }
  const { code, stdout } = linemill(["run", "./mine.mjs", "a", "--on-error", "skip"], { cwd, env })
  expect({ code, stdout }).toEqual({ code: 3, stdout: "11\n".repeat(40_000) })
})
