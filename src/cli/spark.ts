/** `linemill spark`. */
import type { FileSystem } from "@effect/platform/FileSystem"
import type * as Effect from "effect/Effect"
import { Job } from "../index.ts"
import type { Host } from "./host.ts"
import type { Loaded } from "./load.ts"
import type { Flags } from "./options.ts"

export interface Request {
  readonly name: string
  readonly loaded: Loaded
  readonly paths: ReadonlyArray<string>
  readonly flags: Flags & { readonly output: string }
  readonly submitOptions: ReadonlyArray<string>
}

export const spark = (_request: Request, _host: Host): Effect.Effect<number, unknown, FileSystem> =>
  new Job.Refused({ message: "spark is not built yet" })
