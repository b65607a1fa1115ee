/** A log line is printed and then scanned again, since no simpler test can tell whether it would read back. */
import { LF, SLACK, textAt } from "../../text/bytes.ts"
import { type ByteWriter, type Write, writeToString } from "../../text/ByteWriter.ts"
import { listed } from "../../text/escape.ts"
import { Code } from "../../text/generate.ts"
import { choice } from "../field/choice.ts"
import { type Scalar, Unprintable, unprintable } from "../field/shape.ts"
import { Cells } from "./Cells.ts"
import { escape } from "./logEscapes.ts"
import type { Part } from "./logTemplate.ts"
import { cellWriter, compilePieces, tagOf } from "./printer.ts"
import { type Layout, Matcher, readLog, shapeIn } from "./readLog.ts"
import type { Line, Place } from "./Syntax.ts"

const trailingBlank = /[ \t\xa0\u3000]\n|\n[^\n]*[ \t\xa0\u3000]$/

/** Writes one kind of line by one template, and notes where each value went. */
const lineWriter = (layout: Layout, line: Line, written: Cells): Write => {
  const { escapes, placeholders, tagName } = layout
  const valueWriter = (index: number): Write => {
    const { closer, isEnclosed, name } = placeholders[index]!
    const writer =
      (scalar: Scalar): Write =>
      (out, value) => {
        const start = out.length
        scalar.write(out, value)
        if (isEnclosed) escape(out, start, closer, escapes)
      }
    const shape = shapeIn(line, name)
    if (name === tagName) return compilePieces([writeToString(writer(choice([line.keyword!])), line.keyword)])
    return compilePieces([shape ? [name, cellWriter(shape, writer)] : "-"])
  }
  const namesIn = (part: Part): Array<string> =>
    typeof part === "string" ? [] : typeof part === "number" ? [placeholders[part]!.name] : part.flatMap(namesIn)
  const partWriter = (part: Part): Write => {
    if (typeof part === "string") return compilePieces([part])
    if (typeof part === "number") {
      const write = valueWriter(part)
      return (out, value) => {
        const start = out.length
        write(out, value)
        written.set(part, start, out.length)
      }
    }
    const writers = part.map(partWriter)
    const names = namesIn(part).filter((name) => shapeIn(line, name))
    return (out, value) => {
      if (part !== layout.parts && names.every((name) => value[name] === undefined)) return
      for (const write of writers) write(out, value)
    }
  }
  return partWriter(layout.parts)
}

export const printLog = (layouts: ReadonlyArray<Layout>, isMultiline: boolean): Write => {
  const [cells, written] = [new Cells(), new Cells()]
  const place: Place = { line: 1, section: 0, records: 0, counts: {}, header: undefined, settled: {} }
  const context = { cells, place, maxRecordBytes: Infinity }
  const matchers = layouts.map((layout) => new Matcher(layout, context, isMultiline))
  const read = readLog(matchers, context, isMultiline)

  /** The first placeholder whose cell was not found where it was written. */
  const firstMoved = (count: number): number => {
    for (let index = 0; index < count; index++) {
      const [start, end] = [written.bounds[index * 2]!, written.bounds[index * 2 + 1]!]
      const [from, to] = [cells.start(index), cells.stop(index)]
      if (end - start !== to - from || (start < end && start !== from)) return index
    }
    return -1
  }

  const checked = (layout: Layout, line: Line): Write => {
    const write = lineWriter(layout, line, written)
    const { placeholders, source } = layout
    const { scanner } = matchers[layouts.indexOf(layout)]!
    const lacking = line.fields.filter(([name]) => !placeholders.some((own) => own.name === name))
    const expected = `free of line breaks and outer spaces, and apart from the text around it in ${JSON.stringify(source)}`
    const readsBack = (out: ByteWriter, start: number): boolean => {
      const fits = (): boolean => cells.count === placeholders.length && firstMoved(cells.count) < 0
      if (layout === layouts[0] && scanner.scan(out, start) && fits()) return true
      place.settled = {}
      cells.problem = undefined
      cells.end = out.length
      return read({ text: out, end: out.length + 1, final: true }, start)?._tag === line.tag && fits()
    }
    return (out, value) => {
      for (const [name, shape] of lacking) {
        if (shape.kind === "optional" && value[name] !== shape.default) unprintable(value[name], `absent, in ${name}`)
      }
      const start = out.length
      for (let index = 0; index < placeholders.length; index++) written.set(index, start, start)
      write(out, value)
      out.reserve(SLACK)[out.length] = LF
      const hasLostBlanks = isMultiline && trailingBlank.test(textAt(out.bytes, start, out.length))
      if (!hasLostBlanks && readsBack(out, start)) return
      scanner.scan(out, start)
      const name = placeholders[firstMoved(placeholders.length)]?.name
      if (name) unprintable(value[name], `${expected}, in ${name}`)
      unprintable(value, `a line that reads back by ${JSON.stringify(source)}`)
    }
  }

  const kinds = new Map<string, Array<{ write: Write; gaps: (value: any) => number }>>()
  for (const layout of layouts) {
    for (const line of layout.lines) {
      const always = layout.placeholders.filter((own) => !own.isOptional && shapeIn(line, own.name))
      const gaps = (value: any): number => always.filter(({ name }) => value[name] === undefined).length
      kinds.set(line.tag, [...(kinds.get(line.tag) ?? []), { write: checked(layout, line), gaps }])
    }
  }

  const code = new Code()
  const kindOf = code.build<(value: unknown) => string>("value", `return ${tagOf("value", [...kinds.keys()], code)}`)

  return (out, value) => {
    const ways = kinds.get(kindOf(value)) ?? unprintable(value, `tagged ${listed([...kinds.keys()], "or")}`)
    if (ways.length === 1) return ways[0]!.write(out, value)
    const start = out.length
    let refusal: unknown
    // The template that leaves the fewest placeholders empty is the one that such a record was written by.
    for (const { write } of ways.toSorted((a, b) => a.gaps(value) - b.gaps(value))) {
      try {
        return write(out, value)
      } catch (error) {
        if (!(error instanceof Unprintable)) throw error
        refusal ??= error
        out.length = start
      }
    }
    throw refusal
  }
}
