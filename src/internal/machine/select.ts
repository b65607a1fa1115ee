/** How a key or a time is taken from an action. */
import { type Scalar, type Shape, withoutOptional } from "../format/field/shape.ts"
import type { Line } from "../format/syntax/Syntax.ts"
import { Code, quote } from "../text/generate.ts"
import { suggestion } from "../text/options.ts"
import type { Selector } from "./tree.ts"

/** The expression that selects from `action`. */
export const selection = (selector: Selector, code: Code): string => {
  if (typeof selector === "function") return `${code.bind(selector)}(action)`
  return typeof selector === "string"
    ? `action[${quote(selector)}]`
    : `[${selector.map((name) => selection(name, code)).join(", ")}]`
}

export const selecting = <V = unknown>(selector: Selector): ((action: unknown) => V) => {
  const code = new Code()
  return code.build("action", `return ${selection(selector, code)}`)
}

const hasOrder = (shape: Shape): boolean => shape.kind === "scalar" || ("item" in shape && hasOrder(shape.item))

/** The command loads a file without checking its types, so each name is checked against the lines that are known. */
export const checkSelector = (
  option: string,
  selector: Selector,
  lines: ReadonlyArray<Line>,
  isOrdered = true
): Selector => {
  if (typeof selector === "function") return selector
  for (const name of [selector].flat()) {
    if (typeof name !== "string") throw new TypeError(`${option} must name a field, or be a function of the action`)
    for (const { fields, tag } of name === "_tag" ? [] : lines) {
      const shape = fields.find(([own]) => own === name)?.[1]
      const names = fields.map(([own]) => own)
      if (!shape) {
        const hint = names.includes(name.split(/[.[]/)[0]!)
          ? `For a nested value, give a function: (action) => action.${name}`
          : suggestion(name, names)
        throw new TypeError(`${option} is "${name}", and ${tag} has no such field. ${hint}`)
      }
      if (isOrdered && !hasOrder(shape)) throw new TypeError(`${option} is "${name}", and objects have no order`)
    }
  }
  return selector
}

/** A clock counts milliseconds, and a time with a finer `precision` is a bigint. */
export const checkTime = (time: Selector, lines: ReadonlyArray<Line>): Selector => {
  for (const [name, shape] of lines.flatMap(({ fields }) => fields)) {
    const precision = name === time ? (withoutOptional(shape) as Partial<Scalar>).spec?.precision : undefined
    if (precision === "microseconds" || precision === "nanoseconds")
      throw new TypeError(`time is "${name}", a bigint of ${precision}. For milliseconds, remove its \`precision\``)
  }
  return checkSelector("time", time, lines)
}
