// Times whole processes, in turns so that a busy spell falls on all alike, and checks that their outputs agree.
import { spawn, spawnSync } from "node:child_process"
import { createHash } from "node:crypto"
import { once } from "node:events"
import { closeSync, createReadStream, mkdirSync, openSync, readFileSync, rmSync } from "node:fs"
import { join } from "node:path"
import { text } from "node:stream/consumers"
import { contentName, inputFile } from "./inputs.mjs"

/** A contender slower than this runs once. */
export const SLOW_SECONDS = 8

export const gnuTime = ["time", "gtime"].find((program) =>
  /GNU/.test(spawnSync(program, ["--version"], { encoding: "utf8" }).stdout ?? "")
)

// Either variable would add to every start-up of Node, and to no other program's.
export const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined, NODE_OPTIONS: undefined }

const digest = async (chunks) => {
  const hash = createHash("sha1")
  for await (const chunk of chunks) hash.update(chunk)
  return hash.digest("hex")
}

const median = (values) => {
  const sorted = values.toSorted((a, b) => a - b)
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2
}

const runOnce = async (row, { scratch, skipMemory }) => {
  const [folder, stdout, stderr, usage] = ["cwd", "stdout", "stderr", "usage"].map((name) => join(scratch, name))
  mkdirSync(folder)
  const stdio = [row.stdin ? openSync(row.file) : "ignore", openSync(stdout, "w"), openSync(stderr, "w")]
  try {
    const wrapper = gnuTime === undefined || skipMemory ? [] : [gnuTime, "--quiet", "-f", "%M", "-o", usage]
    const [program, ...args] = [...wrapper, ...row.command({ pipeline: row.input.pipeline, file: row.file, folder })]

    const start = performance.now()
    const [code, signal] = await once(spawn(program, args, { cwd: folder, env, stdio }), "exit")
    const seconds = (performance.now() - start) / 1000

    if (code !== (row.exitCode ?? 0)) {
      const cause = await text(createReadStream(stderr, { end: 1000 }))
      throw new Error(signal ?? `exit ${code}`, { cause })
    }
    const output = row.output === undefined ? stdout : join(folder, row.output)
    return {
      seconds,
      megabytes: wrapper.length === 0 ? NaN : Number(readFileSync(usage, "utf8")) / 1024,
      hash: await digest(row.normalise ? [row.normalise(readFileSync(output))] : createReadStream(output))
    }
  } finally {
    for (const fd of stdio) if (fd !== "ignore") closeSync(fd)
    // At once, or the kernel would be writing these out during the next run.
    for (const path of [folder, stdout, stderr]) rmSync(path, { recursive: true })
  }
}

/** The hash that a row's output must have: a peer's on the same text, or else the first that there is. */
const expectedHash = (row, rows) => {
  if (row.silent) return digest([])
  const alike = rows.filter(
    (other) => !other.silent && other.samples.length > 0 && contentName(other.input) === contentName(row.input)
  )
  return (alike.find((other) => other.peer) ?? alike[0]).samples[0].hash
}

const summarise = async (row, rows) => {
  const { name, goals, samples, missing, failure } = row
  if (missing || failure) return { name, goals, missing, failure }
  const expected = await expectedHash(row, rows)
  if (samples.some(({ hash }) => hash !== expected)) return { name, goals, failure: "different output" }
  return {
    name,
    goals,
    ranOnce: row.slow,
    seconds: median(samples.map(({ seconds }) => seconds)),
    megabytes: median(samples.map(({ megabytes }) => megabytes))
  }
}

/** Gives each row's median `seconds` and `megabytes`, or else says that it is `missing` or gives its `failure`. */
export const measure = async (benchCase, { runs, scale, scratch }) => {
  const rows = []
  for (const row of benchCase.rows) {
    const input = { ...benchCase.input, ...row.input }
    rows.push({ ...row, input, file: await inputFile(input, scale), missing: row.installed?.() === false, samples: [] })
  }
  // Reading each input puts it in the page cache, so that the first contender does not pay for the disk.
  for (const file of new Set(rows.map((row) => row.file))) await digest(createReadStream(file))

  const rounds = runs * (benchCase.repeat ?? 1)
  for (let round = 0; round < rounds; round++) {
    for (const row of rows.filter(({ missing, failure, slow }) => !missing && !failure && !slow)) {
      try {
        row.samples.push(await runOnce(row, { scratch, skipMemory: benchCase.skipMemory }))
        row.slow = row.samples[0].seconds > SLOW_SECONDS
      } catch (error) {
        row.failure = error.code ?? error.message.split("\n")[0]
        console.error(`${row.name} failed: ${error.message}\n${error.cause ?? ""}`)
      }
    }
  }
  return { name: benchCase.name, rounds, rows: await Promise.all(rows.map((row) => summarise(row, rows))) }
}
