const DEEPEST = 6

/**
 * Roughly the bytes that a value holds, counting no further once that is over `most`. What is not shallow plain data
 * cannot be weighed, and counts as infinite.
 */
export const weightOf = (value: any, most: number, depth = 0): number => {
  if (typeof value === "string") return 16 + value.length
  if (typeof value === "bigint") return 16 + value.toString(16).length
  if (typeof value !== "object" || value === null) return typeof value === "function" ? Infinity : 16
  const isArray = Array.isArray(value)
  if (depth === DEEPEST || (!isArray && Object.getPrototypeOf(value) !== Object.prototype)) return Infinity
  let weight = 32
  for (const part of isArray ? value : Object.values(value)) {
    if ((weight += weightOf(part, most - weight, depth + 1)) > most) break
  }
  return weight
}
