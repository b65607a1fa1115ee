// The file rules, through the command and the library's entry points.
import { spawn } from "node:child_process"
import { once } from "node:events"
import { appendFileSync, createReadStream, existsSync, readdirSync, readFileSync, rmSync } from "node:fs"
import { join } from "node:path"
import { Readable } from "node:stream"
import { setTimeout as sleep } from "node:timers/promises"
import { gunzipSync, gzipSync } from "node:zlib"
import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import { Effect, Stream } from "effect"
import { describe, expect, it } from "vitest"
import stats from "../../pipelines/station-stats.ts"
import { Pipeline, Sink, Source } from "../../src/index.ts"
import { folder, linemill, shell, start, until } from "../support.ts"
import { echo, numbers, read, readAll, zstdSync } from "./support.ts"

const two = ["a=1.0/1.0/1.0", "b=2.0/2.0/2.0"]
const child = () => spawn(process.execPath, ["-e", "process.stdout.write('a;1\\nb;2\\n')"])

describe("a stream handed to the Promise API", () => {
  it("is held while the output is opened", async () => {
    const output = join(folder(), "out")
    expect(await Pipeline.run(stats, spawn("printf", ["a;1\nb;2\n"]).stdout, { output })).toMatchObject({ lines: 2 })
  })

  it("is held until it is iterated", async () => {
    const running = child()
    const outputs = Pipeline.iterate(stats, running.stdout)
    await once(running, "exit")
    await sleep(20)
    const seen = []
    for await (const output of outputs) seen.push(output)
    expect(seen).toEqual(await Pipeline.run(stats, { text: "a;1\nb;2\n" }))
  })

  it("is an error if it has flowed away before", async () => {
    const running = child()
    await once(running, "close")
    await expect(Pipeline.run(stats, running.stdout)).rejects.toThrow("read from already")
  })

  it("fails the run, not the process, if it cannot be opened", async () => {
    const cwd = folder()
    const running = Pipeline.run(stats, createReadStream(join(cwd, "gone")), { output: join(cwd, "out") })
    await expect(running).rejects.toThrow("ENOENT")
    expect(readdirSync(cwd)).toEqual([])
  })

  it("is let go when the run is refused", async () => {
    const stream = new Readable({ read() {} })
    await expect(Pipeline.run(stats, stream, { output: join(folder(), "out.zip") })).rejects.toThrow(".zip")
    expect(stream.destroyed).toBe(true)
  })

  it("can be compressed", async () => {
    const packed = () => Readable.from([gzipSync("a;1\nb;2\n")])
    expect(await Pipeline.run(stats, packed(), { compression: "gzip" })).toHaveLength(2)
    await expect(Pipeline.run(stats, packed())).rejects.toThrow("it holds gzip data")
  })
})

it("Source.file gives chunks that can be kept", async () => {
  const text = numbers(600_000)
  const chunks = Stream.runCollect(Source.file(join(folder({ in: text }), "in")))
  const kept = await Effect.runPromise(Effect.provide(chunks, NodeFileSystem.layer))
  expect(Buffer.concat([...kept]).toString() === text).toBe(true)
})

describe("a folder", () => {
  it("is its files, without the run's own, and may gain one between checkpoints", () => {
    const cwd = folder({ "p.mjs": echo, "10": "ten\n", "9.gz": gzipSync("nine\n"), ".hidden": "no\n" })
    const go = "linemill run ./p.mjs . -o out --on-error skip --rejects bad --checkpoint saved 2> err; cat out"
    expect(shell(`${go}; echo eleven > 11; ${go}`, { cwd }).stdout).toBe("nine\nten\nnine\nten\neleven\n")
  })

  it("is read by every entry point, as a glob is", async () => {
    const cwd = folder({ "in/1": "a;1\n", "in/2": "b;2\n" })
    expect(linemill(["run", "station-stats", "in/*", "--jobs", "2"], { cwd }).stdout).toBe(`${two.join("\n")}\n`)
    expect(linemill(["state", "station-stats", "in"], { cwd }).stdout).toMatch(/"a"[^]*"b"/)
    expect(await Pipeline.run(stats, { path: join(cwd, "in") })).toHaveLength(2)
    expect(await Pipeline.run(stats, { path: join(cwd, "in/*") }, { output: join(cwd, "out") })).toMatchObject({
      lines: 2
    })
  })
})

describe("compression", () => {
  it("is set apart for the inputs and the output", () => {
    const cwd = folder({ in: gzipSync("a;1\n") })
    const script = `echo 'b;2' | gzip | linemill run station-stats in - --compression gzip --output-compression gzip | gunzip`
    expect(shell(script, { cwd }).stdout).toBe(`${two.join("\n")}\n`)
    expect(linemill(["run", "station-stats", "in"], { cwd })).toEqual({
      code: 4,
      stdout: "",
      stderr: "error: in: it holds gzip data, not text. End its name in .gz, or set --compression to gzip\n"
    })
  })

  it("is an option of Source.file and Sink.file", async () => {
    const cwd = folder({ in: gzipSync("a\n") })
    await Source.file(join(cwd, "in"), { compression: "gzip" }).pipe(
      Stream.run(Sink.file(join(cwd, "out"), { compression: "gzip" })),
      Effect.provide(NodeFileSystem.layer),
      Effect.runPromise
    )
    expect(gunzipSync(readFileSync(join(cwd, "out"))).toString()).toBe("a\n")
  })

  it.each(zstdSync ? (["gzip", "zstd"] as const) : (["gzip"] as const))("%s resumes", async (compression) => {
    const pack = compression === "gzip" ? gzipSync : zstdSync!
    const cwd = folder({ "p.mjs": echo, in: pack("a\n") })
    const go = (as: string) =>
      shell(
        `linemill run ./p.mjs in -o out --checkpoint saved --compression ${compression} --output-compression ${as}`,
        { cwd }
      ).code
    expect(go(compression)).toBe(0)
    appendFileSync(join(cwd, "in"), pack("b\n"))
    expect([go("none"), go(compression)]).toEqual([2, 0])
    expect(await readAll(join(cwd, "out"), { compression })).toEqual({ text: "a\nb\n" })
  })

  it.skipIf(zstdSync).each(["in.zst", "in -o out.zst"])("is refused where Node has no zstd: %s", (args) => {
    expect(linemill(["run", "sushi", ...args.split(" ")], { cwd: folder({ in: "", "in.zst": "" }) })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("zstd needs Node 22.15 or later")
    })
  })
})

it.each(["in", "< in"])("exits 4 when the input is truncated under it: %s", (input) => {
  const cwd = folder({ "p.mjs": echo, in: numbers(1_000_000) })
  const script = `linemill run ./p.mjs ${input} | { read -r _; : > in; cat > /dev/null; }; exit "\${PIPESTATUS[0]}"`
  expect(shell(script, { cwd })).toMatchObject({ code: 4, stderr: expect.stringContaining("truncated") })
})

it("exits 4 when the output of a followed run is deleted", async () => {
  const cwd = folder({ "p.mjs": echo, in: "a\n" })
  const run = start(["run", "./p.mjs", "in", "--follow", "-o", "out"], cwd)
  await until(() => existsSync(join(cwd, "out")) && read(cwd, "out") === "a\n")
  rmSync(join(cwd, "out"))
  appendFileSync(join(cwd, "in"), "b\n")
  expect([await run.exited, run.seen.stderr]).toEqual([
    4,
    "error: out: it was moved or deleted while it was being written\n"
  ])
})
