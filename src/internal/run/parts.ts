/** The parts of a run, as a job's options ask for them. */
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import type { Tagged } from "../diagnostic/types.ts"
import { LentLines, nothing } from "../execute/collector.ts"
import { Executor } from "../execute/Executor.ts"
import { type AnyPipeline, outputSyntax } from "../execute/pipeline.ts"
import { TextSource } from "../read/TextSource.ts"
import type { Setup } from "./engine.ts"
import type { Feed } from "./Feed.ts"
import { feedOf } from "./feeds.ts"
import type { Job } from "./job.ts"
import { add, type Tally } from "./Tally.ts"
import type { AnyOptions, GivenOptions } from "./types.ts"

export const setupOf = ({
  countActions,
  encoding,
  maxLineBytes,
  onBadLines,
  output,
  rejects
}: GivenOptions): Setup => ({
  encoding,
  maxLineBytes,
  skip: onBadLines !== undefined,
  keepRejects: rejects !== undefined,
  countActions: countActions === true,
  prints: output !== undefined
})

export const executorFor = (
  pipeline: Pick<AnyPipeline, "machine" | "output">,
  options: GivenOptions,
  tally: Tally,
  withHeader = true
): Executor<Uint8Array> => {
  const { countActions, prints, skip } = setupOf(options)
  const onAction = countActions ? ({ _tag }: Tagged) => add(tally.actions, _tag) : undefined
  const collector = prints ? new LentLines(outputSyntax(pipeline.output), withHeader) : nothing
  return new Executor(pipeline.machine, collector, { onAction, skip })
}

export const sourceFor = (pipeline: AnyPipeline, options: AnyOptions): Effect.Effect<TextSource, never, Scope> =>
  Effect.acquireRelease(
    Effect.sync(() => new TextSource(pipeline.input.document, setupOf(options))),
    (source) => Effect.sync(() => source.release())
  )

export const feedFor = ({ inputs, options, plan, tally }: Job): Effect.Effect<Feed, never, Scope> =>
  feedOf(
    plan,
    inputs.map(({ files }) => files),
    { ...setupOf(options), compression: options.compression, onRead: (input, count) => tally.addBytes(input, count) }
  )
