/** Syntaxes in which fields follow each other: separated by blanks, or by a given separator. */
import { impossible, type List, type Scalar, type Shape, withoutOptional } from "../field/shape.ts"
import { blankAt, startsWith } from "../text/bytes.ts"
import type { ByteWriter, Write } from "../text/ByteWriter.ts"
import { compileLines } from "./builder.ts"
import { checkKinds } from "./lines.ts"
import { bareWriter, cellWriter, compilePrinter, type Piece } from "./printer.ts"
import { scanSeparated } from "./scanSeparated.ts"
import { scanSpaced } from "./scanSpaced.ts"
import type { Line, Syntax } from "./Syntax.ts"

const placeholder = (name: string, shape: Shape): Array<string> => {
  if (shape.kind === "list") return [...(shape.length === "counted" ? ["<count>"] : []), `<${name}...>`]
  return [shape.kind === "optional" ? `[${name}]` : `<${name}>`]
}

const usage = ({ fields, keyword }: Line, separator: string): string =>
  [keyword ?? [], ...fields.map(([name, shape]) => placeholder(name, shape))].flat().join(separator)

/** No more cells than this are kept, so that a huge line of separators costs no memory. */
const mostCells = (lines: ReadonlyArray<Line>): number =>
  lines.some(({ fields }) => fields.some(([, shape]) => shape.kind === "list"))
    ? 2 ** 30 - 1
    : Math.max(...lines.map(({ fields, keyword }) => fields.length + (keyword === undefined ? 0 : 1)))

const printer = (
  lines: ReadonlyArray<Line>,
  separator: string,
  separatesAt: (bytes: Uint8Array, at: number, end: number) => boolean
): Write => {
  const gap = Buffer.from(separator)
  const writer = (scalar: Scalar): Write =>
    scalar.type === "int" && separator !== "-"
      ? scalar.write
      : bareWriter(scalar, JSON.stringify(separator), scalar.type === "rest" ? () => false : separatesAt)
  const listWriter = ({ item, length }: List): Write => {
    const write = writer(item)
    return (out: ByteWriter, items: ReadonlyArray<unknown>) => {
      if (length === "counted") out.text(items.length + separator)
      for (const value of items) {
        write(out, value)
        out.raw(gap)
      }
    }
  }
  const write = compilePrinter(lines, ({ fields, keyword }) => [
    keyword === undefined ? "" : keyword + separator,
    ...fields.flatMap(([name, shape]): Array<Piece> =>
      shape.kind === "list" ? [[name, listWriter(shape)]] : [[name, cellWriter(shape, writer)], separator]
    )
  ])
  // Every cell is followed by a separator; the last is taken back.
  return (out, value) => {
    const start = out.length
    write(out, value)
    if (out.length > start) out.length -= gap.length
  }
}

const checkSpaced = (lines: ReadonlyArray<Line>): void => {
  checkKinds(lines, "a space-separated line", ["scalar", "list"])
  for (const { fields, keyword, tag } of lines) {
    if (keyword?.includes(" ")) impossible(`the keyword "${keyword}" has a space in it`)
    fields.forEach(([name, shape], index) => {
      const item = shape.kind === "list" ? shape.item : withoutOptional(shape)
      if (item.kind === "scalar" && item.spaced) impossible(`${tag}.${name} has spaces in it, which separate fields`)
      if (shape.kind === "optional" && shape.marker === undefined && index < fields.length - 1) {
        impossible(`${tag}.${name} is optional, so it must come last or have a marker`)
      }
    })
  }
}

export const spaced = (lines: ReadonlyArray<Line>): Syntax => ({
  name: "fields separated by spaces",
  lines,
  usage: (line) => usage(line, " "),
  check: () => checkSpaced(lines),
  reader: ({ cells, place }) => {
    const most = mostCells(lines)
    const build = compileLines(lines, {
      cells,
      place,
      reader: (shape) => (shape as Scalar).reader("point"),
      hint: (line) => `expected: ${usage(line, " ")}`
    })
    return ({ text }, start) => {
      scanSpaced(cells, text, start, most)
      return cells.count === 0 ? undefined : build(text)
    }
  },
  printer: () => printer(lines, " ", (bytes, at) => blankAt(bytes, at) > 0)
})

export const delimited = (separator: string, lines: ReadonlyArray<Line>): Syntax => {
  const bytes = Buffer.from(separator)
  return {
    name: `fields separated by ${JSON.stringify(separator)}`,
    lines,
    usage: (line) => usage(line, separator),
    check: () => {
      if (!/^[^\r\n]+$/.test(separator)) impossible("a separator cannot be empty or hold a line break")
      checkKinds(lines, "a delimited line", ["scalar", "list"])
      const split = lines.find(({ keyword }) => keyword?.includes(separator))
      if (split) impossible(`the keyword "${split.keyword}" has the separator in it`)
    },
    reader: ({ cells, place }) => {
      const rules = { separator: bytes, most: mostCells(lines), quoteLimit: 0 }
      const build = compileLines(lines, {
        cells,
        place,
        reader: (shape) => (shape as Scalar).reader(separator === ";" ? "point or comma" : "point"),
        hint: (line) => `expected: ${usage(line, separator === "\t" ? "\\t" : separator)}`
      })
      return (block, start) => {
        scanSeparated(cells, block, start, rules)
        return cells.count === 0 ? undefined : build(block.text)
      }
    },
    printer: () => printer(lines, separator, (text, at, end) => at + bytes.length <= end && startsWith(text, at, bytes))
  }
}
