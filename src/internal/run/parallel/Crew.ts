import type { Worker } from "node:worker_threads"
import * as Effect from "effect/Effect"
import { StateTooLarge } from "../../diagnostic/errors.ts"
import { compareNatural } from "../../collections/natural.ts"
import type { Merger } from "./Merger.ts"
import { type Position, START } from "./parcel.ts"
import type { Order, Reply } from "./worker.ts"

/** How many orders may wait for a worker, and how many of its parcels for the others. These bound the memory. */
const ORDERS_AHEAD = 3
const PARCELS_AHEAD = 12

interface Member {
  readonly worker: Worker
  waitingOrders: number
  reached: Position
}

const died = (error: NodeJS.ErrnoException | number): Error => {
  if (typeof error === "object" && error.code === "ERR_WORKER_OUT_OF_MEMORY")
    return new StateTooLarge(
      "a worker thread ran out of memory. Raise the limit with NODE_OPTIONS=--max-old-space-size"
    )
  const message = `a worker thread died: ${typeof error === "number" ? `it exited with code ${error}` : String(error)}`
  // The main thread's stack would say nothing about it.
  return Object.assign(new Error(message), { stack: message })
}

/**
 * The main thread's side of its workers. It keeps plain counts, and not Effect's queues and semaphores, because every
 * moment that this thread runs is taken from a worker.
 */
export class Crew {
  /** How far all the workers have got, if there has been more to merge since this was last cleared. */
  horizon: Position | undefined = undefined
  failure: { readonly error: unknown } | undefined = undefined
  private readonly members: Array<Member> = []
  private readonly buffers: Array<SharedArrayBuffer> = []
  private readonly merger: Merger
  private readonly waiters = new Set<() => void>()

  constructor(merger: Merger) {
    this.merger = merger
  }

  hire(spawn: (credit: Int32Array) => Worker): Worker {
    const credit = new Int32Array(new SharedArrayBuffer(4)).fill(PARCELS_AHEAD)
    const repay = (): void => void (Atomics.add(credit, 0, 1), Atomics.notify(credit, 0))
    const member: Member = { worker: spawn(credit), waitingOrders: 0, reached: START }
    const die = (error: Error | number): void => this.fail(died(error))
    const hear = (reply: Reply): void => {
      if (reply === null) member.waitingOrders--
      else {
        this.merger.add(reply, repay)
        const wasLast = compareNatural(member.reached, this.earliest) === 0
        member.reached = reply.reached
        if (wasLast) this.horizon = this.earliest
      }
      this.wake()
    }
    this.members.push(member)
    return member.worker.on("message", hear).on("messageerror", die).on("error", die).on("exit", die)
  }

  /** Gives an order to every worker, once they all have room for it. */
  send(order: Order): Effect.Effect<void> {
    const { members } = this
    return Effect.map(
      this.until(() => members.every((member) => member.waitingOrders < ORDERS_AHEAD)),
      () => {
        const message = order instanceof Uint8Array ? this.shared(order) : order
        for (const member of members) {
          member.waitingOrders++
          member.worker.postMessage(message)
        }
      }
    )
  }

  get isIdle(): boolean {
    return this.members.every((member) => member.waitingOrders === 0)
  }

  fail(error: unknown): void {
    this.failure ??= { error }
    this.wake()
  }

  until(condition: () => boolean): Effect.Effect<void> {
    return Effect.async((resume) => {
      const check = (): void => {
        if (!condition()) return
        this.waiters.delete(check)
        resume(Effect.void)
      }
      this.waiters.add(check)
      check()
    })
  }

  /** A copy in memory that all the workers can read. It takes the place of the oldest, which they are done with. */
  private shared(chunk: Uint8Array): Uint8Array {
    let buffer = this.buffers.length === ORDERS_AHEAD ? this.buffers.shift() : undefined
    if (buffer === undefined || buffer.byteLength < chunk.length) buffer = new SharedArrayBuffer(chunk.length)
    this.buffers.push(buffer)
    const copy = new Uint8Array(buffer, 0, chunk.length)
    copy.set(chunk)
    return copy
  }

  private wake(): void {
    for (const check of this.waiters) check()
  }

  private get earliest(): Position {
    return this.members.reduce((a, b) => (compareNatural(a.reached, b.reached) <= 0 ? a : b)).reached
  }
}
