import { choice } from "../field/choice.ts"
import { type Scalar, type Shape, Unprintable, unprintable } from "../field/shape.ts"
import { Code, quote } from "../../text/generate.ts"
import { LF, skipBlanks, SLACK, trimBlanks } from "../../text/bytes.ts"
import type { Write } from "../../text/ByteWriter.ts"
import { listed } from "../../text/escape.ts"
import type { Text } from "../../text/Text.ts"
import type { Line } from "./Syntax.ts"

/** Literal text, or a field of the record with the function that writes it. */
export type Piece = string | readonly [name: string, write: Write]

const naming = (error: unknown, field: string): unknown =>
  error instanceof Unprintable ? new Unprintable(`${error.message}, in ${field}`) : error

const statements = (code: Code, pieces: ReadonlyArray<Piece>): string =>
  pieces
    .map((piece) => {
      if (typeof piece !== "string") {
        const [name, write] = [quote(piece[0]), code.bind(piece[1])]
        return `try { ${write}(out, value[${name}]) } catch (error) { throw ${code.bind(naming)}(error, ${name}) }`
      }
      const bytes = Buffer.from(piece)
      return bytes.length === 0 ? "" : bytes.length === 1 ? `out.byte(${bytes[0]})` : `out.raw(${code.bind(bytes)})`
    })
    .join("\n")

export const compilePieces = (pieces: ReadonlyArray<Piece>): Write => {
  const code = new Code()
  return code.build("out, value", statements(code, pieces))
}

const isRecord = (value: unknown): boolean => typeof value === "object" && value !== null && !Array.isArray(value)

/** The expression for the tag of `value`. Where there is only one, a record need not have it. */
export const tagOf = (value: string, tags: ReadonlyArray<string>, code: Code): string =>
  tags.length === 1 ? `${value}?._tag ?? (${code.bind(isRecord)}(${value}) && ${quote(tags[0]!)})` : `${value}?._tag`

export const compilePrinter = (lines: ReadonlyArray<Line>, pieces: (line: Line) => ReadonlyArray<Piece>): Write => {
  const code = new Code()
  const cases = lines.map((line) => `case ${quote(line.tag)}:\n${statements(code, pieces(line))}\nreturn`)
  const tags = lines.map((line) => line.tag)
  const refuse = code.bind((value: unknown) => unprintable(value, `tagged ${listed(tags, "or")}`))
  return code.build(
    "out, value",
    `switch (${tagOf("value", tags, code)}) {\n${cases.join("\n")}\ndefault: ${refuse}(value) }`
  )
}

/** Writes a scalar, or an optional one, whose absence is its marker or nothing. */
export const cellWriter = (shape: Shape, writer: (scalar: Scalar) => Write): Write => {
  if (shape.kind !== "optional") return writer(shape as Scalar)
  const write = writer(shape.item as Scalar)
  const { marker } = shape
  const writeAbsent: Write = marker === undefined ? () => {} : writer(choice([marker]))
  return (out, value) => (value === undefined ? writeAbsent(out, marker) : write(out, value))
}

export const hasOuterBlank = (bytes: Uint8Array, start: number, end: number): boolean =>
  skipBlanks(bytes, start, end) !== start || trimBlanks(bytes, start, end) !== end

/**
 * For syntaxes without quoting: refuses a value that would not read back. It is tried with the separator after it,
 * since the two together may spell an earlier one. `cellEnd` says where a reader would stop.
 */
export const bareWriter = (
  scalar: Scalar,
  separator: string,
  cellEnd: (text: Text, start: number) => number
): Write => {
  const after = Buffer.from([...Buffer.from(separator), LF])
  const expected = `free of line breaks and outer spaces${separator && `, and apart from ${JSON.stringify(separator)}`}`
  return (out, value) => {
    const start = out.length
    scalar.write(out, value)
    const end = out.length
    out.raw(after)
    out.reserve(SLACK)
    out.length = end
    if (cellEnd(out, start) !== end || hasOuterBlank(out.bytes, start, end)) unprintable(value, expected)
  }
}
