/** Temporary files, for a process that has to end without running its finalizers. */
import * as fs from "node:fs"
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"

const paths = new Set<string>()
let listener: (() => void) | undefined

/** Tells of each new one, as there is then something to tidy on a signal. */
export const onLeftover = (tell: () => void): void => void (listener = tell)

/** Until the scope ends, `removeLeftovers` removes this file or folder. */
export const removeOnExit = (path: string): Effect.Effect<void, never, Scope> =>
  Effect.acquireRelease(
    Effect.sync(() => (paths.add(path), listener?.())),
    () => Effect.sync(() => paths.delete(path))
  )

export const removeLeftovers = (): void => {
  for (const path of paths) {
    try {
      fs.rmSync(path, { force: true, recursive: true })
    } catch {
      // The others may still go.
    }
  }
}
