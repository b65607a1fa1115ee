// A rotation is many system calls, and so is a look at the files. Here a seed decides how the two interleave.
import fs from "node:fs"
import { syncBuiltinESMExports } from "node:module"
import { setTimeout as sleep } from "node:timers/promises"
import { gzipSync } from "node:zlib"
import { Field, Format } from "linemill"
import { beforeEach, describe, expect, it, vi } from "vitest"
import { echoing, logIn, styles } from "./following.ts"
import { seeded } from "./support.ts"

const hook = { beforeCall: () => {}, isInside: false }

/** Its own calls do not count. */
const apart = (work: () => void) => {
  if (hook.isInside) return
  hook.isInside = true
  work()
  hook.isInside = false
}

/** Long enough for the times of files to move on. logrotate takes longer than this to start. */
const tick = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10)

function* compress(path: string) {
  const { atimeMs, mtimeMs } = fs.statSync(path)
  yield fs.writeFileSync(`${path}.gz`, "")
  yield fs.writeFileSync(`${path}.gz`, gzipSync(fs.readFileSync(path)))
  yield fs.utimesSync(`${path}.gz`, atimeMs / 1000, mtimeMs / 1000)
  yield fs.unlinkSync(path)
}

/** logrotate's system calls, in its order. */
function* rotate(path: string, style: string, count: number) {
  const has = (rule: string) => style.split(", ").includes(rule)
  if (!fs.existsSync(path)) return
  tick()
  const first = has("dateext") ? `${path}-${20260101 + count}` : `${path}.1`
  if (has("delaycompress") && fs.existsSync(first)) yield* compress(first)
  const ending = has("compress") ? ".gz" : ""
  for (let n = count; n > 0; n--)
    if (fs.existsSync(`${path}.${n}${ending}`))
      yield fs.renameSync(`${path}.${n}${ending}`, `${path}.${n + 1}${ending}`)
  if (has("copytruncate")) {
    const bytes = fs.readFileSync(path)
    yield fs.writeFileSync(first, "")
    yield fs.appendFileSync(first, bytes.subarray(0, bytes.length >> 1))
    yield fs.appendFileSync(first, bytes.subarray(bytes.length >> 1))
    yield fs.truncateSync(path)
  } else {
    yield fs.renameSync(path, first)
    if (has("create")) yield fs.writeFileSync(path, "")
  }
  if (has("compress") && !has("delaycompress")) yield* compress(first)
  tick()
}

beforeEach(() => {
  const later = setTimeout
  vi.stubGlobal("setTimeout", (run: () => void, millis: number) => later(run, millis / 25))
  const { fstatSync, openSync, readdirSync, readSync, statSync } = fs
  const real = { fstatSync, openSync, readdirSync, readSync, statSync }
  for (const [name, call] of Object.entries<any>(real))
    Reflect.set(fs, name, (...args: Array<unknown>) => (apart(hook.beforeCall), call(...args)))
  syncBuiltinESMExports()
  return () => {
    vi.unstubAllGlobals()
    Object.assign(hook, { beforeCall: () => {}, isInside: false })
    Object.assign(fs, real)
    syncBuiltinESMExports()
  }
})

describe.each(styles)("%s", (style) => {
  const length = Number(process.env["SCHEDULES"] ?? 3)
  const seeds = Array.from({ length }, (_, at) => at * 100 + styles.indexOf(style))

  it.each(seeds)("gives every line once, wherever the calls of a rotation fall: seed %i", async (seed) => {
    const random = seeded(seed)
    const log = logIn("0\n")
    await (await log.follow().sees("0")).stop()
    let run = log.follow()

    const lines = [0]
    const write = (count: number) =>
      fs.appendFileSync(
        log.at("app.log"),
        Array.from({ length: count }, () => `${lines.push(lines.length) - 1}\n`).join("")
      )
    const steps = (function* () {
      for (let count = 0; count < 8;)
        if (random(2) === 0) yield write([1, 3, 1500][random(3)]!)
        else yield* rotate(log.at("app.log"), style, count++)
      write(1)
    })()

    let isDone = false
    const [odds, most] = [[3, 10, 40][random(3)]!, [1, 6, 25][random(3)]!]
    const advance = () => {
      for (let left = 1 + random(most); left > 0 && !isDone; left--) isDone = steps.next().done === true
    }
    // A kill at any call would have left one of these.
    const saves = new Set<string>()
    hook.beforeCall = () => {
      if (fs.existsSync(log.at("saved"))) saves.add(fs.readFileSync(log.at("saved"), "latin1"))
      if (random(odds) === 0) advance()
    }
    for (let round = 1; !isDone; round++) {
      await sleep(10)
      expect(run.failure()).toBeUndefined()
      apart(advance)
      if (round % 4 > 0) continue
      await run.stop()
      if (saves.size > 0) fs.writeFileSync(log.at("saved"), [...saves][random(saves.size)]!, "latin1")
      saves.clear()
      run = log.follow({ checkpointEvery: [0, 10][random(2)] })
    }
    await run.sees(lines.join(" "))
  })
})

it("misses no generation of a file that has only its header, before whichever call it comes and goes", async () => {
  for (let call = 1; call <= 30; call++) {
    const log = logIn("word\n", "", echoing(Format.csv(Format.line("Word", { word: Field.word() }))))
    const path = log.at("app.log")
    fs.writeFileSync(`${path}.1`, "word\nold\n")
    const run = await log.follow().sees("")
    await sleep(20)
    // This makes the run look at the folder.
    fs.chmodSync(path, 0o600)
    let left = call
    hook.beforeCall = () => {
      if (--left !== 0) return
      fs.renameSync(`${path}.1`, `${path}.2`)
      tick()
      fs.appendFileSync(path, "a\n")
      Array.from(rotate(path, "copytruncate", 0))
      fs.appendFileSync(path, "word\nb\n")
    }
    await (await run.sees("a b")).stop()
  }
})
