import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { Schema, Stream } from "effect"
import { describe, expect, it } from "vitest"
import { Aggregate, Field, Format, Machine, Pipeline, SortedMap } from "../../src/index.ts"
import { folder } from "../support.ts"
import {
  aggregate,
  asSaid,
  csv,
  encoded,
  event,
  events,
  fields,
  jsonl,
  machines,
  output,
  said,
  timers,
  writings,
  type Event
} from "./events.ts"
import { inProcess, outcome, type Random, random } from "./support.ts"

const SEEDS = Number(process.env["SEEDS"] ?? 60)

describe("partitions give the result of one job", () => {
  it("for any format, machine and chunks", async () => {
    const cwd = folder()
    const endings = new Set()
    for (let seed = 0; seed < SEEDS; seed++) {
      const dice = random(seed)
      const { file, input } = writings[seed % writings.length]!
      const pipeline = Pipeline.make({ name: "events", input, machine: machines(dice), output })
      const bytes = encoded(file(events(dice, dice.pick(0, 1, 10)), dice), dice)
      const chunks: Array<Uint8Array> = []
      for (let at = 0; at < bytes.length;) chunks.push(bytes.subarray(at, (at += 1 + dice.below(dice.pick(100, 9000)))))
      const skip = dice.below(3) > 0
      const options = { input: Stream.fromIterable(chunks), skip, rejects: skip ? join(cwd, "rejects") : undefined }
      const expected = await outcome(pipeline, cwd, options)
      expect(
        await outcome(pipeline, cwd, options, inProcess(pipeline, 2 + dice.below(5), dice)),
        `seed ${seed}`
      ).toEqual(expected)
      endings.add(expected.error?.name)
    }
    expect(endings).toEqual(new Set([undefined, "Rejected", "InvalidField", "PipelineThrew"]))
  })

  it("for named inputs, merged or not, with parameters and a table", async () => {
    const names = Format.csv(Format.line("Name", { key: Field.text(), name: Field.text() }))
    for (let seed = 0; seed < SEEDS / 3; seed++) {
      const dice = random(seed)
      const own = Machine.mapActions(machines(dice), (action: object) => ({ ...action, _tag: "Event" }))
      const pipeline = Pipeline.make({
        name: "events",
        inputs: { left: csv.input, right: Format.jsonl(Format.line("Other", fields)) },
        params: { suffix: Field.text() },
        tables: { names: { format: names, key: "key" } },
        order: seed % 4 ? { by: "at", lateness: 3 } : undefined,
        machine: ({ names, suffix }) =>
          Machine.mapOutputs(own, ({ key, what }: any) => said(SortedMap.get(names, key)?.name ?? key, what, suffix)),
        output
      })
      const [a, b, c] = [csv, csv, jsonl].map(({ file }) => encoded(file(events(dice, 4), dice), dice))
      const cwd = folder({ a: a!, b: b!, c: c!, names: "key,name\na,Ada\nb,Bo\n" })
      const at = (...paths: Array<string>) => paths.map((path) => join(cwd, path))
      const options = {
        input: { left: at("a", "b"), right: at("c"), names: at("names") },
        params: { suffix: "!" },
        skip: true,
        rejects: { left: join(cwd, "rejects"), right: join(cwd, "rejects2") }
      }
      const expected = await outcome(pipeline, cwd, options)
      expect(expected.error?.name ?? "PipelineThrew").toBe("PipelineThrew")
      expect(
        await outcome(pipeline, cwd, options, inProcess(pipeline, 2 + dice.below(3), dice)),
        `seed ${seed}`
      ).toEqual(expected)
    }
  })

  it("for keys that cannot be ordered", async () => {
    const cwd = folder({ a: "a 1 17\nb 1 17\nc 1 18\n" })
    const machine = timers(({ key, n }: Event) => (n > 17 ? n : key), false, Infinity)
    const pipeline = Pipeline.make({ name: "events", input: event, machine })
    const { error } = await outcome(pipeline, cwd, { input: [join(cwd, "a")] }, inProcess(pipeline, 4, random(0)))
    expect(error).toMatchObject({ line: 3, message: expect.stringContaining("Cannot compare") })
  })
})

describe("a checkpoint does not depend on the number of jobs", () => {
  const resumed = async (pipeline: any, text: string, dice: Random, more = {}) => {
    const cwd = folder({ in: text })
    const plain = { input: [join(cwd, "in")], skip: true, rejects: join(cwd, "rejects") }
    const { counts, files } = await outcome(pipeline, cwd, plain)
    const options = { ...plain, ...more, checkpoint: join(cwd, "saved"), checkpointEvery: dice.pick(0, 10) }
    let last
    for (const part of [0.3, 0.6, 1]) {
      writeFileSync(join(cwd, "in"), text.slice(0, part === 1 ? undefined : text.indexOf("\n", text.length * part) + 1))
      const jobs = 1 + dice.below(4)
      last = await outcome(pipeline, cwd, options, jobs > 1 ? inProcess(pipeline, jobs, dice) : undefined)
      expect(last.error).toBeUndefined()
    }
    expect(["out", "rejects"].map((name) => readFileSync(join(cwd, name), "latin1"))).toEqual(files.slice(0, 2))
    expect({ ...last!.counts, actions: {} }).toEqual({ ...counts, actions: {} })
  }

  it.each([
    ["deadlines", (): unknown => timers(({ at, key }: Event) => `${key}${at % 200}`, false, Infinity), {}],
    ["states on disk", () => timers(({ at }: Event) => at % 900, true, Infinity), { memory: 4096 }],
    ["ranges", () => asSaid(Aggregate.groupBy(event, { key: "key", aggregate })), {}]
  ])("with %s", async (_, machine, more) => {
    for (let seed = 0; seed < SEEDS / 30; seed++) {
      const dice = random(seed)
      const pipeline = Pipeline.make({
        name: "events",
        version: 1,
        input: jsonl.input,
        machine: machine() as any,
        output
      })
      await resumed(pipeline, jsonl.file(events(dice, 2, 4000), dice), dice, more)
    }
  })

  it("with a stateSchema, and with states that cannot be saved", async () => {
    const machine = Machine.keyed(event, {
      key: "key",
      initial: undefined as URL | undefined,
      on: { Event: (url, { n }) => Machine.emit(new URL(`x:${n}`), url?.href ?? "") }
    })
    const pairs = Schema.Array(Schema.Tuple(Schema.String, Schema.URL))
    const stateSchema: any = Schema.transform(pairs, Schema.Any, {
      decode: (own) => SortedMap.fromIterable(own),
      encode: (map) => [...map]
    })
    const definition = { name: "urls", version: 1, input: jsonl.input, machine }
    const text = jsonl.file(events(random(0), 0, 200), random(0))
    for (let seed = 0; seed < 3; seed++)
      await resumed(Pipeline.make({ ...definition, stateSchema }), text, random(seed))

    const [cwd, pipeline] = [folder({ in: text }), Pipeline.make(definition)]
    const options = { input: [join(cwd, "in")], checkpoint: join(cwd, "saved") }
    const { error } = await outcome(pipeline, cwd, options, inProcess(pipeline, 3, random(0)))
    expect(error.message).toMatch(/^the state cannot be saved: state.* is an instance of URL/)
  })
})
