import { spawnSync } from "node:child_process"
import { readFileSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { folder, linemill, root } from "../support.ts"

const pipeline = (answer: string) => `import { Field, Format, Machine, Pipeline } from "linemill"
export default Pipeline.make({ name: "p", input: Format.line("Say", { word: Field.word() }),
  machine: Machine.fromStep({ initial: 0, step: (state) => Machine.emit(state, ${answer}) }) })`

const said = (word: string) => `export default "${word}"`

const files = {
  "package.json": JSON.stringify({
    name: "self",
    type: "module",
    sideEffects: false,
    exports: { "./own": "./lib/a.js" },
    imports: { "#a": { module: "./gone.js", node: "./lib/a.js" }, "#path": "path" }
  }),
  "node_modules/both/package.json": JSON.stringify({
    exports: { module: "./web.mjs", "module-sync": "./sync.mjs", default: "./node.mjs" }
  }),
  "node_modules/both/web.mjs": 'export * from "./gone"',
  "node_modules/both/sync.mjs": said("sync"),
  "node_modules/both/node.mjs": said("node"),
  "node_modules/old/package.json": '{ "module": "esm.js" }',
  "node_modules/old/esm.js": said("esm"),
  "node_modules/old/index.js": 'exports.word = "cjs"',
  "lib/node_modules/near/index.js": 'module.exports = "near"',
  "lib/a.js": said("a"),
  "lib/a b.js": said("a b"),
  "lib/effect.js": "globalThis.effect = true",
  "lib/data.json": '{ "n": 1 }',
  "lib/loose.cjs": `leak = 010; with ({ n: 1 }) exports.n = n + leak
    exports.more = [require("./data" + ".json").n, require.resolve("near"), __dirname, module.filename, require("./cycle.cjs").seen]
    try { require("absent") } catch (error) { exports.code = error.code }
    exports.later = () => import("./a.js")`,
  "lib/cycle.cjs": 'exports.seen = require("./loose.cjs").n',
  "lib/probe.js": `#!/usr/bin/env node
    import { createRequire } from "node:module"
    import both from "both"
    import { word } from "old"
    import own from "self/own"
    import alias from "#a"
    import { sep } from "#path"
    import spaced from "./a%20b.js"
    import queried from "./a.js?again"
    import inline from "data:text/javascript,export default 7"
    import data from "./data.json" with { type: "json" }
    import loose from "./loose.cjs"
    import "./effect.js"
    const require = createRequire(import.meta.url), name = "a", { dirname, filename } = import.meta
    if (name === "b") await import("./never.js")
    export default JSON.stringify({
      both, word, own, alias, sep, spaced, queried, inline, data, loose, dirname, filename, effect: globalThis.effect,
      text: "import(name)", near: require("near"), later: (await loose.later()).default,
      resolved: ["./nowhere.txt", "both", "near", "fs"].map((specifier) => import.meta.resolve(specifier)),
      computed: [await import(\`./\${name}.js\`), await import("ne" + "ar"), await import(new URL("a.js", import.meta.url)),
        await import("./data" + ".json", { with: { type: "json" } })].map((module) => module.default)
    }, null, 1)`
}

it("loads a file as Node imports it", () => {
  const cwd = folder({ ...files, "p.ts": `import probe from "./lib/probe.js"\n${pipeline("probe")}` })
  const script = 'console.log((await import("./lib/probe.js")).default)'
  const byNode = spawnSync(process.execPath, ["--input-type=module", "-e", script], { cwd, encoding: "utf8" })
  expect(JSON.parse(byNode.stdout)).toMatchObject({ word: "cjs", loose: { n: 9 } })
  const { stderr, stdout } = linemill(["run", "./p.ts"], { cwd, input: "a\n" })
  expect(stdout, stderr).toBe(byNode.stdout)
})

it("imports TypeScript by a computed name", () => {
  const cwd = folder({
    "p.ts": `const name: string = "b"\nconst { shout } = await import(\`./rules/\${name}.ts\`)\n${pipeline("shout()")}`,
    "rules/b.ts": 'import "linemill"\nexport const shout = (): string => { throw new Error("B") }'
  })
  expect(linemill(["run", "./p.ts"], { cwd, input: "a\n" }).stderr).toMatch(
    /at shout \(.*rules\/b\.ts:2:\d+\)\n.*p\.ts:5/
  )
})

it("shows a stack in a CommonJS file", () => {
  const cwd = folder({
    "p.ts": `import f from "./f.cjs"\n${pipeline("f()")}`,
    "f.cjs": "\nmodule.exports = () => null.x"
  })
  expect(linemill(["run", "./p.ts"], { cwd, input: "a\n" }).stderr).toMatch(/f\.cjs:2:\d+\)\n.*p\.ts:4/)
})

it("gives a file its project's Effect 4", () => {
  const cwd = folder({
    "p.ts": `import { major } from "effect"\n${pipeline("major")}`,
    "node_modules/effect/package.json":
      '{ "name": "effect", "version": "4.0.0", "type": "module", "main": "index.js" }',
    "node_modules/effect/index.js": "export const major = 4"
  })
  expect(linemill(["run", "./p.ts"], { cwd, input: "a\n" })).toEqual({ code: 0, stdout: "4\n", stderr: "" })
})

it("runs a pipeline that a package makes", () => {
  const cwd = folder({
    "p.ts": 'export { default } from "rules"',
    "node_modules/rules/package.json": '{ "type": "module", "main": "i.js", "peerDependencies": { "linemill": "*" } }',
    "node_modules/rules/i.js": pipeline('"made"')
  })
  symlinkSync(root, join(cwd, "node_modules/linemill"))
  expect(linemill(["run", "./p.ts", "-o", "out"], { cwd, input: "a\n" })).toMatchObject({ code: 0, stderr: "" })
  expect(readFileSync(join(cwd, "out"), "utf8")).toBe("made\n")
})

it("fails, rather than end in silence, on a file that waits for ever", () => {
  const cwd = folder({ "p.ts": `await new Promise(() => {})\n${pipeline("1")}` })
  const stderr = expect.stringContaining("never settle")
  expect(linemill(["run", "./p.ts"], { cwd, input: "a\n" })).toEqual({ code: 70, stdout: "", stderr })
})
