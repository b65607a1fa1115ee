// `new --from` on random tables, JSON and logs: what it writes loads, and reads every value back.
// A short seeded run by default. For a long one: FUZZ_SECONDS=600 FUZZ_SEED=7 npx vitest run test/fuzz/infer
import { deepStrictEqual, ok } from "node:assert"
import { setImmediate as breathe } from "node:timers/promises"
import { it } from "vitest"
import { inferred } from "../infer/support.ts"
import { Dice } from "./Dice.ts"

const seconds = Number(process.env.FUZZ_SECONDS ?? 0)
const seed = Number(process.env.FUZZ_SEED ?? 1)
const SHORT_RUN = 80

const fuzz = (name: string, make: (dice: Dice) => { text: string; check: () => void }) =>
  it(name, { timeout: (seconds + 120) * 1000 }, async () => {
    const dice = new Dice(Math.imul(seed, 0x2c1b3c6d))
    for (let round = 0, end = Date.now() + seconds * 1000; round < SHORT_RUN || Date.now() < end; round++) {
      const { check, text } = make(dice)
      try {
        check()
      } catch (error) {
        throw new Error(`${String(error)}\n${JSON.stringify(text)}`, { cause: error })
      }
      if (round % 50 === 0) await breathe()
    }
  })

const two = (count: number) => String(count).padStart(2, "0")
const day = (dice: Dice) => [2000 + dice.below(26), two(1 + dice.below(12)), two(13 + dice.below(16))] as const
const clock = (dice: Dice) => `${two(dice.below(24))}:${two(dice.below(60))}:${two(dice.below(60))}`
const odd = ["a b", 'say "hi"', "x, y; z", "é日😀", "${a}`*/", "NA", "\u2028a\u202e", "C:\\new", "-x", "a\nb c"]

/** A cell, and its value in the JSON that is printed. */
type Cell = readonly [text: string, value: unknown]

const same = (text: string): Cell => [text, text]

const kinds: ReadonlyArray<(dice: Dice, mark: string) => Cell> = [
  (dice) => ((count) => [String(count), count])(dice.below(2000) - 500),
  (dice, mark) => {
    const value = (dice.below(4e8) - 2e8) / 100
    return [value.toLocaleString(mark === "," ? "de" : "en", { minimumFractionDigits: 2 }), value]
  },
  (dice, mark) => ((value) => [`${value.toFixed(1).replace(".", mark)}%`, value])(dice.below(1000) / 10),
  (dice, mark) => ((value) => [String(value).replace(".", mark), value])((1 + dice.below(1e6)) / 7001),
  (dice) => same(`0${dice.below(1e4)}`),
  (dice) => same(`9${dice.below(1e9) + 1e9}${dice.below(1e9) + 1e9}`),
  (dice) => same(`+49${dice.below(1e9) + 1e9}`),
  (dice) => same(`${dice.pick(odd)}w${dice.below(99)}`),
  (dice) =>
    dice.pick<Cell>([
      ["TRUE", true],
      ["false", false]
    ]),
  (dice) => (([y, m, d]) => [`${d}.${m}.${y}`, `${y}-${m}-${d}`])(day(dice)),
  (dice) => (([y, m, d]) => [`${m}/${d}/${y}`, `${y}-${m}-${d}`])(day(dice)),
  (dice) => same(`${1 + dice.below(12)}/${1 + dice.below(12)}/2020`),
  (dice) => same(`${day(dice).join("-")}T${clock(dice)}.${100_000 + dice.below(900_000)}+05:30`)
]

const table = (dice: Dice) => {
  const separator = dice.pick([",", ";", "\t", "|"])
  const mark = separator === ";" ? "," : "."
  const columns = [kinds[0]!, dice.pick(kinds), ...dice.upTo(5, () => dice.pick(kinds))]
  const hasGaps = columns.map((_, i) => i > 1 && dice.oneIn(3))
  const rows = Array.from({ length: 4 + dice.below(12) }, () =>
    columns.map((kind, i): Cell => (hasGaps[i] && dice.oneIn(3) ? ["", null] : kind(dice, mark)))
  )
  const quotesAll = dice.oneIn(4)
  const quoted = (cell: string) =>
    quotesAll || /["\n]/.test(cell) || cell.includes(separator) ? `"${cell.replaceAll('"', '""')}"` : cell
  const names = columns.map((_, i) =>
    dice.pick([`Name ${i}x`, `col_${i}`, "Same", "constructor", "__proto__", dice.pick(odd) + "h"])
  )
  const lines = [
    // Under a title, `1,05` could as well be one column, which the title names.
    ...(dice.oneIn(3) && columns.length > 2 ? ["Report for March", ""] : []),
    ...(dice.oneIn(4) ? [] : [names.map(quoted).join(separator)]),
    ...rows.map((row) => row.map(([cell]) => quoted(cell)).join(separator)),
    ...(dice.oneIn(3) ? [`Total${separator.repeat(columns.length - 1)}`, "", "Source: a survey"] : [])
  ]
  return {
    text: lines.join(dice.pick(["\n", "\r\n"])) + dice.pick(["\n", ""]),
    values: rows.map((row) => row.map(([, value]) => value))
  }
}

fuzz("a table's values come back", (dice) => {
  const { text, values } = table(dice)
  const check = () => {
    const { diagnostics, records, source } = inferred(text)
    deepStrictEqual([diagnostics, records.map(Object.values)], [[], values], source)
  }
  return { text, check }
})

const value = (dice: Dice, depth: number): unknown => {
  const kind = dice.below(depth > 2 ? 6 : 8)
  if (kind === 6) return dice.upTo(3, () => value(dice, depth + 1))
  if (kind === 7) return object(dice, depth + 1)
  return [null, dice.below(99), dice.below(1e4) / 8, dice.oneIn(2), dice.pick(["", "007", "12", ...odd]), 1e21][kind]
}

const object = (dice: Dice, depth: number) =>
  Object.fromEntries(
    dice.upTo(3, () => [dice.pick(["a", "b", "type", "x.y", "1", "", "_tag", "valueOf", ...odd]), value(dice, depth)])
  )

/** A property that is missing is printed as null. */
const withoutNulls = (json: unknown) =>
  JSON.parse(
    JSON.stringify(json, (_, own) =>
      own?.constructor === Object ? Object.fromEntries(Object.entries(own).filter(([, each]) => each !== null)) : own
    )
  )

const json = (dice: Dice) => {
  const values = Array.from({ length: 1 + dice.below(6) }, (_, id) => ({ id, ...object(dice, 0) }))
  const text = dice.oneIn(3)
    ? JSON.stringify(values, null, dice.below(2))
    : values.map((own) => JSON.stringify(own)).join("\n")
  return { text, values }
}

fuzz("JSON's values come back, however late they first appear", (dice) => {
  const { text, values } = json(dice)
  const check = () => {
    const { diagnostics, records } = inferred(text, { sampled: text.startsWith("{") ? 1 : Infinity })
    deepStrictEqual([diagnostics, withoutNulls(records)], [[], withoutNulls(values)])
  }
  return { text, check }
})

const log = (dice: Dice) => {
  const layout = dice.pick([
    "T L M",
    "[T] [L] M",
    "T - app - L - M",
    "T [main 1] L M",
    "L T M",
    "T | L | M",
    "time=T level=L msg=x"
  ])
  const time = layout.startsWith("time") ? "DTC.5Z" : dice.pick(["D C,123", "DTC+01:00", "D C"])
  const line = () =>
    layout.replace(/\b[TLM]\b/g, (part) =>
      part === "T"
        ? time.replace("D", day(dice).join("-")).replace("C", clock(dice))
        : part === "L"
          ? dice.pick(["INFO", "WARN", "ERROR"])
          : `did ${dice.pick(odd)}`
    )
  const count = 3 + dice.below(8)
  return { text: Array.from({ length: count }, line).join("\n"), count }
}

fuzz("a log's entries are all found", (dice) => {
  const { count, text } = log(dice)
  const check = () => {
    const { diagnostics, records } = inferred(text)
    deepStrictEqual([diagnostics, records.length], [[], count])
    for (const record of records) ok(Object.values(record).some((own) => /^\d{4}-.*T.*(Z|:00)$/.test(String(own))))
  }
  return { text, check }
})

const noise = [...Array.from('"""\\,;:|.-+eE019 \t\u00a0\n\n\r{}[]=#\'/$%(\u2028日'), "\\N", "NA", "1e999", "inf"]

fuzz("damage never breaks the description, nor leaves a table with a type that a cell lacks", (dice) => {
  const text = dice
    .damaged(dice.pick([table, table, json, log])(dice).text, noise)
    .join("")
    .toWellFormed()
  const check = () => {
    const { description, diagnostics, source } = inferred(text, { sampled: dice.oneIn(2) ? 6 : Infinity })
    ok(!/(?!\n)[\p{Cc}\u2028\u202e]/u.test(source), "the code has a control character in it")
    if (description.tally?.bad === 0) deepStrictEqual(diagnostics, [], source + diagnostics[0]?.message)
  }
  return { text, check }
})
