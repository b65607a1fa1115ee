// Ends that the pipeline's own code does not wait for: signals, and a full heap.
import { once } from "node:events"
import { readdirSync } from "node:fs"
import { describe, expect, it } from "vitest"
import { folder, jsonLines, linemill, start, until } from "../support.ts"

const files = (handler: string, finish = "[]") => ({
  in: "a\nb\nc\n",
  "p.ts": `import { writeSync } from "node:fs"
    import { isMainThread } from "node:worker_threads"
    import { Field, Format, Machine, Pipeline } from "linemill"
    const input = Format.line("Say", { word: Field.word() })
    const spin = () => { writeSync(2, "spinning"); for (;;); }
    const hoard = (make) => { for (const all = []; ; ) all.push(make(all.length)) }
    const machine = Machine.keyed(input, { key: "word", initial: 0, on: { Say: (n) => ${handler} }, finish: () => ${finish} })
    export default Pipeline.make({ name: "p", input, machine })`
})

describe("a handler that never returns", () => {
  it.each([
    ["SIGTERM", []],
    ["SIGINT", ["-o", "out"]],
    ["SIGTERM", ["-o", "out", "--jobs", "2"]]
  ] as const)("ends by %s, and leaves no file, with %j", async (signal, flags) => {
    const cwd = folder(files("spin()"))
    const { child, seen } = start(["run", "./p.ts", "in", ...flags], cwd)
    await until(() => seen.stderr !== "")
    child.kill(signal)
    expect(await once(child, "close")).toEqual([null, signal])
    expect([readdirSync(cwd), seen.stderr.replaceAll("spinning", "")]).toEqual([["in", "p.ts"], ""])
  })
})

describe("a full heap", () => {
  const env = { ...process.env, NODE_OPTIONS: "--max-old-space-size=96" }
  it.each([
    ["small objects in a handler", files("hoard((n) => ({ n }))"), []],
    ["large arrays in finish", files("Machine.next(n)", "hoard(() => new Array(5e6).fill(0.5))"), []],
    ["every thread's finish", files("Machine.next(n)", "hoard((n) => ({ n }))"), ["--jobs", "2"]],
    [
      "a worker's handler",
      files("isMainThread ? Machine.next(n) : hoard(() => new Array(5e6).fill(0.5))"),
      ["--jobs", "2"]
    ]
  ])("is exit 4, and leaves no file: %s", (_, given, flags) => {
    const cwd = folder(given)
    const { code, stderr } = linemill(["run", "./p.ts", "in", "-o", "out", "--error-format=json", ...flags], {
      cwd,
      env,
      timeout: 30_000
    })
    expect([code, readdirSync(cwd)], stderr).toEqual([4, ["in", "p.ts"]])
    expect(jsonLines(stderr)).toEqual([
      { _tag: "StateTooLarge", message: expect.stringContaining("max-old-space-size") }
    ])
  })
})
