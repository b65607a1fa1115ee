// Every line once and in order, or a refusal, against the real logrotate.
import { execFile } from "node:child_process"
import { setTimeout as sleep } from "node:timers/promises"
import { promisify } from "node:util"
import { describe, expect, it } from "vitest"
import { logIn, SEVERAL_POLLS, skipTime, styles } from "./following.ts"
import { seeded, snapshot } from "./support.ts"

/** A doubt is a refusal only once the files have been still for a while. */
const noPatience = () => skipTime(2000)

describe.each(styles)("logrotate with %s", (style) => {
  it("loses and repeats nothing, between two looks or while down", async () => {
    const log = logIn("old\n", style)
    log.script("rotate; add a")
    const run = await log.follow().sees("a")
    log.script("add b; rotate; add a c; rotate; add d; rotate")
    await run.sees("a b a c d")
    // The file is empty, so a truncation does not show in it.
    log.script("add e; rotate; rotate; add f")
    await run.sees("a b a c d e f")
    log.script("rotate")
    await sleep(SEVERAL_POLLS)
    await run.kill()
    log.script("add g; rotate; add h; rotate; add i")
    expect(await log.finish()).toBe("a b a c d e f g h i")
  })

  const seeds = Array.from(
    { length: Number(process.env["SCHEDULES"] ?? 1) },
    (_, at) => at * 100 + styles.indexOf(style)
  )
  it.each(seeds)("keeps up with writes, rotations and kills: seed %i", async (seed) => {
    const random = seeded(seed)
    const log = logIn("0\n", style)
    let run = await log.follow().sees("0")
    await sleep(50)
    let count = 1
    for (let round = 0; round < 5; round++) {
      // Some writes are longer than a read's overlap, and all of them happen while the run is reading.
      const write = () => `seq ${count} ${(count += [1, 3, 1500][random(3)]!) - 1} >> app.log`
      const steps = Array.from({ length: 5 }, () =>
        [write, write, () => "rotate", () => `sleep 0.0${random(10)}`][random(4)]!()
      )
      const writing = promisify(execFile)("bash", ["-c", log.prelude + steps.join("\n")], { cwd: log.cwd })
      await sleep(random(120))
      expect(run.failure()).toBeUndefined()
      await (random(2) === 0 ? run.kill() : run.stop())
      if (random(3) === 0) await writing
      run = log.follow({ checkpointEvery: [0, 10][random(2)] })
      await writing
    }
    await run.sees(Array.from({ length: count }, (_, at) => at).join(" "))
  })
})

const day = (number: number, word: string) =>
  `sleep 0.01; echo ${word} > app-2026-01-0${number}.log; ln -sfn app-2026-01-0${number}.log app.log`

describe("is followed, running or down:", () => {
  it.each([
    [
      "a link that moves",
      `rm app.log; ${day(1, "a")}`,
      `add b; ${day(2, "c")}; ${day(3, "d")}; touch app-2026-01-04.log`
    ],
    ["a file renamed by hand", "", "add b; mv app.log app.log.old; add c d"],
    ["a name that gives no order", "", "add b; mv app.log app.log-01-31-2026; add c d"],
    ["a number before the extension", "", "add b; mv app.log app.2.log; echo c > app.1.log; add d"],
    ["a log beside another program's", "", "add b; mv app.log app.log.1; echo x > app-8080.log; add c d"],
    [
      "an old file that was put back",
      "",
      "echo x > app.log.2; touch -t 202001010000 app.log.2; add b; rotate; add c d"
    ],
    ["a copy that no truncation follows", "", "add b c d; sleep 0.02; cp app.log app.log.1"],
    [
      "a hole that a writer leaves",
      "",
      "add b; cp app.log app.log.1; : > app.log; truncate -s 300000 app.log; add c d"
    ],
    [
      "a line that a truncation splits",
      "",
      "printf 'b\\nc' >> app.log; cp app.log app.log.1; printf '\\nd\\n' > app.log"
    ]
  ])("%s", async (_, before, change) => {
    for (const isDown of [false, true]) {
      const log = logIn("a\n")
      log.script(before)
      const run = await log.follow().sees("a")
      if (isDown) await run.stop()
      log.script(change)
      await (await (isDown ? log.follow() : run).sees("a b c d")).stop()
      expect(await log.finish()).toBe("a b c d")
    }
  })
})

it("tells renamed generations apart that hold the same lines", async () => {
  const log = logIn("a\n", "create, compress, delaycompress")
  const run = await log.follow().sees("a")
  log.script("rotate; add a; rotate; add a; rotate; add a b")
  await run.sees("a a a a b")
})

it.each([["rm app.log"], ["mkdir old; mv app.log old"]])("follows a file that it holds after %s", async (script) => {
  const log = logIn("a\n")
  const run = await log.follow().sees("a")
  log.script(`add b; ${script}; add c`)
  await run.sees("a b c")
})

it("carries on when it has read lines that the copy lacks", async () => {
  const log = logIn("a\n")
  const run = await log.follow().sees("a")
  await run.stop()
  log.script("cp app.log copy; add b")
  const again = await log.follow().sees("a b")
  log.script("mv copy app.log.1; echo c > app.log")
  await again.sees("a b c")
})

it("joins a line that a truncation splits, also across a resume", async () => {
  const log = logIn("a\nb", "copytruncate")
  const run = await log.follow().sees("a")
  log.script("rotate")
  await sleep(SEVERAL_POLLS)
  await run.stop()
  log.script("rm app.log.1; add c")
  expect(await log.finish()).toBe("a bc")
})

it("takes a snapshot or an edited copy for the file itself", async () => {
  const log = logIn("a\n")
  await (await log.follow().sees("a")).stop()
  log.script("add b; cp app.log new; mv new app.log")
  await (await log.follow().sees("a b")).stop()
  log.script("add c; cp app.log snapshot")
  expect(await log.finish({ input: [log.at("snapshot")] })).toBe("a b c")
})

describe("is refused, until the gap is accepted:", () => {
  it.each([
    ["a deleted file", "rm app.log; touch other; add z", "do not show where to carry on", "a z"],
    ["a copy out of sight", "add b; mkdir old; cp app.log old; echo z > app.log", "it was truncated", "a z"],
    [
      "a hole in the numbers",
      "add b; mv app.log app.log.3; echo c > app.log.1; add z",
      "after app.log.3 is missing",
      "a b c z"
    ],
    ["numbers that run upwards", "mv app.log app.log.1; echo b > app.log.2; add z", "app.log.2 has new lines", "a z"],
    [
      "an older file with a later name",
      "mv app.log app.log.2; echo x > app.log.1; touch -t 202001010000 app.log.1; add z",
      "but is older",
      "a z"
    ],
    [
      "dates with the month first",
      "mv app.log app.log-01-01-2026; echo b > app.log-01-02-2026; add z",
      "does not place it",
      "a z"
    ],
    ["two files renamed by hand", "mv app.log first; echo b > second; add z", "second has new lines", "a z"],
    [
      "a copy that the file repeats",
      "cp app.log app.log.1; sleep 0.01; printf 'a\\nz\\n' > app.log",
      "may be a mere copy",
      "a z"
    ]
  ])("%s", async (_, change, cause, accepted) => {
    const log = logIn("a\n")
    await (await log.follow().sees("a")).stop()
    log.script(change)
    noPatience()
    const before = snapshot(log.cwd)
    expect(await log.follow().fails()).toMatch(new RegExp(`${cause}.*\`acceptGap\``))
    expect(await log.finish()).toContain(cause)
    expect(snapshot(log.cwd)).toEqual(before)
    await (await log.follow({ acceptGap: true }).sees(accepted)).stop()
    expect(await log.finish()).toBe(accepted)
  })

  it("a file that was empty, and may have been rotated away", async () => {
    const log = logIn("", "copytruncate, rotate 1")
    await (await log.follow().sees("")).kill()
    log.script("add a; rotate; add b; rotate; add c")
    noPatience()
    expect(await log.finish()).toContain("nothing shows that app.log.1 is the first")
    await log.follow({ acceptGap: true }).sees("b c")
  })

  it("each truncation that leaves no copy, where there is a checkpoint", async () => {
    const log = logIn("a\n")
    const run = await log.follow({ acceptGap: true }).sees("a")
    await sleep(SEVERAL_POLLS)
    log.script("echo b > app.log")
    expect(await run.fails()).toContain("it was truncated")
    await log.follow({ acceptGap: true }).sees("a b")
  })

  it
    .runIf(process.platform === "linux")
    .each(["mkdir old; mv app.log old/2; add b; mv app.log old/1; add c", "rm app.log; add b; rm app.log; add c"])(
    "a file that came and went between two looks: %s",
    async (change) => {
      const log = logIn("a\n")
      const run = await log.follow().sees("a")
      // The run's next look is then due before the system's events have been heard.
      await new Promise((resolve) => setImmediate(resolve))
      log.script(`${change}; sleep 0.2`)
      expect(await run.fails()).toContain("it was replaced")
    }
  )

  it("a file that went out of sight while nothing could be seen", async () => {
    const log = logIn("a\n")
    const run = await log.follow().sees("a")
    log.script("mkdir old; mv app.log old/2; add b; mv app.log old/1; add c")
    skipTime(3000)
    expect(await run.fails()).toContain("it was replaced")
  })
})

it("fails on a new log that cannot be read", async () => {
  const log = logIn("a\n")
  const run = await log.follow().sees("a")
  log.script("mv app.log app.log.1; mkdir app.log")
  noPatience()
  expect(await run.fails()).toContain("not a regular file")
})
