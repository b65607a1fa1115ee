// What a run gives a pipeline: files by name, parameters and tables.
import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { Readable } from "node:stream"
import { Effect, Sink, Stream } from "effect"
import { Field, Format, Machine, Pipeline, SortedMap, Source } from "linemill"
import reconcile from "linemill/pipelines/reconcile"
import { describe, expect, it } from "vitest"
import { folder, linemill } from "../support.ts"

const sale = Format.line("Sale", { currency: Field.word(), day: Field.int() })
const rate = Format.csv(Format.line("Rate", { currency: Field.text(), day: Field.int(), euros: Field.int() }))
const converting = Pipeline.make({
  name: "converting",
  version: 1,
  input: sale,
  params: { times: Field.int({ min: 1, default: 1 }) },
  tables: { rates: { format: rate, key: ["currency", "day"] } },
  machine: ({ rates, times }) =>
    Machine.make(sale, {
      initial: 0,
      on: {
        Sale: (none, { currency, day }) => {
          const rows = [SortedMap.get(rates, [currency, day]), SortedMap.asOf(rates, [currency, day])]
          return Machine.emit(none, rows.map((row) => (row ? row.euros * times : "-")).join(" "))
        }
      }
    })
})
const RATES = "currency,day,euros\nUSD,5,2\nCHF,1,7\nUSD,9,3\n"

describe("a table", () => {
  it("answers by exact key, and by the latest of the same currency", async () => {
    const input = { text: "USD 4\nUSD 5\nUSD 8\nUSD 99\nYEN 9\nAUD 9" }
    const outputs = await Pipeline.run(converting, { input, rates: Readable.from([RATES]) }, { params: { times: 10 } })
    expect(outputs).toEqual(["- -", "20 20", "- 20", "- 30", "- -", "- -"])
  })

  it("stops at a repeated key, or skips it into rejects of its own", async () => {
    const rates = `${RATES}USD,5,4\n`
    await expect(Pipeline.run(converting, { input: { text: "" }, rates: { text: rates } })).rejects.toMatchObject({
      line: 5,
      reason: { _tag: "RepeatedKey", key: ["USD", 5] }
    })
    const kept: Array<Uint8Array> = []
    const skip = {
      diagnostics: Sink.drain,
      rejects: { rates: Sink.forEach((bytes: Uint8Array) => Effect.sync(() => kept.push(bytes))) }
    }
    const outputs = await Source.inputs({ input: Source.text("USD 5\nbad"), rates: Source.text(rates) }).pipe(
      Pipeline.transform(converting, { skip }),
      Stream.runCollect,
      Effect.runPromise
    )
    expect([[...outputs], Buffer.concat(kept).toString()]).toEqual([["2 2"], "currency,day,euros\nUSD,5,4\n"])
  })

  it("must be the same on a resume, as the parameters must, and counts once", async () => {
    const cwd = folder({ sales: "USD 5\n", rates: `${RATES}bad\n` })
    const run = (times?: string) =>
      Pipeline.run(
        converting,
        { input: { path: join(cwd, "sales") }, rates: { path: join(cwd, "rates") } },
        { output: join(cwd, "out"), checkpoint: join(cwd, "saved"), params: { times }, onBadLine: () => {} }
      )
    await run()
    writeFileSync(join(cwd, "sales"), "USD 5\nUSD 9\n")
    const summary = await run("+01")
    expect(summary).toMatchObject({ lines: 7, inputs: { input: { lines: 2 }, rates: { lines: 5 } } })
    expect(Object.values(summary.badLines)).toEqual([1])
    expect(readFileSync(join(cwd, "out"), "utf8")).toBe("2 2\n3 3\n")
    await expect(run("2")).rejects.toThrow("the parameters times=1, and this run has the parameters times=2")
    writeFileSync(join(cwd, "rates"), `${RATES}CHF,2,8\n`)
    await expect(run()).rejects.toThrow("it was made with tables whose contents hash to rates=")
  })
})

describe("parameters", () => {
  const showing = Pipeline.make({
    name: "showing",
    input: sale,
    params: {
      least: Field.decimal({ places: 2 }),
      wait: Field.duration({ default: 1000 }),
      only: Field.optional(Field.text()),
      codes: Field.optional(Field.array(Field.int()))
    },
    machine: (given) =>
      Machine.make(sale, { initial: 0, on: { Sale: (none) => Machine.next(none) }, finish: () => [given] })
  })
  const run = (params: any) => Pipeline.run(showing, { text: "" }, { params })

  it("are values or their text, with defaults", async () => {
    expect(await run({ least: 1050, codes: [1, 2] })).toEqual([{ least: 1050, wait: 1000, codes: [1, 2] }])
    const texts = { least: "10.5", wait: "2 minutes", only: "a=b, c", codes: "404, 500" }
    expect(await run(texts)).toEqual([{ least: 1050, wait: 120_000, only: "a=b, c", codes: [404, 500] }])
  })

  it.each([
    [{}, "the parameter least has no default"],
    [{ least: "" }, "the parameter least must be"],
    [{ least: 0.5 }, 'found "0.5"'],
    [{ least: 1, wait: "" }, "the parameter wait must be"],
    [{ least: 1, codes: "1,x" }, "a list with commas"],
    [{ least: 1, wiat: 1 }, 'no parameter "wiat"']
  ])("refuse %j", (params, message) => expect(run(params)).rejects.toThrow(message))
})

it.each([
  [{ input: sale, inputs: { sale } }, "input or inputs, and not both"],
  [{ inputs: sale }, "inputs must give a Format for each name"],
  [{ inputs: { a: sale, b: sale } }, "the inputs a and b both give Sale"],
  [{ inputs: { "a=b": sale } }, 'the name "a=b"'],
  [{ inputs: { sale, rate }, order: { by: "euros" } }, 'order.by is "euros", and Sale has no such field'],
  [{ input: sale, order: { by: "currency" } }, "not always a number in Sale"],
  [{ input: sale, order: { by: "day", lateness: "soon" } }, "order.lateness must be"],
  [{ input: sale, order: { by: "day", latency: 1 } }, 'order has no option "latency"'],
  [{ inputs: { sale }, tables: { sale: { format: rate, key: "day" } } }, '"sale" names both an input and a table'],
  [{ input: sale, tables: { rate: { format: rate, key: "date" } } }, 'the key of rate is "date"'],
  [{ input: sale, params: { limit: 5 } }, "limit is not a Field"]
])("refuses definition %#", (definition: any, message) => {
  const machine = Machine.fromStep({ initial: 0, step: Machine.next })
  expect(() => Pipeline.make({ name: "p", machine, ...definition })).toThrow(message)
})

describe("reconcile", () => {
  const ledger = "Payment ID;Booked;Amount\nP1;14.03.2026 15:09:26;1.234,50\nP1;14.03.2026 15:09:27;1,00\n"
  const processor = '{"type":"settled","id":"P1","at":"2026-03-14T15:09:26Z","amount":"-1"}\n{"type":"settled"}\n'
  const both = ["--input", "ledger=l", "--input", "processor=p"]

  it("closes a payment at its deadline, before a record of that very time", async () => {
    const statuses = async (hours: number) => {
      const inputs = { ledger: { text: ledger }, processor: { text: processor } }
      const rows = await Pipeline.run(reconcile, inputs, { params: { hours }, onBadLine: () => {} })
      return rows.map(({ status }) => status)
    }
    expect([await statuses(1), await statuses(2)]).toEqual([["unsettled", "open"], ["different"]])
  })

  it("is checked by the command, into each input's rejects", () => {
    const cwd = folder({ l: ledger, p: processor })
    const { code } = linemill(["check", "reconcile", ...both, "--rejects", "ledger=a", "--rejects", "processor=b"], {
      cwd
    })
    const rejects = ["a", "b"].map((name) => readFileSync(join(cwd, name), "utf8"))
    expect([code, ...rejects]).toEqual([
      1,
      "Payment ID;Booked;Amount\nP1;14.03.2026 15:09:27;1,00\n",
      '{"type":"settled"}\n'
    ])
  })

  it.each([
    [["l"], "--input ledger=PATH --input processor=PATH"],
    [["--input", "ledger=l"], "needs a file for processor"],
    [["--input", "leger=l"], 'Did you mean "ledger"?'],
    [["--input", "ledger=-", "--input", "processor=-"], "stdin can be read only once"],
    [[...both, "--param", "hours=0"], 'hours must be an integer of at least 1, found "0"'],
    [[...both, "--on-error", "skip", "--rejects", "r"], "--rejects takes NAME=PATH"],
    [[...both, "--on-error", "skip", "--rejects", "ledger=r", "--rejects", "processor=./r"], "is the same file as"],
    [[...both, "--idle", "1"], "--idle needs --follow"],
    [[...both, "--input", "ledger=l.1", "--follow"], "would read the lines of l twice"]
  ])("refuses %j", (args, message) => {
    const { code, stderr, stdout } = linemill(["run", "reconcile", ...args], {
      cwd: folder({ l: ledger, p: processor })
    })
    expect({ code, stderr, stdout }).toEqual({ code: 2, stderr: expect.stringContaining(message), stdout: "" })
  })
})
