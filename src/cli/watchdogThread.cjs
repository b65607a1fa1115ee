// The other half of watchdog.ts. It leaves the main thread alone until memory runs short or a signal goes unheard.
const { parentPort, workerData } = require("node:worker_threads")

const { abandoned, limit, probes } = workerData
/** How long a handler has to return after a signal. */
const GRACE_MS = 700

let session
const connect = () => {
  session = new (require("node:inspector").Session)()
  session.connectToMainThread()
  // With a debugger on, V8 stretches a full heap where it would abort, so one large allocation cannot outrun the probe.
  session.post("Debugger.enable")
  session.post("Debugger.setSkipAllPauses", { skip: true })
}

let isAsking = false
const ask = (probe) => {
  if (isAsking) return
  isAsking = true
  const expression = `globalThis[Symbol.for("${probes}")].${probe}()`
  session.post("Runtime.evaluate", { expression }, () => (isAsking = false))
}

let signalled
let stopListening = () => {}
parentPort.on("message", (names) => {
  try {
    // Node gives a thread no public way to hear a signal.
    const { startListeningIfSignal, stopListeningIfSignal } = require("internal/process/signal")
    for (const name of names) {
      startListeningIfSignal(name)
      process.on(name, () => (signalled ??= { name, at: performance.now() }))
    }
    stopListening = () => names.forEach((name) => (process.removeAllListeners(name), stopListeningIfSignal(name)))
  } catch {
    // Then only SIGKILL ends a handler that never returns.
  }
})

const look = () => {
  if (Atomics.load(abandoned, 0) === 1) {
    stopListening()
    process.kill(process.pid, signalled.name)
  }
  // No heap is larger than the process, and one seldom grows by this factor at a time.
  const isShort = process.memoryUsage.rss() * 3 > limit
  const isOverdue = signalled !== undefined && performance.now() > signalled.at + GRACE_MS
  if (session === undefined && (isShort || isOverdue)) connect()
  if (isOverdue || isShort) ask(isOverdue ? "abandon" : "checkHeap")
  setTimeout(look, isShort ? 25 : 50)
}

look()
parentPort.postMessage("ready")
