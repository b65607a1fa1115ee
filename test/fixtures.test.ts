import { existsSync, readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { setImmediate } from "node:timers/promises"
import { afterEach, describe, expect, it } from "vitest"
import { bundledNames, loadBundled } from "../src/cli/bundled.ts"
import { linemill, root } from "./support.ts"

const bundled = await Promise.all(bundledNames.map(loadBundled))

// Vitest fails a run whose worker goes a minute without turning the event loop.
afterEach(() => setImmediate())

describe.each(bundled.map(({ name }) => name))("%s", (pipeline) => {
  const cwd = join(root, "fixtures", pipeline)
  const cases = readdirSync(cwd).flatMap((file) => (file.endsWith(".in") ? [file.slice(0, -3)] : []))
  const content = (file: string) => (existsSync(join(cwd, file)) ? readFileSync(join(cwd, file), "utf8") : "")

  it("passes `linemill test`", () => {
    const { code, stdout } = linemill(["test", pipeline, cwd])
    expect(stdout).toContain(`\n${cases.length} passed, 0 failed\n`)
    expect(code).toBe(0)
  })

  it.each(cases)("runs %s", (name) => {
    const [stdout, stderr] = [content(`${name}.out`), content(`${name}.err`)]
    expect(linemill(["run", pipeline, `${name}.in`], { cwd })).toEqual({ code: stderr === "" ? 0 : 1, stdout, stderr })
  })
})
