import type { Tagged } from "../diagnostic/types.ts"
import { LentLines, nothing } from "../execute/collector.ts"
import { Driver } from "../execute/Driver.ts"
import { type AnyPipeline, outputSyntax } from "../execute/pipeline.ts"
import type { Setup } from "./engine.ts"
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

export const driverFor = (
  pipeline: AnyPipeline,
  options: AnyOptions,
  tally: Tally,
  withHeader = true
): Driver<Uint8Array> => {
  const setup = setupOf(options)
  const onAction = setup.countActions ? ({ _tag }: Tagged) => add(tally.actions, _tag) : undefined
  const collector = setup.prints ? new LentLines(outputSyntax(pipeline.output), withHeader) : nothing
  return new Driver(pipeline.input.document, pipeline.machine, collector, { ...setup, onAction })
}
