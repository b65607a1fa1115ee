// Real Spark, with two executors. It needs SPARK_HOME: see docs/scaling.md.
import { readdirSync } from "node:fs"
import { expect, it } from "vitest"
import { faults, sprinkled, workload } from "../partitioned.ts"
import { folder } from "../support.ts"
import { sameAsOneProcess, spark } from "./compare.ts"
import cluster from "./localCluster.json" with { type: "json" }

/** A bundled pipeline whose Node process is killed once, midway through a partition's records. */
const killedOnce = (name: string) => `
import { writeFileSync } from "node:fs"
import { Machine, Pipeline } from "linemill"
import pipeline from "linemill/pipelines/${name}"

let steps = 0
const survives = () => {
  if (++steps !== 20_000 || !process.argv.includes("step")) return true
  try {
    writeFileSync(import.meta.dirname + "/killed", "", { flag: "wx" })
  } catch {
    return true
  }
  process.kill(process.pid, "SIGKILL")
}
export default Pipeline.make({ ...pipeline, machine: Machine.filterActions(pipeline.machine, survives) })`

const orders = () => ({
  "a $(b) 'c'.csv": sprinkled(workload("order-book", 100_000), 997, faults),
  "d.csv": "symbol,type,id,side,price,quantity\nZ,limit,a,buy,1,1\nZ,limit,b,sell,1,1"
})
const stations = () => ({ "a.txt": workload("station-stats", 1_200_000) })
const skipping = ["--on-error", "skip", "--rejects", "rejects"]

it.each([
  { pipeline: "order-book", files: orders, flags: skipping, code: 3 },
  { pipeline: "station-stats", files: stations, flags: [], code: 0 }
])("$pipeline equals one process, though a Node task is killed", async ({ code, files, flags, pipeline }) => {
  const inputs = files()
  const cwd = folder({ ...inputs, "my pipeline.ts": killedOnce(pipeline) })
  const args = ["./my pipeline.ts", ...Object.keys(inputs), ...flags]
  expect(await sameAsOneProcess(cwd, args, cluster.options, cluster.env)).toBe(code)
  expect(readdirSync(cwd)).toContain("killed")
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
