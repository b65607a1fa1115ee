// Spark's stages in this process, beside one job. command.test.ts runs them as processes.
import { readdirSync, readFileSync, rmSync } from "node:fs"
import { join } from "node:path"
import * as v8 from "node:v8"
import { gzipSync } from "node:zlib"
import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import { Effect } from "effect"
import { describe, expect, it } from "vitest"
import { Aggregate, Field, Format, Machine, Pipeline, SortedMap } from "../../src/index.ts"
import { Lines } from "../../src/internal/execute/collector.ts"
import { outputSyntax } from "../../src/internal/execute/pipeline.ts"
import { onSpark } from "../../src/internal/run/spark/engine.ts"
import { stored } from "../../src/internal/run/spark/folder.ts"
import { frame, lastFrame } from "../../src/internal/run/spark/frames.ts"
import { runStage } from "../../src/internal/run/spark/stages.ts"
import {
  csv,
  encoded,
  type Event,
  event,
  events,
  fields,
  jsonl,
  machines,
  output,
  said,
  timers,
  writings
} from "../jobs/events.ts"
import * as shops from "../jobs/sales.ts"
import { outcome, random } from "../jobs/support.ts"
import { folder } from "../support.ts"
// @ts-expect-error It is JavaScript, so that the stand-in for spark-submit can run it.
import { drive, framesOf } from "./standIn/driver.mjs"

const SEEDS = Number(process.env["SEEDS"] ?? 24)

/** What the command shows. Guarded cells are of no account where a run stops, since Spark then writes no output. */
const visible = ({ counts: { badLines = {}, escapedFormulas }, error, ...rest }: any) => ({
  ...rest,
  badLines,
  escapedFormulas: error ? undefined : escapedFormulas,
  error: error?._tag === "SystemError" ? { path: error.pathOrDescriptor, description: error.description } : error
})

/** Also gives the kinds of message that each stage's tasks were sent. */
const onStandIn = async (
  pipeline: any,
  cwd: string,
  options: any,
  { mayEmit = false, partitions = 3, partRecords = 150, splitBytes = 1 << 20 }
) => {
  const work = folder()
  const seen = { scans: 0, submissions: 0, kinds: new Set<string>() }
  const task = async (stage: any, input: Buffer) => {
    const messages = Array.from(framesOf(input), ({ payload }: any) => v8.deserialize(payload))
    if (stage === "scan") seen.scans++
    if (stage === "step") for (const { _tag } of messages) seen.kinds.add(_tag)
    const sent: Array<Uint8Array> = []
    const running = runStage(pipeline, stage, messages, {
      folder: work,
      partitions,
      send: (...own) => sent.push(frame(...own))
    })
    await Effect.runPromise(Effect.provide(running, NodeFileSystem.layer))
    return Buffer.concat([...sent, lastFrame])
  }
  const submit = (first: string) => Effect.promise(() => (seen.submissions++, drive(work, first, partitions, task)))
  const result = await outcome(
    pipeline,
    cwd,
    options,
    onSpark({ folder: work, mayEmit, partRecords, splitBytes, submit })
  )
  const parts = readdirSync(work).filter((name) => name.startsWith("output-"))
  const bytes = [
    new Lines(outputSyntax(pipeline.output)).take(),
    ...parts.map((name) => readFileSync(join(work, name)))
  ]
  if (result.error === undefined) result.files[0] = Buffer.concat(bytes).toString("latin1")
  rmSync(work, { recursive: true })
  return { result: visible(result), ...seen }
}

const compared = async (pipeline: any, cwd: string, options: any, cluster = {}, label = "") => {
  const expected = visible(await outcome(pipeline, cwd, options))
  const found = await onStandIn(pipeline, cwd, options, cluster)
  expect(found.result, label).toEqual(expected)
  return found
}

const within = (cwd: string, ...names: Array<string>) => names.map((name) => join(cwd, name))
const skipping = (cwd: string, skip = true) => ({ skip, rejects: skip ? join(cwd, "rejects") : undefined })
const order = { by: "at", lateness: 3 } as const

describe("Spark gives the result of one job", () => {
  it("under an order, for any format and timed machine", async () => {
    const endings = new Set()
    let cuts = 0
    for (let seed = 0; seed < SEEDS; seed++) {
      const dice = random(seed)
      const { file, input } = writings[seed % writings.length]!
      const machine = seed % 5 === 4 ? timers("key", false, 25, "at") : machines(dice, "at")
      const pipeline = Pipeline.make({ name: "events", input, order, machine, output })
      const names = ["a", "b", "c"].slice(dice.below(3))
      const faults = dice.pick(0, 1, 10)
      const cwd = folder(
        Object.fromEntries(names.map((name) => [name, encoded(file(events(dice, faults), dice), dice)]))
      )
      const options = { input: within(cwd, ...names), ...skipping(cwd, dice.below(3) > 0) }
      const cluster = { partitions: 1 + dice.below(4), splitBytes: 600 + dice.below(4000) }
      const { result, scans } = await compared(pipeline, cwd, options, cluster, `seed ${seed}`)
      endings.add(result.error?.name)
      cuts += scans - names.length
    }
    expect([...endings]).toEqual(expect.arrayContaining([undefined, "LateRecord", "PipelineThrew"]))
    expect(cuts).toBeGreaterThan(SEEDS / 2)
  })

  it("for named inputs, merged or not, with parameters and a table", async () => {
    const names = Format.csv(Format.line("Name", { key: Field.text(), name: Field.text() }))
    const sums = Machine.keyed(event, {
      key: ["key", "n"],
      initial: 0,
      on: {
        Event: (sum, { at, key, n }) =>
          n < 0 ? Machine.reject({ _tag: "No" }) : Machine.emit(sum + at, said(key, sum))
      },
      finish: (sum, key) => [said(key, sum)]
    })
    for (let seed = 0; seed < SEEDS / 4; seed++) {
      const dice = random(seed)
      const own = Machine.mapActions(seed % 2 ? machines(dice, "at") : sums, (action: object): any => ({
        ...action,
        _tag: "Event"
      }))
      const pipeline = Pipeline.make({
        name: "events",
        inputs: { left: csv.input, right: Format.jsonl(Format.line("Other", fields)) },
        params: { suffix: Field.text() },
        tables: { names: { format: names, key: "key" } },
        order: seed % 2 ? order : undefined,
        machine: ({ names, suffix }) =>
          Machine.mapOutputs(own, ({ key, what }: any) => said(SortedMap.get(names, key)?.name ?? key, what, suffix)),
        output
      })
      const [a, b, c] = [csv, csv, jsonl].map(({ file }) => encoded(file(events(dice, 4), dice), dice))
      const cwd = folder({ "left/a": a!, "left/b.gz": gzipSync(b!), c: c!, names: "key,name\na,Ada\nb,Bo\nbad\n" })
      const options = {
        input: { left: within(cwd, "left"), right: within(cwd, "c*"), names: within(cwd, "names") },
        params: { suffix: "!" },
        skip: true,
        rejects: { left: join(cwd, "rejects"), right: join(cwd, "rejects2") },
        memory: dice.pick(undefined, 1024)
      }
      await compared(pipeline, cwd, options, { splitBytes: 2000 }, `seed ${seed}`)
    }
  })

  it("wherever an untidy export is cut, with its states combined or not", async () => {
    const running = Machine.keyed(shops.csv, {
      key: "shop",
      initial: 0,
      on: {
        Sale: (sum, { amount }) => (amount === 700 ? Machine.reject({ _tag: "No" }) : Machine.emit(sum + amount, sum))
      }
    })
    const all = [...shops.machines, running]
    let cuts = 0
    for (let seed = 0; seed < SEEDS; seed++) {
      const dice = random(seed)
      const names = ["a", "b"].slice(dice.below(2))
      const cwd = folder(Object.fromEntries(names.map((name) => [name, shops.sales(dice, dice.pick(0, 1, 10))])))
      const machine: any = all[seed % all.length]
      const pipeline = Pipeline.make({ name: "sales", input: shops.csv, machine })
      const options = { input: within(cwd, ...names), ...skipping(cwd, dice.below(4) > 0), maxLineBytes: 250 }
      const { kinds, scans } = await compared(
        pipeline,
        cwd,
        options,
        { splitBytes: 200 + dice.below(900) },
        `seed ${seed}`
      )
      expect(kinds.has(machine === running ? "States" : "Run")).toBe(false)
      cuts += scans - names.length
    }
    expect(cuts).toBeGreaterThan(SEEDS * 2)
  })

  it("for a log whose years go by its earlier lines, which is not cut", async () => {
    const line = Format.line("Seen", {
      at: Field.timestamp("%b %d", { since: "2025-10", longGaps: true }),
      key: Field.word()
    })
    const input = Format.log("{at} {key}", line)
    const machine = Machine.keyed(input, { key: "key", initial: 0, on: { Seen: (n, { at }) => Machine.emit(n, at) } })
    const months = ["Oct", "Dec", "Feb", "Jun"].flatMap((month) => ["a", "b", "c"].map((key) => `${month} 01 ${key}\n`))
    const cwd = folder({ a: months.join("").repeat(3) })
    const pipeline = Pipeline.make({ name: "years", input, machine })
    const { result, scans } = await compared(pipeline, cwd, { input: within(cwd, "a") }, { splitBytes: 50 })
    expect(result.files[0]).toContain(`${Date.UTC(2028, 5)}`)
    expect(scans).toBe(1)
  })

  it("for counted sections, long lines, lazy outputs of many batches, and throws among them", async () => {
    const line = Format.line("Add", { key: Field.int(), n: Field.int() })
    const input = Format.sequence(Format.counted(line), Format.counted(line))
    function* times(key: any, n: number) {
      for (let i = 0; i < n; i++) yield i === 70_000 ? JSON.parse("") : `${key} ${i}`
    }
    const machine = Machine.keyed(input, {
      key: "key",
      initial: 0,
      on: { Add: (sum, { key, n }) => Machine.emitAll(sum + n, times(key, n)) },
      finish: (sum, key) => times(key, sum)
    })
    const pipeline = Pipeline.make({ name: "times", input, machine })
    const a = `3\n10 50000\n${"x".repeat(99_000)}\n-2 1\n4\n9 40000\n-30 6\n`
    for (const [n, error] of [[3], [30_000, "at the end"], [80_000, "b:3"]] as const) {
      const cwd = folder({ a, b: `0\n1\n10 ${n}\n7 7\n` })
      const { result } = await compared(pipeline, cwd, {
        input: within(cwd, "a", "b"),
        ...skipping(cwd),
        maxLineBytes: 99
      })
      expect(result.error?.message).toEqual(error && expect.stringContaining(error))
    }
  })

  it("for a file that is cut off, or is not text", async () => {
    const pipeline = Pipeline.make({
      name: "e",
      input: jsonl.input,
      order,
      machine: timers("key", true, Infinity, "at"),
      output
    })
    const text = jsonl.file(events(random(1), 2, 3000), random(1))
    const cwd = folder({ a: text, "b.gz": gzipSync(text).subarray(0, 9000), zip: `PK\x03\x04${text}` })
    for (const name of ["b.gz", "zip"]) {
      const { result } = await compared(
        pipeline,
        cwd,
        { input: within(cwd, "a", name), skip: true },
        { partRecords: 5000, splitBytes: 50_000 }
      )
      expect(result.error.path).toBe(join(cwd, name))
    }
  })
})

describe("states that do not combine after all", () => {
  const pair = Format.line("Add", { key: Field.int(), n: Field.int() })
  const numbers = Array.from({ length: 300 }, (_, i) => `${i % 3} ${i}\n`).join("")
  const summing = (Add: any, combine = (a: any, b: any) => a + b, key: any = "key") => {
    const machine = Machine.fromStep({
      ...(key && { key }),
      initial: 0,
      step: Add,
      combine,
      finish: (sum: any) => [+sum]
    })
    return Pipeline.make({ name: "sum", input: pair, machine: machine as any })
  }
  const add = (sum: any, { n }: any) => Machine.next(sum + n)

  it.each([
    ["a handler throws", summing((sum: any, { n }: any) => Machine.next(n === 250 ? JSON.parse("") : sum + n))],
    ["a state is of a class", summing((sum: any, { n }: any) => Machine.next(new Number(sum + n)))],
    ["combine throws", summing(add, () => JSON.parse(""))]
  ])("are stepped record by record where %s", async (_, pipeline) => {
    const cwd = folder({ a: numbers })
    const { submissions } = await compared(pipeline, cwd, { input: within(cwd, "a") }, { splitBytes: 500 })
    expect(submissions).toBe(2)
  })

  it("are not tried where a handler may emit", async () => {
    const pipeline = summing((sum: any, { n }: any) => (sum > 14_000 ? Machine.emit(0, n) : Machine.next(sum + n)))
    const cwd = folder({ a: numbers })
    await compared(pipeline, cwd, { input: within(cwd, "a") }, { mayEmit: true, splitBytes: 500 })
  })

  it("are refused, with the cause, where there are no keys", async () => {
    const pipeline = summing(add, () => JSON.parse("?"), null)
    const cwd = folder({ a: numbers })
    const { result } = await onStandIn(pipeline, cwd, { input: within(cwd, "a") }, { splitBytes: 500 })
    expect(result.error.message).toMatch(/^spark cannot combine the states of sum.*JSON/)
  })
})

it("takes no frames that lack their end for a whole task's", () => {
  const whole = Buffer.concat([frame("a"), lastFrame])
  const cwd = folder({ whole, cut: frame("a") })
  const read = (name: string) =>
    Effect.runSync(Effect.scoped(Effect.map(stored(join(cwd, name)), (messages) => [...messages])))
  expect(read("whole")).toEqual(["a"])
  expect(() => read("cut")).toThrow("cut short")
})

it("reports what a later stage rejects at the end of the input", async () => {
  const counts = Aggregate.groupBy(event, { key: "key", aggregate: { count: Aggregate.count() } })
  const picky = Machine.fromStep({
    initial: 0,
    step: (n, { key }: any) => (key === "b" ? Machine.reject({ _tag: "No" }) : Machine.emit(n, said(key)))
  })
  const pipeline = Pipeline.make({ name: "counts", input: event, machine: Machine.andThen(counts, picky), output })
  const cwd = folder({ a: "a 1 1\nb 1 1\n=c 1 1\n".repeat(20) })
  for (const skip of [true, false]) await compared(pipeline, cwd, { input: within(cwd, "a"), skip }, { splitBytes: 99 })
})

it("refuses a clock that is not the order's time, at the first line where they differ", async () => {
  const machine = timers("key", false, Infinity, ({ at, n }: Event) => at + n)
  const cwd = folder({ a: "a 1 0\nb 2 0\nc 3 1\nd 4 1\n" })
  const pipeline = Pipeline.make({ name: "events", input: event, order, machine })
  const { result } = await onStandIn(pipeline, cwd, { input: within(cwd, "a") }, {})
  expect(result.error).toMatchObject({ _tag: "Refused", message: expect.stringMatching(/differ at .*a:3$/) })
})
