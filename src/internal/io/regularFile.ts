/** Reads a regular file by position, and fails if what was being read is taken away. */
import * as fs from "node:fs"
import * as Effect from "effect/Effect"
import { attempt, ioError } from "./errors.ts"
import type { InputFile } from "./InputFile.ts"
import { fileId } from "./paths.ts"

/** Each read starts this far back. If those bytes differ, the file was emptied and has been filled again. */
const OVERLAP = 256
/** A smaller read takes less time than handing it to another thread. */
const READ_AHEAD_BYTES = 128 << 10
/** Further files are opened again for each read, so that any number can be merged under a low `ulimit -n`. */
const MOST_DESCRIPTORS = 64

let descriptors = 0

export const TRUNCATED = "it was truncated or rewritten while it was being read"

export interface Range {
  readonly start: number
  /** Without it, the file is read until it has no more. */
  readonly end: number | undefined
  readonly chunkBytes: number
}

/** Takes over the descriptor. */
export const regularFile = (name: string, opened: number, info: fs.BigIntStats, range: Range): InputFile => {
  const { chunkBytes, end = Infinity } = range
  const expected = Math.min(end, Number(info.size))
  let fd = descriptors < MOST_DESCRIPTORS ? opened : undefined
  if (fd === undefined) fs.closeSync(opened)
  else descriptors++
  const path = fd === undefined ? fs.realpathSync.native(name) : name
  let position = range.start
  let before = Buffer.alloc(0)
  /** Two take turns where one is filled while the other is in use. */
  let buffers: Array<Buffer> = []
  let turn = 0
  let ahead: Promise<Uint8Array | undefined> | undefined
  let isOver = false

  const space = (): Buffer =>
    (buffers[turn] ??= Buffer.allocUnsafeSlow(OVERLAP + chunkBytes)).subarray(
      0,
      before.length + Math.min(chunkBytes, end - position)
    )

  const accept = (filled: Buffer): Uint8Array | undefined => {
    const chunk = filled.subarray(before.length)
    const isCutShort = chunk.length === 0 && position < expected
    if (isCutShort || !before.equals(filled.subarray(0, before.length))) throw new Error(TRUNCATED)
    before = Buffer.from(filled.subarray(-OVERLAP))
    position += chunk.length
    isOver ||= chunk.length === 0
    return chunk.length === 0 ? undefined : chunk
  }

  const readNow = (): Uint8Array | undefined => {
    const from = fd ?? fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK)
    try {
      if (from !== fd && fileId(fs.fstatSync(from, { bigint: true })) !== fileId(info))
        throw new Error("it was replaced while it was being read")
      const buffer = space()
      return accept(buffer.subarray(0, fs.readSync(from, buffer, 0, buffer.length, position - before.length)))
    } finally {
      if (from !== fd) fs.closeSync(from)
    }
  }

  const readLater = (): Promise<Uint8Array | undefined> => {
    turn ^= 1
    const buffer = space()
    const reading = new Promise<number>((resolve, reject) =>
      fs.read(fd!, buffer, 0, buffer.length, position - before.length, (error, count) =>
        error ? reject(error) : resolve(count)
      )
    ).then((count) => accept(buffer.subarray(0, count)))
    // A failure waits for whoever asks for that chunk.
    reading.catch(() => {})
    return reading
  }

  const readAhead = async (): Promise<Uint8Array | undefined> => {
    const chunk = await (ahead ??= readLater())
    if (!isOver) ahead = readLater()
    return chunk
  }

  const close = async (): Promise<void> => {
    isOver = true
    await ahead?.catch(() => {})
    if (fd !== undefined) {
      descriptors--
      fs.closeSync(fd)
    }
    fd = ahead = undefined
    buffers = []
  }

  const read =
    fd !== undefined && chunkBytes >= READ_AHEAD_BYTES
      ? Effect.tryPromise({ try: readAhead, catch: (error) => ioError("read", name, error) })
      : attempt("read", name, readNow)
  return { name, read: Effect.suspend(() => (isOver ? Effect.succeed(undefined) : read)), close: Effect.promise(close) }
}
