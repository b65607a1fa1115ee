/** Chooses how Spark divides a job, and has it submitted. */
import * as Path from "node:path"
import * as Effect from "effect/Effect"
import { Refused } from "../../diagnostic/Refused.ts"
import type { Plan } from "../../execute/plan.ts"
import { isCompressed } from "../../io/compression.ts"
import { statOrNothing } from "../../io/paths.ts"
import { nodeOf } from "../../machine/tree.ts"
import { Unsaveable } from "../checkpoint/flatten.ts"
import type { Engine } from "../engine.ts"
import type { Job } from "../job.ts"
import { canBeCut, combines } from "../parallel/combining.ts"
import { partitionedLeaf } from "../parallel/Router.ts"
import { encode, type Frames } from "../parallel/transfer.ts"
import { setupOf } from "../parts.ts"
import { isPath } from "../sequence.ts"
import { store } from "./folder.ts"
import { piecesIn, reports } from "./reports.ts"
import { fileIn, type Shuffle, type Spec } from "./spec.ts"
import { type Range, rangesOf } from "./split.ts"

/** A plain file that is larger is cut. */
const SPLIT_BYTES = 64 << 20
/** Unless Spark is told a number of partitions, there is at least one for this much input. */
const PARTITION_BYTES = 256 << 20

export interface Cluster {
  /** The work folder. */
  readonly folder: string
  /** Whether the pipeline's own code has any way to emit or reject. */
  readonly mayEmit: boolean
  /** Runs the stages as driver.py does. */
  readonly submit: (first: "survey" | "scan", leastPartitions: number) => Effect.Effect<void, unknown>
  readonly splitBytes?: number
  readonly partRecords?: number
}

const refuse = (message: string): Refused => new Refused({ message })

/** The ways to run a plan, the cheapest first. */
const shufflesFor = ({ machine, name, order }: Plan, mayEmit: boolean): Effect.Effect<Array<Shuffle>, Refused> => {
  const node = nodeOf(machine)
  const leaf = partitionedLeaf(node)
  // Under `order` the records of two splits take turns, so neither's state is the earlier.
  const isCombined = order === undefined && combines(node, (own) => own.isQuiet === true || !mayEmit)
  if (leaf?.timing && order === undefined) {
    return refuse(
      `spark cannot run ${name}, whose machine has a clock but whose pipeline has no order: the clock then depends on every earlier line. Give the pipeline an order by the same time, or use linemill run --jobs N`
    )
  }
  if (leaf) return Effect.succeed(isCombined ? ["keyed states", "records"] : ["records"])
  if (isCombined) return Effect.succeed(["all states"])
  return refuse(
    `spark needs a keyed pipeline, and ${name} is not: its lines all share one state. Only one machine from Machine.keyed can be split; or, without an order, one with combine whose handlers never emit or reject`
  )
}

const tablesOf = ({ tables }: Job): Effect.Effect<Frames, Refused> =>
  Effect.try({
    try: () => encode(tables),
    catch: (error) => {
      if (!(error instanceof Unsaveable)) throw error
      return new Refused({
        message: `spark needs tables of plain data, and a value${/ is .*/.exec(error.message)![0]}`
      })
    }
  })

const allRanges = ({ inputs, options, plan }: Job, splitBytes: number): Array<Range> =>
  inputs
    .flatMap(({ files }, input) =>
      files.filter(isPath).flatMap((name) => {
        const isCut = canBeCut(plan.inputs[input]!.document) && !isCompressed(name, options.compression)
        const size = isCut ? Number(statOrNothing(name)?.size ?? 0) : 0
        return rangesOf({ input, name, path: Path.resolve(name) }, size, splitBytes)
      })
    )
    .map((range, rank) => ({ ...range, rank }))

export const onSpark =
  ({ folder, mayEmit, partRecords = 1 << 20, splitBytes = SPLIT_BYTES, submit }: Cluster): Engine =>
  (job) =>
    Effect.gen(function* () {
      const { options, plan, tally } = job
      const shuffles = yield* shufflesFor(plan, mayEmit)
      const ranges = allRanges(job, splitBytes)
      const common = {
        setup: setupOf(options),
        compression: options.compression,
        memory: { memory: options.memory, stateDir: options.stateDir && Path.resolve(options.stateDir) },
        params: plan.params,
        tables: yield* tablesOf(job),
        partRecords,
        ranks: ranges.length
      }
      yield* store(fileIn(folder, "tasks"), ranges)

      let obstacle: string | undefined
      for (const shuffle of shuffles) {
        const spec: Spec = { ...common, shuffle }
        yield* store(fileIn(folder, "spec"), [spec])
        const first = ranges.some(({ start }) => start > 0) ? "survey" : "scan"
        yield* submit(first, Math.ceil((tally.totalBytes ?? 0) / PARTITION_BYTES))
        const [failure] = yield* piecesIn(folder, "uncombined")
        const report = failure?.reports[0]
        if (report?._tag !== "Refused") return yield* reports({ folder, plan, spec })
        obstacle = report.message
      }
      return yield* refuse(
        `spark cannot combine the states of ${plan.name}, which is not keyed as a whole: ${obstacle}`
      )
    })
