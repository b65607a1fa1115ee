/** `--jobs`. */
import * as Path from "node:path"
import * as v8 from "node:v8"
import * as workers from "node:worker_threads"
import * as Effect from "effect/Effect"
import { heapLimit } from "../internal/execute/heap.ts"
import type { Engine } from "../internal/run/engine.ts"
import type { Jobs } from "../internal/run/parallel/engine.ts"
import type { Host } from "./host.ts"
import type { Loaded } from "./load.ts"
import type { Flags } from "./options.ts"
import type { WorkerData } from "./worker.ts"

const MIB = 1 << 20
/** Twice the default. With every core busy, the collector's helper threads no longer come free. */
const YOUNG_MB = 96

/** No step but `next` can be made without naming it, here or in a module that is loaded apart from this code. */
export const mayEmit = ({ compiled }: Loaded): boolean =>
  compiled === undefined ||
  compiled.needsModules ||
  /\b(emit|emitAll|reject)\b|linemill\$scopeOf\(/i.test(compiled.code.replace(/^\/\/.*/gm, ""))

/**
 * Near a thread's limit V8 thrashes, and may abort the process. So it is allowed much more than the `limit` that the
 * thread keeps to between steps, and the pool gives up on a step in which memory grows by `growth`.
 */
const heapsFor = (threads: number): { growth: number; limit: number; resourceLimits: workers.ResourceLimits } => {
  const limit = heapLimit()
  const growth = limit * Math.max(1, threads / 4) + YOUNG_MB * MIB
  const allowed = Math.ceil((limit + growth) / MIB) + 1024
  // The flag outranks a thread's own limits. It is read when a heap is made, so this thread's stays as it is.
  if (/--max[-_]old[-_]space[-_]size/.test(`${process.env["NODE_OPTIONS"]} ${process.execArgv.join()}`))
    v8.setFlagsFromString(`--max-old-space-size=${allowed}`)
  return { growth, limit, resourceLimits: { maxYoungGenerationSizeMb: YOUNG_MB, maxOldGenerationSizeMb: allowed } }
}

/** The threads that the flags ask for, if any. */
export const threadsFor = (loaded: Loaded, { jobs: count = 1 }: Flags, host: Host): Effect.Effect<Engine | undefined> =>
  Effect.promise(async () => {
    if (count === 1) return undefined
    const { parallel, threadPool } = await import("../internal/run/parallel/engine.ts")
    const start: Jobs["start"] = (assignment) =>
      Effect.suspend(() => {
        const { growth, limit, resourceLimits } = heapsFor(count - 1)
        const { bundled } = host
        return threadPool(count - 1, growth, (connection) => {
          const workerData: WorkerData = {
            assignment,
            connection,
            name: loaded.pipeline.name,
            code: loaded.compiled?.code,
            bundled,
            limit
          }
          return new workers.Worker(Path.join(host.root, "dist/worker.cjs"), {
            workerData,
            transferList: [connection.port],
            resourceLimits,
            argv: process.argv.slice(2)
          })
        })
      })
    return parallel({ count, mayEmit: mayEmit(loaded), start })
  })
