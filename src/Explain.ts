/**
 * Why a run gave what it gave: what `linemill trace`, `diff` and `shrink` do. Each watches an ordinary run.
 * Their code is loaded on first use, which keeps it out of the command's start-up.
 */
import type { PlatformError } from "@effect/platform/Error"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { Refused } from "./internal/diagnostic/Refused.ts"
import type { Diagnostic } from "./internal/diagnostic/types.ts"
import { checkRunOptions } from "./internal/effect/optionNames.ts"
import type { AnyRunnable, Params, Runnable } from "./internal/execute/pipeline.ts"
import type * as Types from "./internal/run/explain/types.ts"

export type {
  Change,
  Difference,
  DiffOptions,
  Result,
  Shrunk,
  ShrunkFile,
  Step,
  TraceOptions
} from "./internal/run/explain/types.ts"

export type ShrinkOptions = Types.ShrinkOptions<AnyRunnable>

/**
 * The steps of a run, or those that the options choose. It fails where the run would, after the step that did.
 *
 * @example
 * import book from "linemill/pipelines/order-book"
 *
 * Explain.trace(book, { input: ["orders.csv"], key: "ACME", lines: { from: 100, to: 200 } })
 */
export const trace = <S, A, O, R, E = never, F extends Params = Params, N extends string = string>(
  pipeline: Runnable<S, A, O, R, unknown, F, N>,
  options: Types.TraceOptions<Diagnostic<R>, E, NoInfer<F>, NoInfer<N>>
): Stream.Stream<Types.Step, Diagnostic<R> | PlatformError | Refused | E, FileSystem> =>
  Stream.unwrap(
    Effect.promise(async () =>
      (await import("./internal/run/explain/trace.ts")).trace(pipeline, checkRunOptions("Explain.trace", options))
    )
  )

/**
 * The lines for which two versions print or reject differently, and then the final outputs that differ.
 *
 * @example
 * import latency from "linemill/pipelines/latency"
 *
 * Explain.diff(latency, latency, { input: ["app.log"], newParams: { seconds: 30 } })
 */
export const diff = (
  old: AnyRunnable,
  current: AnyRunnable,
  options: Types.DiffOptions
): Stream.Stream<Types.Difference, Diagnostic | PlatformError | Refused, FileSystem> =>
  Stream.unwrap(
    Effect.promise(async () =>
      (await import("./internal/run/explain/diff.ts")).diff(old, current, checkRunOptions("Explain.diff", options))
    )
  )

/**
 * A small input that has the same bad line or throw, or with `against` a difference. No single line of it can be removed.
 * An input that does not fail is refused.
 *
 * @example
 * import sushi from "linemill/pipelines/sushi"
 *
 * Explain.shrink(sushi, { input: ["monday.txt"] })
 */
export const shrink = (
  pipeline: AnyRunnable,
  options: ShrinkOptions
): Effect.Effect<Types.Shrunk, PlatformError | Refused, FileSystem> =>
  Effect.flatMap(
    Effect.promise(() => import("./internal/run/explain/shrink.ts")),
    (own) => own.shrink(pipeline, checkRunOptions("Explain.shrink", options))
  )
