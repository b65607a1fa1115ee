/** `--jobs`. */
import * as Effect from "effect/Effect"
import { Job } from "../index.ts"
import type { Engine } from "../internal/job/engine.ts"
import type { Host } from "./host.ts"
import type { Loaded } from "./load.ts"
import type { Flags } from "./options.ts"

/** The threads that the flags ask for, if any. */
export const threadsFor = (
  _: Loaded,
  { jobs = 1 }: Flags,
  _host: Host
): Effect.Effect<Engine | undefined, Job.Refused> =>
  jobs === 1 ? Effect.succeed(undefined) : new Job.Refused({ message: "--jobs is not built yet" })
