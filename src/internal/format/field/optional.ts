import { frozen } from "../../text/frozen.ts"
import { checkKeywords } from "./choice.ts"
import type { Notation } from "./notation.ts"
import { impossible, type Optional, printer, type Scalar, type Shape, Unprintable } from "./shape.ts"
import { lowerCase, text } from "./text.ts"

const checkDefault = (item: Shape, value: unknown): void => {
  if (value === null) impossible("`default` cannot be null; an optional field without one gives undefined")
  if (value === undefined || item.kind !== "scalar") return
  try {
    printer(item)(value)
  } catch (error) {
    if (!(error instanceof Unprintable)) throw error
    impossible(`\`default\` does not fit its field. ${error.message}`)
  }
}

const allowingEmpty = (shape: Shape): Shape =>
  shape.kind === "scalar" && ["word", "text", "rest"].includes(shape.spec.name)
    ? text(shape.type as "token" | "text" | "rest", { ...shape.spec, allowEmpty: true })
    : shape

/** A field with a default is an optional one already, and may yet be given markers. */
export const optional = (shape: Shape, marker: string | ReadonlyArray<string> = [], value?: unknown): Optional => {
  const hasDefault = shape.kind === "optional" && shape.default !== undefined && shape.markers.length === 0
  if (hasDefault) return optional(shape.item, marker, value ?? shape.default)
  if (shape.kind === "list" || shape.kind === "optional")
    impossible("a list or an optional field cannot be made optional")
  const given = [marker].flat()
  for (const own of given) if (typeof own !== "string") impossible("a `marker` must be a string")
  // An empty cell is always absent. Listed first, it is also what is printed.
  const markers = given.filter(
    (own, at) => own !== "" && given.findIndex((one) => lowerCase(one) === lowerCase(own)) === at
  )
  checkKeywords(markers)
  const item = value === "" ? allowingEmpty(shape) : shape
  checkDefault(item, value)
  return { kind: "optional", item, marker: given[0] || undefined, markers, default: frozen(value) }
}

export const withDefault = (scalar: Scalar, value: unknown): Shape =>
  value === undefined ? scalar : optional(scalar, [], value)

/** For a cell that its field refused, and that looks like one of the usual words for no value. */
export const whyAbsent = (found: string, notation: Notation): string | undefined =>
  notation !== "strict" && /^(?:#?n\/a|n\.?a\.?|null|none|nil|\\n|\?|--)$/i.test(found)
    ? "which stands for no value only as a `marker` of Field.optional"
    : undefined
