/** For syntaxes whose cells have names or places, and so may come before the keyword that says what they are. */
import { isDeepStrictEqual } from "node:util"
import type { Shape } from "../field/shape.ts"
import type { Line } from "../syntax/Syntax.ts"
import { build, GIVE_UP, IGNORE, type LineCode, type ReadCell } from "./LineCode.ts"
import { emptyValue, keywordField } from "./value.ts"

/** One cell, and what the kinds of line read from it. */
export interface Slot {
  readonly name: string
  /** Where they all read it alike. Else its variable holds where the cell starts, and it is read in the end. */
  readonly shape: Shape | undefined
  readonly variable: string
  /** A usual line may have it empty. */
  readonly mayLack: boolean
}

const essence = (shape: Shape): unknown => {
  if (shape.kind === "optional") return { ...shape, item: essence(shape.item) }
  return shape.kind === "scalar" && !/custom|schema/.test(shape.spec.name)
    ? [shape.spec, shape.expected, shape.keywords]
    : shape
}

export class Slots<Key> {
  readonly all = new Map<Key, Slot>()
  private readonly code: LineCode
  private readonly lines: ReadonlyArray<Line>
  private readonly keyOf: (name: string, line: Line) => Key
  private readonly absent: typeof emptyValue
  readonly kind: Slot | undefined

  constructor(
    code: LineCode,
    lines: ReadonlyArray<Line>,
    tagName: string | undefined,
    keyOf: Slots<Key>["keyOf"],
    absent = emptyValue
  ) {
    this.absent = absent
    this.code = code
    this.lines = lines
    this.keyOf = keyOf
    if (tagName !== undefined) {
      this.kind = { name: "", shape: keywordField(lines), variable: code.variable(), mayLack: false }
      this.all.set(keyOf(tagName, lines[0]!), this.kind)
    }
    const uses = lines.flatMap((line) => line.fields.map(([name, shape]) => ({ key: keyOf(name, line), name, shape })))
    for (const { key, name, shape } of uses) {
      if (this.all.has(key)) continue
      const own = uses.filter((use) => use.key === key)
      const isAlike = own.every((use) => isDeepStrictEqual(essence(use.shape), essence(shape)))
      const empty = isAlike ? absent(code, shape) : "-1"
      const mayLack = empty !== "undefined" || own.length < lines.length || code.ignoresOthers
      this.all.set(key, { name, shape: isAlike ? shape : undefined, variable: code.variable(empty), mayLack })
    }
  }

  /** Statements that make the action, once every cell has been passed. `ignoring` runs first for another kind. */
  finish(reader: (shape: Shape, key: Key) => ReadCell, ignoring = ""): string {
    const { all, code, keyOf, kind, lines } = this
    const body = (line: Line): string => {
      const slotOf = (name: string): Slot => all.get(keyOf(name, line))!
      const late = line.fields.flatMap(([name, shape]) => {
        const { shape: shared, variable } = slotOf(name)
        if (shared !== undefined) return []
        const read = code.bind(reader(shape, keyOf(name, line)))
        return `${variable} = ${variable} < 0 ? ${this.absent(code, shape)} : ${read}(text, ${variable})`
      })
      return `${late.join("\n")}\n${build(line, (name) => slotOf(name).variable)}`
    }
    if (kind === undefined) return body(lines[0]!)
    return `switch (${kind.variable}) {
      ${lines.map((line, index) => `case ${index}: { ${body(line)}\nbreak }`).join("\n")}
      case undefined: ${GIVE_UP}
      default: ${code.ignoresOthers ? `${ignoring}\n${IGNORE}` : GIVE_UP}
    }`
  }
}
