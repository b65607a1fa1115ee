/** Once Spark has finished, the command shows the bad lines in order, up to the earliest stop. */
import * as Path from "node:path"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import { PipelineThrew, toError } from "../../diagnostic/errors.ts"
import { Refused } from "../../diagnostic/Refused.ts"
import { BATCH_BYTES } from "../../execute/collector.ts"
import type { Batch, Batches } from "../../execute/Executor.ts"
import { nodeOf } from "../../machine/tree.ts"
import { ActionSource } from "../../read/ActionSource.ts"
import { NO_BYTES } from "../../text/bytes.ts"
import type { Running } from "../engine.ts"
import { FIRING } from "../parallel/Results.ts"
import { NOWHERE, Router } from "../parallel/Router.ts"
import { fromStop } from "../parallel/stop.ts"
import { stored, written } from "./folder.ts"
import { comparePoints, interleave, type Point, pointAt, tieOf } from "./order.ts"
import { isStop, MOST_REPORTS, type Report, type ReportFile, type Reports } from "./pieces.ts"
import type { Task } from "./spec.ts"
import { SplitReader } from "./SplitReader.ts"

type Finished = Pick<Task, "folder" | "plan" | "spec">

interface Ending {
  readonly point: Point
  readonly error: Error
}

export const piecesIn = (folder: string, file: ReportFile): Effect.Effect<Iterable<Reports>, unknown, Scope> =>
  Effect.flatMap(written(folder), (files) =>
    files.includes(file) ? stored<Reports>(Path.join(folder, file)) : Effect.succeed([])
  )

const errorOf = (report: Report): Error =>
  report._tag === "Stop"
    ? fromStop(report.stop)
    : report._tag === "Refused"
      ? new Refused({ message: report.message })
      : toError((report as Report & { _tag: "BadLine" }).badLine.diagnostic!)

/**
 * A firing that throws is reported at the record that moved the clock, which its partition may not have had. So the
 * splits are read again, each up to its first record after the firing.
 */
const thrownInFiring = (job: Finished): Effect.Effect<Ending | undefined, unknown, FileSystem | Scope> =>
  Effect.gen(function* () {
    const [first] = yield* piecesIn(job.folder, "firings")
    if (first === undefined) return undefined
    const [firing, { cause }] = [pointAt(first, 0), errorOf(first.reports[0]!)]
    const router = new Router(nodeOf(job.plan.machine), () => 0)
    let earliest: Ending | undefined
    for (const split of first.splits!) {
      const reader = new SplitReader(job, split)
      const { source } = reader
      let ordinal = 0
      const accept = (action: unknown): boolean => {
        if (router.route(action) === NOWHERE) return true
        const point: Point = [reader.time, tieOf(job.spec, split, ordinal++, FIRING)]
        if (comparePoints(point, firing) < 0) return true
        if (earliest === undefined || comparePoints(point, earliest.point) < 0)
          earliest = { point, error: new PipelineThrew(cause, source.name, source.line, source.excerpt()) }
        return false
      }
      yield* reader.records(accept, ignore, ignore)
    }
    return earliest ?? { point: firing, error: errorOf(first.reports[0]!) }
  })

const ignore = (): void => {}

function* batches(pieces: Iterable<Reports>, skip: boolean, ending: Ending | undefined): Batches<Uint8Array> {
  const fresh = (): Batch<Uint8Array> & { formulas: number } => ({ output: NO_BYTES, badLines: [], formulas: 0 })
  let [batch, rejectBytes] = [fresh(), 0]
  for (const [piece, from, to] of interleave(pieces)) {
    for (let at = from; at < to; at++) {
      const report = piece.reports[at]!
      const isPast = ending && comparePoints(pointAt(piece, at), ending.point) > 0
      if (isPast || isStop(report, skip)) {
        yield batch
        throw isPast ? ending.error : errorOf(report)
      }
      if (report._tag === "Formulas") batch.formulas += report.count
      if (report._tag === "BadLine") rejectBytes += (batch.badLines.push(report.badLine), report.badLine.bytes.length)
    }
    if (batch.badLines.length < MOST_REPORTS && rejectBytes < BATCH_BYTES) continue
    yield batch
    ;[batch, rejectBytes] = [fresh(), 0]
  }
  yield batch
  if (ending) throw ending.error
}

/** The reports stand in for the executor. */
export const reports = (job: Finished): Effect.Effect<Running, unknown, FileSystem | Scope> =>
  Effect.gen(function* () {
    const ending = yield* thrownInFiring(job)
    const all = batches(yield* piecesIn(job.folder, "reports"), job.spec.setup.skip, ending)
    return {
      feed: { source: new ActionSource(), refill: Effect.succeed("ended" as const) },
      executor: { run: () => all, finish: () => all, isAtRest: false, outputs: 0 }
    }
  })
