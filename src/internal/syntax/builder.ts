/**
 * Compiles lines into one function from scanned cells to an action. Every syntax uses it: they differ in how cells
 * are found and unescaped. The generated code holds only the path of a good line; faults are worded out of line.
 */
import { extraField, foundAt, invalidField, missingField, problem, quoted } from "../diagnostic/problem.ts"
import type { Tagged } from "../diagnostic/types.ts"
import { choice, keywordsWording, tagReader } from "../field/choice.ts"
import { int } from "../field/int.ts"
import {
  type DecimalMark,
  expectation,
  type Fields,
  isString,
  type List,
  type Optional,
  type Shape,
  withoutOptional
} from "../field/shape.ts"
import { Code, quote } from "../generate.ts"
import { skipBlanks, trimBlanks } from "../text/bytes.ts"
import type { Read, Text } from "../text/Text.ts"
import type { Cells } from "./Cells.ts"
import type { Line, Place } from "./Syntax.ts"
import { withCaches } from "./withCaches.ts"

export interface Dialect {
  readonly cells: Cells
  /** Reads one cell, undoing the syntax's quoting. */
  reader(shape: Exclude<Shape, List | Optional>, path: string): Read
  /** The cell of each name. Without it, fields follow each other. */
  readonly slot?: (name: string) => number
  /** The name of the cell that holds the keyword, where cells have names. */
  readonly tagName?: string | undefined
  /** The text of a bad cell, and how a message shows it. */
  readonly found?: (bytes: Buffer, start: number, end: number) => readonly [found: string, shown: string]
  readonly mark?: DecimalMark
  readonly hint?: (line: Line) => string
  readonly place?: Place
}

export type Build<A> = (text: Text) => A | undefined

const plainFound: NonNullable<Dialect["found"]> = (bytes, start, end) => {
  const found = foundAt(bytes, start, end)
  return [found, quoted(found)]
}

/** As `dialect.reader`, for any shape of one cell. An absent optional value reads as `null`. */
export const cellReader = (dialect: Dialect, shape: Shape, path: string): Read => {
  const item = withoutOptional(shape) as Exclude<Shape, List | Optional>
  const read = dialect.reader(item, path)
  if (shape.kind !== "optional") return read
  // Where blanks in quotes are part of the value, they also tell it from the marker.
  const type = item.kind === "scalar" && isString(item) ? item.type : "token"
  const marker = shape.marker === undefined ? undefined : dialect.reader({ ...choice([shape.marker]), type }, path)
  return (text, start, end) => (start === end || marker?.(text, start, end) ? null : read(text, start, end))
}

/** Words the fault of a cell that did not read. */
export const cellFault = (
  { cells, found: describe = plainFound, mark = "point" }: Dialect,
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
    const [found, shown] = describe(bytes, start, end)
    const why = item.kind === "scalar" ? item.why?.(found, mark) : undefined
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

class Compiler extends Code {
  private readonly dialect: Dialect

  constructor(dialect: Dialect) {
    super()
    this.dialect = dialect
  }

  /** Statements that read `fields` from cell `i` on, and return them as an object that starts with `head`. */
  record(fields: Fields, head: string, prefix: string, hint?: string): string {
    const steps = fields.map(([name, shape], index) =>
      shape.kind === "list"
        ? this.list(`v${index}`, name, shape, hint)
        : this.single(`v${index}`, name, prefix + name, shape, hint)
    )
    if (this.dialect.slot === undefined) steps.push(`if (i < n) return ${this.bind(this.extra(hint))}(text, i)`)
    const properties = fields.map(
      ([name, shape], index) => `${quote(name)}: v${index}${shape.kind === "optional" ? " ?? undefined" : ""}`
    )
    return `${steps.join("\n")}\nreturn { ${head}${properties.join(", ")} }`
  }

  /** Statements that choose a line by its keyword and read it. */
  choose(lines: ReadonlyArray<Line>): string {
    const { hint, slot, tagName } = this.dialect
    const body = (line: Line): string => this.record(line.fields, `_tag: ${quote(line.tag)}, `, "", hint?.(line))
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

  private cell(read: Read, readPresent = read): string {
    return `(i < n ? ${this.bind(readPresent)}(text, b[2 * i], b[2 * i + 1]) : ${this.bind(read)}(text, 0, 0))`
  }

  private checked(variable: string, value: string, path: string, shape: Shape, hint?: string): string {
    return `const ${variable} = ${value}
      if (${variable} === undefined) return ${this.bind(cellFault(this.dialect, path, shape, hint))}(text, i)`
  }

  private single(variable: string, name: string, path: string, shape: Shape, hint?: string): string {
    const { cells, slot } = this.dialect
    const read = cellReader(this.dialect, shape, path)
    const item = withoutOptional(shape)
    const takesRest = slot === undefined && item.kind === "scalar" && item.type === "rest"
    const value = this.checked(variable, this.cell(read, takesRest ? toLineEnd(read, cells) : read), path, shape, hint)
    return slot === undefined ? `${value}\n${takesRest ? "i = n" : "i++"}` : `i = ${slot(name)}\n${value}`
  }

  private list(variable: string, name: string, { item, length }: List, hint?: string): string {
    const { cells, place } = this.dialect
    const size = `${variable}Size`
    const count = int({ min: 0 })
    const sizing =
      length === "to end"
        ? `const ${size} = Math.max(0, n - i)`
        : length === "counted"
          ? `${this.checked(size, this.cell(count.reader("point")), `${name} count`, count, hint)}\ni++`
          : `const ${size} = ${this.bind(place)}.counts[${quote(length.by)}].value`
    const tooShort = (declared: number, actual: number): undefined => {
      const message = `${name} should have ${declared} values, found ${Math.max(0, actual)}`
      return cells.fail(problem({ ...missingField(name, item.expected), message }, cells.end, cells.end, hint))
    }
    // Grown by pushing: an array made at its full size is holey to V8, and users' `toSpliced` on it many times slower.
    return `${sizing}
      if (${size} > 0 && ${size} > n - i) return ${this.bind(tooShort)}(${size}, n - i)
      const ${variable} = []
      for (let k = 0; k < ${size}; k++, i++) {
        ${this.checked("item", this.cell(this.dialect.reader(item, name)), name, item, hint)}
        ${variable}.push(item)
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
