/** What a partition gives, as plain data. Each item says where it belongs in the result of one job. */
import type { BadLine } from "../../read/RecordSource.ts"
import type { Stop } from "./stop.ts"

/** What happens at a record, in order: malformed lines before it are reported, deadlines fire, and it is stepped. */
export const [BEFORE, FIRING, STEP] = [0, 1, 2]

export const positionOf = (ordinal: number, phase: number): number => ordinal * 3 + phase

export const isFiring = (position: number): boolean => position !== FINAL && position % 3 === FIRING

export const ordinalAt = (position: number): number => Math.floor(position / 3)

/** The position of the final outputs. */
export const FINAL = Number.MAX_SAFE_INTEGER

/** For an item that is not a plain output. */
export type Note = { readonly item: number } & (
  | { readonly _tag: "Formulas"; readonly count: number }
  | { readonly _tag: "BadLine"; readonly badLine: BadLine }
  | { readonly _tag: "Stop"; readonly stop: Stop }
)

export interface Results {
  readonly positions: Float64Array
  /** By item. Firings and final outputs of several partitions share a position, and go by deadline and then key. */
  readonly deadlines: ReadonlyArray<number>
  readonly keys: ReadonlyArray<unknown>
  /** The printed outputs, and the index after each item's. */
  readonly bytes: Uint8Array
  readonly ends: Uint32Array
  readonly notes: ReadonlyArray<Note>
  /** No more come of the same records. */
  readonly isLast: boolean
  /** With the last: how many keys the partition has. */
  readonly size?: number
}

export const badLinesOnly = (
  all: ReadonlyArray<{ readonly position: number; readonly badLine: BadLine }>
): Results => ({
  positions: new Float64Array(all.map(({ position }) => position)),
  deadlines: [],
  keys: [],
  bytes: new Uint8Array(0),
  ends: new Uint32Array(all.length),
  notes: all.map(({ badLine }, item) => ({ _tag: "BadLine", item, badLine })),
  isLast: true
})
