// Runs the built command as a user would. `npm test` builds it first.
import { spawn, spawnSync, type SpawnSyncOptions } from "node:child_process"
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs"
import { constants, tmpdir } from "node:os"
import { dirname, join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { fileURLToPath } from "node:url"
import { onTestFinished } from "vitest"

export const root = fileURLToPath(new URL("..", import.meta.url))
export const bin = join(root, "dist/linemill.cjs")

/** A temporary folder holding `files`, removed when the test ends. */
export const folder = (files: Record<string, string | Uint8Array> = {}) => {
  const path = realpathSync(mkdtempSync(join(tmpdir(), "linemill-")))
  onTestFinished(() => rmSync(path, { recursive: true, force: true }))
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(path, name)), { recursive: true })
    writeFileSync(join(path, name), content)
  }
  return path
}

const finished = (file: string, args: Array<string>, options: SpawnSyncOptions) => {
  const { error, status, stderr, stdout } = spawnSync(file, args, {
    maxBuffer: 1 << 30,
    timeout: 100_000,
    killSignal: "SIGKILL",
    ...options
  })
  // The command may rightly stop before it has read all of its input.
  if (error && (error as NodeJS.ErrnoException).code !== "EPIPE") throw error
  return { code: status, stdout: String(stdout ?? ""), stderr: String(stderr ?? "") }
}

export const linemill = (args: Array<string>, options: SpawnSyncOptions = {}) =>
  finished(process.execPath, [bin, ...args], options)

/** Runs a bash script in which `linemill` is the command. */
export const shell = (script: string, options: SpawnSyncOptions = {}) =>
  finished("bash", ["-c", `linemill() { "$0" "$BIN" "$@"; }\n${script}`, process.execPath], {
    ...options,
    env: { ...process.env, ...options.env, BIN: bin }
  })

/** Starts the command, to talk to it while it runs. It is killed when the test ends. */
export const start = (args: Array<string>, cwd?: string) => {
  const child = spawn(process.execPath, [bin, ...args], { cwd })
  onTestFinished(() => void child.kill("SIGKILL"))
  const seen = { stdout: "", stderr: "" }
  child.stdout.setEncoding("utf8").on("data", (text: string) => (seen.stdout += text))
  child.stderr.setEncoding("utf8").on("data", (text: string) => (seen.stderr += text))
  child.stdin.on("error", () => {})
  // As a shell reports it: 128 and the number of the signal that ended it, unless that was a kill.
  const exited = new Promise<number | null>((resolve) =>
    child.on("close", (code, signal) =>
      resolve(signal && signal !== "SIGKILL" ? 128 + constants.signals[signal] : code)
    )
  )
  return { child, seen, exited }
}

/** Waits for something to become true. The test's own timeout is the limit. */
export const until = async (condition: () => boolean) => {
  while (!condition()) await sleep(10)
}

/** The objects that `--error-format json` wrote. */
export const jsonLines = (text: string) =>
  text
    .split("\n")
    .filter((line) => line !== "")
    .map((line) => JSON.parse(line))
