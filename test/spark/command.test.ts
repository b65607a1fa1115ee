// The command and its Node tasks, with a stand-in for Spark. cluster.spark.ts runs the real one.
import { chmodSync, existsSync, readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import * as fc from "effect/FastCheck"
import { describe, expect, it } from "vitest"
import { compareNatural } from "../../src/internal/collections/natural.ts"
import { sortKey } from "../../src/internal/run/spark/sortKey.ts"
import { cases, filesOf, own, pairs } from "../partitioned.ts"
import { folder, linemill, shell } from "../support.ts"
import { sameAsOneProcess } from "./compare.ts"

const standIn = { SPARK_HOME: join(import.meta.dirname, "standIn") }

describe("spark gives the output, reports, rejects and exit code of one process", () => {
  it.each(cases)("for $name", async (one) => {
    expect(await sameAsOneProcess(folder(filesOf(one)), one.args, [], standIn)).toBe(one.code)
  })

  it("for an input of several segments", async () => {
    const mine = own(`on: { Add: (sum, { n }) => Machine.emit(sum + n, sum) }, finish: (sum) => [sum]`)
    const cwd = folder({ "mine.ts": mine, a: `${"\n".repeat(2 ** 20 - 50)}${pairs(100)}` })
    expect(await sameAsOneProcess(cwd, ["./mine.ts", "a"], [], standIn)).toBe(0)
    expect(readdirSync(join(cwd, "out"))).toHaveLength(4)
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
    expect(linemill(job, options).code).toBe(4)
    expect(existsSync(join(options.cwd, "out"))).toBe(false)
  })

  it("stops Spark on a signal, and leaves nothing", () => {
    const options = withScript(`trap 'touch stopped; exit' TERM; kill -INT $PPID; while sleep 0.05; do :; done`)
    expect(shell(`linemill ${job.join(" ")}`, options).code).toBe(130)
    expect(readdirSync(options.cwd)).toEqual(["a", "home", "logs", "stopped"])
  })
})

it("sort keys order as their keys do", () => {
  const number = fc.oneof(fc.double({ noNaN: true }), fc.integer({ min: -2, max: 2 }))
  const text = fc.string({ unit: fc.constantFrom("\0", "\x01", "a", "é", "\uffee", "😀"), maxLength: 3 })
  const tuple = fc.array(fc.tuple(text, fc.array(number, { maxLength: 2 })), { maxLength: 2 })
  const optional = fc.oneof(fc.boolean(), fc.constantFrom(undefined, null))
  for (const key of [number, text, fc.bigInt(), fc.bigInt(-120n, 120n), tuple, optional, fc.array(optional)] as Array<
    fc.Arbitrary<any>
  >) {
    const agree = (a: any, b: any) => Buffer.compare(sortKey(a), sortKey(b)) === compareNatural(a, b)
    fc.assert(fc.property(key, key, agree), { numRuns: 1000 })
  }
})
