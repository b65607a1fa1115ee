/**
 * One thread of `--jobs`. It reads every chunk, and steps only its own keys: finding a record's key is most of the
 * work of reading it, so a thread that split the input for the others would hold them all back.
 */
import type { MessagePort } from "node:worker_threads"
import { Start } from "../../read/Start.ts"
import type { Setup } from "../engine.ts"
import type { AnyPipeline } from "../../execute/pipeline.ts"
import { dealer } from "./keys.ts"
import type { Parcel } from "./parcel.ts"
import { Share } from "./Share.ts"

export interface Assignment {
  readonly index: number
  readonly count: number
  readonly setup: Setup
  /** How many more parcels it may send. Shared memory, so that it can wait in the middle of a line's outputs. */
  readonly credit: Int32Array
}

/** A chunk, the name of the next input, or `null` at the end. */
export type Order = Uint8Array | string | null

/** `null` says that an order has been carried out. */
export type Reply = Parcel | null

export const serve = (pipeline: AnyPipeline, { count, credit, index, setup }: Assignment, port: MessagePort): void => {
  const ownerOf = dealer(count)
  const share = new Share(pipeline, setup, {
    owns: (key) => ownerOf(key) === index,
    malformed: (line) => line % count === index
  })
  const reply = (message: Reply): void => port.postMessage(message)

  function* carryOut(order: Order): Generator<Parcel> {
    if (order === null) return yield* share.finish()
    if (typeof order !== "string") return yield* share.parcels(share.driver.feed(order))
    // An input's last records must be reported while the position is still in that input.
    if (share.input >= 0) yield* share.parcels(share.driver.close())
    share.input++
    yield* share.parcels(share.driver.feed(new Start(order)))
  }

  port.on("message", (order: Order) => {
    for (const parcel of carryOut(order)) {
      while (Atomics.load(credit, 0) === 0) Atomics.wait(credit, 0, 0)
      Atomics.sub(credit, 0, 1)
      reply(parcel)
    }
    if (!share.stopped) reply(null)
  })
}
