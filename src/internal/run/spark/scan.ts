/** Sends each record of a split to the partition that has its key. */
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import { nodeOf } from "../../machine/tree.ts"
import type { RecordText } from "../../read/RecordSource.ts"
import { partitionOf } from "../parallel/keys.ts"
import { type Records, RecordsWriter } from "../parallel/Records.ts"
import { BEFORE, STEP } from "../parallel/Results.ts"
import { NOWHERE, Router } from "../parallel/Router.ts"
import { type Point, pointAt, type Points, tieOf } from "./order.ts"
import { type Report, Reporter } from "./pieces.ts"
import type { Split, Task } from "./spec.ts"
import { SplitReader } from "./SplitReader.ts"

/** Records travel in runs, because Python spends more on an element than Node does on a hundred records. */
export const RUN_BYTES = 256 << 10
/** With many partitions the runs are shorter, so that together they stay within this. */
const HELD_BYTES = 32 << 20

/** Some records of one partition. The ordinal of each is its row. */
export interface Run extends Points {
  readonly _tag: "Run"
  readonly records: Records
}

/** What every partition needs to know of a split. */
export interface Outline {
  readonly _tag: "Outline"
  /** Where part files start, and the last record that reaches the machine. */
  readonly cuts: ReadonlyArray<Point>
  readonly last: Point | undefined
  readonly split: Split
  /** The line after its last. */
  readonly line: number
}

/** The order in which a partition gets its messages. Reports come early, so that one that stops has passed them on. */
const [OUTLINES, REPORTS] = [0, 1]
export const WORK = 2

/** A scan's reports reach the merge by way of one partition. */
export const scanReporter = ({ partitions, send, spec }: Task, { rank }: Split): Reporter => {
  let sent = 0
  return new Reporter(spec.setup.skip, (piece) => send(piece, rank % partitions, [REPORTS, rank, sent++]))
}

export const sendOutline = ({ partitions, send }: Task, outline: Omit<Outline, "_tag">): void => {
  for (let at = 0; at < partitions; at++) send({ _tag: "Outline", ...outline }, at, [OUTLINES, outline.split.rank])
}

export class RunWriter {
  private readonly writer: RecordsWriter
  private times: Array<number> = []
  private ties: Array<number> = []

  constructor(keepRejects: boolean | undefined) {
    this.writer = new RecordsWriter(keepRejects === true)
  }

  /** Gives how many bytes the run then has. */
  add(time: number, tie: number, input: number, text: RecordText): number {
    this.writer.add(this.times.length, input, text)
    this.times.push(time)
    this.ties.push(tie)
    return this.writer.bytes.length
  }

  take(): Run | undefined {
    if (this.times.length === 0) return undefined
    const [times, ties] = [new Float64Array(this.times), new Float64Array(this.ties)]
    this.times = []
    this.ties = []
    return { _tag: "Run", times, ties, records: this.writer.take() }
  }
}

export const scan = (task: Task, split: Split): Effect.Effect<void, unknown, FileSystem> => {
  const { partitions, plan, send, spec } = task
  const reader = new SplitReader(task, split)
  const { source } = reader
  const reporter = scanReporter(task, split)
  const router = new Router(nodeOf(plan.machine), (key) => partitionOf(key, partitions))
  const runBytes = Math.min(RUN_BYTES, HELD_BYTES / partitions)
  const writers = Array.from({ length: partitions }, () => new RunWriter(spec.setup.keepRejects))
  const cuts: Array<Point> = []
  let [ordinal, lastTime] = [0, 0]

  const flush = (partition: number): void => {
    const run = writers[partition]!.take()
    if (run) send(run, partition, [WORK, ...pointAt(run, 0)])
  }
  const report = (time: number, own: Report): void => {
    reporter.add([time, tieOf(spec, split, ordinal, BEFORE)], own)
    reader.isDone ||= reporter.isStopped
  }

  const accept = (action: unknown): boolean => {
    const partition = router.route(action)
    if (partition === NOWHERE) return true
    const { time } = reader
    // A tick of NaN is a time that its partition will refuse.
    if (router.isTimed && router.tick !== time && !Number.isNaN(router.tick)) {
      const message = `spark needs the machine's time to be that of the pipeline's order, and they differ at ${source.name}:${source.line}`
      return (report(time, { _tag: "Refused", message }), false)
    }
    const tie = tieOf(spec, split, ordinal, STEP)
    if (ordinal++ % spec.partRecords === 0) cuts.push([time, tie])
    lastTime = time
    if (writers[partition]!.add(time, tie, split.input, source.text!) >= runBytes) flush(partition)
    return true
  }

  const reading = reader.records(
    accept,
    (badLine) => report(reader.time, { _tag: "BadLine", badLine }),
    (time, stop) => report(time, { _tag: "Stop", stop })
  )
  return Effect.map(reading, () => {
    writers.forEach((_, partition) => flush(partition))
    reporter.flush()
    const last: Point | undefined = ordinal > 0 ? [lastTime, tieOf(spec, split, ordinal - 1, STEP)] : undefined
    sendOutline(task, { cuts, last, split, line: reader.line })
  })
}
