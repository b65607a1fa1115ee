import type { PlatformError } from "@effect/platform/Error"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import type { Scope } from "effect/Scope"
import { type Batch, diagnosticsOf } from "../execute/Executor.ts"
import { isClosedPipe } from "../io/errors.ts"
import type { Outlet } from "../io/outlet.ts"
import { ofInput, rejectBytes } from "../read/rejects.ts"
import type { Tally } from "./Tally.ts"
import type { AnyOptions } from "./types.ts"

interface Outlets {
  readonly output: Outlet | undefined
  /** For each input. */
  readonly rejects: ReadonlyArray<Outlet | undefined>
}

/** Sends each part of a batch where it belongs. The tally is `cutShort` once the reader of the output has gone away. */
export interface Delivery {
  readonly send: (batch: Batch<Uint8Array>) => Effect.Effect<void, unknown>
  /** Ends once all that was sent has arrived. */
  readonly drained: Effect.Effect<void, unknown>
}

const write = (outlet: Outlet | undefined, bytes: Uint8Array): Effect.Effect<void, PlatformError> =>
  outlet === undefined || bytes.length === 0 ? Effect.void : outlet.write(bytes)

export const delivery = (
  { output, rejects }: Outlets,
  { onBadLines, onProgress }: Pick<AnyOptions, "onBadLines" | "onProgress">,
  tally: Tally
): Delivery => ({
  send: (batch) =>
    Effect.gen(function* () {
      // Moved out of the batch, which may be held for long enough to carry them into the old generation.
      const badLines = batch.badLines.splice(0)
      const diagnostics = diagnosticsOf(badLines)
      tally.addBadLines(diagnostics)
      tally.escapedFormulas += batch.formulas ?? 0
      onProgress?.(tally.summary)
      yield* Effect.catchIf(write(output, batch.output), isClosedPipe, () => Effect.sync(() => (tally.cutShort = true)))
      if (tally.cutShort || badLines.length === 0) return
      if (diagnostics.length > 0) yield* onBadLines!(diagnostics)
      for (const [input, outlet] of rejects.entries()) {
        const file = (tally.rejects[input] ??= { preamble: undefined })
        if (outlet) yield* write(outlet, rejectBytes(ofInput(badLines, input), file))
      }
    }),
  drained: Effect.void
})

/**
 * Sends each batch while the next is being made. A failure shows only at the next, so the input must be one that is
 * never waited for.
 */
export const overlapped = ({ send }: Delivery, tally: Tally): Effect.Effect<Delivery, never, Scope> =>
  Effect.map(Effect.scope, (scope) => {
    let sending: Fiber.Fiber<void, unknown> = Fiber.void
    const drained = Effect.suspend(() => Fiber.join(sending))
    return {
      drained,
      send: (batch) =>
        Effect.gen(function* () {
          yield* drained
          if (tally.cutShort) return
          sending = yield* Effect.forkIn(send(batch), scope)
          // Or the write would start only once the next batch had been made.
          yield* Effect.yieldNow()
        })
    }
  })
