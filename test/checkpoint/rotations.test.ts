// Rotation as logrotate does it, in each of its styles.
import { setTimeout as sleep } from "node:timers/promises"
import { describe, expect, it } from "vitest"
import { folder, linemill, shell, until } from "../support.ts"
import { append, following, logIn, SEVERAL_POLLS } from "./following.ts"
import { read, savedState, saving, summing } from "./support.ts"

const shift = `for n in 8 7 6 5 4 3 2 1; do for z in "" .gz; do
  [ ! -e app.log.$n$z ] || mv app.log.$n$z app.log.$((n + 1))$z; done; done`
const count = "$(ls app.log* | wc -l)"
const styles = Object.entries({
  create: `${shift}; mv app.log app.log.1; : > app.log`,
  nocreate: `${shift}; mv app.log app.log.1`,
  compress: `${shift}; mv app.log app.log.1; : > app.log; gzip app.log.1`,
  "compress, with a new time": `${shift}; gzip < app.log > app.log.1.gz; rm app.log; : > app.log`,
  delaycompress: `[ ! -e app.log.1 ] || gzip app.log.1; ${shift}; mv app.log app.log.1; : > app.log`,
  dateext: `mv app.log app.log-2024010${count}; : > app.log`,
  copytruncate: `${shift}; cp app.log app.log.1; : > app.log`,
  "copytruncate and compress": `${shift}; cp app.log app.log.1; : > app.log; gzip app.log.1`,
  "copytruncate and delaycompress": `[ ! -e app.log.1 ] || gzip app.log.1; ${shift}; cp app.log app.log.1; : > app.log`
})

const sums = (...values: Array<number>) =>
  values.map((value, at) => `${value}:${values.slice(0, at + 1).reduce((a, b) => a + b)}\n`).join("")

/** Runs a script in which `add` writes lines and `rotate` rotates. */
const operate = (cwd: string, style: string, script: string) => {
  const add = 'add() { printf "%s\\n" "$@" >> app.log; }'
  expect(shell(`set -e; ${add}; rotate() { ${style}; }; ${script}`, { cwd }).stderr).toBe("")
}

/** Runs it between two looks. */
const unseen = (run: ReturnType<typeof following>, ...what: Parameters<typeof operate>) => {
  run.child.kill("SIGSTOP")
  operate(...what)
  run.child.kill("SIGCONT")
}

describe("rotations between two looks", () => {
  it.each([...styles, ["numbering upwards", `mv app.log app.log.${count}; : > app.log`]])(
    "lose and repeat nothing: %s",
    async (_, style) => {
      const cwd = logIn("99\n")
      operate(cwd, style, "rotate; add 1")
      const run = following(cwd)
      await run.sees(sums(1))
      unseen(run, cwd, style, "add 2; rotate; add 3; rotate; add 4; rotate")
      await run.sees(sums(1, 2, 3, 4))
      await sleep(SEVERAL_POLLS)
      // The file is empty now, so a truncation does not show in it.
      unseen(run, cwd, style, "add 5; rotate; add 6; rotate; add 7")
      await run.sees(sums(1, 2, 3, 4, 5, 6, 7))
      await sleep(SEVERAL_POLLS)
      append(cwd, "8\n")
      await run.sees(sums(1, 2, 3, 4, 5, 6, 7, 8))
    }
  )

  it.each(styles)("are followed as they happen: %s", async (_, style) => {
    const cwd = logIn("0\n")
    const run = following(cwd, ["p.ts", "app.log", ...saving])
    await run.sees(sums(0))
    operate(cwd, style, "for value in 1 2 3 4 5 6 7 8; do add $value; rotate; sleep 0.0$value; done; add 9")
    await run.sees(sums(0, 1, 2, 3, 4, 5, 6, 7, 8, 9))
  })

  it.each(styles.slice(0, 5))("are told apart when they hold the same lines: %s", async (_, style) => {
    const cwd = logIn("1\n")
    const run = following(cwd)
    await run.sees(sums(1))
    unseen(run, cwd, style, "rotate; add 1; rotate; add 1; rotate; add 1 2")
    await run.sees(sums(1, 1, 1, 1, 2))
  })

  it("go on after the rest of a file has been read from a compressed copy", async () => {
    const cwd = logIn("0\n")
    const run = following(cwd)
    const values = Array.from({ length: 25 }, (_, at) => at)
    await run.sees(sums(0))
    const script = `for n in $(seq 1 2 23); do add $n; sleep 0.2; add $((n + 1)); rotate; sleep 0.1$((n % 10)); done`
    operate(cwd, "gzip < app.log > app.log.1.gz; : > app.log", script)
    await run.sees(sums(...values))
  })

  it("are noticed while there is no file at the path", async () => {
    const cwd = logIn("1\n")
    const run = following(cwd)
    await run.sees(sums(1))
    operate(cwd, styles[1]![1], "rotate; sleep 0.5")
    unseen(run, cwd, styles[1]![1], "add 2; rotate")
    await run.sees(sums(1, 2))
  })

  it("bring back neither an earlier input nor an old file that was put there", async () => {
    const cwd = folder({ "app.log.1": "1\n", "app.log": "2\n", "p.ts": summing() })
    const run = following(cwd, ["p.ts", "app.log.1", "app.log"])
    await run.sees(sums(1, 2))
    const restore = "echo 99 > app.log.7; touch -t 202001010000 app.log.7"
    unseen(run, cwd, styles[0]![1], `${restore}; rotate; add 3; rotate; add 4`)
    await run.sees(sums(1, 2, 3, 4))
  })

  it("leave each report with the name that its file now has", async () => {
    const cwd = logIn("1\n")
    const run = following(cwd)
    await run.sees(sums(1))
    unseen(run, cwd, styles[0]![1], "rotate; add 2; rotate; add 3")
    await run.sees(sums(1, 2, 3))
    append(cwd, "x\n", "app.log.2")
    expect([await run.exited, run.seen.stderr]).toEqual([1, expect.stringContaining("--> app.log.2:2:1")])
  })
})

describe("rotations while linemill is down", () => {
  const args = ["p.ts", "app.log", ...saving]
  const killedAfter = async (cwd: string, state: number) => {
    const run = following(cwd, [...args, "--checkpoint-every", "0"])
    await until(() => savedState("p.ts", cwd) === `${state}\n` || run.child.exitCode !== null)
    await run.stop("SIGKILL")
    expect(run.seen.stderr).toBe("")
  }

  it.each(styles)("lose and repeat nothing: %s", async (_, style) => {
    const cwd = logIn("99\n")
    operate(cwd, style, "rotate; add 1")
    await killedAfter(cwd, 1)
    operate(cwd, style, "add 2; rotate; add 3; rotate; add 4")
    await killedAfter(cwd, 10)
    operate(cwd, style, "rotate; add 5; rotate; add 6")
    const { code, stderr } = linemill(["run", ...args], { cwd })
    expect([code, read(cwd, "out")], stderr).toEqual([0, `${sums(1, 2, 3, 4, 5, 6)}sum 21\n`])
  })

  it.each(styles)("are noticed when each generation starts alike: %s", async (_, style) => {
    const cwd = logIn("1\n")
    await killedAfter(cwd, 1)
    operate(cwd, style, "add 2; rotate; add 1 3; rotate; add 1 4")
    const { code, stderr } = linemill(["run", ...args], { cwd })
    expect([code, read(cwd, "out")], stderr).toEqual([0, `${sums(1, 2, 1, 3, 1, 4)}sum 12\n`])
  })

  it.each(styles.filter(([name]) => !/nocreate|new time/.test(name)))(
    "are read when the file was empty at the checkpoint: %s",
    async (_, style) => {
      const cwd = logIn("1\n")
      const run = following(cwd, args)
      await run.sees(sums(1))
      operate(cwd, style, "rotate; sleep 0.5; rotate; sleep 0.5")
      await run.stop("SIGKILL")
      operate(cwd, style, "add 2; rotate; add 3; rotate; add 4")
      await following(cwd, args).sees(sums(1, 2, 3, 4))
    }
  )

  it("are not seen in a copy that no truncation followed", async () => {
    const cwd = logIn("1\n")
    await killedAfter(cwd, 1)
    shell("echo 2 >> app.log; cp app.log app.log.1; echo 3 >> app.log", { cwd })
    await following(cwd, args).sees(sums(1, 2, 3))
  })

  it("are not seen when a run is given a snapshot of the file", async () => {
    const cwd = logIn("1\n")
    await killedAfter(cwd, 1)
    shell("echo 2 >> app.log; cp app.log snapshot", { cwd })
    linemill(["run", "p.ts", "snapshot", ...saving], { cwd })
    expect(read(cwd, "out")).toBe(`${sums(1, 2)}sum 3\n`)
  })
})
