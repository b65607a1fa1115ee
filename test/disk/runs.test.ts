// State on disk as users meet it: through the command, Streams and promises.
import { cpSync, readdirSync, readlinkSync, renameSync, statSync } from "node:fs"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { Effect, Fiber, Schema, Stream } from "effect"
import { Diagnostic, Field, Format, Machine, Pipeline, SortedMap, Window } from "linemill"
import { describe, expect, test } from "vitest"
import { read, saving, seeded, sizeOf } from "../checkpoint/support.ts"
import { folder, linemill, root, shell, start, until } from "../support.ts"

const lines = (count: number, keys: number) => {
  const random = seeded(count)
  return Array.from({ length: count }, (_, at) => `k${random(keys)} ${at}\n`).join("")
}

const own = (machine: string) => `
  import { Aggregate, Field, Format, Machine, Pipeline, Window } from "linemill"
  const input = Format.line("Seen", { id: Field.word(), at: Field.int() })
  export default Pipeline.make({ name: "own", input, machine: ${machine} })`

const keeping = (state: string) =>
  own(`Machine.keyed(input, {
    key: "id", initial: undefined, on: { Seen: (state, { at }) => Machine.next(${state}) }, finish: (_, id) => [id]
  })`)

const SESSIONS = own(`Window.session(input, { key: "id", time: "at", gap: 3000, aggregate: { n: Aggregate.count() } })`)
const smallHeap = { ...process.env, NODE_OPTIONS: "--max-old-space-size=64" }
const isLinux = process.platform === "linux"

/** What a process holds open in a folder. */
const openIn = (place: string, pid: number | "self" = "self") =>
  readdirSync(`/proc/${pid}/fd`).flatMap((fd) => {
    try {
      return readlinkSync(`/proc/${pid}/fd/${fd}`).startsWith(`${place}/`) ? [`/proc/${pid}/fd/${fd}`] : []
    } catch {
      return []
    }
  })

describe("the command", () => {
  test("gives the same output and state under any budget and number of jobs", () => {
    const cwd = folder({ "p.ts": SESSIONS, in: lines(5000, 3000) })
    for (const [subcommand, ...flags] of [["run"], ["run", "--jobs", "2"], ["state"]]) {
      const args = [subcommand!, "./p.ts", "in", ...flags]
      const expected = linemill(args, { cwd })
      expect(expected.stdout.length).toBeGreaterThan(50_000)
      expect(linemill([...args, "--memory", "32K", "--state-dir", "cold"], { cwd })).toEqual(expected)
      expect(readdirSync(join(cwd, "cold"))).toEqual([])
      renameSync(join(cwd, "cold"), join(cwd, `cold-${args.length}-${subcommand}`))
    }
  })

  test("with no flag, runs, saves, shows and resumes more state than the heap holds", () => {
    const ids = Array.from({ length: 90_000 }, (_, at) => `k${at} ${at}\n`).join("")
    const cwd = folder({ "p.ts": keeping("[{ at }, [at], [{ at }], [[at]]]"), in: ids, more: "k5 1\nk90000 1\n" })
    const run = (...args: Array<string>) => linemill(args, { cwd, env: smallHeap })
    expect(run("run", "./p.ts", "in", ...saving)).toMatchObject({ code: 0, stderr: "" })
    const shown = run("state", "./p.ts", "--checkpoint", "saved")
    expect(shown.stderr).toBe("")
    expect(JSON.parse(shown.stdout)).toHaveLength(90_000)
    expect(run("run", "./p.ts", "in", "more", ...saving)).toMatchObject({ code: 0, stderr: "" })
    const keys = Array.from({ length: 90_001 }, (_, at) => `k${at}\n`)
    expect(read(cwd, "out") === keys.sort().join("")).toBe(true)
  })

  test("gives the same output when it is killed again and again, and its folder is moved", async () => {
    const top = folder({ "0/p.ts": SESSIONS, "0/in": lines(30_000, 4000) })
    const expected = linemill(["run", "./p.ts", "in"], { cwd: join(top, "0") }).stdout
    const args = ["run", "./p.ts", "in", ...saving, "--checkpoint-every", "0", "--memory", "64K", "--state-dir", "cold"]
    const random = seeded(5)
    for (let round = 0; round < 4; round++) {
      const cwd = join(top, `${round}`)
      const { child, exited } = start(args, cwd)
      await until(() => sizeOf(cwd, "out") > (expected.length * (round + 1)) / 7 || child.exitCode !== null)
      await sleep(random(30))
      child.kill("SIGKILL")
      await exited
      renameSync(cwd, join(top, `${round + 1}`))
    }
    const cwd = join(top, "4")
    expect(linemill(args, { cwd })).toMatchObject({ code: 0, stderr: "" })
    expect([read(cwd, "out") === expected, readdirSync(join(cwd, "cold"))]).toEqual([true, []])
  })

  test.runIf(isLinux)("keeps its files private and nameless, and clears those of a killed run", async () => {
    const dead = `cold/linemill-state-${shell("echo -n $$").stdout}-abcdef/state.mdb`
    const cwd = folder({ "p.ts": SESSIONS, [dead]: "", "cold/other": "" })
    const { child } = start(["run", "./p.ts", "--memory", "1K", "--state-dir", "cold"], cwd)
    child.stdin.write(lines(2000, 2000))
    const cold = join(cwd, "cold")
    await until(() => openIn(cold, child.pid).length > 0 && readdirSync(cold).length === 1)
    expect(readdirSync(cold)).toEqual(["other"])
    for (const path of openIn(cold, child.pid)) expect(statSync(path).mode & 0o777).toBe(0o600)
  })

  test("stops with exit 4 on a full disk, and resumes from what it saved", () => {
    const cwd = folder({ "p.ts": keeping("at"), in: lines(40_000, 1e9) })
    const args = "run ./p.ts in -o out --checkpoint saved --checkpoint-every 0 --memory 64K --state-dir cold"
    const { code, stderr } = shell(`ulimit -f 900; linemill ${args}`, { cwd })
    expect([code, stderr]).toEqual([4, expect.stringMatching(/error: .*cold cannot be written to.*--state-dir/)])
    expect(sizeOf(cwd, "saved")).toBeGreaterThan(10_000)
    expect(linemill(args.split(" "), { cwd }).code).toBe(0)
    expect(read(cwd, "out") === linemill(["run", "./p.ts", "in"], { cwd }).stdout).toBe(true)
  })

  test.each([
    ["cannot be encoded", "{ f: () => at }", [], /key 'k\d+', state.f is a function/],
    ["has no folder to go to", "at", ["--state-dir", "in/cold"], /in\/cold cannot be written to \(not a directory\)/]
  ])("stops with exit 4 past the budget if a state %s", (_, state, flags, cause) => {
    const cwd = folder({ "p.ts": keeping(state), in: lines(2000, 2000) })
    const { code, stderr } = linemill(["run", "./p.ts", "in", "--memory", "1K", ...flags], { cwd })
    expect([code, stderr]).toEqual([4, expect.stringMatching(cause)])
  })

  test("stops with exit 4 at a single state that is too large", () => {
    const cwd = folder({ "p.ts": keeping("[state, new Array(1000).fill(at)]"), in: lines(20_000, 1) })
    const { code, stderr } = linemill(["run", "./p.ts", "in", "--memory", "16M"], { cwd })
    expect([code, stderr]).toEqual([4, expect.stringMatching(/--memory.*the key 'k0' is too large/)])
  })

  test("with no flag, holds what cannot be encoded for as long as the heap does", () => {
    const cwd = folder({ "p.ts": keeping("{ f: () => at, rest: new Array(1000).fill(at) }") })
    const run = (keys: number) => linemill(["run", "./p.ts"], { cwd, env: smallHeap, input: lines(keys, 1e9) })
    expect(run(2500)).toMatchObject({ code: 0, stderr: "" })
    // On a busy machine the watchdog may see the full heap first.
    const stderr = expect.stringMatching(/state\.f is a function|outgrown memory within one step/)
    expect(run(20_000)).toMatchObject({ code: 4, stderr })
  })

  test("without lmdb, runs what fits and names the cause for what does not", () => {
    const cwd = folder({ in: Array.from({ length: 2000 }, (_, at) => `s${at};1\n`).join("") })
    for (const name of ["dist", "package.json"]) cpSync(join(root, name), join(cwd, name), { recursive: true })
    const run = (flags: string) =>
      shell(`"$0" dist/linemill.cjs run station-stats in ${flags}`, { cwd, env: { NODE_PATH: "" } })
    expect(run("").code).toBe(0)
    expect(run("--memory 1K")).toMatchObject({ code: 4, stderr: expect.stringContaining("lmdb does not load") })
  })

  test.each(["512", "lots", "0M", "-1G"])("refuses --memory %s", (size) => {
    const { code, stderr } = linemill(["run", "station-stats", "--memory", size], { input: "" })
    expect([code, stderr]).toEqual([2, expect.stringContaining("such as 512M")])
  })
})

describe.runIf(isLinux)("the library", () => {
  const input = Format.line("Seen", { id: Field.word(), at: Field.int() })
  const machine = Window.dropRepeats(input, { key: "id" })
  const pipeline = Pipeline.make({ name: "unique", input, machine })
  const text = lines(3000, 1500)

  test.each(["text", "path"])("gives up its files when a loop over a %s is left", async (kind) => {
    const stateDir = folder()
    const source = kind === "text" ? { text } : { path: join(folder({ in: text }), "in") }
    for await (const { at } of Pipeline.iterate(pipeline, source, { memory: "1K", stateDir })) {
      if (at < 2000) continue
      expect(openIn(stateDir)).not.toEqual([])
      break
    }
    await until(() => openIn(stateDir).length === 0)
  })

  test("gives up its files when a Stream is interrupted", async () => {
    const stateDir = folder()
    const actions = Stream.map(Stream.range(0, 2000), (at) => ({ _tag: "Seen" as const, id: `k${at}`, at }))
    const endless = Machine.transform(machine, { memory: 1024, stateDir })(Stream.concat(actions, Stream.never))
    const fiber = Effect.runFork(Stream.runDrain(endless))
    await until(() => openIn(stateDir).length > 0)
    await Effect.runPromise(Fiber.interrupt(fiber))
    expect(openIn(stateDir)).toEqual([])
  })

  test("encodes through the stateSchema what is more than plain data", async () => {
    const pages = Machine.keyed(input, {
      key: "id",
      initial: new URL("https://example.com/"),
      on: { Seen: (last, { at }) => Machine.emit(new URL(`${at}`, last), last.pathname) }
    })
    const stateSchema = Schema.transform(
      Schema.Array(Schema.Tuple(Schema.String, Schema.URL)),
      Schema.declare((map): map is SortedMap.SortedMap<string, URL> => typeof map === "object"),
      { decode: (entries) => SortedMap.fromIterable(entries), encode: (map) => [...map] }
    )
    const bare = Pipeline.make({ name: "pages", input, machine: pages })
    const options = { memory: "1K", stateDir: folder() }
    await expect(Pipeline.run(bare, { text }, options)).rejects.toThrow(Diagnostic.StateTooLarge)
    expect(await Pipeline.run(Pipeline.make({ ...bare, stateSchema }), { text }, options)).toEqual(
      await Pipeline.run(bare, { text })
    )
  })
})
