/**
 * Keeps track of the generations beside a followed file, to tell one that was never at the path when linemill looked
 * from those that have only been renamed, copied or compressed. Names shift and inode numbers are used again, so a file
 * is also known by its first bytes.
 */
import type { PlatformError } from "@effect/platform/Error"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { isGzip } from "../../io/gzip.ts"
import { NO_BYTES, startsWith } from "../../text/bytes.ts"
import { open } from "./reopen.ts"
import { type Followed, generations, isGeneration, type Sibling } from "./siblings.ts"
import { headOf, SAMPLE_BYTES, type Tail, wasCut } from "./tail.ts"

export interface Noted extends Sibling {
  readonly head: Uint8Array
  /** The open file that it is, or is a copy of. */
  readonly of: Tail | undefined
}

export interface Census {
  /** Any generation that it lacks was written after this time. */
  readonly takenAt: number
  /** Oldest name first. */
  readonly files: ReadonlyArray<Noted>
}

/** A generation that a new file may turn out to be. */
interface Known extends Pick<Noted, "head" | "of"> {
  /** Its head may have been longer by the time that it was copied. */
  readonly isDated: boolean
}

/** Empty for a file that cannot be read. */
export const readHead = ({ path }: { readonly path: string }): Effect.Effect<Uint8Array, never, FileSystem> =>
  Effect.gen(function* () {
    if (isGzip(path)) return yield* headOf(yield* open({ path, inode: undefined }))
    const file = yield* (yield* FileSystem).open(path)
    return Option.getOrElse(yield* file.readAlloc(SAMPLE_BYTES), () => NO_BYTES)
  }).pipe(
    Effect.scoped,
    Effect.orElseSucceed(() => NO_BYTES)
  )

export const mayBeCopy = (copy: Uint8Array, { head, isDated }: Omit<Known, "of">): boolean =>
  copy.length > 0 && head.length > 0 && (startsWith(head, 0, copy) || (isDated && startsWith(copy, 0, head)))

export const takeCensus = (followed: Followed): Effect.Effect<Census, never, FileSystem> =>
  Effect.gen(function* () {
    const takenAt = Date.now()
    const files: Array<Noted> = []
    // A compressed file does not turn into another, so its head is never needed.
    for (const own of (yield* generations(followed)).filter(isGeneration))
      files.push({ ...own, head: isGzip(own.path) ? NO_BYTES : yield* readHead(own), of: undefined })
    return { takenAt, files }
  })

const isUnchanged = (a: Sibling, b: Sibling): boolean =>
  a.inode === b.inode && a.modified === b.modified && a.size === b.size

/** Gives the files as they now are, and those of them that no earlier file and no open one accounts for. */
export const recount = (
  before: ReadonlyArray<Noted>,
  listing: ReadonlyArray<Sibling>,
  held: ReadonlyArray<Tail>
): Effect.Effect<{ files: Array<Noted>; strangers: Array<Noted> }, PlatformError, FileSystem> =>
  Effect.gen(function* () {
    const heads = yield* Effect.forEach(held, headOf)
    const openAs = ({ inode }: Sibling): Tail | undefined => held.find((own) => own.inode === inode && !wasCut(own))
    const gone = before.filter((own) => !openAs(own) && !listing.some((now) => isUnchanged(own, now)))
    // Each accounts for one file at most, oldest first, since generations can start alike.
    const unclaimed: Array<Known> = [
      ...gone.map(({ head, of }) => ({ head, of, isDated: true })),
      ...held.flatMap((of, at) =>
        listing.some((own) => openAs(own) === of) ? [] : [{ head: heads[at]!, of, isDated: wasCut(of) }]
      )
    ]
    const files: Array<Noted> = []
    const strangers: Array<Noted> = []
    for (const own of listing.filter(isGeneration)) {
      const same = before.find((then) => isUnchanged(then, own))
      const head = same?.head ?? (yield* readHead(own))
      const itself = openAs(own)
      const at = itself || same ? -1 : unclaimed.findIndex((known) => mayBeCopy(head, known))
      const origin = at < 0 ? same : unclaimed.splice(at, 1)[0]
      files.push({ ...own, head, of: itself ?? held.find((tape) => tape === origin?.of) })
      if (!itself && !origin && head.length > 0) strangers.push(files.at(-1)!)
    }
    return { files, strangers }
  })
