/** A Node or web stream, or any other async iterable of bytes or strings, that a script has handed over. */
import type { Readable } from "node:stream"
import { Start } from "../read/Start.ts"
import { isHighSurrogate } from "../text/bytes.ts"
import { whyNot } from "./binaryFormats.ts"
import type { Compression } from "./compression.ts"
import { ioError } from "./errors.ts"

export const STREAM = "<stream>"

/** Node throws away what a child process wrote if nobody is reading when it exits. */
const hasLostData = ({ readableDidRead, readableEnded, readableFlowing }: Partial<Readable>): boolean =>
  readableDidRead === true && (readableEnded === true || readableFlowing === true)

export interface HeldStream {
  /** Its bytes as they come, after a `Start`. It throws a PlatformError. */
  readonly chunks: AsyncGenerator<Uint8Array>
  /** Lets the stream go, read or not. */
  readonly release: () => void
}

/** Starts to read at once: a stream that is left for a turn of the event loop may flow away, or fail unheard. */
export const holdStream = (stream: AsyncIterable<Uint8Array | string>, compression?: Compression): HeldStream => {
  const isLate = hasLostData(stream as Partial<Readable>)
  const iterator = stream[Symbol.asyncIterator]()
  const first = Promise.resolve(iterator.next())
  first.catch(() => {})
  let isWaiting = true
  let isOver = false

  const letGo = async (): Promise<void> => {
    if (isOver) return
    isOver = true
    const returning = Promise.resolve(iterator.return?.()).catch(() => {})
    // It queues behind a read, which may never end.
    if (isWaiting) (stream as Partial<Readable>).destroy?.()
    else await returning
  }

  async function* chunks(): AsyncGenerator<Uint8Array> {
    // A string may end in the first half of a surrogate pair.
    let held = ""
    let isChecked = compression !== undefined
    try {
      yield new Start(STREAM)
      if (isLate) throw new Error("it has been read from already. Hand it over before anything is awaited")
      for (let next = await first; next.done !== true; next = await iterator.next()) {
        isWaiting = false
        const chunk = next.value
        if (typeof chunk === "string") {
          const text = held + chunk
          held = isHighSurrogate(text.charCodeAt(text.length - 1)) ? text.slice(-1) : ""
          yield Buffer.from(text.slice(0, text.length - held.length))
        } else {
          const why = isChecked ? undefined : whyNot("none", chunk)
          if (why !== undefined) throw new Error(why)
          yield chunk
        }
        isChecked = isWaiting = true
      }
      isOver = true
    } catch (error) {
      throw ioError("read", STREAM, error)
    } finally {
      await letGo()
    }
    yield Buffer.from(held)
  }
  return { chunks: chunks(), release: () => void letGo() }
}
