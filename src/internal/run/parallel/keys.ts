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

const GROUP_BITS = 16
/** Reading, routing and merging are taken at first to cost this part of what stepping all records does. */
const MAIN_THREAD_LOAD = 0.25

/**
 * Hashes keys into groups, and gives each group, when it first appears, to the partition that is furthest below its
 * share. That is even where hashing a few keys straight to partitions would not be, and holds on to no key.
 */
export class Partitioner {
  private readonly owners = new Int16Array(1 << GROUP_BITS).fill(-1)
  /** How far each partition is below its share, in groups. */
  private readonly credits: Array<number>
  /** The share of partition 0, whose thread has the reading to do as well. */
  private share: number
  private last: { readonly key: unknown; readonly owner: number } | undefined = undefined

  constructor(count: number) {
    this.credits = Array.from({ length: count }, () => 0)
    this.share = Math.max(0, (1 + MAIN_THREAD_LOAD) / count - MAIN_THREAD_LOAD)
  }

  readonly partitionOf = (key: unknown): number => {
    const code = typeof key === "number" && (key | 0) === key ? key : hash(key)
    const group = Math.imul(code, 0x9e3779b1) >>> (32 - GROUP_BITS)
    const owner = this.owners[group]!
    return owner < 0 ? (this.owners[group] = this.assign(key)) : owner
  }

  /** Gives partition 0 a little more, or less, of the groups that are still to appear. */
  rebalance(hasTimeToSpare: boolean): void {
    const most = 1 / this.credits.length
    this.share = Math.min(Math.max(this.share + most * (hasTimeToSpare ? 0.05 : -0.05), 0), most)
  }

  private assign(key: unknown): number {
    const { credits, last, share } = this
    try {
      if (last) compareNatural(key, last.key)
    } catch {
      // The two must meet in one store, which then fails at this line as one job's would.
      return last!.owner
    }
    credits.forEach((credit, at) => (credits[at] = credit + (at === 0 ? share : (1 - share) / (credits.length - 1))))
    const owner = credits.indexOf(Math.max(...credits))
    credits[owner]!--
    this.last = { key, owner }
    return owner
  }
}
