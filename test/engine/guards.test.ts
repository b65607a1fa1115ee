import { describe, expect, it } from "@effect/vitest"
import { Data, Equal, HashMap, Option, Schema } from "effect"
import { Aggregate, Field, Format, Machine, Pipeline, SortedMap, Window } from "linemill"
import { given } from "linemill/testing"

const CHANGED = /changed its state in place/
const refused = Machine.reject({ _tag: "No" })

class Account {
  balance = 0
  pay(n: number) {
    this.balance += n
  }
}

class Cart extends Schema.Class<Cart>("Cart")({ items: Schema.Array(Schema.Number) }) {}

const changes: Array<[string, () => unknown, (state: any) => unknown]> = [
  ["a property", () => ({ n: 0 }), (state) => state.n++],
  ["a deleted property", () => ({ n: 0 }), (state) => delete state.n],
  ["a nested array", () => ({ lists: [[2, 1]] }), (state) => state.lists[0].sort()],
  ["an array in a frozen object", () => Object.freeze({ list: [] }), (state) => state.list.push(1)],
  ["a Map", () => new Map(), (state) => state.set(1, 1)],
  ["a value in a Map", () => new Map([[1, { n: 0 }]]), (state) => state.get(1).n++],
  ["a value met in a loop", () => new Map([[1, { n: 0 }]]), (state) => [...state].map(([, own]) => own.n++)],
  ["a Set", () => ({ seen: new Set() }), (state) => state.seen.add(1)],
  ["a member of a Set", () => new Set([{ n: 0 }]), (state) => state.forEach((own: any) => own.n++)],
  ["a member met in a loop", () => new Set([{ n: 0 }]), (state) => [...state].map((own) => own.n++)],
  ["a Data.struct", () => Data.struct({ n: 0 }), (state) => state.n++],
  ["a Schema's class", () => new Cart({ items: [] }), (state) => state.items.push(1)],
  ["the value of an Option", () => Option.some([]), (state) => state.value.push(1)],
  ["a part of a typed array", () => new Int32Array(2), (state) => state.subarray(1)[0]++],
  ["a Date", () => new Date(0), (state) => state.setFullYear(2000)],
  ["a typed array", () => new Int32Array(2), (state) => state[1]++],
  ["a class instance", () => new Account(), (state) => state.pay(1)],
  [
    "a value in a SortedMap",
    () => SortedMap.fromIterable([[1, [0]]]),
    (state) => SortedMap.get<1, any>(state, 1).push(1)
  ]
]

describe.each(changes)("a change to %s", (_, make, change) => {
  /** It starts on a state of its own, which it changes at "bad". */
  const machine = (rejects: boolean) =>
    Machine.fromStep({
      initial: undefined as unknown,
      step: (state, action: string) => {
        if (action === "start") return Machine.next(make() as {})
        change(state)
        return rejects ? refused : Machine.emit(state as {}, action)
      }
    })

  it("is found when the action is rejected", () => {
    expect(() => Machine.run(machine(true), ["start", "bad"])).toThrow(CHANGED)
  })

  it("is found when a later stage rejects it", () => {
    const strict = Machine.fromStep({ initial: 0, step: (_n, _action: string) => refused })
    expect(() => Machine.run(Machine.andThen(machine(false), strict), ["start", "bad"])).toThrow(CHANGED)
  })

  it("is found at any step of a scenario", () => {
    expect(() => given(machine(false), "start").when("bad")).toThrow(CHANGED)
  })

  it("is found in the initial state, long after the first step", () => {
    const keyed = Machine.fromStep({
      key: (n: number) => n,
      initial: make(),
      step: (state, n: number) => (n === 5000 && change(state), Machine.next(state as {}))
    })
    expect(() => Machine.run(keyed, Array(6000).keys())).toThrow(CHANGED)
  })
})

it("finds a change that is made only once, by its other result", () => {
  const once = Machine.fromStep({
    initial: [] as Array<number>,
    step: (list, n: number) =>
      n > 0 ? Machine.next([n]) : list.length > 0 && list.pop() ? refused : Machine.next(list)
  })
  expect(() => Machine.run(once, [1, 0])).toThrow(CHANGED)
})

it("finds the write that sloppy-mode code would lose on a frozen state", () => {
  // oxlint-disable-next-line typescript/no-implied-eval
  const step = new Function("next", "return (state) => (state.n++, next(state))")(Machine.next)
  expect(() => Machine.run(Machine.fromStep({ initial: { n: 0 }, step }), [1])).toThrow(CHANGED)
})

it("lets a pure handler reject by identity, through private fields and on Effect's own data", () => {
  const CLOSED = { open: false }
  class Secret {
    #n = 1
    get n() {
      return this.#n
    }
  }
  const machine = Machine.fromStep({
    initial: { door: CLOSED, secret: new Secret(), map: HashMap.make([Option.some(1), 2]), url: new URL("a://b") },
    step: (state, n: number) => {
      const found = HashMap.get(state.map, Option.some(1))
      if (n === 0) return Machine.next({ ...state })
      return state.door === CLOSED
        ? Machine.reject({ _tag: "Closed", n: state.secret.n, found, host: state.url.host })
        : Machine.next(state)
    }
  })
  expect(Machine.run(machine, [0, 1]).rejections).toMatchObject([
    { reason: { n: 1, found: Option.some(2), host: "b" } }
  ])
})

class Overdrawn extends Data.TaggedError("Overdrawn")<{ by: number }> {}

it.each<[string, () => unknown, (state: any) => object]>([
  ["an Error as its reason", () => ({ n: 1 }), ({ n }) => new Overdrawn({ by: n })],
  ["a function in its reason", () => ({ n: 1 }), (state) => ({ explain: () => state.n })],
  ["an invalid date in its reason", () => 0, () => ({ at: new Date(NaN) })],
  ["a state that it freezes", () => [1], (state) => ({ list: Object.freeze(state) })],
  ["a state that Effect hashes", () => Data.tuple(1), (state) => ({ same: Equal.equals(state, Data.tuple(1)) })],
  [
    "a record that Effect hashes",
    () => Data.struct({ n: 1 }),
    (state) => ({ same: Equal.equals(state, Option.none()) })
  ]
])("does not accuse a pure handler with %s", (_, make, reason) => {
  for (const start of [(state: unknown) => state, make]) {
    const step = (state: unknown, n: number) =>
      n === 0 ? Machine.next(start(state) as {}) : Machine.reject(reason(state) as any)
    expect(Machine.run(Machine.fromStep({ initial: make(), step }), [0, 1]).rejections).toHaveLength(1)
  }
})

describe("what keys share besides the machine's initial state", () => {
  const input = Format.line("Hit", { key: Field.word(), at: Field.int() })
  const hits = ["a", "b", "a"].map((key, at) => ({ _tag: "Hit" as const, key, at }))
  const common = { key: "key", time: "at" } as const

  it.each<[string, () => Aggregate.Aggregate<any, unknown>]>([
    ["list", () => ({ initial: [], add: (list, { at }) => (list.push(at), list), result: String })],
    ["histogram", () => ({ initial: new Int32Array(4), add: (bins, { at }) => (bins[at]++, bins), result: String })]
  ])("is guarded in a window's own %s", (_, own) => {
    for (const machine of [
      Window.tumbling(input, { ...common, size: 2, aggregate: { own: own() } }),
      Window.sliding(input, { ...common, size: 2, every: 1, aggregate: { own: own() } }),
      Window.session(input, { ...common, gap: 2, aggregate: { own: own() } })
    ])
      expect(() => Machine.run(machine, hits)).toThrow(CHANGED)
  })

  it("is guarded in the parts that sliding windows combine again", () => {
    const run = (combine: (a: Array<number>, b: Array<number>) => Array<number>) => {
      const own: Aggregate.Aggregate<any, string> = {
        initial: [],
        add: (list, { at }) => [...list, at],
        combine,
        result: String
      }
      return Machine.run(Window.sliding(input, { time: "at", size: 3, every: 1, aggregate: { own } }), hits).outputs
    }
    expect(run((a, b) => [...a, ...b]).map(({ own }) => own)).toEqual(["0", "0,1", "0,1,2", "1,2", "2"])
    expect(() => run((a, b) => (a.push(...b), a))).toThrow(CHANGED)
  })

  it("is guarded in a field's default", () => {
    const format = Format.jsonl(Format.line("Hit", { tags: Field.json({ default: [] }) }))
    const machine = Machine.make(format, { initial: 0, on: { Hit: (_, { tags }: any) => Machine.next(tags.push(1)) } })
    return expect(Pipeline.run(Pipeline.make({ name: "p", input: format, machine }), { text: "{}" })).rejects.toThrow(
      CHANGED
    )
  })

  it.each(["rows", "list"])("is guarded in %s that the run gives", async (name) => {
    const pipeline = Pipeline.make({
      name: "p",
      input,
      params: { list: Field.list(Field.int()) },
      tables: { rows: { format: input, key: "key" } },
      machine: ({ list, rows }) =>
        Machine.keyed(input, {
          key: "key",
          initial: undefined as any,
          on: { Hit: (own = name === "list" ? list : SortedMap.get(rows, "x")) => ((own.n = 1), Machine.next(own)) }
        })
    })
    const inputs = { input: { text: "a 1" }, rows: { text: "x 0" } }
    await expect(Pipeline.run(pipeline, inputs, { params: { list: "1" } })).rejects.toThrow(CHANGED)
  })
})

it("calls each handler once, in order, and again only for a rejection", () => {
  const calls: Array<number> = []
  const machine = Machine.fromStep({
    key: (n: number) => n % 2,
    initial: { n: 0 },
    step: (state, n: number) => (calls.push(n), n === 2 ? refused : Machine.next(state))
  })
  Machine.run(machine, [0, 1, 2, 3])
  expect(calls).toEqual([0, 1, 2, 2, 3])
})

describe("a definition", () => {
  const input = Format.line("Hit", { host: Field.word(), ok: Field.boolean(), at: Field.optional(Field.int()) })
  const on = { Hit: (n: number) => Machine.next(n + 1) }

  it.each<[object, RegExp]>([
    [{ key: "hots" }, /Hit has no such field.*"host"/],
    [{ key: "host", finnish: () => [] }, /no option "finnish".*"finish"/],
    [{ key: "host", on: { ...on, finish: () => [] } }, /finish goes beside `on`/],
    [{ key: "host", deadline: () => 0, onDeadline: Machine.next }, /needs a clock/],
    [{ key: "host", time: "at", deadline: () => 0 }, /go together/]
  ])("with %o is refused", (options, message) => {
    expect(() => Machine.keyed(input, { initial: 0, on, ...options } as any)).toThrow(message)
  })

  it("is not a spread copy", () => {
    const machine = { ...Machine.keyed(input, { key: "host", initial: 0, on }) }
    expect(() => Pipeline.make({ name: "copy", input, machine })).toThrow(/a copy of one is not/)
  })

  it("may have booleans and absent values in its key", async () => {
    const machine = Machine.keyed(input, { key: ["ok", "at"], initial: 0, on, finish: (n, key) => [[...key, n]] })
    const text = "a true 1\nb false\nc true\nd true 1"
    expect(await Pipeline.run(Pipeline.make({ name: "keys", input, machine }), { text })).toEqual([
      [false, undefined, 1],
      [true, undefined, 1],
      [true, 1, 2]
    ])
  })

  it.each([
    ["a", 1],
    [1, 1n],
    [1, NaN],
    [
      ["a", 1],
      ["a", "b"]
    ]
  ])("fails at a key that cannot be ordered with %s", (first, second) => {
    const machine = Machine.fromStep({ key: (key: any) => key, initial: 0, step: Machine.next })
    expect(() => given(machine, first).when(second)).toThrow(/Cannot compare|Cannot sort|NaN cannot/)
  })
})

describe("a deadline", () => {
  const ping = Format.line("Ping", { host: Field.word(), at: Field.int() })
  const watching = (onDeadline: (seen: number, host: string) => any) =>
    Machine.keyed(ping, {
      key: "host",
      time: "at",
      initial: 0,
      on: { Ping: (_, { at }) => Machine.next(at) },
      deadline: (seen) => seen + 10,
      onDeadline,
      drop: (seen) => seen < 0
    })
  const quiet = watching((_, host) => Machine.emit(-1, host))
  const run = (machine: any) =>
    Pipeline.run(Pipeline.make({ name: "p", input: ping, machine }), { text: "a 1\nb 2\n\nc 11" })

  it("fires when a scenario moves the clock, and not at the end", () => {
    const scenario = given<any, any, any, any>(
      quiet,
      { _tag: "Ping", host: "b", at: 1 },
      { _tag: "Ping", host: "a", at: 1 }
    )
    scenario.whenClockReaches(10).thenEmits().thenFinishes()
    scenario.whenClockReaches(11).thenEmits("a", "b").thenState({ clock: 11, states: SortedMap.empty() })
  })

  it.each<[string, unknown, RegExp]>([
    ["stays where it was", watching(Machine.next), /later deadline/],
    ["rejects", watching(() => refused), /must not reject/],
    [
      "is rejected later",
      Machine.andThen(quiet, Machine.fromStep({ initial: 0, step: () => refused })),
      /rejected as No/
    ]
  ])("that %s is a bug, at the line that moved the clock", async (_, machine, message) => {
    await expect(run(machine)).rejects.toMatchObject({
      name: "PipelineThrew",
      line: 4,
      message: expect.stringMatching(message)
    })
  })
})
