/** Reads and writes one value of JSON, which may have others inside it. */
import { foundAt, quoted } from "../../diagnostic/problem.ts"
import type { Detail } from "../../diagnostic/types.ts"
import { BACKSLASH, includesByte, OPEN_BRACE, OPEN_BRACKET, QUOTE, textAt } from "../../text/bytes.ts"
import type { Write } from "../../text/ByteWriter.ts"
import { escapeControls } from "../../text/escape.ts"
import { writeItems, writeJsonString } from "../../text/json.ts"
import { type Read, readString, type Text } from "../../text/Text.ts"
import { type Fields, isString, type Scalar, type Shape } from "../field/shape.ts"
import { cellFault, cellReader, compileStruct, type Dialect } from "./builder.ts"
import { Cells, MOST_GROWN } from "./Cells.ts"
import { Branch, branchPieces } from "./jsonPaths.ts"
import { AGAIN, type JsonScanner, members } from "./JsonScanner.ts"
import { compilePieces, type Piece } from "./printer.ts"
import type { Place } from "./Syntax.ts"

/** What the readers of one format's values share. */
interface Shared {
  readonly scanner: JsonScanner
  readonly place: Place
}

const scalarReader = (scalar: Scalar, { place, scanner }: Shared): Read => {
  if (scalar.spec.name === "json") return scalar.reader("json")
  const read = scalar.reader("lenient", place)
  const { parse = (value) => readString(read, value) } = scalar
  const fromString: Read = (text, start, end) => {
    const { bytes } = text
    if (start === end || bytes[start] !== QUOTE) return undefined
    if (!scanner.escaped || !includesByte(bytes, start, end, BACKSLASH)) return read(text, start + 1, end - 1)
    const value: string = JSON.parse(textAt(bytes, start, end))
    // Half of a surrogate pair has no UTF-8 form: it would be replaced.
    return value.isWellFormed() ? parse(value) : undefined
  }
  if (isString(scalar) && !scalar.readsLiterals) return fromString
  const fromLiteral = scalar.reader("json", place)
  const takesNested = scalar.spec.name === "schema"
  return (text, start, end) => {
    const first = text.bytes[start]
    if (first === QUOTE) return fromString(text, start, end)
    return !takesNested && (first === OPEN_BRACE || first === OPEN_BRACKET) ? undefined : fromLiteral(text, start, end)
  }
}

const found: Dialect["found"] = (bytes, start, end) => {
  const inQuotes = bytes[start] === QUOTE
  const text = inQuotes ? foundAt(bytes, start + 1, end - 1) : foundAt(bytes, start, end)
  return inQuotes ? [text, `the string ${quoted(text)}`, "lenient"] : [text, escapeControls(text), "json"]
}

const isEmpty: Dialect["isEmpty"] = (bytes, start, end) => end - start === 2 && bytes[start] === QUOTE

/** Hands a nested value's problem to the cells of the value around it. */
const raise = (inner: Cells, outer: Cells, detail: Detail = inner.problem!.detail): undefined => {
  outer.problem = { ...inner.problem!, detail }
  inner.problem = undefined
  return undefined
}

const structReader = (fields: Fields, path: string, outer: Cells, shared: Shared): Read => {
  const { scanner } = shared
  const names = fields.map(([name]) => name)
  const inner = members(new Cells(), names)
  const build = compileStruct(fields, `${path}.`, {
    ...dialect(inner.cells, shared),
    slot: (name) => names.indexOf(name)
  })
  return (text, start, end) => {
    if (start === end || text.bytes[start] !== OPEN_BRACE) return undefined
    if (scanner.object(text, start, AGAIN, inner) < 0) return outer.fail(scanner.problem!)
    return build(text) ?? raise(inner.cells, outer)
  }
}

const arrayReader = (item: Shape, path: string, outer: Cells, shared: Shared): Read => {
  const { scanner } = shared
  const cells = new Cells()
  const anyItem = `${path}[]`
  const read = cellReader(dialect(cells, shared), item, anyItem)
  const fault = cellFault(dialect(cells, shared), anyItem, item)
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

export const dialect = (cells: Cells, shared: Shared): Dialect => ({
  cells,
  place: shared.place,
  found,
  isEmpty,
  reader: (shape, path) => {
    if (shape.kind === "scalar") return scalarReader(shape, shared)
    return shape.kind === "array"
      ? arrayReader(shape.item, path, cells, shared)
      : structReader(shape.fields, path, cells, shared)
  }
})

const NULL = Buffer.from("null")

export const writer = (shape: Shape): Write => {
  if (shape.kind === "struct") {
    const object = new Branch<Piece>()
    for (const [name, own] of shape.fields) object.add([name], [name, writer(own)])
    return compilePieces(branchPieces(object))
  }
  if (shape.kind === "scalar") {
    const { print, write } = shape
    if (shape.writeJson) return shape.writeJson
    if (!isString(shape)) return write
    if (print) return (out, value) => writeJsonString(out, print(value))
    return (out, value) => {
      out.byte(QUOTE)
      write(out, value)
      out.byte(QUOTE)
    }
  }
  const write = writer(shape.item)
  if (shape.kind === "optional") return (out, value) => (value === undefined ? out.raw(NULL) : write(out, value))
  return (out, items) => writeItems(out, items, write)
}
