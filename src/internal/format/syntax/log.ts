import { choice } from "../field/choice.ts"
import { canVanish, impossible, type Scalar, type Shape, withoutOptional } from "../field/shape.ts"
import { BACKSLASH, includesByte, SPACE } from "../../text/bytes.ts"
import { type Write, writeToString } from "../../text/ByteWriter.ts"
import type { Read } from "../../text/Text.ts"
import { compileLines } from "./builder.ts"
import type { Cells } from "./Cells.ts"
import { cellNames, checkKinds } from "./lines.ts"
import { escape, readUnescaped } from "./logEscapes.ts"
import { bareWriter, cellWriter, compilePrinter, type Piece } from "./printer.ts"
import { bareEnd, parseTemplate, scanLog, type Slot } from "./scanLog.ts"
import type { Line, Syntax } from "./Syntax.ts"

const unescaping =
  (read: Read, cells: Cells): Read =>
  (text, start, end) =>
    cells.escaped && includesByte(text.bytes, start, end, BACKSLASH)
      ? readUnescaped(read, text.bytes, start, end)
      : read(text, start, end)

const slotWriter =
  (slot: Slot) =>
  (scalar: Scalar): Write => {
    const { closer, literal } = slot
    if (closer !== 0) {
      return (out, value) => {
        const start = out.length
        scalar.write(out, value)
        escape(out, start, closer, "full")
      }
    }
    if (scalar.spaces !== undefined && literal[0] === SPACE) return scalar.write
    return bareWriter(scalar, literal.toString(), (text, start) => bareEnd(text, start, slot))
  }

export const log = (source: string, lines: ReadonlyArray<Line>, tagName: string | undefined): Syntax => {
  const shapesOf = (name: string): Array<Shape> =>
    lines.flatMap(({ fields }) => fields.flatMap(([own, shape]) => (own === name ? [shape] : [])))
  const template = parseTemplate(source, (name) =>
    shapesOf(name)
      .map(withoutOptional)
      .find((shape): shape is Scalar => shape.kind === "scalar" && shape.spaces !== undefined)
      ?.reader("point")
  )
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
      slots.forEach(({ literal, name }, index) => {
        const before = slots[index - 1]?.literal ?? opening
        if ((before.at(-1) ?? SPACE) === SPACE && literal[0] === SPACE && shapesOf(name).some(canVanish)) {
          impossible(`{${name}} stands between spaces, so it cannot be empty; make it optional with a marker`)
        }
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
          return slots[slot(name)]!.closer === 0 ? read : unescaping(read, cells)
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
