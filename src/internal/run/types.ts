import type { PlatformError } from "@effect/platform/Error"
import type * as Effect from "effect/Effect"
import type * as Stream from "effect/Stream"
import type { Diagnostic } from "../diagnostic/types.ts"
import type { ParamValues } from "../execute/params.ts"
import type { Params } from "../execute/pipeline.ts"
import type { Compression } from "../io/compression.ts"
import type { ReadOptions } from "../read/TextSource.ts"
import type { Budget, MemoryOptions } from "./spill/Budget.ts"

/** After a checkpoint, `lines`, `outputs` and `badLines` include those of the earlier runs. */
export interface Summary {
  readonly lines: number
  /** Records that the format passes over. */
  readonly ignored: number
  /** Actions by tag, rejected ones included. Empty unless `countActions` is set. */
  readonly actions: Readonly<Record<string, number>>
  readonly outputs: number
  /** Cells of a CSV output that were given a leading `'`, so that a spreadsheet does not run them. */
  readonly escapedFormulas: number
  /** Skipped lines by the tag of their diagnostic. */
  readonly badLines: Readonly<Record<string, number>>
  /** Bytes read, as they are stored, and their total where that is known. */
  readonly bytes: number
  readonly totalBytes: number | undefined
  /** Where there are several inputs and tables, the share of each. */
  readonly inputs?: Readonly<Record<string, { readonly lines: number; readonly bytes: number }>>
  /** Once the input has ended: the lines of each of several files, and the keys that a keyed machine then held. */
  readonly files?: ReadonlyArray<{ readonly name: string; readonly lines: number }>
  readonly keys?: number
  /** How much of `lines` and `bytes` lay before the checkpoint that this run started from. */
  readonly resumed?: { readonly lines: number; readonly bytes: number }
  /** The reader of the output went away before the end. */
  readonly cutShort: boolean
}

type Bytes = Stream.Stream<Uint8Array, PlatformError>

/** Paths of files, folders or globs, with `-` for stdin; or bytes from anywhere. */
export type Files = ReadonlyArray<string | Bytes> | Bytes

/** For diagnostics `D`, failures `E` of `onBadLines`, parameters `F`, and inputs and tables with the names `N`. */
export interface Options<D = Diagnostic, E = never, F extends Params = Params, N extends string = string>
  extends ReadOptions, MemoryOptions {
  /** The files of the only input, or those of each input and table by its name. */
  readonly input: Files | { readonly [Name in N]: Files | string }
  readonly params?: ParamValues<F> | undefined
  /** A path, or `-` for stdout. Without one, outputs are counted and dropped. */
  readonly output?: string | undefined
  /** That of every input. By default it goes by the extension: `.gz` is gzip, and `.zst` is zstd. */
  readonly compression?: Compression | undefined
  /** The same for the output. */
  readonly outputCompression?: Compression | undefined
  /** Carry on after bad lines, and tell this of them. Without it, the first one fails the job. */
  readonly onBadLines?: ((diagnostics: ReadonlyArray<D>) => Effect.Effect<void, E>) | undefined
  /** The path that receives skipped lines, byte for byte; or one for each of several inputs, by its name. */
  readonly rejects?: string | { readonly [Name in N]?: string | undefined } | undefined
  /** The pipeline's source files. None is written over, and their hash stands in for a version that it lacks. */
  readonly sources?: ReadonlyArray<string> | undefined
  /** The path to save progress in, and to carry on from if it exists. The inputs and the output must be files. */
  readonly checkpoint?: string | undefined
  /** Seconds between checkpoints. The default is 10, or longer for a state that is slow to save. */
  readonly checkpointEvery?: number | undefined
  /** Keep reading the last file, or under `order` every file, as it grows and is rotated, until interrupted. */
  readonly follow?: boolean | undefined
  /** Seconds after which a followed file that is quiet stops holding the others back. By default, never. */
  readonly idle?: number | undefined
  /** Carry on where lines of a followed file may have been missed. With a checkpoint, only until the run has caught up. */
  readonly acceptGap?: boolean | undefined
  readonly countActions?: boolean | undefined
  /** Told how things stand before each piece of output is written. */
  readonly onProgress?: ((summary: Summary) => void) | undefined
}

/** Once a job is prepared, they have the budget that `memory` asks for, which serves one executor. */
export type AnyOptions = Options<any, unknown> & { readonly budget?: Budget | undefined }
