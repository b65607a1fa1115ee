// What may change between a run and its resume, and what a resume notices.
import { Effect, Schema } from "effect"
import { Field, Format, Machine, Pipeline, SortedMap } from "linemill"
import { describe, expect, it } from "vitest"
import { logIn } from "./following.ts"
import { read, snapshot } from "./support.ts"

const input = Format.line("Number", { value: Field.int() })
const skipping = { onBadLines: () => Effect.void }

describe("rules that change outside the source", () => {
  const rated = (rate: () => number, prints: boolean) => {
    const machine = Machine.make(input, {
      initial: 0,
      on: {
        Number: (sum, { value }) => (prints ? Machine.emit(0, value * rate()) : Machine.next(sum + value * rate()))
      },
      finish: (sum) => [sum]
    })
    return Pipeline.make({ name: "rated", version: 1, input, machine })
  }

  it.each([
    ["the output", "1\n", true, ""],
    ["the state alone", "1\n", false, ""],
    ["a run that stopped at a bad line", "1\nx\n", true, "echo 1 > app.log"],
    ["a long input", "1\n".repeat(20_000), false, ""]
  ])("are noticed in %s", async (_, text, prints, mend) => {
    let rate = 2
    const log = logIn(
      text,
      "",
      rated(() => rate, prints)
    )
    await log.finish()
    log.script(`${mend}\nadd 1`)
    const before = snapshot(log.cwd)
    rate = 3
    expect(await log.finish()).toContain("the first lines give other results")
    expect(snapshot(log.cwd)).toEqual(before)
    rate = 2
    expect(await log.finish()).toMatch(/^[\d ]+$/)
  })

  it("are noticed after the first lines have been deleted", async () => {
    let rate = 2
    const log = logIn(
      "1\n",
      "",
      rated(() => rate, true)
    )
    const run = await log.follow().sees("2")
    log.script("rm app.log; add 2")
    await (await run.sees("2 4")).stop()
    rate = 3
    expect(await log.finish()).toContain("the first lines give other results")
  })

  it("cost a first run no second call of a handler", async () => {
    let calls = 0
    await logIn(
      "1\n2\n",
      "",
      rated(() => ++calls, true)
    ).finish()
    expect(calls).toBe(2)
  })
})

it("a resume may start to skip bad lines, stop again, and go back to its rejects", async () => {
  const log = logIn("a\nb b\n")
  const keeping = { ...skipping, rejects: log.at("rejects") }
  expect(await log.finish()).toContain("app.log:2")
  expect(await log.finish(keeping)).toBe("a")
  log.script("add c 'd d'")
  expect(await log.finish()).toContain("app.log:4")
  expect([await log.finish(keeping), read(log.cwd, "rejects")]).toEqual(["a c", "b b\nd d\n"])
})

it("the totals cover all runs", async () => {
  const row = Format.line("Row", { text: Field.text() })
  const machine = Machine.make(row, { initial: 0, on: { Row: (state, action) => Machine.emit(state, action) } })
  const formats = { input: Format.ignore(row, { matching: /^#/ }), output: Format.csv(row) }
  const log = logIn("#\n=a\n", "", Pipeline.make({ name: "totals", version: 1, machine, ...formats }))
  await log.finish()
  log.script("add '#' =b")
  let last
  await log.finish({ onProgress: (summary) => (last = summary) })
  expect(last).toMatchObject({ lines: 4, ignored: 2, outputs: 2, escapedFormulas: 2 })
})

it("the keyed parts of a composed machine get their own states back", async () => {
  const counting = (sign: number) =>
    Machine.keyed(input, {
      key: "value",
      initial: 0,
      on: { Number: (count) => Machine.emit(count + sign, count + sign) }
    })
  const machine = Machine.all({ up: counting(1), down: counting(-1) })
  const log = logIn("7\n8\n7\n", "", Pipeline.make({ name: "both", version: 1, input, machine }))
  await log.finish()
  log.script("add 7 8")
  const resumed = await log.finish()
  log.script("rm saved")
  expect([resumed, resumed.includes("-3")]).toEqual([await log.finish(), true])
})

describe("upgrade", () => {
  const summing = Machine.make(input, {
    initial: 0,
    on: { Number: (sum, { value }) => Machine.emit(sum + value, sum + value) }
  })
  const old = Pipeline.make({ name: "sum", version: 1, input, machine: summing })
  const boxed = Machine.make(input, {
    initial: { sum: 0n },
    on: { Number: ({ sum }, { value }) => Machine.emit({ sum: sum + BigInt(value) }, `${sum + BigInt(value)}`) }
  })
  const box = (sum: number) => ({ sum: BigInt(sum) })

  /** Saves under one pipeline, and resumes twice under another. */
  const resumed = async (before: object, after: object) => {
    const pipeline: any = { ...old, ...before }
    const log = logIn("1\n", "", pipeline)
    await log.finish({ sources: [import.meta.filename] })
    Object.assign(pipeline, { version: 2, machine: boxed, stateSchema: undefined }, after)
    log.script("add 2")
    await log.finish()
    log.script("add 3")
    return log.finish()
  }

  it("is used once", async () => expect(await resumed({}, { upgrade: { 1: box } })).toBe("1 3 6"))

  it("takes a state as it was stored, and gives one as the machine has it", async () => {
    const stateSchema = Schema.Struct({ sum: Schema.BigInt })
    const upgrade = { 1: (text: string) => box(text.length) }
    expect(await resumed({ stateSchema: Schema.NumberFromString }, { stateSchema, upgrade })).toBe("1 3 6")
  })

  it("takes a state that was saved without a version", async () => {
    expect(await resumed({ version: undefined }, { upgrade: { unversioned: box } })).toBe("1 3 6")
    expect(await resumed({ version: undefined }, {})).toContain('an upgrade for "unversioned"')
  })

  it("is a bug in the pipeline if it throws", async () =>
    expect(await resumed({}, { upgrade: { 1: () => SortedMap.fromIterable(undefined as never) } })).toContain(
      'the pipeline threw in upgrade["1"]'
    ))

  it("is refused if its result cannot be a keyed machine's state", async () => {
    const machine = Machine.keyed(input, { key: "value", initial: 0, on: { Number: (count) => Machine.next(count) } })
    expect(await resumed({}, { machine, upgrade: { 1: box } })).toContain("the upgraded state does not fit the machine")
  })
})
