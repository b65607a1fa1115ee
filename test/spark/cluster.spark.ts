// Real Spark, with two executors. It needs SPARK_HOME: see docs/spark.md.
import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { gzipSync } from "node:zlib"
import { expect, it } from "vitest"
import { random } from "../jobs/support.ts"
import { faults, sprinkled, workload } from "../partitioned.ts"
import { folder } from "../support.ts"
import { sameAsOneProcess, spark } from "./compare.ts"
import cluster from "./localCluster.json" with { type: "json" }

/** A bundled pipeline that notes each stage it is loaded in. One Node process is killed, midway through a task. */
const killedOnce = (name: string, stage: string) => `
import { writeFileSync } from "node:fs"
import { Machine, Pipeline } from "linemill"
import pipeline from "linemill/pipelines/${name}"

writeFileSync(import.meta.dirname + "/" + process.argv[2], "")
let steps = 0
const survives = () => {
  if (++steps !== 20_000 || process.argv[2] !== "${stage}") return true
  try {
    writeFileSync(import.meta.dirname + "/killed", "", { flag: "wx" })
  } catch {
    return true
  }
  process.kill(process.pid, "SIGKILL")
}
export default Pipeline.make({ ...pipeline, machine: Machine.filterActions(pipeline.machine, survives) })`

const skipping = ["--on-error", "skip", "--rejects", "rejects"]

it("equals one process, though a Node task is killed", async () => {
  const inputs = {
    "a $(b) 'c'.csv": sprinkled(workload("order-book", 100_000), 997, faults),
    "d.csv": "symbol,type,id,side,price,quantity\nZ,limit,a,buy,1,1\nZ,limit,b,sell,1,1"
  }
  const cwd = folder({ ...inputs, "my pipeline.ts": killedOnce("order-book", "step") })
  const args = ["./my pipeline.ts", ...Object.keys(inputs), ...skipping]
  expect(await sameAsOneProcess(cwd, args, cluster.options, cluster.env)).toBe(3)
  expect(readdirSync(cwd)).toContain("killed")
})

it("splits a large file, and combines its states", async () => {
  const stretch = `${workload("station-stats", 100_000)}not a reading\n`
  const a = stretch.repeat(Math.ceil((70 << 20) / stretch.length))
  // Had any record been sent to a step, its task would have been killed.
  const cwd = folder({ a, "mine.ts": killedOnce("station-stats", "step") })
  expect(await sameAsOneProcess(cwd, ["./mine.ts", "a", ...skipping], cluster.options, cluster.env)).toBe(3)
  expect(readdirSync(cwd)).toContain("split")
  expect(readdirSync(cwd)).not.toContain("killed")
})

const tickets = `
import { Field, Format, Machine, Pipeline, SortedMap } from "linemill"
const fields = { id: Field.int(), at: Field.int() }
const inputs = { opened: Format.csv(Format.line("Opened", fields)), closed: Format.jsonl(Format.line("Closed", fields)) }
const teams = { format: Format.csv(Format.line("Team", { digit: Field.int(), name: Field.text() })), key: "digit" }
export default Pipeline.make({
  name: "tickets",
  inputs,
  params: { limit: Field.int() },
  tables: { teams },
  order: { by: "at", lateness: 5 },
  machine: ({ limit, teams }) =>
    Machine.keyed(inputs, {
      key: "id",
      time: "at",
      initial: undefined,
      on: {
        Opened: (since, { at }) => (since === undefined ? Machine.next(at) : Machine.reject({ _tag: "Open" })),
        Closed: (since, { at, id }) => Machine.emit(undefined, [id, since === undefined ? "unknown" : at - since])
      },
      deadline: (since) => (since === undefined ? undefined : since + limit),
      onDeadline: (_, id) => Machine.emit(undefined, [id, "overdue", SortedMap.get(teams, id % 3).name]),
      drop: (since) => since === undefined,
      finish: (_, id) => [[id, "open"]]
    })
})`

it("merges named inputs by time, with deadlines, a parameter and a table", async () => {
  const { below } = random(1)
  const rows = (print: (id: number, at: number) => string) =>
    Array.from({ length: 30_000 }, (_, i) => `${print(below(500), i - below(below(300) ? 5 : 50))}\n`).join("")
  const [a, b] = [1, 2].map(() => `id,at\n${rows((id, at) => `${id},${at}`)}`)
  const cwd = folder({
    "mine.ts": tickets,
    "opened/a.csv": a!,
    "opened/b.csv.gz": gzipSync(b!),
    "closed.jsonl": rows((id, at) => JSON.stringify({ id, at })),
    "teams.csv": "digit,name\n0,red\n1,green\n2,blue\n"
  })
  const inputs = ["opened=opened", "closed=closed.jsonl", "teams=teams.csv"].flatMap((own) => ["--input", own])
  const args = ["./mine.ts", ...inputs, "--param", "limit=40", "--on-error", "skip", "--rejects", "opened=rejects"]
  const options = [...cluster.options, "--conf", "spark.default.parallelism=3"]
  expect(await sameAsOneProcess(cwd, args, options, cluster.env)).toBe(3)
  expect(readFileSync(join(cwd, "out", readdirSync(join(cwd, "out")).sort().at(-1)!), "utf8")).toContain("overdue")
})

it("stops at the earliest bad line, and writes no folder", async () => {
  const cwd = folder({ a: sprinkled(workload("order-book", 100_000), 5000, ["cancel,A,x,,,\ncancel,B,x,,,\n?"]) })
  const options = [...cluster.options, "--conf", "spark.default.parallelism=3"]
  expect(await sameAsOneProcess(cwd, ["order-book", "a"], options, cluster.env)).toBe(1)
})

it("says when the executors have no Node", async () => {
  const cwd = folder({ a: "x;1\n" })
  const env = { ...cluster.env, LINEMILL_NODE: "/no/node", TMPDIR: cwd }
  const args = ["station-stats", "a", "-o", "out", "--", ...cluster.options, "--master", "local"]
  const { code, stderr } = await spark(args, cwd, env)
  expect(stderr).toContain("an executor has no Node")
  expect(code).toBe(4)
  expect(readdirSync(cwd)).not.toContain("out")
})
