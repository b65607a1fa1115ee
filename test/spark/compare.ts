import { spawn } from "node:child_process"
import { once } from "node:events"
import { existsSync, readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { text } from "node:stream/consumers"
import { expect, onTestFinished } from "vitest"
import { taken } from "../partitioned.ts"
import { bin, linemill } from "../support.ts"

export const spark = async (args: Array<string>, cwd: string, env: NodeJS.ProcessEnv) => {
  const child = spawn(process.execPath, [bin, "spark", ...args], { cwd, env: { ...process.env, ...env } })
  onTestFinished(() => void child.kill())
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")])
  return { code, stdout, stderr }
}

const concatenated = (path: string) => {
  if (!existsSync(path)) return undefined
  const [marker, ...parts] = readdirSync(path).sort()
  expect(marker).toBe("_SUCCESS")
  expect(parts).toEqual(parts.map((_, index) => `part-${String(index).padStart(5, "0")}`))
  return parts.map((part) => readFileSync(join(path, part), "latin1")).join("")
}

/** Expects `linemill spark` to do what `linemill run` does, and to leave nothing else behind. Gives the exit code. */
export const sameAsOneProcess = async (
  cwd: string,
  args: Array<string>,
  submit: Array<string>,
  env: NodeJS.ProcessEnv
) => {
  const single = linemill(["run", ...args, "-o", "out"], { cwd })
  const expected = { ...single, output: taken(join(cwd, "out")), rejects: taken(join(cwd, "rejects")) }

  const { code, stderr, stdout } = await spark([...args, "-o", "out", "--", ...submit], cwd, env)
  expect({ code, stderr, stdout }).toEqual(single)
  expect(taken(join(cwd, "rejects"))).toBe(expected.rejects)
  expect(concatenated(join(cwd, "out")) === expected.output, "the outputs are equal").toBe(true)
  expect(readdirSync(cwd).filter((name) => name.startsWith("."))).toEqual([])
  return code
}
