/**
 * The state of `distinct` and `percentile`: a sorted collection, and a backlog of values that are yet to go into it.
 * Noting a value costs far less than inserting it, and most windows close before their backlog is full.
 */
import { Base } from "../../collections/Base.ts"
import * as Sorted from "../../collections/collection.ts"
import { keyAt } from "../../collections/row.ts"

export type Tally = Base | Backlog

/** Plain data. The values are in short arrays, of which only the last is written to, so that a copy is cheap. */
interface Backlog {
  readonly collection: Base
  full: ReadonlyArray<ReadonlyArray<unknown>>
  last: Array<unknown>
  /** How many more values it takes. */
  room: number
}

export type Insert = (collection: Base, value: unknown) => Base

const CHUNK = 32
/** A smaller collection is cheap to copy, and a larger one is written in place, so neither has a backlog. */
const SMALL = 16
const LARGE = 4096

/** How long a backlog may be beside so many different values, so that memory follows their number. */
const roomFor = (different: number): number => Math.min(different * CHUNK, 2 * LARGE)

export const copyOfTally = (tally: Tally): Tally =>
  tally instanceof Base
    ? tally
    : { collection: tally.collection, full: tally.full, last: tally.last.slice(), room: tally.room }

export const partsOf = (tally: Tally): { collection: Base; chunks: Backlog["full"] } =>
  tally instanceof Base
    ? { collection: tally, chunks: [] }
    : { collection: tally.collection, chunks: [...tally.full, tally.last] }

/** How many different values there are. */
export const varietyOf = (tally: Tally): number => {
  if (tally instanceof Base) return Sorted.size(tally)
  const members = new Set(Sorted.size(tally.collection) > 0 ? Sorted.keys(tally.collection) : undefined)
  for (const chunk of partsOf(tally).chunks) for (let i = 0; i < chunk.length; i++) members.add(chunk[i])
  return members.size
}

/** The collection, with the backlog in it. */
const settled = (tally: Tally, insert: Insert): Base => {
  if (tally instanceof Base) return tally
  const { chunks, collection } = partsOf(tally)
  return chunks.reduce((all, chunk) => chunk.reduce(insert, all), collection)
}

/**
 * Adds a value, in place if there is a backlog. Only one that `mayWait`, and is of the kind of those before it, is put
 * off: any other may have to be refused.
 */
export const adding = (insert: Insert, mayWait: (value: unknown) => boolean) => {
  const addNow = (tally: Tally, value: unknown): Tally => {
    const collection = settled(tally, insert)
    const size = Sorted.size(collection)
    const waits = size === 0 || (size >= SMALL && size <= LARGE && typeof value === typeof collection.select(0, keyAt))
    if (!waits || !mayWait(value)) return insert(collection, value)
    return { collection, full: [], last: [value], room: roomFor(size || 1) - 1 }
  }
  /** A full backlog of many different values may grow. */
  const widens = (own: Backlog): boolean => {
    const length = (own.full.length + 1) * CHUNK
    const different = length < LARGE ? varietyOf(own) : 0
    if (different >= SMALL / 2 && roomFor(different) >= 2 * length) own.room = roomFor(different) - length
    return own.room > 0
  }
  return (tally: Tally, value: unknown): Tally => {
    const own = tally as Backlog
    if (own.room === undefined || !isSameKind(value, own.last[0]) || (own.room === 0 && !widens(own)))
      return addNow(tally, value)
    if (own.room-- % CHUNK !== 0) own.last.push(value)
    else {
      own.full = [...own.full, own.last]
      own.last = [value]
    }
    return own
  }
}

/** Two backlogs are joined if they are short. Otherwise the smaller collection is added to the larger. */
export const joining =
  (insert: Insert, addAll: (larger: Base, smaller: Iterable<any>) => Base) =>
  (earlier: Tally, later: Tally): Tally => {
    if (!(earlier instanceof Base || later instanceof Base) && Sorted.size(later.collection) === 0) {
      const full = [...earlier.full, earlier.last, ...later.full]
      if (full.length * CHUNK < 2 * LARGE && isSameKind(later.last[0], earlier.last[0]))
        return { collection: earlier.collection, full, last: later.last, room: 0 }
    }
    const [a, b] = [settled(earlier, insert), settled(later, insert)]
    return Sorted.size(a) < Sorted.size(b) ? addAll(b, a) : addAll(a, b)
  }

const isSameKind = (value: unknown, other: unknown): boolean =>
  typeof value === "string" ? typeof other === "string" : isNumber(value) && typeof other === "number"

export const isNumber = (value: unknown): boolean => typeof value === "number" && value === value
