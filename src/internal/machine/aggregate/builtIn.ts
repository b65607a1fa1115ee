/** The bundled aggregates. Their states are saved in checkpoints, so those keep their shapes. */
import type { Base } from "../../collections/Base.ts"
import * as Sorted from "../../collections/collection.ts"
import { compareNatural } from "../../collections/natural.ts"
import { checkOptions } from "../../text/options.ts"
import { selecting } from "../select.ts"
import type { Selector } from "../tree.ts"
import { type AnyAggregate, over, same } from "./Aggregate.ts"
import { joinSums, plus, quotient, roundedQuotient, type Sum, total } from "./exactSum.ts"
import { type Insert, isNumber, partsOf, type Tally, tallying, varietyOf } from "./tally.ts"

/** Each insertion copies the list. */
const MOST_RANKED = 10_000

const NO_NUMBERS = new Float64Array(0)

const needed = (of: Selector, use: string): Selector => {
  if (typeof of === "string" || typeof of === "function" || Array.isArray(of)) return of
  throw new TypeError(`Aggregate.${use} takes the name of a field, or a function of the action`)
}

export const count = (of?: Selector): AnyAggregate =>
  over<number>(of, {
    initial: 0,
    add: (n, value) => (value === false ? n : n + 1),
    combine: (a, b) => a + b,
    result: same
  })

export const sum = (of: Selector): AnyAggregate =>
  over<Sum>(needed(of, "sum"), { initial: 0, add: plus, combine: joinSums, result: total })

export const bigSum = (of: Selector): AnyAggregate =>
  over<bigint>(needed(of, "bigSum"), {
    initial: 0n,
    add: (n, value) => n + BigInt(value),
    combine: (a, b) => a + b,
    result: same
  })

export interface Mean {
  sum: Sum
  count: number
}

export const mean = (of: Selector, options: { readonly round?: boolean } = {}): AnyAggregate => {
  const divide = checkOptions("Aggregate.mean", options, ["round"]).round ? roundedQuotient : quotient
  return over<Mean>(needed(of, "mean"), {
    initial: { sum: 0, count: 0 },
    copy: (own) => ({ sum: own.sum, count: own.count }),
    add: (own, value) => ((own.sum = plus(own.sum, value)), own.count++, own),
    combine: (a, b) => ({ sum: joinSums(a.sum, b.sum), count: a.count + b.count }),
    result: (own) => (own.count === 0 ? undefined : divide(own.sum, own.count))
  })
}

/** Keeps one of the values. `keep` is given the earlier first. */
const choosing = (of: Selector | undefined, keep: (kept: any, value: any) => unknown): AnyAggregate =>
  over<unknown>(of, {
    initial: undefined,
    add: keep,
    combine: (a, b) => (b === undefined ? a : keep(a, b)),
    result: same
  })

/** A NaN, which no comparison holds for, is refused as it is in a sorted collection. */
const isBelow = (a: any, b: any): boolean => (typeof a === "number" && a >= b ? false : compareNatural(a, b) < 0)

const lesser = (kept: unknown, value: unknown): unknown => (kept === undefined || isBelow(value, kept) ? value : kept)
const greater = (kept: unknown, value: unknown): unknown => (kept === undefined || isBelow(kept, value) ? value : kept)

// Two numbers are compared on the spot, which keeps a step small enough for V8 to inline.

export const min = (of: Selector): AnyAggregate =>
  choosing(needed(of, "min"), (kept, value) => {
    if (typeof value !== "number" || typeof kept !== "number") return lesser(kept, value)
    return value >= kept ? kept : value < kept ? value : lesser(kept, value)
  })

export const max = (of: Selector): AnyAggregate =>
  choosing(needed(of, "max"), (kept, value) => {
    if (typeof value !== "number" || typeof kept !== "number") return greater(kept, value)
    return value <= kept ? kept : value > kept ? value : greater(kept, value)
  })

export const first = (of?: Selector): AnyAggregate => choosing(of, (kept, value) => (kept === undefined ? value : kept))

export const last = (of?: Selector): AnyAggregate => choosing(of, (_, value) => value)

const withMember: Insert = (set, value) => Sorted.set(set, value, true)

const members = tallying({
  insert: withMember,
  addAll: (set, others) => [...others].reduce(withMember, set),
  mayWait: (value) => typeof value === "string" || isNumber(value)
})

export const distinct = (of: Selector): AnyAggregate =>
  over<Tally>(needed(of, "distinct"), { ...members, initial: Sorted.empty(true, undefined), result: varietyOf })

const withCount = (counts: Base, value: unknown, more: number): Base =>
  Sorted.set(counts, value, ((Sorted.get(counts, value) as number | undefined) ?? 0) + more)

const counted = tallying({
  insert: (counts, value) => withCount(counts, value, 1),
  addAll: (counts, others) => [...others].reduce((all, [value, n]) => withCount(all, value, n), counts),
  mayWait: isNumber
})

/** Several percentiles of one field ask in turn, so the last answer is kept. No tally is changed once it has given one. */
let lastSorted: { readonly tally: Tally; readonly counts: Base; readonly backlog: Float64Array } | undefined

const inOrder = (tally: Tally): NonNullable<typeof lastSorted> => {
  if (lastSorted?.tally === tally) return lastSorted
  const { collection, values } = partsOf(tally)
  if (values.length === 0) return { tally, counts: collection, backlog: NO_NUMBERS }
  const backlog = new Float64Array(values.length)
  // Adding 0 turns -0 into 0, as a collection does.
  for (let at = 0; at < values.length; at++) backlog[at] = (values[at] as number) + 0
  return (lastSorted = { tally, counts: collection, backlog: backlog.sort() })
}

/** The rank for a percentage as it is written: 99.9 is not quite that as a number, and could tip a whole rank over. */
const nearestRank = (percent: number, size: number): number => {
  const MILLIONTHS = 100_000_000n
  return Math.max(1, Number((BigInt(Math.round(percent * 1e6)) * BigInt(size) + MILLIONTHS - 1n) / MILLIONTHS))
}

export const percentile = (of: Selector, percent: number): AnyAggregate => {
  if (typeof percent !== "number" || !(percent >= 0 && percent <= 100))
    throw new RangeError("Aggregate.percentile takes a percentage from 0 to 100")
  return over<Tally>(needed(of, "percentile"), {
    initial: Sorted.empty(false, undefined),
    ...counted,
    result: (tally) => {
      const { backlog, counts } = inOrder(tally)
      let size = backlog.length
      if (Sorted.size(counts) === 0) return backlog[nearestRank(percent, size) - 1]
      for (const n of Sorted.values(counts)) size += n
      let left = nearestRank(percent, size)
      let at = 0
      for (const [value, n] of counts) {
        for (; at < backlog.length && backlog[at]! < value; at++) if (--left === 0) return backlog[at]
        if ((left -= n) <= 0) return value
      }
      return backlog[at + left - 1]
    }
  })
}

export const ranked =
  (use: "top" | "bottom") =>
  (most: number, by: Selector): AnyAggregate => {
    if (!Number.isInteger(most) || most < 1 || most > MOST_RANKED)
      throw new RangeError(`Aggregate.${use} keeps from 1 to ${MOST_RANKED} actions`)
    const rankOf = selecting(needed(by, use))
    const beats = use === "top" ? (a: unknown, b: unknown) => isBelow(b, a) : isBelow
    const add = (best: ReadonlyArray<unknown>, rank: unknown, action: unknown): ReadonlyArray<unknown> => {
      let at = best.length
      while (at > 0 && beats(rank, rankOf(best[at - 1]))) at--
      if (at === most) return best
      const next = best.toSpliced(at, 0, action)
      if (next.length > most) next.pop()
      return next
    }
    return over<ReadonlyArray<unknown>>(by, {
      initial: [],
      add,
      combine: (earlier, later) =>
        later.reduce<ReadonlyArray<unknown>>((best, action) => add(best, rankOf(action), action), earlier),
      result: same
    })
  }
