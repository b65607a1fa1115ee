import * as Equal from "effect/Equal"
import * as Hash from "effect/Hash"

/** Arrays and plain objects, which Effect would compare by identity. State is mostly made of them. */
function isPlain(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null || Equal.isEqual(value)) return false
  const prototype: unknown = Object.getPrototypeOf(value)
  return Array.isArray(value) || prototype === Object.prototype || prototype === null
}

/** `Equal.equals`, except that arrays and plain objects compare by content, and NaN equals itself. */
export function sameContent(a: unknown, b: unknown): boolean {
  if (Object.is(a, b)) return true
  if (!isPlain(a) || !isPlain(b)) return Equal.equals(a, b)
  if (Array.isArray(a) || Array.isArray(b)) {
    return (
      Array.isArray(a) && Array.isArray(b) && a.length === b.length && a.every((item, i) => sameContent(item, b[i]))
    )
  }
  const names = Object.keys(a)
  return (
    names.length === Object.keys(b).length &&
    names.every((name) => Object.hasOwn(b, name) && sameContent(a[name], b[name]))
  )
}

const SAMPLES = 16

/** A hash that agrees with `sameContent`. */
function hashContent(value: unknown): number {
  if (!isPlain(value)) return Hash.hash(value)
  if (Array.isArray(value)) return hashSequence(value.length, (index) => value[index])
  return Object.keys(value).reduce((hash, name) => hash ^ hashContent([name, value[name]]), 0)
}

/** From the length and a few evenly spaced items, since `Equal.equals` hashes both sides before anything else. */
export function hashSequence(length: number, at: (index: number) => unknown): number {
  const stride = Math.ceil(length / SAMPLES)
  let hash = length
  for (let index = 0; index < length; index += stride) hash = (Math.imul(hash, 31) + hashContent(at(index))) | 0
  return Hash.optimize(hash)
}
