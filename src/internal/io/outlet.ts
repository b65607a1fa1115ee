import * as Effect from "effect/Effect"
import type { Io } from "./errors.ts"

/** Somewhere that bytes go. A file that is never committed is left as it was. */
export interface Outlet {
  /** Ends once the bytes have been accepted. */
  readonly write: (bytes: Uint8Array) => Io
  /** Makes everything written so far durable. */
  readonly seal: Io
  /** Puts the sealed file in its place. */
  readonly commit: Io
  /** No reader can count on seeing a write before the seal, so small ones may be saved up. */
  readonly deferred?: boolean
}

export const direct = (write: Outlet["write"]): Outlet => ({ write, seal: Effect.void, commit: Effect.void })

/** Everything that can fail for lack of space is done for all of them before any is put in place. */
export const complete = (outlets: ReadonlyArray<Outlet>): Io =>
  Effect.zipRight(
    Effect.forEach(outlets, (outlet) => outlet.seal, { discard: true }),
    Effect.uninterruptible(Effect.forEach(outlets, (outlet) => outlet.commit, { discard: true }))
  )
