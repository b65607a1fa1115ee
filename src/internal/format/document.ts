/** A document is sections in order; each is some lines in one syntax, and says how many records it has. */
import { int } from "./field/int.ts"
import { impossible, toFields } from "./field/shape.ts"
import { spaced } from "./syntax/positional.ts"
import type { Syntax } from "./syntax/Syntax.ts"

export interface Section {
  readonly syntax: Syntax
  readonly repeat: "any" | "once" | { readonly by: string }
  /** A header of counts alone yields no action. */
  readonly silent: boolean
}

export type Document = ReadonlyArray<Section>

export const header = (names: ReadonlyArray<string>): Section => {
  if (names.length === 0 || new Set(names).size < names.length) impossible("a header needs names, each once")
  const fields = toFields(Object.fromEntries(names.map((name) => [name, { shape: int({ min: 0 }) }])))
  return { syntax: spaced([{ tag: "Header", keyword: undefined, fields }]), repeat: "once", silent: true }
}

/** The syntax of a format that is just any number of lines. */
export const soleSyntax = (document: Document, use: string): Syntax => {
  const [section] = document
  if (document.length !== 1 || section!.repeat !== "any") impossible(`${use} takes lines, not counts or sections`)
  if (section!.syntax.items) impossible(`${use} takes lines, not one JSON array; Format.jsonl has an item on each line`)
  section!.syntax.check()
  return section!.syntax
}

/** The encoding of a run that names none. */
export const declaredEncoding = (document: Document): string | undefined =>
  document.find(({ syntax }) => syntax.encoding !== undefined)?.syntax.encoding

/** The counts that size a section or its lists. */
export const countsUsed = ({ repeat, syntax }: Section): Array<string> => [
  ...(typeof repeat === "object" ? [repeat.by] : []),
  ...syntax.lines.flatMap(({ fields }) =>
    fields.flatMap(([, shape]) => (shape.kind === "list" && typeof shape.length === "object" ? [shape.length.by] : []))
  )
]

const integersOf = ({ repeat, syntax }: Section): Array<string> =>
  repeat === "once" && syntax.lines.length === 1
    ? syntax.lines[0]!.fields.flatMap(([name, shape]) =>
        shape.kind === "scalar" && shape.type === "int" ? [name] : []
      )
    : []

/** The sections before `index` that have an integer of this name. */
const givers = (document: Document, index: number, name: string): Array<number> =>
  document.slice(0, index).flatMap((section, at) => (integersOf(section).includes(name) ? [at] : []))

/** The integers of a single line that later sections count by. */
export const countsGiven = (document: Document, index: number): Array<string> => {
  const section = document[index]!
  const isUsed = (name: string): boolean =>
    document.some((later, at) => countsUsed(later).includes(name) && givers(document, at, name).at(-1) === index)
  return integersOf(section).filter((name) => section.silent || isUsed(name))
}

/** Refuses sections that cannot follow each other. */
export const checkOrder = (document: Document): Document => {
  if (document.length === 0) impossible("a sequence needs at least one part")
  document.forEach(({ repeat, syntax }, index) => {
    syntax.check()
    if (syntax.encoding !== undefined && syntax.encoding !== declaredEncoding(document)) {
      impossible("the parts of a sequence declare different encodings")
    }
    if (syntax.items && document.length > 1) impossible("a JSON array cannot be in a sequence")
    if (repeat !== "any" && syntax.ignores?.some(({ otherKinds }) => otherKinds)) {
      impossible("counted lines cannot ignore other kinds, which the count may or may not include")
    }
    if (repeat === "any" && index < document.length - 1) impossible("only the last section can go uncounted")
    if (syntax.preamble && (document.length > 1 || repeat !== "any")) {
      impossible(`${syntax.csv ? "CSV" : "a format with `skip`"} cannot be counted or in a sequence`)
    }
  })
  return document
}

/** As `checkOrder`, for a document that is complete: every count must come from somewhere. */
export const checkDocument = (document: Document): Document => {
  checkOrder(document).forEach((section, index) => {
    for (const name of countsUsed(section)) {
      const found = givers(document, index, name)
      if (found.length === 0) impossible(`no earlier header has an integer "${name}" to count by`)
      // Format.counted brings a "count" of its own, which would silently stand in for an earlier one.
      if (found.length > 1 && found.at(-1) !== index - 1) impossible(`several earlier lines have a count "${name}"`)
    }
  })
  return document
}

/** Whether earlier counts alone decide how many cells a line has. */
export const isOnlyLists = ({ syntax: { lines } }: Section): boolean =>
  lines[0] !== undefined &&
  lines[0].keyword === undefined &&
  lines[0].fields.every(([, shape]) => shape.kind === "list" && typeof shape.length === "object")

/** A single line of nothing but lists whose counts are 0 is blank or absent. */
export const isEmptyLine = (section: Section, count: (name: string) => number): boolean =>
  section.repeat === "once" && isOnlyLists(section) && countsUsed(section).every((name) => count(name) === 0)
