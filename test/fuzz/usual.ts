// Formats drawn at random from many fields and options, with lines that are mostly good and mostly spelled as usual.
import { Field, Format } from "linemill"
import type { Dice } from "./Dice.ts"
import { kinds } from "./kinds.ts"
import { noise, type Target } from "./Target.ts"

export type Sample = Pick<Target, "format" | "write">

type Column = readonly [field: Field.Field<any>, usual: ReadonlyArray<string>, odd?: ReadonlyArray<string>]

const oddNumbers = [
  ...kinds.decimal.samples,
  "-0",
  "-",
  "1.",
  "0.1234567890123456",
  "999999999999999",
  "12,345",
  "1,50"
]
const times = ["2026-03-14T15:09:26Z", "2026-03-14T15:09:26.1234+05:30", "2024-02-29T00:00:00-01:00", "2026-03-14"]
const oddTimes = ["2026-03-14 15:09:26", "2026-03-14 15:09:26,250", "2026-03-14T15:09:26 +0100", "2026-02-30T24:00:60Z"]
const words = ["a", "Zed", "kind", "né", "日本語", "x".repeat(40), "word", "one"]
const oddWords = [...kinds.text.samples, "-", "NA", "a\u00a0b", "\u3000", "\ufeffa", "sep=;", "\\N", "x".repeat(300)]

const columns: ReadonlyArray<Column> = [
  [Field.int(), ["0", "7", "-12", "1234567890123"], oddNumbers],
  [Field.int({ min: 1, max: 20 }), ["1", "20"], ["0", "21", "-1"]],
  [Field.int({ default: 5, groupMark: "," }), ["1", "1000"], oddNumbers],
  [Field.decimal({ places: 2, groupMark: "." }), ["1.639,82", "12.345.678", "7"], [...oddNumbers, "01.000", "1.0000"]],
  [Field.float({ groupMark: "," }), ["1,234.5", "999,999"], [...oddNumbers, "1,23,456", "1234,567"]],
  [Field.bigint(), ["0", "-5", "123456789012345678"], oddNumbers],
  [Field.bigint({ places: 2, max: 1000n }), ["1.5", "10"], oddNumbers],
  [Field.decimal({ places: 2 }), ["1.5", "-0.25", "12"], oddNumbers],
  [Field.decimal({ places: 3 }), ["1.500", "0.125", "1234.567"], oddNumbers],
  [Field.decimal({ places: 3, decimalMark: "," }), ["1", "2"], oddNumbers],
  [Field.decimal({ places: 1, unit: "%" }), ["1.5%"], oddNumbers],
  [Field.float({ min: -1.5 }), ["0.1", "-1.5", "123456.789012"], oddNumbers],
  [Field.optional(Field.int(), { marker: ["-", "0"] }), ["0", "1", "-"], oddNumbers],
  [Field.optional(Field.float(), { marker: "NA" }), ["2.5", "NA"], ["", "na"]],
  [Field.timestamp("iso"), times, [...oddTimes, "0000-01-01T00:00:00+01:00", "2026-03-14T15:09:26.Z"]],
  [Field.timestamp("iso", { zone: "Europe/Berlin" }), times, oddTimes],
  [Field.timestamp("epoch"), ["1767225600", "1767225600.25"], oddNumbers],
  [Field.timestamp("epochMillis"), ["1767225600000"], oddNumbers],
  [Field.timestamp("%m/%d", { since: "2025-01" }), ["12/30", "12/31"], ["01/01", "06/01"]],
  [Field.date(), ["2026-03-14", "1999-12-31"], [...times, "2026-13-01"]],
  [Field.boolean(), ["true", "false"], ["TRUE", "yes", "1"]],
  [Field.choice("buy", "sell"), ["buy", "sell"], ["BUY", "hold"]],
  [Field.word({ foldCase: true }), words, oddWords],
  [Field.text(), words, oddWords],
  [Field.text({ pattern: /\D+/ }), words, oddWords],
  [Field.custom({ parse: (text) => (text === "a" ? undefined : [text]), print: String }), words, oddWords],
  [Field.optional(Field.word(), { marker: "-" }), [...words, "-"], ["", ...oddWords]]
]

const vanishing: ReadonlyArray<Column> = [
  [Field.text({ allowEmpty: true }), [...words, ""], oddWords],
  [Field.optional(Field.text({ allowEmpty: true })), [...words, ""], oddWords],
  [Field.optional(Field.decimal({ places: 2 })), ["1.25", ""], oddNumbers]
]

const NAMES = ["one", "two", "größe", "a_much_longer_name"]

/** One kind of line, or several, which agree on what some names hold. */
const drawKinds = (dice: Dice, from: ReadonlyArray<Column>, last: ReadonlyArray<Column> = []) => {
  const shared = NAMES.map(() => dice.pick(from))
  const keywords = dice.oneIn(2) ? [undefined] : ["a", "Limit", "été"]
  const all = keywords.map((keyword) => {
    const own = NAMES.slice(0, 1 + dice.below(NAMES.length)).map((name, index, names): [string, Column] => [
      name,
      dice.oneIn(2) && index === names.length - 1 && last.length > 0
        ? dice.pick(last)
        : dice.oneIn(4)
          ? dice.pick(from)
          : shared[index]!
    ])
    const fields = Object.fromEntries(own.map(([name, [field]]) => [name, field]))
    const line = keyword === undefined ? Format.line("Row", fields) : Format.line(`Is ${keyword}`, keyword, fields)
    return { keyword, own, line }
  })
  const tag = all.length > 1 ? "kind" : undefined
  const names = [...(tag ? [tag] : []), ...new Set(all.flatMap(({ own }) => own.map(([name]) => name)))]
  const record = (own: Dice) => {
    const kind = own.pick(all)
    const cells = kind.own.map(([name, [, usual, odd = usual]]) => [name, own.pick(own.oneIn(10) ? odd : usual)])
    const keyword = own.oneIn(8) ? own.pick(["A", "other", "", "kind"]) : kind.keyword
    return new Map([...(tag ? [[tag, keyword]] : []), ...cells] as Array<[string, string]>)
  }
  return { lines: Format.oneOf(...(all.map(({ line }) => line) as [any])) as Format.Lines<unknown>, tag, names, record }
}

const sample = (dice: Dice, format: Format.Format<unknown>, line: (dice: Dice) => string, top = ""): Sample => {
  const hasKinds = format.document[0]!.syntax.lines.length > 1
  const ignoring = { otherKinds: hasKinds && dice.oneIn(2), matching: dice.oneIn(6) ? /Zed|^\s*$/ : undefined }
  return {
    format: ignoring.otherKinds || ignoring.matching ? Format.ignore(format, ignoring) : format,
    write: (own) => {
      const end = own.pick(["\n", "\n", "\r\n", "\r"])
      const some = () =>
        own.oneIn(5) ? own.damaged(line(own), noise).join("") : own.oneIn(30) ? top.trim() : line(own)
      return top + own.upTo(12, some).join(end) + own.pick([end, ""])
    }
  }
}

/** Not every draw is a possible format. */
const possible =
  (draw: (dice: Dice) => Sample) =>
  (dice: Dice): Sample => {
    for (let tries = 0; ; tries++) {
      try {
        return draw(dice)
      } catch (error) {
        if (tries > 100 || !String(error).includes("Impossible format")) throw error
      }
    }
  }

const positional = (dice: Dice): Sample => {
  const separator = dice.pick([undefined, undefined, ",", ";", "\t", "::", " ", "-", "→"])
  const some = (...lists: Array<string>) => lists.map((list) => list.replaceAll(" ", separator ?? " "))
  const last: ReadonlyArray<Column> = [
    ...vanishing,
    [Field.rest(), some("a b", "é", "a  b "), oddWords],
    [Field.list(Field.int()), some("1 2 3", "", "4"), some("1  2", "1 x")],
    [Field.counted(Field.word()), some("0", "2 a b"), some("2 a", "1 a b", "1.0 a")]
  ]
  const { lines, record } = drawKinds(dice, separator ? [...columns, ...vanishing] : columns, last)
  const format = separator === undefined ? lines : Format.delimited(separator, lines)
  const line = (own: Dice) => [...record(own).values()].join(separator ?? own.pick([" ", " ", "  ", "\t"]))
  if (dice.oneIn(4)) return { ...sample(dice, format, line, "6\n"), format: Format.counted(format) }
  return sample(dice, format, line)
}

const csv = (dice: Dice): Sample => {
  const { lines, names, record, tag } = drawKinds(dice, [...columns, ...vanishing, ...vanishing])
  const separator = dice.pick([",", ",", ";", "\t", "||"])
  const header = !dice.oneIn(4)
  const order = header ? dice.shuffled([...names, ...["x", "y", "z"].slice(dice.below(4))]) : names
  const byKind = !header && dice.oneIn(2)
  const options = dice.pick([
    {},
    {},
    {},
    { escape: "\\" },
    { quote: false },
    { ragged: true },
    { trailingSeparator: true },
    { comment: "a" },
    { footer: /^Zed/ }
  ])
  const [padding, trailing] = [dice.pick(["", "", " "]), dice.oneIn(6) ? separator : ""]
  const line = (own: Dice) => {
    const cells = record(own)
    const row = byKind ? [...cells.values()] : order.map((name) => cells.get(name) ?? own.pick(["", "", "1,5", "a"]))
    const spell = (cell: string) => (own.oneIn(4) || /[",]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell)
    return row.map(spell).join(separator + padding) + trailing
  }
  const format = Format.csv(lines, { ...(options as {}), separator, header, tag: byKind ? undefined : tag })
  return sample(dice, format, line, header ? `${order.join(separator)}\n` : "")
}

const fixedWidth = (dice: Dice): Sample => {
  const { lines, names, record, tag } = drawKinds(dice, [...columns, ...vanishing])
  const [width, gap] = [dice.pick([6, 14, 32]), dice.below(2)]
  const spans = names.map((name, index) => [name, [index * (width + gap) + 1, index * (width + gap) + width]])
  const line = (own: Dice) => {
    const cells = record(own)
    const pad = (cell = "") => cell[own.oneIn(2) ? "padEnd" : "padStart"](width).slice(0, width)
    const row = names.map((name) => pad(cells.get(name))).join(" ".repeat(gap))
    return own.oneIn(4) ? row.trimEnd() : row
  }
  return sample(
    dice,
    Format.fixedWidth(lines, { tag, columns: Object.fromEntries(spans), ragged: dice.oneIn(3) }),
    line
  )
}

const nested: ReadonlyArray<Column> = [
  [Field.array(Field.int()), ["[]", "[1,2]"], ["[null]", "{}"]],
  [
    Field.struct({ a: Field.int(), b: Field.optional(Field.text()) }),
    ['{"a":1}', '{"b":"x","a":2,"c":[]}'],
    ["{}", '{"a":1,"a":2}']
  ]
]

const json = (dice: Dice): Sample => {
  const { lines, names, record, tag } = drawKinds(dice, [...columns, ...vanishing, ...nested, ...nested])
  const layout = dice.pick(["flat", "flat", "paths", "arrays"])
  const others = ['"a\\"b"', "-1.5e3", "0", "01", "12.5", "true", "false", "null", '{"one":[1,{}]}', '"é"']
  const line = (own: Dice) => {
    const space = own.pick(["", "", " "])
    const isBare = (cell: string) => /^(-?[\d.]+$|true|false|[[{])/.test(cell) && !own.oneIn(12)
    const cells = [...record(own)].map(([name, cell]) => [
      name,
      isBare(cell) ? cell : cell === "" && own.oneIn(2) ? "null" : JSON.stringify(cell)
    ])
    if (layout === "arrays")
      return `[${[...cells.map(([, cell]) => cell), ...(own.oneIn(9) ? [own.pick(others)] : [])].join(`,${space}`)}]`
    const more = own.upTo(2, () => [own.oneIn(6) ? own.pick(names) : own.pick(["x", "on", "ones"]), own.pick(others)])
    const pair = ([name, cell]: Array<string>) =>
      layout === "paths" && name === "one" ? `"in":{"list":[0,${cell}]}` : `"${name}":${space}${cell}`
    return `{${own.shuffled([...cells, ...more].map(pair)).join(`,${space}`)}}`
  }
  const options = layout === "paths" ? { paths: { one: "in.list[1]" } } : { arrays: layout === "arrays" }
  return sample(dice, Format.jsonl(lines, { tag, ...(options as {}) }), line)
}

const logfmt = (dice: Dice): Sample => {
  const { lines, names, record, tag } = drawKinds(dice, [...columns, ...vanishing])
  const line = (own: Dice) => {
    const more = own.upTo(2, () => [own.oneIn(6) ? own.pick(names) : "x", own.pick(oddWords)])
    const pair = ([name, cell]: Array<string>) =>
      `${name}=${own.oneIn(4) || /[ "]/.test(cell!) ? JSON.stringify(cell) : cell}`
    return own.shuffled([...record(own), ...more].map(pair)).join(" ")
  }
  return sample(dice, Format.logfmt(lines, { tag }), line)
}

const log = (dice: Dice): Sample => {
  const { lines, names, record, tag } = drawKinds(dice, columns, vanishing)
  const drawTemplate = () => {
    const parts = dice.shuffled([...names, ...dice.upTo(2, () => "")]).map((name, index) => {
      const [open, close] = dice.pick(["", "", "", '""', "[]", "()"])
      const lead =
        index === 0 ? dice.pick(["", "", "GET "]) : dice.pick([" ", " ", " ", ": ", ",", " took=", " - ", "|"])
      return {
        name,
        before: lead + (open ?? ""),
        after: close ?? "",
        isOptional: name === "" && index > 0 && dice.oneIn(2)
      }
    })
    const spell = ({ after, before, isOptional, name }: (typeof parts)[number]) =>
      isOptional ? `{?${before}{${name}}${after}?}` : `${before}{${name}}${after}`
    return { parts, source: parts.map(spell).join("") }
  }
  const templates = [drawTemplate(), ...dice.upTo(1, drawTemplate)]
  const line = (own: Dice) => {
    const cells = record(own)
    const given = own.pick(templates).parts.filter(({ isOptional }) => !isOptional || own.oneIn(2))
    return given
      .map(({ after, before, name }) => before + (cells.get(name) ?? own.pick(own.oneIn(5) ? oddWords : words)) + after)
      .join("")
  }
  const options = { tag, escapes: dice.pick(["closing", "full", "none"] as const) }
  return sample(
    dice,
    Format.log(
      templates.map(({ source }) => source),
      lines,
      options
    ),
    line
  )
}

const events = (dice: Dice): Sample => {
  const [field, usual, odd = usual] = dice.pick(columns)
  const entry = Format.line("Entry", {
    one: field,
    text: dice.pick([Field.rest(), ...vanishing.slice(0, 2).map(([own]) => own)])
  })
  const start = dice.pick([/^#/, /^#.*[^e]$/u, /# |é/])
  const format = Format.multiline(Format.log("# [{one}] {text}", entry), { start, maxLines: dice.pick([1, 3, 99]) })
  const line = (own: Dice) =>
    own.oneIn(8)
      ? own.pick(["\tat a", "né", "", " "])
      : `# [${own.pick(own.oneIn(10) ? odd : usual)}] ${own.pick(own.oneIn(10) ? oddWords : words)}`
  return sample(dice, format, line)
}

export const mixtures = Object.fromEntries(
  Object.entries({ positional, csv, fixedWidth, json, logfmt, log, events }).map(([name, draw]) => [
    name,
    possible(draw)
  ])
)
