/** Fields among the literal text of one or more templates. */
import { canVanish, impossible } from "../field/shape.ts"
import { logInOnePass } from "../onePass/log.ts"
import { cellNames, checkKinds } from "./lines.ts"
import { parseTemplate } from "./logTemplate.ts"
import { printLog } from "./printLog.ts"
import { hasTail, type Layout, Matcher, readLog, shapesIn } from "./readLog.ts"
import type { LogTemplate, Syntax } from "./Syntax.ts"

/** `siblings` are the templates of the same lines, this one included. */
const checkLayout = (layout: Layout, siblings: ReadonlyArray<Layout>): void => {
  const { escapes, lines, placeholders, tagName } = layout
  if (!["closing", "full", "none"].includes(escapes)) impossible('`escapes` is "closing", "full" or "none"')
  checkKinds(lines, "a log line", ["scalar"])
  const names = cellNames(lines, tagName)
  const has = (own: Layout, name: string): boolean => own.placeholders.some((slot) => slot.name === name)
  const mayLack = (name: string): boolean =>
    name !== tagName && shapesIn(layout, name).every((shape) => shape.kind === "optional" || canVanish(shape))
  for (const name of names.filter((own) => !has(layout, own))) {
    if (!siblings.some((own) => has(own, name))) impossible(`the template has no {${name}}`)
    if (!mayLack(name)) impossible(`${JSON.stringify(layout.source)} has no {${name}}, so that field must be optional`)
  }
  placeholders.forEach(({ isBetweenSpaces, isOptional, name }, index) => {
    if (name === "") return
    if (isBetweenSpaces && !isOptional && siblings.length === 1 && shapesIn(layout, name).some(canVanish)) {
      impossible(`{${name}} stands between spaces, so it cannot be empty; make it optional with a marker`)
    }
    if (!names.includes(name)) impossible(`{${name}} is not a field; {} passes a value over`)
    if (placeholders.findIndex((own) => own.name === name) !== index) impossible(`the template has {${name}} twice`)
    if (isOptional && !mayLack(name)) impossible(`{${name}} is in an optional part, so its field must be optional`)
  })
}

const escapeNotes = { closing: [], full: ["Backslashes escape in quotes and brackets."], none: ["Nothing is escaped."] }

export const log = (templates: ReadonlyArray<LogTemplate>, isMultiline = false): Syntax => {
  const layouts = templates.map((template): Layout => ({ ...template, ...parseTemplate(template.source) }))
  const lines = [...new Set(templates.flatMap((template) => template.lines))]
  return {
    name: "a log",
    lines,
    templates,
    notes: [...new Set(templates.flatMap(({ escapes }) => escapeNotes[escapes] ?? []))],
    // A keyword says what kind a line is. Without one, only the literal text does.
    otherKind: templates.some(({ tagName }) => tagName !== undefined) ? undefined : "InvalidSyntax",
    usage: (line) =>
      templates
        .filter((template) => template.lines.includes(line))
        .map(({ source, tagName }) =>
          tagName === undefined ? source : source.replace(`{${tagName}}`, () => line.keyword!)
        )
        .join("\n  "),
    check: () => {
      if (layouts.length === 0) impossible("a log needs a template")
      const twice = lines.find(({ tag }, index) => lines.findIndex((own) => own.tag === tag) !== index)
      if (twice) impossible(`the tag "${twice.tag}" is used twice`)
      for (const layout of layouts)
        checkLayout(
          layout,
          layouts.filter((own) => own.lines === layout.lines)
        )
      if (isMultiline && !layouts.some(hasTail)) impossible("further lines need a template that ends in a text field")
    },
    reader: (context) =>
      readLog(
        layouts.map((layout) => new Matcher(layout, context, isMultiline)),
        context,
        isMultiline
      ),
    onePass: logInOnePass(layouts),
    printer: () => printLog(layouts, isMultiline),
    continued: () => log(templates, true)
  }
}
