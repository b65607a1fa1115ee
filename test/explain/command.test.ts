import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { gzipSync } from "node:zlib"
import { expect, it } from "vitest"
import { folder, jsonLines, linemill, root } from "../support.ts"

const book =
  "type,symbol,id,side,price,quantity\nlimit,A,\x1b[2J,sell,1.00,5\nlimit,B,b,sell,1.00,5\nlimit,A,c,buy,1.00,5\n"
const payments = ["ledger=ledger.csv", "processor=processor.jsonl"].flatMap((pair) => ["--input", pair])
const reconcile = join(root, "fixtures/reconcile")

it("traces an output back to its lines from compressed stdin, and escapes their text", () => {
  const args = ["trace", "order-book", "--output-matches", "^A,c", "--compression", "gzip"]
  const { code, stdout } = linemill(args, { input: gzipSync(book) })
  expect(stdout.match(/^<stdin>:\d+/gm)).toEqual(["<stdin>:2", "<stdin>:4"])
  expect(stdout).toContain("prints A,c,\\u001b[2J,1.00,5")
  expect([code, stdout.includes("\x1b")]).toEqual([0, false])
})

it("gives a step that throws, and then the exit code of a run", () => {
  const code = `import { Format, Machine, Pipeline } from "linemill"
    export default Pipeline.make({ name: "p", input: Format.raw(), machine: Machine.fromStep({ initial: 0, step: (n) => n.a.b }) })`
  const cwd = folder({ "p.mjs": code, in: "x\ny\n" })
  const traced = linemill(["trace", "./p.mjs", "in", "--json"], { cwd })
  expect([traced.code, jsonLines(traced.stdout)]).toMatchObject([70, [{ source: "in", line: 1, threw: true }]])
  expect(linemill(["shrink", "./p.mjs", "in", "--fixture", "cases/a"], { cwd })).toMatchObject({
    code: 0,
    stdout: "x\n"
  })
  expect(readdirSync(join(cwd, "cases"))).toEqual(["a.in"])
})

it("gives one object for each difference, and exit 1; or exit 0 for none", () => {
  const args = ["diff", "reconcile", "reconcile", ...payments]
  const { code, stdout } = linemill([...args, "--new-param", "hours=100", "--json"], { cwd: reconcile })
  expect([code, jsonLines(stdout).map(({ line, source }) => [source, line])]).toEqual([
    1,
    [
      ["ledger.csv", 5],
      ["processor.jsonl", null],
      ["processor.jsonl", null]
    ]
  ])
  expect(linemill(args, { cwd: reconcile })).toEqual({ code: 0, stdout: "no differences\n", stderr: "" })
})

it("saves what it has shrunk as a case, with its inputs and parameters, and overwrites none", () => {
  const cases = folder()
  const args = [
    "shrink",
    "reconcile",
    ...payments,
    "--param",
    "hours=1",
    "--against",
    "reconcile",
    "--against-param",
    "hours=48",
    "--fixture",
    join(cases, "soon")
  ]
  expect(linemill(args, { cwd: reconcile })).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("shrinking: 9 lines")
  })
  expect(readFileSync(join(cases, "soon.out"), "utf8")).toContain("P2,unbooked")
  expect(linemill(["test", "reconcile", cases])).toMatchObject({ code: 0, stdout: expect.stringContaining("1 passed") })
  expect(linemill(args, { cwd: reconcile })).toMatchObject({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining("exists")
  })
})

it("counts each input's share, late lines and keys", () => {
  const args = ["--input", "ledger=untidy.csv", "--input", "processor=processor.jsonl", "--on-error", "skip", "--stats"]
  const stats = jsonLines(
    linemill(["run", "reconcile", ...args, "--error-format", "json"], { cwd: reconcile }).stderr
  ).at(-1)
  expect(stats).toMatchObject({
    inputs: { ledger: { lines: 5 }, processor: { lines: 4 } },
    ignored: 1,
    late: 1,
    keys: 1
  })
  expect(stats.linesPerSecond).toBe(Math.round(9 / stats.seconds))
  const cwd = folder({ a: "x;1\n", b: "y;1\nx;2\nz;3\n" })
  expect(linemill(["run", "station-stats", "a", "b", "--stats"], { cwd }).stderr).toMatch(
    /25% +1 in a\n +75% +3 in b\n[^]*keys +3\n/
  )
})
