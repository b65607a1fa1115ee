import { appendFileSync, existsSync, readFileSync, renameSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { NodeFileSystem } from "@effect/platform-node"
import { Cause, Effect, Exit, Fiber } from "effect"
import { Job } from "linemill"
import { describe, expect, it, onTestFinished } from "vitest"
import { seeded, snapshot } from "../checkpoint/support.ts"
import { folder, until } from "../support.ts"
import { byInput, echoing, expected, type File, lineOf, randomFiles, reportOf, textOf } from "./model.ts"

const job = (cwd: string, files: Array<File>, lateness: number | undefined, options: Partial<Job.Options> = {}) =>
  Job.run(echoing(lateness), {
    output: join(cwd, "out"),
    checkpoint: join(cwd, "saved"),
    ...options,
    params: undefined,
    input: byInput(files, ({ name }) => join(cwd, name))
  }).pipe(Effect.provide(NodeFileSystem.layer))

const run = async (...given: Parameters<typeof job>) => {
  const exit = await Effect.runPromiseExit(job(...given))
  return (Exit.isSuccess(exit) ? exit.value : Cause.squash(exit.cause)) as any
}

const read = (cwd: string, name: string) => (existsSync(join(cwd, name)) ? readFileSync(join(cwd, name), "utf8") : "")
const outputs = (cwd: string) => read(cwd, "out").split("\n").slice(0, -1)
const skipping = (cwd: string) => ({
  onBadLines: () => Effect.void,
  rejects: { left: join(cwd, "l"), right: join(cwd, "r") }
})
const stored = (files: Array<File>) => Object.fromEntries(files.map((file) => [file.name, textOf(file)]))

const expectModel = (cwd: string, files: Array<File>, lateness: number | undefined, summary: Job.Summary) => {
  const model = expected(files, lateness, "skip")
  expect(outputs(cwd)).toEqual(model.outputs)
  expect({ left: read(cwd, "l"), right: read(cwd, "r") }).toEqual(model.rejects)
  expect(Object.values(summary.badLines).reduce((a, b) => a + b, 0)).toBe(model.reports.length)
  const lines = byInput(files, (file) => textOf(file).split("\n").length - 1)
  const [left, right] = [lines.left, lines.right].map((counts) => counts.reduce((a, b) => a + b))
  expect(summary).toMatchObject({ lines: left! + right!, inputs: { left: { lines: left }, right: { lines: right } } })
}

describe("against the model", () => {
  it.each([1, 2, 3, 4, 5, 6, 7, 8, 9])("resumes files that grow by random pieces, seed %i", async (seed) => {
    const random = seeded(seed)
    const lateness = [0, 4, 60][seed % 3]!
    const files = randomFiles(random, lateness, 300, 20)
    for (const file of files.filter(({ lines }) => lines.length < 3)) file.lines.push(lineOf(file.input, 9999, "last"))
    const cwd = folder()
    let summary
    for (const part of [0.2, 0.4, 0.6, 0.8, 1]) {
      for (const file of files) {
        const text = textOf(file)
        writeFileSync(join(cwd, file.name), text.slice(0, part < 1 ? 8 + text.length * part - random(6) : undefined))
      }
      summary = await run(cwd, files, lateness, skipping(cwd))
      expect(summary).not.toBeInstanceOf(Error)
    }
    expectModel(cwd, files, lateness, summary)
  })

  it.each([0, 300, undefined])("resumes after each of many crashes, with a lateness of %s", async (lateness) => {
    const random = seeded(7)
    const files = randomFiles(random, lateness ?? 0, 20_000, 20)
    // Checkpoints end where the first file does.
    for (const own of files) own.lines.push(lineOf(own.input, 1e6, "last"))
    const cwd = folder(stored(files))
    let [crashes, summary] = [-1, undefined]
    for (; summary === undefined || (summary as unknown) === "crash"; crashes++) {
      let batches = 3 + crashes + random(4)
      // A defect saves nothing on its way out, as a kill would not.
      const onProgress = () => {
        if (--batches < 0) throw "crash"
      }
      summary = await run(cwd, files, lateness, { ...skipping(cwd), checkpointEvery: 0, onProgress })
    }
    expect(crashes).toBeGreaterThan(0)
    expectModel(cwd, files, lateness, summary)
  })
})

const file = (input: File["input"], name: string, times: Array<number>): File => ({
  input,
  name,
  lines: times.map((at) => lineOf(input, at, `${name}@${at}`))
})
const upTo = (end: number, start = 0) => Array.from({ length: end - start }, (_, n) => start + n)

describe("a line that stopped the run", () => {
  const bad = {
    malformed: lineOf("left", 50, "x", "malformed"),
    late: lineOf("left", 2, "x"),
    rejected: lineOf("left", 50, "no")
  }
  const mends = { deleted: [], mended: [lineOf("left", 50, "mended")] }
  const cases = Object.entries(bad).flatMap(([kind, line]) =>
    Object.entries(mends).map(([how, mend]) => ({ how, kind, line, mend }))
  )
  it.each([
    ...cases,
    { how: "given an earlier time", kind: "late", line: bad.late, mend: [lineOf("left", 44, "mended")] }
  ])("is $kind, and can be $how", async ({ line, mend }) => {
    const files = [file("left", "a", [...upTo(50), 46, 48, ...upTo(99, 50)]), file("right", "b", upTo(99))]
    files[0]!.lines.splice(50, 0, line)
    const cwd = folder(stored(files))
    expect(reportOf(await run(cwd, files, 5, { checkpointEvery: 0 }))).toBe(expected(files, 5, "stop").reports[0])
    expect(outputs(cwd)).toEqual(expected(files, 5, "stop").outputs)
    files[0]!.lines.splice(50, 1, ...mend)
    writeFileSync(join(cwd, "a"), textOf(files[0]!))
    const summary = await run(cwd, files, 5, { countActions: true })
    expect(outputs(cwd)).toEqual(expected(files, 5, "stop").outputs)
    expect(summary.actions.Left).toBeLessThan(65)
  })
})

describe("a resume", () => {
  const files = [file("left", "a", upTo(99)), file("left", "c", upTo(99)), file("right", "d", upTo(99))]
  const begun = async () => {
    const cwd = folder(stored(files))
    await run(cwd, files, 5)
    return cwd
  }

  it("takes a new file, anywhere among the others, that starts after the checkpoint", async () => {
    const cwd = await begun()
    const more = files.toSpliced(1, 0, file("left", "b", [93, 97]))
    writeFileSync(join(cwd, "b"), textOf(more[1]!))
    await run(cwd, more, 5)
    expect(outputs(cwd)).toEqual(expected(more, 5, "stop").outputs)
  })

  it.each([
    ["is new, and starts in the part", [...files, file("right", "e", [96, 92])]],
    [
      "has changed in the part",
      files.with(1, { ...files[1]!, lines: files[1]!.lines.with(7, lineOf("left", 7, "c@8")) })
    ],
    ["has changed in the part", files.with(1, file("left", "c", upTo(60)))],
    ["lacks some of the files", files.slice(1)]
  ])("is refused, with no file changed, where an input %s", async (message, others) => {
    const cwd = await begun()
    for (const own of others) writeFileSync(join(cwd, own.name), textOf(own))
    const before = snapshot(cwd)
    expect((await run(cwd, others, 5)).message).toContain(message)
    expect(snapshot(cwd)).toEqual(before)
  })
})

describe("following", () => {
  const files = [file("left", "a", [1, 3, 5]), file("right", "b", [2])]
  const add = (cwd: string, name: "a" | "b", ...times: Array<number>) =>
    appendFileSync(
      join(cwd, name),
      file(name === "a" ? "left" : "right", name, times)
        .lines.map(({ text }) => `${text}\n`)
        .join("")
    )
  const following = (cwd: string, options: Partial<Job.Options> = {}) => {
    const fiber = Effect.runFork(job(cwd, files, 0, { follow: true, ...options }))
    const stop = () => Effect.runPromise(Effect.asVoid(Fiber.interrupt(fiber)))
    onTestFinished(stop)
    const shows = (...ids: Array<string>) =>
      until(() => {
        if (fiber.unsafePoll()) throw new Error(String(fiber.unsafePoll()))
        return outputs(cwd).length >= ids.length
      }).then(() => expect(outputs(cwd)).toEqual(ids.map((id, index) => `${index} ${id}`)))
    return { shows, stop }
  }

  it("holds the others back for a quiet file, through a rotation and a restart", async () => {
    const cwd = folder(stored(files))
    const first = following(cwd)
    await first.shows("a@1", "b@2")
    renameSync(join(cwd, "b"), join(cwd, "b.1"))
    add(cwd, "b", 4, 7)
    await first.shows("a@1", "b@2", "a@3", "b@4", "a@5")
    await first.stop()
    add(cwd, "a", 6, 8)
    await following(cwd).shows("a@1", "b@2", "a@3", "b@4", "a@5", "a@6", "b@7")
  })

  it("stops waiting for an idle file, whose record may then be too late, also after a restart", async () => {
    const cwd = folder(stored(files))
    const reports: Array<string> = []
    const options: Partial<Job.Options> = {
      idle: 0.05,
      onBadLines: (found) => Effect.sync(() => reports.push(...found.map(reportOf)))
    }
    const first = following(cwd, options)
    await first.shows("a@1", "b@2", "a@3", "a@5")
    add(cwd, "b", 4, 6)
    await first.shows("a@1", "b@2", "a@3", "a@5", "b@6")
    await first.stop()
    add(cwd, "a", 5, 9)
    await following(cwd, options).shows("a@1", "b@2", "a@3", "a@5", "b@6", "a@9")
    expect(reports).toEqual(["b:2 LateRecord", "a:5 LateRecord"])
  })
})
