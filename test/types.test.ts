import { expect, test } from "vitest"
import { root, shell } from "./support.ts"

test("the types in test/types/ are inferred, and its mistakes do not compile", () => {
  const checked = shell("node node_modules/typescript/bin/tsc -p test/types --pretty false", { cwd: root })
  expect(checked).toMatchObject({ stdout: "", code: 0 })
})
