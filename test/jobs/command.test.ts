import { appendFileSync, existsSync, readFileSync, readdirSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { cases, faults, filesOf, own, pairs, sprinkled, taken, workload } from "../partitioned.ts"
import { folder, jsonLines, linemill, shell, start, until } from "../support.ts"

const outcome = (args: Array<string>, cwd: string, input?: string) => {
  const { code, stderr, stdout } = linemill([...args, "--stats"], { cwd, ...(input === undefined ? {} : { input }) })
  const counts = stderr.replace(/time +[\d.]+ s\npeak memory.*\nthroughput.*|"seconds".*/, "")
  return { code, stdout, stderr: counts, rejects: taken(join(cwd, "rejects")) }
}

describe("--jobs gives the output, reports, rejects, counts and exit code of one job", () => {
  // The rest are formats and faults that the tests in process cover.
  const crossing = cases.filter(({ name }) =>
    /^(skipped|UTF-16|lines that|the earliest|a cut-off|counted|lazy|a throw|a file)/.test(name)
  )

  it.each(crossing.map((one, index) => ({ ...one, jobs: [2, 3, 2, 5][index % 4] })))("for $name", (one) => {
    const cwd = folder(filesOf(one))
    const expected = outcome(["run", ...one.args], cwd)
    expect(expected.code).toBe(one.code)
    expect(outcome(["run", ...one.args, "--jobs", `${one.jobs}`], cwd)).toEqual(expected)
  })

  it("for deadlines", () => {
    const cwd = folder({ a: workload("visits", 20_000) })
    expect(outcome(["run", "visits", "a", "--jobs", "3"], cwd)).toEqual(outcome(["run", "visits", "a"], cwd))
  })

  it.each([
    ["never emits", "Machine.next(sum + n)", "folds in a worker"],
    [
      "emits for a state that no range reaches",
      "sum === 8999 ? Machine.emit(sum + n, key) : Machine.next(sum + n)",
      undefined
    ]
  ])("for a combine whose handler %s", (_, step, sign) => {
    const mine = `import { existsSync, writeFileSync } from "node:fs"
      import { Field, Format, Machine, Pipeline } from "linemill"
      import { isMainThread } from "node:worker_threads"
      const input = Format.line("Add", { key: Field.word(), n: Field.int() })
      // The main thread would be done before a worker had started.
      const pause = (sum) => sum !== 0 || (isMainThread ? wait() : writeFileSync("sign", "folds in a worker"))
      const wait = () => { while (performance.now() < Number(process.env.WAITS) && !existsSync("sign")); }
      const on = { Add: (sum, { key, n }) => (pause(sum), ${step}) }
      const machine = Machine.make(input, { initial: 0, on, combine: (a, b) => a + b, finish: (sum) => [sum] })
      export default Pipeline.make({ name: "mine", input, machine })`
    const cwd = folder({ "mine.ts": mine, a: sprinkled(`${"k".repeat(1000)} 1\n`.repeat(9500), 1000, ["bad"]) })
    const args = ["run", "./mine.ts", "a", "--on-error", "skip"]
    const env = { ...process.env, WAITS: sign ? "Infinity" : "1500" }
    expect(linemill([...args, "--jobs", "2"], { cwd, env })).toEqual(linemill(args, { cwd }))
    expect(taken(join(cwd, "sign"))).toBe(sign)
  })

  it("when a followed run is killed, stopped and resumed with other numbers of jobs", async () => {
    const lines = workload("order-book", 9000).split(/(?<=\n)/)
    const cwd = folder({ whole: lines.join(""), in: "" })
    const args = ["run", "order-book", "in", "-o", "out", "--checkpoint", "saved", "--checkpoint-every", "0"]
    const size = () => (existsSync(join(cwd, "out")) ? readFileSync(join(cwd, "out")).length : 0)
    for (const [jobs, signal] of [
      ["2", "SIGKILL"],
      ["3", "SIGTERM"]
    ] as const) {
      const before = size()
      const { child, exited } = start([...args, "--follow", "--jobs", jobs], cwd)
      appendFileSync(join(cwd, "in"), lines.splice(0, 4000).join(""))
      await until(() => size() > before)
      child.kill(signal)
      await exited
    }
    appendFileSync(join(cwd, "in"), lines.join(""))
    expect(linemill(args, { cwd }).code).toBe(0)
    expect(readFileSync(join(cwd, "out"), "utf8")).toBe(linemill(["run", "order-book", "whole"], { cwd }).stdout)
  })

  it("for check, on stdin", () => {
    const [cwd, input] = [folder(), sprinkled(workload("order-book", 5000), 3, faults)]
    const expected = outcome(["check", "order-book"], cwd, input)
    expect(expected.code).toBe(1)
    expect(outcome(["check", "order-book", "--jobs", "4"], cwd, input)).toEqual(expected)
  })
})

describe("--jobs", () => {
  const endless = own(`on: { Add: (sum, { key, n }) => Machine.emitAll(sum, times(key, n || Infinity)) }`)

  it("refuses a pipeline that is not keyed, unless one job is asked for", () => {
    expect(linemill(["run", "sushi", "--jobs", "2"], { input: "0\n" })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("--jobs needs a keyed pipeline, and sushi is not")
    })
    expect(linemill(["run", "sushi", "--jobs", "1"], { input: "1\n1 toro\n" }).stdout).toBe("-1\n")
    expect(linemill(["run", "order-book", "--jobs", "0"]).code).toBe(2)
  })

  it("keeps no long key that the machine has dropped", () => {
    const cwd = folder({
      "mine.ts": own("on: { Add: Machine.next }, drop: () => true"),
      a: pairs(3000, (i) => "k".repeat(40_000) + i)
    })
    const env = { ...process.env, NODE_OPTIONS: "--max-old-space-size=96" }
    expect(linemill(["run", "./mine.ts", "a", "--jobs", "2"], { cwd, env })).toMatchObject({ code: 0, stderr: "" })
  })

  it("answers each line of a pipe as it comes, and ends on a signal", async () => {
    const { child, exited, seen } = start(["run", "./mine.ts", "--jobs", "2"], folder({ "mine.ts": endless }))
    for (const key of ["a", "b", "c"]) {
      child.stdin.write(`${key} 1\n`)
      await until(() => seen.stdout.endsWith(`${key} 0\n`))
    }
    child.kill("SIGINT")
    expect(await exited).toBe(130)
  })

  it("holds back endless outputs and endless input, and ends quietly when the reader leaves", () => {
    const script = `(echo "a 0"; yes "b 0") | linemill run ./mine.ts --jobs 2 --stats --error-format json |
      (head -c 30000000 | tail -c 100; sleep 1); exit \${PIPESTATUS[1]}`
    const { code, stderr, stdout } = shell(script, { cwd: folder({ "mine.ts": endless }) })
    expect(code).toBe(0)
    expect(stdout).toMatch(/\na \d+\n/)
    expect(jsonLines(stderr)[0].peakMemoryBytes).toBeLessThan(400 << 20)
  })

  it("fails when a worker dies, and leaves the output as it was", () => {
    const mine = `import { isMainThread } from "node:worker_threads"
      ${own(`on: { Add: (sum, { n }) => n > 50 && !isMainThread ? process.exit(0) : Machine.emit(sum, n) }`)}`
    const cwd = folder({ "mine.ts": mine, a: pairs(100), out: "old" })
    expect(linemill(["run", "./mine.ts", "a", "-o", "out", "--jobs", "2"], { cwd })).toMatchObject({
      code: 70,
      stderr: "error: a worker thread died: it exited with code 0\n"
    })
    expect(readFileSync(join(cwd, "out"), "utf8")).toBe("old")
    expect(readdirSync(cwd)).toHaveLength(3)
  })

  it("says when a worker's state outgrows memory", () => {
    const mine = own(`on: { Add: (list) => Machine.next([list, new Array(100).fill(0)]) }`)
    const { code, stderr } = shell(`yes "a 1" | linemill run ./mine.ts --jobs 2`, {
      cwd: folder({ "mine.ts": mine }),
      env: { NODE_OPTIONS: "--max-old-space-size=100" }
    })
    expect(code).toBe(4)
    expect(stderr).toContain("--max-old-space-size")
  })
})
