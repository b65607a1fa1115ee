// The command and its Node tasks, with a stand-in for Spark. cluster.spark.ts runs the real one.
import { chmodSync, existsSync, readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { cases, filesOf, own, pairs } from "../partitioned.ts"
import { folder, linemill, root, shell } from "../support.ts"
import { sameAsOneProcess } from "./compare.ts"

const standIn = { SPARK_HOME: join(import.meta.dirname, "standIn") }

describe("spark gives the output, reports, rejects and exit code of one process", () => {
  // Each starts several processes, so stages.test.ts has all that does not depend on the command or the bundle.
  it.each(cases.filter(({ name }) => /^(final outputs|UTF-16|a throw in the middle|a file that imports)/.test(name)))(
    "for $name",
    async (one) => {
      expect(await sameAsOneProcess(folder(filesOf(one)), one.args, [], standIn)).toBe(one.code)
    }
  )

  it("for named inputs in order, with deadlines, a parameter and late records", async () => {
    const fixture = (name: string) => join(root, "fixtures/reconcile", name)
    const inputs = ["ledger=untidy.csv", "ledger=ledger.csv", "processor=processor.jsonl"]
    const args = inputs.flatMap((input) => ["--input", input.replace(/(?<==).*/, fixture)])
    const flags = ["--param", "hours=1", "--on-error", "skip", "--rejects", "ledger=rejects"]
    expect(await sameAsOneProcess(folder(), ["reconcile", ...args, ...flags], [], standIn)).toBe(3)
  })

  it("for states that move to disk", async () => {
    // Without the disk, a run that is given `--memory` stops.
    const mine = own(`on: { Add: (sum, { n }) => Machine.emit(sum + n, sum) }, finish: (sum) => [sum]`)
    const cwd = folder({ "mine.ts": mine, a: pairs(6000, (i) => `k${i % 2500}`) })
    expect(await sameAsOneProcess(cwd, ["./mine.ts", "a", "--memory", "16K"], [], standIn)).toBe(0)
  })
})

describe("spark", () => {
  /** A folder with an input, and a spark-submit that runs this script. */
  const withScript = (script: string) => {
    const cwd = folder({ a: "x;1\n", "home/bin/spark-submit": `#!/bin/bash\n${script}\n`, "logs/.keep": "" })
    chmodSync(join(cwd, "home/bin/spark-submit"), 0o755)
    return { cwd, env: { ...process.env, SPARK_HOME: join(cwd, "home"), TMPDIR: join(cwd, "logs") } }
  }
  const job = ["spark", "station-stats", "a", "-o", "out"]

  it.each([
    [["sushi", "a", "-o", "out"], 2, "spark needs a keyed pipeline"],
    [["visits", "a", "-o", "out"], 2, "has a clock but whose pipeline has no order"],
    [["reconcile", "--input", "ledger=a", "-o", "out"], 2, "processor"],
    [["latency", "a", "--param", "seconds=0", "-o", "out"], 2, "the parameter seconds"],
    [["station-stats", "a"], 2, "--output"],
    [["station-stats", "a", "-o", "home"], 2, "home already exists"],
    [["station-stats", "-", "-o", "out"], 2, "regular files only"],
    [["station-stats", "s3a://bucket/a", "-o", "out"], 2, "is a URL"],
    [["station-stats", "-o", "out", "--", "--verbose"], 2, "needs an input file"],
    [["station-stats", "a", "-o", "out", "--jobs", "2"], 2, "--jobs"],
    [["station-stats", "a", "-o", "out", "--rejects", "r"], 2, "--rejects needs --on-error skip"],
    [["station-stats", "a", "-o", "out", "--on-error", "skip", "--rejects", "./out"], 2, "name of the output folder"],
    [["station-stats", "b", "-o", "out"], 4, "b: no such file"],
    [["station-stats", "a", "-o", "no/out"], 4, "no/out: no such file"]
  ])("refuses %j before it submits anything", (args, code, message) => {
    const options = withScript("touch submitted")
    expect(linemill(["spark", ...args], options)).toMatchObject({ code, stderr: expect.stringContaining(message) })
    expect(readdirSync(options.cwd)).toEqual(["a", "home", "logs"])
  })

  it("says how to install a missing spark-submit", () => {
    const cwd = folder({ a: "" })
    const { code, stderr } = linemill(job, { cwd, env: { PATH: cwd } })
    expect(code).toBe(2)
    expect(stderr).toContain("pip install pyspark")
  })

  it("passes options on as they are, and keeps the log of a failure", () => {
    const options = withScript(`printf '[%s]' "$@"; printf '\\nSomeError: no room\\n\\tat somewhere\\n'; exit 9`)
    const { code, stderr } = linemill([...job, "--", "--conf", "a=$(b) c"], options)
    expect(code).toBe(4)
    expect(stderr).toContain("it failed (9): SomeError: no room")
    expect(readFileSync(/the log is (.*)\)/.exec(stderr)![1]!, "utf8")).toContain("[--conf][a=$(b) c]")
    expect(readdirSync(options.cwd)).toEqual(["a", "home", "logs"])
  })

  it("does not take an early return for a finished job", () => {
    const options = withScript("exit 0")
    expect(linemill(job, options)).toMatchObject({
      code: 4,
      stderr: expect.stringContaining("ended before the job did")
    })
    expect(existsSync(join(options.cwd, "out"))).toBe(false)
  })

  it("stops Spark on a signal, and leaves nothing", () => {
    const options = withScript(`trap 'touch stopped; exit' TERM; kill -INT $PPID; while sleep 0.05; do :; done`)
    expect(shell(`linemill ${job.join(" ")}`, options).code).toBe(130)
    expect(readdirSync(options.cwd)).toEqual(["a", "home", "logs", "stopped"])
  })
})
