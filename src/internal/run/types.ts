import type { PlatformError } from "@effect/platform/Error"
import type * as Effect from "effect/Effect"
import type * as Stream from "effect/Stream"
import type { Diagnostic } from "../diagnostic/types.ts"
import type { Compression } from "../io/compression.ts"
import type { ReadOptions } from "../read/TextSource.ts"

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
  /** The reader of the output went away before the end. */
  readonly cutShort: boolean
}

export interface Options<D = Diagnostic, E = never> extends ReadOptions {
  /** Paths of files, folders or globs, with `-` for stdin; or bytes from anywhere. */
  readonly input: ReadonlyArray<string> | Stream.Stream<Uint8Array, PlatformError>
  /** A path, or `-` for stdout. Without one, outputs are counted and dropped. */
  readonly output?: string | undefined
  /** That of every input. By default it goes by the extension: `.gz` is gzip, and `.zst` is zstd. */
  readonly compression?: Compression | undefined
  /** The same for the output. */
  readonly outputCompression?: Compression | undefined
  /** Carry on after bad lines, and tell this of them. Without it, the first one fails the job. */
  readonly onBadLines?: ((diagnostics: ReadonlyArray<D>) => Effect.Effect<void, E>) | undefined
  /** The path that receives skipped lines, byte for byte. */
  readonly rejects?: string | undefined
  /** The pipeline's source files. None is written over, and their hash stands in for a version that it lacks. */
  readonly sources?: ReadonlyArray<string> | undefined
  /** The path to save progress in, and to carry on from if it exists. The inputs and the output must be files. */
  readonly checkpoint?: string | undefined
  /** Seconds between checkpoints. The default is 10, or longer for a state that is slow to save. */
  readonly checkpointEvery?: number | undefined
  /** Keep reading the last input as it grows and is rotated, until interrupted. */
  readonly follow?: boolean | undefined
  /** If the checkpoint's place in a followed file is lost, carry on from the top of the file now there. */
  readonly acceptGap?: boolean | undefined
  readonly countActions?: boolean | undefined
  /** Told how things stand before each piece of output is written. */
  readonly onProgress?: ((summary: Summary) => void) | undefined
}

export type AnyOptions = Options<any, unknown>
