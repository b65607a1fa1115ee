import type { Tagged } from "../diagnostic/types.ts"
import { printToString } from "../text/ByteWriter.ts"
import { unprintable } from "./field/shape.ts"
import { countsGiven, type Document, isEmptyLine, type Section } from "./document.ts"
import { printerOf } from "./syntax/printerOf.ts"

const holds = ({ syntax }: Section, action: Tagged | undefined): boolean =>
  action !== undefined && (syntax.described !== undefined || syntax.lines.some((line) => line.tag === action._tag))

/** A whole document, with the counts that its actions imply. Each action goes to the first section that can take it. */
export const printDocument = (document: Document, actions: ReadonlyArray<Tagged>): string => {
  // A header's record is filled in by the sections after it, and printed once they are all known.
  const headers = new Map<string, Record<string, unknown>>()
  const count = (name: string, value: number): void => {
    const record = headers.get(name)!
    if ((record[name] ??= value) !== value) unprintable(value, `the count that ${name} gives`)
  }
  let next = 0
  const sections = document.map((section, index) => {
    const { repeat, silent, syntax } = section
    const given = typeof repeat === "object" ? headers.get(repeat.by)![repeat.by] : undefined
    const most = repeat === "once" ? 1 : ((given as number | undefined) ?? Infinity)
    const records: Array<any> = silent ? [{ _tag: "Header" }] : []
    while (!silent && records.length < most && holds(section, actions[next])) records.push(actions[next++])
    if (typeof repeat === "object") count(repeat.by, records.length)
    for (const record of records) {
      for (const [name, shape] of syntax.lines.find((line) => line.tag === record._tag)?.fields ?? []) {
        if (shape.kind === "list" && typeof shape.length === "object") count(shape.length.by, record[name].length)
      }
    }
    if (repeat === "once" && records.length === 0) {
      const isAbsent = isEmptyLine(section, (name) => (headers.get(name)![name] ??= 0) as number)
      if (!isAbsent) unprintable(actions[next], `an action of section ${index + 1}, which has exactly one line`)
    }
    const counts = countsGiven(document, index)
    for (const name of counts) headers.set(name, records[0])
    return { syntax, records, counts }
  })
  if (next < actions.length) unprintable(actions[next], "an action that the format has room for here")

  return sections
    .map(({ counts, records, syntax }) => {
      for (const name of counts) records[0][name] ??= 0
      const lines = records.map((record) => printToString(printerOf(syntax), record))
      if (syntax.items) return `[\n${lines.join(",\n")}\n]\n`
      return [...(syntax.header ? [syntax.header.row] : []), ...lines].map((line) => `${line}\n`).join("")
    })
    .join("")
}
