import type { PlatformError } from "@effect/platform/Error"
import type { FileSystem } from "@effect/platform/FileSystem"
import type * as Stream from "effect/Stream"
import type { Batch } from "../execute/Executor.ts"
import type { SourceOptions } from "../read/TextSource.ts"
import type { Tally } from "./Tally.ts"

/** How a job wants its input driven. Plain data, so that it can be sent to another thread or machine. */
export interface Setup extends SourceOptions {
  readonly skip: boolean
  /** Otherwise outputs are counted and dropped. */
  readonly prints: boolean
  readonly countActions: boolean
}

/** Stands in for the job's own driver: gives the same batches, and counts lines, actions and outputs in the tally. */
export type Engine = (
  bytes: Stream.Stream<Uint8Array, PlatformError, FileSystem>,
  setup: Setup,
  tally: Tally
) => Stream.Stream<Batch<Uint8Array>, unknown, FileSystem>
