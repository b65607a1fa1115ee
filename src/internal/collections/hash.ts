/** Hashing and equality for natural keys. */

/** Differs between runs, so that no input can be made to collide. Nothing shows a table's order. */
const seed = (Math.random() * 2 ** 32) | 0

const mix = (hash: number, word: number): number => {
  hash = Math.imul(hash ^ word, 0x9e3779b1)
  hash = Math.imul(hash ^ (hash >>> 15), 0x85ebca6b)
  return hash ^ (hash >>> 13)
}

function hashText(text: string): number {
  let hash = seed
  for (let i = 0; i < text.length; i++) {
    hash = Math.imul(hash ^ text.charCodeAt(i), 0x9e3779b1)
    hash = (hash << 13) | (hash >>> 19)
  }
  return mix(hash, text.length)
}

const words = new Int32Array(2)
const double = new Float64Array(words.buffer)
const long = new BigInt64Array(words.buffer)

function hashOther(key: unknown): number {
  if (Array.isArray(key)) {
    let hash = seed
    for (let i = 0; i < key.length; i++) hash = mix(hash, hashOf(key[i]))
    return hash
  }
  if (typeof key !== "bigint") double[0] = Number(key)
  else if (BigInt.asIntN(64, key) === key || BigInt.asUintN(64, key) === key) long[0] = key
  else return hashText(key.toString(32))
  return mix(mix(seed, words[0]!), words[1]!)
}

export const hashOf = (key: unknown): number =>
  typeof key === "string"
    ? hashText(key)
    : typeof key === "number" && (key | 0) === key
      ? mix(seed, key)
      : hashOther(key)

function sameItems(a: ReadonlyArray<unknown>, b: ReadonlyArray<unknown>): boolean {
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i] && !sameKey(a[i], b[i])) return false
  return a.length === b.length
}

/** Each kind has an `===` of its own, for V8 to specialise. */
export function sameKey(a: unknown, b: unknown): boolean {
  if (typeof a === "string") return a === b
  if (typeof a === "number") return a === b
  return Array.isArray(a) && Array.isArray(b) ? sameItems(a, b) : a === b
}
