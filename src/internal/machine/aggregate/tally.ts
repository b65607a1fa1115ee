/**
 * The state of `distinct` and `percentile`: a sorted collection, and a backlog of values that are yet to go into it.
 * Noting a value costs far less than inserting it, and most windows close before their backlog is full.
 *
 *     Link → Link → … → Packed { collection, chunks }
 *
 * It is plain data that never changes. The links are packed into a chunk every so often, so it is never deep.
 */
import { Base } from "../../collections/Base.ts"
import * as Sorted from "../../collections/collection.ts"
import { keyAt } from "../../collections/row.ts"

export type Tally = Base | Link

interface Link {
  readonly value: unknown
  readonly earlier: Link | Packed
  /** How many more values the backlog takes. */
  readonly room: number
}

interface Packed {
  readonly collection: Base
  readonly chunks: ReadonlyArray<ReadonlyArray<unknown>>
}

export type Insert = (collection: Base, value: unknown) => Base

const CHUNK = 32
/** A smaller collection is cheap to copy, and a larger one is written in place, so neither has a backlog. */
const SMALL = 16
const LARGE = 4096

const packed = (newest: Link): Packed => {
  const chunk = []
  let link: Link | Packed = newest
  for (; "earlier" in link; link = link.earlier) chunk.push(link.value)
  return { collection: link.collection, chunks: [...link.chunks, chunk] }
}

export const partsOf = (tally: Tally): Packed =>
  tally instanceof Base ? { collection: tally, chunks: [] } : packed(tally)

/** The collection, with the backlog in it. */
export const settled = (tally: Tally, insert: Insert): Base => {
  if (tally instanceof Base) return tally
  const { chunks, collection } = packed(tally)
  return chunks.reduce((all, chunk) => chunk.reduce(insert, all), collection)
}

/** Only a value that `mayWait`, and is of the kind of those before it, is put off: any other may have to be refused. */
export const adding = (insert: Insert, mayWait: (value: unknown) => boolean) => {
  const addNow = (tally: Tally, value: unknown): Tally => {
    const collection = settled(tally, insert)
    const size = Sorted.size(collection)
    if (size < SMALL || size > LARGE || !mayWait(value) || typeof value !== typeof collection.select(0, keyAt))
      return insert(collection, value)
    // In proportion to the size, so that memory follows the number of different values.
    return { value, earlier: { collection, chunks: [] }, room: Math.min(size * CHUNK, LARGE) - 1 }
  }
  return (tally: Tally, value: unknown): Tally => {
    const { room } = tally as Partial<Link>
    if (!room || !isSameKind(value, (tally as Link).value)) return addNow(tally, value)
    return { value, earlier: room % CHUNK === 0 ? packed(tally as Link) : (tally as Link), room: room - 1 }
  }
}

const isSameKind = (value: unknown, other: unknown): boolean =>
  typeof value === "string" ? typeof other === "string" : isNumber(value) && typeof other === "number"

export const isNumber = (value: unknown): boolean => typeof value === "number" && value === value
