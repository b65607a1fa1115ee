import { symlinkSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { folder, root, shell } from "./support.ts"

test("the types in test/types/ are inferred, and its mistakes do not compile", () => {
  const checked = shell("node node_modules/typescript/bin/tsc -p test/types --pretty false", { cwd: root })
  expect(checked).toMatchObject({ stdout: "", code: 0 })
})

test("a state whose type is too narrow gets an error that names Machine.state", () => {
  const machines = [
    "Machine.make(input, { initial: undefined, on: { Add: (_, { n }) => Machine.next(n) } })",
    "Machine.make(input, { initial: { all: [] }, on: { Add: (_, { n }) => Machine.next({ all: [n] }) } })",
    'Machine.keyed(input, { key: "n", initial: [], on: { Add: (all, { n }) => Machine.next([...all, n]) } })'
  ]
  const cwd = folder({
    "a.mts": `import { Field, Format, Machine } from "linemill"
      const input = Format.line("Add", { n: Field.int() })\n${machines.join("\n")}`,
    "node_modules/.keep": ""
  })
  symlinkSync(root, join(cwd, "node_modules/linemill"))
  const tsc = `node "${root}/node_modules/typescript/bin/tsc" --strict --module nodenext --skipLibCheck --noEmit`
  const { stdout } = shell(`${tsc} --pretty false a.mts`, { cwd })
  expect(stdout.match(/^a\.mts.*/gm)).toEqual(machines.map(() => expect.stringContaining("Machine.state<")))
})
