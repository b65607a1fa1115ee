import { spawn } from "node:child_process"
import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { bin, folder, linemill, shell, start, until } from "../support.ts"

const plates = (count: number) => `${count}\n${"1 toro\n".repeat(count)}`
const read = (cwd: string, name: string) => readFileSync(join(cwd, name), "utf8")

describe("-o", () => {
  it("replaces a file, keeping its mode", () => {
    const cwd = folder({ in: plates(1), out: "old" })
    chmodSync(join(cwd, "out"), 0o640)
    expect(linemill(["run", "sushi", "in", "-o", "out"], { cwd })).toEqual({ code: 0, stdout: "", stderr: "" })
    expect([read(cwd, "out"), statSync(join(cwd, "out")).mode & 0o777]).toEqual(["-1\n", 0o640])
    expect(readdirSync(cwd)).toEqual(["in", "out"])
  })

  it.each(["real/old", "real/new"])("follows a symbolic link to %s", (target) => {
    const cwd = folder({ in: plates(1), "real/old": "old" })
    symlinkSync(target, join(cwd, "link"))
    expect(linemill(["run", "sushi", "in", "-o", "link"], { cwd }).code).toBe(0)
    expect([lstatSync(join(cwd, "link")).isSymbolicLink(), read(cwd, target)]).toEqual([true, "-1\n"])
  })

  it("writes straight to pipes, devices and descriptors", () => {
    const script = `set -e; mkfifo pipe; (sleep 0.2; cat pipe) & linemill run sushi in -o pipe; wait; test -p pipe
      linemill run sushi in -o /dev/null; test -c /dev/null
      echo kept > log; linemill run sushi in -o /dev/stdout >> log; linemill run sushi in -o /dev/fd/3 3>> log; cat log`
    expect(shell(script, { cwd: folder({ in: plates(1) }) })).toEqual({
      code: 0,
      stdout: "-1\nkept\n-1\n-1\n",
      stderr: ""
    })
  })

  it.each([
    ["a bad line", "linemill run sushi in bad -o out", 1],
    ["a missing input", "linemill run sushi in missing -o out", 4],
    ["a full disk", "trap '' XFSZ; ulimit -f 8; linemill run sushi in -o out", 4],
    ["a rejects file that cannot be written", "linemill run sushi bad -o out --on-error skip --rejects /dev/full", 4]
  ])("leaves the old file and no temporary after %s", (_, script, code) => {
    const cwd = folder({ bad: "1\n9\n", in: plates(100_000), out: "old" })
    expect(shell(script, { cwd }).code).toBe(code)
    expect([read(cwd, "out"), readdirSync(cwd)]).toEqual(["old", ["bad", "in", "out"]])
  })

  it.each([
    ["SIGINT", 130],
    ["SIGTERM", 143]
  ] as const)("leaves the old files and no temporary after %s", async (signal, code) => {
    const cwd = folder({ out: "old", rejects: "older" })
    const { child, exited, seen } = start(
      ["run", "sushi", "-o", "out", "--on-error", "skip", "--rejects", "rejects"],
      cwd
    )
    child.stdin.write("9\n1 toro\nbad\n")
    await until(() => seen.stderr !== "")
    child.kill(signal)
    expect(await exited).toBe(code)
    expect([read(cwd, "out"), read(cwd, "rejects"), readdirSync(cwd)]).toEqual(["old", "older", ["out", "rejects"]])
  })

  it("can be interrupted while it waits for a named pipe", async () => {
    const cwd = folder()
    shell("mkfifo pipe", { cwd })
    const { child, exited } = start(["run", "sushi", "pipe", "-o", "out"], cwd)
    await until(() => readdirSync(cwd).length >= 2)
    child.kill("SIGTERM")
    expect([await exited, readdirSync(cwd)]).toEqual([143, ["pipe"]])
  })

  it.each([
    "linemill run sushi in -o in",
    "linemill run sushi in -o ./sub/../in",
    "ln -s in link; linemill run sushi in -o link",
    "ln in hard; linemill run sushi in -o hard",
    "linemill run sushi -o in < in",
    "linemill run sushi in >> in",
    "linemill run sushi in --on-error skip --rejects in",
    "linemill run sushi in --on-error skip --rejects new -o ./new"
  ])("refuses %s", (script) => {
    const cwd = folder({ in: plates(1), "sub/file": "" })
    expect(shell(script, { cwd })).toMatchObject({ code: 2, stderr: expect.stringContaining("is the same file as") })
    expect(read(cwd, "in")).toBe(plates(1))
  })

  it.each(["sub", "nowhere/out", "nowhere/"])("exits 4 for the path %s", (path) => {
    const cwd = folder({ in: plates(1), "sub/file": "" })
    expect(linemill(["run", "sushi", "in", "-o", path], { cwd })).toMatchObject({
      code: 4,
      stderr: expect.stringContaining(`error: ${path}: `)
    })
  })
})

describe("stdout", () => {
  it("ends quietly when the reader has had enough", () => {
    const script = `(echo 999999999; yes '1 toro') | linemill run sushi | head -n 1; echo "\${PIPESTATUS[1]}"`
    expect(shell(script)).toEqual({ code: 0, stdout: "-1\n0\n", stderr: "" })
  })

  it.each([
    ["linemill run sushi in > /dev/full", "no space left on device"],
    ["trap '' XFSZ; ulimit -f 1; linemill run sushi in > out", "file too large"]
  ])("exits 4 for %s", (script, reason) => {
    expect(shell(script, { cwd: folder({ in: plates(1000) }) })).toMatchObject({
      code: 4,
      stderr: `error: <stdout>: ${reason}\n`
    })
  })

  it("holds the input back for a slow reader, where short lines make long outputs", async () => {
    // 50 kB of questions ask for 10 GB of answers.
    const cwd = folder({ in: `10001\nA ${"d".repeat(1 << 20)} 1\n${"N 1\n".repeat(10_000)}` })
    const args = ["--max-old-space-size=64", bin, "run", "bureaucracy", "in", "--stats", "--error-format", "json"]
    const child = spawn(process.execPath, args, { cwd })
    let stderr = ""
    child.stderr.on("data", (text) => (stderr += text))
    let taken = 0
    for await (const chunk of child.stdout) if ((taken += chunk.length) > 5 << 20) break
    expect(await new Promise((resolve) => child.on("close", resolve))).toBe(0)
    expect(JSON.parse(stderr).outputs).toBeLessThan(10)
  })

  it("can be interrupted while its reader is stalled", async () => {
    const { child, exited } = start(["run", "sushi", "in"], folder({ in: plates(1_000_000) }))
    await new Promise((resolve) => child.stdout.once("data", () => resolve(child.stdout.pause())))
    child.once("exit", () => child.stdout.resume()).kill("SIGTERM")
    expect(await exited).toBe(143)
  })
})
