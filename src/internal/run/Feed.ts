import type { PlatformError } from "@effect/platform/Error"
import type { FileSystem } from "@effect/platform/FileSystem"
import type * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import type { Refused } from "../diagnostic/Refused.ts"
import type { RecordSource } from "../read/RecordSource.ts"

/**
 * What a refill found:
 *
 * - `more`: the source may have records again.
 * - `quiet`: a followed file has nothing new. The feed has not waited, so that its caller can.
 * - `settled`: nothing that comes after this would stay the same if a file grew, as with an unfinished last line. So the
 *   last checkpoint is taken here. It is said once, before the source has any such record.
 * - `ended`: the source has given its last record.
 */
export type Refill = "more" | "quiet" | "settled" | "ended"

/** A source together with the I/O that fills it. */
export interface Feed {
  readonly source: RecordSource
  /** For a source that is dry. It may be interrupted, and the source then stands where it did. */
  readonly refill: Effect.Effect<Refill, PlatformError | Refused, FileSystem | Scope>
}
