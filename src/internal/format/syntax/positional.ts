/** Syntaxes in which fields follow each other: separated by blanks, or by a given separator. */
import { extraField, foundAt, type Problem, problem } from "../../diagnostic/problem.ts"
import {
  canVanish,
  impossible,
  type List,
  type Scalar,
  type Shape,
  unprintable,
  withoutOptional
} from "../field/shape.ts"
import { blankAt, isBreak, QUOTE, SPACE, startsWith } from "../../text/bytes.ts"
import type { ByteWriter, Write } from "../../text/ByteWriter.ts"
import { seek, seekBlank, seekBreak, spread } from "../../text/seek.ts"
import type { Text } from "../../text/Text.ts"
import { delimitedInOnePass, spacedInOnePass } from "../onePass/positional.ts"
import { compileLines } from "./builder.ts"
import { type Cells, MOST_VALUES } from "./Cells.ts"
import { checkKinds, keywordsOf } from "./lines.ts"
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
    ? MOST_VALUES
    : Math.max(...lines.map(({ fields, keyword }) => fields.length + (keyword === undefined ? 0 : 1)))

/** The length of the separator at `at`, or 0. */
type Gap = (bytes: Uint8Array, at: number) => number

const printer = (lines: ReadonlyArray<Line>, separator: string, gapAt: Gap): Write => {
  const gap = Buffer.from(separator)
  const firsts = spread(gap[0]!)
  const cellEnd = ({ bytes, view }: Text, start: number): number => {
    for (let at = start; ; at++) {
      at = gapAt === blankAt ? seekBlank(view, at) : seek(view, at, firsts, firsts)
      if (isBreak(bytes[at]!) || gapAt(bytes, at) > 0) return at
    }
  }
  // Separators alone are empty cells, and so no text at all.
  const restEnd = ({ bytes, view }: Text, start: number): number => {
    let at = start
    for (let width = 0; (width = gapAt(bytes, at) || blankAt(bytes, at)) > 0;) at += width
    return isBreak(bytes[at]!) ? start : seekBreak(view, at)
  }
  const writer = (scalar: Scalar): Write => {
    if (scalar.type === "rest") return bareWriter(scalar, "", restEnd)
    return scalar.type === "int" && !scalar.print && !/^[-\d]/.test(separator)
      ? scalar.write
      : bareWriter(scalar, separator, cellEnd)
  }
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
  const { fields, keyword } = lines[0]!
  // Separators alone are a blank line, which is no record.
  const blank = keyword === undefined && fields.every(([, shape]) => canVanish(shape)) ? fields.length * gap.length : -1
  // Every cell is followed by a separator; the last is taken back, and so is a space before an absent value.
  return (out, value) => {
    const start = out.length
    write(out, value)
    if (out.length - start === blank) unprintable(value, "a line with some value, or have a marker for an absent one")
    if (out.length > start) out.length -= gap.length
    if (gapAt === blankAt && out.length > start && out.bytes[out.length - 1] === SPACE) out.length--
  }
}

const checkUnsplit = (lines: ReadonlyArray<Line>, isSplit: (keyword: string) => boolean, by: string): void => {
  const split = lines.flatMap(keywordsOf).find(isSplit)
  if (split !== undefined) impossible(`the keyword "${split}" has ${by} in it`)
}

const checkSpaced = (lines: ReadonlyArray<Line>): void => {
  checkKinds(lines, "a space-separated line", ["scalar", "list"])
  checkUnsplit(lines, (keyword) => /\s/.test(keyword), "a space")
  for (const { fields, tag } of lines) {
    fields.forEach(([name, shape], index) => {
      const item = shape.kind === "list" ? shape.item : withoutOptional(shape)
      if (item.kind === "scalar" && item.spaces === "always") {
        impossible(`${tag}.${name} has spaces in it, which separate fields`)
      }
      if (canVanish(shape) && index < fields.length - 1) {
        impossible(`${tag}.${name} can be empty, so it must come last or be optional with a marker`)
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
      reader: (shape) => (shape as Scalar).reader("strict", place),
      hint: (line) => `expected: ${usage(line, " ")}`
    })
    return ({ text }, start) => {
      scanSpaced(cells, text, start, most)
      return cells.count === 0 ? undefined : build(text)
    }
  },
  onePass: spacedInOnePass(lines),
  printer: () => printer(lines, " ", blankAt)
})

const endsInOptional = ({ fields }: Line): boolean => {
  const last = fields.at(-1)?.[1]
  if (last === undefined || (withoutOptional(last) as Scalar).type === "rest") return false
  return last.kind === "optional" || canVanish(last)
}

/** The fault of a delimited line, with a word on the file if that is really CSV. */
const withCause = (cells: Cells, bytes: Buffer, start: number, width: number): Problem => {
  const fault = cells.problem!
  const other = width === 1 ? /[,;\t|]/.exec(foundAt(bytes, start, cells.end))?.[0] : undefined
  if (other === undefined && bytes[fault.start] !== QUOTE) return fault
  const cause = other === undefined ? "quotes" : `${JSON.stringify(other)} for a separator`
  const advice = `This line has ${cause}: Format.csv with \`header: false\` reads that`
  return { ...fault, hint: fault.hint === undefined ? advice : `${fault.hint}. ${advice}` }
}

export const delimited = (separator: string, lines: ReadonlyArray<Line>): Syntax => {
  const bytes = Buffer.from(separator)
  return {
    name: `fields separated by ${JSON.stringify(separator)}`,
    lines,
    usage: (line) => usage(line, separator),
    check: () => {
      if (!/^[^\r\n]+$/.test(separator)) impossible("a separator cannot be empty or hold a line break")
      checkKinds(lines, "a delimited line", ["scalar", "list"])
      checkUnsplit(lines, (keyword) => keyword.includes(separator), "the separator")
    },
    reader: ({ cells, place }) => {
      const rules = { separator: bytes, most: mostCells(lines), quote: -1, escapes: false, multiline: false, limit: 0 }
      const build = compileLines(lines, {
        cells,
        place,
        mark: "delimited",
        reader: (shape) => (shape as Scalar).reader("delimited", place),
        hint: (line) => `expected: ${usage(line, separator === "\t" ? "\\t" : separator)}`
      })
      const openEnded = new Set(lines.filter(endsInOptional).map(({ tag }) => tag))
      return (block, start) => {
        const width = scanSeparated(cells, block, start, rules)
        if (cells.count === 0) return undefined
        const action = build(block.text)
        if (action === undefined) return cells.fail(withCause(cells, block.text.bytes, start, width))
        // After a value that could be absent, a surplus separator looks just like one that has split a value.
        if (width <= rules.most || cells.count < rules.most || !openEnded.has(action._tag)) return action
        const detail = {
          ...extraField(""),
          message: `this line has ${width} cells, but ${action._tag} has ${rules.most}`
        }
        return cells.fail(problem(detail, cells.end, cells.end, "a value may have the separator in it"))
      }
    },
    onePass: delimitedInOnePass(lines, separator),
    printer: () => printer(lines, separator, (text, at) => (startsWith(text, at, bytes) ? bytes.length : 0))
  }
}
