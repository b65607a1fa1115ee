import type { Transform } from "node:stream"
import type { Zlib } from "node:zlib"
import type { PlatformError } from "@effect/platform/Error"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Fiber from "effect/Fiber"
import { messageOf } from "../diagnostic/errors.ts"
import { type Codec, decompressor } from "./compression.ts"
import { ioError } from "./errors.ts"
import { forEachChunk, type InputFile } from "./InputFile.ts"
import { muted, readFrom, writeTo } from "./nodeStreams.ts"
import { ZstdFrames } from "./ZstdFrames.ts"

const LARGEST_CHUNK = 256 << 10
const SMALLEST_CHUNK = 64

/** Writes to a decompressor all that is meant for it, and gives whether another must follow. */
type Feed = (into: Transform & Zlib) => Effect.Effect<boolean, PlatformError>

const broken = ({ name }: InputFile, cause: string): PlatformError => ioError("read", name, cause, "InvalidData")

/** zlib reads every member, and finds a cut itself. */
const feedGzip =
  (file: InputFile): Feed =>
  (into) => {
    let offered = 0
    const offer = (chunk: Uint8Array): Effect.Effect<void, PlatformError> =>
      Effect.gen(function* () {
        if (into.bytesWritten === offered) yield* writeTo(into, file.name, chunk)
        offered += chunk.length
        // zlib stops without a word at a zero byte after a member. That is fine only for padding.
        const unread = chunk.subarray(Math.max(0, chunk.length - (offered - into.bytesWritten)))
        if (unread.some((byte) => byte !== 0)) yield* broken(file, "there is more after the last gzip member")
      })
    return Effect.as(forEachChunk(file, offer), false)
  }

/** A frame to each decompressor. */
const feedZstd = (file: InputFile): Feed => {
  const frames = new ZstdFrames()
  let rest: Uint8Array | undefined
  return (into) =>
    Effect.gen(function* () {
      do {
        const bytes = rest ?? (yield* file.read)
        if (bytes === undefined) return yield* broken(file, "broken zstd data: unexpected end of file")
        const count = yield* Effect.try({
          try: () => frames.take(bytes),
          catch: (error) => broken(file, `broken zstd data: ${messageOf(error)}`)
        })
        yield* writeTo(into, file.name, bytes.subarray(0, count))
        rest = count < bytes.length ? bytes.subarray(count) : undefined
      } while (frames.isInsideFrame)
      return (rest ??= yield* file.read) !== undefined
    })
}

/** A file that is cut off fails after the bytes that it does hold, so its reader never sees an end. */
export const decompress = (file: InputFile, codec: Codec, chunkBytes: number): InputFile => {
  const feed = codec === "gzip" ? feedGzip(file) : feedZstd(file)
  let current: { readonly stream: Transform; readonly feeder: Fiber.Fiber<boolean, PlatformError> } | undefined
  let isOver = false

  const begin = (): NonNullable<typeof current> => {
    const stream = muted(decompressor(codec, Math.max(SMALLEST_CHUNK, Math.min(chunkBytes, LARGEST_CHUNK))))
    const end = Effect.sync(() => stream.end())
    return { stream, feeder: Effect.runFork(Effect.ensuring(feed(stream), end)) }
  }

  const stop = Effect.suspend(() => {
    const stopped = current
    current = undefined
    if (stopped === undefined) return Effect.void
    return Effect.map(Fiber.interrupt(stopped.feeder), () => void stopped.stream.destroy())
  })

  const read: InputFile["read"] = Effect.gen(function* () {
    while (!isOver) {
      const { feeder, stream } = (current ??= begin())
      const chunk = yield* Effect.either(readFrom(stream, file.name))
      if (Either.isLeft(chunk)) {
        // If the file itself could not be read, that is why its data stops short.
        if (stream.writableEnded) yield* Effect.catchIf(Fiber.join(feeder), isWrite, () => Effect.void)
        return yield* broken(file, `broken ${codec} data: ${chunk.left.description}`)
      }
      if (chunk.right !== undefined) return chunk.right
      isOver = !(yield* Fiber.join(feeder))
      yield* stop
    }
    return undefined
  })
  return { name: file.name, read, close: Effect.suspend(() => ((isOver = true), Effect.zipRight(stop, file.close))) }
}

const isWrite = (error: PlatformError): boolean => error.method === "write"
