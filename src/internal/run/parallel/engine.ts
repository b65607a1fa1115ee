/** Chooses how several jobs divide a run, and puts the parts together. */
import * as fs from "node:fs"
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import { Refused } from "../../diagnostic/Refused.ts"
import { Lines } from "../../execute/collector.ts"
import { outputSyntax } from "../../execute/pipeline.ts"
import { isCompressed } from "../../io/compression.ts"
import { fileId, isStdin } from "../../io/paths.ts"
import { leavesOf, nodeOf } from "../../machine/tree.ts"
import { Unsaveable } from "../checkpoint/flatten.ts"
import { holderOf } from "../checkpoint/state.ts"
import type { Engine } from "../engine.ts"
import type { Job } from "../job.ts"
import { executorFor, setupOf } from "../parts.ts"
import { isPath } from "../sequence.ts"
import { budgetFor } from "../spill/budgetFor.ts"
import { areInFront, canBeCut, combines } from "./combining.ts"
import { KeyedPump } from "./KeyedPump.ts"
import { Partitioner } from "./keys.ts"
import { partitionedState } from "./partitionedState.ts"
import { localPeer, type Pool } from "./pool.ts"
import { type PlainFile, RangePump, SIZES, type Sizes } from "./RangePump.ts"
import { partitionedLeaf, Router } from "./Router.ts"
import { type Assignment, partitionServer } from "./serve.ts"
import { encode, entryCodec } from "./transfer.ts"

export { threadPool } from "./pool.ts"

export interface Jobs {
  /** This thread is one of them. */
  readonly count: number
  /** Starts `count - 1` threads, each of which answers with `serverFor`. */
  readonly start: (assignment: Assignment) => Effect.Effect<Pool, never, Scope>
  /** Whether the pipeline's own code has any way to emit or reject. */
  readonly mayEmit: boolean
  readonly sizes?: Sizes
}

/** The files of a job, if they are all plain files of one format that can be cut. */
const plainFiles = ({ inputs, options, plan }: Job): Array<PlainFile> | undefined => {
  if (inputs.length > 1 || plan.order || !canBeCut(plan.inputs[0]!.document)) return undefined
  const files: Array<PlainFile> = []
  for (const path of inputs[0]!.files) {
    if (!isPath(path) || isStdin(path) || isCompressed(path, options.compression)) return undefined
    const info = fs.statSync(path, { bigint: true, throwIfNoEntry: false })
    if (!info?.isFile()) return undefined
    files.push({ path, id: fileId(info), size: Number(info.size) })
  }
  return files
}

const assignmentOf = (
  { options, tables }: Job,
  jobs: number,
  division: Assignment["division"]
): Effect.Effect<Assignment, Refused> =>
  Effect.try({
    try: () => {
      const { memory, params, stateDir } = options
      return { division, setup: setupOf(options), jobs, memory: { memory, stateDir }, params, tables: encode(tables) }
    },
    catch: (error) => {
      if (!(error instanceof Unsaveable)) throw error
      return new Refused({
        message: `--jobs needs tables of plain data, and a value ${/ is .*/.exec(error.message)![0].trim()}`
      })
    }
  })

export const parallel =
  ({ count, mayEmit, sizes = SIZES, start }: Jobs): Engine =>
  (job, { mayCut, withHeader }) =>
    Effect.gen(function* () {
      const { options, plan, tally } = job
      const node = nodeOf(plan.machine)
      const leaf = partitionedLeaf(node)
      if (leaf === undefined && !combines(node, () => true)) {
        const why = leavesOf(node).some(({ key }) => key !== undefined)
          ? "its stages can take back each other's steps"
          : "its lines all share one state"
        return yield* new Refused({
          message: `--jobs needs a keyed pipeline, and ${plan.name} is not: ${why}. Only a single machine from Machine.keyed, or one with \`combine\`, can be split`
        })
      }

      const files = mayCut && combines(node, (own) => own.isQuiet === true || !mayEmit) ? plainFiles(job) : undefined
      // Adding a record to some aggregates costs less than sending it to another thread.
      if (files || leaf === undefined || leaf.isQuiet) {
        const isWorthIt = files && files.reduce((sum, { size }) => sum + size, 0) > sizes.least * 16
        const pool = isWorthIt ? yield* Effect.flatMap(assignmentOf(job, count, "ranges"), start) : undefined
        const executor = executorFor(plan, options, tally, withHeader)
        const isInFront = areInFront(node)
        const front = executor.stages.filter((_, at) => isInFront[at])
        return {
          executor: pool ? new RangePump({ executor, front, pool, files: files!, sizes, tally }) : executor,
          state: holderOf(plan.machine, executor)
        }
      }

      const assignment = yield* assignmentOf(job, count, "keys")
      const { setup } = assignment
      const threads = yield* start(assignment)
      const budget = yield* budgetFor(plan, options, count)
      const own = localPeer(yield* Effect.promise(() => partitionServer(plan, setup, budget)))
      const pool = { ...threads, peers: [own, ...threads.peers] }
      const partitioner = new Partitioner(count)
      const { partitionOf } = partitioner
      const router = new Router(node, partitionOf)
      const header = setup.prints ? new Lines(outputSyntax(plan.output), withHeader).take() : undefined
      const codec = yield* Effect.promise(() => entryCodec(plan, router.isTimed))
      return {
        executor: new KeyedPump(pool, router, partitioner, setup, tally, header),
        state: partitionedState(pool, router, partitionOf, codec)
      }
    })
