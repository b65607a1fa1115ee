/** Queues the generations of a followed file for the reader, in order, as it notices them. */
import * as Path from "node:path"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import { statIfPresent } from "../../io/paths.ts"
import type { Opening } from "../../io/Tape.ts"
import type { Standing } from "../Standing.ts"
import { type Census, takeCensus } from "./census.ts"
import type { Followed } from "./siblings.ts"
import { type Survey, survey } from "./survey.ts"
import { headOf, inodeAt, modifiedOf, nothingYet, type Tail, wasCut } from "./tail.ts"

/** What a resumed run found beyond its place. */
export interface Ahead {
  /** The generations that came after the newest that had been read. */
  readonly later: ReadonlyArray<Tail>
  /** Taken before the files were checked, since that can take as long as several rotations. */
  readonly census: Census | undefined
}

export interface Watch {
  /** The generations after the newest, oldest first. The reader takes them off. */
  readonly waiting: Array<{ readonly tape: Tail; readonly noticedAt: number }>
  readonly look: Opening<void>
  /** A file is not read until it is known that no generation comes before its first bytes. */
  readonly withholds: (tape: Tail) => boolean
  /** Gives, once, what was not read of a truncated file and is in a copy. */
  readonly restOf: (tape: Tail) => Opening<Tail | undefined>
  readonly nameOf: (tape: Tail) => string | undefined
}

export const watch = (followed: Followed, at: Standing, ahead: Ahead): Effect.Effect<Watch, never, FileSystem> =>
  Effect.gen(function* () {
    const waiting: Watch["waiting"] = []
    const rests = new Map<Tail, Tail>()
    let { files, takenAt } = ahead.census ?? (yield* takeCensus(followed))
    let last = ahead.later.at(-1) ?? at.newest.tape
    let isBlank = last !== at.newest.tape || at.newest.taken === 0
    /** While these stay the same there has been no rotation, and the folder need not be listed. */
    let signs: string | undefined

    const queued = (): Array<Tail> => [...at.earlier, at.newest, ...waiting].map(({ tape }) => tape)
    const queue = (tape: Tail): void => void waiting.push({ tape, noticedAt: Date.now() })
    const queueOnce = (tape: Tail): void => (queued().includes(tape) ? undefined : queue(tape))

    const folderModified = Effect.map(statIfPresent(Path.dirname(followed.path)), (info) => info && modifiedOf(info))

    const apply = ({ before, between, hasContent, isCut, next, rest, ...found }: Survey): void => {
      files = found.files
      // The reader may be waiting at the last file already. It then leaves that, and comes to it again.
      if (before.length > 0) [...before, last].forEach(queue)
      if (rest) rests.set(last, rest)
      isBlank = !hasContent
      if (isCut || next !== undefined || between.length > 0) {
        if (last.inode !== undefined) queueOnce(last)
        between.forEach(queue)
        last = next ?? nothingYet(followed.path)
        isBlank ||= next === undefined
        signs = undefined
      }
      // A new file is held back while it is empty, since its writer may still be at the old one.
      if (!isBlank || isCut) queueOnce(last)
    }

    const look = Effect.gen(function* () {
      const now = Date.now()
      const { length } = yield* headOf(last)
      const inode = yield* inodeAt(followed.path)
      const { isUnfinished, tape: old } = at.newest
      const isHeldBack = inode !== undefined && waiting.length === 0 && last !== old
      const isOldDeleted = isHeldBack && !isUnfinished && old.status !== undefined && (yield* old.status).isDeleted
      // Only the times show that an empty file has been written and truncated, or that one has come and gone.
      const blank = isBlank && last.status && [length, (yield* last.status).modified]
      const shown = [inode ?? (yield* folderModified), blank, isOldDeleted].join()
      if (shown !== signs || wasCut(last)) {
        signs = shown
        const held = [...new Set([...queued(), last])]
        apply(yield* survey(followed, { files, takenAt, last, isBlank, held }))
        // A checkpoint must not depend on a file that has left no trace.
        if (isOldDeleted && !files.some(({ of }) => of === old)) queueOnce(last)
      }
      if (inode !== undefined && inode === last.inode) takenAt = now
      if (waiting.length === 0) at.newestAt = takenAt
    }).pipe(Effect.unsafeMakeSemaphore(1).withPermits(1))

    for (const tape of ahead.later) if (tape !== last) queue(tape)
    return {
      waiting,
      look,
      withholds: (tape) => (tape === last && isBlank) || waiting.some((own) => own.tape === tape),
      restOf: (tape) =>
        Effect.map(look, () => {
          const rest = rests.get(tape)
          rests.delete(tape)
          return rest
        }),
      nameOf: (tape) => files.findLast(({ inode, of }) => of === tape && (tape !== last || inode === tape.inode))?.path
    }
  })
