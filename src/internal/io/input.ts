/** Opens an input by its path, whatever lies behind that. */
import * as fs from "node:fs"
import * as net from "node:net"
import type { Readable } from "node:stream"
import type { PlatformError } from "@effect/platform/Error"
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import { expecting } from "./binaryFormats.ts"
import { type Compression, compressionOf, whyUnavailable } from "./compression.ts"
import { decompress } from "./decompress.ts"
import { attempt, ioError } from "./errors.ts"
import { fromBytes, type InputFile } from "./InputFile.ts"
import { muted, readFrom } from "./nodeStreams.ts"
import { isStdin } from "./paths.ts"
import { regularFile, TRUNCATED } from "./regularFile.ts"

export const STDIN = "<stdin>"
/** Large, since the buffers are used again, and each read costs a hand-over between threads. */
const CHUNK_BYTES = 1 << 20
const STREAM_BYTES = 256 << 10

export interface InputOptions {
  /** By default it goes by the extension. With "none" the bytes are given as they are, whatever they look like. */
  readonly compression?: Compression | undefined
  /** Told of the bytes read, before any decompression. */
  readonly onRead?: ((count: number) => void) | undefined
  /** About how much to hold in memory. */
  readonly chunkBytes?: number | undefined
  /** For a plain regular file: the offset of the first byte to read, and that after the last. */
  readonly start?: number | undefined
  readonly end?: number | undefined
}

const isDirectory = (path: string): PlatformError => ioError("read", path, "it is a directory", "BadResource")

const fromReadable = (name: string, readable: Readable): InputFile => ({
  name,
  read: readFrom(muted(readable), name),
  close: Effect.sync(() => void readable.destroy())
})

const stdin = (): InputFile => {
  const info = fs.fstatSync(0)
  // Node would read a directory as empty.
  if (info.isDirectory()) throw isDirectory(STDIN)
  if (!info.isFile()) return fromReadable(STDIN, process.stdin)
  // Not by position: whoever had the descriptor before may have read a part.
  const stream = muted(fs.createReadStream("", { fd: 0, autoClose: false, highWaterMark: STREAM_BYTES }))
  const read = Effect.filterOrFail(
    readFrom(stream, STDIN),
    () => fs.fstatSync(0).size >= info.size,
    () => ioError("read", STDIN, TRUNCATED)
  )
  return { name: STDIN, read, close: Effect.void }
}

/** The bytes as they are stored. */
const stored = (path: string, { chunkBytes = CHUNK_BYTES, end, start = 0 }: InputOptions): InputFile => {
  // Opening a named pipe would otherwise wait for its writer, where no signal can interrupt.
  const fd = fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK)
  const info = fs.fstatSync(fd, { bigint: true })
  if (info.isFIFO()) return fromReadable(path, new net.Socket({ fd, readable: true, writable: false }))
  if (info.isFile() && info.size > chunkBytes) return regularFile(path, fd, info, { start, end, chunkBytes })
  try {
    if (info.isDirectory()) throw isDirectory(path)
    // Waiting for another thread would take longer than a small file's lines do. Those of /proc give no size.
    if (info.isFile()) return fromBytes(path, fs.readFileSync(fd).subarray(start, end))
    return fromReadable(path, fs.createReadStream(path))
  } finally {
    fs.closeSync(fd)
  }
}

const asText = (
  raw: InputFile,
  { chunkBytes = CHUNK_BYTES, compression, onRead, start = 0 }: InputOptions
): InputFile => {
  const file = onRead ? { ...raw, read: Effect.map(raw.read, (chunk) => (chunk && onRead(chunk.length), chunk)) } : raw
  if (compression === "none" || start > 0) return file
  const codec = compressionOf(file.name, compression)
  return expecting("none", codec === "none" ? file : decompress(expecting(codec, file), codec, chunkBytes))
}

type Opening = Effect.Effect<InputFile, PlatformError, Scope>

const opening = (name: string, open: () => InputFile, options: InputOptions): Opening =>
  Effect.suspend(() => {
    const why = whyUnavailable(compressionOf(name, options.compression))
    if (why !== undefined) return ioError("open", name, why, "BadResource")
    return Effect.acquireRelease(
      attempt("open", name, () => asText(open(), options)),
      (file) => file.close
    )
  })

/** A file, pipe or device, or stdin for `-`, decompressed. Any number can be open at once. */
export const openInput = (path: string, options: InputOptions = {}): Opening =>
  isStdin(path) ? opening(STDIN, stdin, options) : opening(path, () => stored(path, options), options)

/** The same for bytes from anywhere else. */
export const unpack = (raw: InputFile, options: InputOptions): Opening => opening(raw.name, () => raw, options)
