// The other half of watchdog.ts. It leaves the other threads alone until memory runs short or a signal goes unheard.
const { parentPort, workerData } = require("node:worker_threads")

const { abandoned, limit, probes } = workerData
/** How long a handler has to return after a signal. */
const GRACE_MS = 700

/** The threads, by the inspector's name for them; the main one has none. */
const threads = new Map()
let session

const watch = (id, post) => {
  // With a debugger on, V8 stretches a full heap where it would abort, so one large allocation cannot outrun the probe.
  post("Debugger.enable")
  post("Debugger.setSkipAllPauses", { skip: true })
  threads.set(id, { post, isBusy: false })
}

let isFull = false

const answered = (id, answer) => {
  if (threads.has(id)) threads.get(id).isBusy = false
  isFull ||= answer?.result?.value === true
}

const connect = () => {
  session = new (require("node:inspector").Session)()
  session.connectToMainThread()
  watch(undefined, (method, params) => session.post(method, params, () => answered(undefined)))
  session.on("NodeWorker.attachedToWorker", ({ params: { sessionId, workerInfo } }) => {
    if (workerInfo.url.endsWith("watchdog.cjs")) return
    const send = (message) => session.post("NodeWorker.sendMessageToWorker", { sessionId, message })
    watch(sessionId, (method, params) => send(JSON.stringify({ id: 1, method, params })))
  })
  session.on("NodeWorker.receivedMessageFromWorker", ({ params }) => answered(params.sessionId, JSON.parse(params.message).result))
  session.on("NodeWorker.detachedFromWorker", ({ params }) => threads.delete(params.sessionId))
  session.post("NodeWorker.enable", { waitForDebuggerOnStart: false })
}

const ask = (thread, probe) => {
  if (thread.isBusy) return
  thread.isBusy = true
  thread.post("Runtime.evaluate", { expression: `globalThis[Symbol.for("${probes}")]?.${probe}()` })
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
  if (isOverdue) ask(threads.get(undefined), "abandon")
  // A probe would swallow the order to stop a thread, so none may be under way.
  if (isFull && [...threads.values()].every(({ isBusy }) => !isBusy)) parentPort.postMessage("full")
  if (isShort && !isFull && signalled === undefined) for (const thread of threads.values()) ask(thread, "overflow")
  setTimeout(look, isFull ? 5 : isShort ? 25 : 50)
}

look()
parentPort.postMessage("ready")
