import { type Scalar, type Shape, unprintable } from "../field/shape.ts"
import { Code, quote } from "../generate.ts"
import { isBreak, skipBlanks, trimBlanks } from "../text/bytes.ts"
import type { Write } from "../text/ByteWriter.ts"
import { listed } from "../text/escape.ts"
import type { Line } from "./Syntax.ts"

/** Literal text, or a field of the record with the function that writes it. */
export type Piece = string | readonly [name: string, write: Write]

const statements = (code: Code, pieces: ReadonlyArray<Piece>): string =>
  pieces
    .map((piece) => {
      if (typeof piece !== "string") return `${code.bind(piece[1])}(out, value[${quote(piece[0])}])`
      const bytes = Buffer.from(piece)
      return bytes.length === 0 ? "" : bytes.length === 1 ? `out.byte(${bytes[0]})` : `out.raw(${code.bind(bytes)})`
    })
    .join("\n")

export const compilePieces = (pieces: ReadonlyArray<Piece>): Write => {
  const code = new Code()
  return code.build("out, value", statements(code, pieces))
}

export const compilePrinter = (lines: ReadonlyArray<Line>, pieces: (line: Line) => ReadonlyArray<Piece>): Write => {
  const code = new Code()
  const cases = lines.map((line) => `case ${quote(line.tag)}:\n${statements(code, pieces(line))}\nreturn`)
  const tags = lines.map((line) => line.tag)
  const refuse = code.bind((value: unknown) => unprintable(value, `tagged ${listed(tags, "or")}`))
  return code.build("out, value", `switch (value._tag) {\n${cases.join("\n")}\ndefault: ${refuse}(value) }`)
}

/** Writes a scalar, or an optional one, whose absence is its marker or nothing. */
export const cellWriter = (shape: Shape, writer: (scalar: Scalar) => Write): Write => {
  if (shape.kind !== "optional") return writer(shape as Scalar)
  const write = writer(shape.item as Scalar)
  const marker = shape.marker ?? ""
  return (out, value) => (value === undefined ? out.text(marker) : write(out, value))
}

export const hasOuterBlank = (bytes: Uint8Array, start: number, end: number): boolean =>
  skipBlanks(bytes, start, end) !== start || trimBlanks(bytes, start, end) !== end

/** For syntaxes without quoting: refuses a value that would not read back, such as one with a separator in it. */
export const bareWriter =
  (
    scalar: Scalar,
    separator: string,
    separatesAt: (bytes: Uint8Array, at: number, end: number) => boolean
  ): Scalar["write"] =>
  (out, value) => {
    const start = out.length
    scalar.write(out, value)
    const { bytes, length: end } = out
    let safe = !hasOuterBlank(bytes, start, end)
    for (let at = start; safe && at < end; at++) safe = !isBreak(bytes[at]!) && !separatesAt(bytes, at, end)
    if (!safe) unprintable(value, `free of line breaks, outer spaces and ${separator}`)
  }
