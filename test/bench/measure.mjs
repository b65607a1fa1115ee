// Times whole processes, in turns so that a busy spell falls on all alike, and checks that their outputs agree.
import { spawn, spawnSync } from "node:child_process"
import { createHash } from "node:crypto"
import { once } from "node:events"
import { closeSync, createReadStream, mkdirSync, openSync, readFileSync, rmSync } from "node:fs"
import { join } from "node:path"
import { text } from "node:stream/consumers"
import { finished } from "node:stream/promises"
import { filesIn, inputFile } from "./inputs.mjs"

export const gnuTime = ["time", "gtime"].find((program) =>
  /GNU/.test(spawnSync(program, ["--version"], { encoding: "utf8" }).stdout ?? "")
)

// Either variable would add to every start-up of Node, and to no other program's.
export const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined, NODE_OPTIONS: undefined }

async function* chunksOf(path) {
  for (const file of filesIn(path)) yield* createReadStream(file, { highWaterMark: 1 << 20 })
}

const digest = async (path) => {
  const hash = createHash("sha1")
  for await (const chunk of chunksOf(path)) hash.update(chunk)
  return hash.digest("hex")
}

/** The count of lines and the sum of their hashes (FNV-1a, stirred), which no order of the lines changes. */
const digestLines = async (path) => {
  const state = Int32Array.of(0, 0, 1)
  const take = (chunk) => {
    let [lines, sum, hash] = state
    for (let i = 0; i < chunk.length; i++) {
      hash = Math.imul(hash ^ chunk[i], 0x01000193)
      if (chunk[i] !== 10) continue
      lines++
      sum = (sum + Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d)) | 0
      hash = 1
    }
    state.set([lines, sum, hash])
  }
  for await (const chunk of chunksOf(path)) take(chunk)
  return state.join()
}

const median = (values) => {
  const sorted = values.toSorted((a, b) => a - b)
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2
}

/** The resident memory that no file backs, of the process that GNU time runs. Only Linux says, and only while it lives. */
const anonymousMegabytesOf = (wrapper) => {
  try {
    const pid = readFileSync(`/proc/${wrapper}/task/${wrapper}/children`, "utf8").trim()
    return Number(/RssAnon:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024
  } catch {
    return 0
  }
}

const runOnce = async (run, { anyOrder, brief, scratch }) => {
  const [folder, stdout, stderr, usage] = ["cwd", "stdout", "stderr", "usage"].map((name) => join(scratch, name))
  mkdirSync(folder)
  const stdio = [run.stdin ? openSync(run.file) : "ignore", openSync(stdout, "w"), openSync(stderr, "w")]
  try {
    const wrapper = gnuTime === undefined || brief ? [] : [gnuTime, "--quiet", "-f", "%M %U %S", "-o", usage]
    const [program, ...args] = [...wrapper, ...run.command({ ...run.input, file: run.file, folder })]

    const start = performance.now()
    const child = spawn(program, args, { cwd: folder, env, stdio })
    let anonymous = 0
    const sampler = setInterval(() => (anonymous = Math.max(anonymous, anonymousMegabytesOf(child.pid))), 25)
    const [code, signal] = await once(child, "exit").finally(() => clearInterval(sampler))
    const seconds = (performance.now() - start) / 1000

    if (code !== (run.exitCode ?? 0)) {
      const cause = await text(createReadStream(stderr, { end: 3000 }))
      throw new Error(signal ?? `exit ${code}`, { cause })
    }
    const [kilobytes, user, system] = wrapper.length === 0 ? [] : readFileSync(usage, "utf8").split(" ").map(Number)
    return {
      seconds,
      processorSeconds: user + system,
      megabytes: kilobytes / 1024,
      anonymousMegabytes: anonymous || NaN,
      hash: run.apart || (await (anyOrder ? digestLines : digest)(run.output ? join(folder, run.output) : stdout))
    }
  } finally {
    for (const fd of stdio) if (fd !== "ignore") closeSync(fd)
    // At once, or the kernel would be writing these out during the next run.
    for (const path of [folder, stdout, stderr]) rmSync(path, { recursive: true })
  }
}

const QUANTITIES = ["seconds", "processorSeconds", "megabytes", "anonymousMegabytes"]

const summarise = (run, runs) => {
  const { input, problem, samples } = run
  if (problem) return { problem }
  // Inputs of one workload and length hold the same records, whatever their syntax, files or compression.
  const alike = runs.filter((other) => !other.apart && other.samples.length > 0 && other.input.lines === input.lines)
  const { hash } = (alike.find(({ peer }) => peer) ?? alike[0] ?? run).samples[0]
  if (!run.apart && samples.some((sample) => sample.hash !== hash)) return { problem: "**failed: different output**" }
  return Object.fromEntries(QUANTITIES.map((name) => [name, median(samples.map((sample) => sample[name]))]))
}

/** The runs that a case's rows compare, each once. */
export const runsOf = ({ input, rows }, { long, peers }) =>
  [...new Set(rows.flatMap(({ other, ours }) => (other ? [ours, other] : [ours])))].map((contender) => {
    const own = { ...input, ...contender.input }
    const isSkipped = (own.long && !long) || (contender.peer && !peers.test(contender.name))
    const problem = isSkipped ? "not run" : contender.installed?.() === false ? "not installed" : undefined
    return { ...contender, contender, input: own, problem, samples: [] }
  })

/** Gives the case's rows, each with the medians of `ours` and `other`, or else with their `problem`. */
export const measure = async (benchCase, options) => {
  const { keep, patience, scale, scratch } = options
  const runs = runsOf(benchCase, options)
  const wanted = () => runs.filter(({ problem }) => !problem)
  for (const run of wanted()) run.file = await inputFile(run.input, scale, keep)
  // Reading each input puts it in the page cache, so that the first contender does not pay for the disk.
  for (const file of new Set(wanted().flatMap((run) => filesIn(run.file)))) {
    await finished(createReadStream(file, { highWaterMark: 1 << 22 }).resume())
  }

  // Brief runs are noisy, so there are ten times as many. Two more come first, to fill the command's cache of code.
  const [first, last] = benchCase.brief ? [-2, options.runs * 10] : [0, options.runs]
  for (let round = first; round < last; round++) {
    for (const run of wanted()) {
      if (run.samples.reduce((sum, { seconds }) => sum + seconds, 0) > patience) continue
      try {
        const sample = await runOnce(run, { ...benchCase, scratch })
        if (round >= 0) run.samples.push(sample)
      } catch (error) {
        run.problem = `**failed: ${error.code ?? error.message.split("\n")[0]}**`
        console.error(`${run.name} failed: ${error.message}\n${error.cause ?? ""}`)
      }
    }
  }
  const results = new Map(runs.map((run) => [run.contender, { name: run.name, ...summarise(run, runs) }]))
  return benchCase.rows.map(({ goal, label, other, ours }) => ({
    work: [benchCase.name, label].filter(Boolean).join(", "),
    goal,
    ours: results.get(ours),
    other: results.get(other)
  }))
}
