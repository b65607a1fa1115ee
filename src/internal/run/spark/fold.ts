/** In place of a scan, where states combine: steps a split from `initial`, and sends only the states that it leaves. */
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import { isDiagnostic, messageOf } from "../../diagnostic/errors.ts"
import { nothing } from "../../execute/collector.ts"
import { Executor } from "../../execute/Executor.ts"
import type { Entry } from "../../execute/StateStore.ts"
import { fromNode, nodeOf } from "../../machine/tree.ts"
import { constantsIn, frontOf, keysIn, type Partial, partialOf } from "../parallel/combining.ts"
import { partitionOf } from "../parallel/keys.ts"
import { BEFORE } from "../parallel/Results.ts"
import { toStop } from "../parallel/stop.ts"
import { encode, type Frames } from "../parallel/transfer.ts"
import { type Point, tieOf } from "./order.ts"
import type { Report, Reporter } from "./pieces.ts"
import { scanReporter, sendOutline, WORK } from "./scan.ts"
import type { Split, Task } from "./spec.ts"
import { SplitReader } from "./SplitReader.ts"

/** The states are sent on, and begun again, once there are this many. */
const MOST_KEYS = 1 << 17

export interface States {
  readonly _tag: "States"
  /** An encoded `Partial`. */
  readonly frames: Frames
}

/** What went wrong for a part of the input may not for the whole, so only stepping its records can tell. */
export const giveUp = (reporter: Reporter, error: unknown): void =>
  reporter.stopIn("uncombined", [0, 0], { _tag: "Refused", message: messageOf(error) })

const divided = ({ partitions, spec }: Task, partial: Partial): Array<Partial> => {
  if (spec.shuffle === "all states") return [partial]
  const byPartition = Array.from({ length: partitions }, (): Array<Entry> => [])
  for (const entry of partial[0]!) byPartition[partitionOf(entry[0], partitions)]!.push(entry)
  return byPartition.map((entries) => [entries])
}

export const fold = (task: Task, split: Split): Effect.Effect<void, unknown, FileSystem> => {
  const { plan, send, spec } = task
  const reader = new SplitReader(task, split)
  const reporter = scanReporter(task, split)
  const executor = new Executor(fromNode(frontOf(nodeOf(plan.machine))), nothing, { skip: spec.setup.skip })
  const initial = executor.state
  // No other task has a report among these, so they need only keep their order.
  const point: Point = [0, tieOf(spec, split, 0, BEFORE)]
  const report = (own: Report): void => reporter.add(point, own)
  let sent = 0

  const flush = (): void => {
    divided(task, partialOf(executor.stages)).forEach((partial, partition) =>
      send({ _tag: "States", frames: encode(partial, constantsIn(executor.stages)) }, partition, [
        WORK,
        split.rank,
        sent++
      ])
    )
    executor.state = initial
  }

  const take = (): void => {
    for (const { badLines } of executor.run(reader.source)) {
      if (executor.outputs > 0 || badLines.some(({ diagnostic }) => diagnostic?._tag === "Rejected"))
        throw new Error("a handler emits or rejects")
      for (const badLine of badLines) report({ _tag: "BadLine", badLine: { ...badLine, input: split.input } })
      if (executor.isAtRest && keysIn(executor.stages) > MOST_KEYS) flush()
    }
  }

  const attempt = (work: () => void): void => {
    try {
      work()
    } catch (error) {
      reader.isDone = true
      if (isDiagnostic(error) && error._tag !== "Rejected") report({ _tag: "Stop", stop: toStop(error) })
      else giveUp(reporter, error)
    }
  }

  const reading = reader.each(
    () => attempt(take),
    (_, stop) => report({ _tag: "Stop", stop })
  )
  return Effect.map(reading, () => {
    // Even after a stop, since combining what came before it may fail first.
    attempt(flush)
    reporter.flush()
    sendOutline(task, { cuts: [], last: undefined, split, line: reader.line })
  })
}
