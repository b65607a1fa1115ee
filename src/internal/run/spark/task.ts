/** One task on an executor, as driver.py starts it: `node task.mjs <stage> <index> <partitions> <descriptor>`. */
import * as fs from "node:fs"
import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import { partitionOf } from "../parallel/keys.ts"
import type { Parcel } from "./parcel.ts"
import type { AnyPipeline } from "../../execute/pipeline.ts"
import type { NaturalKey } from "../../collections/natural.ts"
import { frame, lastFrame, messages } from "./frames.ts"
import { merge } from "./merge.ts"
import { type Piece, piecesOf } from "./pieces.ts"
import type { Plan } from "./plan.ts"
import { type Run, scan } from "./scan.ts"
import { step } from "./step.ts"

export const task = async (pipeline: AnyPipeline, plan: Plan): Promise<never> => {
  const [stage, ...numbers] = process.argv.slice(2)
  const [index, count, descriptor] = numbers.map(Number) as [number, number, number]
  // Not stdout, which a pipeline may log to.
  const write = (bytes: Uint8Array): void => fs.writeFileSync(descriptor, bytes)
  let sent = 0
  const sendPiece = (piece: Piece, partition = partitionOf(piece.file, count)): void =>
    write(frame(piece, partition, [piece.file, piece.from as NaturalKey, sent++]))

  /** What the scans found wrong goes straight on to the merge. */
  function* runsAmong(incoming: Iterable<Run | Piece>): Generator<Run> {
    for (const message of incoming) {
      if ("file" in message) sendPiece(message)
      else yield message
    }
  }

  const stages: Record<string, () => Effect.Effect<void, unknown, FileSystem>> = {
    scan: () =>
      scan(pipeline, plan, index, count, {
        // Pieces sort first, so that a partition that stops has passed them all on.
        run: (run, partition) => write(frame(run, partition, ["runs", [run.input, run.place.line]])),
        parcel: (parcel: Parcel) => Array.from(piecesOf(parcel), (piece) => sendPiece(piece, index % count))
      }),
    step: () =>
      Effect.sync(() => {
        for (const parcel of step(pipeline, plan, runsAmong(messages(0))))
          for (const piece of piecesOf(parcel)) sendPiece(piece)
      }),
    merge: () => Effect.map(merge(plan, messages(0)), (files) => write(frame(files)))
  }

  const exit = await Effect.runPromiseExit(Effect.provide(Effect.suspend(stages[stage!]!), NodeFileSystem.layer))
  if (Exit.isSuccess(exit)) write(lastFrame)
  else fs.writeFileSync(2, `${String(Cause.squash(exit.cause))}\n`)
  process.exit(Exit.isSuccess(exit) ? 0 : 1)
}
