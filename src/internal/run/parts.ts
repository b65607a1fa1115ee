/** The parts of a run, as a job's options ask for them. */
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import type { Tagged } from "../diagnostic/types.ts"
import { LentLines, nothing } from "../execute/collector.ts"
import { Executor } from "../execute/Executor.ts"
import { type AnyPipeline, outputSyntax } from "../execute/pipeline.ts"
import { uncopied } from "../io/streams.ts"
import { TextSource } from "../read/TextSource.ts"
import type { Setup } from "./engine.ts"
import type { Feed } from "./Feed.ts"
import { pullFiles, pullStream, sequence } from "./sequence.ts"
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
  pipeline: AnyPipeline,
  options: AnyOptions,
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

export const isPaths = (input: AnyOptions["input"]): input is ReadonlyArray<string> => Array.isArray(input)

export const feedFor = (
  pipeline: AnyPipeline,
  options: AnyOptions,
  tally: Tally
): Effect.Effect<Feed, never, Scope> => {
  const { compression, input } = options
  const pull = isPaths(input)
    ? pullFiles(input, { compression, onRead: (count) => (tally.bytes += count) })
    : pullStream(uncopied(input))
  return Effect.zipWith(sourceFor(pipeline, options), pull, sequence)
}
