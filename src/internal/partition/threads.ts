/** The main thread's part of `--jobs`: it hands every chunk to each worker, and merges what they send back. */
import type { Worker } from "node:worker_threads"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Queue from "effect/Queue"
import type { Scope } from "effect/Scope"
import * as Stream from "effect/Stream"
import { StateTooLarge } from "../diagnostic/errors.ts"
import { Lines } from "../driver/collector.ts"
import { Start } from "../driver/Start.ts"
import { batchStream } from "../driver/stream.ts"
import type { Engine } from "../job/engine.ts"
import { type AnyPipeline, outputSyntax } from "../pipeline.ts"
import { compareNatural } from "../sorted/natural.ts"
import { Merger } from "./Merger.ts"
import { END, type Position, START } from "./parcel.ts"
import type { Assignment, Order, Reply } from "./worker.ts"

/** How many chunks may wait for a worker, and how many of its parcels for the others. This bounds the memory. */
const AHEAD = 12

interface Member {
  readonly worker: Worker
  /** A permit for each order that it has room for. */
  readonly room: Effect.Semaphore
  reached: Position
}

const died = (error: NodeJS.ErrnoException | number): Error => {
  if (typeof error === "object" && error.code === "ERR_WORKER_OUT_OF_MEMORY")
    return new StateTooLarge(
      "a worker thread ran out of memory. Raise the limit with NODE_OPTIONS=--max-old-space-size"
    )
  const message = `a worker thread died: ${typeof error === "number" ? `it exited with code ${error}` : String(error)}`
  // The main thread's stack would say nothing about it.
  return Object.assign(new Error(message), { stack: message })
}

const earliest = (members: ReadonlyArray<Member>): Position =>
  members.map(({ reached }) => reached).reduce((a, b) => (compareNatural(a, b) <= 0 ? a : b))

/** `spawn` starts a thread that loads the same pipeline and calls `serve`. */
export const threads =
  (pipeline: AnyPipeline, count: number, spawn: (assignment: Assignment) => Worker): Engine =>
  (bytes, setup, tally) =>
    Stream.unwrapScoped(
      Effect.gen(function* () {
        const merger = new Merger(tally, setup.prints ? new Lines(outputSyntax(pipeline.output)).take() : undefined)
        /** How far all the workers have got, each time that there is more to merge; or what has failed. */
        const news = yield* Queue.unbounded<Effect.Effect<Position, unknown>>()

        const hire = (index: number): Effect.Effect<Member, never, Scope> =>
          Effect.gen(function* () {
            const credit = new Int32Array(new SharedArrayBuffer(4)).fill(AHEAD)
            const repay = (): void => void (Atomics.add(credit, 0, 1), Atomics.notify(credit, 0))
            const worker = yield* Effect.acquireRelease(
              Effect.sync(() => spawn({ index, count, setup, credit })),
              (own) => Effect.promise(() => own.terminate())
            )
            const member: Member = { worker, room: Effect.unsafeMakeSemaphore(AHEAD), reached: START }
            const fail = (error: Error | number): unknown => news.unsafeOffer(Effect.fail(died(error)))
            worker.on("error", fail).on("messageerror", fail).on("exit", fail)
            worker.on("message", (reply: Reply) => {
              if (reply === null) return void Effect.runSync(member.room.release(1))
              merger.add(reply, repay)
              const wasLast = compareNatural(member.reached, earliest(members)) === 0
              member.reached = reply.reached
              if (wasLast) news.unsafeOffer(Effect.succeed(earliest(members)))
            })
            return member
          })
        const members: Array<Member> = []
        for (let index = 0; index < count; index++) members.push(yield* hire(index))

        const send = (order: Order): Effect.Effect<void> =>
          Effect.forEach(members, ({ room, worker }) => Effect.map(room.take(1), () => worker.postMessage(order)), {
            discard: true
          })
        const caughtUp = Effect.forEach(members, ({ room }) => room.take(AHEAD))
        yield* Stream.runForEach(bytes, (chunk) => send(chunk instanceof Start ? chunk.source : chunk)).pipe(
          Effect.zipRight(send(null)),
          // A failed read ends the run only after the lines before it.
          Effect.catchAllCause((cause) => Effect.zipRight(caughtUp, news.offer(Effect.failCause(cause)))),
          Effect.forkScoped
        )

        const horizons = Stream.repeatEffectOption(Effect.mapError(Effect.flatten(news.take), Option.some))
        return Stream.flatMap(
          Stream.takeUntil(horizons, (horizon) => horizon[0] === END[0]),
          (horizon) => batchStream(() => merger.upTo(horizon))
        )
      })
    )
