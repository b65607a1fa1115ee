import * as fs from "node:fs"
import * as net from "node:net"
import type { Readable, Writable } from "node:stream"
import type { PlatformError } from "@effect/platform/Error"
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import { attempt, failedWith, ioError } from "./errors.ts"

const ignore = (): void => {}

/** Errors reach us through callbacks and `errored`; unheard, the event would crash the process. */
export const muted = <S extends Readable | Writable>(stream: S): S =>
  stream.listeners("error").includes(ignore) ? stream : (stream.on("error", ignore) as S)

/** The next chunk, or `undefined` at the end. Unlike the stream's iterator, it gives what was buffered before an error. */
export const readFrom = (readable: Readable, name: string): Effect.Effect<Uint8Array | undefined, PlatformError> =>
  Effect.async((resume) => {
    const events = ["readable", "end", "close", "error"]
    const stopListening = (): void => {
      for (const event of events) readable.off(event, tryToRead)
    }
    const tryToRead = (): void => {
      const isOver = readable.readableEnded || readable.destroyed || readable.errored !== null
      const chunk: Uint8Array | null = readable.read()
      if (chunk === null && !isOver) return
      stopListening()
      const failure = chunk === null && readable.errored
      resume(failure ? Effect.fail(ioError("read", name, failure)) : Effect.succeed(chunk ?? undefined))
    }
    // Without a lasting listener, the stream would start to flow between two reads.
    if (readable.listenerCount("readable") === 0) readable.on("readable", ignore)
    for (const event of events) readable.on(event, tryToRead)
    tryToRead()
    return Effect.sync(stopListening)
  })

/** Waits for the write's own callback: that is the backpressure, and the only sure report of a failure. */
export const writeTo = (writable: Writable, name: string, bytes: Uint8Array): Effect.Effect<void, PlatformError> =>
  Effect.async((resume) => {
    writable.write(bytes, (error) => resume(error ? Effect.fail(ioError("write", name, error)) : Effect.void))
  })

/** Opens a named pipe to write to, without blocking a thread, which a signal could not then interrupt. */
export const openPipe = (path: string): Effect.Effect<net.Socket, PlatformError, Scope> =>
  Effect.acquireRelease(
    attempt("open", path, () => {
      const fd = fs.openSync(path, fs.constants.O_WRONLY | fs.constants.O_NONBLOCK)
      return muted(new net.Socket({ fd, readable: false, writable: true }))
    }),
    (pipe) => Effect.sync(() => pipe.destroy())
    // With that code, nobody is reading yet.
  ).pipe(Effect.catchIf(failedWith("ENXIO"), () => Effect.delay(openPipe(path), 20)))
