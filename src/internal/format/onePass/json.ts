/** Usual lines of JSON: properties in any order, with at most one space after a colon or comma. */
import { BACKSLASH, QUOTE } from "../../text/bytes.ts"
import { type Fields, isString, type Scalar, type Shape, withoutOptional } from "../field/shape.ts"
import { cellReader } from "../syntax/builder.ts"
import { Cells } from "../syntax/Cells.ts"
import type { Step } from "../syntax/jsonOptions.ts"
import { Branch } from "../syntax/jsonPaths.ts"
import { JsonScanner } from "../syntax/JsonScanner.ts"
import { dialect } from "../syntax/jsonValues.ts"
import type { Line } from "../syntax/Syntax.ts"
import {
  GIVE_UP,
  type LineCode,
  type OnePass,
  pass,
  properties,
  reached,
  type ReadCell,
  seek,
  stands
} from "./LineCode.ts"
import { printJson } from "./printLine.ts"
import { type Slot, Slots } from "./Slots.ts"
import { type Cell, emptyValue, value } from "./value.ts"

const SPACE = "if (bytes[at] === 32) at++"
const NULL = 0x6e
/** Of what is read in line. Any other value is taken to lie this deep, which errs towards giving up. */
const MOST_DEPTH = 32

const inQuotes: Cell = {
  notation: "lenient",
  stops: { bytes: [QUOTE, BACKSLASH] },
  closes: "bytes[at] === 34",
  without: "no blanks"
}

const literal: Cell = {
  notation: "json",
  stops: { bytes: [44, 93, 125] },
  closes: "((c = bytes[at]) === 44 || (c | 32) === 125)",
  without: "no blanks"
}

class JsonCode {
  private readonly code: LineCode
  private readonly scanner = new JsonScanner(0)

  constructor(code: LineCode) {
    this.code = code
  }

  /** Any value, by the general scanner. */
  reader(shape: Shape | undefined): ReadCell {
    const { scanner } = this
    const read = shape && cellReader(dialect(new Cells(), { scanner, place: this.code.place }), shape, "")
    return (text, start) => {
      const end = (reached.end = scanner.alone(text, start, MOST_DEPTH))
      return end < 0 ? undefined : read?.(text, start, text.bytes[start] === NULL ? start : end)
    }
  }

  /** An object or array. Of a line that is an array, `count` is set to the number of items. */
  branch(branch: Branch<Slot>, count?: string): string {
    const { children, isArray } = branch
    const cases = [...children].map(([step, child]) => {
      const read =
        child instanceof Branch ? `if (${stands("null")}) at += 4\nelse { ${this.branch(child)} }` : this.member(child)
      if (isArray) return `if (index === ${step}) { ${read} }`
      const name = Buffer.from(`${JSON.stringify(step)}:`)
      const isSeen = this.code.variable("false")
      return `if (c === ${name[1]} && ${stands(name)}) {
        if (${isSeen}) ${GIVE_UP}
        ${isSeen} = true
        at += ${name.length}
        ${SPACE}
        ${read}
      }`
    })
    const otherName = `${pass('"')}\n${seek(inQuotes.stops)}\n${pass('":')}\n${SPACE}`
    return `if (bytes[at] !== ${isArray ? 91 : 123}) ${GIVE_UP}
      let index = 0
      if (bytes[at + 1] === ${isArray ? 93 : 125}) at++
      else do {
        at++
        ${SPACE}
        c = bytes[at + 1]
        ${[...cases, `{ ${isArray ? "" : otherName}\n${this.skip()} }`].join(" else ")}
        ${isArray ? "index++" : ""}
      } while (bytes[at] === 44)
      ${pass(isArray ? "]" : "}")}
      ${count === undefined ? "" : `${count} = index`}`
  }

  private skip(): string {
    return `cell: {
      const from = at
      if ((c = bytes[at]) === 34) {
        at++
        ${seek(inQuotes.stops)}
        if (bytes[at++] === 34) break cell
      } else if (c - 48 >>> 0 <= 9) {
        if (c === 48) at++
        else while (bytes[++at] - 48 >>> 0 <= 9);
        if (bytes[at] === 46 && bytes[at + 1] - 48 >>> 0 <= 9) while (bytes[++at] - 48 >>> 0 <= 9);
        if (${literal.closes}) break cell
      } else if (${stands("null")} || ${stands("true")}) { at += 4; break cell }
      else if (${stands("false")}) { at += 5; break cell }
      ${this.code.outOfLine("c", this.reader(undefined), "from")}
    }`
  }

  private member({ mayLack, name, shape, variable }: Slot): string {
    if (shape === undefined) return `${variable} = at\n${this.skip()}`
    const item = withoutOptional(shape)
    return `${item.kind === "struct" ? `if (bytes[at] === 123) { ${this.struct(variable, item.fields)} } else` : ""} cell: {
      const from = at
      ${mayLack ? `if (${stands("null")}) { at += 4; break cell }` : ""}
      ${item.kind === "scalar" ? this.scalar(variable, name, shape) : ""}
      ${this.code.outOfLine(variable, this.reader(shape), "from")}
    }`
  }

  private scalar(variable: string, name: string, shape: Shape): string {
    const { code } = this
    const scalar = withoutOptional(shape) as Scalar
    if (isString(scalar)) {
      return `if (bytes[at++] === 34) { ${value(code, variable, name, shape, inQuotes, "at++\nbreak cell")} }`
    }
    if (scalar.type !== "boolean") {
      // Money and long IDs often come as strings.
      return `if (bytes[at] === 34) { at++\n${value(code, variable, name, shape, { ...inQuotes, onlyForms: true }, "at++\nbreak cell")} }
        else { ${value(code, variable, name, scalar, { ...literal, onlyForms: true }, "break cell")} }`
    }
    const words = [true, false].map(
      (own) => `if (${stands(`${own}`)}) { ${variable} = ${own}; at += ${`${own}`.length}; break cell }`
    )
    return words.join("\n")
  }

  private struct(variable: string, fields: Fields): string {
    const { code } = this
    const branch = new Branch<Slot>()
    for (const [name, shape] of fields) {
      const empty = absentValue(code, shape)
      branch.add([name], { name: "", shape, variable: code.variable(empty), mayLack: empty !== "undefined" })
    }
    const valueOf = (name: string): string => (branch.children.get(name) as Slot).variable
    return `${this.branch(branch)}
      ${fields.map(([name]) => `if (${valueOf(name)} === undefined) ${GIVE_UP}`).join("\n")}
      ${variable} = { ${properties(fields, valueOf)} }`
  }
}

/** Text that may be empty must yet be there. */
const absentValue = (code: LineCode, shape: Shape): string =>
  shape.kind === "optional" ? emptyValue(code, shape) : "undefined"

const depthOf = (shape: Shape): number => {
  if (shape.kind === "struct") return 1 + Math.max(0, ...shape.fields.map(([, own]) => depthOf(own)))
  return shape.kind === "scalar" ? 0 : depthOf(shape.item)
}

export const jsonInOnePass = (
  lines: ReadonlyArray<Line>,
  { arrays, tag }: { readonly arrays?: boolean | undefined; readonly tag?: string | undefined },
  pathOf: (name: string, tag?: string) => ReadonlyArray<Step>
): OnePass => ({
  printer: () => printJson(lines, tag, pathOf),
  line: (code) => {
    const keyOf = (name: string, line: Line): string => JSON.stringify(pathOf(name, line.tag))
    const isDeep = lines.some((line) =>
      line.fields.some(([name, shape]) => pathOf(name, line.tag).length + depthOf(shape) >= MOST_DEPTH)
    )
    const slots = new Slots(code, lines, tag, keyOf, absentValue)
    if (isDeep || slots.all.size === 0) return undefined
    const root = new Branch<Slot>()
    for (const [key, slot] of slots.all) root.add(JSON.parse(key), slot)
    const json = new JsonCode(code)
    const count = arrays ? code.variable() : undefined
    const widths = code.bind(lines.map(({ fields }) => fields.length + Number(tag !== undefined)))
    return `{ ${json.branch(root, count)} }
      ${slots.finish((shape) => json.reader(shape))}
      ${arrays ? `if (${count} > ${widths}[${slots.kind?.variable ?? 0}]) ${GIVE_UP}` : ""}`
  }
})
