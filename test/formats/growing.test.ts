import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { folder, jsonLines, linemill } from "../support.ts"

const pipeline = (format: string) => `import { Field, Format, Machine, Pipeline } from "linemill"
const row = Format.line("Row", { s: Field.text() })
const machine = Machine.fromStep({ initial: 0, step: (state, { s }) => Machine.emit(state, [s]) })
export default Pipeline.make({ name: "p", input: ${format}, machine })`

it.each([
  ["an event", 'Format.multiline(Format.log("#{s}", row), { start: /^#/ })', "#a\n#b\nc\n#d\n", 6],
  ["an array", "Format.json(row)", '[{"s":"a"},{"s":"b\\nc"},{"s":"d"}]', 14],
  [
    "a file whose mark names its encoding",
    "Format.logfmt(row)",
    Buffer.from('\ufeffs=a\ns="b\\nc"\ns=d', "utf16le"),
    10
  ]
])("resumes inside %s", (_, format, content, cut) => {
  const cwd = folder({ "p.ts": pipeline(format), in: Buffer.from(content).subarray(0, cut) })
  const args = ["run", "./p.ts", "in", "--checkpoint", "saved", "-o", "out", "--on-error", "skip"]
  linemill(args, { cwd })
  writeFileSync(join(cwd, "in"), content)
  expect(linemill(args, { cwd }).code).toBe(0)
  expect(jsonLines(readFileSync(join(cwd, "out"), "utf8"))).toEqual([["a"], ["b\nc"], ["d"]])
})

it("counts ignored lines in the stats", () => {
  const cwd = folder({ "p.ts": pipeline("Format.ignore(row, { matching: /^#/ })") })
  const { code, stderr } = linemill(["run", "./p.ts", "--stats"], { cwd, input: "# a b\nc\n\n#d\n" })
  expect([code, stderr]).toEqual([0, expect.stringMatching(/^ignored +2$/m)])
})
