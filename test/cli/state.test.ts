import { describe, expect, it } from "vitest"
import { HEADER, savedState, saving, summing } from "../checkpoint/support.ts"
import { folder, jsonLines, linemill, start } from "../support.ts"

const state = (args: string, files: Record<string, string>) =>
  linemill(["state", ...args.split(" ")], { cwd: folder({ "p.ts": summing(), ...files }) })

describe("linemill state", () => {
  const files = { a: "1\n\n2\n4", b: "8\nx\n16\n", day: "3\nA bo 7\nA al 9\n" }
  it.each([
    ["p.ts a", "7"],
    ["p.ts a --at-line 0", "0"],
    ["p.ts a --at-line 2", "1"],
    ["p.ts a --at-line 4", "7"],
    ["p.ts a b --at-line 0", "7"],
    ["p.ts a b --at-line 1", "15"],
    ["p.ts a b --at-line 1 --on-error skip", "15"],
    ["bureaucracy day --at-line 2", '{"names":[[7,"bo"]],"tickets":[["bo",7]]}'],
    ["bureaucracy day --at-line 3", '{"names":[[7,"bo"],[9,"al"]],"tickets":[["al",9],["bo",7]]}']
  ])("%s prints %s", (args, json) => {
    expect(state(args, files)).toEqual({ code: 0, stdout: `${json}\n`, stderr: "" })
  })

  it("prints the state that a bad line met, with its report", () => {
    const { code, stderr, stdout } = state("p.ts a b --error-format json", files)
    expect([code, stdout, jsonLines(stderr)]).toMatchObject([1, "15\n", [{ source: "b", line: 2 }]])
  })

  it("skips bad lines when asked to", () => {
    const { code, stderr, stdout } = state("p.ts b a --on-error skip --at-line 1", files)
    expect([code, stdout, stderr]).toEqual([3, "25\n", expect.stringContaining("skipped 1 bad line")])
  })

  it("refuses a line that the input lacks", () => {
    expect(state("p.ts a --at-line 5", files)).toEqual({
      code: 2,
      stdout: "",
      stderr: "error: there is no line 5: a has 4 lines\n"
    })
  })

  it("counts a record of several lines once it has ended", () => {
    const orders = { in: `${HEADER}limit,A,"two\nlines",buy,1,5\nlimit,B,b,buy,1,5\n` }
    const symbols = (line: number) =>
      JSON.parse(state(`order-book in --at-line ${line}`, orders).stdout).map(([symbol]: [string]) => symbol)
    expect([2, 3, 4].map(symbols)).toEqual([[], ["A"], ["A", "B"]])
  })

  it("is exact far into the input", () => {
    expect(state("p.ts in --at-line 400017", { in: "1\n".repeat(1e6) }).stdout).toBe("400017\n")
  })

  it("reads no more of a pipe than it needs", async () => {
    const { child, exited, seen } = start(["state", "station-stats", "--at-line", "1"])
    child.stdin.write("Oslo;1.5\n")
    expect([await exited, JSON.parse(seen.stdout)]).toMatchObject([0, [["Oslo", { max: 15 }]]])
  })

  const holding = (code: string) => ({ in: "", "p.ts": summing().replace("initial: 0", `initial: ${code}`) })

  it("gives JSON for what JSON has no form for", () => {
    const code = `((own) => Object.assign(own, { own }))({ big: 2n ** 70n, low: -Infinity, none: undefined, list: [undefined],
      map: new Map([[1, new Set()]]), day: new Date(0), bytes: Uint8Array.of(1), call() {} })`
    expect(state("p.ts in", holding(code)).stdout).toBe(
      '{"big":1180591620717411303424,"low":"-Infinity","list":[null],"map":[[1,[]]],' +
        '"day":"1970-01-01T00:00:00.000Z","bytes":[1],"call":"[function]","own":"[circular]"}\n'
    )
  })

  it("prints any depth", () => {
    const { stdout } = state("p.ts in", holding("Array.from({ length: 2e5 }).reduce((list) => [list], 0)"))
    expect(stdout === `${"[".repeat(2e5)}0${"]".repeat(2e5)}\n`).toBe(true)
  })

  it("prints a checkpoint's state, for its own pipeline only", () => {
    const cwd = folder({ in: "2\nA Ann 7\nA bob 3\n" })
    linemill(["run", "bureaucracy", "in", ...saving], { cwd })
    expect(savedState("bureaucracy", cwd)).toBe('{"names":[[3,"bob"],[7,"ann"]],"tickets":[["ann",7],["bob",3]]}\n')
    for (const args of [["sushi"], ["bureaucracy", "in"], ["bureaucracy", "--at-line", "1"]])
      expect(linemill(["state", ...args, "--checkpoint", "saved"], { cwd })).toMatchObject({ code: 2, stdout: "" })
  })
})
