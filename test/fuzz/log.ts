import { isUtf8 } from "node:buffer"
import { Format } from "linemill"
import { BLANK, kinds, linesOf, type Model, namedAction, trim } from "./kinds.ts"
import { Bad, lineByLine, someLines, type Target } from "./Target.ts"

const { apache, decimal, int, iso, optional, text, word } = kinds

const literalPattern = (literal: string) =>
  literal.replace(/[^\w ]/g, (sign) => `\\${sign}`).replace(/ +/g, () => `(?:${BLANK}+(?!${BLANK})|$)`)

const escapes: Record<string, string> = { b: "\b", n: "\n", r: "\r", t: "\t", v: "\v", '"': '"', "]": "]", "\\": "\\" }

const unescape = (cell: string) =>
  cell.replace(/(?:\\x[\da-fA-F]{2})+|\\./gs, (escape) => {
    if (escape.length === 2) return escapes[escape[1]!] ?? escape
    const bytes = Buffer.from(escape.replaceAll("\\x", ""), "hex")
    return isUtf8(bytes) ? bytes.toString() : escape
  })

const target = (template: string, model: Model): Target => {
  const [opening = "", ...parts] = template.split(/\{(\w*)\}/)
  const slots = Array.from({ length: parts.length / 2 }, (_, index) => {
    const [name, literal] = [parts[index * 2]!, parts[index * 2 + 1]!]
    const pair = `${(parts[index * 2 - 1] ?? opening).at(-1)}${literal[0]}`
    const enclosed = pair === '""' ? /^(?:[^"\\]|\\.)*/s : pair === "[]" ? /^(?:[^\]\\]|\\.)*/s : undefined
    const after = literalPattern(literal)
    const bare = new RegExp(literal === "" ? `^.*?(?=${BLANK}*$)` : `^.*?(?=${after}|$)`, "s")
    return { name, literal, enclosed, bare, after: new RegExp(`^${after}`) }
  })
  const start = new RegExp(`^${BLANK}*(?!${BLANK})${literalPattern(opening)}`)

  const reference = lineByLine((line) => {
    if (trim(line) === "") return undefined
    if (!start.test(line)) return new Bad({ _tag: "InvalidSyntax" })
    let left = line.replace(start, "")
    const cells = new Map<string, string>()
    for (const { after, bare, enclosed, literal, name } of slots) {
      let cell = (enclosed ?? bare).exec(left)![0]
      // A time takes in its own next word, unless that is short enough to be a number.
      while (name === "iso" && literal.startsWith(" ") && left[cell.length] === " ") {
        const next = bare.exec(left.slice(cell.length + 1))![0]
        if (next.length < 5 || iso.read(`${cell} ${next}`, ".") === undefined) break
        cell += ` ${next}`
      }
      cells.set(name, enclosed ? unescape(cell) : cell)
      left = left.slice(cell.length)
      if (!after.test(left)) return new Bad()
      left = left.replace(after, "")
    }
    if (trim(left) !== "") return new Bad({ _tag: "InvalidSyntax" })
    return namedAction(model, cells.get("type")!, (name, kind) => kind.read(cells.get(name)!, ".")) ?? new Bad()
  })

  return {
    format: Format.log(template, linesOf(model), { tag: "type" }),
    reference,
    write: (dice) =>
      someLines(dice, () => {
        const [keyword, fields] = dice.pick(Object.entries(model))
        const cells = slots.map(({ enclosed, literal, name }) => {
          const cell = name === "type" ? keyword : dice.pick(fields[name]?.samples ?? ["-", "x y"])
          const extra = dice.oneIn(4) ? dice.pick(["\\n", "\\xc3\\xA9", "\\x16\\xff", "\\x2", "\\q", "\\\\x41"]) : ""
          return (enclosed ? cell.replace(/["\]\\]/g, "\\$&") + extra : cell) + literal
        })
        return opening + cells.join("")
      })
  }
}

export const log = [
  target('{word} {} [{apache}] "{type}" {int} "{text}"', { get: { word, apache, int: optional(int, "-"), text } }),
  target("{iso} {type} - {text}", { info: { iso, text }, warn: { iso } }),
  target("[{text}] <{type}>: a={int},b={decimal}::{}", { a: { text, int }, b: { decimal: optional(decimal) } })
]
