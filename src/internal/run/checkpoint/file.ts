/** The checkpoint file: a line that names the format, frames of MessagePack, and a checksum. */
import { createHash } from "node:crypto"
import * as Path from "node:path"
import type { PlatformError } from "@effect/platform/Error"
import { type File, FileSystem } from "@effect/platform/FileSystem"
import { Decoder, Encoder } from "@msgpack/msgpack"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Option from "effect/Option"
import * as ParseResult from "effect/ParseResult"
import * as Scope from "effect/Scope"
import { checkRoom } from "../../execute/heap.ts"
import { naming } from "../../io/errors.ts"
import { complete } from "../../io/outlet.ts"
import { replacingPrivately } from "../../io/replacing.ts"
import { destination } from "../../io/paths.ts"
import { StateTooLarge } from "../../diagnostic/errors.ts"
import { Refused } from "../../diagnostic/Refused.ts"
import { ByteWriter } from "../../text/ByteWriter.ts"
import type { Constants } from "./Constants.ts"
import { Format1, fromFormat1 } from "./format1.ts"
import { Header } from "./header.ts"
import { Rebuilder, type SinkBySize, type Sinks } from "./Rebuilder.ts"
import { FRAME_TOKENS } from "./tokens.ts"

const VERSION = 2
const FIRST_LINE = /^linemill checkpoint (\d{1,9})\n/
const LENGTH_BYTES = 4
const CHECKSUM_BYTES = 32
const BLOCK_BYTES = 256 << 10
/** Bounds the lists in the header, such as that of the inputs. */
const LONGEST_LIST = 1 << 20

export const startAgain = (path: string): string => `To start again from the beginning, delete ${path}`

export const damaged = (path: string, why: string): Refused =>
  new Refused({ message: `the checkpoint ${path} is damaged: ${why}. ${startAgain(path)}` })

/** One name, so that what a killed run leaves is removed by the next. The lock keeps it to one writer. */
const temporaryName = (target: string): string => `.${Path.basename(target)}.linemill-tmp`

export const removeTemporary = (path: string): Effect.Effect<void, PlatformError, FileSystem> =>
  Effect.gen(function* () {
    const target = yield* destination(path)
    yield* (yield* FileSystem).remove(Path.join(Path.dirname(target), temporaryName(target)), { force: true })
  })

function* blocks(header: Header, state: Iterable<Uint8Array>): Generator<Uint8Array, void> {
  const checksum = createHash("sha256")
  const out = new ByteWriter()
  const length = Buffer.alloc(LENGTH_BYTES)
  const append = (bytes: Uint8Array): void => {
    length.writeUInt32BE(bytes.length)
    out.raw(length)
    out.raw(bytes)
  }
  const block = (): Uint8Array => {
    const bytes = out.take()
    checksum.update(bytes)
    return bytes
  }
  out.text(`linemill checkpoint ${VERSION}\n`)
  // Otherwise an absent field of the header would come back as null.
  append(new Encoder({ ignoreUndefined: true }).encodeSharedRef(header))
  for (const frame of state) {
    append(frame)
    if (out.length >= BLOCK_BYTES) yield block()
  }
  yield Buffer.concat([block(), checksum.digest()])
}

/** Replaces the checkpoint atomically. What `state` throws is a defect. */
export const write = (path: string, header: Header, state: Iterable<Uint8Array>): Effect.Effect<void, PlatformError> =>
  Effect.gen(function* () {
    const outlet = yield* replacingPrivately(path, temporaryName(yield* destination(path)))
    for (const block of blocks(header, state)) yield* outlet.write(block)
    yield* complete([outlet])
  }).pipe(Effect.scoped)

/** A checkpoint whose checksum holds. The state is read only when it is wanted, and only once. */
export interface Saved {
  readonly header: Header
  readonly stateInto: (
    sinks: Sinks | SinkBySize,
    constants?: Constants
  ) => Effect.Effect<unknown, PlatformError | Refused>
}

const readAt = (file: File, path: string, at: number, count: number): Effect.Effect<Buffer, PlatformError> =>
  Effect.zipRight(file.seek(at, "start"), file.readAlloc(count)).pipe(
    Effect.map(Option.getOrElse(() => new Uint8Array(0))),
    Effect.map(({ buffer, byteOffset, length }) => Buffer.from(buffer, byteOffset, length)),
    Effect.mapError(naming(path))
  )

/** Checks the first line and the checksum, and gives the version and the extent of the frames. */
const check = (
  file: File,
  path: string
): Effect.Effect<[version: number, start: number, end: number], PlatformError | Refused> =>
  Effect.gen(function* () {
    const firstLine = FIRST_LINE.exec((yield* readAt(file, path, 0, 32)).toString("latin1"))
    if (firstLine === null)
      return yield* new Refused({ message: `${path} is damaged or is not a checkpoint: name another, or delete it` })
    const version = Number(firstLine[1])
    if (version < 1 || version > VERSION) {
      const message = `the checkpoint ${path} has format ${firstLine[1]}, which needs another release of linemill`
      return yield* new Refused({ message })
    }
    const end = Math.max(0, Number((yield* file.stat).size) - CHECKSUM_BYTES)
    const checksum = createHash("sha256")
    for (let at = 0; at < end; at += BLOCK_BYTES)
      checksum.update(yield* readAt(file, path, at, Math.min(BLOCK_BYTES, end - at)))
    if (checksum.digest().equals(yield* readAt(file, path, end, CHECKSUM_BYTES)))
      return [version, firstLine[0].length, end]
    return yield* damaged(path, "its checksum does not match")
  })

/** Holds the file open until the state has been read, so a run that replaces it meanwhile changes nothing here. */
export const read = (path: string): Effect.Effect<Saved, PlatformError | Refused, FileSystem | Scope.Scope> =>
  Effect.gen(function* () {
    const fs = yield* FileSystem
    if ((yield* fs.stat(path)).type !== "File")
      return yield* new Refused({ message: `the checkpoint ${path} must be a regular file` })
    const scope = yield* Effect.flatMap(Effect.scope, (outer) => Scope.fork(outer, outer.strategy))
    const file = yield* Scope.extend(fs.open(path), scope)
    const [version, start, end] = yield* check(file, path)
    const parsing = <A>(parse: () => A): Effect.Effect<A, Refused> =>
      Effect.catchAllDefect(Effect.sync(parse), (error) =>
        error instanceof StateTooLarge ? Effect.die(error) : damaged(path, "its contents do not fit the format")
      )
    const frameAt = (at: number): Effect.Effect<Buffer, PlatformError | Refused> =>
      Effect.gen(function* () {
        const length = at + LENGTH_BYTES > end ? Infinity : (yield* readAt(file, path, at, LENGTH_BYTES)).readUInt32BE()
        if (at + LENGTH_BYTES + length > end) return yield* damaged(path, "a frame runs past its end")
        return yield* readAt(file, path, at + LENGTH_BYTES, length)
      })

    const first = yield* frameAt(start)
    const headerDecoder = new Decoder({ maxArrayLength: Math.min(first.length, LONGEST_LIST) })
    const header = yield* parsing(() => {
      const stored = headerDecoder.decode(first)
      return version === 1
        ? fromFormat1(ParseResult.decodeUnknownSync(Format1)(stored))
        : ParseResult.decodeUnknownSync(Header)(stored)
    })
    const stateInto: Saved["stateInto"] = (sinks, constants) =>
      Effect.gen(function* () {
        const decoder = new Decoder({ maxArrayLength: FRAME_TOKENS, maxMapLength: 0 })
        const rebuilder = new Rebuilder(sinks, { constants })
        for (let at = start + LENGTH_BYTES + first.length; at < end;) {
          const frame = yield* frameAt(at)
          yield* parsing(() => rebuilder.take(decoder.decode(frame) as Array<unknown>))
          checkRoom(`the state in ${path} does not fit in memory`, "start again with a machine that keeps less")
          at += LENGTH_BYTES + frame.length
        }
        return yield* parsing(() => rebuilder.finish())
      }).pipe(Effect.ensuring(Scope.close(scope, Exit.void)))
    return { header, stateInto }
  })
