import { appendFileSync, cpSync, readdirSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { gzipSync } from "node:zlib"
import { describe, expect, it } from "vitest"
import { folder, jsonLines, linemill, root, shell, start, until } from "../support.ts"
import { HEADER, read, saving, seeded, sizeOf, summing, TRADES, workload } from "./support.ts"

const often = ["--checkpoint", "saved", "--checkpoint-every", "0"]
const stats = ["--stats", "--error-format", "json"]
const spoiled = (text: string) => text.replace(/(?:.*\n){997}/g, "$&spoiled\n")

describe("after kill -9", () => {
  const orders = (lines = 10_000) => spoiled(workload("order-book", lines))
  it.each([
    { pipeline: "bureaucracy", files: () => ({ in: workload("bureaucracy", 100_000) }), gz: "", skip: false },
    { pipeline: "order-book", files: () => ({ "in.gz": gzipSync(orders(20_000)) }), gz: ".gz", skip: true },
    { pipeline: "order-book", files: () => ({ a: orders().trimEnd(), b: HEADER, c: orders() }), gz: "", skip: true },
    { pipeline: "visits", files: () => ({ in: spoiled(workload("visits", 8_000)) }), gz: "", skip: true }
  ])("$pipeline ends as an unbroken run does (case %#)", async ({ files, gz, pipeline, skip }) => {
    const inputs = files()
    const cwd = folder(inputs)
    const command = (prefix: string) => [
      "run",
      pipeline,
      ...Object.keys(inputs),
      "-o",
      `${prefix}out${gz}`,
      ...stats,
      ...(skip ? ["--on-error", "skip", "--rejects", `${prefix}rejects${gz}`] : [])
    ]
    const outcome = (prefix: string, flags: Array<string>) => {
      const { code, stderr } = linemill([...command(prefix), ...flags], { cwd })
      const { badLines, lines, outputs } = jsonLines(stderr).at(-1)
      return { code, badLines, lines, outputs, files: ["out", "rejects"].map((name) => read(cwd, prefix + name + gz)) }
    }
    const unbroken = outcome("whole-", [])
    const random = seeded(pipeline.length + gz.length)
    const saves = () => statSync(join(cwd, "saved"), { throwIfNoEntry: false })?.mtimeMs
    let kills = 0
    for (let round = 0; round < 3; round++) {
      const before = saves()
      const { child, exited } = start([...command(""), ...often], cwd)
      await until(() => saves() !== before || child.exitCode !== null)
      await sleep(random(20))
      child.kill("SIGKILL")
      if ((await exited) === null) kills++
    }
    expect(kills).toBeGreaterThan(0)
    expect(outcome("", often)).toEqual(unbroken)
    expect(readdirSync(cwd).filter((name) => name.startsWith("."))).toEqual([])
  })

  it("removes the temporary, and drops output that no checkpoint covers", () => {
    const cwd = folder({ in: "1\n2\n", "p.ts": summing() })
    linemill(["run", "p.ts", "in", ...saving], { cwd })
    writeFileSync(join(cwd, ".saved.linemill-tmp"), "half")
    appendFileSync(join(cwd, "out"), "half")
    expect(linemill(["run", "p.ts", "in", ...saving], { cwd }).code).toBe(0)
    expect([read(cwd, "out"), readdirSync(cwd)]).toEqual(["1:1\n2:3\nsum 3\n", ["in", "out", "p.ts", "saved"]])
  })
})

describe("after a failure", () => {
  it.each([
    ["the output", "sushi", 200],
    ["the checkpoint", "station-stats", 8]
  ])("carries on when the disk had no room for %s", (_, pipeline, kilobytes) => {
    const cwd = folder({ in: workload(pipeline, 200_000) })
    const command = `linemill run ${pipeline} in -o out ${often.join(" ")}`
    const full = shell(`trap '' XFSZ; ulimit -f ${kilobytes}; ${command}`, { cwd })
    expect([full.code, readdirSync(cwd)]).toEqual([4, ["in", "out", "saved"]])
    expect(shell(command, { cwd }).code).toBe(0)
    expect(read(cwd, "out")).toBe(Buffer.from(linemill(["run", pipeline, "in"], { cwd }).stdout).toString("latin1"))
  })

  it.each([
    ["bad", "1\n2\nx\n4\n"],
    ["bad and unfinished", "1\n2\nx"]
  ])("carries on from a line that was %s, once it is fixed", (_, text) => {
    const cwd = folder({ in: text, "p.ts": summing() })
    expect([linemill(["run", "p.ts", "in", ...saving], { cwd }).code, read(cwd, "out")]).toEqual([1, "1:1\n2:3\n"])
    expect(linemill(["run", "p.ts", "in", ...saving], { cwd }).stderr).toContain("in:3:1")
    writeFileSync(join(cwd, "in"), "1\n2\n3\n4\n")
    const { code, stderr } = linemill(["run", "p.ts", "in", ...saving, ...stats], { cwd })
    expect([code, read(cwd, "out")]).toEqual([0, "1:1\n2:3\n3:6\n4:10\nsum 10\n"])
    expect(jsonLines(stderr)).toMatchObject([{ lines: 4, actions: { Number: 2 } }])
  })

  it("looks for a CSV header again when the bad line was above it", () => {
    const rows = `${HEADER}limit,A,s,sell,1,5\nlimit,A,b,buy,1,5\n`
    const cwd = folder({ in: `title\nlimit,A,x,sell,1,5\n${rows}` })
    expect(linemill(["run", "order-book", "in", ...saving], { cwd }).code).toBe(1)
    writeFileSync(join(cwd, "in"), `title\n${rows}`)
    expect(linemill(["run", "order-book", "in", ...saving], { cwd }).code).toBe(0)
    expect(read(cwd, "out")).toBe(`${TRADES}A,b,s,1.00,5\n`)
  })

  it("carries on in a gzip file that was cut off", () => {
    const whole = gzipSync(workload("sushi", 50_000))
    const cwd = folder({ "in.gz": whole.subarray(0, whole.length / 2) })
    expect(linemill(["run", "sushi", "in.gz", ...saving], { cwd }).code).toBe(4)
    writeFileSync(join(cwd, "in.gz"), whole)
    expect(linemill(["run", "sushi", "in.gz", ...saving], { cwd }).code).toBe(0)
    expect(read(cwd, "out")).toBe(linemill(["run", "sushi", "in.gz"], { cwd }).stdout)
  })

  it.each([
    ["SIGINT", 130],
    ["SIGTERM", 143]
  ] as const)("has saved all of its output after %s", async (signal, code) => {
    const cwd = folder({ in: `3000000\n${"1 toro\n".repeat(3e6)}` })
    const { child, exited } = start(["run", "sushi", "in", ...saving], cwd)
    await until(() => sizeOf(cwd, "out") > 300_000)
    child.kill(signal)
    expect(await exited).toBe(code)
    const done = sizeOf(cwd, "out") / "-1\n".length
    const { stderr } = linemill(["run", "sushi", "in", ...saving, ...stats], { cwd })
    expect(jsonLines(stderr)).toMatchObject([{ outputs: 3e6, actions: { Plate: 3e6 - done } }])
    expect(read(cwd, "out") === "-1\n".repeat(3e6)).toBe(true)
  })

  it("ends on a signal in the middle of a line's endless output", async () => {
    const endless = `(sum) => Machine.emitAll(sum, (function* () { for (;;) yield "more" })()), Unused: `
    const cwd = folder({ in: "1\n", "p.ts": summing().replace("on: { Number: ", `$&${endless}`) })
    const { child, exited } = start(["run", "p.ts", "in", "-o", "out.gz", "--checkpoint", "saved"], cwd)
    await until(() => sizeOf(cwd, "out.gz") > 0)
    child.kill("SIGTERM")
    expect(await exited).toBe(143)
    expect(linemill(["state", "p.ts", "--checkpoint", "saved"], { cwd }).stdout).toBe("0\n")
  })
})

describe("on an input that grows", () => {
  const csv = `\ufeffOrders\r\n${HEADER}limit,A,"s\r\n1",sell,1,5\r\nbad\r\nlimit,A,b,buy,1,25\rlimit,A,é,sell,1,7`
  it.each([
    { name: "CSV", pipeline: "order-book", bytes: Buffer.from(csv), cuts: [2, 10, 59, 72, 73, 97, 99, 108] },
    {
      name: "UTF-16",
      pipeline: "station-stats",
      bytes: Buffer.from("\ufeffa;1\r\nb;22\r\nx\r\na;3\n", "utf16le"),
      cuts: [1, 10, 11, 18, 28],
      flags: ["--encoding", "utf-16le"]
    },
    {
      name: "an over-long line",
      pipeline: "station-stats",
      bytes: Buffer.from(`a;1\n${"b".repeat(30)};2\r\na;3\n`),
      cuts: [8, 20, 25, 37],
      flags: ["--max-line-bytes", "10"]
    }
  ])("equals a fresh run wherever $name was cut", ({ bytes, cuts, flags = [], pipeline }) => {
    const cwd = folder()
    const outcome = (prefix: string, more: Array<string>) => {
      const files = ["-o", `${prefix}out`, "--on-error", "skip", "--rejects", `${prefix}rejects`]
      const { code, stderr } = linemill(["run", pipeline, "in", ...files, ...flags, ...more], { cwd })
      if (code === 1) return { code }
      const count = /^skipped .*/m.exec(stderr)?.[0]
      return { code, count, out: read(cwd, `${prefix}out`), rejects: read(cwd, `${prefix}rejects`) }
    }
    for (const cut of [...cuts, bytes.length]) {
      writeFileSync(join(cwd, "in"), bytes.subarray(0, cut))
      expect(outcome("", ["--checkpoint", "saved"]), `cut at ${cut}`).toEqual(outcome("fresh-", []))
    }
  })

  it("writes again what followed the last checkpoint, which a kill may have cut short", () => {
    const cwd = folder({ in: "1\n2\n", "p.ts": summing() })
    linemill(["run", "p.ts", "in", ...saving], { cwd })
    writeFileSync(join(cwd, "out"), "1:1\n2:3\nsu")
    expect([linemill(["run", "p.ts", "in", ...saving], { cwd }).code, read(cwd, "out")]).toEqual([
      0,
      "1:1\n2:3\nsum 3\n"
    ])
  })

  it("parses only the new lines, and the old unfinished one", () => {
    const cwd = folder({ in: "1\n2\n3", "p.ts": summing(), out: "an older output, which is replaced\n" })
    linemill(["run", "p.ts", "in", ...saving], { cwd })
    expect(read(cwd, "out")).toBe("1:1\n2:3\n3:6\nsum 6\n")
    appendFileSync(join(cwd, "in"), "0\n4\n")
    const { stderr } = linemill(["run", "p.ts", "in", ...saving, ...stats], { cwd })
    expect(read(cwd, "out")).toBe("1:1\n2:3\n30:33\n4:37\nsum 37\n")
    expect(jsonLines(stderr)).toMatchObject([{ lines: 4, outputs: 5, actions: { Number: 2 } }])
  })

  it("takes further inputs, and further gzip members", () => {
    const cwd = folder({ "a.gz": gzipSync("1\n"), b: "3\n", "p.ts": summing() })
    const run = (...inputs: Array<string>) => {
      linemill(["run", "p.ts", ...inputs, "-o", "out.gz", "--checkpoint", "saved"], { cwd })
      return read(cwd, "out.gz")
    }
    expect(run("a.gz")).toBe("1:1\nsum 1\n")
    appendFileSync(join(cwd, "a.gz"), gzipSync("2"))
    expect(run("a.gz", "b")).toBe("1:1\n2:3\n3:6\nsum 6\n")
    appendFileSync(join(cwd, "b"), "4\n")
    expect(run("a.gz", "b")).toBe("1:1\n2:3\n3:6\n4:10\nsum 10\n")
  })

  it("leaves a valid gzip file when there is no output", () => {
    const cwd = folder({ in: "" })
    for (let run = 0; run < 2; run++) {
      expect(linemill(["run", "visits", "in", "-o", "out.gz", "--checkpoint", "saved"], { cwd }).code).toBe(0)
      expect([sizeOf(cwd, "out.gz") > 0, read(cwd, "out.gz")]).toEqual([true, ""])
    }
  })
})

describe("a checkpoint from an earlier release", () => {
  const fixtures = join(root, "fixtures/checkpoints")
  it.each(readdirSync(fixtures).filter((name) => /^\d+$/.test(name)))("of format %s resumes", (format) => {
    const cwd = folder()
    cpSync(join(fixtures, format), cwd, { recursive: true })
    const command = ["run", "pipeline.mjs", "first.csv", "second.csv", "--on-error", "skip", "--rejects", "rejects"]
    const { code, stderr } = linemill([...command, ...saving, ...stats], { cwd })
    expect([code, read(cwd, "out"), read(cwd, "rejects")]).toEqual([
      3,
      read(cwd, "expected"),
      read(join(fixtures, format), "rejects")
    ])
    expect(jsonLines(stderr)).toMatchObject([{ lines: 8, actions: { Entry: 2 }, badLines: { InvalidField: 1 } }])
  })

  it.each([
    ["late lines", "echo 6 >> app.txt.2; printf '\\n7\\n' >> app.txt.1; echo 8 >> app.txt", 0, "6:21 7:28 8:36 sum 36"],
    [
      "a rotation",
      "echo 6 >> app.txt; for n in .2:.3 .1:.2 :.1; do mv app.txt${n%:*} app.txt${n#*:}; done; gzip app.txt.*; echo 7 > app.txt",
      0,
      "6:21 7:28 sum 28"
    ],
    ["more of a line that was read", "echo 0 >> app.txt.1", 1, ""]
  ])("of a followed file goes on in its generations, after %s", (_, change, code, more) => {
    const cwd = folder()
    cpSync(join(fixtures, "followed"), cwd, { recursive: true })
    const ended = shell(`${change}; linemill run pipeline.mjs app.txt ${saving.join(" ")}`, { cwd })
    const expected = `1:1 2:3 3:6 4:10 5:15 ${more}`.trim()
    expect([ended.code, read(cwd, "out")!.trim().replaceAll("\n", " ")], ended.stderr).toEqual([code, expected])
  })
})
