/**
 * Prints usual records as text, by generated code, so that many can be turned into bytes in one call. Any other record
 * is left to the syntax's own printer, which alone knows how to quote, escape and refuse.
 */
import { Code, quote } from "../../text/generate.ts"
import { canVanish, isString, type Shape, withoutOptional } from "../field/shape.ts"
import { columnKey, layOut } from "../syntax/csvColumns.ts"
import { cellsOf, type CsvDialect } from "../syntax/csvDialect.ts"
import { Branch, branchPieces } from "../syntax/jsonPaths.ts"
import type { Step } from "../syntax/jsonOptions.ts"
import { tagOf } from "../syntax/printer.ts"
import type { Line, PrintLine } from "../syntax/Syntax.ts"
import type { Margins } from "../syntax/tableOptions.ts"
import { type Plainness, type Print, textPrinter, valuePrinter } from "./printValue.ts"

interface Value {
  readonly name: string
  readonly print: Print | undefined
  /** Text on either side of a value that is there. */
  readonly lead?: string
  readonly trail?: string
  /** All that is printed for one that is not. */
  readonly absent: string | undefined
}

/** Literal text or a value. A kind of line with `undefined` in it is never usual. */
type Piece = string | Value | undefined

const MOST_PIECES = 200

const compile = (lines: ReadonlyArray<Line>, piecesOf: (line: Line) => ReadonlyArray<Piece>): PrintLine => {
  const code = new Code()
  const cases = lines.map((line) => {
    const pieces = piecesOf(line)
    if (pieces.length > MOST_PIECES || pieces.some((own) => typeof own !== "string" && !own?.print)) return ""
    let pending = ""
    const add = (text: string): string => (text === "" ? "" : ` + ${quote(text)}`)
    const steps = pieces.map((piece) => {
      if (typeof piece === "string") return ((pending += piece), "")
      const { absent, lead = "", name, print, trail = "" } = piece!
      const present = `if ((own = ${code.bind(print)}(own)) === undefined) return\ntext = text${add(pending + lead)} + own`
      const step =
        absent === undefined
          ? present
          : `if (own === undefined) text = text${add(pending + absent)}\nelse { ${present}${add(trail)} }`
      pending = absent === undefined ? trail : ""
      return `own = record[${quote(name)}]\n${step}`
    })
    return `case ${quote(line.tag)}:\n${steps.join("\n")}\nreturn text${add(`${pending}\n`)}`
  })
  return code.build(
    "text, record",
    `let own\nswitch (${tagOf(
      "record",
      lines.map(({ tag }) => tag),
      code
    )}) {\n${cases.join("\n")}\n}`
  )
}

/** `empty` is what an absent value without a marker is printed as, its lead included. */
const valueOf = (name: string, shape: Shape, plainness: Plainness, lead = "", empty = lead): Value => {
  const item = withoutOptional(shape)
  const print = item.kind === "scalar" ? valuePrinter(item, plainness) : undefined
  if (shape.kind !== "optional") return { name, print, lead, absent: undefined }
  const marker = shape.marker && textPrinter(plainness, true)(shape.marker)
  return { name, print, lead, absent: shape.marker === undefined ? empty : marker && lead + marker }
}

const mayBeBlank = ({ fields, keyword }: Line): boolean =>
  keyword === undefined && fields.every(([, shape]) => canVanish(shape))

/** Numbers and times have these in them, and any other script is for the syntax's own printer. */
const clashes = (separator: string): boolean => /[\w+\-.:/]|[^\t -~]/.test(separator)

/** Between single spaces, unless there is a `separator`. */
export const printPositional = (lines: ReadonlyArray<Line>, separator?: string): PrintLine =>
  compile(lines, (line) => {
    const { fields, keyword } = line
    const gap = separator ?? " "
    if (clashes(gap) || mayBeBlank(line)) return [undefined]
    const values = fields.map(([name, shape], index) => {
      const lead = index === 0 && keyword === undefined ? "" : gap
      return valueOf(name, shape, { special: gap }, lead, separator === undefined ? "" : lead)
    })
    return [keyword ?? "", ...values]
  })

export const printLogfmt = (lines: ReadonlyArray<Line>, tagName: string | undefined): PrintLine =>
  compile(lines, ({ fields, keyword }) => {
    const plainness = { special: " =" }
    const head = tagName === undefined ? [] : [`${tagName}=`, textPrinter(plainness, true)(keyword)]
    const values = fields.map(([name, shape], index) => {
      const isFirst = index === 0 && tagName === undefined
      return valueOf(name, shape, plainness, `${isFirst ? "" : " "}${name}=`, isFirst ? `${name}=` : "")
    })
    return [...head, ...values]
  })

export const printJson = (
  lines: ReadonlyArray<Line>,
  tagName: string | undefined,
  pathOf: (name: string, tag?: string) => ReadonlyArray<Step>
): PrintLine =>
  compile(lines, ({ fields, keyword, tag }) => {
    const record = new Branch<Piece>()
    if (tagName !== undefined) record.add(pathOf(tagName), JSON.stringify(keyword))
    for (const [name, shape] of fields) {
      const item = withoutOptional(shape)
      const around = item.kind === "scalar" && isString(item) ? '"' : ""
      const own = valueOf(name, item, { special: "" }, around)
      const isBoolean = item.kind === "scalar" && item.type === "boolean"
      const print: Print | undefined = isBoolean
        ? (value) => (typeof value === "boolean" ? `${value}` : undefined)
        : own.print
      record.add(pathOf(name, tag), { ...own, print, trail: around, absent: shape === item ? undefined : "null" })
    }
    return branchPieces(record)
  })

/** A test that is passed by `sep=` and by the name of any column, and by little other text. */
const headerLike = (names: ReadonlyArray<string>): ((text: string) => boolean) => {
  const bucket = (text: string): number => Math.min(text.charCodeAt(0) | 0x20, 0x80)
  const lengths = new Int32Array(0x81)
  for (const name of names) {
    for (const own of [columnKey(name), name.toLowerCase(), name.toUpperCase()])
      lengths[bucket(own)]! |= 1 << name.length
  }
  const keys = new Set(names.map(columnKey))
  return (text) =>
    (text.length > 3 && text.charCodeAt(3) === 0x3d) ||
    (((lengths[bucket(text)]! >>> text.length) & 1) === 1 && keys.has(columnKey(text)))
}

export const printCsv = (dialect: CsvDialect): PrintLine => {
  const { byKind, comment, escape, footer, lines, quote: mark, separator = ",", tag, wanted } = dialect
  const { columns, names } = layOut(wanted)
  const special = `${separator}${mark || ""},;`
  const isOdd = clashes(special) || special.includes(" ") || (comment ?? escape ?? footer) !== undefined
  const isDoubtful = headerLike([...names, ...wanted.flatMap((own) => own.names)])
  return compile(lines, (line) => {
    if (isOdd || (tag === undefined && mayBeBlank({ ...line, keyword: undefined }))) return [undefined]
    const cells: Array<Piece> = byKind ? [] : names.map(() => "")
    const shapes = new Map(line.fields)
    for (const [name, [column = 0, second]] of cellsOf(dialect, columns, line)) {
      const plainness = {
        special,
        decimalMark: separator === ";" ? "," : ".",
        isDoubtful: column === 0 || dialect.columns !== undefined ? isDoubtful : undefined
      }
      const shape = shapes.get(name)
      const own = shape ? valueOf(name, shape, plainness) : textPrinter({ special }, true)(line.keyword)
      cells[column] = second === undefined ? own : undefined
    }
    if (dialect.trailingSeparator) cells.push("")
    return cells.flatMap((own, index) => [index === 0 ? "" : separator, own])
  })
}

/** Characters of a fixed-width line from `start` up to `end`, counted from 0. The keyword's has no shape. */
export interface Column {
  readonly name: string
  readonly shape: Shape | undefined
  readonly start: number
  readonly end: number
}

export const printFixedWidth = (
  lines: ReadonlyArray<Line>,
  layouts: ReadonlyMap<string, ReadonlyArray<Column>>,
  { comment, footer }: Margins,
  isAtRight: (column: Column) => boolean
): PrintLine =>
  compile(lines, (line) =>
    layouts.get(line.tag)!.flatMap((column, index, layout): Array<Piece> => {
      if ((comment ?? footer) !== undefined || mayBeBlank({ ...line, keyword: undefined })) return [undefined]
      const { end, name, shape, start } = column
      const [width, atRight] = [end - start, isAtRight(column)]
      const pad = (text: string | undefined): string | undefined =>
        text === undefined || text.length > width ? undefined : atRight ? text.padStart(width) : text.padEnd(width)
      const gap = " ".repeat(start - (layout[index - 1]?.end ?? 0))
      if (shape === undefined) return [gap, pad(textPrinter({ special: "" }, true)(line.keyword))]
      const { absent, print } = valueOf(name, shape, { special: "" })
      return [gap, { name, print: print && ((value) => pad(print(value))), absent: pad(absent) }]
    })
  )
