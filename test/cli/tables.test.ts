import { appendFileSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { folder, jsonLines, linemill } from "../support.ts"

const pipeline = `import { Field, Format, Machine, Pipeline } from "linemill"
const line = Format.line("Note", { id: Field.int(), note: Field.text() })
const input = Format.csv(line, { footer: /^Total/ })
const machine = Machine.keyed(input, { key: "id", initial: 0, on: { Note: (state, note) => Machine.emit(state, note) } })
export default Pipeline.make({ name: "notes", input, machine, output: Format.csv(line) })
`
const run = ["run", "./notes.ts", "--on-error", "skip", "--rejects", "bad", "-o", "out"]
const files = (cwd: string) => ["out", "bad"].map((name) => readFileSync(join(cwd, name), "utf8"))

it.each(["1", "2"])("gives rejects their headers, and counts formulas once, with %s jobs", (jobs) => {
  const cwd = folder({ "notes.ts": pipeline, a: "id,note\n1,=a\nx,b\n2,=c\ny,d\n", b: "note;id\ne;z\n=f;3\n" })
  const { code, stderr } = linemill([...run, "--jobs", jobs, "a", "a", "b"], { cwd })
  expect([code, files(cwd)[1]]).toEqual([3, "id,note\nx,b\ny,d\nx,b\ny,d\nnote;id\ne;z\n"])
  expect(stderr.match(/before \d+ cells/g)).toEqual(["before 5 cells"])
})

it("resumes with all that the first rows settled", () => {
  const cwd = folder({ "notes.ts": pipeline, a: "" })
  const pieces = ["sep=:\nid:note\n1:=a:\nx:b:\n", "2:c\n3:=d:\nTotal::\n", "Source\n4:e:\n"]
  const reports = pieces.map((piece) => {
    appendFileSync(join(cwd, "a"), piece)
    return linemill([...run, "--checkpoint", "saved", "--error-format", "json", "a"], { cwd }).stderr
  })
  expect(files(cwd)).toEqual(["id,note\n1,'=a\n3,'=d\n", "sep=:\nid:note\nx:b:\n2:c\n4:e:\n"])
  expect(jsonLines(reports[2]!).at(-1)).toEqual({ _tag: "EscapedFormulas", count: 2 })
})
