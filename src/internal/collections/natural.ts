import { encode } from "./text.ts"

/** A key that needs no `Order`: a number, a string, a bigint, a boolean, `undefined`, `null`, or a tuple of these. */
export type NaturalKey = number | string | bigint | boolean | undefined | null | ReadonlyArray<NaturalKey>

/**
 * No further arguments, if `K` is natural; otherwise a missing Order. As a constraint on `K`, the same rule would make
 * the compiler infer literal types: a set loaded from `[1, 2]` would not accept 3.
 */
export type NoOrderNeeded<K> = [K] extends [NaturalKey] ? [] : [order: never]

/** Blank keys go with keys of any kind, and before them: `undefined`, and then `null`. */
export const isBlank = (key: unknown): key is undefined | null => key === undefined || key === null

const blankRank = (key: unknown): number => (key === undefined ? 0 : key === null ? 1 : 2)

const kindOf = (key: unknown): string => {
  if (Array.isArray(key)) return "a tuple"
  return typeof key === "object" ? "an object" : `a ${typeof key}`
}

/** Throws unless `key` has a place in the natural order. */
export function checkNatural(key: unknown): void {
  if (typeof key === "string" || typeof key === "bigint" || typeof key === "boolean" || isBlank(key)) return
  if (typeof key === "number") {
    if (key !== key) throw new RangeError("NaN cannot be a key of a sorted collection, or part of one")
  } else if (Array.isArray(key)) {
    for (let i = 0; i < key.length; i++) checkNatural(key[i])
  } else {
    throw new TypeError(
      `Cannot sort by ${kindOf(key)}: use numbers, strings, bigints, booleans or tuples of these as keys, or pass an Order`
    )
  }
}

/** Compares booleans and blanks, or throws the reason why two keys cannot be compared. */
function compareRare(a: unknown, b: unknown): -1 | 0 | 1 {
  checkNatural(a)
  checkNatural(b)
  if (a === b) return 0
  if (isBlank(a) || isBlank(b)) return blankRank(a) < blankRank(b) ? -1 : 1
  if (typeof a === "boolean" && typeof b === "boolean") return a ? 1 : -1
  throw new TypeError(`Cannot compare ${kindOf(a)} with ${kindOf(b)}: use keys of one kind, or pass an Order`)
}

/** The natural order. Tuples compare item by item, and a prefix comes first. Throws on NaN and on mixed kinds. */
export function compareNatural(a: unknown, b: unknown): -1 | 0 | 1 {
  if (typeof a === "number" && typeof b === "number") return a < b ? -1 : a > b ? 1 : a === b ? 0 : compareRare(a, b)
  if (typeof a === "string" && typeof b === "string") return a === b ? 0 : a < b ? -1 : 1
  if (Array.isArray(a) && Array.isArray(b)) {
    const shared = Math.min(a.length, b.length)
    for (let i = 0; i < shared; i++) {
      const sign = compareNatural(a[i], b[i])
      if (sign !== 0) return sign
    }
    return a.length < b.length ? -1 : a.length > b.length ? 1 : 0
  }
  if (typeof a === "bigint" && typeof b === "bigint") return a < b ? -1 : a > b ? 1 : 0
  return compareRare(a, b)
}

/** Turns -0 into 0, and a boxed integer into one that V8 stores in place. */
const canonical = (key: number): number => ((key | 0) === key ? key | 0 : key)

/** The form in which a natural key is stored. Tuples are copied, so that their owner cannot disturb the order. */
export function adopt(key: unknown): unknown {
  if (typeof key === "number") return canonical(key)
  if (!Array.isArray(key)) return key
  const copy = key.slice()
  for (let i = 0; i < copy.length; i++) if (copy[i] === 0 || typeof copy[i] === "object") copy[i] = adopt(copy[i])
  return copy
}

/** A code for a bigint, a boolean or a tuple's first item. Among keys that can be compared, a smaller code is a smaller key. */
export function leadOf(key: unknown): number {
  const lead: unknown = Array.isArray(key) ? key[0] : key
  if (typeof lead === "string") return encode(lead, 0)
  if (typeof lead === "number") return canonical(lead)
  return isBlank(lead) ? -Infinity : typeof lead === "object" ? 0 : canonical(Number(lead))
}

export const IRREGULAR = 0

/**
 * A number for the kinds that make up a bigint or a flat tuple. Any two keys of one shape can be compared, so a
 * collection of them may put off comparing.
 */
export function shapeOf(key: unknown): number {
  if (!Array.isArray(key)) return typeof key === "bigint" ? -1 : IRREGULAR
  if (key.length > 14) return IRREGULAR
  let shape = 1
  for (let i = 0; i < key.length; i++) {
    const item: unknown = key[i]
    shape <<= 2
    if (typeof item === "number" && item === item) shape |= 1
    else if (typeof item === "string") shape |= 2
    else if (typeof item === "bigint") shape |= 3
    else if (typeof item !== "boolean") return IRREGULAR
  }
  return shape
}
