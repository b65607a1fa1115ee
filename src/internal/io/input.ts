import * as fs from "node:fs"
import type { PlatformError } from "@effect/platform/Error"
import { type File, FileSystem } from "@effect/platform/FileSystem"
import * as Arrays from "effect/Array"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Option from "effect/Option"
import * as Stream from "effect/Stream"
import { Start } from "../read/Start.ts"
import { isHighSurrogate } from "../text/bytes.ts"
import { ioError, naming } from "./errors.ts"
import { gunzip, isGzip } from "./gzip.ts"
import { type Borrower, chunksOf, muted, openPipe, owned } from "./nodeStreams.ts"

export type Bytes<R = FileSystem> = Stream.Stream<Uint8Array, PlatformError, R>

export const STDIN = "<stdin>"
const CHUNK_BYTES = 256 << 10
/** Larger, since these are not garbage, and each read costs a hand-over between threads. */
const LENT_BYTES = 1 << 20
/** Waiting for the file system takes longer than a small file's lines do, so this many are asked for at once. */
export const FILES_AT_ONCE = 16

export const isStdin = (path: string): boolean => path === "-" || path === "/dev/stdin"

export const named = <E, R>(source: string, bytes: Stream.Stream<Uint8Array, E, R>): Stream.Stream<Uint8Array, E, R> =>
  Stream.concat(Stream.succeed(new Start(source)), bytes)

export const isDirectory = (path: string): PlatformError => ioError("read", path, "it is a directory", "BadResource")

const stdin = (borrower?: Borrower): Bytes<never> =>
  Stream.unwrapScoped(
    Effect.gen(function* () {
      const info = fs.fstatSync(0)
      // Node would read a directory as empty.
      if (info.isDirectory()) return yield* isDirectory(STDIN)
      const file = (): fs.ReadStream => fs.createReadStream("", { fd: 0, autoClose: false, highWaterMark: CHUNK_BYTES })
      return chunksOf(info.isFile() ? muted(file()) : yield* owned(() => process.stdin, STDIN), STDIN, borrower)
    })
  )

/**
 * An open regular file, from its position to its end. Each chunk is read while the one before is being worked on. With a
 * borrower, two buffers take turns, so a chunk is valid only until the next is asked for.
 */
export const remainder = (file: File, path: string, borrower?: Borrower): Bytes<never> =>
  Stream.unwrapScoped(
    Effect.gen(function* () {
      const lent: Array<Buffer> = []
      let turn = 0
      const lend = (size: number): Buffer =>
        lent[(turn ^= 1)]?.length === size ? lent[turn]! : (lent[turn] = Buffer.allocUnsafeSlow(size))
      const begin = (): Fiber.Fiber<Uint8Array, PlatformError> => {
        const buffer = borrower ? lend(Math.max(LENT_BYTES, borrower.appetite)) : Buffer.alloc(CHUNK_BYTES)
        // Unlike `fork`, this starts the read now, before the consumer takes the thread.
        return Effect.runFork(Effect.map(file.read(buffer), (count) => buffer.subarray(0, Number(count))))
      }
      let reading = begin()
      yield* Effect.addFinalizer(() => Fiber.await(reading))
      return Stream.repeatEffectOption(
        Effect.suspend(() => Fiber.join(reading)).pipe(
          Effect.mapError((error) => Option.some(naming(path)(error))),
          Effect.tap((chunk) => (chunk.length === 0 ? Effect.fail(Option.none()) : void (reading = begin())))
        )
      )
    })
  )

/** Buffers and a fiber of its own would cost far more than such a file's lines. Those of /proc give no size. */
const isSmall = ({ size, type }: File.Info): boolean => type === "File" && size > 0 && size <= LENT_BYTES

/** The bytes as they are stored. The FileSystem service reads by position, which only a regular file has. */
const stored = (path: string, borrower: Borrower | undefined): Bytes =>
  Stream.unwrapScoped(
    Effect.gen(function* () {
      const service = yield* FileSystem
      const info = yield* service.stat(path)
      const { type } = info
      if (isSmall(info)) return Stream.succeed(yield* service.readFile(path))
      if (type === "Directory") return yield* isDirectory(path)
      if (type === "File") return remainder(yield* service.open(path), path, borrower)
      return chunksOf(
        yield* type === "FIFO" ? openPipe(path, "read") : owned(() => fs.createReadStream(path), path),
        path,
        borrower
      )
    })
  )

interface InputOptions {
  /** Told of the bytes read, before any decompression. */
  readonly onRead?: (count: number) => void
  readonly lendTo?: Borrower | undefined
}

const counted = (bytes: Bytes, { onRead }: InputOptions): Bytes =>
  onRead ? Stream.map(bytes, (chunk) => (onRead(chunk.length), chunk)) : bytes

/** One input by its path. */
export const input = (path: string, options: InputOptions = {}): Bytes => {
  const { lendTo } = options
  const raw = counted(isStdin(path) ? stdin(lendTo) : stored(path, lendTo), options)
  return named(isStdin(path) ? STDIN : path, isGzip(path) ? gunzip(raw, path, lendTo) : raw)
}

/** Several inputs as one chunk, if they are all small, plain files that can be read. */
const together = (paths: ReadonlyArray<string>): Effect.Effect<Array<Uint8Array> | undefined, never, FileSystem> =>
  Effect.gen(function* () {
    if (paths.length === 1 || paths.some((path) => isStdin(path) || isGzip(path))) return undefined
    const service = yield* FileSystem
    const concurrency = "unbounded"
    const infos = yield* Effect.forEach(paths, service.stat, { concurrency })
    if (!infos.every(isSmall)) return undefined
    const contents = yield* Effect.forEach(paths, service.readFile, { concurrency })
    return paths.flatMap((path, index) => [new Start(path), contents[index]!])
  }).pipe(Effect.orElseSucceed(() => undefined))

export const inputs = (paths: ReadonlyArray<string>, options: InputOptions = {}): Bytes =>
  Stream.flatMap(Stream.fromIterable(Arrays.chunksOf(paths, FILES_AT_ONCE)), (group) =>
    Stream.unwrap(
      Effect.map(together(group), (all) =>
        all
          ? counted(Stream.fromIterable(all), options)
          : Stream.flatMap(Stream.fromIterable(group), (path) => input(path, options))
      )
    )
  )

const lenders = new WeakMap<object, (borrower: Borrower) => Bytes>()

/** A stream that anyone may consume, so each chunk is a buffer of its own. */
const lendable = <R extends FileSystem>(open: (borrower?: Borrower) => Bytes<R>): Bytes<R> => {
  const stream = open()
  lenders.set(stream, open)
  return stream
}

export const files = (paths: ReadonlyArray<string>): Bytes => lendable((lendTo) => inputs(paths, { lendTo }))

export const standardInput: Bytes<never> = lendable((borrower) => named(STDIN, stdin(borrower)))

/** The same bytes, for a consumer that keeps no chunk. Where they come straight from one of those two, they are lent. */
export const borrowed = (bytes: Stream.Stream<Uint8Array, unknown, unknown>, lendTo: Borrower): typeof bytes =>
  lenders.get(bytes)?.(lendTo) ?? bytes

/** A Node or web stream, or any other async iterable, of bytes or strings, as one input. It throws a PlatformError. */
export async function* asBytes(chunks: AsyncIterable<Uint8Array | string>): AsyncGenerator<Uint8Array> {
  const name = "<stream>"
  yield new Start(name)
  // A string may end in the first half of a surrogate pair.
  let held = ""
  try {
    for await (const chunk of chunks) {
      if (typeof chunk !== "string") yield chunk
      else {
        const text = held + chunk
        held = isHighSurrogate(text.charCodeAt(text.length - 1)) ? text.slice(-1) : ""
        yield Buffer.from(text.slice(0, text.length - held.length))
      }
    }
  } catch (error) {
    throw ioError("read", name, error)
  }
  yield Buffer.from(held)
}

export const fromAsync = (chunks: AsyncIterable<Uint8Array | string>): Bytes<never> =>
  Stream.suspend(() => Stream.fromAsyncIterable(asBytes(chunks), (error) => error as PlatformError))

export const textChunks = (text: string): Array<Uint8Array> => [new Start("<text>"), Buffer.from(text)]

export const fromText = (text: string): Stream.Stream<Uint8Array> =>
  Stream.suspend(() => Stream.fromIterable(textChunks(text)))
