/** Turns a partition's results into pieces: it gives each item its point, and each output its file. */
import type { NaturalKey } from "../../collections/natural.ts"
import { FINAL, isFiring, ordinalAt, type Results } from "../parallel/Results.ts"
import { comparePoints, FIRST, justAfter, type Point, pointAt, type Points } from "./order.ts"
import { outputFile, type Piece, Reporter, toMerge } from "./pieces.ts"
import type { Outline } from "./scan.ts"
import type { Split, Task } from "./spec.ts"

export class Placer {
  readonly send: (piece: Piece) => void
  readonly reporter: Reporter
  /** The last record of all, and the outline of the last split. */
  last: Point | undefined = undefined
  end!: Outline
  /** The partition has been sent some records or states. */
  hasWork = false
  private readonly splits: Array<Split> = []
  private readonly cuts: Array<Point> = []
  private areCutsSorted = false
  /** How many cuts the outputs have passed. */
  private segment = 0

  constructor(task: Task) {
    this.send = toMerge(task)
    this.reporter = new Reporter(task.spec.setup.skip, (piece) =>
      this.send(piece.file === "firings" ? { ...piece, splits: this.splits } : piece)
    )
  }

  /** Outlines come in the order of their splits, before anything is placed. */
  learn(outline: Outline): void {
    const { cuts, last } = outline
    for (const cut of cuts) this.cuts.push(cut)
    if (last && (this.last === undefined || comparePoints(last, this.last) > 0)) this.last = last
    this.splits.push(outline.split)
    this.end = outline
  }

  /** The results are those of the records at `points`, which follow that at `before`; or else the final ones. */
  place(all: Iterable<Results>, points?: Points, before?: Point): void {
    if (!this.areCutsSorted) this.cuts.sort(comparePoints)
    this.areCutsSorted = true
    for (const results of all) {
      const pointOf = (item: number): Point => {
        const position = results.positions[item]!
        const [deadline, key] = [results.deadlines[item]!, results.keys[item] as NaturalKey]
        if (position === FINAL) return [Infinity, deadline, key]
        // A stop may come after the last record.
        const row = Math.min(ordinalAt(position), points!.times.length - 1)
        if (!isFiring(position)) return pointAt(points!, row)
        // Other partitions' records move the clock too. A deadline that had passed when it was set fires at the very
        // next of them all, and any other before the first that is not earlier than it.
        const previous = row > 0 ? pointAt(points!, row - 1) : before!
        return deadline > previous[0] ? [deadline, FIRST, key] : justAfter(previous)
      }
      this.sendOutputs(results, pointOf)
      for (const { item, ...report } of results.notes) {
        const threw = report._tag === "Stop" && report.stop._tag === "Threw"
        if (threw && isFiring(results.positions[item]!)) this.reporter.stopIn("firings", pointOf(item), report)
        else this.reporter.add(pointOf(item), report)
        if (this.reporter.isStopped) return
      }
    }
  }

  private sendOutputs({ bytes, ends }: Results, pointOf: (item: number) => Point): void {
    const { cuts } = this
    for (let item = 0, start = 0; item < ends.length;) {
      const times: Array<number> = []
      const ties: Array<number> = []
      const keys: Array<NaturalKey> = []
      const own: Array<number> = []
      let point = pointOf(item)
      while (this.segment < cuts.length && comparePoints(cuts[this.segment]!, point) <= 0) this.segment++
      const cut = cuts[this.segment]
      do {
        if (point[2] !== undefined) keys[times.length] = point[2]
        times.push(point[0])
        ties.push(point[1])
        own.push(ends[item]! - start)
      } while (++item < ends.length && ((point = pointOf(item)), cut === undefined || comparePoints(point, cut) < 0))
      const printed = bytes.subarray(start, (start = ends[item - 1]!))
      if (printed.length === 0) continue
      this.send({ _tag: "Outputs", file: outputFile(this.segment), times, ties, keys, bytes: printed, ends: own })
    }
  }
}
