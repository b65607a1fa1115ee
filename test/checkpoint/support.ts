import { execFileSync } from "node:child_process"
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs"
import { join } from "node:path"
import { gunzipSync } from "node:zlib"
import { linemill, root } from "../support.ts"

export const read = (cwd: string, name: string) => {
  if (!existsSync(join(cwd, name))) return undefined
  const bytes = readFileSync(join(cwd, name))
  return (name.endsWith(".gz") ? gunzipSync(bytes) : bytes).toString("latin1")
}

export const sizeOf = (cwd: string, name: string) => statSync(join(cwd, name), { throwIfNoEntry: false })?.size ?? 0

/** Every file's name, content and time of change. */
export const snapshot = (cwd: string) =>
  readdirSync(cwd)
    .filter((name) => statSync(join(cwd, name)).isFile())
    .map((name) => [name, readFileSync(join(cwd, name), "latin1"), statSync(join(cwd, name)).mtimeMs])

export const workload = (pipeline: string, lines: number) =>
  execFileSync(process.execPath, [join(root, "test/bench/workloads/generate.mjs"), pipeline, `${lines}`], {
    maxBuffer: 1 << 30
  }).toString()

export const saving = ["-o", "out", "--checkpoint", "saved"]

export const savedState = (pipeline: string, cwd: string) =>
  linemill(["state", pipeline, "--checkpoint", "saved"], { cwd }).stdout

/** Numbers from 0 up to `limit`, the same for each seed. */
export const seeded = (seed: number) => {
  let state = seed
  return (limit: number) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0
    return Math.floor((state / 2 ** 32) * limit)
  }
}

export const HEADER = "type,symbol,id,side,price,quantity\n"
export const TRADES = "symbol,buy_id,sell_id,price,quantity\n"

/** A user's pipeline that prints each number with the sum so far, and the sum at the end. */
export const summing = (extra = "") => `
  import { Field, Format, Machine, Pipeline } from "linemill"
  const input = Format.line("Number", { value: Field.int() })
  const machine = Machine.make(input, {
    initial: 0,
    on: { Number: (sum, { value }) => Machine.emit(sum + value, value + ":" + (sum + value)) },
    finish: (sum) => ["sum " + sum]
  })
  export default Pipeline.make({ name: "summing", input, machine, ${extra} })`
