/** A format, a machine and a way to print: what the command runs, and what a script uses as a Stream transformer. */
import type * as Stream from "effect/Stream"
import type { Diagnostic } from "./internal/diagnostic/types.ts"
import * as stages from "./internal/effect/stages.ts"
import { checkDocument } from "./internal/format/document.ts"
import * as promises from "./internal/effect/promises.ts"
import type { Summary } from "./internal/run/types.ts"
import {
  type AnyPipeline,
  DEFINITION,
  type Definition,
  outputSyntax,
  type Pipeline
} from "./internal/execute/pipeline.ts"
import { nodeOf } from "./internal/machine/tree.ts"
import { checkOptions } from "./internal/text/options.ts"

export type { AnyPipeline as Any, Pipeline }
export type { Input } from "./internal/effect/promises.ts"

/** What an output format lacks, so that the compiler's error is at `output` and names the outputs that do not fit. */
type Printing<O, P> = [O] extends [P] ? unknown : { readonly output: { readonly "a line for": Exclude<O, P> } }

/** Joins a machine to the formats that it reads and prints. */
export const make = <S, A, O, R, P = unknown>(
  definition: Definition<S, A, O, R, P> & NoInfer<Printing<O, P>>
): Pipeline<S, A, O, R, P> => {
  checkOptions<object>("Pipeline.make", definition, DEFINITION)
  if (definition.input?.document === undefined) throw new TypeError("a pipeline's input must be a Format")
  nodeOf(definition.machine, "a pipeline's machine")
  checkDocument(definition.input.document)
  outputSyntax(definition.output)
  return { ...definition, _tag: "Pipeline" }
}

/** Whether a value is what `make` gives. */
export const isPipeline = (value: unknown): value is AnyPipeline =>
  typeof value === "object" && value !== null && "_tag" in value && value._tag === "Pipeline"

/**
 * From bytes to outputs.
 *
 * @example
 * import { Stream } from "effect"
 * import sushi from "linemill/pipelines/sushi"
 *
 * Source.file("day.txt").pipe(Pipeline.transform(sushi), Stream.run(Sink.stdout()))
 */
export const transform =
  <S, A, O, R, E2 = never, R2 = never>(
    pipeline: Pipeline<S, A, O, R>,
    options: stages.StageOptions<Diagnostic<R>, E2, R2> = {}
  ) =>
  <E, Env>(bytes: Stream.Stream<Uint8Array, E, Env>): Stream.Stream<O, E | E2 | Diagnostic<R>, Env | R2> =>
    stages.bytesToValues(bytes, pipeline.input.document, pipeline.machine, options)

/** From bytes to the bytes that the command would write. */
export const render =
  <S, A, O, R, E2 = never, R2 = never>(
    pipeline: Pipeline<S, A, O, R>,
    options: stages.StageOptions<Diagnostic<R>, E2, R2> = {}
  ) =>
  <E, Env>(bytes: Stream.Stream<Uint8Array, E, Env>): Stream.Stream<Uint8Array, E | E2 | Diagnostic<R>, Env | R2> =>
    stages.bytesToBytes(bytes, pipeline.input.document, pipeline.machine, outputSyntax(pipeline.output), options)

/**
 * Runs without Effect: to an array of the outputs or, given `output`, to a file in constant memory.
 *
 * @example
 * import sushi from "linemill/pipelines/sushi"
 *
 * const seats = await Pipeline.run(sushi, { path: "day.txt" })
 */
export function run<S, A, O, R>(
  pipeline: Pipeline<S, A, O, R>,
  input: promises.Input,
  options: promises.FileOptions<Diagnostic<R>>
): Promise<Summary>
export function run<S, A, O, R>(
  pipeline: Pipeline<S, A, O, R>,
  input: promises.Input,
  options?: promises.ScriptOptions<Diagnostic<R>>
): Promise<Array<O>>
export function run(
  pipeline: AnyPipeline,
  input: promises.Input,
  options: promises.ScriptOptions<never> | promises.FileOptions<never> = {}
): Promise<unknown> {
  return "output" in options ? promises.toFile(pipeline, input, options) : promises.toArray(pipeline, input, options)
}

/** The outputs, for `for await`. Input is read only as fast as they are taken, and closed if the loop is left. */
export const iterate = <S, A, O, R>(
  pipeline: Pipeline<S, A, O, R>,
  input: promises.Input,
  options: promises.ScriptOptions<Diagnostic<R>> = {}
): AsyncIterable<O> => promises.iterate(pipeline, input, options)
