// Runs a job in this process, with stand-ins for the threads that copy every message and answer late.
import { join } from "node:path"
import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import { Cause, Effect, Exit } from "effect"
import { parallel } from "../../src/internal/run/parallel/engine.ts"
import { localPeer } from "../../src/internal/run/parallel/pool.ts"
import { serverFor } from "../../src/internal/run/parallel/serve.ts"
import { run } from "../../src/internal/run/run.ts"
import { taken } from "../partitioned.ts"

export const random = (seed: number) => {
  let state = Math.imul(seed + 1, 0x9e3779b1)
  const below = (limit: number) => {
    state = (Math.imul(state, 1664525) + 1013904223) | 0
    return Math.floor(((state >>> 8) / 2 ** 24) * limit)
  }
  return { below, pick: <A>(...choices: Array<A>) => choices[below(choices.length)]! }
}

export type Random = ReturnType<typeof random>

export const inProcess = (pipeline: any, count: number, { below }: Random, mayEmit = false) =>
  parallel({
    count,
    mayEmit,
    sizes: { least: 1 + below(40), most: 200 + below(3000) },
    start: (assignment) =>
      Effect.promise(async () => {
        const servers = Array.from({ length: count - 1 }, () => serverFor(pipeline, structuredClone(assignment)))
        const peers = (await Promise.all(servers)).map((server) => {
          const peer = localPeer(server)
          let reply: unknown
          return {
            send: (request: any) => {
              // As when a range is recalled midway.
              const early = "end" in request &&
                below(4) === 0 && { end: request.start + below(request.end - request.start) }
              peer.send(structuredClone({ ...request, ...early }))
              if ("end" in request && below(2) === 0) reply ??= peer.receive()
            },
            receive: () => {
              if (below(4) > 0) reply ??= peer.receive()
              if (reply === undefined || below(3) === 0) return undefined
              const copy = structuredClone(reply)
              reply = undefined
              return copy
            }
          }
        })
        return { peers, wait: () => {} }
      })
  })

/** All that a user can see of a run. With a checkpoint, the files are left for the next. */
export const outcome = async (pipeline: any, cwd: string, options: any, engine?: any) => {
  const reports: Array<unknown> = []
  let latest: any
  const exit = await Effect.runPromiseExit(
    run(
      pipeline,
      {
        output: join(cwd, "out"),
        countActions: true,
        onProgress: (summary: unknown) => (latest = summary),
        ...options,
        onBadLines: options.skip ? (found: any) => Effect.sync(() => reports.push(...found)) : undefined
      },
      engine
    ).pipe(Effect.provide(NodeFileSystem.layer))
  )
  const error: any = Exit.isFailure(exit) ? Cause.squash(exit.cause) : undefined
  const { actions, badLines, escapedFormulas, ignored, lines, outputs } = Exit.isSuccess(exit)
    ? exit.value
    : (latest ?? {})
  const files = options.checkpoint ? [] : ["out", "rejects", "rejects2"].map((name) => taken(join(cwd, name)))
  return {
    error: error && { ...error, message: error.message },
    counts: { actions, badLines, escapedFormulas, ignored, lines, outputs },
    reports,
    files
  }
}
