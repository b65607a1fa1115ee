/** `--jobs`. */
import * as Path from "node:path"
import * as workers from "node:worker_threads"
import * as Effect from "effect/Effect"
import { Job, type Pipeline } from "../index.ts"
import type { AnyPipeline } from "../internal/execute/pipeline.ts"
import { isPlain } from "../internal/execute/plan.ts"
import type { Engine } from "../internal/run/engine.ts"
import { keyedOf, nodeOf } from "../internal/machine/tree.ts"
import { threads } from "../internal/run/parallel/threads.ts"
import type { Host } from "./host.ts"
import type { Loaded } from "./load.ts"
import type { Flags } from "./options.ts"
import type { WorkerData } from "./worker.ts"

/** Twice the default. With every core busy, the collector's helper threads no longer come free. */
const resourceLimits = { maxYoungGenerationSizeMb: 96 }

export const requireKeyed = (pipeline: Pipeline.Any, use: string): Effect.Effect<AnyPipeline, Job.Refused> => {
  const { name } = pipeline
  if (!isPlain(pipeline))
    return new Job.Refused({
      message: `${use} cannot run ${name}, which has named inputs, an order, parameters or tables`
    })
  return keyedOf(nodeOf(pipeline.machine))
    ? Effect.succeed(pipeline)
    : new Job.Refused({
        message: `${use} needs a keyed pipeline, and ${name} is not: its lines all share one state. Only a machine from Machine.keyed can be split`
      })
}

/** The threads that the flags ask for, if any. */
export const threadsFor = (
  { compiled, pipeline }: Loaded,
  { checkpoint, follow, jobs = 1 }: Flags,
  host: Host
): Effect.Effect<Engine | undefined, Job.Refused> => {
  if (jobs === 1) return Effect.succeed(undefined)
  // Threads hold parts of the state and run ahead of the output, so they stand at no one place to save or wait at.
  if (checkpoint !== undefined || follow)
    return new Job.Refused({ message: `--jobs cannot be used with ${follow ? "--follow" : "--checkpoint"}` })
  return Effect.map(requireKeyed(pipeline, "--jobs"), (plain) =>
    threads(plain, jobs, (assignment) => {
      const workerData: WorkerData = { assignment, name: pipeline.name, code: compiled?.code, bundled: host.bundled }
      return new workers.Worker(Path.join(host.root, "dist/worker.cjs"), {
        workerData,
        resourceLimits,
        argv: process.argv.slice(2)
      })
    })
  )
}
