import type { Diagnostic, Tagged } from "../../diagnostic/types.ts"
import type { StepKind } from "../../execute/Observer.ts"
import type { Params } from "../../execute/pipeline.ts"
import type { Options } from "../types.ts"

/** How the input is read: as for `Job.run`. */
export interface ReadingOptions<F extends Params = Params, N extends string = string> extends Pick<
  Options<never, never, F, N>,
  "input" | "params" | "encoding" | "compression" | "maxLineBytes" | "memory" | "stateDir"
> {}

export interface TraceOptions<D = Diagnostic, E = never, F extends Params = Params, N extends string = string>
  extends ReadingOptions<F, N>, Pick<Options<D, E>, "onBadLines"> {
  /** A key, or its text: `7`, `ACME`, `["a",1]` or `a,1`. One part of a tuple stands for every key that has it. */
  readonly key?: unknown
  /** Both ends count, in every file. With a `to`, the final outputs are left out. */
  readonly lines?: { readonly from?: number | undefined; readonly to?: number | undefined } | undefined
  /** The steps that printed a line that matches, and all earlier steps of their keys. */
  readonly outputMatches?: RegExp | undefined
}

/** A value that was added has no `before`, and one that was removed no `after`. */
export interface Change {
  /** Properties, indexes and keys, from the state down. A set's member is a key, whose value is `true`. */
  readonly path: ReadonlyArray<unknown>
  readonly before?: unknown
  readonly after?: unknown
}

export interface Position {
  readonly source: string
  /** Undefined at the end of the input. A deadline has the line that moved the clock. */
  readonly line: number | undefined
  /** That line, clipped, with control characters escaped. */
  readonly text: string | undefined
}

/** One call of a handler. */
export interface Call {
  readonly kind: StepKind
  /** In a composed machine: which stage, from 1, and its name in `Machine.all`. */
  readonly stage?: number
  readonly name?: string
  /** Only in a keyed stage. */
  readonly key?: unknown
  readonly action?: unknown
  readonly deadline?: number
}

export interface Step extends Position, Call {
  /** In the stage's state, or the key's. A new key starts from `initial`. */
  readonly changes: ReadonlyArray<Change>
  /** The lines that it printed. */
  readonly outputs: ReadonlyArray<string>
  /** What it gave to the next stage. */
  readonly passed?: ReadonlyArray<unknown>
  /** There were too many changes, outputs or values passed to keep them all. */
  readonly isCut?: true
  readonly isNewKey?: true
  readonly isDropped?: true
  readonly rejection?: Tagged
  /** Another stage rejected the record, for this reason, so the changes did not last. */
  readonly undoneBy?: Tagged
  readonly threw?: true
  /** One of its outputs matches `outputMatches`. */
  readonly isMatch?: true
}

export interface DiffOptions extends ReadingOptions {
  /** Each side's own parameters, over those of `params`, which go to whichever side has them. */
  readonly oldParams?: ReadingOptions["params"]
  readonly newParams?: ReadingOptions["params"]
  /** By default bad lines are compared like any other result, and only one in a table stops the comparison. */
  readonly onError?: "stop" | "skip" | undefined
  /** Told now and then, and at the end, how many lines so far were bad in the same way on both sides. */
  readonly onProgress?: ((progress: { readonly badOnBoth: number }) => void) | undefined
}

/** What one version made of a line. */
export interface Result {
  readonly outputs: ReadonlyArray<string>
  readonly badLine: Diagnostic | undefined
  /** Each with the state that it met. There are none for a line that is malformed, ignored or filtered out. */
  readonly steps: ReadonlyArray<Call & { readonly state: unknown }>
  /** There were too many outputs or steps to keep them all. */
  readonly isCut?: true
}

export interface Difference extends Position {
  /** A line of the input, a final output, or the header row of the output. */
  readonly kind: "line" | "final" | "header"
  readonly old: Result
  readonly new: Result
}

export interface ShrinkOptions<P> extends ReadingOptions {
  /** Keep a difference from this pipeline, in place of a failure. */
  readonly against?: P | undefined
  readonly againstParams?: ReadingOptions["params"]
  /** With "skip", a throw is sought before a rejection, and that before a malformed line. */
  readonly onError?: "stop" | "skip" | undefined
  /** Told after each trial how many lines are left. */
  readonly onProgress?: ((progress: { readonly lines: number; readonly trials: number }) => void) | undefined
}

export interface ShrunkFile {
  /** The name of its input or table, and its own. */
  readonly input: string
  readonly source: string
  /** Uncompressed, in the encoding that it had. */
  readonly bytes: Uint8Array
  /** The number that each line had. */
  readonly lines: ReadonlyArray<number>
}

export interface Shrunk {
  /** Files that are not needed at all are left out, but every input and table keeps one. */
  readonly files: ReadonlyArray<ShrunkFile>
  /** What fails, and where it did in the whole input. */
  readonly failure: string
  readonly trials: number
}
