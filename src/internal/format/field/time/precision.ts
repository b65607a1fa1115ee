import { impossible } from "../shape.ts"

/** What a value counts. The finer two are held as a `bigint`. */
export type Precision = "milliseconds" | "microseconds" | "nanoseconds"

/** The decimals of a second that it keeps. */
export const digitsOf = (precision: Precision = "milliseconds"): number => {
  const digits = 3 * (["milliseconds", "microseconds", "nanoseconds"].indexOf(precision) + 1)
  return digits || impossible('`precision` must be "milliseconds", "microseconds" or "nanoseconds"')
}

/** Rounds toward the past. */
export const floorDivide = (value: bigint, by: bigint): bigint => value / by - (value % by < 0n ? 1n : 0n)

/** Milliseconds are a `number`, and anything finer a `bigint`. */
export type Count<P extends Precision> = P extends "milliseconds" ? number : bigint
