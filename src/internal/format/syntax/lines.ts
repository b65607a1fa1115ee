/** Rules about lines that hold in every syntax. */
import { checkKeywords } from "../field/choice.ts"
import { impossible, type Shape, withoutOptional } from "../field/shape.ts"
import type { Line } from "./Syntax.ts"

const isOpenEnded = (shape: Shape): boolean => {
  const item = withoutOptional(shape)
  return item.kind === "list" ? item.length === "to end" : item.kind === "scalar" && item.type === "rest"
}

export const checkLines = (lines: ReadonlyArray<Line>): void => {
  if (lines.length === 0) impossible("it has no lines")
  const tags = new Set<string>()
  for (const { fields, keyword, tag } of lines) {
    if (tags.has(tag)) impossible(`the tag "${tag}" is used twice`)
    tags.add(tag)
    if (keyword === undefined && lines.length > 1) impossible(`${tag} needs a keyword to tell it from the other lines`)
    if (keyword === undefined && fields.length === 0) impossible(`${tag} has neither a keyword nor fields`)
    const early = fields.slice(0, -1).find(([, shape]) => isOpenEnded(shape))
    if (early) impossible(`${tag}.${early[0]} runs to the end of the line, so it must come last`)
  }
  checkKeywords(lines.flatMap((line) => line.keyword ?? []))
}

/** The fixed texts that a line can hold: its keyword, its choices and its markers. */
export const keywordsOf = ({ fields, keyword }: Line): Array<string> =>
  fields
    .flatMap(([, shape]) => {
      const item = shape.kind === "list" ? shape.item : withoutOptional(shape)
      return [...(shape.kind === "optional" ? shape.markers : []), ...((item.kind === "scalar" && item.keywords) || [])]
    })
    .concat(keyword ?? [])

/** Refuses fields of a kind that the syntax has no way to write. */
export const checkKinds = (lines: ReadonlyArray<Line>, syntax: string, kinds: ReadonlyArray<Shape["kind"]>): void => {
  const check = (path: string, shape: Shape): void => {
    const item = withoutOptional(shape)
    if (!kinds.includes(item.kind)) {
      const advice = item.kind === "list" ? "Field.list and Field.counted need separators" : "that needs Format.jsonl"
      impossible(`${path} cannot be ${item.kind === "array" ? "an" : "a"} ${item.kind} in ${syntax}; ${advice}`)
    }
    if (item.kind === "array") check(path, item.item)
    if (item.kind === "struct") for (const [name, field] of item.fields) check(`${path}.${name}`, field)
  }
  for (const { fields, tag } of lines) for (const [name, shape] of fields) check(`${tag}.${name}`, shape)
}

/** For syntaxes whose cells have names: the keyword's name, then each field's once. */
export const cellNames = (lines: ReadonlyArray<Line>, tagName: string | undefined): Array<string> => {
  const names = [...new Set(lines.flatMap(({ fields }) => fields.map(([name]) => name)))]
  if (tagName === undefined) {
    return lines.length === 1 ? names : impossible(`several lines need the option { tag }, to name what picks one`)
  }
  if (lines[0]!.keyword === undefined) impossible(`${lines[0]!.tag} needs a keyword for "${tagName}" to hold`)
  return names.includes(tagName) ? impossible(`"${tagName}" is both the tag and a field`) : [tagName, ...names]
}
