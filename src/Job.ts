/** A whole run from inputs to an output file: what `linemill run` does, as an Effect. */
import type { PlatformError } from "@effect/platform/Error"
import type { FileSystem } from "@effect/platform/FileSystem"
import type * as Effect from "effect/Effect"
import type { Diagnostic } from "./internal/diagnostic/types.ts"
import { checkRunOptions } from "./internal/effect/optionNames.ts"
import { run as runJob } from "./internal/run/run.ts"
import type { Options, Summary } from "./internal/run/types.ts"
import type { Params, Runnable } from "./internal/execute/pipeline.ts"
import type { Refused } from "./internal/diagnostic/Refused.ts"

export { Refused } from "./internal/diagnostic/Refused.ts"
export type { Options, Summary }

/**
 * @example
 * import sushi from "linemill/pipelines/sushi"
 * import visits from "linemill/pipelines/visits"
 *
 * Job.run(sushi, { input: ["monday.txt", "tuesday.txt.gz"], output: "seats.txt" })
 * Job.run(visits, { input: ["access.log"], output: "visits.jsonl", checkpoint: "visits.saved", follow: true })
 */
export const run = <S, A, O, R, E = never, F extends Params = Params, N extends string = string>(
  pipeline: Runnable<S, A, O, R, unknown, F, N>,
  options: Options<Diagnostic<R>, E, NoInfer<F>, NoInfer<N>>
): Effect.Effect<Summary, Diagnostic<R> | PlatformError | Refused | E, FileSystem> =>
  runJob(pipeline, checkRunOptions("Job.run", options))
