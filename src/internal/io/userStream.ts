/** A Node or web stream, or any other async iterable of bytes or strings, that a script has handed over. */
import type { Readable } from "node:stream"
import * as Effect from "effect/Effect"
import { isHighSurrogate } from "../text/bytes.ts"
import { ioError } from "./errors.ts"
import type { InputFile } from "./InputFile.ts"

const NAME = "<stream>"

type Chunks = AsyncIterable<Uint8Array | string>

/** Node throws away what a child process wrote if nobody is reading when it exits. */
const hasLostData = ({ readableDidRead, readableEnded, readableFlowing }: Partial<Readable>): boolean =>
  readableDidRead === true && (readableEnded === true || readableFlowing === true)

export interface HeldStream {
  /** The chunks, none of them empty. It throws a PlatformError. */
  readonly chunks: AsyncGenerator<Uint8Array, void>
  /** Lets the stream go, read or not. */
  readonly release: () => void
}

/** Starts to read at once: a stream that is left for a turn of the event loop may flow away, or fail unheard. */
export const holdChunks = (stream: Chunks): HeldStream => {
  const isLate = hasLostData(stream as Partial<Readable>)
  const iterator = stream[Symbol.asyncIterator]()
  const first = Promise.resolve(iterator.next())
  first.catch(() => {})
  let isOver = false

  const release = (): void => {
    if (isOver) return
    isOver = true
    // Not waited for, since it queues behind a read that may never end.
    Promise.resolve(iterator.return?.()).catch(() => {})
    ;(stream as Partial<Readable>).destroy?.()
  }

  async function* chunks(): AsyncGenerator<Uint8Array, void> {
    // A string may end in the first half of a surrogate pair.
    let held = ""
    try {
      if (isLate) throw new Error("it has been read from already. Hand it over before anything is awaited")
      for (let next = await first; next.done !== true; next = await iterator.next()) {
        let chunk = next.value
        if (typeof chunk === "string") {
          const text = held + chunk
          held = isHighSurrogate(text.charCodeAt(text.length - 1)) ? text.slice(-1) : ""
          chunk = Buffer.from(text.slice(0, text.length - held.length))
        } else if (!ArrayBuffer.isView(chunk)) throw new Error("its chunks must be bytes or strings")
        if (chunk.length > 0) yield chunk
      }
      isOver = true
      if (held !== "") yield Buffer.from(held)
    } catch (error) {
      throw ioError("read", NAME, error)
    } finally {
      release()
    }
  }
  return { chunks: chunks(), release }
}

/** As `holdChunks`. Whoever calls this must see that it is closed. */
export const holdStream = (stream: Chunks): InputFile => {
  const { chunks, release } = holdChunks(stream)
  const next = Effect.tryPromise({ try: () => chunks.next(), catch: (error) => ioError("read", NAME, error) })
  return { name: NAME, read: Effect.map(next, ({ value }) => value ?? undefined), close: Effect.sync(release) }
}
