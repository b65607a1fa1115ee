import type { PlatformError } from "@effect/platform/Error"
import { type File, FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { naming } from "../io/errors.ts"
import { closable, type Opening, puttingBack, type Tape } from "../io/Tape.ts"

const CHUNK_BYTES = 256 << 10
const OVERLAP_BYTES = 4 << 10

/** How far a file has been read, and the bytes just before that. */
export interface Mark {
  readonly position: number
  readonly recent: Uint8Array
}

const top: Mark = { position: 0, recent: new Uint8Array(0) }

export interface Tail extends Tape {
  /** Absent where nothing can be added, as to a compressed file. */
  readonly status?: Effect.Effect<{ readonly size: number; readonly isDeleted: boolean }, PlatformError> | undefined
  /** Where reading stood when the file was found to have been truncated. It gives nothing after that. */
  readonly cutAt?: (() => Mark | undefined) | undefined
}

export const inodeOf = ({ ino }: File.Info): string | undefined => Option.getOrUndefined(Option.map(ino, String))

/**
 * Reads an open file as it grows, under whatever name it comes to have. Each read overlaps the last, which shows a
 * truncation even where the file has since grown past its old size.
 */
export const tail = (path: string, from: Mark = top): Opening<Tail> =>
  Effect.gen(function* () {
    const [file, close] = yield* closable((yield* FileSystem).open(path))
    // Reused, so that waiting allocates nothing to speak of.
    const scratch = Buffer.allocUnsafeSlow(OVERLAP_BYTES + CHUNK_BYTES)
    let mark = from
    let isCut = false
    const read = Effect.gen(function* () {
      if (isCut) return undefined
      const { position, recent } = mark
      yield* file.seek(position - recent.length, "start")
      const bytes = scratch.subarray(0, Number(yield* file.read(scratch)))
      isCut = !bytes.subarray(0, recent.length).equals(recent)
      if (isCut || bytes.length === recent.length) return undefined
      const chunk = Buffer.from(bytes.subarray(recent.length))
      mark = { position: position + chunk.length, recent: Buffer.from(bytes.subarray(-OVERLAP_BYTES)) }
      return chunk
    }).pipe(Effect.mapError(naming(path)))
    const opened: Tail = {
      path,
      read,
      close,
      inode: inodeOf(yield* file.stat),
      status: Effect.mapBoth(file.stat, {
        onSuccess: ({ nlink, size }) => ({ size: Number(size), isDeleted: Option.contains(nlink, 0) }),
        onFailure: naming(path)
      }),
      cutAt: () => (isCut ? mark : undefined)
    }
    // Read at once, so that a truncation shows even if it comes while the file waits its turn.
    return puttingBack(opened, yield* read)
  })
