import * as fs from "node:fs"
import * as net from "node:net"
import type { Readable, Writable } from "node:stream"
import type { PlatformError } from "@effect/platform/Error"
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import { errorCode, ioError } from "./errors.ts"

const ignore = (): void => {}

/** Errors reach us through callbacks and `errored`; unheard, the event would crash the process. */
export const muted = <S extends Readable | Writable>(stream: S): S =>
  stream.listeners("error").includes(ignore) ? stream : (stream.on("error", ignore) as S)

export const owned = <S extends Readable | Writable>(
  open: () => S,
  name: string
): Effect.Effect<S, PlatformError, Scope> =>
  Effect.acquireRelease(
    Effect.try({ try: () => muted(open()), catch: (error) => ioError("open", name, error) }),
    (stream) => Effect.sync(() => stream.destroy())
  )

/** The next chunk, or `undefined` at the end. Unlike the stream's iterator, it gives what was buffered before an error. */
export const readFrom = (readable: Readable, name: string): Effect.Effect<Uint8Array | undefined, PlatformError> =>
  Effect.async((resume) => {
    const events = ["readable", "end", "close", "error"]
    const stopListening = (): void => {
      for (const event of events) readable.off(event, attempt)
    }
    const attempt = (): void => {
      const isOver = readable.readableEnded || readable.destroyed || readable.errored !== null
      const chunk: Uint8Array | null = readable.read()
      if (chunk === null && !isOver) return
      stopListening()
      const failure = chunk === null && readable.errored
      resume(failure ? Effect.fail(ioError("read", name, failure)) : Effect.succeed(chunk ?? undefined))
    }
    // Without a lasting listener, the stream would start to flow between two reads.
    if (readable.listenerCount("readable") === 0) readable.on("readable", ignore)
    for (const event of events) readable.on(event, attempt)
    attempt()
    return Effect.sync(stopListening)
  })

/** Waits for the write's own callback: that is the backpressure, and the only sure report of a failure. */
export const writeTo = (writable: Writable, name: string, bytes: Uint8Array): Effect.Effect<void, PlatformError> =>
  Effect.async((resume) => {
    writable.write(bytes, (error) => resume(error ? Effect.fail(ioError("write", name, error)) : Effect.void))
  })

/** Opens a named pipe without blocking a thread, which a signal could not then interrupt. */
export const openPipe = (
  path: string,
  direction: "read" | "write"
): Effect.Effect<net.Socket, PlatformError, Scope> => {
  const readable = direction === "read"
  const flags = (readable ? fs.constants.O_RDONLY : fs.constants.O_WRONLY) | fs.constants.O_NONBLOCK
  return owned(() => new net.Socket({ fd: fs.openSync(path, flags), readable, writable: !readable }), path).pipe(
    // Nobody is reading yet.
    Effect.catchIf(
      (error) => errorCode(error) === "ENXIO",
      () => Effect.delay(openPipe(path, direction), 20)
    )
  )
}
