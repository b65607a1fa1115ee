/** The parts of a run, as a job's options ask for them. */
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import type { Tagged } from "../diagnostic/types.ts"
import { LentLines, nothing } from "../execute/collector.ts"
import { Executor } from "../execute/Executor.ts"
import { outputSyntax } from "../execute/pipeline.ts"
import type { Plan } from "../execute/plan.ts"
import type { Setup } from "./engine.ts"
import type { Feed } from "./Feed.ts"
import { feedOf } from "./feeds.ts"
import type { Job } from "./job.ts"
import { add, type Tally } from "./Tally.ts"
import type { AnyOptions } from "./types.ts"

export const setupOf = ({ countActions, encoding, maxLineBytes, onBadLines, output, rejects }: AnyOptions): Setup => ({
  encoding,
  maxLineBytes,
  skip: onBadLines !== undefined,
  keepRejects: rejects !== undefined,
  countActions: countActions === true,
  prints: output !== undefined
})

export const executorFor = (
  pipeline: Pick<Plan, "machine" | "output">,
  options: AnyOptions,
  tally: Tally,
  withHeader = true
): Executor<Uint8Array> => {
  const { countActions, prints, skip } = setupOf(options)
  const onAction = countActions ? ({ _tag }: Tagged) => add(tally.actions, _tag) : undefined
  const collector = prints ? new LentLines(outputSyntax(pipeline.output), withHeader) : nothing
  return new Executor(pipeline.machine, collector, { budget: options.budget, onAction, skip })
}

export const feedFor = ({ inputs, options, plan, tally }: Job): Effect.Effect<Feed, never, Scope> =>
  feedOf(
    plan,
    inputs.map(({ files }) => files),
    { ...setupOf(options), compression: options.compression, onRead: (input, count) => tally.addBytes(input, count) }
  )
