// Whatever the one-pass printer takes, the syntax's own printer writes as the same bytes.
import { deepStrictEqual } from "node:assert"
import { expect, it } from "vitest"
import { Lines } from "../../src/internal/execute/collector.ts"
import { usualPrinterOf } from "../../src/internal/format/syntax/printerOf.ts"
import { reader } from "../formats/read.ts"
import { Dice } from "./Dice.ts"
import { noise } from "./Target.ts"
import { mixtures } from "./usual.ts"

const formats = Number(process.env.FUZZ_ROUNDS ?? 1200) / 60
const seed = Number(process.env.FUZZ_SEED ?? 1)

const numbers = [0, -0, -1, 21, 1.5, -1005, 1e-7, 1e21, 2 ** 53, NaN, 86_400_000, -1e14, 253_402_300_800_000, 5n]
const texts = ["", " a", "a ", "=1+1", "-", "one", "ONE", "größe", "sep=;", "a=b", "\ud800", "😀", "\ufeffa", "buy"]
const strangers = [...numbers, ...texts, undefined, null, true, [1]]

const printed = (lines: Lines, records: ReadonlyArray<unknown>) => {
  const errors = records.map((record) => {
    try {
      return lines.push(record)
    } catch (error) {
      return String(error)
    }
  })
  return { errors, formulas: lines.takeFormulas(), text: Buffer.from(lines.take()).toString() }
}

it.each(["positional", "csv", "fixedWidth", "json", "logfmt"])("%s", (name) => {
  const dice = new Dice(seed)
  let [all, usual] = [0, 0]
  for (let round = 0; round < formats; round++) {
    const { format, write } = mixtures[name]!(dice)
    const { syntax } = format.document.at(-1)!
    const read = reader(format)
    const records = Array.from({ length: 10 }, () => read(write(dice)).actions)
      .flat()
      .flatMap((action) => {
        const field = dice.pick(Object.keys(action))
        const damaged = typeof action[field] === "string" ? dice.damaged(action[field], noise).join("") : 7
        return [action, { ...action, [field]: dice.pick(strangers) }, { ...action, [field]: damaged }]
      })
    deepStrictEqual(printed(new Lines(syntax), records), printed(new Lines({ ...syntax, onePass: undefined }), records))
    all += records.length
    usual += records.filter((record) => usualPrinterOf(syntax)?.("", record) !== undefined).length
  }
  expect(usual).toBeGreaterThan(all / 100)
})
