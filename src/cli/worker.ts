/** Where a worker thread loads its own copy of the pipeline. */
import { Pipeline } from "../index.ts"
import { setHeapLimit } from "../internal/execute/heap.ts"
import type { Connection } from "../internal/run/parallel/pool.ts"
import type { Assignment } from "../internal/run/parallel/serve.ts"
import { loadBundled } from "./bundled.ts"
import type { Host } from "./host.ts"
import { evaluate } from "./load.ts"

export interface WorkerData {
  readonly assignment: Assignment
  readonly connection: Connection
  readonly name: string
  /** Present for a user's own file. */
  readonly code: string | undefined
  /** Which build of the command the main thread runs. */
  readonly bundled: boolean
  /** Of its heap, in bytes. */
  readonly limit: number
}

export const work = async ({ assignment, code, connection, limit, name }: WorkerData, host: Host): Promise<void> => {
  setHeapLimit(limit)
  const pipeline = code === undefined ? await loadBundled(name) : await evaluate(code, host)
  if (!Pipeline.isPipeline(pipeline)) throw new TypeError(`${name} did not load there`)
  const { serve } = await import("../internal/run/parallel/serve.ts")
  await serve(pipeline, assignment, connection)
}
