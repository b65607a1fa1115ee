import * as fs from "node:fs"
import * as net from "node:net"
import type { Readable, Writable } from "node:stream"
import type { PlatformError } from "@effect/platform/Error"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import type { Scope } from "effect/Scope"
import * as Stream from "effect/Stream"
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

/** A consumer that is done with each chunk before it asks for the next, so that buffers can be used again. */
export interface Borrower {
  /** How many bytes it would like at once, where that is more than usual. */
  readonly appetite: number
}

/** A large chunk is waited for only while it comes this fast. A slower writer does better working alongside. */
const BYTES_PER_MS = 100 << 10

/** Reads on demand. Unlike the stream's own iterator, it delivers what was buffered before an error. */
export const chunksOf = (
  readable: Readable,
  name: string,
  borrower?: Borrower
): Stream.Stream<Uint8Array, PlatformError> =>
  Stream.repeatEffectOption(
    Effect.async<Uint8Array, Option.Option<PlatformError>>((resume) => {
      const events = ["readable", "end", "close", "error"]
      const asked = performance.now()
      let wanted = borrower?.appetite || undefined
      const checkPace = (): void => {
        if (readable.readableLength > (performance.now() - asked) * BYTES_PER_MS) return
        wanted = undefined
        clearInterval(timer)
        attempt()
      }
      const timer = wanted && setInterval(checkPace, 2)
      const stopListening = (): void => {
        clearInterval(timer)
        for (const event of events) readable.off(event, attempt)
      }
      const attempt = (): void => {
        const isOver = readable.readableEnded || readable.destroyed || readable.errored !== null
        const chunk: Uint8Array | null = readable.read(isOver ? undefined : wanted)
        if (chunk === null && !isOver) return
        stopListening()
        const failure = Option.map(Option.fromNullable(readable.errored), (error) => ioError("read", name, error))
        resume(chunk === null ? Effect.fail(failure) : Effect.succeed(chunk))
      }
      // Without a lasting listener, the stream would start to flow between two reads.
      if (readable.listenerCount("readable") === 0) readable.on("readable", ignore)
      for (const event of events) readable.on(event, attempt)
      attempt()
      return Effect.sync(stopListening)
    })
  )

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
