// Every input ends in actions or positioned diagnostics: those of a naive reference, wherever the chunks fall.
// A short seeded run by default. For a long one: FUZZ_SECONDS=600 FUZZ_SEED=7 npx vitest run test/fuzz/parsers
import { deepStrictEqual, ok } from "node:assert"
import { setImmediate as breathe } from "node:timers/promises"
import { Diagnostic, type Format } from "linemill"
import { expect, it } from "vitest"
import { reader, type Reading } from "../formats/read.ts"
import { csv } from "./csv.ts"
import { Dice } from "./Dice.ts"
import { anyText, encoded, encoders, frame, wholeLines } from "./framing.ts"
import { jsonArray, jsonl, schema, writeArray } from "./json.ts"
import { events, log, logfmt } from "./log.ts"
import { delimited, spaced } from "./positional.ts"
import { file } from "./spellings.ts"
import { dump, fixedWidth } from "./tables.ts"
import type { Expected, Target } from "./Target.ts"

const seconds = Number(process.env.FUZZ_SECONDS ?? 0)
const seed = Number(process.env.FUZZ_SEED ?? 1)
const SHORT_RUN = 1500
const encodings = Object.keys(encoders)

/** Readers are kept, so that whatever one input leaves behind meets the next. */
const readers = new Map<Format.Format<unknown>, Record<string, ReturnType<typeof reader>>>()

const readTwice = (dice: Dice, format: Format.Format<unknown>, bytes: Buffer, encoding: string, limit: number) => {
  const kept = readers.get(format) ?? readers.set(format, {}).get(format)!
  const read = (kept[encoding + limit] ??= reader(format, { encoding, maxLineBytes: limit }))
  const cuts = dice.cuts(bytes.length)
  const whole = read(bytes)
  deepStrictEqual(read(bytes, cuts), whole)
  for (const found of whole.diagnostics) {
    ok(found.line >= 1 && found.line <= bytes.length + 1 && found.column >= 1 && found.column <= bytes.length + 1)
    ok(!/(?!\n)\p{Cc}/u.test(Diagnostic.render(found)), "a report has a control character in it")
  }
  return whole
}

const compare = ({ actions, diagnostics }: Reading, expected: Expected) => {
  const faults = diagnostics.map((found, index) =>
    Object.fromEntries(Object.keys(expected.faults[index] ?? found).map((key) => [key, found[key]]))
  )
  deepStrictEqual({ actions, faults }, { actions: expected.actions, faults: expected.faults })
}

/** Each round notes its input first, for the report of a failure. */
const fuzz = (name: string, round: (dice: Dice, note: (input: object) => void) => Reading) =>
  it(name, { timeout: (seconds + 120) * 1000 }, async () => {
    const dice = new Dice(Math.imul(seed, 0x2c1b3c6d))
    const deadline = Date.now() + seconds * 1000
    const seen = { cases: 0, actions: 0, diagnostics: 0 }
    let input = {}
    while (seconds > 0 ? Date.now() < deadline : seen.cases < SHORT_RUN) {
      try {
        const { actions, diagnostics } = round(dice, (noted) => (input = noted))
        seen.actions += actions.length
        seen.diagnostics += diagnostics.length
      } catch (cause) {
        throw new Error(`seed ${seed}, case ${seen.cases}: ${JSON.stringify(input)}`, { cause })
      }
      if (++seen.cases % 100 === 0) await breathe()
    }
    if (seconds > 0) console.log(name, seen)
    expect(Math.min(seen.actions, seen.diagnostics)).toBeGreaterThan(seen.cases / 4)
  })

const parsers: Record<string, ReadonlyArray<Target>> = {
  spaced,
  delimited,
  csv,
  dump,
  fixedWidth,
  jsonl,
  schema,
  log,
  logfmt,
  events
}

for (const [name, targets] of Object.entries(parsers)) {
  fuzz(name, (dice, note) => {
    const index = dice.below(targets.length)
    const target = targets[index]!
    const text = target.write(dice)
    note({ index, text })
    const reading = readTwice(dice, target.format, Buffer.from(text), "utf-8", 1 << 20)
    file.mark = undefined
    compare(reading, target.reference(text))

    const [encoding, limit] = [dice.pick(encodings), dice.pick([25, 120, 1 << 20])]
    const bytes = encoded(dice, text, encoding)
    note({ index, encoding, limit, hex: bytes.toString("hex") })
    readTwice(dice, target.format, bytes, encoding, limit)
    return reading
  })
}

fuzz("JSON array", (dice, note) => {
  const { items, text } = writeArray(dice)
  note({ text })
  const reading = readTwice(dice, jsonArray, Buffer.from(text), "utf-8", 1 << 20)
  file.mark = undefined
  const expected = jsonl[0]!.reference(items.join("\n"))
  deepStrictEqual([reading.actions, reading.diagnostics.length], [expected.actions, expected.faults.length])

  // What is not JSON is never passed in silence, unless it is objects outside any array.
  const damaged = dice.damaged(text, Array.from('[]{},"\\\n a')).join("")
  note({ damaged })
  if (readTwice(dice, jsonArray, Buffer.from(damaged), "utf-8", 1 << 20).diagnostics.length === 0) {
    if (!/^\s*\{|[\]}]\s*[[{]/.test(damaged)) JSON.parse(damaged)
  }

  const [encoding, limit] = [dice.pick(encodings), dice.pick([25, 120, 1 << 20])]
  const bytes = encoded(dice, text, encoding)
  note({ encoding, limit, hex: bytes.toString("hex") })
  readTwice(dice, jsonArray, bytes, encoding, limit)
  return reading
})

fuzz("framer", (dice, note) => {
  const [encoding, limit] = [dice.pick(encodings), dice.pick([1, 2, 3, 4, 7, 12, 100])]
  const bytes = encoded(dice, anyText(dice), encoding)
  note({ encoding, limit, hex: bytes.toString("hex") })
  const reading = readTwice(dice, wholeLines, bytes, encoding, limit)
  const expected = frame(bytes, encoding, limit)
  compare(reading, expected)
  deepStrictEqual(reading.rejects, expected.rejects)
  return reading
})
