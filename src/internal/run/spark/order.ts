/** Where each record, output and report stands in the run of one process, as any task can work out by itself. */
import { compareNatural, type NaturalKey } from "../../collections/natural.ts"
import { positionOf } from "../parallel/Results.ts"
import type { Spec, Split } from "./spec.ts"

/**
 * Points sort as tuples do.
 *
 *   a record         its time under `order`, or else 0    `tieOf` its split and ordinal
 *   a firing         its deadline                         `FIRST`                            its key
 *   a final output   Infinity                             its deadline                       its key
 */
export type Point = readonly [time: number, tie: number, key?: NaturalKey]

export const FIRST = -1

export const tieOf = ({ ranks }: Spec, { rank }: Split, ordinal: number, phase: number): number =>
  rank * Math.floor(2 ** 51 / ranks) + positionOf(ordinal, phase)

/** Before anything at the next record of any split. */
export const justAfter = ([time, tie]: Point): Point => [time, tie + 0.5]

// The difference of equal infinities is NaN, which passes on to the next term as 0 does.
export const comparePoints = (a: Point, b: Point): number => a[0] - b[0] || a[1] - b[1] || compareNatural(a[2], b[2])

/** The points of some items, in order. There is at least one. */
export interface Points {
  readonly times: ArrayLike<number>
  readonly ties: ArrayLike<number>
  readonly keys?: ReadonlyArray<NaturalKey>
}

export const pointAt = ({ keys, ties, times }: Points, at: number): Point => [times[at]!, ties[at]!, keys?.[at]]

interface Cursor<P> {
  readonly items: P
  readonly arrival: number
  next: number
}

const precedes = ({ arrival, items: a, next: i }: Cursor<Points>, other: Cursor<Points>): boolean => {
  const { items: b, next: j } = other
  const order = a.times[i]! - b.times[j]! || a.ties[i]! - b.ties[j]! || compareNatural(a.keys?.[i], b.keys?.[j])
  return (order || arrival - other.arrival) < 0
}

export type Stretch<P> = readonly [items: P, from: number, to: number]

/** Merges lists that come sorted by their first points. It holds only those that overlap. */
export function* interleave<P extends Points>(sorted: Iterable<P>): Generator<Stretch<P>, void> {
  /** The earliest is the last. */
  const open: Array<Cursor<P>> = []
  const insert = (cursor: Cursor<P>): void => {
    let [low, high] = [0, open.length]
    while (low < high) {
      const middle = (low + high) >> 1
      if (precedes(cursor, open[middle]!)) low = middle + 1
      else high = middle
    }
    open.push(cursor)
    for (let at = open.length - 1; at > low; at--) open[at] = open[at - 1]!
    open[low] = cursor
  }
  /** Goes on until it is the turn of `newest`, which the next list may overlap. */
  function* upTo(newest: Cursor<P> | undefined): Generator<Stretch<P>, void> {
    while (open.at(-1) !== newest) {
      const first = open.pop()!
      const [second, from, { length }] = [open.at(-1), first.next, first.items.times]
      do first.next++
      while (first.next < length && (second === undefined || precedes(first, second)))
      yield [first.items, from, first.next]
      if (first.next < length) insert(first)
    }
  }
  let arrival = 0
  for (const items of sorted) {
    const cursor = { items, arrival: arrival++, next: 0 }
    insert(cursor)
    yield* upTo(cursor)
  }
  yield* upTo(undefined)
}
