import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { folder, jsonLines, linemill, root } from "../support.ts"

const names = "{ Field, Format, Machine, Pipeline, SortedMap }"
const imports = `import ${names} from "linemill"\n`

/** A pipeline that answers each line with `answer`. */
const echo = (answer: string) => `Pipeline.make({
  name: "echo",
  input: Format.line("Say", { word: Field.word() }),
  machine: Machine.make(Format.line("Say", { word: Field.word() }), {
    initial: SortedMap.empty(),
    on: { Say: (state, { word }) => Machine.emit(state, ${answer}) }
  })
})`

const run = (files: Record<string, string>, ...args: Array<string>) =>
  linemill(["run", `./${Object.keys(files)[0]}`, ...args], { cwd: folder(files), input: "a\nb\n" })

describe("a user's file", () => {
  it.each([
    ["TypeScript in an empty folder", { "p.ts": `${imports}enum E { A }\nexport default ${echo("word as string")}` }],
    [
      "an ES module",
      { "p.js": `${imports}await null\nexport default ${echo("word")}`, "package.json": '{"type":"module"}' }
    ],
    [
      "TypeScript in a CommonJS project",
      { "p.ts": `${imports}export default ${echo("word")}`, "package.json": '{"type":"commonjs"}' }
    ],
    [
      "CommonJS",
      { "p.cjs": `const ${names} = require("linemill")\nrequire("node:fs")\nmodule.exports = ${echo("word")}` }
    ],
    [
      "one that imports a sibling",
      {
        "p.ts": `${imports}import { same } from "./lib/same.js"\nexport default ${echo("same(word)")}`,
        "lib/same.ts": "export const same = <A>(a: A) => a"
      }
    ],
    [
      "one that imports a package",
      {
        "p.ts": `${imports}import same from "same"\nexport default ${echo("same(word)")}`,
        "node_modules/same/index.js": "module.exports = (a) => a"
      }
    ]
  ])("runs as %s", (_, files) => {
    expect(run(files)).toEqual({ code: 0, stdout: "a\nb\n", stderr: "" })
  })

  it.each([
    ["p.ts", `${imports}import { Source } from "linemill"\nimport { Stream } from "effect"\nexport default`],
    [
      "p.cjs",
      `const ${names} = require("linemill"), { Source } = require("linemill"), Stream = require("effect/Stream")\nmodule.exports =`
    ]
  ])("shares one copy of effect with linemill (%s)", (name, head) => {
    const answer = "String(Object.getPrototypeOf(Source.text(word)) === Object.getPrototypeOf(Stream.empty))"
    const decoy = { "node_modules/effect/index.js": "throw new Error('a second copy')" }
    expect(run({ [name]: `${head} ${echo(answer)}`, ...decoy })).toEqual({
      code: 0,
      stdout: "true\ntrue\n",
      stderr: ""
    })
  })

  it("finds the files beside each of its modules", () => {
    const files = {
      "p.ts": `${imports}import { table } from "./lib/table.ts"\nexport default ${echo("table")}`,
      "lib/table.ts": `import { readFileSync } from "node:fs"\nexport const table = readFileSync(new URL("t", import.meta.url), "utf8")`,
      "lib/t": "found"
    }
    expect(run(files).stdout).toBe("found\nfound\n")
  })

  it("gives a copy of each bundled pipeline the bundled results", () => {
    const cwd = folder()
    cpSync(join(root, "pipelines"), cwd, { recursive: true })
    for (const file of readdirSync(cwd)) {
      const cases = join(root, "fixtures", file.replace(".ts", ""))
      expect(linemill(["test", `./${file}`, cases], { cwd })).toMatchObject({ code: 0, stderr: "" })
    }
  })

  it.each([
    ["const = 1", /p\.ts does not load: p\.ts:1:6: .*Expected identifier/],
    ['import "./gone"', /does not load: .*Could not resolve "\.\/gone"/],
    ['import { Feld } from "linemill"\nFeld.int()', /does not load: .*"Feld"/],
    ['\nthrow new Error("no config")', /does not load: no config\n {4}at .*p\.ts:2:7/],
    ["export const pipeline = 1", /exports no pipeline/],
    ["export default { name: 'x' }", /exports no pipeline/],
    [`${imports}Format.oneOf(Format.line("A", "go", {}), Format.line("B", "GO", {}))`, /"GO" is used twice[^]*p\.ts:2/]
  ])("is refused with the reason: %s", (source, message) => {
    expect(run({ "p.ts": source })).toEqual({ code: 2, stdout: "", stderr: expect.stringMatching(message) })
  })

  it("is never written over", () => {
    expect(run({ "p.ts": `${imports}export default ${echo("word")}` }, "-o", "p.ts").code).toBe(2)
  })

  const throwing = {
    "p.ts": `${imports}type Unused = 1\nconst check = (word: string) => {\n  if (word === "b") throw new Error("no b")\n  return word\n}\nexport default ${echo("check(word)")}`
  }

  it.each(["stop", "skip"])("exits 70 when a handler throws, with the line and its own stack (%s)", (policy) => {
    const { code, stderr, stdout } = run(throwing, "--on-error", policy)
    expect([code, stdout]).toEqual([70, "a\n"])
    expect(stderr).toMatch(
      /^error: the pipeline threw on <stdin>:2: no b\n 2 \| b\n {4}at check \(.*p\.ts:4:27\)\n {4}at .*p\.ts:\d+:\d+\)\n$/
    )
  })

  it.each([
    ["p.ts", `${imports}export default`],
    ["p.cjs", `const ${names} = require("linemill")\nmodule.exports =`]
  ])("exits 70 when a handler changes its state in place (%s)", (name, head) => {
    const source = `${head} ${echo("++state.n").replace("SortedMap.empty()", "{ n: 0 }")}`
    expect(run({ [name]: source })).toEqual({
      code: 70,
      stdout: "",
      stderr: expect.stringMatching(/<stdin>:1: a handler has changed its state in place.*Return a new value/)
    })
  })

  it.each(["make", "keyed"])("is refused before any line if Machine.%s lacks a handler", (maker) => {
    const source = `${imports}const line = (tag) => Format.line(tag, tag, { k: Field.int() })
      const input = Format.counted(Format.oneOf(line("A"), line("B"), line("toString")))
      Machine.${maker}(input, { ${maker === "keyed" ? 'key: "k", ' : ""}initial: 0, on: { A: Machine.next } })`
    expect(run({ "p.ts": source })).toEqual({
      code: 2,
      stdout: "",
      stderr: expect.stringMatching(/does not load: the machine has no handler for B, toString\n.*p\.ts:4/)
    })
  })

  it("reports a throw as JSON too", () => {
    expect(jsonLines(run(throwing, "--error-format", "json").stderr)).toMatchObject([
      { _tag: "PipelineThrew", line: 2 }
    ])
  })
})

describe("in a small heap", () => {
  const env = { ...process.env, NODE_OPTIONS: "--max-old-space-size=64" }
  const burst = `${imports}
    function* upTo(n) { for (let i = 0; i < n; i++) yield i }
    const input = Format.line("Count", { n: Field.int() })
    const first = Machine.make(input, { initial: 0, on: { Count: (state, { n }) => Machine.emitAll(state, upTo(n)) } })
    const machine = Machine.andThen(first, Machine.fromStep({ initial: 0, step: Machine.emit }))
    export default Pipeline.make({ name: "burst", input, machine })`
  const counted = (n: number) => Array.from({ length: n }, (_, i) => `${i}\n`).join("")

  it("andThen holds a million outputs of one line, and stops with the remedy at too many", () => {
    const cwd = folder({ "p.mjs": burst })
    const { code, stderr, stdout } = linemill(["run", "./p.mjs"], { cwd, env, input: "1000000\n1000000000\n" })
    expect([code, stdout === counted(1_000_000)]).toEqual([4, true])
    expect(stderr).toMatch(/<stdin>:2.*andThen.*--max-old-space-size=128/)
  })

  it("test compares millions of lines", () => {
    const cwd = folder({ "p.mjs": burst, "a.in": "1000\n".repeat(2000), "a.out": `${counted(1000).repeat(2000)}more` })
    expect(linemill(["test", "./p.mjs", "."], { cwd, env })).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('a.out:2000001\n    expected: "more"\n    actual:   (no more lines)')
    })
  })
})

describe("new and test", () => {
  const started = () => {
    const cwd = folder()
    expect(linemill(["new", "mine"], { cwd }).code).toBe(0)
    const test = (...args: Array<string>) => linemill(["test", "./mine.ts", "fixtures/mine", ...args], { cwd })
    return { cwd, test, write: (name: string, text: string) => writeFileSync(join(cwd, "fixtures/mine", name), text) }
  }

  it("start a pipeline whose cases pass", () => {
    expect(started().test()).toMatchObject({ code: 0, stdout: expect.stringContaining("2 passed, 0 failed") })
  })

  it.each(["mine.ts", "fixtures/mine/a.in"])("overwrite nothing where %s exists", (existing) => {
    const cwd = folder({ [existing]: "precious" })
    expect(linemill(["new", "mine"], { cwd }).code).toBe(2)
    expect([readFileSync(join(cwd, existing), "utf8"), readdirSync(cwd).length]).toEqual(["precious", 1])
  })

  it("refuse a name that is not one", () => {
    expect(linemill(["new", '../x"; y'], { cwd: folder() }).code).toBe(2)
  })

  it("show the first difference of each case, and rewrite the cases on request", () => {
    const { cwd, test, write } = started()
    write("sample.out", "apple: 3 left\npear: 9 left\nmore\n")
    write("out-of-stock.in", "add apple 1\n")
    write("fresh.in", "add fig 1\n")
    const { code, stdout } = test()
    expect(code).toBe(1)
    expect(stdout).toContain('sample.out:2\n    expected: "pear: 9 left"\n    actual:   "pear: 0 left"\n')
    expect(stdout).toMatch(/fresh\.out is missing[^]*out-of-stock\.err:1[^]*0 passed, 3 failed/)
    expect([test("--update").code, test().code]).toEqual([0, 0])
    expect(readdirSync(join(cwd, "fixtures/mine"))).not.toContain("out-of-stock.err")
  })

  it("refuse a folder without cases", () => {
    expect(linemill(["test", "sushi", folder()])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("no cases")
    })
  })
})
