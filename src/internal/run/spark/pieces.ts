/** Outputs and reports on their way to the merge, which gathers them into files. */
import type { NaturalKey } from "../../collections/natural.ts"
import { BATCH_BYTES } from "../../execute/collector.ts"
import type { BadLine } from "../../read/RecordSource.ts"
import { partitionOf } from "../parallel/keys.ts"
import type { Stop } from "../parallel/stop.ts"
import { type Point, pointAt, type Points } from "./order.ts"
import type { Split, Task } from "./spec.ts"

export type Report =
  | { readonly _tag: "BadLine"; readonly badLine: BadLine }
  | { readonly _tag: "Formulas"; readonly count: number }
  | { readonly _tag: "Stop"; readonly stop: Stop }
  | { readonly _tag: "Refused"; readonly message: string }

/** Reports that are shown as they are; throws at deadlines, which lack their line; and why states would not combine. */
export type ReportFile = "reports" | "firings" | "uncombined"

export interface Reports extends Points {
  readonly _tag: "Reports"
  readonly file: ReportFile
  readonly reports: ReadonlyArray<Report>
  /** With a firing: all the splits, among which its line is sought. */
  readonly splits?: ReadonlyArray<Split>
}

export interface Outputs extends Points {
  readonly _tag: "Outputs"
  readonly file: string
  /** The printed outputs, and the index after each. */
  readonly bytes: Uint8Array
  readonly ends: ArrayLike<number>
}

export type Piece = Outputs | Reports

/** These names sort as the outputs do. */
export const outputFile = (segment: number): string => `output-${String(segment).padStart(10, "0")}`

export const isOutput = (file: string): boolean => file.startsWith("output-")

/** Sends a task's pieces to the merge. Those that start at the same point keep their order. */
export const toMerge = ({ partitions, send }: Task): ((piece: Piece) => void) => {
  let sent = 0
  return (piece) => {
    const [time, tie, key] = pointAt(piece, 0)
    send(piece, partitionOf(piece.file, partitions), [piece.file, time, tie, key, sent++])
  }
}

export const MOST_REPORTS = 512

/** Gathers reports, which come in order, into pieces. */
export class Reporter {
  /** It has had a report that ends the run. */
  isStopped = false
  private readonly skip: boolean
  private readonly send: (piece: Reports) => void
  private held: Array<readonly [Point, Report]> = []
  private rejectBytes = 0

  constructor(skip: boolean, send: (piece: Reports) => void) {
    this.skip = skip
    this.send = send
  }

  add(point: Point, report: Report): void {
    this.held.push([point, report])
    this.isStopped ||= isStop(report, this.skip)
    if (report._tag === "BadLine") this.rejectBytes += report.badLine.bytes.length
    if (this.held.length >= MOST_REPORTS || this.rejectBytes >= BATCH_BYTES) this.flush()
  }

  /** Ends with a report that the command must look into. */
  stopIn(file: ReportFile, point: Point, report: Report): void {
    this.flush()
    this.held.push([point, report])
    this.isStopped = true
    this.flush(file)
  }

  flush(file: ReportFile = "reports"): void {
    const { held } = this
    if (held.length === 0) return
    this.held = []
    this.rejectBytes = 0
    this.send({
      _tag: "Reports",
      file,
      times: held.map(([point]) => point[0]),
      ties: held.map(([point]) => point[1]),
      keys: held.map(([point]): NaturalKey => point[2]),
      reports: held.map(([, report]) => report)
    })
  }
}

export const isStop = (report: Report, skip: boolean): boolean =>
  report._tag === "BadLine"
    ? report.badLine.diagnostic !== undefined && (report.badLine.isFatal || !skip)
    : report._tag !== "Formulas"
