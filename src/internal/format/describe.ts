import { expectation, type Fields, withoutOptional } from "./field/shape.ts"
import { escapeKeepingLayout } from "../text/escape.ts"
import { declaredEncoding, type Document, type Section } from "./document.ts"

const fieldRows = (fields: Fields, prefix: string): Array<readonly [string, string]> =>
  fields.flatMap(([name, shape]) => {
    const item = withoutOptional(shape)
    const element = item.kind === "array" ? withoutOptional(item.item) : item
    const path = `${prefix}${name}${item.kind === "array" ? "[]" : ""}.`
    return [
      [prefix + name, expectation(shape)] as const,
      ...(element.kind === "struct" ? fieldRows(element.fields, path) : [])
    ]
  })

const describeSection = ({ repeat, silent, syntax }: Section): Array<string> => {
  const amount = repeat === "any" ? "any number of lines" : repeat === "once" ? "one line" : `<${repeat.by}> lines`
  const heading = `${syntax.items ? "any number of values" : amount} of ${syntax.name}${syntax.header?.absent ? `, under the header ${syntax.header.row.replace(/^\n*(.*)[^]*/, "$1")}` : ""}:`
  const lines = syntax.lines.flatMap((line) => {
    const rows = fieldRows(line.fields, "")
    const width = Math.max(...rows.map(([name]) => name.length))
    const usage = `  ${syntax.usage(line)}${silent ? "" : `  (${line.tag})`}`
    return [usage, ...rows.map(([name, expected]) => `      ${name.padEnd(width)}  ${expected}`)]
  })
  const notes = [...(syntax.described ? [syntax.described.text] : []), ...(syntax.notes ?? [])]
  return [heading, ...lines, ...notes.map((note) => `  ${note}`)]
}

export const describe = (document: Document): string => {
  const encoding = declaredEncoding(document)
  const sections = document.map((section, index) => (index > 0 ? "then " : "") + describeSection(section).join("\n"))
  return escapeKeepingLayout([...sections, ...(encoding ? [`in the encoding ${encoding}`] : [])].join("\n"))
}
