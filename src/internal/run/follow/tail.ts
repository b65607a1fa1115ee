import type { PlatformError } from "@effect/platform/Error"
import { type File, FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { isNotFound, naming } from "../../io/errors.ts"
import { statIfPresent } from "../../io/paths.ts"
import { closable, type Opening, type Tape } from "../../io/Tape.ts"
import { NO_BYTES, startsWith } from "../../text/bytes.ts"

const CHUNK_BYTES = 256 << 10
/** Enough of a file to tell it from another. */
export const SAMPLE_BYTES = 4 << 10

/** How far a file has been read, and the bytes just before that. */
export interface Mark {
  readonly position: number
  readonly recent: Uint8Array
}

const top: Mark = { position: 0, recent: NO_BYTES }

interface Status {
  readonly size: number
  readonly modified: number
  readonly isDeleted: boolean
}

export interface Tail extends Tape {
  /** Absent where nothing can be added, as to a compressed file. */
  readonly status?: Effect.Effect<Status, PlatformError> | undefined
  /** Its first bytes, as they were before any truncation. Looking at them may show one. */
  readonly head?: Effect.Effect<Uint8Array, PlatformError>
  /** Where reading stood when the file was found to have been truncated. It reads no more after that. */
  readonly cutAt?: (() => Mark | undefined) | undefined
}

export const inodeOf = ({ ino }: File.Info): string | undefined => Option.getOrUndefined(Option.map(ino, String))
export const modifiedOf = ({ mtime }: File.Info): number => Option.match(mtime, { onNone: () => 0, onSome: Number })

export const inodeAt = (path: string): Opening<string | undefined> =>
  Effect.map(statIfPresent(path), (info) => info && inodeOf(info))

export const wasCut = (tape: Tail): boolean => tape.cutAt?.() !== undefined
export const headOf = (tape: Tail): Effect.Effect<Uint8Array, PlatformError> => tape.head ?? Effect.succeed(NO_BYTES)

/** A copy has no writer to wait for. */
export const asCopy = (tape: Tail): Tail => ({ ...tape, status: undefined })

/**
 * Reads an open file as it grows, under whatever name it comes to have. Each read overlaps the last, which shows a
 * truncation even where the file has since grown past its old size.
 */
export const tail = (path: string, from: Mark = top): Opening<Tail> =>
  Effect.gen(function* () {
    const [file, close] = yield* closable((yield* FileSystem).open(path))
    // Reused, so that waiting allocates nothing to speak of.
    const scratch = Buffer.allocUnsafeSlow(SAMPLE_BYTES + CHUNK_BYTES)
    // The watch looks at a file while it is being read.
    const alone = Effect.unsafeMakeSemaphore(1).withPermits(1)
    let isCut = false
    let isClosed = false
    let mark = from
    let head = NO_BYTES
    let ahead: Uint8Array | undefined

    /** What the file holds from a place where it held `known`; nothing if it no longer does. */
    const reread = (position: number, known: Uint8Array, most: number): Effect.Effect<Uint8Array, PlatformError> =>
      Effect.gen(function* () {
        if (isCut || isClosed) return NO_BYTES
        yield* file.seek(position, "start")
        const bytes = scratch.subarray(0, Number(yield* file.read(scratch.subarray(0, most))))
        isCut = !startsWith(bytes, 0, known) || (position === 0 && !startsWith(bytes, 0, head))
        if (isCut) return NO_BYTES
        if (position === 0 && head.length < Math.min(bytes.length, SAMPLE_BYTES))
          head = Buffer.from(bytes.subarray(0, SAMPLE_BYTES))
        return bytes
      }).pipe(Effect.mapError(naming(path)))

    const readNext = Effect.gen(function* () {
      const { position, recent } = mark
      const bytes = yield* reread(position - recent.length, recent, scratch.length)
      if (bytes.length <= recent.length) return undefined
      const chunk = Buffer.from(bytes.subarray(recent.length))
      mark = { position: position + chunk.length, recent: Buffer.from(bytes.subarray(-SAMPLE_BYTES)) }
      return chunk
    })

    const read = Effect.suspend(() => {
      const chunk = ahead
      ahead = undefined
      return chunk ? Effect.succeed(chunk) : readNext
    })

    // The first chunk is kept, so that it outlives a truncation that comes while the file waits its turn.
    const lookAtTop = Effect.gen(function* () {
      if (mark.position === 0) ahead = yield* readNext
      else yield* reread(0, head, SAMPLE_BYTES)
      return head
    })

    yield* lookAtTop
    return {
      path,
      inode: inodeOf(yield* file.stat),
      read: alone(read),
      head: alone(lookAtTop),
      close: alone(Effect.suspend(() => ((isClosed = true), close))),
      status: Effect.mapBoth(file.stat, {
        onSuccess: (info) => ({
          size: Number(info.size),
          modified: modifiedOf(info),
          isDeleted: Option.contains(info.nlink, 0)
        }),
        onFailure: naming(path)
      }),
      cutAt: () => (isCut ? mark : undefined)
    }
  })

export const nothingYet = (path: string): Tail => ({ path, read: Effect.succeed(undefined), close: Effect.void })

/** The file at a path, from its top; or an empty stand-in, which is left like a rotated file once there is one. */
export const tailOrWait = (path: string): Opening<Tail> =>
  Effect.catchIf(tail(path), isNotFound, () => Effect.succeed(nothingYet(path)))

/** The file at the path, unless it is known. */
export const successor = (path: string, isKnown: (inode: string | undefined) => boolean): Opening<Tail | undefined> =>
  Effect.gen(function* () {
    const info = yield* statIfPresent(path)
    if (info?.type !== "File" || isKnown(inodeOf(info))) return undefined
    const opened = yield* tailOrWait(path)
    return opened.inode !== undefined && !isKnown(opened.inode) ? opened : yield* Effect.as(opened.close, undefined)
  })
