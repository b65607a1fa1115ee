import { readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { folder, jsonLines, linemill, shell } from "../support.ts"

const dirty = Buffer.from("6\n0 3 1 toro\n0 3 1 ebi\r\n1 \xff\n\n2 x\n1 toro\n9 \t9", "latin1")
const badOnes = Buffer.from("0 3 1 ebi\r\n1 \xff\n2 x\n9 \t9\n", "latin1")
const skip = ["run", "sushi", "--on-error", "skip"]

describe("--on-error skip", () => {
  it("reports each line, keeps its bytes, counts by kind and exits 3", () => {
    const cwd = folder()
    const { code, stderr, stdout } = linemill([...skip, "--rejects", "bad"], { cwd, input: dirty })
    expect([code, stdout]).toEqual([3, "3\n"])
    expect(stderr.match(/<stdin>:\d+/g)).toEqual(["<stdin>:3", "<stdin>:4", "<stdin>:6", "<stdin>:8"])
    expect(stderr).toMatch(/\nskipped 4 bad lines: 1 InvalidField, 1 InvalidText, 1 Rejected, 1 UnknownAction\n$/)
    expect(readFileSync(join(cwd, "bad"))).toEqual(badOnes)
  })

  it("writes only objects as JSON, with the stats last", () => {
    expect(jsonLines(linemill([...skip, "--error-format", "json", "--stats"], { input: dirty }).stderr)).toMatchObject([
      { _tag: "Rejected", source: "<stdin>", line: 3, column: 1, reason: { _tag: "SeatTaken", seat: 3 } },
      { _tag: "InvalidText", line: 4, column: 3, encoding: "utf-8" },
      { _tag: "InvalidField", line: 6, column: 3, field: "seat", found: "x", excerpt: "2 x" },
      { _tag: "UnknownAction", line: 8, found: "9", expected: '"0", "1" or "2"' },
      { _tag: "Stats", lines: 8, actions: { Plate: 1, Sit: 2 }, outputs: 1, badLines: { Rejected: 1, InvalidText: 1 } }
    ])
  })

  it("exits 0 and empties the rejects file when every line is good", () => {
    const cwd = folder({ bad: "stale" })
    expect(linemill([...skip, "--rejects", "bad"], { cwd, input: "1\n1 a\n" })).toEqual({
      code: 0,
      stdout: "-1\n",
      stderr: ""
    })
    expect(readFileSync(join(cwd, "bad"), "utf8")).toBe("")
  })

  it("still stops at a bad count", () => {
    expect(linemill(skip, { input: "x\n1 toro\n" })).toMatchObject({ code: 1, stdout: "" })
  })

  it("finishes the output when nobody reads the reports", () => {
    const cwd = folder({ in: `100001\n${"bad\n".repeat(100_000)}1 a\n` })
    const script = `linemill run sushi in --on-error skip -o out 2>&1 | head -c 1 > /dev/null; echo "\${PIPESTATUS[0]}"; cat out`
    expect(shell(script, { cwd }).stdout).toBe("3\n-1\n")
  })

  it("runs a file of nothing but bad lines in a small heap", () => {
    const script = `(echo 1000000; yes '2 x' | head -n 1000000) | NODE_OPTIONS=--max-old-space-size=32 linemill run sushi --on-error skip 2>&1 | tail -n 1`
    expect(shell(script).stdout).toBe("skipped 1000000 bad lines: 1000000 InvalidField\n")
  })
})

describe("check", () => {
  it("reports every bad line, rejections included, and no output", () => {
    const { code, stderr, stdout } = linemill(["check", "sushi", "--error-format", "json"], { input: dirty })
    expect([code, stdout]).toEqual([1, ""])
    expect(jsonLines(stderr).map(({ _tag }) => _tag)).toEqual([
      "Rejected",
      "InvalidText",
      "InvalidField",
      "UnknownAction"
    ])
  })

  it("is silent about a clean file", () => {
    expect(linemill(["check", "sushi"], { input: "1\n1 toro\n" })).toEqual({ code: 0, stdout: "", stderr: "" })
  })
})
