/** Usual lines whose fields follow each other, between blanks or separators. */
import { isBreak, skipBlanks, SPACE, startsWith, trimBlanks } from "../../text/bytes.ts"
import { quote } from "../../text/generate.ts"
import { seek, seekBeyondWord, spread } from "../../text/seek.ts"
import type { Read } from "../../text/Text.ts"
import { int } from "../field/int.ts"
import { canVanish, type List, type Scalar, type Shape, withoutOptional } from "../field/shape.ts"
import { MOST_GROWN } from "../syntax/Cells.ts"
import type { Line } from "../syntax/Syntax.ts"
import {
  AT_BREAK,
  build,
  GIVE_UP,
  IGNORE,
  type LineCode,
  type OnePass,
  reached,
  type ReadCell,
  SEEK_BREAK,
  stands
} from "./LineCode.ts"
import { printPositional } from "./printLine.ts"
import { type Cell, emptyValue, hasBlank, keywordField, ownReader, value } from "./value.ts"

interface Spacing {
  readonly cell: Cell
  /** Moves from the end of a cell to the start of the next, or stays at the end of the line. */
  readonly gap: string
  /** Whether the rest of the line may begin here. */
  readonly startsRest: string
  readonly anyCell: (read: Read) => ReadCell
}

const count = int({ min: 0 })

const statements = (code: LineCode, lines: ReadonlyArray<Line>, spacing: Spacing): string => {
  const { anyCell, cell, gap, startsRest } = spacing
  const one = (target: string, name: string, shape: Shape, own = cell): string => {
    const isRest = (withoutOptional(shape) as Scalar).type === "rest"
    const spelled: Cell = isRest ? { ...own, stops: { bytes: [] }, closes: AT_BREAK, without: "outer blanks" } : own
    return `cell: {
      const from = at
      ${canVanish(shape) || shape.kind === "optional" ? `if (${spelled.closes}) { ${target} = ${emptyValue(code, shape)}; break cell }` : ""}
      ${isRest ? `if (!(${startsRest})) ${GIVE_UP}` : ""}
      ${value(code, target, name, shape, spelled, "break cell")}
      ${isRest ? GIVE_UP : code.outOfLine(target, anyCell(ownReader(code, shape, own.notation)), "from")}
    }`
  }
  const list = (target: string, { item, length }: List, before: string): string => {
    const [size, each] = [code.variable(), code.variable()]
    const sizing =
      length === "counted"
        ? `${before}\n${one(size, "", count, { ...cell, notation: "strict" })}\nif (${size} === undefined) ${GIVE_UP}`
        : `${size} = ${length === "to end" ? MOST_GROWN : `${code.bind(code.place)}.counts[${quote(length.by)}].value`}`
    // Only at the start of a line is there no gap before the first item.
    const isFirst = before === "" && length !== "counted"
    return `${sizing}
      ${target} = []
      for (let k = 0; k < ${size}; k++) {
        ${isFirst ? `if (k > 0) { ${gap} }` : gap}
        if (${AT_BREAK}) ${length === "to end" ? "break" : GIVE_UP}
        if (k >= ${MOST_GROWN - 1}) ${GIVE_UP}
        ${one(each, "", item)}
        if (${each} === undefined${item.mayBeEmpty ? ` || ${each} === ""` : ""}) ${GIVE_UP}
        ${target}.push(${each})
      }
      ${isFirst ? `if (${target}.length === 0) ${GIVE_UP}` : ""}`
  }
  const body = (line: Line): string => {
    const values = new Map(line.fields.map(([name]) => [name, code.variable()]))
    const steps = line.fields.map(([name, shape], index) => {
      const before = index === 0 && line.keyword === undefined ? "" : gap
      const target = values.get(name)!
      return shape.kind === "list" ? list(target, shape, before) : `${before}\n${one(target, name, shape)}`
    })
    return `${steps.join("\n")}\n${build(line, (name) => values.get(name)!)}`
  }
  // A line of empty cells is no record.
  if (lines[0]!.keyword === undefined) return `if (${cell.closes}) ${GIVE_UP}\n${body(lines[0]!)}`
  const kind = code.variable()
  return `${one(kind, "", keywordField(lines))}
    switch (${kind}) {
      ${lines.map((line, index) => `case ${index}: { ${body(line)}\nbreak }`).join("\n")}
      case undefined: ${GIVE_UP}
      default: ${code.ignoresOthers ? `${SEEK_BREAK}\n${IGNORE}` : GIVE_UP}
    }`
}

export const spacedInOnePass = (lines: ReadonlyArray<Line>): OnePass => ({
  printer: () => printPositional(lines),
  line: (code) => {
    const gap = "for (; (c = bytes[at]) === 32 || c === 9;) at++"
    const anyCell: Spacing["anyCell"] = (read) => (text, start) => {
      const { bytes, view } = text
      let end = start
      while (bytes[(end = seekBeyondWord(view, end))]! > SPACE) end++
      reached.end = end === start || hasBlank(bytes, start, end) ? -1 : end
      return reached.end < 0 ? undefined : read(text, start, end)
    }
    // Any other control character is not passed by a gap, and so the line is given up in the end.
    const cell: Cell = {
      notation: "strict",
      stops: { bytes: [SPACE] },
      closes: "bytes[at] <= 32",
      without: "any blanks"
    }
    return `${gap}\n${statements(code, lines, { cell, gap, startsRest: "true", anyCell })}\n${gap}`
  }
})

/** Where a cell without quotes or escapes ends. */
export const bareEnd = (bytes: Uint8Array, view: DataView, start: number, separator: Uint8Array): number => {
  const firsts = spread(separator[0]!)
  for (let at = start; ; at++) {
    if (isBreak(bytes[(at = seek(view, at, firsts, firsts))]!) || startsWith(bytes, at, separator)) return at
  }
}

export const delimitedInOnePass = (lines: ReadonlyArray<Line>, separator: string): OnePass => ({
  printer: () => printPositional(lines, separator),
  line: (code) => {
    const spelled = Buffer.from(separator)
    // Blanks at a cell's start could take in part of such a separator.
    if (spelled.length > 1 && /^\s/.test(separator)) return undefined
    const anyCell: Spacing["anyCell"] = (read) => (text, start) => {
      const { bytes, view } = text
      const end = bareEnd(bytes, view, start, spelled)
      const from = skipBlanks(bytes, start, end)
      reached.end = from === end ? -1 : end
      return from === end ? undefined : read(text, from, trimBlanks(bytes, from, end))
    }
    const closes = `(${stands(spelled)} || ${AT_BREAK})`
    return statements(code, lines, {
      cell: { notation: "delimited", stops: { bytes: [spelled[0]!] }, closes, without: "outer blanks" },
      gap: `if (${stands(spelled)}) at += ${spelled.length}`,
      startsRest: `!${stands(spelled)}`,
      anyCell
    })
  }
})
