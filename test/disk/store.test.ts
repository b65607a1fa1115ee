// The store on disk against the one in memory, with a budget of a few keys.
import { readdirSync } from "node:fs"
import { Aggregate, Machine, SortedMap, SortedSet, Window } from "linemill"
import { describe, expect, onTestFinished, test } from "vitest"
import { compareNatural } from "../../src/internal/collections/natural.ts"
import { Values } from "../../src/internal/execute/collector.ts"
import { diagnosticsOf, Executor } from "../../src/internal/execute/Executor.ts"
import { assertSameState } from "../../src/internal/machine/sameState.ts"
import { ActionSource } from "../../src/internal/read/ActionSource.ts"
import { Budget } from "../../src/internal/run/spill/Budget.ts"
import { Kept } from "../../src/internal/run/spill/Kept.ts"
import { readKey, writeKey } from "../../src/internal/run/spill/keyBytes.ts"
import { sliceOf } from "../../src/internal/run/spill/Slice.ts"
import { StateCodec } from "../../src/internal/run/spill/StateCodec.ts"
import { ByteWriter } from "../../src/internal/text/ByteWriter.ts"
import { seeded } from "../checkpoint/support.ts"
import { folder } from "../support.ts"

type Random = ReturnType<typeof seeded>
interface Event {
  readonly _tag: "Event"
  readonly key: any
  readonly at: number
  readonly n: number
}

const events = Machine.actions<Event>()
const pick = <A>(random: Random, items: ReadonlyArray<A>) => items[random(items.length)]!
const UNITS = ["", "\0", "\x01", "\x02", "a", "b", "\x7f", "\x80", "é", "\ud800", "\udfff", "\ufeff", "\uffff", "😀"]
const NUMBERS = [0, -0, 1, -1, 0.5, -0.5, 5e-324, 2 ** 31, -(2 ** 53), 1e300, Infinity, -Infinity]

const text = (random: Random) => pick(random, UNITS) + pick(random, UNITS)
const number = (random: Random) => (random(3) === 0 ? pick(random, NUMBERS) : random(200) - 100)
const bigint = (random: Random) => BigInt(random(35) - 17) * 16n ** BigInt(pick(random, [0, 1, 15, 40]))
const KEYS: Record<string, (random: Random) => unknown> = {
  strings: text,
  numbers: number,
  bigints: bigint,
  // On both sides of the lengths at which the engine's keys are divided.
  "long strings": (random) => "x".repeat(pick(random, [0, 1910, 3824, 9000]) + random(9)) + pick(random, UNITS),
  tuples: (random) =>
    [
      pick(random, [true, false, undefined, null]),
      [pick(random, UNITS)].slice(random(2)),
      pick(random, [0, -0, 1, undefined])
    ].slice(0, random(4))
}

const outcome = (machine: any, actions: ReadonlyArray<Event>, budget?: Budget) => {
  const [executor, source] = [new Executor(machine, new Values(), { budget, skip: true }), new ActionSource()]
  const seen: Array<unknown> = []
  const gather = (batches: ReturnType<typeof executor.run>) => {
    for (const { badLines, output } of batches)
      seen.push(...output.map((value) => ({ value })), ...diagnosticsOf(badLines))
  }
  const states = []
  for (let at = 0; at < actions.length; at += 7) {
    source.feed(actions.slice(at, at + 7))
    gather(executor.run(source))
    budget?.count()
    if (at % 490 === 0) states.push(executor.state)
  }
  gather(executor.finish(source))
  const [outputs, badLines] = [true, false].map((is) => seen.filter((own: any) => "value" in own === is))
  return { outputs, badLines, states }
}

const agree = (machine: any, keyOf: (random: Random) => unknown, seed: number) => {
  const random = seeded(seed)
  let clock = 0
  const actions = Array.from({ length: 1000 }, (): Event => {
    clock += random(300) === 0 ? 500 : random(2)
    return { _tag: "Event", key: keyOf(random), at: clock - random(3), n: random(20) }
  })
  const stateDir = folder()
  const budget = new Budget({ memory: 64 * (1 + random(12)), stateDir })
  onTestFinished(() => budget.release())
  const [actual, expected] = [outcome(machine, actions, budget), outcome(machine, actions)]
  expect(budget.hasSpilled).toBe(true)
  expect(expected.outputs!.length).toBeGreaterThan(20)
  assertSameState(actual, expected)
  expect(readdirSync(stateDir)).toEqual([])
}

const NONE = { due: undefined as number | undefined, seen: [] as ReadonlyArray<number> }

/** Its deadlines move both ways, tie, come again and go; and it rejects, drops, and compares with `initial`. */
const timed = (drain: boolean) =>
  Machine.keyed(events, {
    key: "key",
    time: "at",
    initial: NONE,
    on: {
      Event: (state, event, clock) => {
        if (event.n === 0) return Machine.reject({ _tag: "Zero", seen: state.seen.length })
        if (event.n === 1) return Machine.next(NONE)
        const due = event.n < 6 ? undefined : clock - (clock % 20) + event.n * 20
        const seen = event.n === 7 ? state.seen : [...state.seen, event.n]
        return Machine.emit({ due, seen }, { ...event, n: state === NONE ? 3 : state.seen === NONE.seen ? 4 : event.n })
      }
    },
    deadline: ({ due }) => due,
    onDeadline: ({ due, seen }, key) =>
      Machine.emit({ due: seen.length > 1 ? due! + 30 : undefined, seen: seen.slice(1) }, {
        _tag: "Event",
        key,
        at: due!,
        n: 9
      } as Event),
    drop: (state) => state.seen !== NONE.seen && state.seen.length === 0,
    drain,
    finish: ({ seen }, key): Array<Event> => [{ _tag: "Event", key, at: 0, n: 10 + seen.length }]
  })

const picky = Machine.keyed(events, {
  key: "key",
  initial: 0,
  on: {
    Event: (sum, { n }) => (n === 8 ? Machine.reject({ _tag: "Eight" }) : Machine.emit(n === 2 ? -1 : sum + n, sum))
  },
  drop: (sum) => sum < 0,
  finish: (sum, key) => [[key, sum]]
})

const aggregate = {
  count: Aggregate.count<Event>(),
  mean: Aggregate.mean<Event, "n">("n"),
  kinds: Aggregate.distinct<Event>("n"),
  top: Aggregate.top<Event>(2, "n")
}
const windowed = { key: "key", time: "at", aggregate } as const

const MACHINES = {
  "no deadlines": picky,
  deadlines: timed(false),
  "deadlines that drain": timed(true),
  "a later stage that rejects": Machine.andThen(timed(false), picky),
  "stages side by side": Machine.all({ timed: timed(true), picky }),
  groupBy: Aggregate.groupBy(events, { key: "key", aggregate }),
  tumbling: Window.tumbling(events, { ...windowed, size: 100 }),
  sliding: Window.sliding(events, { ...windowed, size: 90, every: 30 }),
  session: Window.session(events, { ...windowed, gap: 60 }),
  dropRepeats: Machine.andThen(Window.dropRepeats(events, { key: "key" }), picky),
  "dropRepeats within a time": Window.dropRepeats(events, { key: "key", time: "at", within: 80 })
}

describe("gives what it does in memory", () => {
  test.each(Object.entries(MACHINES))("with %s", (name, machine) => agree(machine, number, name.length))
  test.each(Object.entries(KEYS))("keyed by %s", (kind, keyOf) => agree(timed(false), keyOf, kind.length))
})

test.each(Object.entries(KEYS))("the bytes of %s sort as they do, and read back", (_, keyOf) => {
  const random = seeded(1)
  const bytesOf = (key: unknown) => {
    const out = new ByteWriter()
    writeKey(out, key)
    return out.take()
  }
  for (let round = 0; round < 400; round++) {
    const [a, b] = [keyOf(random), keyOf(random)]
    expect(Buffer.compare(bytesOf(a), bytesOf(b))).toBe(compareNatural(a, b))
    expect(compareNatural(readKey(sliceOf(bytesOf(a))), a)).toBe(0)
  }
})

describe("a state", () => {
  const initial = { empty: new URL("https://example.com/") }
  const back = (state: unknown): any => {
    const [codec, out] = [new StateCodec(new Kept([initial, initial.empty]), undefined), new ByteWriter()]
    codec.write(out, "key", state)
    return codec.read(sliceOf(out.take()), "key")
  }

  test("comes back the same, whichever form it takes", () => {
    const plain = [
      undefined,
      null,
      true,
      false,
      NaN,
      239,
      240,
      -5n,
      2n ** 70n,
      ...NUMBERS,
      ...UNITS,
      [],
      { b: 1, 2: [{}] }
    ]
    const others = [
      new Map([[1, new Set("ab")]]),
      new Date(5),
      Float32Array.of(1.5),
      JSON.parse('{"__proto__":1}'),
      Object.create(null),
      /(a)/.exec("a"),
      SortedMap.fromIterable([[1, SortedSet.fromIterable(["a"])]]),
      Array.from({ length: 5000 }, (_, n) => ({ [`name${n}`]: n }))
    ]
    for (const state of [...plain, ...others, plain, others]) {
      assertSameState(back(state), state)
      assertSameState(back({ state }), { state })
    }
  })

  test("keeps what it holds twice as one, and the parts of `initial` as themselves", () => {
    const shared = { n: 1 }
    const { a, b } = back({ a: shared, b: shared })
    expect(a).toBe(b)
    expect(back(initial)).toBe(initial)
    expect(back([initial.empty])[0]).toBe(initial.empty)
    expect(back(new Set([initial])).has(initial)).toBe(true)
  })

  test.each([
    [{ f: () => 1 }, "state.f is a function"],
    [[new URL("https://example.com/")], "state[0] is an instance of URL"],
    [Object.defineProperty({}, "hidden", { value: 1 }), "a hidden property"]
  ])("is refused where a checkpoint would refuse it", (state, cause) => expect(() => back(state)).toThrow(cause))
})
