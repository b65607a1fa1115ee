import { encode } from "./text.ts"

/** A key that needs no `Order`: a number, a string, a bigint, or a tuple of such keys. */
export type NaturalKey = number | string | bigint | ReadonlyArray<NaturalKey>

/**
 * No further arguments, if `K` is natural; otherwise a missing Order. As a constraint on `K`, the same rule would make
 * the compiler infer literal types: a set loaded from `[1, 2]` would not accept 3.
 */
export type NoOrderNeeded<K> = [K] extends [NaturalKey] ? [] : [order: never]

const kindOf = (key: unknown): string => {
  if (key === null || key === undefined) return String(key)
  if (Array.isArray(key)) return "a tuple"
  return typeof key === "object" ? "an object" : `a ${typeof key}`
}

/** Throws unless `key` has a place in the natural order. */
export function checkNatural(key: unknown): void {
  if (typeof key === "string" || typeof key === "bigint") return
  if (typeof key === "number") {
    if (key !== key) throw new RangeError("NaN cannot be a key of a sorted collection, or part of one")
  } else if (Array.isArray(key)) {
    for (let i = 0; i < key.length; i++) checkNatural(key[i])
  } else {
    throw new TypeError(
      `Cannot sort by ${kindOf(key)}: use numbers, strings, bigints or tuples of these as keys, or pass an Order`
    )
  }
}

/** Throws the reason why two keys cannot be compared. */
function refuse(a: unknown, b: unknown): never {
  checkNatural(a)
  checkNatural(b)
  throw new TypeError(`Cannot compare ${kindOf(a)} with ${kindOf(b)}: use keys of one kind, or pass an Order`)
}

/** The natural order. Tuples compare item by item, and a prefix comes first. Throws on NaN and on mixed kinds. */
export function compareNatural(a: unknown, b: unknown): -1 | 0 | 1 {
  if (typeof a === "number" && typeof b === "number") return a < b ? -1 : a > b ? 1 : a === b ? 0 : refuse(a, b)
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
  return refuse(a, b)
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

/** A code for a bigint, or for a tuple's first item. Among keys that can be compared, a smaller code is a smaller key. */
export function leadOf(key: unknown): number {
  if (Array.isArray(key) && key.length === 0) return -Infinity
  const lead: unknown = Array.isArray(key) ? key[0] : key
  if (typeof lead === "string") return encode(lead, 0)
  return typeof lead === "object" ? 0 : canonical(Number(lead))
}
