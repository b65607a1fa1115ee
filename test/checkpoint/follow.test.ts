// Following, through the command.
import { appendFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { gzipSync } from "node:zlib"
import { expect, it } from "vitest"
import { folder, jsonLines, linemill, shell, start, until } from "../support.ts"
import { read, savedState, saving, summing } from "./support.ts"

const logIn = (text: string) => folder({ "app.log": text, "p.ts": summing() })
const append = (cwd: string, text: string) => appendFileSync(join(cwd, "app.log"), text)

/** `sees` waits for as much output as it is given, and compares. */
const following = (cwd: string, args: Array<string> = ["p.ts", "app.log"]) => {
  const run = start(["run", ...args, "--follow"], cwd)
  const target = args.includes("-o") ? args[args.indexOf("-o") + 1] : undefined
  const output = () => {
    try {
      return target === undefined ? run.seen.stdout : (read(cwd, target) ?? "")
    } catch {
      // A gzip member is still being written.
      return ""
    }
  }
  const sees = async (expected: string) => {
    await until(() => output().length >= expected.length || run.child.exitCode !== null)
    expect(output(), run.seen.stderr).toBe(expected)
  }
  const stop = (signal: NodeJS.Signals = "SIGTERM") => (run.child.kill(signal), run.exited)
  return { ...run, output, sees, stop }
}

it.each([[[]], [["-o", "out.gz"]]])("waits for a line's end, and never finishes: %j", async (flags) => {
  const cwd = logIn("1\r\n2")
  const run = following(cwd, ["p.ts", "app.log", ...flags])
  await run.sees("1:1\n")
  append(cwd, "0\r")
  await run.sees("1:1\n20:21\n")
  append(cwd, "\n3\n4")
  await run.sees("1:1\n20:21\n3:24\n")
  expect([await run.stop("SIGINT"), run.output()]).toEqual([130, "1:1\n20:21\n3:24\n"])
})

it("reads earlier inputs to their end, and waits for the last to appear", async () => {
  const cwd = folder({ "old.gz": gzipSync("1"), "p.ts": summing() })
  const run = following(cwd, ["p.ts", "old.gz", "app.log"])
  await run.sees("1:1\n")
  append(cwd, "2\n")
  await run.sees("1:1\n2:3\n")
  expect(run.seen.stderr).toBe("app.log does not exist yet\n")
})

it("refuses a glob as the file to follow, and under an order says that it is expanded once", async () => {
  const ordered = `import { Field, Format, Machine, Pipeline } from "linemill"
    const input = Format.line("At", { at: Field.int() })
    const machine = Machine.make(input, { initial: 0, on: { At: (n, { at }) => Machine.emit(n, at) } })
    export default Pipeline.make({ name: "o", input, order: { by: "at" }, machine })`
  const cwd = folder({ "app.log": "1\n", "p.ts": summing(), "o.ts": ordered })
  const refused = following(cwd, ["p.ts", "*.log"])
  await until(() => refused.seen.stderr.includes("--follow follows one file, and *.log is a glob"))
  const run = following(cwd, ["o.ts", "*.log"])
  append(cwd, "2\n3\n")
  await until(() => run.output().startsWith("1\n2\n"))
  expect(run.seen.stderr).toBe("following the files that match *.log now, and none that appear later\n")
})

it("empties no output before the followed file is there", async () => {
  const cwd = folder({ out: "old\n", "p.ts": summing() })
  const run = following(cwd, ["p.ts", "app.log", ...saving])
  await until(() => run.seen.stderr !== "")
  await sleep(400)
  expect([read(cwd, "out"), read(cwd, "saved")]).toEqual(["old\n", undefined])
  append(cwd, "1\n")
  await until(() => read(cwd, "out") === "1:1\n")
})

it("misses no generation while it is held up", async () => {
  const cwd = logIn("0\n".repeat(3e5))
  const run = following(cwd)
  await until(() => run.output() !== "")
  run.child.stdout.pause()
  shell("mv app.log app.log.3; echo 1 > app.log.2; echo 2 > app.log.1; echo 3 > app.log", { cwd })
  run.child.stdout.resume()
  await until(() => run.output().endsWith("3:6\n") || run.child.exitCode !== null)
  expect(run.output().slice(12e5)).toBe("1:1\n2:3\n3:6\n")
})

it("accepts every gap if told to, where there is no checkpoint", async () => {
  const cwd = logIn("1\n")
  const run = following(cwd, ["p.ts", "app.log", "--accept-gap"])
  await run.sees("1:1\n")
  writeFileSync(join(cwd, "app.log"), "2\n")
  await run.sees("1:1\n2:3\n")
  writeFileSync(join(cwd, "app.log"), "3\n")
  await run.sees("1:1\n2:3\n3:6\n")
})

it("ends quietly when its reader goes away", async () => {
  const cwd = logIn("1\n")
  const run = following(cwd)
  await run.sees("1:1\n")
  run.child.stdout.destroy()
  append(cwd, "2\n")
  expect([await run.exited, run.seen.stderr]).toEqual([0, ""])
})

it("saves while idle, and survives kill -9 after a rotation", async () => {
  const cwd = logIn("1\n")
  const args = ["p.ts", "app.log", ...saving]
  const run = following(cwd, [...args, "--checkpoint-every", "0.2"])
  await run.sees("1:1\n")
  shell("rm app.log; echo 2 > app.log", { cwd })
  await until(() => savedState("p.ts", cwd) === "3\n")
  await run.stop("SIGKILL")
  append(cwd, "3\n")
  const { code, stderr } = linemill(["run", ...args, "--stats", "--error-format", "json"], { cwd })
  expect([code, read(cwd, "out"), jsonLines(stderr)[0].lines]).toEqual([0, "1:1\n2:3\n3:6\nsum 6\n", 3])
})
