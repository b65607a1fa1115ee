/**
 * A Spark job has three stages, each a Node process per task, with a shuffle and a sort between them:
 *
 *   scan   one task for each input   bytes   → each partition's records, and the malformed lines
 *   step   one for each partition    records → parcels
 *   merge  as many again             parcels → a file for each segment of the input, and one of reports
 */
import type { Compression } from "../../io/compression.ts"
import type { Setup } from "../engine.ts"
import { FINAL, type Position } from "./parcel.ts"

/** What every task is told. */
export interface Plan {
  /** Each input's name in reports, and its absolute path. */
  readonly inputs: ReadonlyArray<{ readonly source: string; readonly path: string }>
  readonly compression?: Compression | undefined
  readonly setup: Setup
  /** Where the merge writes its files. */
  readonly folder: string
}

/** Segments go by line number, and not by how reads fall, so that a retried task cuts its work in the same places. */
const SEGMENT_LINES = 1 << 20

export const segmentOf = (line: number): number => Math.floor(line / SEGMENT_LINES)

/** Holds the bad lines and the stops, as sorted parcels. */
export const REPORTS = "reports"

const padded = (index: number): string => String(index).padStart(10, "0")

/** Names the file of the outputs at a position. The names sort as the outputs do. */
export const fileOf = ([input, at]: Position): string =>
  `output-${padded(input)}-${padded(input === FINAL ? 0 : segmentOf(at as number))}`
