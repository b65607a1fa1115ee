import type { PlatformError } from "@effect/platform/Error"
import * as Effect from "effect/Effect"
import type { Batch } from "../execute/Driver.ts"
import { isClosedPipe } from "../io/errors.ts"
import type { Outlet } from "../io/outlet.ts"
import type { Tally } from "./Tally.ts"
import type { AnyOptions } from "./types.ts"

interface Outlets {
  readonly output: Outlet | undefined
  readonly rejects: Outlet | undefined
}

const write = (outlet: Outlet | undefined, bytes: Uint8Array): Effect.Effect<void, PlatformError> =>
  outlet === undefined || bytes.length === 0 ? Effect.void : outlet.write(bytes)

/** Sends each part of a batch where it belongs. False once the reader of the output has gone away. */
export const delivery =
  ({ output, rejects }: Outlets, { onBadLines, onProgress }: AnyOptions, tally: Tally) =>
  (batch: Batch<Uint8Array>): Effect.Effect<boolean, unknown> =>
    Effect.gen(function* () {
      tally.addBadLines(batch.diagnostics)
      onProgress?.(tally.summary)
      yield* Effect.catchIf(write(output, batch.output), isClosedPipe, () => Effect.sync(() => (tally.cutShort = true)))
      if (tally.cutShort) return false
      // Moved out of the batch, which the stream holds on to for long enough to carry them into the old generation.
      if (batch.diagnostics.length > 0) yield* onBadLines!(batch.diagnostics.splice(0))
      yield* write(rejects, batch.rejects)
      return true
    })
