/** Usual rows of CSV: as wide as the first, and each on one line. */
import { BACKSLASH, includesByte, isBreak, trimBlanks } from "../../text/bytes.ts"
import { seek as seekByte, spread } from "../../text/seek.ts"
import type { Read } from "../../text/Text.ts"
import { canVanish, type Shape } from "../field/shape.ts"
import { unquoting } from "../syntax/csvCells.ts"
import { cellsOf, type CsvDialect, separation } from "../syntax/csvDialect.ts"
import { headerClues } from "../syntax/csvRepeats.ts"
import { type Separation, skipPadding } from "../syntax/scanSeparated.ts"
import type { CsvHeader } from "../syntax/Syntax.ts"
import {
  AT_BREAK,
  GIVE_UP,
  type LineCode,
  type OnePass,
  pass,
  reached,
  type ReadCell,
  seek,
  stands
} from "./LineCode.ts"
import { isAmongRows, onlyRows } from "./margins.ts"
import { mayHold } from "./mayHold.ts"
import { bareEnd } from "./positional.ts"
import { printCsv } from "./printLine.ts"
import { type Slot, Slots } from "./Slots.ts"
import { type Cell, ownReader, value } from "./value.ts"

/** Any cell that stays on its line, but for one with a backslash escape. */
const anyCell =
  (read: Read, { escapes, quote, separator }: Separation): ReadCell =>
  (text, start) => {
    const { bytes, view } = text
    const from = skipPadding(bytes, start, separator)
    let [to, end] = [from, from]
    reached.end = -1
    if (bytes[from] !== quote) to = trimBlanks(bytes, from, (end = bareEnd(bytes, view, from, separator)))
    else {
      do {
        if (isBreak(bytes[(to = seekByte(view, to + 1, spread(quote), spread(quote)))]!)) return undefined
      } while (bytes[to] !== quote || bytes[++to] === quote)
      end = skipPadding(bytes, to, separator)
      if (to === from + 2) to = from
    }
    if (escapes && includesByte(bytes, from, end, BACKSLASH)) return undefined
    reached.end = end
    return read(text, from, to)
  }

/** A test that is passed by every line that might be a header, or name a separator, and by few others. */
const headerTest = (clues: ReadonlyArray<ReadonlyArray<string>>) => {
  const groups = clues.map((words) => words.map(mayHold))
  const sep = mayHold("ep")
  return (bytes: Uint8Array, start: number, end: number): boolean =>
    groups.every((words) => words.some((test) => test(bytes, start, end))) || sep(bytes, start + 1, start + 3)
}

const row = (code: LineCode, dialect: CsvDialect, header: CsvHeader): string | undefined => {
  const { byKind, lines, tag } = dialect
  const { columns, separator, trailing, width } = header
  const layouts = new Map(lines.map((line) => [line, cellsOf(dialect, columns, line)]))
  const isJoined = [...layouts.values()].some((layout) => [...layout.values()].some((own) => own.length > 1))
  if (isJoined || (byKind && trailing) || /^\s./.test(separator)) return undefined
  const slots = new Slots(code, lines, tag, (name, line) => layouts.get(line)!.get(name)![0]!)
  const rules = separation(dialect, separator, width, 0)
  const { escapes, quote } = rules
  const notation = separator === ";" ? "semicolon" : "lenient"
  const first = rules.separator[0]!
  const reader = (shape: Shape): ReadCell => {
    return anyCell(
      ownReader(code, shape, notation, (read, own) =>
        unquoting(read, rules, own.type === "text" || own.type === "rest")
      ),
      rules
    )
  }
  const skipper = anyCell(() => undefined, rules)

  const ends = `(${stands(separator)} || ${AT_BREAK})`
  const cell: Cell = {
    notation,
    stops: { bytes: escapes ? [BACKSLASH] : [], either: { bytes: [first, quote], variable: "stop" } },
    closes: `(isQuoted ? bytes[at] === ${quote} && bytes[at + 1] !== ${quote} : ${ends})`,
    without: "outer blanks"
  }
  const cellOf = (slot: Slot | undefined): string => {
    const { mayLack, name = "", shape, variable = "c" } = slot ?? {}
    const done = "if (isQuoted) at++\nbreak cell"
    // Blanks may come before an opening quote.
    const usual = shape
      ? value(code, variable, name, shape, cell, done)
      : `if ((c = bytes[at]) !== 32 && c !== 0xc2 && c !== 0xe3) { ${seek(cell.stops)}\nif (${cell.closes}) { ${done} } }`
    return `cell: {
      const from = at, isQuoted = bytes[at] === ${quote}
      if (isQuoted) at++
      const stop = isQuoted ? ${spread(quote)} : ${spread(first)}
      ${mayLack ? `if (${cell.closes}) { ${done} }` : ""}
      ${slot && !shape ? `${variable} = from` : ""}
      ${usual}
      ${shape ? code.outOfLine(variable, reader(shape), "from") : code.outOfLine("c", skipper, "from")}
    }`
  }

  const steps: Array<string> = []
  for (let index = 0; index < width;) {
    const gap = index === 0 ? "" : pass(separator)
    let run = 1
    while (index > 0 && !slots.all.has(index) && !slots.all.has(index + run) && index + run < width) run++
    const own = `${gap}\n${cellOf(slots.all.get(index))}`
    steps.push(run > 1 ? `for (let k = 0; k < ${run}; k++) { ${own} }` : own)
    index += run
  }
  const { clues, mayRead } = headerClues(dialect, header)
  const noHeader = `if (${code.bind(headerTest(clues))}(bytes, line, at)) ${GIVE_UP}`
  const canBeEmpty = tag === undefined && lines[0]!.fields.every(([, own]) => own.kind === "optional" || canVanish(own))
  const [kind] = slots.all.values()
  // Each kind has its own width, and ends with its last cell.
  const widths = code.bind(lines.map(({ fields }) => fields.length + 1))
  const cells = byKind
    ? `row: { ${steps.map((step, index) => `${step}\nif (${widths}[${kind!.variable}] === ${index + 1}) break row`).join("\n")} }`
    : steps.join("\n")
  return `${onlyRows(code, dialect)}
    ${canBeEmpty ? `c = bytes[at + +(bytes[at] === ${quote})]\nif (c <= 32 || c === ${first} || c === ${quote} || c === 0xc2 || c === 0xe3) ${GIVE_UP}` : ""}
    ${cells}
    ${trailing ? pass(separator) : ""}
    ${mayRead ? noHeader : ""}
    ${slots.finish(reader, byKind ? GIVE_UP : noHeader)}`
}

export const csvInOnePass = (dialect: CsvDialect): OnePass => ({
  printer: () => printCsv(dialect),
  variant: (place) => {
    const { header, line } = place
    return header?.trailing !== undefined && line > header.line && isAmongRows(dialect, place) ? header : undefined
  },
  line: (code, header: CsvHeader) => row(code, dialect, header)
})
