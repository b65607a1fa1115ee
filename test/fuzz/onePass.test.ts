// Whatever the one-pass reader takes, the general scanner alone reads to the same result, at the same place.
// A short seeded run by default. For a long one: FUZZ_ROUNDS=100000 FUZZ_SEED=7 npx vitest run test/fuzz/onePass
import { deepStrictEqual } from "node:assert"
import { Field, Format } from "linemill"
import { expect, it } from "vitest"
import { TextSource } from "../../src/internal/read/TextSource.ts"
import { csv } from "./csv.ts"
import { Dice } from "./Dice.ts"
import { jsonl } from "./json.ts"
import { log, logfmt } from "./log.ts"
import { delimited, spaced } from "./positional.ts"
import { dump, fixedWidth } from "./tables.ts"
import { mixtures, type Sample } from "./usual.ts"

const rounds = Number(process.env.FUZZ_ROUNDS ?? 900)
const seed = Number(process.env.FUZZ_SEED ?? 1)

/** Notes all that a run can see of a source. Without `onePass`, its syntaxes have only their general scanners. */
const observer = ({ document }: Format.Format<unknown>, onePass: boolean) => {
  const counts = { actions: 0, general: 0 }
  const sections = document.map(({ syntax, ...section }) => {
    const reader: typeof syntax.reader = (context) => {
      const read = syntax.reader(context)
      return (block, start) => {
        // Every line is tried, however many have been odd.
        ;(source.reader as any).usual.resting = 0
        const action = read(block, start)
        counts.general += Number(action !== undefined)
        return action
      }
    }
    return { ...section, syntax: { ...syntax, reader, onePass: onePass ? syntax.onePass : undefined } }
  })
  const source = new TextSource(sections, { keepRejects: true })
  const read = (bytes: Buffer, cuts: ReadonlyArray<number>) => {
    const seen: Array<unknown> = []
    const accept = (action: unknown) => {
      counts.actions++
      return seen.push([action, source.position, source.lastLine, source.record(), source.ignored]) % 5 !== 0
    }
    const drain = () => {
      for (let pause; (pause = source.read(accept)) !== "dry"; source.advance()) {
        if (pause === "malformed" && seen.push(source.badLine()) && source.badLine().isFatal) return false
      }
      return true
    }
    source.open("input")
    const chunks = [0, ...cuts].map((start, index) => bytes.subarray(start, cuts[index]))
    if (chunks.every((chunk) => (source.feed(chunk), drain()))) {
      source.close()
      drain()
    }
    return [...seen, source.position, source.ignored]
  }
  return { read, counts }
}

const differ = (name: string, samples: (dice: Dice) => ReadonlyArray<Sample>, share: number) =>
  it(name, { timeout: 120_000 + rounds * 10 }, () => {
    const dice = new Dice(Math.imul(seed, 0x2c1b3c6d))
    const all = samples(dice).map(({ format, write }) => ({
      write,
      one: observer(format, true),
      general: observer(format, false)
    }))
    for (let round = 0; round < rounds; round++) {
      const index = dice.below(all.length)
      const { general, one, write } = all[index]!
      const text = write(dice)
      const bytes = Buffer.from(text)
      if (dice.oneIn(30)) bytes[dice.below(bytes.length + 1)] = 0xff
      const cuts = dice.oneIn(3) ? dice.cuts(bytes.length) : []
      try {
        deepStrictEqual(one.read(bytes, cuts), general.read(bytes, cuts))
      } catch (cause) {
        throw new Error(`seed ${seed}, round ${round}, format ${index}: ${JSON.stringify(text)}`, { cause })
      }
    }
    const sum = (count: "actions" | "general") => all.reduce((total, { one }) => total + one.counts[count], 0)
    expect(1 - sum("general") / sum("actions")).toBeGreaterThan(share)
  })

differ("the parsers' own samples", () => [spaced, delimited, csv, dump, fixedWidth, jsonl, log, logfmt].flat(), 0.1)

for (const [name, mixture] of Object.entries(mixtures)) {
  differ(name, (dice) => Array.from({ length: Math.min(400, rounds / 30) }, () => mixture(dice)), 0.3)
}

it("keeps cells apart while its vocabulary grows, fills up and grows choosy", () => {
  const format = Format.delimited(
    ",",
    Format.line("Pair", { few: Field.text(), many: Field.text({ foldCase: "upper" }) })
  )
  const pairs = Array.from({ length: 150_000 }, (_, i) => [`k${i % 3000}`, `k${i < 120_000 ? i >> 1 : i}`])
  const source = new TextSource(format.document, {})
  let [index, wrong] = [0, 0]
  source.feed(Buffer.from(`${pairs.join("\n")}\n`))
  source.read(({ few, many }) => {
    const [one, other] = pairs[index++]!
    wrong += Number(few !== one || many !== other!.toUpperCase())
    return true
  })
  expect({ index, wrong }).toEqual({ index: pairs.length, wrong: 0 })
})
