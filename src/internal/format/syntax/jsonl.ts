import { foundAt, quoted } from "../../diagnostic/problem.ts"
import type { Detail } from "../../diagnostic/types.ts"
import { cached } from "../field/cached.ts"
import { type Fields, isString, type Scalar, type Shape } from "../field/shape.ts"
import { BACKSLASH, includesByte, isDigit, MINUS, OPEN_BRACE, OPEN_BRACKET, QUOTE, textAt } from "../../text/bytes.ts"
import type { Write } from "../../text/ByteWriter.ts"
import { escapeControls } from "../../text/escape.ts"
import { writeItems, writeJsonString } from "../../text/json.ts"
import { Spelling } from "../../text/Spelling.ts"
import { type Read, readString, type Text } from "../../text/Text.ts"
import { cellFault, cellReader, compileLines, compileStruct, type Dialect } from "./builder.ts"
import { Cells, MOST_GROWN, MOST_VALUES } from "./Cells.ts"
import { AGAIN, JsonScanner, type Members } from "./JsonScanner.ts"
import { cellNames, checkKinds } from "./lines.ts"
import { exportedReader, plainNumber } from "./plainNumber.ts"
import { compilePieces, compilePrinter, type Piece } from "./printer.ts"
import type { Line, Syntax } from "./Syntax.ts"

const scalarReader = (scalar: Scalar, scanner: JsonScanner): Read => {
  const read = exportedReader(scalar, "point")
  const { parse = (value) => readString(read, value) } = scalar
  const fromString: Read = (text, start, end) => {
    const { bytes } = text
    if (start === end || bytes[start] !== QUOTE) return undefined
    if (!scanner.escaped || !includesByte(bytes, start, end, BACKSLASH)) return read(text, start + 1, end - 1)
    const value: string = JSON.parse(textAt(bytes, start, end))
    // Half of a surrogate pair has no UTF-8 form: it would be replaced.
    return value.isWellFormed() ? parse(value) : undefined
  }
  const fromLiteral: Read = (text, start, end) => {
    const value = read(text, start, end)
    const first = text.bytes[start]!
    if (value !== undefined || start === end || !(isDigit(first) || first === MINUS)) return value
    const plain = plainNumber(textAt(text.bytes, start, end))
    return plain === undefined ? undefined : readString(read, plain)
  }
  if (isString(scalar)) return fromString
  // Large integers often travel as strings, to survive other parsers.
  if (scalar.type === "bigint")
    return (text, start, end) => fromString(text, start, end) ?? fromLiteral(text, start, end)
  return fromLiteral
}

const found: Dialect["found"] = (bytes, start, end) => {
  const inQuotes = bytes[start] === QUOTE
  const text = inQuotes ? foundAt(bytes, start + 1, end - 1) : foundAt(bytes, start, end)
  return [text, inQuotes ? `the string ${quoted(text)}` : escapeControls(text)]
}

const members = (cells: Cells, names: ReadonlyArray<string>): Members => {
  const slots = new Map(names.map((name, slot) => [name, slot]))
  cells.set(names.length, 0, 0)
  cells.count = names.length
  const longest = Math.max(0, ...names.map((name) => Buffer.byteLength(name)))
  const slot: Read<number> = ({ bytes }, start, end) =>
    end - start - 2 > longest && !includesByte(bytes, start, end, BACKSLASH)
      ? undefined
      : slots.get(JSON.parse(textAt(bytes, start, end)))
  return {
    cells,
    slot: cached(slot, 10),
    names: names.map((name) => new Spelling(JSON.stringify(name))),
    next: new Int32Array(names.length + 1)
  }
}

/** Hands a nested value's problem to the cells of the value around it. */
const raise = (inner: Cells, outer: Cells, detail: Detail = inner.problem!.detail): undefined => {
  outer.problem = { ...inner.problem!, detail }
  inner.problem = undefined
  return undefined
}

const structReader = (fields: Fields, path: string, outer: Cells, scanner: JsonScanner): Read => {
  const names = fields.map(([name]) => name)
  const inner = members(new Cells(), names)
  const build = compileStruct(fields, `${path}.`, {
    ...dialect(inner.cells, scanner),
    slot: (name) => names.indexOf(name)
  })
  return (text, start, end) => {
    if (start === end || text.bytes[start] !== OPEN_BRACE) return undefined
    if (scanner.object(text, start, AGAIN, inner) < 0) return outer.fail(scanner.problem!)
    return build(text) ?? raise(inner.cells, outer)
  }
}

const arrayReader = (item: Shape, path: string, outer: Cells, scanner: JsonScanner): Read => {
  const cells = new Cells()
  const anyItem = `${path}[]`
  const read = cellReader(dialect(cells, scanner), item, anyItem)
  const fault = cellFault(dialect(cells, scanner), anyItem, item)
  let items: Array<unknown> | undefined
  let index = 0
  const refuse = (text: Text, start: number, end: number): void => {
    cells.set(0, start, end)
    cells.count = 1
    fault(text, 0)
    const { detail } = cells.problem!
    if (!("field" in detail)) return raise(cells, outer)
    const field = `${path}[${index}]${detail.field.slice(anyItem.length)}`
    raise(cells, outer, { ...detail, field, message: field + detail.message.slice(detail.field.length) })
  }
  const onItem = (text: Text, start: number, end: number): boolean => {
    const value = read(text, start, end)
    if (value === undefined) refuse(text, start, end)
    else items![index++] = value ?? undefined
    return value !== undefined
  }
  return (text, start, end) => {
    if (start === end || text.bytes[start] !== OPEN_BRACKET) return undefined
    const size = end - start > MOST_GROWN ? scanner.count(text, start) : 0
    const all = (items = size > MOST_GROWN ? new Array(size) : [])
    index = 0
    const isGood = scanner.array(text, start, AGAIN, onItem) >= 0
    items = undefined
    return isGood ? all : undefined
  }
}

const dialect = (cells: Cells, scanner: JsonScanner): Dialect => ({
  cells,
  found,
  reader: (shape, path) => {
    if (shape.kind === "scalar") return scalarReader(shape, scanner)
    return shape.kind === "array"
      ? arrayReader(shape.item, path, cells, scanner)
      : structReader(shape.fields, path, cells, scanner)
  }
})

const writer = (shape: Shape): Write => {
  if (shape.kind === "struct") return compilePieces(objectPieces(shape.fields, "", (name, own) => [name, writer(own)]))
  if (shape.kind === "scalar") {
    const { print, write } = shape
    if (!isString(shape)) return write
    if (print) return (out, value) => writeJsonString(out, print(value))
    return (out, value) => {
      out.byte(QUOTE)
      write(out, value)
      out.byte(QUOTE)
    }
  }
  const write = writer(shape.item)
  if (shape.kind === "optional") return (out, value) => (value === undefined ? out.text("null") : write(out, value))
  return (out, items) => writeItems(out, items, write)
}

const objectPieces = <P extends Piece>(
  fields: Fields,
  head: string,
  value: (name: string, shape: Shape) => P
): Array<P | string> => [
  `{${head}`,
  ...fields.flatMap(([name, shape], index) => [
    `${index > 0 || head !== "" ? "," : ""}${JSON.stringify(name)}:`,
    value(name, shape)
  ]),
  "}"
]

export const jsonl = (lines: ReadonlyArray<Line>, tagName: string | undefined): Syntax => {
  const names = cellNames(lines, tagName)
  const head = ({ keyword }: Line): string =>
    tagName === undefined ? "" : `${JSON.stringify(tagName)}:${JSON.stringify(keyword)}`
  return {
    name: "JSON",
    lines,
    usage: (line) => objectPieces(line.fields, head(line), (name) => `<${name}>`).join(""),
    check: () => checkKinds(lines, "JSON", ["scalar", "array", "struct"]),
    reader: ({ cells }) => {
      const scanner = new JsonScanner(MOST_VALUES)
      const wanted = members(cells, names)
      const build = compileLines(lines, { ...dialect(cells, scanner), tagName, slot: (name) => names.indexOf(name) })
      return ({ text }, start) => {
        cells.count = names.length
        return scanner.line(cells, text, start, wanted) ? build(text) : undefined
      }
    },
    printer: () =>
      compilePrinter(lines, (line) => objectPieces(line.fields, head(line), (name, shape) => [name, writer(shape)]))
  }
}
