import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { gzipSync } from "node:zlib"
import { describe, expect, it } from "vitest"
import { folder, linemill, shell, until } from "../support.ts"
import { append, following, logIn, move, SEVERAL_POLLS } from "./following.ts"
import { HEADER, read, savedState, saving, snapshot, summing, TRADES } from "./support.ts"

describe("--follow", () => {
  it.each([[[]], [["-o", "out"]], [["-o", "out.gz"]]])(
    "waits for a line's end, and never finishes: %j",
    async (flags) => {
      const cwd = logIn("1\r\n2")
      const run = following(cwd, ["p.ts", "app.log", ...flags])
      await run.sees("1:1\n")
      append(cwd, "0\r")
      await run.sees("1:1\n20:21\n")
      append(cwd, "\n3\n4")
      await run.sees("1:1\n20:21\n3:24\n")
      expect([await run.stop("SIGINT"), run.output()]).toEqual([130, "1:1\n20:21\n3:24\n"])
    }
  )

  it("reads earlier inputs to their end, and waits for the last to appear", async () => {
    const cwd = folder({ "old.gz": gzipSync("1"), "p.ts": summing() })
    const run = following(cwd, ["p.ts", "old.gz", "app.log"])
    await run.sees("1:1\n")
    append(cwd, "2\n")
    await run.sees("1:1\n2:3\n")
    expect(run.seen.stderr).toBe("app.log does not exist yet\n")
  })

  it("stays with a rotated file until its writer moves on", async () => {
    const cwd = logIn("1\n")
    const run = following(cwd)
    await run.sees("1:1\n")
    move(cwd, "app.log.1")
    append(cwd, "")
    await sleep(SEVERAL_POLLS * 2)
    append(cwd, "2\n3", "app.log.1")
    append(cwd, "4\nx\n")
    expect(await run.exited).toBe(1)
    expect(run.seen).toEqual({ stdout: "1:1\n2:3\n3:6\n4:10\n", stderr: expect.stringContaining("app.log:2:1") })
  })

  it("misses no generation while it is held up", async () => {
    const cwd = logIn("0\n".repeat(1e6))
    const run = following(cwd)
    await until(() => run.output() !== "")
    run.child.stdout.pause()
    for (const generation of [1, 2, 3]) {
      move(cwd, `moved-${generation}`)
      append(cwd, `${generation}\n`)
      await sleep(SEVERAL_POLLS * 2)
    }
    run.child.stdout.resume()
    await until(() => run.output().includes("3:"))
    expect(run.output().slice(4e6)).toBe("1:1\n2:3\n3:6\n")
  })

  it("misses no lines of a file that is truncated while it waits its turn", async () => {
    const cwd = logIn("0\n".repeat(1e6))
    const run = following(cwd)
    await until(() => run.output() !== "")
    run.child.stdout.pause()
    shell("mv app.log moved; echo 1 > app.log; sleep 0.7; echo 2 >> app.log; cp app.log app.log.1; echo 3 > app.log", {
      cwd
    })
    run.child.stdout.resume()
    await until(() => run.output().includes("3:"))
    expect(run.output().slice(4e6)).toBe("1:1\n2:3\n3:6\n")
  })

  it("reads each generation's own header, and needs none in an empty one", async () => {
    const cwd = logIn("")
    const run = following(cwd, ["order-book", "app.log"])
    await sleep(SEVERAL_POLLS)
    move(cwd, "app.log.2")
    append(cwd, `${HEADER}limit,A,s,sell,1,5\n`)
    await run.sees(TRADES)
    move(cwd, "app.log.1")
    append(cwd, "id;type;symbol;side;price;quantity\nb;limit;A;buy;1;5\n")
    await run.sees(`${TRADES}A,b,s,1.00,5\n`)
  })

  it("holds each generation to its count, once no more can come", async () => {
    const cwd = logIn("2\n1 toro\n")
    const args = ["sushi", "app.log", ...saving]
    const run = following(cwd, args)
    await run.sees("-1\n")
    move(cwd, "app.log.1")
    append(cwd, "1\n1 toro\n")
    await run.sees("-1\n-1\n")
    await run.stop()
    const { code, stderr } = linemill(["run", ...args], { cwd })
    expect([code, stderr]).toEqual([1, expect.stringMatching(/ends after 1.*app\.log\.1:3/s)])
  })

  it("holds a truncated generation to its count", async () => {
    const cwd = logIn("2\n1 toro\n")
    const run = following(cwd, ["sushi", "app.log"])
    await run.sees("-1\n")
    writeFileSync(join(cwd, "app.log"), "1\n1 toro\n")
    expect([await run.exited, run.seen.stderr]).toEqual([1, expect.stringContaining("ends after 1")])
  })

  it.each([
    ["less", "3\n", "3:6\n"],
    ["as much", "3\n4\n", "3:6\n4:10\n"],
    ["more", "3\n4\n5\n", "3:6\n4:10\n5:15\n"]
  ])("starts again at the top of a file that was truncated and holds %s", async (_, text, more) => {
    const cwd = logIn("1\n2\n")
    const run = following(cwd)
    await run.sees("1:1\n2:3\n")
    writeFileSync(join(cwd, "app.log"), text)
    await run.sees(`1:1\n2:3\n${more}`)
  })

  it("finds in the copy what it had not read before a truncation", async () => {
    const cwd = logIn("1\n")
    const run = following(cwd)
    await run.sees("1:1\n")
    run.child.kill("SIGSTOP")
    shell("echo 2 >> app.log; cp app.log app.log.1; echo 3 > app.log", { cwd })
    run.child.kill("SIGCONT")
    await run.sees("1:1\n2:3\n3:6\n")
  })

  it("ends quietly when its reader goes away", async () => {
    const cwd = logIn("1\n")
    const run = following(cwd)
    await run.sees("1:1\n")
    run.child.stdout.destroy()
    append(cwd, "2\n")
    expect([await run.exited, run.seen.stderr]).toEqual([0, ""])
  })
})

describe("--follow with --checkpoint", () => {
  const args = ["p.ts", "app.log", ...saving]
  const stoppedAfter = async (text: string, output: string) => {
    const cwd = logIn(text)
    const run = following(cwd, args)
    await until(() => read(cwd, "saved") !== undefined)
    await run.sees(output)
    expect(await run.stop()).toBe(143)
    return cwd
  }

  it("saves while idle, and survives kill -9 after a rotation", async () => {
    const cwd = logIn("1\n")
    const first = following(cwd, [...args, "--checkpoint-every", "0.2"])
    await first.sees("1:1\n")
    shell("rm app.log; echo 2 > app.log", { cwd })
    await until(() => savedState("p.ts", cwd) === "3\n")
    await first.stop("SIGKILL")
    append(cwd, "3\n")
    const second = following(cwd, args)
    await second.sees("1:1\n2:3\n3:6\n")
    await second.stop()
    expect([linemill(["run", ...args], { cwd }).code, read(cwd, "out")]).toEqual([0, "1:1\n2:3\n3:6\nsum 6\n"])
  })

  it.each([
    ["renamed", "echo 2 >> app.log; mv app.log anything; printf '3\\n4\\n' > app.log"],
    ["copied and truncated", "echo 2 >> app.log; cp app.log app.log.1; printf '3\\n4\\n' > app.log"],
    ["compressed", "echo 2 >> app.log; gzip < app.log > app.log-20240131.gz; printf '3\\n4\\n' > app.log"],
    ["rewritten by an editor", "printf '1\\n2\\n3\\n4\\n' > new; mv new app.log"],
    [
      "rotated twice",
      `echo 9 > app.log.3; touch -t 202001010000 app.log.3
       echo 2 >> app.log; mv app.log app.log.2; echo 3 | gzip > app.log.1.gz; echo 4 > app.log`
    ]
  ])("carries on in a file that was %s while it was down", async (_, script) => {
    const cwd = await stoppedAfter("1\n", "1:1\n")
    shell(script, { cwd })
    await following(cwd, args).sees("1:1\n2:3\n3:6\n4:10\n")
  })

  it("carries on in a file that was still empty after the one before was deleted", async () => {
    const cwd = logIn("1\n")
    const run = following(cwd, args)
    await run.sees("1:1\n")
    shell("mv app.log app.log.1; : > app.log; sleep 0.5; rm app.log.1; sleep 0.7", { cwd })
    await run.stop("SIGKILL")
    append(cwd, "2\n")
    await following(cwd, args).sees("1:1\n2:3\n")
  })

  it("passes over the hole that a writer leaves if it does not append", async () => {
    const cwd = logIn("1\n")
    const run = following(cwd, args)
    await run.sees("1:1\n")
    shell(": > app.log; truncate -s 600000 app.log; echo 2 >> app.log", { cwd })
    await run.sees("1:1\n2:3\n")
    await run.stop()
    append(cwd, "3\n")
    await following(cwd, args).sees("1:1\n2:3\n3:6\n")
  })

  it("finishes a renamed file of which it had read nothing", async () => {
    const cwd = await stoppedAfter("", "")
    shell("echo 1 >> app.log; mv app.log app.log.1; echo 2 > app.log", { cwd })
    await following(cwd, args).sees("1:1\n2:3\n")
  })

  it.each([
    ["was deleted", "1\n", "rm app.log; echo 5 > app.log", "1:1\n5:6\n"],
    ["was truncated", "1\n", "echo 5 > app.log", "1:1\n5:6\n"],
    ["was empty, and then copied", "", "sleep 0.1; echo 1 > app.log.1; echo 5 > app.log", "5:5\n"],
    [
      "has unclear successors",
      "1\n",
      "mv app.log app.log.1; echo 9 > app.log.2; touch -t 203701010000 app.log.2; echo 5 > app.log",
      "1:1\n5:6\n"
    ]
  ])("refuses if the file %s, until the gap is accepted", async (_, text, script, output) => {
    const cwd = await stoppedAfter(text, text && "1:1\n")
    shell(script, { cwd })
    const before = snapshot(cwd)
    const { code, stderr } = linemill(["run", ...args, "--follow"], { cwd })
    expect([code, stderr]).toEqual([2, expect.stringMatching(/lines may have been missed.*--accept-gap/)])
    expect(snapshot(cwd)).toEqual(before)
    await following(cwd, [...args, "--accept-gap"]).sees(output)
  })
})
