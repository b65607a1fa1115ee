// The other half of watchdog.ts. It leaves the main thread alone until memory runs short or a signal goes unheard.
const { parentPort, workerData } = require("node:worker_threads")

const { checks, limit, probe, status } = workerData
const [IDLE, PROBING, ABANDONED] = [0, 1, 2]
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

let checked = 0
const look = () => {
  if (Atomics.load(status, 0) === ABANDONED) {
    stopListening()
    process.kill(process.pid, signalled.name)
  }
  // The heap is no larger than the process, and grows by less than this factor at a time.
  const isShort = process.memoryUsage.rss() * 3 > limit
  const isOverdue = signalled !== undefined && performance.now() > signalled.at + GRACE_MS
  const isUnchecked = checked === (checked = Atomics.load(checks, 0))
  if (session === undefined && (isShort || isOverdue)) connect()
  if ((isOverdue || (isShort && isUnchecked)) && Atomics.compareExchange(status, 0, IDLE, PROBING) === IDLE)
    session.post("Runtime.evaluate", { expression: `globalThis[Symbol.for("${probe}")](${isOverdue})` })
  setTimeout(look, isShort ? 25 : 50)
}

look()
parentPort.postMessage("ready")
