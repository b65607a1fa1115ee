import { join } from "node:path"
import { afterEach, describe, expect, it, vi } from "vitest"
import { Aggregate, Field, Format, Machine, Pipeline } from "../../src/index.ts"
import { TextSource } from "../../src/internal/read/TextSource.ts"
import { folder } from "../support.ts"
import { csv, machines, sales } from "./sales.ts"
import { inProcess, outcome, random } from "./support.ts"

afterEach(() => void vi.restoreAllMocks())

describe("byte ranges", () => {
  it("give the result of one job, wherever they are cut", async () => {
    const skips = vi.spyOn(TextSource.prototype, "skipTo")
    const seeds = Number(process.env["SEEDS"] ?? 50)
    for (let seed = 0; seed < seeds; seed++) {
      const dice = random(seed)
      const names = ["a", "b", "c"].slice(dice.below(3))
      const cwd = folder(Object.fromEntries(names.map((name) => [name, sales(dice, dice.pick(0, 1, 10))])))
      const pipeline = Pipeline.make({ name: "sales", input: csv, machine: machines[seed % machines.length] as any })
      const skip = dice.below(4) > 0
      const input = [...names, ...dice.pick([], ["c"])].map((name) => join(cwd, name))
      const options = { input, skip, rejects: skip ? join(cwd, "rejects") : undefined, maxLineBytes: 250 }
      const divided = await outcome(pipeline, cwd, options, inProcess(pipeline, 2 + dice.below(3), dice))
      expect(divided, `seed ${seed}`).toEqual(await outcome(pipeline, cwd, options))
    }
    expect(skips.mock.calls.length).toBeGreaterThan(seeds)
  })

  const pair = Format.line("Add", { n: Field.int() })
  const numbers = `${Array.from({ length: 2000 }, (_, i) => i).join("\n")}\n`
  class Box {
    sum = 0
  }

  it.each([
    ["emits", (sum, { n }) => (n % 700 === 699 ? Machine.emit(sum + n, sum) : Machine.next(sum + n)), false],
    ["rejects", (sum, { n }) => (n % 700 === 699 ? Machine.reject({ _tag: "No", sum }) : Machine.next(sum + n)), false],
    ["throws", (sum, { n }) => Machine.next(n === 1500 ? JSON.parse("") : sum + n), false],
    ["keeps a class", (sum, { n }) => Machine.next(Object.assign(new Box(), { sum: (sum.sum ?? sum) + n })), false],
    ["emits only for the true state", (sum, { n }) => (sum > 1.9e6 ? Machine.emit(0, n) : Machine.next(sum + n)), true]
  ] as Array<[string, any, boolean]>)("are not used where a handler %s", async (_, Add, mayEmit) => {
    const machine = Machine.make(pair, { initial: 0, on: { Add }, combine: (a, b) => a + b, finish: (sum) => [sum] })
    const pipeline = Pipeline.make({ name: "sum", input: pair, machine })
    const cwd = folder({ a: numbers })
    const options = { input: [join(cwd, "a")], skip: true }
    const expected = await outcome(pipeline, cwd, options)
    for (let seed = 0; seed < 5; seed++)
      expect(await outcome(pipeline, cwd, options, inProcess(pipeline, 3, random(seed), mayEmit))).toEqual(expected)
  })

  it("give `initial` to `combine` as itself", async () => {
    const NONE = { sum: 0 }
    const machine = Machine.make(pair, {
      initial: NONE,
      on: { Add: (state, { n }) => Machine.next(n === 0 ? { sum: 7 } : state) },
      combine: (earlier, later) => (later === NONE ? earlier : later),
      finish: ({ sum }) => [sum]
    })
    const pipeline = Pipeline.make({ name: "last", input: pair, machine })
    const cwd = folder({ a: numbers })
    const { files } = await outcome(pipeline, cwd, { input: [join(cwd, "a")] }, inProcess(pipeline, 3, random(1)))
    expect(files[0]).toBe("7\n")
  })

  it("leave the lines that a format skips by their numbers to the first job", async () => {
    const input = Format.fixedWidth(pair, { columns: { n: 4 }, skip: 1500 })
    const machine = Aggregate.groupBy(input, { aggregate: { sum: Aggregate.sum("n") } })
    const pipeline = Pipeline.make({ name: "sum", input, machine })
    const cwd = folder({ a: numbers })
    for (let seed = 0; seed < 4; seed++) {
      const { files } = await outcome(pipeline, cwd, { input: [join(cwd, "a")] }, inProcess(pipeline, 3, random(seed)))
      expect(files[0]).toBe('{"sum":874750}\n')
    }
  })
})
