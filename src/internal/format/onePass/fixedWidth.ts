/** Usual lines of fixed-width columns: padded with spaces, and not cut short inside a number. */
import { isContinuation, skipBlanks, trimBlanks } from "../../text/bytes.ts"
import type { Read } from "../../text/Text.ts"
import { isString, type Scalar, type Shape, withoutOptional } from "../field/shape.ts"
import type { Line } from "../syntax/Syntax.ts"
import type { Margins } from "../syntax/tableOptions.ts"
import { AT_BREAK, build, GIVE_UP, IGNORE, type OnePass, seek } from "./LineCode.ts"
import { isAmongRows, onlyRows } from "./margins.ts"
import { type Column, printFixedWidth } from "./printLine.ts"
import { type Cell, emptyValue, keywordField, ownReader, value } from "./value.ts"

const cell: Cell = { notation: "lenient", stops: { bytes: [] }, closes: "at === to", without: "outer blanks" }

/** The index `count` characters on. Past the end of the line, each byte counts as one. */
const after = (bytes: Uint8Array, start: number, count: number, end: number): number => {
  let at = start
  for (let left = count; left > 0; left--) while (++at < end && isContinuation(bytes[at]!));
  return at
}

const trimming =
  (read: Read): Read =>
  (text, start, end) => {
    const from = skipBlanks(text.bytes, start, end)
    return read(text, from, trimBlanks(text.bytes, from, end))
  }

export const fixedWidthInOnePass = (
  lines: ReadonlyArray<Line>,
  layouts: ReadonlyMap<string, ReadonlyArray<Column>>,
  options: Margins & { readonly ragged?: boolean | undefined },
  isNumber: (column: Column) => boolean
): OnePass => ({
  printer: () => printFixedWidth(lines, layouts, options, isNumber),
  variant: (place) => (isAmongRows(options, place) ? layouts : undefined),
  line: (code) => {
    const moveOn = (count: number): string =>
      `next = isAscii ? next + ${count} : ${code.bind(after)}(bytes, next, ${count}, stop)`
    // A line feed is put after the value while it is read, as nothing else marks its end.
    const column = (target: string, name: string, shape: Shape, width: number): string => `{
      let from = Math.min(next, stop)
      ${moveOn(width)}
      let to = Math.min(next, stop)
      ${options.ragged || isString(withoutOptional(shape) as Scalar) ? "" : `if (next > stop && from < stop) ${GIVE_UP}`}
      while (to > from && bytes[to - 1] === 32) to--
      while (from < to && bytes[from] === 32) from++
      if (from === to) ${target} = ${emptyValue(code, shape)}
      else {
        const kept = bytes[to]
        bytes[to] = 10
        at = from
        cell: {
          ${value(code, target, name, shape, cell, "break cell")}
          ${target} = ${code.bind(trimming(ownReader(code, shape, "lenient")))}(text, from, to)
        }
        bytes[to] = kept
      }
    }`
    const spaces = (to: string): string =>
      options.ragged ? "" : `for (; at < ${to}; at++) if (bytes[at] !== 32) ${GIVE_UP}`
    const body = (line: Line): string => {
      const layout = layouts.get(line.tag)!
      const values = new Map(line.fields.map(([name]) => [name, code.variable()]))
      const steps = layout.map(({ end, name, shape, start }, index) => {
        const gap = start - (layout[index - 1]?.end ?? 0)
        return `${gap === 0 ? "" : `at = next\n${moveOn(gap)}\n${spaces("Math.min(next, stop)")}`}
          ${shape ? column(values.get(name)!, name, shape, end - start) : moveOn(end - start)}`
      })
      return `next = line\n${steps.join("\n")}\nat = next\n${spaces("stop")}\n${build(line, (name) => values.get(name)!)}`
    }
    const keyword = layouts.get(lines[0]!.tag)!.find(({ shape }) => shape === undefined)
    const kind = code.variable()
    const choose = (): string => `${moveOn(keyword!.start)}
      ${column(kind, "", keywordField(lines), keyword!.end - keyword!.start)}
      switch (${kind}) {
        ${lines.map((line, index) => `case ${index}: { ${body(line)}\nbreak }`).join("\n")}
        case undefined: ${GIVE_UP}
        default: ${code.ignoresOthers ? `at = stop\n${IGNORE}` : GIVE_UP}
      }`
    return `${onlyRows(code, options)}
      while (bytes[at] === 32) at++
      if ((c = bytes[at]) < 32 || c === 0xc2 || c === 0xe3 && bytes[at + 1] === 0x80) ${GIVE_UP}
      ${seek({ bytes: [], beyondAscii: true })}
      const isAscii = ${AT_BREAK}
      if (!isAscii) { ${seek({ bytes: [] })} }
      if (!${AT_BREAK}) ${GIVE_UP}
      const stop = at
      let next = line
      ${keyword === undefined ? body(lines[0]!) : choose()}
      at = stop`
  }
})
