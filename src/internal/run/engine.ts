import type { FileSystem } from "@effect/platform/FileSystem"
import type * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import type { SourceOptions } from "../read/TextSource.ts"
import type { StateHolder } from "./checkpoint/state.ts"
import type { Feed } from "./Feed.ts"
import type { Job } from "./job.ts"
import type { Pump } from "./runner.ts"

/** How a job wants its input driven. Plain data, so that it can be sent to another thread or machine. */
export interface Setup extends SourceOptions {
  readonly skip: boolean
  /** Otherwise outputs are counted and dropped. */
  readonly prints: boolean
  readonly countActions: boolean
}

export interface Running {
  readonly executor: Pump & { outputs: number }
  /** Present if the run can be saved. */
  readonly state?: StateHolder
  /** In place of the job's own, where the inputs are read elsewhere. */
  readonly feed?: Feed
}

/** Gives what runs a job's machine. `mayCut` says that each file is the one at its path, and is read to its end. */
export type Engine = (
  job: Job,
  conditions: { readonly mayCut: boolean; readonly withHeader: boolean }
) => Effect.Effect<Running, unknown, FileSystem | Scope>
