// A file that ends in half a line when it is rotated.
import { appendFileSync } from "node:fs"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { describe, expect, it } from "vitest"
import { folder, jsonLines, linemill, shell, until } from "../support.ts"
import { append, following, logIn, move, SEVERAL_POLLS } from "./following.ts"
import { HEADER, read, savedState, saving, summing, TRADES } from "./support.ts"

const args = ["p.ts", "app.log", ...saving]
const skipping = ["--on-error", "skip", "--rejects", "rejects", "--error-format", "json"]
const READ = "1:1\n2:3\n10:13\n"

/** Gives a run that has read 1 and an unfinished 2 in what is now app.log.1, and 10 in app.log. */
const rotated = async (flags: Array<string>) => {
  const cwd = logIn("1\n2")
  const run = following(cwd, flags)
  await run.sees("1:1\n")
  move(cwd, "app.log.1")
  append(cwd, "10\n")
  await run.sees(READ)
  return { cwd, run }
}

describe("half a line in a rotated file", () => {
  it("is waited for while the new file is empty", async () => {
    const cwd = logIn("1\n2")
    const run = following(cwd)
    await run.sees("1:1\n")
    shell("mv app.log app.log.1; : > app.log; sleep 1; echo 0 >> app.log.1; echo 3 >> app.log", { cwd })
    await run.sees("1:1\n20:21\n3:24\n")
  })

  it("is read whole if it is finished just after the new file's first line", async () => {
    const cwd = logIn("1\n2")
    const run = following(cwd)
    await run.sees("1:1\n")
    move(cwd, "app.log.1")
    append(cwd, "3\n")
    await sleep(150)
    append(cwd, "0\n", "app.log.1")
    await run.sees("1:1\n20:21\n3:24\n")
  })

  it.each([["\n"], ["\r\n"], ["\r", "\n"]])("may still get its line break: %j", async (...pieces) => {
    const { cwd, run } = await rotated(["p.ts", "app.log"])
    for (const piece of pieces) await sleep(SEVERAL_POLLS, append(cwd, piece, "app.log.1"))
    append(cwd, "4\nx\n", "app.log.1")
    expect(await run.exited).toBe(1)
    expect(run.seen).toEqual({ stdout: `${READ}4:17\n`, stderr: expect.stringMatching(/app\.log(\.1)?:4:1/) })
  })

  it.each([[true], [false]])("comes before the new file after downtime; following: %s", async (follows) => {
    const cwd = logIn("1\n")
    const first = following(cwd, args)
    await until(() => savedState("p.ts", cwd) === "1\n")
    await first.stop("SIGKILL")
    shell("printf 2 >> app.log; mv app.log app.log.2; printf 10 > app.log.1; echo 4 > app.log", { cwd })
    if (follows) return following(cwd, args).sees(`${READ}4:17\n`)
    expect([linemill(["run", ...args], { cwd }).code, read(cwd, "out")]).toEqual([0, `${READ}4:17\nsum 17\n`])
  })

  it("stops the run if it is malformed, and is read again once it is whole", async () => {
    const cwd = logIn("1\n-")
    const run = following(cwd, args)
    await run.sees("1:1\n")
    move(cwd, "app.log.1")
    append(cwd, "10\n")
    expect([await run.exited, run.seen.stderr]).toEqual([1, expect.stringContaining(":2:1")])
    append(cwd, "2\n", "app.log.1")
    await following(cwd, args).sees("1:1\n-2:-1\n10:9\n")
  })
})

describe("more of a line that has been read", () => {
  it("stops the run, until it has been reported and the gap is accepted", async () => {
    const { cwd, run } = await rotated(args)
    await until(() => savedState("p.ts", cwd) === "13\n")
    await run.stop("SIGKILL")
    append(cwd, "5\n4\n", "app.log.1")
    for (const flags of [["--follow", "--accept-gap"], ["--follow"], []]) {
      const { code, stderr } = linemill(["run", ...args, ...flags], { cwd, timeout: 10_000 })
      expect([code, stderr]).toEqual([1, expect.stringMatching(/continued with "5".*app\.log\.1:2:1.*--accept-gap/s)])
    }
    const accepting = following(cwd, [...args, "--accept-gap"])
    await accepting.sees(`${READ}4:17\n`)
    await until(() => savedState("p.ts", cwd) === "17\n")
    await accepting.stop("SIGKILL")
    expect([linemill(["run", ...args], { cwd }).code, read(cwd, "out")]).toEqual([0, `${READ}4:17\nsum 17\n`])
  })

  it("stops the run even without a line break, and can be deleted", async () => {
    const { cwd, run } = await rotated(args)
    append(cwd, "5", "app.log.1")
    expect([await run.exited, run.seen.stderr]).toEqual([1, expect.stringContaining('continued with "5"')])
    shell("printf '1\\n2\\n4\\n' > new; mv new app.log.1", { cwd })
    await following(cwd, args).sees(`${READ}4:17\n`)
  })

  it("is skipped, counted and kept once, across kill -9", async () => {
    const { cwd, run } = await rotated([...args, ...skipping])
    append(cwd, "5\r\n4\n", "app.log.1")
    await run.sees(`${READ}4:17\n`)
    await until(() => run.seen.stderr !== "")
    expect(jsonLines(run.seen.stderr)).toMatchObject([{ _tag: "LineContinued", line: 2, found: "5" }])
    await run.stop("SIGKILL")
    const { stderr } = linemill(["run", ...args, ...skipping, "--stats"], { cwd })
    expect(jsonLines(stderr).at(-1)).toMatchObject({ lines: 4, badLines: { LineContinued: 1 } })
    expect([read(cwd, "out"), read(cwd, "rejects")]).toEqual([`${READ}4:17\nsum 17\n`, "5\n"])
  })

  it.each([
    ['"b', '2",buy,1,2', 3],
    ['"b\n', '2",buy,1,2', 4]
  ])("is not taken for a row after the open quote in %j", async (half, rest, line) => {
    const cwd = logIn(`${HEADER}limit,A,s,sell,1,9\nlimit,A,${half}`)
    const run = following(cwd, ["order-book", "app.log", ...skipping])
    await run.sees(TRADES)
    move(cwd, "app.log.1")
    append(cwd, `${HEADER}limit,A,n,buy,1,1\n`)
    await run.sees(`${TRADES}A,n,s,1.00,1\n`)
    append(cwd, `${rest}\nbad\n`, "app.log.1")
    await until(() => run.seen.stderr.split("\n").length > 3)
    expect(jsonLines(run.seen.stderr)).toMatchObject([
      { _tag: "UnclosedQuote", line: 3 },
      { _tag: "LineContinued", line },
      { line: line + 1 }
    ])
  })

  it("is kept apart from other rejects when the line is too long", async () => {
    const cwd = logIn("1\n222222")
    const run = following(cwd, ["p.ts", "app.log", "--max-line-bytes", "4", ...skipping])
    await run.sees("1:1\n")
    move(cwd, "app.log.1")
    append(cwd, "x\n10\n")
    await run.sees("1:1\n10:11\n")
    append(cwd, "33\ny\n", "app.log.1")
    await until(() => read(cwd, "rejects")!.includes("y"))
    await until(() => run.seen.stderr.split("\n").length > 4)
    expect(read(cwd, "rejects")).toBe("222222\nx\n33\ny\n")
    expect(jsonLines(run.seen.stderr).map(({ line }) => line)).toEqual([2, 1, 2, 3])
  })

  it("is found in UTF-16", async () => {
    const wide = (text: string) => Buffer.from(text, "utf16le")
    const cwd = folder({ "app.log": wide("1\n2"), "p.ts": summing() })
    const run = following(cwd, ["p.ts", "app.log", "--encoding", "utf-16le", ...skipping])
    await run.sees("1:1\n")
    move(cwd, "app.log.1")
    appendFileSync(join(cwd, "app.log"), wide("10\n"))
    await run.sees(READ)
    const late = wide("5\n4\n")
    await sleep(SEVERAL_POLLS, appendFileSync(join(cwd, "app.log.1"), late.subarray(0, 1)))
    appendFileSync(join(cwd, "app.log.1"), late.subarray(1))
    await run.sees(`${READ}4:17\n`)
    await until(() => read(cwd, "rejects") !== "" && run.seen.stderr !== "")
    expect([jsonLines(run.seen.stderr), read(cwd, "rejects")]).toMatchObject([[{ found: "5" }], "5\0\n\0"])
  })
})
