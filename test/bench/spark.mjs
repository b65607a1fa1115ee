// Measures `linemill spark` on a local cluster beside `linemill run`. Linux only: it reads /proc.
// Usage: spark.mjs [scale], with Spark set up as for `npm run test:spark`.
import { spawn } from "node:child_process"
import { createHash } from "node:crypto"
import { once } from "node:events"
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs"
import { loadavg, tmpdir } from "node:os"
import { join } from "node:path"
import { inputFile } from "./inputs.mjs"
import { env } from "./measure.mjs"

const scale = Number(process.argv[2] ?? 1)
const bin = join(import.meta.dirname, "../../dist/linemill.cjs")
const cluster = JSON.parse(readFileSync(join(import.meta.dirname, "../spark/localCluster.json"), "utf8"))
const STAGES = ["survey", "scan", "step", "merge"]

/** A process and its descendants, each with its CPU seconds so far and its resident megabytes. */
function* family(pid) {
  try {
    const read = (file) => readFileSync(`/proc/${pid}/${file}`, "utf8")
    const fields = read("stat").split(") ").at(-1).split(" ")
    const args = read("cmdline").split("\0")
    const role = args[1]?.endsWith("task.mjs") ? args[2] : "rest"
    // A process that has ended keeps its times for a moment, but no longer has arguments.
    if (args.length > 1) {
      const megabytes = Number(/VmRSS:\s+(\d+)/.exec(read("status"))?.[1] ?? 0) / 1024
      yield { pid, role, cpu: (Number(fields[11]) + Number(fields[12])) / 100, megabytes }
    }
    const children = readdirSync(`/proc/${pid}/task`).flatMap((thread) => read(`task/${thread}/children`).split(" "))
    for (const child of children.filter(Boolean)) yield* family(child)
  } catch (error) {
    if (!["ENOENT", "ESRCH"].includes(error.code)) throw error
  }
}

const sum = (items, name) => items.reduce((total, item) => total + item[name], 0)

const hashOf = (path) => {
  const parts = statSync(path).isDirectory() ? readdirSync(path).sort() : [""]
  return parts.reduce((hash, part) => hash.update(readFileSync(join(path, part))), createHash("sha1")).digest("hex")
}

const measure = async (args, after = []) => {
  const folder = mkdtempSync(join(tmpdir(), "linemill-bench-"))
  const out = join(folder, "out")
  const latest = new Map()
  let [peak, peakTask] = [0, 0]
  const start = performance.now()
  const child = spawn(process.execPath, [bin, ...args, "-o", out, ...after], {
    env: { ...env, ...cluster.env },
    stdio: "inherit"
  })
  const sampler = setInterval(() => {
    const now = [...family(child.pid)]
    for (const one of now) latest.set(one.pid, one)
    peak = Math.max(peak, sum(now, "megabytes"))
    peakTask = Math.max(peakTask, ...now.filter(({ role }) => role !== "rest").map(({ megabytes }) => megabytes))
  }, 50)
  try {
    const [code] = await once(child, "exit")
    if (code !== 0) throw new Error(`linemill ${args.join(" ")} exited with ${code}`)
    const seconds = (performance.now() - start) / 1000
    const all = [...latest.values()]
    const stages = STAGES.map((stage) =>
      sum(
        all.filter(({ role }) => role === stage),
        "cpu"
      )
    )
    return { seconds, cpu: sum(all, "cpu"), stages, peak, peakTask, hash: hashOf(out) }
  } finally {
    clearInterval(sampler)
    rmSync(folder, { recursive: true })
  }
}

const print = (...cells) => console.log(`| ${cells.join(" | ")} |`)
const columns = [
  "pipeline",
  "lines",
  "run by",
  "seconds",
  "CPU s",
  "lines per CPU s",
  STAGES.join(" / "),
  "MB",
  "task MB"
]
print(...columns)
print(...columns.map(() => "---"))

for (const [pipeline, lines] of [
  ["order-book", 1000],
  ["order-book", 1e7 * scale],
  ["station-stats", 4e7 * scale],
  ["latency", 1e7 * scale]
]) {
  const file = await inputFile({ workload: pipeline, lines }, 1)
  const results = {
    "one job": await measure(["run", pipeline, file]),
    "`--jobs 2`": await measure(["run", pipeline, file, "--jobs", "2"]),
    Spark: await measure(["spark", pipeline, file], ["--", ...cluster.options])
  }
  for (const [name, { cpu, hash, peak, peakTask, seconds, stages }] of Object.entries(results)) {
    if (hash !== results["one job"].hash) throw new Error(`${name} gave different output for ${pipeline}`)
    const tasks = name === "Spark" ? [stages.map((own) => own.toFixed(1)).join(" / "), peakTask.toFixed()] : ["", ""]
    const rate = Math.round(lines / cpu)
    print(pipeline, lines, name, seconds.toFixed(1), cpu.toFixed(1), rate, tasks[0], peak.toFixed(), tasks[1])
  }
}
console.log(`\nLoad average over the last five minutes: ${loadavg()[1].toFixed(1)}`)
