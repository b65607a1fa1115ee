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

export const copyOfTally = (tally: Tally): Tally =>
  tally instanceof Base
    ? tally
    : { collection: tally.collection, full: tally.full, last: tally.last.slice(), room: tally.room }

export const partsOf = (tally: Tally): { collection: Base; chunks: Backlog["full"] } =>
  tally instanceof Base
    ? { collection: tally, chunks: [] }
    : { collection: tally.collection, chunks: [...tally.full, tally.last] }

/** The collection, with the backlog in it. */
export const settled = (tally: Tally, insert: Insert): Base => {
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
    if (size < SMALL || size > LARGE || !mayWait(value) || typeof value !== typeof collection.select(0, keyAt))
      return insert(collection, value)
    // In proportion to the size, so that memory follows the number of different values.
    return { collection, full: [], last: [value], room: Math.min(size * 2 * CHUNK, 2 * LARGE) - 1 }
  }
  return (tally: Tally, value: unknown): Tally => {
    const own = tally as Backlog
    if (!own.room || !isSameKind(value, own.last[0])) return addNow(tally, value)
    if (own.room-- % CHUNK !== 0) own.last.push(value)
    else {
      own.full = [...own.full, own.last]
      own.last = [value]
    }
    return own
  }
}

const isSameKind = (value: unknown, other: unknown): boolean =>
  typeof value === "string" ? typeof other === "string" : isNumber(value) && typeof other === "number"

export const isNumber = (value: unknown): boolean => typeof value === "number" && value === value
