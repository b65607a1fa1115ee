import { readFileSync } from "node:fs"
import { join } from "node:path"
import { gzipSync } from "node:zlib"
import { NodeFileSystem } from "@effect/platform-node"
import { Cause, Chunk, Effect, Exit, Sink, Stream } from "effect"
import { Diagnostic, Field, Format, Job, Machine, Pipeline, Source } from "linemill"
import { describe, expect, it } from "vitest"
import { seeded } from "../checkpoint/support.ts"
import { folder, shell } from "../support.ts"
import { byInput, echoing, expected, randomFiles, reportOf, textOf } from "./model.ts"

const chunked = (text: string, size: () => number) => {
  const [bytes, chunks] = [Buffer.from(text), [] as Array<Uint8Array>]
  for (let at = 0; at < bytes.length;) chunks.push(bytes.subarray(at, (at += size())))
  return Stream.fromIterable(chunks)
}

const collecting = <A>(into: Array<A>) => Sink.forEach((one: A) => Effect.sync(() => into.push(one)))

const withFiles = <A, E>(effect: Effect.Effect<A, E, any>) =>
  Effect.runPromiseExit(Effect.provide(effect, NodeFileSystem.layer) as Effect.Effect<A, E>)

describe("against a model that sorts everything first", () => {
  it.each(["skip", "stop"] as const)("streams in random chunks, when bad lines %s", async (policy) => {
    for (let seed = 0; seed < 60; seed++) {
      const random = seeded(seed)
      const lateness = [0, 3, 200, undefined][seed % 4]
      const files = randomFiles(random, lateness ?? 0, 250, policy === "skip" ? 15 : 900)
      const most = [30, 400, 10_000][random(3)]!
      const inputs = byInput(files, (file) => Source.named(file.name)(chunked(textOf(file), () => 1 + random(most))))
      const [outputs, found] = [[] as Array<string>, [] as Array<Diagnostic.Diagnostic>]
      const kept = { left: [] as Array<Uint8Array>, right: [] as Array<Uint8Array> }
      const skip = {
        diagnostics: collecting(found),
        rejects: { left: collecting(kept.left), right: collecting(kept.right) }
      }
      const exit = await Source.inputs(inputs).pipe(
        Pipeline.transform(echoing(lateness), { skip: policy === "skip" ? skip : undefined }),
        Stream.run(collecting(outputs)),
        Effect.runPromiseExit
      )
      if (Exit.isFailure(exit)) found.push(Cause.squash(exit.cause) as Diagnostic.Diagnostic)
      const rejects = { left: Buffer.concat(kept.left).toString(), right: Buffer.concat(kept.right).toString() }
      expect({ outputs, reports: found.map(reportOf), rejects }, `seed ${seed}`).toEqual(
        expected(files, lateness, policy)
      )
    }
  })

  it("runs a job over files, some of them compressed, and counts each input's share", async () => {
    for (let seed = 0; seed < 6; seed++) {
      const lateness = [0, 500, undefined][seed % 3]
      const files = randomFiles(seeded(seed), lateness ?? 0, 6000, 100)
      const nameOf = ({ name }: { name: string }) => (name.endsWith("1") ? `${name}.gz` : name)
      const stored = (file: (typeof files)[number]) =>
        file.name.endsWith("1") ? gzipSync(textOf(file)) : Buffer.from(textOf(file))
      const cwd = folder(Object.fromEntries(files.map((file) => [nameOf(file), stored(file)])))
      const reports: Array<string> = []
      const exit = await withFiles(
        Job.run(echoing(lateness), {
          input: byInput(files, (file) => join(cwd, nameOf(file))),
          output: join(cwd, "out"),
          rejects: { left: join(cwd, "l"), right: join(cwd, "r") },
          onBadLines: (found) => Effect.sync(() => reports.push(...found.map(reportOf)))
        })
      )
      const read = (name: string) => readFileSync(join(cwd, name), "utf8")
      const rejects = { left: read("l"), right: read("r") }
      expect({ outputs: read("out").trimEnd().split("\n"), reports, rejects }).toEqual(
        expected(files, lateness, "skip")
      )
      const sizes = byInput(files, (file) => ({
        lines: textOf(file).split("\n").length - 1,
        bytes: stored(file).length
      }))
      const total = (all: typeof sizes.left) =>
        all.reduce((a, b) => ({ lines: a.lines + b.lines, bytes: a.bytes + b.bytes }))
      expect(Exit.map(exit, ({ inputs }) => inputs)).toEqual(
        Exit.succeed({ left: total(sizes.left), right: total(sizes.right) })
      )
    }
  })
})

const fields = { at: Field.int(), id: Field.text() }
const printing = (
  input: Format.Format<{ _tag: "Row"; at: number; id: string }>,
  order: any = { by: "at", lateness: 5 }
) =>
  Pipeline.make({
    name: "printing",
    input,
    order,
    machine: Machine.make(input, {
      initial: 0,
      on: { Row: (none, { id }) => (id.startsWith("no") ? Machine.reject({ _tag: "No" }) : Machine.emit(none, id)) }
    })
  })
const row = Format.line("Row", fields)
const csv = printing(Format.csv(row))

describe("files of one format", () => {
  it("each keep their own header and separator", async () => {
    const texts = [
      `at,id\n${Array.from({ length: 500 }, (_, n) => `${2 * n},a${n}\n`).join("")}`,
      `id;x;at\r\n${Array.from({ length: 500 }, (_, n) => `b${n};;${2 * n + 1}\r\n`).join("")}`
    ]
    const outputs = await Pipeline.run(
      csv,
      texts.map((text) => ({ text }))
    )
    expect(outputs).toEqual(Array.from({ length: 500 }, (_, n) => [`a${n}`, `b${n}`]).flat())
  })

  it("are merged from Source.file, and refused where they come in one stream", async () => {
    const cwd = folder({ a: "at,id\n1,a\n3,c\n", b: "at,id\n2,b" })
    const run = (bytes: ReturnType<typeof Source.file>) => withFiles(Stream.runCollect(Pipeline.transform(csv)(bytes)))
    expect(await run(Source.file(cwd))).toEqual(Exit.succeed(Chunk.make("a", "b", "c")))
    expect(String(await run(Stream.concat(Source.file(join(cwd, "a")), Source.file(join(cwd, "b")))))).toContain(
      "Source.inputs"
    )
  })

  it("can be a thousand, compressed, under a low limit on open files", () => {
    const text = (file: number) =>
      `at,id\n${Array.from({ length: 20 }, (_, n) => `${n * 1000 + file},${n * 1000 + file}\n`).join("")}`
    const cwd = folder({
      ...Object.fromEntries(
        Array.from({ length: 1000 }, (_, n) => [`in/${n}.gz`, gzipSync(text(n) + "\n".repeat(9000), { level: 0 })])
      ),
      "p.ts": `import { Field, Format, Machine, Pipeline } from "linemill"
        const input = Format.csv(Format.line("Row", { at: Field.int() }))
        const machine = Machine.make(input, { initial: 0, on: { Row: (none, { at }) => Machine.emit(none, at) } })
        export default Pipeline.make({ name: "p", input, machine, order: { by: "at" } })`
    })
    const stdout = Array.from({ length: 20_000 }, (_, n) => `${n}\n`).join("")
    expect(shell("ulimit -n 256; linemill run ./p.ts in", { cwd })).toEqual({ code: 0, stdout, stderr: "" })
  })
})

describe("a report that waits for its turn", () => {
  const utf16 = (text: string) => Buffer.from(`\ufeff${text}`, "utf16le")
  it.each([
    ["several lines", Format.csv(row), Buffer.from('at,id\r\n1,a\r\n2,"no\r\nway"\r\n3,  no é  \r\n4,no')],
    ["UTF-16", Format.csv(row), utf16("at,id\n1,a\n2,no é\nx,b\n4,no")],
    ["a JSON array", Format.json(row), Buffer.from('[{"at":1,"id":"a"}, {"at":2,"id":"no"},\n {"at":3,\n"id":"no"}]')],
    ["an over-long line", Format.csv(row), Buffer.from(`at,id\n1,a\n2,${"x".repeat(300)}\n3,no\n4,${"y".repeat(300)}`)]
  ])("is as it is without an order: %s", async (_, format, bytes) => {
    const run = async (order: unknown) => {
      const [found, kept] = [[] as Array<Diagnostic.Diagnostic>, [] as Array<Uint8Array>]
      const skip = { diagnostics: collecting(found), rejects: collecting(kept) }
      const pieces = Array.from({ length: Math.ceil(bytes.length / 7) }, (_, n) => bytes.subarray(7 * n, 7 * n + 7))
      const pipeline = order ? printing(format, order) : Pipeline.make({ ...printing(format), order: undefined })
      await Effect.runPromise(
        Stream.runDrain(Pipeline.transform(pipeline, { skip, maxLineBytes: 100 })(Stream.fromIterable(pieces)))
      )
      return { found, kept: Buffer.concat(kept) }
    }
    const plain = await run(undefined)
    expect(plain.found.length).toBeGreaterThan(1)
    for (const lateness of [0, 50]) expect(await run({ by: "at", lateness })).toEqual(plain)
  })

  it("blames the pipeline at the line whose time it cannot give, after what sorts before that", async () => {
    const pipeline = printing(Format.csv(row), { by: ({ at }: { at: number }) => (at === 9 ? NaN : at) })
    const outputs: Array<unknown> = []
    const texts = [{ text: "at,id\n1,a\n4,c\n9,x\n" }, { text: "at,id\n2,b\n5,d\n" }]
    const reading = async () => {
      for await (const output of Pipeline.iterate(pipeline, texts)) outputs.push(output)
    }
    await expect(reading()).rejects.toThrow("the pipeline threw on <text>:4: order.by must give a finite number")
    expect(outputs).toEqual(["a", "b", "c"])
  })
})

it("sorts a reversed file within a large lateness", async () => {
  const times = Array.from({ length: 100_000 }, (_, n) => 100_000 - n)
  const text = `at,id\n${times.map((at) => `${at},${at}\n`).join("")}`
  const outputs = await Pipeline.run(printing(Format.csv(row), { by: "at", lateness: "1 hour" }), { text })
  expect(outputs.join()).toBe(times.toReversed().join())
})
