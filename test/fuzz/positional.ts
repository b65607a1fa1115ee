import { Format } from "linemill"
import type { Dice } from "./Dice.ts"
import { BLANK, keywordOf, type Kind, kinds, linesOf, type Marks, type Model, trim } from "./kinds.ts"
import { asRecord } from "./spellings.ts"
import { Bad, lineByLine, someLines, type Target } from "./Target.ts"

const {
  berlin,
  bigint,
  counted,
  decimal,
  defaulted,
  euros,
  flag,
  float,
  int,
  iso,
  list,
  optional,
  rest,
  side,
  text,
  word
} = kinds

const withoutLists: Model = {
  a: { int, word, side },
  bee: { decimal, float, last: optional(int) },
  é: { marked: optional(bigint, "-"), rest },
  when: { iso, flag, text },
  de: { berlin, euros, defaulted },
  stop: {}
}
const withLists: Model = { ...withoutLists, l: { counted: counted(word), list: list(int) } }

interface Cell {
  text: string
  at: number
}

const readCells = (model: Model, line: string, cells: Array<Cell>, marks: Marks) => {
  const width = cells.length
  while (cells.at(-1)?.text === "") cells.pop()
  // Only a model without lists has a longest kind, of four cells.
  const mayBeSplit = model === withoutLists && width > 4 && cells.length === 4
  if (cells.length === 0) return undefined
  const bad = (_tag: string, { at }: Cell) => new Bad({ _tag, column: Array.from(line.slice(0, at)).length + 1 })
  const end = { text: "", at: line.length }
  const take = (kind: Pick<Kind, "read">, cell = cells.shift() ?? end, _tag = "InvalidField") => {
    const value = kind.read(cell.text, marks)
    if (value === undefined) throw bad(cell.text === "" ? "MissingField" : _tag, cell)
    return value ?? undefined
  }
  const size = { read: (text: string) => (Number(int.read(text, ".")) >= 0 ? Number(text) : undefined) }
  const field = (kind: Kind) => {
    if (kind.form === undefined) return take(kind)
    if (kind.form === "rest") {
      const { at } = cells.splice(0)[0] ?? end
      return take(kind, { at, text: trim(line.slice(at)) })
    }
    const length = kind.form === "list" ? cells.length : (take(size) as number)
    if (length > cells.length) throw bad("MissingField", end)
    return Array.from({ length }, () => take(kind))
  }
  try {
    const _tag = take({ read: (text) => keywordOf(model, text) }, cells.shift(), "UnknownAction") as string
    const values = Object.entries(model[_tag]!).map(([name, kind]) => [name, field(kind)])
    const extra = cells.find((cell) => cell.text !== "")
    if (mayBeSplit && ["bee", "de"].includes(_tag)) return bad("ExtraField", end)
    return extra ? bad("ExtraField", extra) : { _tag, ...Object.fromEntries(values) }
  } catch (error) {
    if (error instanceof Bad) return error
    throw error
  }
}

const writer = (model: Model, gaps: ReadonlyArray<string>) => (dice: Dice) =>
  someLines(dice, () => {
    const [keyword, fields] = dice.pick(Object.entries(model))
    const cells = Object.values(fields).flatMap(({ form, samples }) => {
      if (form === undefined) return [dice.pick(samples)]
      const items = dice.upTo(dice.oneIn(20) ? 40 : 3, () => dice.pick(samples))
      return form === "counted" ? [String(items.length), ...items] : items
    })
    return [dice.oneIn(4) ? keyword.toUpperCase() : keyword, ...cells].join(dice.pick(gaps))
  })

const token = new RegExp(`(?:(?!${BLANK})[^])+`, "g")

export const spaced = [withoutLists, withLists].map((model): Target => ({
  format: linesOf(model),
  write: writer(model, [" ", " ", "  ", "\t", "\u00a0", " \u3000"]),
  reference: lineByLine((line) => {
    const cells = Array.from(line.matchAll(token), (match) => ({ text: match[0], at: match.index }))
    return readCells(model, line, cells, ".")
  })
}))

const leading = new RegExp(`^${BLANK}*`)

export const delimited = [";", ",", "\t", " ", "::", " | ", "→"].flatMap((separator) =>
  [withoutLists, withLists].map((model): Target => ({
    format: Format.delimited(separator, linesOf(model)),
    write: writer(model, [separator, separator, ` ${separator}\u3000`]),
    reference: lineByLine((line) => {
      let start = 0
      const cells = line.split(separator).map((cell) => {
        const at = start + leading.exec(cell)![0].length
        start += cell.length + separator.length
        return { text: trim(cell), at }
      })
      return asRecord(
        () => readCells(model, line, cells, "mixed"),
        (result) => !(result instanceof Bad)
      )
    })
  }))
)
