// Order, deadlines, jobs, state on disk, compression, skipping and kill -9, all at once and against one plain run.
// For more rounds: CROSSED_ROUNDS=100 npx vitest run test/crossed
import { readFileSync, statSync } from "node:fs"
import { join } from "node:path"
import { gunzipSync, gzipSync } from "node:zlib"
import { expect, it } from "vitest"
import { Dice } from "./fuzz/Dice.ts"
import { folder, linemill, start, until } from "./support.ts"

const pipeline = `import { Field, Format, Machine, Pipeline } from "linemill"
const input = Format.csv(Format.line("Move", { at: Field.int(), key: Field.word(), n: Field.int() }))
const machine = Machine.keyed(input, {
  key: "key",
  time: "at",
  initial: { sum: 0, seen: [] },
  on: {
    Move: ({ seen, sum }, { at, key, n }) =>
      sum + n < -8 ? Machine.reject({ _tag: "Overdrawn", sum }) : Machine.emit({ sum: sum + n, seen: [...seen, at] }, key + " " + (sum + n))
  },
  deadline: ({ seen }) => seen.at(-1) + 4500,
  onDeadline: ({ seen }, key) => Machine.emit({ sum: 0, seen: [] }, key + " closed " + seen),
  drop: ({ seen }) => seen.length === 0,
  finish: ({ sum }, key) => [key + " open " + sum]
})
export default Pipeline.make({ name: "crossed", input, order: { by: "at", lateness: 50 }, machine })`

const LINES = 7500

/** Nearly in order, with a few lines that are late or malformed. */
const log = (dice: Dice) => {
  const rows = Array.from({ length: LINES }, (_, at) => {
    const time = at - dice.below(dice.oneIn(500) ? 200 : 40)
    return `${time},k${dice.below(10_000)},${dice.oneIn(500) ? "x" : dice.below(19) - 9}\n`
  })
  return `at,key,n\n${rows.join("")}`
}

const sizeOf = (path: string) => statSync(path, { throwIfNoEntry: false })?.size ?? 0

const seeds = Array.from({ length: Number(process.env["CROSSED_ROUNDS"] ?? 3) }, (_, index) => index + 1)

it.each(seeds)("gives the plain run's output, rejects and exit code, with seed %i", async (seed) => {
  const dice = new Dice(Math.imul(seed, 0x2c1b3c6d))
  const texts = ["a", "b", "c"].map((name) => [name, log(dice)] as const)
  const packed = texts.map(([name, text]) => (dice.oneIn(2) ? [`${name}.gz`, gzipSync(text)] : [name, text]))
  const cwd = folder({ "p.mjs": pipeline, ...Object.fromEntries([...texts, ...packed]) })
  const skipping = ["run", "./p.mjs", "--on-error", "skip"]
  const plain = linemill([...skipping, "a", "b", "c", "--rejects", "plain"], { cwd })
  expect(plain).toMatchObject({ code: 3, stderr: expect.stringMatching(/InvalidField.*LateRecord.*Rejected\n$/) })

  const out = dice.pick(["out", "out.gz"])
  const size = out === "out" ? plain.stdout.length : gzipSync(plain.stdout).length
  const crossed = () => [
    ...skipping,
    ...packed.map(([name]) => String(name)),
    ...`-o ${out} --rejects rejects --checkpoint saved --checkpoint-every 0 --jobs ${1 + dice.below(3)}`.split(" "),
    ...(dice.oneIn(4) ? [] : ["--memory", "512K"])
  ]
  const endings = []
  for (const share of [5 + dice.below(25), 35 + dice.below(25)]) {
    const { child, exited } = start(crossed(), cwd)
    await until(() => sizeOf(join(cwd, out)) > (size * share) / 100 || child.exitCode !== null)
    child.kill("SIGKILL")
    endings.push(await exited)
  }
  expect(endings, "a run was killed midway").toContain(null)
  const { code, stderr } = linemill(crossed(), { cwd })

  const written = readFileSync(join(cwd, out))
  expect([code, stderr.split("\n").at(-2)]).toEqual([3, plain.stderr.split("\n").at(-2)])
  expect(String(out === "out" ? written : gunzipSync(written)) === plain.stdout).toBe(true)
  expect(readFileSync(join(cwd, "rejects"), "utf8")).toBe(readFileSync(join(cwd, "plain"), "utf8"))
})
