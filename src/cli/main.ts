import * as Path from "node:path"
import { pathToFileURL } from "node:url"
import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Fiber from "effect/Fiber"
import { ending } from "./exit.ts"
import type { Host } from "./host.ts"
import { NeedsModules } from "./load.ts"
import { parse } from "./program.ts"
import { isInteractive, tell } from "./terminal.ts"

const signals = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 }

/** Runs the command and gives its exit code. A signal interrupts it, so files are cleaned up as after any failure. */
export const main = async (args: ReadonlyArray<string>, host: Host): Promise<number> => {
  const { errorFormat, isTrial, task } = parse(args, host)
  const fiber = Effect.runFork(Effect.provide(task, NodeFileSystem.layer))
  let signalled: number | undefined
  // A listener runs only between chunks. Left to the system, Ctrl-C also ends a handler that never returns.
  const heard = Object.entries(signals).filter(([signal]) => !(signal === "SIGINT" && isTrial && isInteractive()))
  const handlers = heard.map(([signal, code]) => {
    const interrupt = (): void => {
      signalled ??= code
      Effect.runFork(Fiber.interrupt(fiber))
    }
    process.on(signal, interrupt)
    return () => process.off(signal, interrupt)
  })
  const exit = await Effect.runPromise(Fiber.await(fiber))
  for (const remove of handlers) remove()

  if (Exit.isSuccess(exit)) return exit.value
  if (signalled !== undefined) return signalled
  const error = Cause.squash(exit.cause)
  if (error instanceof NeedsModules) {
    const modules = await host.load<{ main: typeof main }>(
      pathToFileURL(Path.join(host.root, "dist/src/cli/entry.js")).href
    )
    return modules.main(args, { ...host, bundled: false })
  }
  const { code, text } = ending(error, errorFormat)
  await Effect.runPromise(tell(text))
  return code
}
