// Every public function has JSDoc, and every @example compiles, with the public modules taken as imported.
import { readdirSync, readFileSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import * as library from "../src/index.ts"
import * as Testing from "../src/Testing.ts"
import { folder, root, shell } from "./support.ts"

const sourceOf = (name: string) => readFileSync(join(root, "src", `${name}.ts`), "utf8")

test.each(Object.entries({ ...library, Testing }))("each function of %s has JSDoc", (name, exports) => {
  const source = sourceOf(name)
  const declares = (text: string, own: string) =>
    new RegExp(String.raw`\*/\n(export (const|function\*?|class) |\s*|export \{ )(\w+ as )?${own}\b`).test(text)
  // What a module passes on is documented where it is declared.
  const passedOn = Array.from(source.matchAll(/^export (?:\*|\{[^}]*\}) from "\.\/(.*)\.ts"/gm), ([, path]) =>
    sourceOf(path!)
  )
  const bare = Object.entries(exports).filter(
    ([own, value]) => typeof value === "function" && ![source, ...passedOn].some((text) => declares(text, own))
  )
  expect(bare.map(([own]) => own)).toEqual([])
})

const examplesOf = (name: string) => {
  const source = sourceOf(name)
  return Array.from(source.matchAll(/@example\b([^]*?)(?=\* @|\*\/)/g), ({ 1: body = "", index }) => {
    const code = body.replace(/^ *\* ?/gm, "").replace(/^```.*/gm, "")
    const imports = Object.keys(library).filter((own) => !new RegExp(`import [^"]*\\b${own}\\b[^"]*"`).test(code))
    const testing = /import [^"]*\bTesting\b/.test(code) ? "" : 'import * as Testing from "linemill/testing"'
    const file = `${name}-${source.slice(0, index).split("\n").length}.ts`
    return [file, `import { ${imports.join()} } from "linemill"; ${testing};${code}`] as const
  })
}

test("every example compiles", () => {
  const modules = readdirSync(join(root, "src")).flatMap((file) => (file.endsWith(".ts") ? [file.slice(0, -3)] : []))
  const examples = modules.flatMap(examplesOf)
  expect(examples.length).toBeGreaterThan(modules.length)
  const cwd = folder({
    ...Object.fromEntries(examples),
    "package.json": '{ "type": "module" }',
    "tsconfig.json": JSON.stringify({
      extends: join(root, "tsconfig.json"),
      compilerOptions: { noUnusedLocals: false },
      include: ["*.ts"]
    })
  })
  symlinkSync(join(root, "node_modules"), join(cwd, "node_modules"))
  expect(shell("node node_modules/typescript/bin/tsc --pretty false", { cwd })).toMatchObject({ stdout: "", code: 0 })
})
