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
import { tell } from "./terminal.ts"

const signals = ["SIGHUP", "SIGINT", "SIGTERM"] as const

/**
 * Runs the command, and gives its exit code or the signal to end by. A signal interrupts a task that writes files, which
 * are then tidied as after any failure. Any other is left to the system, which ends even a handler that never returns.
 */
export const main = async (args: ReadonlyArray<string>, host: Host): Promise<number | NodeJS.Signals> => {
  const { flags, task } = parse(args, host)
  const hasFiles = [flags.output, flags.rejects, flags.checkpoint].some((path) => path !== undefined && path !== "-")
  let signalled: NodeJS.Signals | undefined
  const interrupt = (signal: NodeJS.Signals): void => {
    signalled ??= signal
    Effect.runFork(Fiber.interrupt(fiber))
  }
  if (hasFiles) for (const signal of signals) process.on(signal, interrupt)
  const fiber = Effect.runFork(Effect.provide(task, NodeFileSystem.layer))
  const exit = await Effect.runPromise(Fiber.await(fiber))
  for (const signal of signals) process.off(signal, interrupt)

  if (signalled !== undefined) return signalled
  if (Exit.isSuccess(exit)) return exit.value
  const error = Cause.squash(exit.cause)
  if (error instanceof NeedsModules) {
    const modules = await host.load<{ main: typeof main }>(
      pathToFileURL(Path.join(host.root, "dist/src/cli/entry.js")).href
    )
    return modules.main(args, { ...host, bundled: false })
  }
  const { code, text } = ending(error, flags.errorFormat ?? "human")
  await Effect.runPromise(tell(text))
  return code
}
