import { appendFileSync, readdirSync } from "node:fs"
import { join } from "node:path"
import { inspect } from "node:util"
import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import { describe, expect, it } from "@effect/vitest"
import { Effect, Fiber, Order, Schema } from "effect"
import { Field, Format, Job, Machine, Pipeline, SortedMap, SortedSet } from "linemill"
import { folder, until } from "../support.ts"
import { read } from "./support.ts"

const input = Format.line("Word", { word: Field.word() })
const filesIn = (cwd: string) => ({
  input: [join(cwd, "in")],
  output: join(cwd, "out"),
  checkpoint: join(cwd, "saved")
})
const withFiles = Effect.provide(NodeFileSystem.layer)

/** Saves a state in one run, and gives what the next run finds. */
const throughCheckpoint = (value: unknown, stateSchema?: Schema.Schema<any, any>) =>
  Effect.gen(function* () {
    let found: any
    const machine = Machine.make(input, {
      initial: null as unknown,
      on: { Word: (state, { word }) => Machine.next(word === "put" ? value : word === "get" ? (found = state) : state) }
    })
    const pipeline = Pipeline.make({ name: "holder", version: 1, input, machine, stateSchema })
    // Past the first lines, where the value would be taken for a constant and come back as itself.
    const cwd = folder({ in: `${`${"x".repeat(99)}\n`.repeat(200)}put\n` })
    yield* Job.run(pipeline, filesIn(cwd))
    appendFileSync(join(cwd, "in"), "get\n")
    yield* Job.run(pipeline, filesIn(cwd))
    return found
  }).pipe(withFiles)

class Account {
  readonly balance: number
  constructor(balance: number) {
    this.balance = balance
  }
}

describe("a saved state comes back the same", () => {
  const long = "x".repeat(300)
  const cases: Record<string, unknown> = {
    numbers: [0, -0, NaN, Infinity, -Infinity, 0.1, 2 ** 32, -(2 ** 53), 2 ** 53 - 1, 1e300, 5e-324],
    bigints: [0n, -1n, 2n ** 64n, -(10n ** 100n)],
    strings: ["", "é😀", "\ud800", `\udc00${long}`, `\ufeff${long}`, "\0", long.repeat(5000)],
    nothings: [null, undefined, { absent: undefined }, [], {}, true, false],
    "odd keys": [JSON.parse('{"__proto__":{"a":1},"constructor":2,"7":3,"\\ud800":4}'), Object.create(null)],
    "irregular arrays": [new Array(3), Object.assign([], { 0: 1, 1e9: 2 }), /(?<letter>b)/.exec("abc")],
    "native collections": [
      new Map<unknown, unknown>([
        ["b", 1],
        [NaN, new Set([2n, "a"])]
      ]),
      new Date(5),
      new Date(NaN)
    ],
    "typed arrays": [
      Float64Array.of(1, -0, NaN).subarray(1),
      BigInt64Array.of(-1n),
      Buffer.from("ab"),
      new Uint8Array()
    ]
  }
  for (const [name, value] of Object.entries(cases)) {
    it.effect(`with ${name}`, () =>
      Effect.map(throughCheckpoint(value), (found) => {
        expect(found).not.toBe(value)
        expect(inspect(found, { depth: null, maxStringLength: null })).toBe(
          inspect(value, { depth: null, maxStringLength: null })
        )
      })
    )
  }

  it.effect("with sorted collections of any size", () =>
    Effect.gen(function* () {
      const entries = Array.from({ length: 20_000 }, (_, index) => [[index % 7, `k${index}`], index] as const)
      const state = {
        map: SortedMap.fromIterable(entries),
        set: SortedSet.fromIterable([3n, 1n]),
        none: SortedMap.empty()
      }
      const found = yield* throughCheckpoint(state)
      expect([[...found.map], [...found.set], [...found.none]]).toEqual([[...state.map], [1n, 3n], []])
      expect(SortedMap.get(found.map, [1, "k8"])).toBe(8)
    })
  )

  it.effect("with objects that are shared, or refer to themselves", () =>
    Effect.gen(function* () {
      let doubling: Array<unknown> = []
      for (let level = 0; level < 100; level++) doubling = [doubling, doubling]
      const order = { id: 1 }
      const ring: { next?: unknown } = {}
      ring.next = ring
      const found = yield* throughCheckpoint({
        doubling,
        ring,
        queue: [order],
        byId: SortedMap.fromIterable([[1, order]])
      })
      expect(found.doubling[0] === found.doubling[1]).toBe(true)
      expect(found.ring.next).toBe(found.ring)
      expect(SortedMap.get(found.byId, 1)).toBe(found.queue[0])
    })
  )

  it.effect("at any depth", () =>
    Effect.gen(function* () {
      let list: any = null
      for (let depth = 0; depth < 50_000; depth++) list = { rest: SortedMap.fromIterable([[0, [list]]]) }
      let depth = 0
      for (list = yield* throughCheckpoint(list); list !== null; depth++) list = [...list.rest][0][1][0]
      expect(depth).toBe(50_000)
    })
  )

  it.effect("through a schema", () =>
    Effect.gen(function* () {
      const schema = Schema.transform(Schema.Number, Schema.instanceOf(Account), {
        decode: (balance) => new Account(balance),
        encode: (account) => account.balance
      })
      expect(yield* throughCheckpoint(new Account(5), Schema.NullOr(schema))).toStrictEqual(new Account(5))
      const { message } = yield* Effect.flip(throughCheckpoint("five", Schema.NullOr(schema)))
      expect(message).toContain("state does not fit the stateSchema")
    })
  )
})

describe("a state that would not come back the same is refused", () => {
  const inside: Array<unknown> = []
  const containsItself = SortedMap.fromIterable([[1, inside]])
  inside.push(containsItself)
  const cases: Record<string, unknown> = {
    "state.list[1] is a function": { list: [1, () => 1] },
    'state["ann"].account is an instance of Account': SortedMap.fromIterable([["ann", { account: new Account(1) }]]),
    "state is an instance of Stack": new (class Stack extends Array {})(),
    "state[0] is a symbol": [Symbol()],
    "state is an object with a symbol key": { [Symbol()]: 1 },
    "state is a sorted collection with its own Order": SortedSet.empty(Order.reverse(Order.number)),
    "state[1][0] is a sorted collection inside itself": containsItself
  }
  for (const [cause, value] of Object.entries(cases)) {
    it.effect(cause, () =>
      Effect.map(Effect.flip(throughCheckpoint(value)), (error) =>
        expect(error).toMatchObject({ _tag: "Refused", message: expect.stringContaining(cause) })
      )
    )
  }

  const holding = (initial: unknown, later: unknown) => {
    const machine = Machine.make(input, { initial, on: { Word: () => Machine.emit(later, "seen") } })
    return Pipeline.make({ name: "holder", version: 1, input, machine })
  }

  it.effect("before any file is made, if it is the first", () =>
    Effect.gen(function* () {
      const cwd = folder({ in: "a\n" })
      const error = yield* Effect.flip(Job.run(holding(new Account(0), 0), filesIn(cwd)))
      expect([error._tag, readdirSync(cwd)]).toEqual(["Refused", ["in"]])
    }).pipe(withFiles)
  )

  it.effect("after the first lines, however long the interval", () =>
    Effect.gen(function* () {
      // Eight chunks, of which only the first may be read.
      const cwd = folder({ in: "a\n".repeat(4 << 20) })
      const error = yield* Effect.flip(Job.run(holding(0, new Account(0)), { ...filesIn(cwd), checkpointEvery: 3600 }))
      expect(error._tag).toBe("Refused")
      expect(read(cwd, "out")!.split("\n").length - 1).toBe(1 << 13)
    }).pipe(withFiles)
  )
})

describe("in a script", () => {
  const machine = Machine.make(input, { initial: 0, on: { Word: (count) => Machine.emit(count + 1, count + 1) } })
  const counting = Pipeline.make({ name: "counting", version: 1, input, machine })

  it.live("interrupting a job saves its place and frees its checkpoint", () =>
    Effect.gen(function* () {
      const cwd = folder({ in: "a\n" })
      const fiber = yield* Effect.fork(Job.run(counting, { ...filesIn(cwd), follow: true }))
      yield* Effect.promise(() => until(() => read(cwd, "out") === "1\n"))
      appendFileSync(join(cwd, "in"), "b\n")
      yield* Effect.promise(() => until(() => read(cwd, "out") === "1\n2\n"))
      yield* Fiber.interrupt(fiber)
      appendFileSync(join(cwd, "in"), "c\n")
      const summary = yield* Job.run(counting, { ...filesIn(cwd), countActions: true })
      expect([summary.lines, summary.actions, read(cwd, "out")]).toEqual([3, { Word: 1 }, "1\n2\n3\n"])
    }).pipe(withFiles)
  )

  it.effect("a pipeline needs a version or its sources", () =>
    Effect.gen(function* () {
      const cwd = folder({ in: "a\n", source: "" })
      const unversioned = { ...counting, version: undefined }
      expect((yield* Effect.flip(Job.run(unversioned, filesIn(cwd)))).message).toContain("a version")
      expect((yield* Job.run(unversioned, { ...filesIn(cwd), sources: [join(cwd, "source")] })).lines).toBe(1)
    }).pipe(withFiles)
  )

  it("Pipeline.run takes a checkpoint", async () => {
    const cwd = folder({ in: "a\n" })
    const { checkpoint, output } = filesIn(cwd)
    await Pipeline.run(counting, { path: join(cwd, "in") }, { checkpoint, output })
    expect(readdirSync(cwd)).toEqual(["in", "out", "saved"])
    await expect(Pipeline.run(counting, { text: "a" }, { checkpoint, output })).rejects.toThrow("paths of its input")
  })
})
