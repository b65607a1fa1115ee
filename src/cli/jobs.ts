/** `--jobs`. */
import * as Path from "node:path"
import * as workers from "node:worker_threads"
import * as Effect from "effect/Effect"
import type { Engine } from "../internal/run/engine.ts"
import type { Compiled } from "./compile.ts"
import type { Host } from "./host.ts"
import type { Loaded } from "./load.ts"
import type { Flags } from "./options.ts"
import type { WorkerData } from "./worker.ts"

/** Twice the default. With every core busy, the collector's helper threads no longer come free. */
const resourceLimits = { maxYoungGenerationSizeMb: 96 }

/** No step but `next` can be made without naming it, here or in a module that is loaded apart from this code. */
export const mayEmit = ({ code, needsModules }: Compiled): boolean =>
  needsModules || /\b(emit|emitAll|reject)\b|linemill\$scopeOf\(/i.test(code.replace(/^\/\/.*/gm, ""))

/** The threads that the flags ask for, if any. */
export const threadsFor = (
  { compiled, pipeline }: Loaded,
  { jobs: count = 1 }: Flags,
  host: Host
): Effect.Effect<Engine | undefined> =>
  Effect.promise(async () => {
    if (count === 1) return undefined
    const { parallel, threadPool } = await import("../internal/run/parallel/engine.ts")
    return parallel({
      count,
      mayEmit: compiled === undefined || mayEmit(compiled),
      start: (assignment) =>
        threadPool(count - 1, (connection) => {
          const { bundled } = host
          const workerData: WorkerData = { assignment, connection, name: pipeline.name, code: compiled?.code, bundled }
          return new workers.Worker(Path.join(host.root, "dist/worker.cjs"), {
            workerData,
            transferList: [connection.port],
            resourceLimits,
            argv: process.argv.slice(2)
          })
        })
    })
  })
