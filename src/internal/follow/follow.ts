/** Reads a path as `tail -F` does. It polls, since file events are not delivered on every kind of file system. */
import type { PlatformError } from "@effect/platform/Error"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import { isNotFound } from "../io/errors.ts"
import { isGzip } from "../io/gzip.ts"
import { statIfPresent } from "../io/paths.ts"
import { drain, type Opening, type Tape } from "../io/Tape.ts"
import { type Followed, siblings } from "./siblings.ts"
import { inodeOf, type Mark, type Tail, tail } from "./tail.ts"

const POLL_MS = 100
/** A rotated file is left once it has been quiet for this many polls, as its writers do not all move at once. */
const QUIET_POLLS = 3
/** File times come from a coarser clock than ours. */
const CLOCK_SLACK_MS = 1000

interface Follower<E, R> {
  readonly take: (chunk: Uint8Array) => Effect.Effect<void, E, R>
  /** The file that was being read has ended, and this one starts. */
  readonly turnTo: (tape: Tape) => Effect.Effect<void, E, R>
  /** Runs at each poll that finds nothing. */
  readonly idle: Effect.Effect<void, E, R>
}

const nothingYet = (path: string): Tail => ({ path, read: Effect.succeed(undefined), close: Effect.void })

/** The file at a path, from its top; or an empty stand-in, which is left like a rotated file once there is one. */
export const tailOrWait = (path: string): Opening<Tail> =>
  Effect.catchIf(tail(path), isNotFound, () => Effect.succeed(nothingYet(path)))

/** The file at the path, unless it is known or empty. While it is empty, its writer may still be at the old one. */
export const successor = (path: string, known: ReadonlyArray<Pick<Tail, "inode">>): Opening<Tail | undefined> =>
  Effect.gen(function* () {
    const isNew = (inode: string | undefined): boolean => known.every((own) => own.inode !== inode)
    const info = yield* statIfPresent(path)
    if (info?.type !== "File" || Number(info.size) === 0 || !isNew(inodeOf(info))) return undefined
    const opened = yield* tailOrWait(path)
    return opened.inode !== undefined && isNew(opened.inode) ? opened : yield* Effect.as(opened.close, undefined)
  })

/** Opens each new file at once, however far behind the reading is, so that a second rotation loses nothing. */
const watch = (path: string, queue: Array<Tail>): Opening<never> =>
  Effect.gen(function* () {
    const opened = yield* successor(path, queue)
    if (opened) queue.push(opened)
    yield* Effect.sleep(POLL_MS)
  }).pipe(Effect.forever)

/** If a copy was made just before the truncation, this reads on in it; otherwise the tail gives nothing. */
const restOfCopy = (followed: Followed, mark: Mark, since: number): Opening<Tail> =>
  Effect.gen(function* () {
    const newest = (yield* siblings(followed)).findLast(({ path, rank }) => rank !== undefined && !isGzip(path))
    const isRecent = newest !== undefined && newest.modified >= since - CLOCK_SLACK_MS
    return isRecent ? yield* tail(newest.path, mark) : nothingYet(followed.path)
  }).pipe(Effect.orElseSucceed(() => nothingYet(followed.path)))

/** Reads these files in turn, the first of which the follower has open, and then whatever comes to be at the path. */
export const follow = <E, R>(
  followed: Followed,
  files: ReadonlyArray<Tail>,
  { idle, take, turnTo }: Follower<E, R>
): Effect.Effect<void, PlatformError | E, FileSystem | Scope | R> => {
  const queue = [...files]
  const reading = Effect.gen(function* () {
    let quietPolls = 0
    let caughtUpAt = 0
    for (;;) {
      const current = queue[0]!
      const hadSuccessor = queue.length > 1
      yield* drain(current, (chunk) => ((quietPolls = 0), take(chunk)))
      const cut = current.cutAt?.()
      if (cut !== undefined) {
        const copy = yield* restOfCopy(followed, cut, caughtUpAt)
        yield* Effect.zipRight(drain(copy, take), copy.close)
        const again = yield* tailOrWait(followed.path)
        if (queue.length === 1) queue.push(again)
        else yield* again.close
      } else if (!hadSuccessor || (current.inode !== undefined && queue.length === 2 && quietPolls < QUIET_POLLS)) {
        caughtUpAt = Date.now()
        if (hadSuccessor) quietPolls++
        yield* Effect.zipRight(idle, Effect.sleep(POLL_MS))
        continue
      }
      queue.shift()
      quietPolls = 0
      yield* Effect.zipRight(current.close, turnTo(queue[0]!))
    }
  })
  return Effect.raceFirst(reading, watch(followed.path, queue))
}
