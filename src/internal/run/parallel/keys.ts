/** Which partition a key belongs to. */
import { compareNatural } from "../../collections/natural.ts"

/** FNV-1a. Keys that are equal in a SortedMap, as 0 and -0 are, hash alike. */
const hash = (key: unknown): number => {
  const text = typeof key === "string" ? key : String(key)
  let mixed = 0x811c9dc5 | 0
  for (let i = 0; i < text.length; i++) mixed = Math.imul(mixed ^ text.charCodeAt(i), 0x01000193)
  return (mixed ^ (mixed >>> 15)) & 0x3fffffff
}

/** The same in every process, whatever it has read. */
export const partitionOf = (key: unknown, count: number): number => hash(key) % count

const GROUPS = 1 << 12

/**
 * Hashes keys into groups, and gives each group, when it first appears, to the partition that is furthest below its
 * share. That is even where hashing a few keys straight to partitions would not be, and holds on to no key.
 */
export const partitioner = (shares: ReadonlyArray<number>): ((key: unknown) => number) => {
  const owners = new Int16Array(GROUPS).fill(-1)
  const given = shares.map(() => 0)
  let last: { readonly key: unknown; readonly owner: number } | undefined

  const assign = (key: unknown, group: number): number => {
    const loads = shares.map((share, index) => (given[index]! + 0.5) / share)
    const owner = loads.indexOf(Math.min(...loads))
    try {
      if (last) compareNatural(key, last.key)
    } catch {
      // The two must meet in one store, which then fails at this line as one job's would.
      return (owners[group] = last!.owner)
    }
    given[owner]!++
    last = { key, owner }
    return (owners[group] = owner)
  }

  return (key) => {
    const group =
      (typeof key === "number" && (key | 0) === key ? Math.imul(key, 0x9e3779b1) >>> 20 : hash(key)) % GROUPS
    const owner = owners[group]!
    return owner < 0 ? assign(key, group) : owner
  }
}
