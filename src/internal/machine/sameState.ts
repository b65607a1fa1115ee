import { deepStrictEqual } from "node:assert"
import { isDeepStrictEqual } from "node:util"
import { isMap, isSet } from "../collections/collection.ts"

/** Equal collections can differ in their trees, so they are compared by what they hold. */
const contents = (value: unknown): unknown => {
  if (isMap(value)) return { SortedMap: [...(value as Iterable<unknown>)].map(contents) }
  if (isSet(value)) return { SortedSet: [...(value as Iterable<unknown>)].map(contents) }
  if (Array.isArray(value)) return value.map(contents)
  if (typeof value !== "object" || value === null || Object.getPrototypeOf(value) !== Object.prototype) return value
  return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, contents(inner)]))
}

export const assertSameState = (actual: unknown, expected: unknown): void =>
  deepStrictEqual(contents(actual), contents(expected))

export const isSameState = (a: unknown, b: unknown): boolean => isDeepStrictEqual(contents(a), contents(b))
