/** One task on an executor, as driver.py starts it: `node task.mjs <stage> <partitions> <in> <out>`. */
import * as fs from "node:fs"
import * as Path from "node:path"
import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import type { AnyRunnable } from "../../execute/pipeline.ts"
import { frame, lastFrame, messages } from "./frames.ts"
import { runStage, type Stage } from "./stages.ts"

export const task = async (pipeline: AnyRunnable): Promise<never> => {
  // Descriptors of their own: a pipeline may log to stdout, and any look at `process.stdin` makes that non-blocking.
  const [file, stage, partitions, input, output] = process.argv.slice(1)
  const write = (bytes: Uint8Array): void => fs.writeFileSync(Number(output), bytes)
  const running = runStage(pipeline, stage as Stage, messages(Number(input)), {
    folder: Path.dirname(file!),
    partitions: Number(partitions),
    send: (...message) => write(frame(...message))
  })
  const exit = await Effect.runPromiseExit(Effect.provide(running, NodeFileSystem.layer))
  if (Exit.isSuccess(exit)) write(lastFrame)
  else fs.writeFileSync(2, `${String(Cause.squash(exit.cause))}\n`)
  process.exit(Exit.isSuccess(exit) ? 0 : 1)
}
