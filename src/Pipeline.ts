/** A format, a machine and a way to print: what the command runs, and what a script uses as a Stream transformer. */
import type * as Stream from "effect/Stream"
import type { Diagnostic } from "./internal/diagnostic/types.ts"
import { checkRunOptions } from "./internal/effect/optionNames.ts"
import { type PipelineOptions, toBytes, toValues } from "./internal/effect/pipelines.ts"
import * as promises from "./internal/effect/promises.ts"
import { define } from "./internal/execute/definition.ts"
import type {
  ActionOf,
  AnyRunnable,
  Common,
  Formats,
  Params,
  Pipeline,
  RepeatedKey,
  Runnable,
  Table,
  Tables,
  ValueOf
} from "./internal/execute/pipeline.ts"
import type { Format } from "./internal/format/types.ts"
import type { KeyValue, NamesOf } from "./internal/machine/keyTypes.ts"
import type { Machine } from "./internal/machine/tree.ts"
import type { Summary } from "./internal/run/types.ts"
import type { SortedMap } from "./SortedMap.ts"

export type { AnyRunnable as Any, Pipeline, RepeatedKey, Runnable }
export type { Input, Inputs } from "./internal/effect/promises.ts"

/** Merges all the files of all the inputs by time. */
interface Order<A> {
  /** The property or function that gives a record's time, in milliseconds. */
  readonly by: NamesOf<A, number> | ((action: A) => number)
  /** How far a record may be behind the latest of its own file: milliseconds, or `"5 minutes"`. By default, not at all. */
  readonly lateness?: number | string | undefined
}

/** What a machine is made from: the value of each parameter, and the rows of each table. */
type Given<F extends Params, T extends Tables> = { readonly [Name in keyof F]: ValueOf<F[Name]> } & {
  readonly [Name in keyof T]: SortedMap<
    KeyValue<ActionOf<T[Name]["format"]>, T[Name]["key"]>,
    ActionOf<T[Name]["format"]>
  >
}

type All<A, I extends Formats> = NoInfer<A | ActionOf<I[keyof I]>>

interface Definition<S, A, O, R, P, I extends Formats, F extends Params, T extends Tables> extends Common<S, P> {
  readonly input?: Format<A> | undefined
  /** In place of `input`: several, each with its own format and files. The machine gets the actions of them all. */
  readonly inputs?: I | undefined
  /** What a run may set, described by fields. One without a default must be given. */
  readonly params?: F | undefined
  readonly tables?: (T & NoInfer<{ readonly [Name in keyof T]: Table<ActionOf<T[Name]["format"]>> }>) | undefined
  /** Without it, files are read one after another. */
  readonly order?: Order<All<A, I>> | undefined
  /** A machine, or a function that makes one from the parameters and tables. */
  readonly machine: Machine<S, All<A, I>, O, R> | ((given: NoInfer<Given<F, T>>) => Machine<S, All<A, I>, O, R>)
}

/** What a format prints. With only one kind of line, a record needs no tag. */
type Printable<P, Each = P> =
  | P
  | (Each extends { readonly _tag: string }
      ? [P] extends [Each]
        ? object & Omit<Each, "_tag"> & { readonly _tag?: undefined }
        : never
      : never)

/** What an output format lacks, so that the compiler's error is at `output` and names the outputs that do not fit. */
type Printing<O, P> = [O] extends [P]
  ? unknown
  : [O] extends [Printable<P>]
    ? unknown
    : { readonly output: { readonly "a line for": Exclude<O, Printable<P>> } }

type IfAny<Names, Then, Else> = [Names] extends [never] ? Else : Then

type Made<S, A, O, R, P, I extends Formats, F extends Params, T extends Tables> = IfAny<
  keyof I | keyof F | keyof T,
  Runnable<
    S,
    A | ActionOf<I[keyof I]>,
    O,
    R | IfAny<keyof T, RepeatedKey, never>,
    P,
    F,
    (IfAny<keyof I, keyof I, "input"> | keyof T) & string
  >,
  Pipeline<S, A, O, R, P>
>

/**
 * Joins a machine to the formats that it reads and prints.
 *
 * @example
 * const reading = Format.line("Reading", { at: Field.timestamp(), value: Field.int() })
 * Pipeline.make({
 *   name: "high",
 *   input: reading,
 *   params: { limit: Field.int({ default: 100 }) },
 *   order: { by: "at", lateness: "1 minute" },
 *   machine: ({ limit }) =>
 *     Machine.make(reading, {
 *       initial: undefined,
 *       on: { Reading: (state, { value }) => Machine.emitAll(state, value > limit ? [value] : []) }
 *     })
 * })
 */
export const make = <
  S,
  A = never,
  O = never,
  R = never,
  P = unknown,
  I extends Formats = {},
  F extends Params = {},
  const T extends Tables = {}
>(
  definition: Definition<S, A, O, R, P, I, F, T> & NoInfer<Printing<O, P>>
): Made<S, A, O, R, P, I, F, T> => define(definition)

/** Whether a value came from `Pipeline.make`, as a loaded file's default export should have. */
export const isPipeline = (value: unknown): value is AnyRunnable =>
  typeof value === "object" && value !== null && "_tag" in value && value._tag === "Pipeline"

/**
 * From bytes to outputs. Several inputs come from `Source.inputs`.
 *
 * @example
 * import { Stream } from "effect"
 * import sushi from "linemill/pipelines/sushi"
 * Source.file("day.txt").pipe(Pipeline.transform(sushi), Stream.run(Sink.stdout()))
 */
export const transform =
  <S, A, O, R, E2 = never, R2 = never, F extends Params = Params, N extends string = string>(
    pipeline: Runnable<S, A, O, R, unknown, F, N>,
    options: PipelineOptions<Diagnostic<R>, E2, R2, NoInfer<F>, NoInfer<N>> = {}
  ) =>
  <E, Env>(bytes: Stream.Stream<Uint8Array, E, Env>): Stream.Stream<O, E | E2 | Diagnostic<R>, Env | R2> =>
    toValues(pipeline, bytes, checkRunOptions("Pipeline.transform", options))

/** From bytes to the bytes that the command would write. */
export const render =
  <S, A, O, R, E2 = never, R2 = never, F extends Params = Params, N extends string = string>(
    pipeline: Runnable<S, A, O, R, unknown, F, N>,
    options: PipelineOptions<Diagnostic<R>, E2, R2, NoInfer<F>, NoInfer<N>> = {}
  ) =>
  <E, Env>(bytes: Stream.Stream<Uint8Array, E, Env>): Stream.Stream<Uint8Array, E | E2 | Diagnostic<R>, Env | R2> =>
    toBytes(pipeline, bytes, checkRunOptions("Pipeline.render", options))

/**
 * Runs without Effect: to an array of the outputs or, given `output`, to a file in constant memory.
 *
 * @example
 * import sushi from "linemill/pipelines/sushi"
 * const seats = await Pipeline.run(sushi, { path: "day.txt" })
 */
export function run<S, A, O, R, F extends Params = Params, N extends string = string>(
  pipeline: Runnable<S, A, O, R, unknown, F, N>,
  input: promises.Inputs<NoInfer<N>>,
  options: promises.FileOptions<Diagnostic<R>, NoInfer<F>, NoInfer<N>>
): Promise<Summary>
export function run<S, A, O, R, F extends Params = Params, N extends string = string>(
  pipeline: Runnable<S, A, O, R, unknown, F, N>,
  input: promises.Inputs<NoInfer<N>>,
  options?: promises.ScriptOptions<Diagnostic<R>, NoInfer<F>>
): Promise<Array<O>>
export async function run(
  pipeline: AnyRunnable,
  input: promises.Inputs,
  options: promises.ScriptOptions<never> | promises.FileOptions<never> = {}
): Promise<unknown> {
  checkRunOptions("Pipeline.run", options)
  return "output" in options ? promises.toFile(pipeline, input, options) : promises.toArray(pipeline, input, options)
}

/** The outputs, for `for await`. Input is read only as fast as they are taken, and closed if the loop is left. */
export const iterate = <S, A, O, R, F extends Params = Params, N extends string = string>(
  pipeline: Runnable<S, A, O, R, unknown, F, N>,
  input: promises.Inputs<NoInfer<N>>,
  options: promises.ScriptOptions<Diagnostic<R>, NoInfer<F>> = {}
): AsyncIterable<O> => promises.iterate(pipeline, input, checkRunOptions("Pipeline.iterate", options))
