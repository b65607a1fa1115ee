/** Lines whose fields lie at fixed places, counted in characters. */
import { isAscii } from "node:buffer"
import { extraField, foundAt, missingField, problem } from "../../diagnostic/problem.ts"
import type { Tagged } from "../../diagnostic/types.ts"
import { isContinuation, isDigit, LF, skipBlanks, SPACE, trimBlanks, ZERO } from "../../text/bytes.ts"
import { type Write, writeToString } from "../../text/ByteWriter.ts"
import { escapeControls, plural } from "../../text/escape.ts"
import { checkOptions } from "../../text/options.ts"
import { seekBreak } from "../../text/seek.ts"
import { readString } from "../../text/Text.ts"
import { impossible, isString, type Scalar, type Shape, unprintable, withoutOptional } from "../field/shape.ts"
import { suchThat } from "../field/suchThat.ts"
import { fixedWidthInOnePass } from "../onePass/fixedWidth.ts"
import type { Column } from "../onePass/printLine.ts"
import { compileLines } from "./builder.ts"
import { cellNames, checkKinds } from "./lines.ts"
import {
  checkMargins,
  commentTest,
  MARGIN_OPTIONS,
  marginNotes,
  startsFooter,
  topRows,
  withMargins
} from "./margins.ts"
import { bareWriter, cellWriter, compilePrinter, type Piece } from "./printer.ts"
import type { Context, Line, ReadRecord, Syntax } from "./Syntax.ts"
import type { FixedWidthOptions, Margins } from "./tableOptions.ts"

const WIDEST = 1 << 20

const isNumber = ({ shape }: Column): boolean => {
  const scalar = shape && (withoutOptional(shape) as Scalar)
  return scalar !== undefined && !isString(scalar) && scalar.type !== "boolean"
}

/** The columns of one kind of line, from left to right. */
const layOut = ({ fields }: Line, { columns, tag }: FixedWidthOptions): Array<Column> => {
  let next = 0
  const all = [...(tag === undefined ? [] : [[tag, undefined] as const]), ...fields].map(([name, shape]): Column => {
    const span = Object.hasOwn(columns, name) ? columns[name] : undefined
    const [first = 0, last = 0] = typeof span === "number" ? [next + 1, next + span] : Array.isArray(span) ? span : []
    if (!Number.isInteger(first) || !Number.isInteger(last) || first < 1 || last < first || last > WIDEST) {
      impossible(`\`columns\` must give ${name} a width, or [first, last] counted from 1 and up to ${WIDEST}`)
    }
    return { name, shape, start: first - 1, end: (next = last) }
  })
  all.sort((a, b) => a.start - b.start)
  const index = all.findIndex(({ start }, at) => start < (all[at - 1]?.end ?? 0))
  return index < 0 ? all : impossible(`the columns of ${all[index - 1]!.name} and ${all[index]!.name} overlap`)
}

const usage = (line: Line, layout: ReadonlyArray<Column>): string =>
  layout.map(({ end, name, shape, start }) => `${shape ? `<${name}>` : line.keyword} ${start + 1}-${end}`).join(", ")

type Layouts = ReadonlyMap<string, ReadonlyArray<Column>>

const reader = (lines: ReadonlyArray<Line>, layouts: Layouts, options: FixedWidthOptions, context: Context) => {
  const { cells, place } = context
  const all = [...layouts.values()].flat()
  const spans = [...new Map(all.map((own) => [`${own.start} ${own.end}`, own])).values()]
  const widest = all.reduce((most, { end }) => Math.max(most, end), 0)
  const build = compileLines(lines, {
    cells,
    place,
    mark: "lenient",
    tagName: options.tag,
    slot: (name, tag = lines[0]!.tag) => {
      const own = layouts.get(tag)!.find((column) => column.name === name)!
      return spans.findIndex(({ end, start }) => start === own.start && end === own.end)
    },
    reader: (shape) => (shape as Scalar).reader("lenient", place),
    hint: (line) => `expected: ${usage(line, layouts.get(line.tag)!)}`
  })

  // Where each character of the current line starts.
  const offsets = new Int32Array(widest + 1)
  let origin = 0
  let length = 0
  const byteOf = (character: number): number => (character >= length ? cells.end : offsets[character]!)

  /** A shifted line leaves text between the columns, and one that is cut short may end inside a number. */
  const check = (bytes: Buffer, action: Tagged): Tagged | undefined => {
    const layout = layouts.get(action._tag)!
    for (let index = 0, from = origin; index <= layout.length; index++) {
      const column = layout[index]
      const to = column === undefined ? cells.end : byteOf(column.start)
      if (from < to && (from = skipBlanks(bytes, from, to)) < to) {
        const message = `"${foundAt(bytes, from, trimBlanks(bytes, from, to))}" lies outside the columns`
        const detail = extraField(foundAt(bytes, from, trimBlanks(bytes, from, to)))
        const hint = "the line may be shifted. To pass over such text, say `ragged: true`"
        return cells.fail(problem({ ...detail, message: escapeControls(message) }, from, to, hint))
      }
      if (column === undefined) break
      from = byteOf(column.end)
      if (length < column.end && to + 1 < cells.end && isNumber(column) && isPadded(bytes, to)) {
        const message = `the line ends inside ${column.name}, which runs to character ${column.end}`
        const hint = "it may be cut short. If it is not, say `ragged: true`"
        return cells.fail(problem({ ...missingField(column.name, "a whole column"), message }, to, cells.end, hint))
      }
    }
    return action
  }

  /** A number that is padded on its left fills its column. */
  const isPadded = (bytes: Buffer, at: number): boolean =>
    bytes[at] === SPACE ? bytes[cells.end - 1] !== SPACE : bytes[at] === ZERO && isDigit(bytes[at + 1]!)

  /** Other programs pad by bytes or by what is seen, which shifts all that follows such a character. */
  const blameWidths = (bytes: Buffer): undefined => {
    const fault = cells.problem!
    if (isAscii(bytes.subarray(origin, fault.start))) return undefined
    const hint = `${fault.hint ? `${fault.hint}. ` : ""}Columns count code points, so a line is shifted if it was padded by bytes, or has accents apart from their letters`
    return cells.fail({ ...fault, hint })
  }

  const read: ReadRecord = ({ text }, start) => {
    const { bytes } = text
    cells.end = seekBreak(text.view, (origin = start))
    length = 0
    for (let at = start; at < cells.end && length <= widest; at++)
      if (!isContinuation(bytes[at]!)) offsets[length++] = at
    if (skipBlanks(bytes, start, cells.end) === cells.end) return undefined
    for (let index = 0; index < spans.length; index++) {
      const to = byteOf(spans[index]!.end)
      const from = skipBlanks(bytes, byteOf(spans[index]!.start), to)
      cells.set(index, from, trimBlanks(bytes, from, to))
    }
    cells.count = spans.length
    const built = build(text)
    const action = built === undefined || options.ragged ? built : check(bytes, built)
    return action ?? blameWidths(bytes)
  }
  return withMargins(options, context, read)
}

/** Numbers are printed at the right of their columns, and all else at the left. */
const padded = (write: Write, column: Column): Write => {
  const width = column.end - column.start
  const toRight = isNumber(column)
  return (out, value) => {
    const start = out.length
    write(out, value)
    const end = out.length
    let room = width
    for (let at = start; at < end; at++) room -= Number(!isContinuation(out.bytes[at]!))
    if (room < 0) unprintable(value, `no wider than ${plural(width, "character")}`)
    out.repeat(SPACE, room)
    if (!toRight) return
    out.bytes.copyWithin(start + room, start, end).fill(SPACE, start, start + room)
  }
}

const printer = (lines: ReadonlyArray<Line>, layouts: Layouts, margins: Margins): Write => {
  const writer = (scalar: Scalar): Write => bareWriter(scalar, "", ({ view }, start) => seekBreak(view, start))
  const write = compilePrinter(lines, ({ keyword, tag }) =>
    layouts.get(tag)!.flatMap((column, index, layout): Array<Piece> => {
      const { end, name, shape, start } = column
      const gap = " ".repeat(start - (layout[index - 1]?.end ?? 0))
      if (shape !== undefined) return [gap, [name, padded(cellWriter(shape, writer), column)]]
      return [gap + keyword + " ".repeat(end - start - Array.from(keyword!).length)]
    })
  )
  const isComment = commentTest(margins)
  return (out, value) => {
    const start = out.length
    write(out, value)
    const bytes = out.reserve(1)
    bytes[out.length] = LF
    if (skipBlanks(bytes, start, out.length) === out.length) unprintable(value, "a line with some value")
    if (isComment(bytes, start) || startsFooter(margins, bytes, start)) unprintable(value, "unlike a comment or footer")
  }
}

/** The same line, whose generated values are cut to their columns: few would fit by chance. */
const narrowed = (line: Line, layout: ReadonlyArray<Column>): Line => {
  const narrow = (shape: Shape, width: number): Shape => {
    if (shape.kind === "optional") return { ...shape, item: narrow(shape.item, width) }
    const scalar = shape as Scalar
    const cut = (value: unknown): unknown =>
      readString(
        scalar.reader("lenient"),
        Array.from(writeToString(scalar.write, value)).slice(0, width).join("").trim()
      )
    const fits = (value: unknown): boolean => value !== undefined
    return {
      ...scalar,
      arbitrary: (fc) => suchThat(scalar.arbitrary(fc).map(cut), fits, "a value that fits its column")
    }
  }
  const widths = new Map(layout.map(({ end, name, start }) => [name, end - start]))
  return { ...line, fields: line.fields.map(([name, shape]) => [name, narrow(shape, widths.get(name)!)]) }
}

export const fixedWidth = (lines: ReadonlyArray<Line>, options: FixedWidthOptions): Syntax => {
  const { columns, ragged, tag } = checkOptions("Format.fixedWidth", options, [
    "columns",
    "tag",
    "ragged",
    ...MARGIN_OPTIONS
  ])
  checkOptions("`columns` of Format.fixedWidth", columns, cellNames(lines, tag))
  checkKinds(lines, "fixed-width columns", ["scalar"])
  checkMargins(options)
  const layouts = new Map(lines.map((line) => [line.tag, layOut(line, options)]))
  for (const { keyword, tag: own } of lines) {
    const column = layouts.get(own)!.find(({ shape }) => shape === undefined)
    if (column && Array.from(keyword!).length > column.end - column.start) {
      impossible(`the keyword "${keyword}" is wider than its column`)
    }
  }
  const notes = [...(ragged ? ["Text outside the columns is passed over."] : []), ...marginNotes(options)]
  const header = topRows(options)
  return {
    name: "fixed-width columns",
    notes,
    lines: lines.map((line) => narrowed(line, layouts.get(line.tag)!)),
    ...(header && { header, preamble: () => ({ first: `${header.row}\n`, later: "", key: "" }) }),
    usage: (line) => usage(line, layouts.get(line.tag)!),
    check: () => {},
    reader: (context) => reader(lines, layouts, options, context),
    onePass: fixedWidthInOnePass(lines, layouts, options, isNumber),
    printer: () => printer(lines, layouts, options)
  }
}
