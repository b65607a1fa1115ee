/** Where a worker thread loads its own copy of the pipeline. */
import * as workers from "node:worker_threads"
import { Pipeline } from "../index.ts"
import { isPlain } from "../internal/execute/plan.ts"
import { type Assignment, serve } from "../internal/run/parallel/worker.ts"
import { loadBundled } from "./bundled.ts"
import type { Host } from "./host.ts"
import { evaluate } from "./load.ts"

export interface WorkerData {
  readonly assignment: Assignment
  readonly name: string
  /** Present for a user's own file. */
  readonly code: string | undefined
  /** Which build of the command the main thread runs. */
  readonly bundled: boolean
}

export const work = async ({ assignment, code, name }: WorkerData, host: Host): Promise<void> => {
  const pipeline = code === undefined ? await loadBundled(name) : await evaluate(code, host)
  if (!Pipeline.isPipeline(pipeline) || !isPlain(pipeline)) throw new TypeError(`${name} did not load there`)
  serve(pipeline, assignment, workers.parentPort!)
}
