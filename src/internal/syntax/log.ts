import { choice } from "../field/choice.ts"
import { impossible, isString, printer, type Scalar } from "../field/shape.ts"
import { BACKSLASH, blankAt, includesByte, LF, SPACE, textAt } from "../text/bytes.ts"
import { type Write, writeToString } from "../text/ByteWriter.ts"
import { type Read, readString } from "../text/Text.ts"
import { compileLines } from "./builder.ts"
import { cellNames, checkKinds } from "./lines.ts"
import { escape, unescape } from "./logEscapes.ts"
import { bareWriter, cellWriter, compilePrinter, type Piece } from "./printer.ts"
import { bareEnd, parseTemplate, scanLog, type Slot } from "./scanLog.ts"
import type { Line, Syntax } from "./Syntax.ts"

const unescaping =
  (read: Read): Read =>
  (text, start, end) =>
    includesByte(text.bytes, start, end, BACKSLASH)
      ? readString(read, unescape(textAt(text.bytes, start, end)))
      : read(text, start, end)

const slotWriter =
  ({ closer, literal }: Slot) =>
  (scalar: Scalar): Write => {
    if (closer !== 0) {
      const print = printer(scalar)
      return isString(scalar)
        ? (out, value) => out.text(escape(print(value), String.fromCharCode(closer)))
        : scalar.write
    }
    const endsEarly = (bytes: Uint8Array, at: number, end: number): boolean =>
      (literal[0] === SPACE ? blankAt(bytes, at) > 0 : bytes[at] === literal[0]) &&
      bareEnd(Buffer.concat([bytes.subarray(at, end), literal, Uint8Array.of(LF)]), 0, literal) < end - at
    return bareWriter(scalar, JSON.stringify(literal.toString()), endsEarly)
  }

export const log = (source: string, lines: ReadonlyArray<Line>, tagName: string | undefined): Syntax => {
  const template = parseTemplate(source)
  const { opening, slots } = template
  const names = cellNames(lines, tagName)
  const slot = (name: string): number => slots.findIndex((own) => own.name === name)

  const piece = ({ fields, keyword }: Line, own: Slot): Piece => {
    if (own.name === tagName) return writeToString(slotWriter(own)(choice([keyword!])), keyword)
    const field = fields.find(([name]) => name === own.name)
    return field ? [own.name, cellWriter(field[1], slotWriter(own))] : "-"
  }

  return {
    name: "a log",
    lines,
    usage: ({ keyword }) => (tagName === undefined ? source : source.replace(`{${tagName}}`, () => keyword!)),
    check: () => {
      checkKinds(lines, "a log line", ["scalar"])
      for (const name of names) if (slot(name) < 0) impossible(`the template has no {${name}}`)
      slots.forEach(({ name }, index) => {
        if (name !== "" && !names.includes(name)) impossible(`{${name}} is not a field; {} passes a value over`)
        if (name !== "" && slot(name) !== index) impossible(`the template has {${name}} twice`)
      })
    },
    reader: ({ cells }) => {
      const hint = `expected: ${source}`
      const build = compileLines(lines, {
        cells,
        tagName,
        slot,
        hint: () => hint,
        reader: (shape, name) => {
          const read = (shape as Scalar).reader("point")
          return slots[slot(name)]!.closer === 0 ? read : unescaping(read)
        }
      })
      return ({ text }, start) => (scanLog(cells, text, start, template, hint) ? build(text) : undefined)
    },
    printer: () =>
      compilePrinter(lines, (line) => [
        opening.toString(),
        ...slots.flatMap((own) => [piece(line, own), own.literal.toString()])
      ])
  }
}
