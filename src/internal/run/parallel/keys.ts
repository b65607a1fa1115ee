/** Which partition a key belongs to. */

/** FNV-1a. Keys that are equal in a SortedMap, as 0 and -0 are, hash alike. */
const hash = (key: unknown): number => {
  const text = typeof key === "string" ? key : String(key)
  let mixed = 0x811c9dc5 | 0
  for (let i = 0; i < text.length; i++) mixed = Math.imul(mixed ^ text.charCodeAt(i), 0x01000193)
  return (mixed ^ (mixed >>> 15)) & 0x3fffffff
}

/** The same in every process, whatever it has read. */
export const partitionOf = (key: unknown, count: number): number => hash(key) % count

const MOST_DEALT = 1 << 13
const LONGEST_DEALT = 256

/**
 * Deals keys out in turn as they first appear, which is even where hashing a few keys would not be. Dealers agree
 * only if they see the same keys in the same order. Later keys are hashed, and so are those that could be large to keep.
 */
export const dealer = (count: number): ((key: unknown) => number) => {
  const owners = new Map<unknown, number>()
  const deal = (key: unknown): number => {
    const isSmall = typeof key === "number" || (typeof key === "string" && key.length <= LONGEST_DEALT)
    if (!isSmall || owners.size === MOST_DEALT) return partitionOf(key, count)
    const owner = owners.size % count
    owners.set(key, owner)
    return owner
  }
  return (key) => owners.get(key) ?? deal(key)
}
