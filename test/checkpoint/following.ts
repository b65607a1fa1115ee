import { appendFileSync, renameSync } from "node:fs"
import { join } from "node:path"
import { expect } from "vitest"
import { folder, start, until } from "../support.ts"
import { read, summing } from "./support.ts"

/** Starts following app.log. `sees` waits for as much output as it is given, and compares. */
export const following = (cwd: string, args: Array<string> = ["p.ts", "app.log"]) => {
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

export const logIn = (text: string) => folder({ "app.log": text, "p.ts": summing() })
export const append = (cwd: string, text: string, name = "app.log") => appendFileSync(join(cwd, name), text)
export const move = (cwd: string, to: string) => renameSync(join(cwd, "app.log"), join(cwd, to))
export const SEVERAL_POLLS = 350
