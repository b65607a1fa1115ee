/**
 * Compiles lines into one function from scanned cells to an action. Every syntax uses it: they differ in how cells
 * are found and unescaped. The generated code holds only the path of a good line; faults are worded out of line.
 */
import { extraField, foundAt, invalidField, missingField, problem, quoted } from "../../diagnostic/problem.ts"
import type { Tagged } from "../../diagnostic/types.ts"
import { choice, keywordsWording, tagReader } from "../field/choice.ts"
import type { Notation } from "../field/notation.ts"
import { int } from "../field/int.ts"
import { whyAbsent } from "../field/optional.ts"
import {
  expectation,
  type Fields,
  isString,
  type List,
  type Optional,
  type Shape,
  withoutOptional
} from "../field/shape.ts"
import { Code, quote } from "../../text/generate.ts"
import { skipBlanks, trimBlanks } from "../../text/bytes.ts"
import type { Read, Text } from "../../text/Text.ts"
import { type Cells, MOST_GROWN, MOST_VALUES, tooManyValues } from "./Cells.ts"
import type { Line, Place } from "./Syntax.ts"
import { withCaches } from "./withCaches.ts"

export interface Dialect {
  readonly cells: Cells
  /** Reads one cell, undoing the syntax's quoting. */
  reader(shape: Exclude<Shape, List | Optional>, path: string): Read
  /** The cell of each name, in the kind of line with this tag. Without it, fields follow each other. */
  readonly slot?: (name: string, tag?: string) => number
  /** The name of the cell that holds the keyword, where cells have names. */
  readonly tagName?: string | undefined
  /** The text of a bad cell, and how a message shows it. */
  readonly found?: (
    bytes: Buffer,
    start: number,
    end: number
  ) => readonly [found: string, shown: string, mark?: Notation]
  /** Whether a cell spells nothing, and so is absent unless its field reads that. */
  readonly isEmpty?: (bytes: Buffer, start: number, end: number) => boolean
  readonly mark?: Notation
  readonly hint?: (line: Line) => string
  readonly place?: Place
}

export type Build<A> = (text: Text) => A | undefined

const plainFound: NonNullable<Dialect["found"]> = (bytes, start, end) => {
  const found = foundAt(bytes, start, end)
  return [found, quoted(found)]
}

/** As `dialect.reader`, for any shape of one cell. An absent optional value reads as its default, or `null`. */
export const cellReader = (dialect: Pick<Dialect, "reader" | "isEmpty">, shape: Shape, path: string): Read => {
  const item = withoutOptional(shape) as Exclude<Shape, List | Optional>
  const read = dialect.reader(item, path)
  if (shape.kind !== "optional") return read
  // Where blanks in quotes are part of the value, they also tell it from the marker.
  const type = item.kind === "scalar" && isString(item) ? item.type : "token"
  const marker = shape.markers.length === 0 ? undefined : dialect.reader({ ...choice(shape.markers), type }, path)
  const absent = shape.default ?? null
  const { isEmpty } = dialect
  return (text, start, end) => {
    if (start === end || marker?.(text, start, end)) return absent
    return read(text, start, end) ?? (isEmpty?.(text.bytes, start, end) ? absent : undefined)
  }
}

/** Words the fault of a cell that did not read. */
export const cellFault = (
  { cells, found: describe = plainFound, mark = "strict", place }: Dialect,
  path: string,
  shape: Shape,
  hint?: string
): ((text: Text, index: number) => undefined) => {
  const item = withoutOptional(shape)
  const expected = expectation(item)
  return ({ bytes }, index) => {
    // A nested value has already said what is wrong, and more exactly.
    if (cells.problem !== undefined) return undefined
    const start = cells.start(index)
    const end = cells.stop(index)
    if (start === end) return cells.fail(problem(missingField(path, expected), start, end, hint))
    const [found, shown, notation = mark] = describe(bytes, start, end)
    const why = item.kind === "scalar" ? (whyAbsent(found, notation) ?? item.why?.(found, notation, place)) : undefined
    return cells.fail(problem(invalidField(path, expected, found, why ? `${shown}, ${why}` : shown), start, end, hint))
  }
}

/** Reads from a cell to the end of its line. */
const toLineEnd =
  (read: Read, cells: Cells): Read =>
  (text, start) => {
    const from = skipBlanks(text.bytes, start, cells.end)
    return read(text, from, trimBlanks(text.bytes, from, cells.end))
  }

/** From this many fields on, a line is read in a loop: V8 is slow to optimise it unrolled, and in the end refuses. */
const WIDE = 100
/** An object of this many properties is a hash table to V8, and is quicker to copy and fill in than to spell out. */
const HASHED = 1000

const literal = (fields: Fields, head: string, value: (index: number) => string): string =>
  `{ ${head}${fields.map(([name], index) => `${quote(name)}: ${value(index)}`).join(", ")} }`

class Compiler extends Code {
  private readonly dialect: Dialect
  /** Of the line that is being compiled. */
  private tag: string | undefined

  constructor(dialect: Dialect) {
    super()
    this.dialect = dialect
  }

  /** Statements that read `fields` from cell `i` on, and return them as an object that starts with `head`. */
  record(fields: Fields, head: string, prefix: string, hint?: string): string {
    const isWide = fields.length >= WIDE && fields.every(([, shape]) => shape.kind !== "list")
    const [steps, record] = isWide ? this.looped(fields, head, prefix, hint) : this.unrolled(fields, head, prefix, hint)
    const checkEnd = this.dialect.slot === undefined ? `if (i < n) return ${this.bind(this.extra(hint))}(text, i)` : ""
    return `${steps}\n${checkEnd}\nreturn ${record}`
  }

  /** Statements that choose a line by its keyword and read it. */
  choose(lines: ReadonlyArray<Line>): string {
    const { hint, slot, tagName } = this.dialect
    const body = (line: Line): string =>
      this.record(line.fields, `_tag: ${quote((this.tag = line.tag))}, `, "", hint?.(line))
    if (lines[0]!.keyword === undefined || (slot !== undefined && tagName === undefined)) return body(lines[0]!)
    const keywords = lines.map((line) => line.keyword!)
    const read = this.dialect.reader({ ...choice(keywords), reader: () => tagReader(keywords) }, tagName ?? "")
    return `i = ${slot?.(tagName!) ?? 0}
      switch (${this.cell(read)}) {
        ${lines.map((line, index) => `case ${index}: { i++\n${body(line)} }`).join("\n")}
        default: return ${this.bind(this.unknown(keywords))}(text, i)
      }`
  }

  finish<A>(body: string): Build<A> {
    const cells = this.bind(this.dialect.cells)
    return this.build("text", `const b = ${cells}.bounds, n = ${cells}.count\nlet i = 0\n${body}`)
  }

  private unrolled(fields: Fields, head: string, prefix: string, hint?: string): [steps: string, record: string] {
    const steps = fields.map(([name, shape], index) =>
      shape.kind === "list"
        ? this.list(`v${index}`, name, shape, hint)
        : this.single(`v${index}`, name, prefix + name, shape, hint)
    )
    const value = (index: number): string => `v${index}${fields[index]![1].kind === "optional" ? " ?? undefined" : ""}`
    return [steps.join("\n"), literal(fields, head, value)]
  }

  private looped(fields: Fields, head: string, prefix: string, hint?: string): [steps: string, record: string] {
    const { dialect } = this
    const columns = fields.map(([name, shape]) => ({
      name,
      slot: dialect.slot?.(name, this.tag),
      ...this.readers(shape, prefix + name),
      fault: cellFault(dialect, prefix + name, shape, hint)
    }))
    const loop = (target: string): string => `for (let k = 0; k < ${fields.length}; k++) {
        const column = ${this.bind(columns)}[k]
        ${dialect.slot === undefined ? "" : "i = column.slot"}
        const value = i < n ? column.readPresent(text, b[2 * i], b[2 * i + 1]) : column.read(text, 0, 0)
        if (value === undefined) return column.fault(text, i)
        ${target} = value ?? undefined
        i = column.takesRest ? n : i + 1
      }`
    if (fields.length >= HASHED)
      return [`const v = ${literal(fields, head, () => "null")}\n${loop("v[column.name]")}`, "v"]
    const make = new Code().build("v", `return ${literal(fields, head, (index) => `v[${index}]`)}`)
    return [`const v = new Array(${fields.length})\n${loop("v[k]")}`, `${this.bind(make)}(v)`]
  }

  private readers(shape: Shape, path: string): { read: Read; readPresent: Read; takesRest: boolean } {
    const read = cellReader(this.dialect, shape, path)
    const item = withoutOptional(shape)
    const takesRest = this.dialect.slot === undefined && item.kind === "scalar" && item.type === "rest"
    return { read, readPresent: takesRest ? toLineEnd(read, this.dialect.cells) : read, takesRest }
  }

  private cell(read: Read, readPresent = read): string {
    return `(i < n ? ${this.bind(readPresent)}(text, b[2 * i], b[2 * i + 1]) : ${this.bind(read)}(text, 0, 0))`
  }

  private checked(variable: string, value: string, path: string, shape: Shape, hint?: string): string {
    return `const ${variable} = ${value}
      if (${variable} === undefined) return ${this.bind(cellFault(this.dialect, path, shape, hint))}(text, i)`
  }

  private single(variable: string, name: string, path: string, shape: Shape, hint?: string): string {
    const { slot } = this.dialect
    const { read, readPresent, takesRest } = this.readers(shape, path)
    const value = this.checked(variable, this.cell(read, readPresent), path, shape, hint)
    return slot === undefined ? `${value}\n${takesRest ? "i = n" : "i++"}` : `i = ${slot(name, this.tag)}\n${value}`
  }

  private list(variable: string, name: string, { item, length }: List, hint?: string): string {
    const { cells, place } = this.dialect
    const size = `${variable}Size`
    const count = int({ min: 0 })
    const sizing =
      length === "to end"
        ? `const ${size} = Math.max(0, n - i)`
        : length === "counted"
          ? `${this.checked(size, this.cell(count.reader("strict")), `${name} count`, count, hint)}\ni++`
          : `const ${size} = ${this.bind(place)}.counts[${quote(length.by)}].value`
    const tooShort = (declared: number, actual: number): undefined => {
      const message = `${name} should have ${declared} values, found ${Math.max(0, actual)}`
      return cells.fail(problem({ ...missingField(name, item.expected), message }, cells.end, cells.end, hint))
    }
    const tooLong = ({ bytes }: Text): undefined =>
      cells.fail(tooManyValues(bytes, cells.start(MOST_VALUES), MOST_VALUES))
    return `if (n > ${MOST_VALUES}) return ${this.bind(tooLong)}(text)
      ${sizing}
      if (${size} > 0 && ${size} > n - i) return ${this.bind(tooShort)}(${size}, n - i)
      const ${variable} = ${size} > ${MOST_GROWN} ? new Array(${size}) : []
      for (let k = 0; k < ${size}; k++, i++) {
        ${this.checked("item", this.cell(this.dialect.reader(item, name)), name, item, hint)}
        ${variable}[k] = item
      }`
  }

  private extra(hint?: string): (text: Text, index: number) => undefined {
    const { cells } = this.dialect
    return ({ bytes }, from) => {
      let index = from
      while (index < cells.count - 1 && cells.start(index) === cells.stop(index)) index++
      const start = cells.start(index)
      return cells.fail(problem(extraField(foundAt(bytes, start, cells.stop(index))), start, cells.stop(index), hint))
    }
  }

  private unknown(keywords: ReadonlyArray<string>): (text: Text, index: number) => undefined {
    const { cells, found: describe = plainFound, tagName } = this.dialect
    const expected = keywordsWording(keywords)
    const lead = `${tagName ?? "the action"} must be ${expected}, found `
    return ({ bytes }, index) => {
      const start = cells.start(index)
      const end = cells.stop(index)
      if (start === end) return cells.fail(problem(missingField(tagName ?? "the action", expected), start, end))
      const [found, shown] = describe(bytes, start, end)
      return cells.fail(problem({ _tag: "UnknownAction", message: lead + shown, expected, found }, start, end))
    }
  }
}

export const compileLines = (lines: ReadonlyArray<Line>, dialect: Dialect): Build<Tagged> => {
  const compiler = new Compiler(dialect)
  return compiler.finish(compiler.choose(withCaches(lines)))
}

export const compileStruct = (fields: Fields, prefix: string, dialect: Dialect): Build<object> => {
  const compiler = new Compiler(dialect)
  return compiler.finish(compiler.record(fields, "", prefix))
}
