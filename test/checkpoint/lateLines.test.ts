// Writers that keep a file open after it has been rotated.
import { closeSync, existsSync, openSync, renameSync, writeFileSync, writeSync } from "node:fs"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { describe, expect, it, onTestFinished } from "vitest"
import { folder, jsonLines, linemill, shell, until } from "../support.ts"
import { append, following, logIn, move, SEVERAL_POLLS } from "./following.ts"
import { HEADER, read, savedState, saving, seeded, snapshot, summing, TRADES } from "./support.ts"

const writer = (cwd: string) => {
  const fd = openSync(join(cwd, "app.log"), "a")
  onTestFinished(() => closeSync(fd))
  return (text: string) => void writeSync(fd, text)
}

/** A pipeline file that sets its process's clock ahead, by the minutes that `skip` is given. */
const withClock = (source: string) => `
  import { readFileSync } from "node:fs"
  const now = Date.now
  Date.now = () => now() + 60_000 * Number(readFileSync("minutes", "utf8"))
  ${source}`
const clockedLog = (text: string, source = summing()) =>
  folder({ "app.log": text, "p.ts": withClock(source), minutes: "0" })
const skip = (cwd: string, minutes: number) => shell(`echo ${minutes} > m; mv m minutes`, { cwd })

/** Gives a run that has read 1 in what is now app.log.1, and 10 in app.log. */
const rotated = async (cwd: string, args?: Array<string>) => {
  const run = following(cwd, args)
  await run.sees("1:1\n")
  move(cwd, "app.log.1")
  append(cwd, "10\n")
  await run.sees("1:1\n10:11\n")
  return run
}

describe("late lines", () => {
  it("are read in a renamed or deleted file, each once it is whole", async () => {
    const cwd = logIn("1\n")
    const late = writer(cwd)
    const run = await rotated(cwd)
    late("2")
    append(cwd, "5")
    await sleep(SEVERAL_POLLS * 2)
    late("0\n")
    await run.sees("1:1\n10:11\n20:31\n")
    shell("gzip app.log.1", { cwd })
    await sleep(SEVERAL_POLLS * 2)
    late("3\n")
    await run.sees("1:1\n10:11\n20:31\n3:34\n")
    append(cwd, "0\n")
    await run.sees("1:1\n10:11\n20:31\n3:34\n50:84\n")
  })

  it("are read in a file that was empty when it was rotated", async () => {
    const cwd = logIn("1\n")
    const run = following(cwd)
    await run.sees("1:1\n")
    move(cwd, "app.log.2")
    const late = writer(cwd)
    await sleep(SEVERAL_POLLS * 2)
    move(cwd, "app.log.1")
    append(cwd, "2\n")
    await run.sees("1:1\n2:3\n")
    late("3\n")
    await run.sees("1:1\n2:3\n3:6\n")
  })

  it("have their own generation's header, open quotes and line numbers", async () => {
    const cwd = logIn(`${HEADER}limit,A,s,sell,1,9\n`)
    const run = following(cwd, ["order-book", "app.log", "--on-error", "skip", "--error-format", "json"])
    await run.sees(TRADES)
    move(cwd, "app.log.1")
    append(cwd, "id;type;symbol;side;price;quantity\nn;limit;A;buy;1;1\n")
    await run.sees(`${TRADES}A,n,s,1.00,1\n`)
    append(cwd, 'limit,A,"b', "app.log.1")
    await sleep(SEVERAL_POLLS)
    append(cwd, '2",buy,1,2\nbad\n', "app.log.1")
    await run.sees(`${TRADES}A,n,s,1.00,1\nA,b2,s,1.00,2\n`)
    append(cwd, "bad\nm;limit;A;buy;1;3\n")
    await run.sees(`${TRADES}A,n,s,1.00,1\nA,b2,s,1.00,2\nA,m,s,1.00,3\n`)
    await until(() => run.seen.stderr.split("\n").length > 2)
    expect(jsonLines(run.seen.stderr).map(({ line }) => line)).toEqual([4, 3])
  })

  it("count towards their own generation, which is held to its count when it is let go", async () => {
    const cwd = clockedLog("3\n1 toro\n", 'export { default } from "linemill/pipelines/sushi"')
    const run = following(cwd)
    await run.sees("-1\n")
    move(cwd, "app.log.1")
    append(cwd, "1\n1 toro\n")
    await run.sees("-1\n-1\n")
    append(cwd, "1 toro\n", "app.log.1")
    await run.sees("-1\n-1\n-1\n")
    skip(cwd, 61)
    expect([await run.exited, run.seen.stderr]).toEqual([1, expect.stringContaining("ends after 2")])
  })

  it.each([
    ["renamed", "true", 59, 61],
    ["deleted", "rm app.log.1", 4, 6]
  ])("are awaited in a %s file until it has been quiet for long enough", async (_, script, short, long) => {
    const cwd = clockedLog("1\n")
    const late = writer(cwd)
    const run = await rotated(cwd)
    shell(script, { cwd })
    skip(cwd, short)
    await sleep(SEVERAL_POLLS)
    late("20\n3")
    await run.sees("1:1\n10:11\n20:31\n")
    skip(cwd, short * 2)
    await sleep(SEVERAL_POLLS)
    expect(run.output()).toBe("1:1\n10:11\n20:31\n")
    skip(cwd, short + long)
    await run.sees("1:1\n10:11\n20:31\n3:34\n")
  })

  it("are awaited in 32 files, and the quietest is let go first", async () => {
    const cwd = logIn("0\n")
    const run = following(cwd)
    for (let count = 1; count <= 33; count++) {
      await until(() => run.output().split("\n").length > count)
      expect(run.output()).toBe("0:0\n".repeat(count))
      if (count === 2) await sleep(SEVERAL_POLLS, append(cwd, "7", "moved-1"))
      move(cwd, `moved-${count}`)
      append(cwd, count < 33 ? "0\n" : "0")
    }
    await run.sees(`${"0:0\n".repeat(33)}7:7\n`)
  })
})

describe("late lines with --checkpoint", () => {
  const args = ["p.ts", "app.log", ...saving]
  const stopped = async (late: string, signal: NodeJS.Signals = "SIGTERM") => {
    const cwd = logIn("1\n")
    const run = await rotated(cwd, [...args, "--checkpoint-every", "0"])
    await sleep(SEVERAL_POLLS * 2, append(cwd, late, "app.log.1"))
    await until(() => savedState("p.ts", cwd) === "11\n")
    await run.stop(signal)
    return cwd
  }
  const whileDown = [
    ["stays", ""],
    ["is renamed", "mv app.log.1 anything"],
    ["is compressed", "gzip app.log.1"],
    ["is rotated again", "mv app.log.1 app.log.2; mv app.log app.log.1; : > app.log"],
    [
      "is compressed with its successor",
      "gzip < app.log > app.log.1.gz; mv app.log.1 app.log.2; gzip app.log.2; : > app.log"
    ]
  ]

  it.each(whileDown)("are read after kill -9 in a file that %s", async (_, script) => {
    const cwd = await stopped("2", "SIGKILL")
    shell(`echo 0 >> app.log.1; ${script}\necho 3 >> app.log`, { cwd })
    await following(cwd, args).sees("1:1\n10:11\n20:31\n3:34\n")
  })

  it.each(whileDown)("are read without --follow in a file that %s", async (_, script) => {
    const cwd = await stopped("2")
    shell(`echo 0 >> app.log.1; ${script}\necho 3 >> app.log`, { cwd })
    for (const _time of [1, 2]) {
      const { code, stderr } = linemill(["run", ...args, "--stats", "--error-format", "json"], { cwd })
      expect([code, read(cwd, "out")], stderr).toEqual([0, "1:1\n10:11\n20:31\n3:34\nsum 34\n"])
      expect(jsonLines(stderr)).toMatchObject([{ lines: 4 }])
    }
  })

  it("can still complete a half line that a run without --follow took as whole", async () => {
    const cwd = await stopped("2")
    expect([linemill(["run", ...args], { cwd }).code, read(cwd, "out")]).toEqual([0, "1:1\n10:11\n2:13\nsum 13\n"])
    shell("echo 0 >> app.log.1; echo 3 > next", { cwd })
    linemill(["run", "p.ts", "app.log", "next", ...saving], { cwd })
    expect(read(cwd, "out")).toBe("1:1\n10:11\n20:31\n3:34\nsum 34\n")
  })

  it("do not hide a later generation by making their own look newer", async () => {
    const cwd = await stopped("")
    const script = `mv app.log.1 app.log.3; mv app.log app.log.2; echo 3 > app.log.1; echo 4 > app.log
      sleep 0.05; echo 2 >> app.log.2; sleep 0.05; echo 20 >> app.log.3`
    shell(script, { cwd })
    await following(cwd, args).sees("1:1\n10:11\n20:31\n2:33\n3:36\n4:40\n")
  })

  it("are saved at once when they come from a deleted file", async () => {
    const cwd = logIn("1\n")
    const late = writer(cwd)
    const run = await rotated(cwd, [...args, "--checkpoint-every", "1000"])
    shell("rm app.log.1", { cwd })
    late("2\n")
    await until(() => savedState("p.ts", cwd) === "13\n")
    await run.stop("SIGKILL")
    append(cwd, "3\n")
    await following(cwd, args).sees("1:1\n10:11\n2:13\n3:16\n")
  })

  it("stop the run if they are bad, and are read once they are fixed", async () => {
    const cwd = logIn("1\n")
    const run = await rotated(cwd, args)
    append(cwd, "2\nx\n3\n", "app.log.1")
    expect([await run.exited, run.seen.stderr]).toEqual([1, expect.stringContaining(":3:1")])
    shell("sed s/x/7/ app.log.1 > new; mv new app.log.1", { cwd })
    await following(cwd, args).sees("1:1\n10:11\n2:13\n7:20\n3:23\n")
  })

  it("are a gap if their file is gone with half a line in it", async () => {
    const cwd = await stopped("2")
    shell("rm app.log.1; echo 3 >> app.log", { cwd })
    const before = snapshot(cwd)
    const { code, stderr } = linemill(["run", ...args], { cwd })
    expect([code, stderr]).toEqual([2, expect.stringMatching(/earlier generation.*--follow --accept-gap/)])
    expect(snapshot(cwd)).toEqual(before)
    await following(cwd, [...args, "--accept-gap"]).sees("1:1\n10:11\n3:14\n")
  })

  // Each generation has a writer of its own, which writes its rows in pieces, under its own order of columns.
  const echoing = `
    import { Field, Format, Machine, Pipeline } from "linemill"
    const input = Format.csv(Format.line("Row", { file: Field.int(), row: Field.int() }))
    const on = { Row: (count, { file, row }) => Machine.emit(count + 1, file + " " + row) }
    const machine = Machine.make(input, { initial: 0, on, finish: (count) => ["rows " + count] })
    export default Pipeline.make({ name: "echoing", input, machine })`
  const seeds = Array.from({ length: Number(process.env["FOLLOW_SEEDS"] ?? 3) }, (_, index) => index + 1)

  it.each(seeds)("are each read once, through random rotations and crashes: seed %i", async (seed) => {
    const random = seeded(seed * 7919)
    const cwd = folder({ "p.ts": echoing })
    const logs: Array<{ write: (text: string) => void; rows: Array<string>; unwritten: string; isClosed?: true }> = []
    const addRow = (file: number) => {
      const log = logs[file]!
      const row = log.rows.length * 37
      log.rows.push(`${file} ${row}`)
      log.unwritten += file % 2 === 0 ? `${file},${row}\r\n` : `"${row}";${file}\n`
    }
    const flush = (file: number, most = Infinity) => {
      const log = logs[file]!
      log.write(log.unwritten.slice(0, most))
      log.unwritten = log.unwritten.slice(most)
    }
    const nameOf = (age: number) => join(cwd, age === 0 ? "app.log" : `app.log.${age}`)
    const rotate = () => {
      // Half a line would be read as the file's last.
      if (logs.length > 0) flush(logs.length - 1)
      for (let age = logs.length - 1; age >= 0; age--)
        for (const ending of ["", ".gz"])
          if (existsSync(nameOf(age) + ending)) renameSync(nameOf(age) + ending, nameOf(age + 1) + ending)
      writeFileSync(nameOf(0), "")
      logs.push({ write: writer(cwd), rows: [], unwritten: logs.length % 2 === 0 ? "file,row\r\n" : "row;file\n" })
      addRow(logs.length - 1)
      flush(logs.length - 1)
    }
    const printed = () => read(cwd, "out") ?? ""
    const write = () => {
      const file = random(logs.length)
      if (logs[file]!.isClosed) return
      addRow(file)
      flush(file, printed().includes(`${file + 1} 0\n`) || file === logs.length - 1 ? 1 + random(14) : Infinity)
    }
    const compress = () => {
      const file = random(logs.length)
      if (file === logs.length - 1 || logs[file]!.isClosed) return
      flush(file)
      logs[file]!.isClosed = true
      shell(`gzip ${nameOf(logs.length - 1 - file)}`)
    }

    rotate()
    for (let life = 0; life < 5; life++) {
      const run = following(cwd, [...args, "--checkpoint-every", ["0", "0.1", "10"][random(3)]!])
      const caughtUp = () =>
        until(() => {
          expect(run.child.exitCode, run.seen.stderr).toBeNull()
          return run.output().includes(`${logs.length - 1} 0\n`)
        })
      // This row shows that the run has started, since no earlier one can have printed it.
      addRow(logs.length - 1)
      flush(logs.length - 1)
      const marker = `${logs.at(-1)!.rows.at(-1)}\n`
      await until(() => run.output().includes(marker) || run.child.exitCode !== null)
      for (let step = random(12); step >= 0; step--) {
        if (random(5) === 0) await caughtUp().then(rotate)
        else write()
        await sleep(random(60))
      }
      expect(run.child.exitCode, run.seen.stderr).toBeNull()
      await run.stop(random(3) === 0 ? "SIGTERM" : "SIGKILL")
      for (let step = random(8); step > 0; step--) [rotate, compress, write, write][random(4)]!()
      if (random(4) === 0) linemill(["run", ...args], { cwd })
    }
    logs.forEach((_, file) => flush(file))
    const { code, stderr } = linemill(["run", ...args], { cwd })
    expect([code, stderr]).toEqual([0, ""])
    const lines = read(cwd, "out")!.trimEnd().split("\n")
    expect(lines.pop()).toBe(`rows ${lines.length}`)
    expect(lines.toSorted((a, b) => parseInt(a) - parseInt(b))).toEqual(logs.flatMap(({ rows }) => rows))
  })
})
