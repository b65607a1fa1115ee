import * as Path from "node:path"
import { pathToFileURL } from "node:url"
import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Fiber from "effect/Fiber"
import { onLeftover } from "../internal/io/leftovers.ts"
import { ending } from "./exit.ts"
import type { Host } from "./host.ts"
import { NeedsModules } from "./load.ts"
import { parse } from "./program.ts"
import { Signals } from "./signals.ts"
import { tell } from "./terminal.ts"
import { watchdog } from "./watchdog.ts"

/**
 * Runs the command, and gives its exit code or the signal to end by. A signal interrupts a task that writes files, which
 * are then tidied as after any failure. Any other task is left to the system.
 */
export const main = async (args: ReadonlyArray<string>, host: Host): Promise<number | NodeJS.Signals> => {
  const { flags, task } = parse(args, { ...host, watch: () => guard.start() })
  const errorFormat = flags.errorFormat ?? "human"
  const signals = new Signals(() => Effect.runFork(Fiber.interrupt(fiber)))
  const guard = watchdog(host, errorFormat, signals)
  if ([flags.output, flags.rejects, flags.checkpoint].some((path) => path !== undefined && path !== "-"))
    signals.listen()
  onLeftover(() => signals.listen())

  const fiber = Effect.runFork(Effect.provide(task, NodeFileSystem.layer))
  const exit = await new Promise<Exit.Exit<number, unknown>>((resolve) => fiber.addObserver(resolve))
  await guard.stop()
  signals.stop()

  if (signals.received !== undefined) return signals.received
  if (Exit.isSuccess(exit)) return exit.value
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
