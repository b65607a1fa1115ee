/** The main thread's part of `--jobs`: it hands every chunk to each worker, and merges what they send back. */
import type { Worker } from "node:worker_threads"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Stream from "effect/Stream"
import { Lines } from "../../execute/collector.ts"
import type { Batch } from "../../execute/Executor.ts"
import { Start } from "../../read/Start.ts"
import type { Engine } from "../engine.ts"
import { type AnyPipeline, outputSyntax } from "../../execute/pipeline.ts"
import { Crew } from "./Crew.ts"
import { Merger } from "./Merger.ts"
import { END } from "./parcel.ts"
import type { Assignment } from "./worker.ts"

/** `spawn` starts a thread that loads the same pipeline and calls `serve`. */
export const threads =
  (pipeline: AnyPipeline, count: number, spawn: (assignment: Assignment) => Worker): Engine =>
  (bytes, setup, tally) =>
    Stream.unwrapScoped(
      Effect.gen(function* () {
        const merger = new Merger(tally, setup.prints ? new Lines(outputSyntax(pipeline.output)).take() : undefined)
        const crew = new Crew(merger)
        for (let index = 0; index < count; index++) {
          yield* Effect.acquireRelease(
            Effect.sync(() => crew.hire((credit) => spawn({ index, count, setup, credit }))),
            (worker) => Effect.promise(() => worker.terminate())
          )
        }

        yield* Stream.runForEach(bytes, (chunk) => crew.send(chunk instanceof Start ? chunk.source : chunk)).pipe(
          Effect.zipRight(crew.send(null)),
          // A failed read ends the run only after the lines before it.
          Effect.catchAllCause((cause) =>
            Effect.map(
              crew.until(() => crew.isIdle),
              () => crew.fail(Cause.squash(cause))
            )
          ),
          Effect.forkScoped
        )

        let ended = false
        const hasNews = (): boolean => ended || (merger.stop ?? crew.horizon ?? crew.failure) !== undefined
        const next = (): Effect.Effect<Batch<Uint8Array>, Option.Option<unknown>> => {
          const { failure, horizon } = crew
          if (ended) return Effect.fail(Option.none())
          if (merger.stop || horizon === undefined) return Effect.fail(Option.some(merger.stop ?? failure!.error))
          crew.horizon = undefined
          ended = horizon[0] === END[0]
          return Effect.succeed(merger.upTo(horizon))
        }
        return Stream.repeatEffectOption(Effect.flatMap(crew.until(hasNews), next))
      })
    )
