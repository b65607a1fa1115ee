// The reference tries every end for every value, in the documented order, and takes the first reading that is good.
import { isUtf8 } from "node:buffer"
import { Format } from "linemill"
import { Text } from "../../src/internal/text/Text.ts"
import { BLANK, type Kind, kinds, linesOf, type Model, namedAction, trim } from "./kinds.ts"
import { Bad, type Expected, lineByLine, someLines, type Target, unmarked } from "./Target.ts"

const { apache, decimal, flag, int, iso, optional, text, word } = kinds

type Escapes = "closing" | "full" | "none"

const literalPattern = (literal: string) =>
  literal.replace(/[^\w ]/g, (sign) => `\\${sign}`).replace(/ +/g, () => `(?:${BLANK}+(?!${BLANK})|$)`)

const named = new Map(Array.from('bfnrtv"]\\', (name, index) => [name, '\b\f\n\r\t\v"]\\'[index]!]))

const unescape = (cell: string) =>
  cell.replace(/(?:\\x[\da-fA-F]{2})+|\\u(?![dD][89a-fA-F])[\da-fA-F]{4}|\\./gs, (escape) => {
    if (escape.length === 2) return named.get(escape[1]!) ?? escape
    if (escape[1] === "u") return JSON.parse(`"${escape}"`)
    const bytes = Buffer.from(escape.replaceAll("\\x", ""), "hex")
    return isUtf8(bytes) ? bytes.toString() : escape
  })

const halve = (cell: string, closer: string) =>
  (cell + closer)
    .replace(/(\\+)(.)/gs, (all, run, next) => (next === closer ? run.slice(0, run.length >> 1) + next : all))
    .slice(0, -1)

/** Where the value after an opener may end: at the balancing closer, and at the first. */
const closers = (left: string, closer: string, escapes: Escapes) => {
  const marks = [...left.matchAll(escapes === "none" ? /./gs : /\\\\|\\["\]]|./gs)]
  let depth = 0
  const balancing = marks.find(([mark]) => {
    if (closer === "]" && mark === "[") depth++
    return mark.endsWith(closer) && (depth > 0 ? depth-- < 0 : mark === closer)
  })
  return [balancing, marks.find(([mark]) => mark === closer)].flatMap((mark) => mark?.index ?? [])
}

/** How much of the line has the form of a time, less a last part that is short enough to be a number. */
const timeLength = (kind: Kind, left: string) => {
  const own = new Text(left.length * 3)
  const end = (kind.field.shape as any).extent(own, 0, own.bytes.write(left))
  const form = own.bytes.toString("utf8", 0, Math.max(0, end))
  const short = form.replace(/ .{0,4}$/s, "")
  return kind.read(short, ".") === undefined ? form.length : short.length
}

const target = (template: string, model: Model, escapes: Escapes): Target => {
  const [opening = "", ...parts] = template.split(/\{(\w*)\}/)
  const slots = Array.from({ length: parts.length / 2 }, (_, index) => {
    const [name, literal] = [parts[index * 2]!, parts[index * 2 + 1]!]
    const pair = `${(parts[index * 2 - 1] ?? opening).at(-1)}${literal[0]}`
    const last = index === parts.length / 2 - 1 ? `${BLANK}*$` : ""
    const after = new RegExp(`^${literalPattern(literal)}${last}`)
    return { name, literal, closer: pair === '""' || pair === "[]" ? literal[0] : undefined, after }
  })
  const start = new RegExp(`^${BLANK}*(?!${BLANK})${literalPattern(opening)}`)
  const inBlanks = new RegExp(`^${BLANK}{2}`)

  const read = (keyword: string, index: number, left: string, cells: Map<string, string>): unknown => {
    if (index === slots.length)
      return namedAction(model, cells.get("type")!, (name, kind) => kind.read(cells.get(name)!, "."))
    const { after, closer, literal, name } = slots[index]!
    const kind = model[keyword]![name]
    let ends = closer
      ? closers(left, closer, escapes)
      : Array.from({ length: left.length + 1 }, (_, end) => end).filter(
          (end) => after.test(left.slice(end)) && !(end > 0 && inBlanks.test(left.slice(end - 1)))
        )
    if (!closer && name === "iso") ends = ends.filter((end) => end >= timeLength(iso, left))
    if (!closer && !kind && name !== "type" && literal === " ") ends = ends.slice(0, 1)
    else if (!closer && kind && !kind.isText) ends = [...ends.slice(0, 1), ...ends.slice(1).reverse()]
    for (const end of ends) {
      const raw = left.slice(0, end)
      const cell = !closer || escapes === "none" ? raw : escapes === "full" ? unescape(raw) : halve(raw, closer)
      const isGood = name === "type" ? cell.toLowerCase() === keyword : !kind || kind.read(cell, ".") !== undefined
      if (!isGood || !after.test(left.slice(end))) continue
      const action = read(keyword, index + 1, left.slice(end).replace(after, ""), new Map([...cells, [name, cell]]))
      if (action) return action
    }
    return undefined
  }

  const reference = lineByLine((line) => {
    if (trim(line) === "") return undefined
    if (!start.test(line)) return new Bad({ _tag: "InvalidSyntax" })
    const actions = Object.keys(model).map((keyword) => read(keyword, 0, line.replace(start, ""), new Map()))
    return actions.find(Boolean) ?? new Bad()
  })

  return {
    format: Format.log(template, linesOf(model), { tag: "type", escapes }),
    reference,
    write: (dice) =>
      someLines(dice, () => {
        const [keyword, fields] = dice.pick(Object.entries(model))
        const cells = slots.map(({ closer, literal, name }) => {
          const cell = name === "type" ? keyword : dice.pick(fields[name]?.samples ?? ["-", "-", "x y", "a [b"])
          const extra = dice.oneIn(4)
            ? dice.pick(["\\n", "\\xc3\\xA9", "\\x16\\xff", "\\u00e9", "\\\\", "[[]", "\\\\x41"])
            : ""
          return (closer ? (dice.oneIn(4) ? cell : cell.replaceAll(closer, `\\${closer}`)) + extra : cell) + literal
        })
        return opening + cells.join("")
      })
  }
}

const access = { get: { word, apache, int: optional(int, "-"), text } }

export const log = [
  target('{word} {} [{apache}] "{type}" {int} "{text}"', access, "full"),
  target('{word} {} [{apache}] "{type}" {int} "{text}"', access, "closing"),
  target("{iso} {type} - {text}", { info: { iso, text }, warn: { iso } }, "closing"),
  target("{type} {text} {int} [{word}] {}", { a: { text, int, word } }, "none"),
  target(
    "[{text}] <{type}>: a={int},b={decimal}::{}",
    { a: { text, int }, b: { decimal: optional(decimal) } },
    "closing"
  )
]

const pairs: Model = { a: { int, text, flag: optional(flag) }, bee: { iso, word: optional(word, "-") } }
const pair = /^(?![="])([^ \t=]+)(?:="((?:[^"\\]|\\.)*)"|=(?!")([^ \t]*))?(?:[ \t]+|$)/s

export const logfmt: Array<Target> = [
  {
    format: Format.logfmt(linesOf(pairs), { tag: "type" }),
    write: (dice) =>
      someLines(dice, () => {
        const [keyword, fields] = dice.pick(Object.entries(pairs))
        const all = Object.entries(fields).map(([name, { samples }]) => [name, dice.pick(samples)] as const)
        const spelled = all.map(
          ([name, own]) => `${name}=${/[\s"]/.test(own) || dice.oneIn(4) ? JSON.stringify(own) : own}`
        )
        const others = dice.upTo(2, () => dice.pick(["x=1", "flag", "int", 'y="int=3 \\""', "z=", "intx=a=b"]))
        return dice.shuffled([`type=${keyword}`, ...spelled, ...others]).join(dice.pick([" ", " ", " \t"]))
      }),
    reference: lineByLine((line) => {
      if (trim(line) === "") return undefined
      const cells = new Map<string, string>()
      for (let left = line.replace(new RegExp(`^${BLANK}+`), ""); left !== ""; left = left.replace(pair, "")) {
        const [, key, quoted, bare = key === "flag" ? "true" : undefined] = pair.exec(left) ?? []
        if (key === undefined) return new Bad()
        const value = quoted === undefined ? bare : unescape(quoted)
        if (value === undefined || !["type", "int", "text", "flag", "iso", "word"].includes(key)) continue
        if (cells.has(key)) return new Bad({ _tag: "InvalidSyntax" })
        cells.set(key, value)
      }
      return (
        namedAction(pairs, cells.get("type") ?? "", (name, kind) => kind.read(cells.get(name) ?? "", ".")) ?? new Bad()
      )
    })
  }
]

const MOST_LINES = 4

const eventsIn = (all: string) => {
  const expected: Expected = { actions: [], faults: [] }
  const lines = all.split(/\r\n|\r|\n/)
  const isBlank = (line: string) => trim(unmarked(line)) === ""
  const starts = (line: string) => unmarked(line).startsWith("#")
  for (let first = 0; first < lines.length;) {
    let next = first + 1
    if (!isBlank(lines[first]!)) {
      while (next < lines.length && next - first < MOST_LINES && !starts(lines[next]!)) next++
      const isCut = next < lines.length && !starts(lines[next]!) && !isBlank(lines[next]!)
      while (isBlank(lines[next - 1]!)) next--
      const event = [unmarked(lines[first]!), ...lines.slice(first + 1, next)].join("\n")
      if (!starts(event)) expected.faults.push({ line: first + 1, _tag: "InvalidSyntax" })
      else if (isCut && !event.startsWith("#-")) expected.faults.push({ line: first + 1, _tag: "LineTooLong" })
      else if (!event.startsWith("#-")) expected.actions.push({ _tag: "Line", text: event })
    }
    first = next
  }
  return expected
}

export const events: Array<Target> = [
  {
    format: Format.ignore(Format.multiline(Format.raw(), { start: /^#/, maxLines: MOST_LINES }), { matching: /^#-/ }),
    write: (dice) => someLines(dice, () => dice.pick(["#1 a", "#2", "#- x", " at b", "c ", "d\ne\nf", "\ufeff#3"])),
    reference: eventsIn
  }
]
