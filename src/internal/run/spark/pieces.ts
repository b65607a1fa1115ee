/** Parcels on their way through the second shuffle, and their merging after it. */
import type { Batches } from "../../execute/Executor.ts"
import type { Tally } from "../Tally.ts"
import { Merger } from "./Merger.ts"
import { emptyParcel, END, type Parcel, type Position } from "./parcel.ts"
import { fileOf, REPORTS } from "./plan.ts"

/** The part of a parcel that belongs in one file. */
export interface Piece {
  readonly file: string
  /** The position of its first item, which Spark sorts by. */
  readonly from: Position
  readonly parcel: Parcel
}

export function* piecesOf(parcel: Parcel): Generator<Piece> {
  const { diagnostics, formulas, outputs, preambles = [], reached, rejects, stop } = parcel
  const empty = emptyParcel(reached)
  if (outputs.at.length > 0) {
    const from: Position = [reached[0], outputs.at[0]]
    yield { file: fileOf(from), from, parcel: { ...empty, outputs } }
  }
  if (rejects.at.length > 0)
    yield { file: REPORTS, from: [reached[0], rejects.at[0]], parcel: { ...empty, diagnostics, preambles, rejects } }
  if (formulas) yield { file: REPORTS, from: reached, parcel: { ...empty, formulas } }
  if (stop) yield { file: REPORTS, from: reached, parcel: { ...empty, stop } }
}

/** Sorted pieces are their own horizon, so at most one of each partition is held. */
export function* merged(pieces: Iterable<Piece>, tally: Tally): Batches<Uint8Array> {
  const merger = new Merger(tally)
  for (const { from, parcel } of pieces) {
    merger.add(parcel)
    yield merger.upTo(from)
    if (merger.stop) throw merger.stop
  }
  yield merger.upTo(END)
}
