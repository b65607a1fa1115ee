/** States and actions, which may be of any size, as text for people and as JSON. */
import { inspect } from "node:util"
import { Base } from "../../internal/collections/Base.ts"
import { clip, escapeControls } from "../../internal/text/escape.ts"

const WIDEST = 400
const MOST_VALUES = 1000
const DEEPEST = 32

const inspected = (value: unknown): string =>
  clip(
    escapeControls(
      inspect(value, { breakLength: Infinity, compact: true, depth: 4, maxArrayLength: 12, maxStringLength: 200 })
    ),
    WIDEST
  )

/** One line that is safe at a terminal. A tag goes before its fields. */
export const shown = (value: unknown): string => {
  if (typeof value !== "object" || value === null || !("_tag" in value) || typeof value._tag !== "string")
    return inspected(value)
  const { _tag, ...fields } = value
  return escapeControls(_tag) + (Object.keys(fields).length > 0 ? ` ${inspected(fields)}` : "")
}

const isIterable = (value: object): value is Iterable<unknown> => Symbol.iterator in value

const countOf = (value: object): number | undefined => {
  if (value instanceof Base) return value.count()
  return Array.isArray(value) ? value.length : value instanceof Map || value instanceof Set ? value.size : undefined
}

/** As `linemill state` prints it, except that after many values a list ends in "… 5 more", and an object has a "…". */
export const bounded = (whole: unknown, most = MOST_VALUES): unknown => {
  let left = most
  const copy = (value: unknown, depth: number): unknown => {
    left--
    if (typeof value === "number") return Number.isFinite(value) ? value : String(value)
    if (typeof value === "function" || typeof value === "symbol") return `[${typeof value}]`
    if (typeof value !== "object" || value === null || value instanceof Date) return value
    if (depth > DEEPEST || left < -MOST_VALUES) return "…"
    if (!isIterable(value)) {
      const entries = Object.entries(value)
      const rest = entries.length > MOST_VALUES ? [["…", `${entries.length - MOST_VALUES} more`]] : []
      return Object.fromEntries([
        ...entries.slice(0, MOST_VALUES).map(([name, own]) => [name, copy(own, depth + 1)]),
        ...rest
      ])
    }
    const items: Array<unknown> = []
    for (const item of value) {
      // The second of a pair is never cut off.
      if (left <= 0 && items.length >= 2)
        return [...items, `… ${(countOf(value) ?? NaN) - items.length || "some"} more`]
      items.push(copy(item, depth + 1))
    }
    return items
  }
  return copy(whole, 0)
}
