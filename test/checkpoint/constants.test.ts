// Handlers that compare their states with constants by `===`, and states that leave the heap or the process.
import { appendFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, test } from "vitest"
import { folder, linemill } from "../support.ts"
import { read, saving } from "./support.ts"

const pipeline = (body: string, extra = "") => `
  import { Field, Format, Machine, Pipeline, SortedMap } from "linemill"
  const input = Format.line("Id", { id: Field.word() })
  ${body}
  export default Pipeline.make({ name: "ids", input, machine, ${extra} })`

const PIPELINES = {
  "a whole state": `
    const [NEW, SEEN] = [{ n: 0 }, { n: 1 }]
    const machine = Machine.keyed(input, { key: "id", initial: NEW,
      on: { Id: (state, { id }) => state === SEEN ? Machine.next(state) : Machine.emit(SEEN, id) } })`,
  "a constant that is equal to `initial`": `
    const [A, B] = [{ n: 0 }, { n: 0 }]
    const machine = Machine.keyed(input, { key: "id", initial: A, on: { Id: (state, { id }) =>
      Machine.emit([A, B, { n: 1 }][id % 3], id + (state === A ? " a" : state === B ? " b" : " copy")) } })`,
  "parts of a state, under a clock": `
    const NONE = SortedMap.fromIterable([[[1, "a"], new Date(5)]])
    const TAGS = { all: new Set([[1n]]) }
    const machine = Machine.keyed(input, { key: "id", time: ({ id }) => +id, initial: { map: NONE, held: new Map() },
      on: { Id: ({ map, held }, { id }, clock) => Machine.emit({ map, held: new Map([[id, TAGS]]) },
        [clock, map === NONE, held.get(id) === TAGS].join()) } })`
}

const ids = (count: number) => Array.from({ length: count }, (_, id) => `${id}\n`).join("")

const run = (cwd: string, ...flags: Array<string>) => {
  const { code, stderr, stdout } = linemill(["run", "p.mjs", "in", ...flags], { cwd })
  expect([code, stderr]).toEqual([0, ""])
  return stdout
}

describe.each(Object.entries(PIPELINES))("%s", (_, body) => {
  test("on disk, and after a resume with any number of jobs", () => {
    const cwd = folder({ "p.mjs": pipeline(body), in: ids(300) })
    run(cwd, ...saving)
    for (const flags of [["--jobs", "2"], ["--jobs", "3", "--memory", "3K"], []]) {
      appendFileSync(join(cwd, "in"), ids(400))
      run(cwd, ...saving, ...flags)
    }
    const expected = run(cwd)
    expect(read(cwd, "out")).toBe(expected)
    expect(run(cwd, "--memory", "1K")).toBe(expected)
  })
})

test("on disk, a late constant that one key holds, or that looks like other states", () => {
  const body = `
    const [BANNED, DONE] = [{ banned: true }, { n: -1 }]
    const machine = Machine.keyed(input, { key: "id", initial: undefined, on: { Id: (state, { id }) =>
      state === BANNED || state === DONE ? Machine.emit(state, id)
        : Machine.next(id === "500" ? BANNED : id === "900" || id === "901" ? DONE : { n: +id }) } })`
  expect(run(folder({ "p.mjs": pipeline(body), in: ids(1000).repeat(2) }), "--memory", "2K")).toBe("500\n900\n901\n")
})

const light = (constants: string, extra: string) =>
  pipeline(
    `${constants}
    const machine = Machine.make(input, { initial: OFF, on: { Id: (state) =>
      Machine.emit(state === ON ? OFF : ON, state === ON ? "on" : state === OFF ? "off" : JSON.stringify(state)) } })`,
    extra
  )

test.each([
  ["is unchanged, under another number", "const [OFF, ON] = [{ is: [0] }, { is: 1 }]", "on"],
  ["has changed", "const [OFF, ON] = [{ is: 0 }, { is: 2 }]", '{"is":1}']
])("an upgrade gets a constant that %s", (_, constants, last) => {
  const cwd = folder({ "p.mjs": light("const [OFF, ON] = [{ is: 0 }, { is: 1 }]", "version: 1"), in: ids(3) })
  run(cwd, ...saving)
  writeFileSync(join(cwd, "p.mjs"), light(constants, "version: 2, upgrade: { 1: (state) => state }"))
  expect(linemill(["state", "p.mjs", "--checkpoint", "saved"], { cwd }).stdout).toBe('{"is":1}\n')
  appendFileSync(join(cwd, "in"), "3\n")
  run(cwd, ...saving)
  expect(read(cwd, "out")).toBe(`off\non\noff\n${last}\n`)
})

test.each([
  [
    "a stateSchema would lose",
    "const [OFF, ON] = [{ is: 0 }, { is: 1 }]",
    "stateSchema: Schema.Struct({ is: Schema.Number })",
    "OFF"
  ],
  ["its value does not tell from another", "const [OFF, ON] = [{ is: 0 }, { is: 0 }]", "", "null"]
])("a resume is refused if it depends on a constant that %s", (_, constants, extra, initial) => {
  const body = light(constants, extra).replace("initial: OFF", `initial: ${initial}`)
  const cwd = folder({ "p.mjs": `import { Schema } from "effect"\n${body}`, in: ids(9) })
  run(cwd, ...saving)
  expect(linemill(["run", "p.mjs", "in", ...saving], { cwd })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("by value, not with ===")
  })
})

test("a collection is not taken for a constant that has the same entries under its own Order", () => {
  const body = `const DOWN = SortedMap.empty(Order.reverse(Order.string))
    const machine = Machine.make(input, { initial: undefined, on: { Id: ({ up } = { up: SortedMap.empty() }, { id }) =>
      Machine.next({ down: DOWN, up: id === "-" ? up : SortedMap.set(up, id, 0) }) },
      finish: ({ up }) => SortedMap.keys(up) })`
  const schema = `stateSchema: Schema.transform(Schema.Any, Schema.Any,
    { encode: (state) => state?.up, decode: (up) => up && { down: DOWN, up } })`
  const cwd = folder({ "p.mjs": `import { Order, Schema } from "effect"\n${pipeline(body, schema)}`, in: "-\n" })
  run(cwd, ...saving)
  appendFileSync(join(cwd, "in"), ids(3))
  run(cwd, ...saving)
  expect(read(cwd, "out")).toBe(ids(3))
})

test.each([
  ["throws", "throw new Error('cut short')"],
  ["never ends", "for (;;);"]
])("a resume keeps its constants where `finish` %s on a part of the input", (_, fails) => {
  const body = `const ON = { is: 1 }
    const machine = Machine.make(input, { initial: {}, on: { Id: (_, { id }) => Machine.next({ id, light: ON }) },
      finish: ({ id, light }) => { if (id !== "8999") { ${fails} } return [light === ON] } })`
  const cwd = folder({ "p.mjs": pipeline(body), in: ids(9000) })
  run(cwd, ...saving)
  run(cwd, ...saving)
  expect(read(cwd, "out")).toBe("true\n")
})

test("a run that does not resume calls each line's handler once", () => {
  const body = `const machine = Machine.make(input, { initial: {}, on: { Id: (_, { id }) => (console.log(id), Machine.next({ id })) } })`
  expect(run(folder({ "p.mjs": pipeline(body), in: ids(5000) }), ...saving)).toBe(ids(5000))
})
