/** The worker pool: threads that each answer their requests in order. */
import * as threads from "node:worker_threads"
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import { StateTooLarge } from "../../diagnostic/errors.ts"

/** How many replies may wait to be received. This bounds the memory of a thread whose outputs are endless. */
const REPLIES_AHEAD = 12
const WAIT_MS = 10
/** A thread's death is heard only in a turn of the event loop. Without turns, only its silence tells. */
const LONGEST_SILENCE_MS = 120_000

export interface Peer<Request = any, Reply = any> {
  send(request: Request): void
  /** The next reply, if it has arrived. */
  receive(): Reply | undefined
}

export interface Pool {
  readonly peers: ReadonlyArray<Peer>
  /** Blocks until some reply may have arrived, and no longer than a moment. It throws if a thread has died. */
  wait(): void
}

/** What a thread needs to answer. The counts are shared memory, so that either side can wait in the middle of its work. */
export interface Connection {
  readonly port: threads.MessagePort
  /** How many more replies it may send. */
  readonly credit: Int32Array
  /** Counts the replies of all threads. */
  readonly bell: Int32Array
}

export const counter = (): Int32Array => new Int32Array(new SharedArrayBuffer(4))

const ring = (count: Int32Array): void => void (Atomics.add(count, 0, 1), Atomics.notify(count, 0))

const outOfMemory = (): Error =>
  new StateTooLarge("a worker thread ran out of memory. Raise the limit with NODE_OPTIONS=--max-old-space-size")

const died = (error: NodeJS.ErrnoException | number): Error => {
  if (typeof error === "object" && error.code === "ERR_WORKER_OUT_OF_MEMORY") return outOfMemory()
  const message = `a worker thread died: ${typeof error === "number" ? `it exited with code ${error}` : String(error)}`
  // The main thread's stack would say nothing about it.
  return Object.assign(new Error(message), { stack: message })
}

/**
 * `spawn` starts a thread that calls `answer`. The threads end with the scope. They have run out of memory if the process
 * grows by `mostGrowth` bytes while none of them answers.
 */
export const threadPool = (
  count: number,
  mostGrowth: number,
  spawn: (connection: Connection) => threads.Worker
): Effect.Effect<Pool, never, Scope> =>
  Effect.gen(function* () {
    const bell = counter()
    let failure: Error | undefined
    let [heard, waits] = [0, 0]
    let floor = Infinity
    const fail = (error: Error | number): void => void (failure ??= died(error))
    const peers: Array<Peer> = []
    for (let index = 0; index < count; index++) {
      const { port1: port, port2 } = new threads.MessageChannel()
      const credit = counter().fill(REPLIES_AHEAD)
      yield* Effect.acquireRelease(
        Effect.sync(() => spawn({ port: port2, credit, bell }).on("error", fail).on("exit", fail)),
        (worker) => Effect.promise(() => worker.terminate())
      )
      peers.push({
        send: (request) => port.postMessage(request),
        receive: () => {
          const received = threads.receiveMessageOnPort(port)
          if (received) ring(credit)
          return received?.message
        }
      })
    }
    const wait = (): void => {
      if (waits === 0) setImmediate(() => (waits = 0))
      if (Atomics.wait(bell, 0, heard, WAIT_MS) !== "timed-out") [waits, floor] = [1, Infinity]
      else {
        const resident = process.memoryUsage.rss()
        if (resident > (floor = Math.min(floor, resident)) + mostGrowth) failure ??= outOfMemory()
        if (++waits > LONGEST_SILENCE_MS / WAIT_MS) fail(new Error("it does not answer"))
      }
      heard = Atomics.load(bell, 0)
      if (failure) throw failure
    }
    return { peers, wait }
  })

/** A thread's side. */
export const answer = <Request>(
  { bell, credit, port }: Connection,
  repliesTo: (request: Request) => Iterable<unknown>
): void => {
  port.on("message", (request: Request) => {
    for (const reply of repliesTo(request)) {
      while (Atomics.load(credit, 0) === 0) Atomics.wait(credit, 0, 0)
      Atomics.sub(credit, 0, 1)
      port.postMessage(reply)
      ring(bell)
    }
  })
}

/** A peer on this thread, which works only when a reply is asked for. */
export const localPeer = <Request, Reply>(repliesTo: (request: Request) => Iterable<Reply>): Peer<Request, Reply> => {
  const queue: Array<Iterator<Reply>> = []
  return {
    send: (request) => void queue.push(repliesTo(request)[Symbol.iterator]()),
    receive: () => {
      for (; queue.length > 0; queue.shift()) {
        const { done, value } = queue[0]!.next()
        if (!done) return value
      }
      return undefined
    }
  }
}
