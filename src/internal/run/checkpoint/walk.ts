import { isMap, size, values } from "../../collections/collection.ts"
import { isSorted } from "./Cursor.ts"

/**
 * Goes through the objects of a state, the nearest first, and into each for which `enters` holds. It passes over those
 * that would take it past `most` values, and gives the number of values that it has met or passed over.
 */
export const walk = (state: unknown, most: number, enters: (object: object) => boolean): number => {
  const queue = [state]
  let [left, total] = [most, 0]
  for (let at = 0; at < queue.length; at++) {
    const value: any = queue[at]
    if (typeof value === "string") total += value.length >> 3
    if (typeof value !== "object" || value === null || !enters(value)) continue
    const [count, children] = childrenOf(value)
    total += count
    if (count > left) continue
    left -= count
    for (const child of children()) queue.push(child)
  }
  return total
}

/** The keys of a sorted collection are its own copies, so they are no children. */
const childrenOf = (value: any): readonly [count: number, children: () => Iterable<unknown>] => {
  if (Array.isArray(value)) return [value.length, () => Object.values(value)]
  if (isSorted(value)) return [size(value), () => (isMap(value) ? values(value) : [])]
  if (value instanceof Map) return [value.size * 2, () => [...value.keys(), ...value.values()]]
  if (value instanceof Set) return [value.size, () => value]
  if (ArrayBuffer.isView(value)) return [value.byteLength >> 3, () => []]
  const own = Object.values(value)
  return [own.length, () => own]
}
