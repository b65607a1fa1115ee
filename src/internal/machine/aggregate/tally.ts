/**
 * The state of `distinct` and `percentile`: a sorted collection, and a backlog of values that are yet to go into it.
 * Noting a value costs far less than inserting it, and most windows close before their backlog is full. It grows only in
 * place: the copy of a tally is its collection with the backlog in it.
 */
import { Base } from "../../collections/Base.ts"
import * as Sorted from "../../collections/collection.ts"
import { keyAt } from "../../collections/row.ts"

export type Tally = Base | Backlog

/** Plain data. */
interface Backlog {
  readonly collection: Base
  readonly values: Array<unknown>
  /** How many it may hold. */
  most: number
}

export type Insert = (collection: Base, value: unknown) => Base

/** A smaller collection is cheap to copy, and a larger one is written in place, so neither has a backlog. */
const SMALL = 16
const LARGE = 4096

/** How long a backlog may be beside so many different values, so that memory follows their number. */
const mostFor = (different: number): number => Math.min(different * 32, 2 * LARGE)

export const partsOf = (tally: Tally): Omit<Backlog, "most"> =>
  tally instanceof Base ? { collection: tally, values: [] } : tally

/** How many different values there are. */
export const varietyOf = (tally: Tally): number => {
  const { collection, values } = partsOf(tally)
  const [size, waiting] = [Sorted.size(collection), new Set(values)]
  if (size > 0) for (const value of waiting) if (Sorted.has(collection, value)) waiting.delete(value)
  return size + waiting.size
}

const isSameKind = (value: unknown, other: unknown): boolean =>
  typeof value === "string" ? typeof other === "string" : isNumber(value) && typeof other === "number"

export const isNumber = (value: unknown): boolean => typeof value === "number" && value === value

/** A full backlog of many different values may grow. */
const widens = (own: Backlog): boolean => {
  const different = own.most < LARGE ? varietyOf(own) : 0
  if (different < SMALL / 2 || mostFor(different) < 2 * own.most) return false
  own.most = mostFor(different)
  return true
}

interface Rules {
  readonly insert: Insert
  readonly addAll: (larger: Base, smaller: Iterable<any>) => Base
  /** Only such a value, of the kind of those before it, is put off: any other may have to be refused. */
  readonly mayWait: (value: unknown) => boolean
}

interface Tallying {
  readonly copy: (tally: Tally) => Base
  readonly add: (tally: Tally, value: unknown) => Tally
  readonly combine: (earlier: Tally, later: Tally) => Tally
}

export const tallying = ({ addAll, insert, mayWait }: Rules): Tallying => {
  const copy = (tally: Tally): Base => (tally instanceof Base ? tally : tally.values.reduce(insert, tally.collection))
  const addTo = (collection: Base, value: unknown): Tally => {
    const size = Sorted.size(collection)
    const waits = size === 0 || (size >= SMALL && size <= LARGE && typeof value === typeof collection.select(0, keyAt))
    return waits && mayWait(value)
      ? { collection, values: [value], most: mostFor(size || 1) }
      : insert(collection, value)
  }
  return {
    copy,
    add: (tally, value) => {
      const own = tally as Backlog
      const { values } = own
      if (values === undefined || !isSameKind(value, values[0]) || (values.length === own.most && !widens(own)))
        return addTo(copy(tally), value)
      values.push(value)
      return own
    },
    combine: (earlier, later) => {
      const [a, b] = [partsOf(earlier), partsOf(later)]
      const most = a.values.length + b.values.length
      if (Sorted.size(b.collection) === 0 && most <= 2 * LARGE && isSameKind(a.values[0], b.values[0]))
        return { collection: a.collection, values: a.values.concat(b.values), most }
      const [first, second] = [copy(earlier), copy(later)]
      return Sorted.size(first) < Sorted.size(second) ? addAll(second, first) : addAll(first, second)
    }
  }
}
