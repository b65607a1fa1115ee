/**
 * A handler that does not return keeps this thread from checking its heap and from hearing a signal. A second thread,
 * watchdogThread.cjs, then has the inspector interrupt the handler to call a probe, which may end the process.
 */
import * as fs from "node:fs"
import * as os from "node:os"
import * as Path from "node:path"
import * as workers from "node:worker_threads"
import { checkCount, checkRoom, heapLimit, isHeapTight } from "../internal/execute/heap.ts"
import { removeLeftovers } from "../internal/io/leftovers.ts"
import { ending } from "./exit.ts"
import type { Host } from "./host.ts"
import type { Signals } from "./signals.ts"
import { isInUserCode } from "./stack.ts"
import type { ErrorFormat } from "./terminal.ts"

const PROBES = "linemill/probes"
const TIGHTNESS_POLL_MS = 200

export interface Watchdog {
  /** The thread costs some memory, so it starts only for a user's own code, or once the heap is half full. */
  readonly start: () => Promise<void>
  readonly stop: () => Promise<unknown>
}

export const watchdog = (host: Host, format: ErrorFormat, signals: Signals): Watchdog => {
  const abandoned = new Int32Array(new SharedArrayBuffer(4))
  let thread: workers.Worker | undefined
  let checked = 0
  let started: Promise<void> | undefined

  const giveUp = (error: unknown): void => {
    removeLeftovers()
    const { code, text } = ending(error, format)
    const { devNull } = os
    try {
      fs.writeSync(2, text)
      // Node would go on to say that it waits for a debugger.
      fs.closeSync(2)
      // Or another thread might be given that descriptor, and Node would abort when it closed it.
      fs.openSync(devNull, "w")
    } finally {
      process.exit(code)
    }
  }

  /** Where the engine is checking too, it goes first, as its report names the line. */
  const checkHeap = (): void => {
    try {
      if (checked === checkCount())
        checkRoom("the state has outgrown memory within one step", "have the machine keep less", 1)
      checked = checkCount()
    } catch (error) {
      giveUp(error)
    }
  }

  const abandon = (): void => {
    if (signals.received !== undefined || !isInUserCode()) return
    removeLeftovers()
    signals.stop()
    // The other thread ends the process.
    Atomics.store(abandoned, 0, 1)
    Atomics.wait(abandoned, 0, 1, 5000)
  }

  const start = (): Promise<void> =>
    (started ??= new Promise((resolve) => {
      clearInterval(poll)
      Reflect.set(globalThis, Symbol.for(PROBES), { abandon, checkHeap })
      const worker = new workers.Worker(Path.join(host.root, "dist/watchdog.cjs"), {
        workerData: { probes: PROBES, abandoned, limit: heapLimit() },
        env: {},
        execArgv: ["--expose-internals"],
        resourceLimits: { maxYoungGenerationSizeMb: 1 }
      })
      thread = worker
      signals.whenListening((names) => worker.postMessage(names))
      // A Node without an inspector runs unwatched.
      worker.on("error", () => resolve())
      worker.once("message", () => (worker.unref(), resolve()))
    }))

  const poll = setInterval(() => isHeapTight() && void start(), TIGHTNESS_POLL_MS).unref()
  // A late message would let go of the thread, and with it of the event loop, before its end had been heard.
  const stop = async (): Promise<unknown> => (clearInterval(poll), thread?.removeAllListeners("message").terminate())
  return { start, stop }
}
