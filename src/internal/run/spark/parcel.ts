/**
 * What a partition reports. Each holds some keys, and tags everything that it gives with its place in the result of a
 * single driver, so that any number of them can be merged into exactly that. It is all plain data, to cross threads
 * and machines.
 */
import type { Diagnostic } from "../../diagnostic/types.ts"
import type { NaturalKey } from "../../collections/natural.ts"
import type { Preamble } from "../../format/syntax/Syntax.ts"
import type { Stop } from "../parallel/stop.ts"

/**
 * An input's index and a line of it; or `FINAL` and a key. Positions sort as tuples do, and what happens at any one
 * of them happens in a single partition.
 */
export type Position = readonly [input: number, at?: NaturalKey | undefined]

/** Stands for the input of the outputs that `finish` gives. */
export const FINAL = 2 ** 30
export const START: Position = [0]
export const END: Position = [FINAL + 1]

/** Items in order, each with a line or key, and the index after its bytes. */
export interface Track {
  readonly at: ArrayLike<NaturalKey>
  readonly ends: ArrayLike<number>
  readonly bytes: Uint8Array
}

export interface Parcel {
  /** Its items all belong to this input, and the partition has nothing more to give before this position. */
  readonly reached: Position
  readonly outputs: Track
  /** The skipped lines, and a diagnostic for each item that is not just more of an over-long line. */
  readonly rejects: Track
  readonly diagnostics: ReadonlyArray<Diagnostic | undefined>
  /** What each of those needs before it in a rejects file. */
  readonly preambles?: ReadonlyArray<Preamble<Uint8Array> | undefined>
  /** How many cells of its outputs the formula guard has changed. */
  readonly formulas?: number | undefined
  /** The lines of each tag's actions, where they are counted: a partition may run past the line that stops the run. */
  readonly actions: ReadonlyMap<string, Float64Array>
  /** Lines read so far, over all inputs. */
  readonly lines: number
  /** Why the partition can go no further. */
  readonly stop?: Stop
}

export const noItems: Track = { at: [], ends: [], bytes: new Uint8Array(0) }

export const emptyParcel = (reached: Position, lines = 0): Parcel => ({
  reached,
  outputs: noItems,
  rejects: noItems,
  diagnostics: [],
  actions: new Map(),
  lines
})
