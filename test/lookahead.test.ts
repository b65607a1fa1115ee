// A keyed machine with large states is stepped one key at a time, in chunks that are large enough. Nothing may show it.
import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { gzipSync } from "node:zlib"
import * as Effect from "effect/Effect"
import * as Sink from "effect/Sink"
import * as Stream from "effect/Stream"
import { Field, Format, Machine, Pipeline, SortedSet } from "linemill"
import { describe, expect, it } from "vitest"
import { own, pairs, sprinkled, taken } from "./partitioned.ts"
import { folder, linemill, start, until } from "./support.ts"

const fields = { key: Field.text(), n: Field.int() }
const lines = Format.oneOf(
  Format.line("Add", "add", fields),
  Format.line("Repeat", "repeat", fields),
  Format.line("Clear", "clear", fields),
  Format.line("Throw", "throw", fields)
)

const WARM = 40_000
/** Distinct numbers for seven keys. The first `WARM` of them make the states large. */
const adds = (from: number, to: number, gap = ",") =>
  Array.from({ length: to - from }, (_, i) => `add${gap}k${((from + i) ** 2 % 13) + gap + (from + i)}\n`).join("")

const outcome = async (
  input: Format.Format<Format.Action<typeof lines>>,
  text: string,
  size: number,
  skip: boolean
) => {
  let [latest, wasReordered] = [-1, false]
  const machine = Machine.keyed(input, {
    key: "key",
    initial: SortedSet.empty<number>(),
    drop: (seen) => SortedSet.size(seen) === 0,
    on: {
      Add: (seen, { key, n }) => {
        if (SortedSet.has(seen, n)) return Machine.reject({ _tag: "Seen", n, among: SortedSet.size(seen) })
        wasReordered ||= n >= WARM && n < latest
        latest = n
        const after = SortedSet.add(seen, n)
        return n % 5 === 0 ? Machine.emit(after, `${key} ${SortedSet.size(after)}`) : Machine.next(after)
      },
      Repeat: (seen, { n }) => Machine.emitAll(seen, Array<string>(n).fill(`${SortedSet.size(seen)}`.padEnd(1 << 20))),
      Clear: (seen, { n }) => Machine.emitAll(SortedSet.empty<number>(), [...SortedSet.range(seen, { to: n })]),
      Throw: (_, { n }): never => {
        throw new Error(`thrown ${n}`)
      }
    },
    finish: (seen, key) => [`${key} ends with ${SortedSet.size(seen)}`]
  })
  const bytes = Buffer.from(text)
  const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, i) =>
    bytes.subarray(i * size, (i + 1) * size)
  )
  const seen = { outputs: [] as Array<string>, reports: [] as Array<string>, rejects: "" }
  const policy = {
    diagnostics: Sink.forEach((report: object) => Effect.sync(() => seen.reports.push(JSON.stringify(report)))),
    rejects: Sink.forEach((some: Uint8Array) => Effect.sync(() => (seen.rejects += Buffer.from(some).toString())))
  }
  const ending = await Stream.fromIterable(chunks).pipe(
    Pipeline.transform(Pipeline.make({ name: "sets", input, machine }), skip ? { skip: policy } : {}),
    Stream.runForEach((output) => Effect.sync(() => seen.outputs.push(String(output).trimEnd()))),
    Effect.as("done"),
    Effect.catchAll((error) => Effect.succeed(`${error._tag} at ${error.line}`)),
    Effect.catchAllDefect((defect) => Effect.succeed(String(defect))),
    Effect.runPromise
  )
  return { wasReordered, result: { ...seen, ending } }
}

const csv = Format.csv(lines, { tag: "type" })
const warm = `type,key,n\n${adds(0, WARM + 20_000)}`
const more = adds(WARM + 20_000, WARM + 40_000)
const oddities = ["add,k1,1", "nonsense", "", 'add,"two\r\nlines",7', "add,k4,x\r", "repeat,k3,0"]
const counted = Format.sequence(Format.counted(lines), Format.counted(lines))

describe("large chunks give the same result as small ones", () => {
  it.each([
    { name: "skipped lines", text: warm + sprinkled(more, 101, oddities), skip: true, ending: "done" },
    { name: "a dropped key", text: `${warm}clear,k1,40\n${more}`, ending: "done" },
    {
      name: "the earliest rejection",
      text: `${warm}add,k9,3\nadd,k0,0\nadd,k1,1\n${more}`,
      ending: "Rejected at 60002"
    },
    { name: "a malformed line", text: `${warm}nonsense\nadd,k0,0\n${more}`, ending: "UnknownAction at 60002" },
    { name: "the earliest throw", text: `${warm}throw,new,1\nthrow,k0,2\n${more}`, skip: true, ending: "thrown 1" },
    { name: "few large outputs", text: `${warm}repeat,k1,3\n${more}`, ending: "done" },
    { name: "more outputs than can wait", text: `${warm}repeat,k1,50\n${more}`, ending: "done" },
    { name: "a quote that stays open", text: `${warm}add,"k1,1\n${adds(60_000, 60_100)}`, skip: true, ending: "done" },
    {
      name: "counted sections",
      input: counted,
      text: `60000\n${adds(0, 60_000, " ")}30000\n${adds(60_000, 90_002, " ")}`,
      skip: true,
      ending: "done"
    }
  ])("with $name", async ({ ending, input = csv, skip = false, text }) => {
    const inTurn = await outcome(input, text, 20_000, skip)
    const byKey = await outcome(input, text, 150_001, skip)
    expect([inTurn.wasReordered, byKey.wasReordered]).toEqual([false, true])
    expect(inTurn.result.ending).toContain(ending)
    expect(byKey.result).toEqual(inTurn.result)
  })
})

describe("the command, on a file of deep order books", () => {
  const orders = (from: number, to: number) =>
    Array.from({ length: to - from }, (_, index) => {
      const i = from + index
      const [side, price] = i % 10 === 9 ? ["buy", 100] : ["sell", 1 + (i % 97)]
      return `limit,S${i % 7},o${i},${side},${price},${1 + (i % 3)}\n`
    }).join("")
  // By the file's third megabyte the books are large.
  const [head, tail] = [`type,symbol,id,side,price,quantity\n${orders(0, 110_000)}`, orders(110_000, 120_000)]
  const bad = "cancel,S1,none,,,\n"
  /** A small heap has no room for working ahead. */
  const inTurn = { ...process.env, NODE_OPTIONS: "--max-old-space-size=128" }
  const run = (cwd: string, args: Array<string>, input = "", env = process.env) => {
    const flags = ["--on-error", "skip", "--rejects", "rejects", "--stats", "--error-format", "json"]
    const { code, stderr, stdout } = linemill(["run", "order-book", ...args, ...flags], { cwd, input, env })
    const reports = stderr.replace(/"seconds".*/, "").replaceAll(/<stdin>|a\.gz/g, "a")
    return { code, stdout, reports, rejects: taken(join(cwd, "rejects")) }
  }

  it("gives what a run in line order gives, from a file or a pipe, with one job or two", () => {
    const text = head + sprinkled(tail, 500, [bad, "nonsense"])
    const cwd = folder({ a: text, "a.gz": gzipSync(text) })
    const expected = run(cwd, ["a"], "", inTurn)
    expect(expected.code).toBe(3)
    expect(run(cwd, ["a"])).toEqual(expected)
    expect(run(cwd, ["a.gz"])).toEqual(expected)
    expect(run(cwd, [], text)).toEqual(expected)
    expect(run(cwd, ["a", "--jobs", "2"])).toEqual(expected)
  })

  it("does not wait for a large block from a pipe that has paused", async () => {
    const { child, seen } = start(["run", "order-book"])
    child.stdin.write(`${head}limit,S1,last,buy,100,1\n`)
    await until(() => seen.stdout.includes("S1,last,"))
    expect(child.exitCode).toBeNull()
  })

  it("gives the lines of a cut-off .gz file before it fails", () => {
    const cwd = folder({ "a.gz": gzipSync(head + tail).subarray(0, -4) })
    const { stdout } = linemill(["run", "order-book"], { input: head + tail, env: inTurn })
    expect(linemill(["run", "order-book", "a.gz"], { cwd })).toMatchObject({ code: 4, stdout })
  })

  it.each([bad, "nonsense\n"])("saves the state of the line that it stops at: %j", (line) => {
    const cwd = folder({ a: head + line + tail })
    const args = ["run", "order-book", "a", "-o", "out", "--checkpoint", "saved"]
    expect(linemill(args, { cwd }).code).toBe(1)
    writeFileSync(join(cwd, "a"), head + tail)
    expect(linemill(args, { cwd }).code).toBe(0)
    expect(readFileSync(join(cwd, "out"), "utf8")).toBe(
      linemill(["run", "order-book", "a"], { cwd, env: inTurn }).stdout
    )
  })
})

describe("the command, with large states", () => {
  const sets = (handler: string) =>
    own(`on: { Add: (seen, { key, n }) => n >= 0 ? Machine.next(SortedSet.add(seen, n)) : ${handler} }`).replace(
      "initial: 0",
      "initial: SortedSet.empty()"
    )
  const large = pairs(250_000, (i) => `k${i % 4}`)

  it("prints each value of a generator before drawing the next", () => {
    const refilled = "Machine.emitAll(seen, (function* () { for (const row = [0]; row[0] < 3; row[0]++) yield row })())"
    const cwd = folder({ "mine.ts": sets(refilled), a: `${large}k1 -1\n` })
    expect(linemill(["run", "./mine.ts", "a"], { cwd }).stdout).toBe("[0]\n[1]\n[2]\n")
  })

  it("holds back no more nested outputs than a small heap has room for", () => {
    const cwd = folder({
      "mine.ts": sets("Machine.emit(seen, { key, book: { ids: Array(60_000).fill(0) } })"),
      a: large + "k1 -1\n".repeat(600)
    })
    const env = { ...process.env, NODE_OPTIONS: "--max-old-space-size=256" }
    expect(linemill(["check", "./mine.ts", "a"], { cwd, env })).toMatchObject({ code: 0, stderr: "" })
  })

  it("gives the first outputs of a block of slow steps without waiting for them all", async () => {
    const slow =
      "(Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2), Machine.emit(seen, key.padEnd(4000)))"
    const cwd = folder({ "mine.ts": sets(slow), a: large + "k1 -1\n".repeat(100_000) })
    const { child, exited, seen } = start(["run", "./mine.ts", "a"], cwd)
    await until(() => seen.stdout !== "")
    child.kill("SIGTERM")
    expect(await exited).toBe(143)
  })
})
