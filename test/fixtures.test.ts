import { existsSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { bundledNames, loadBundled } from "../src/cli/bundled.ts"
import { Field, Format, Machine, Pipeline } from "../src/index.ts"
import { fixtures } from "../src/Testing.ts"
import { folder, linemill, root } from "./support.ts"

const bundled = await Promise.all(bundledNames.map(loadBundled))

describe.each(bundled.map((pipeline) => [pipeline.name, pipeline] as const))("%s", (name, pipeline) => {
  const cwd = join(root, "fixtures", name)
  const cases = fixtures(pipeline, cwd)
  const content = (file: string) => (existsSync(join(cwd, file)) ? readFileSync(join(cwd, file), "utf8") : "")

  it("passes `linemill test`", () => {
    const { code, stdout } = linemill(["test", name, cwd])
    expect(stdout).toContain(`\n${cases.length} passed, 0 failed\n`)
    expect(code).toBe(0)
  })

  it.each(cases)("passes $name under vitest, and gives the same under `linemill run`", async (own) => {
    await own.run()
    const { inputs, onError = "stop", params = {} } = JSON.parse(content(`${own.name}.options.json`) || "{}")
    const pairs = (flag: string, given: object) =>
      Object.entries(given).flatMap(([key, values]) => [values].flat().flatMap((value) => [flag, `${key}=${value}`]))
    const files = inputs ? pairs("--input", inputs) : [`${own.name}.in`]
    const { code, stderr, stdout } = linemill(
      ["run", name, ...files, ...pairs("--param", params), "--on-error", onError],
      { cwd }
    )
    const err = content(`${own.name}.err`)
    expect({ code, stdout, err: stderr.replace(/(\nskipped|^put a ' before) .*\n$/, "") }).toEqual({
      code: err === "" ? 0 : onError === "skip" ? 3 : 1,
      stdout: content(`${own.name}.out`),
      err
    })
  })
})

describe("a user's cases", () => {
  const input = Format.line("Buy", { item: Field.word(), count: Field.int() })
  const priced = Pipeline.make({
    name: "priced",
    input,
    params: { extra: Field.int({ default: 0 }) },
    tables: { prices: { format: input, key: "item" } },
    machine: ({ extra, prices }) =>
      Machine.make(input, {
        initial: 0,
        on: { Buy: (state, { count }) => Machine.emit(state, count + extra + [...prices].length) }
      })
  })
  const only = (files: Record<string, string>, update = false) => fixtures(priced, folder(files), { update })[0]!

  it("take the first input from .in, and tables and parameters from their options", async () => {
    const options = JSON.stringify({ inputs: { prices: "prices.txt" }, params: { extra: 100 } })
    const files = { "a.in": "tea 10\n", "prices.txt": "tea 1\njam 2\n", "a.options.json": options }
    await only({ ...files, "a.out": "112\n" }).run()
    await expect(only({ ...files, "a.out": "12\n" }).run()).rejects.toThrow(/a\.out:1\n.*"12"\n.*"112"/)
  })

  it.each([
    ["{", "it is not JSON"],
    ['{"param":{}}', 'Did you mean "params"?'],
    ['{"onError":"ignore"}', 'onError must be "stop" or "skip"'],
    ["{}", "must give a file for prices"],
    ['{"inputs":{"prices":"a.in"},"params":{"extra":"x"}}', "the parameter extra must be"]
  ])("refuse the options %s", async (options, message) => {
    await expect(only({ "a.in": "", "a.options.json": options }).run()).rejects.toThrow(message)
  })

  it("guard every step, so that a change in place fails where a run would let it by", async () => {
    const code = `import { Field, Format, Machine, Pipeline } from "linemill"
      const input = Format.line("Add", { n: Field.int() })
      const add = (all, { n }) => (all.length === 0 ? Machine.next([n]) : (all.push(n), Machine.next(all)))
      export default Pipeline.make({ name: "p", input, machine: Machine.make(input, { initial: [], on: { Add: add } }) })`
    const cwd = folder({ "p.mjs": code, "a.in": "1\n2\n", "a.out": "" })
    expect(linemill(["run", "./p.mjs", "a.in"], { cwd }).code).toBe(0)
    expect(linemill(["test", "./p.mjs", "."], { cwd })).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/a\.in:2.*in place/)
    })
    writeFileSync(join(cwd, "a.in"), "1\n")
    expect(linemill(["test", "./p.mjs", "."], { cwd }).code).toBe(0)
  })
})
