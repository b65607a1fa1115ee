/**
 * Reads a path as `tail -F` does, and also the files that were there before, since their writers may not have moved on.
 * It polls, since file events are not delivered on every kind of file system.
 */
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import type { Reading } from "../checkpoint/Reading.ts"
import { isGzip } from "../io/gzip.ts"
import { drain, type Opening } from "../io/Tape.ts"
import type { Session } from "../job/session.ts"
import { CLOCK_SLACK_MS, type Followed, siblings } from "./siblings.ts"
import { type Mark, type Tail, tail } from "./tail.ts"
import { nothingYet, tailOrWait, watch } from "./watch.ts"

const POLL_MS = 100
/** Nothing tells whether a file still has a writer, so an earlier generation is kept until it has been this quiet. */
const QUIET_MS = 60 * 60_000
/** Shorter, because holding a deleted file holds its space on the disk. */
const DELETED_QUIET_MS = 5 * 60_000
const MOST_EARLIER = 32
/** How long the next generation's lines wait for half a line in this one. They must still appear within a second. */
const HALF_LINE_MS = 500

type Work<A = void> = Effect.Effect<A, unknown, FileSystem | Scope>

interface Manner {
  readonly until: "caught up" | "stopped"
  readonly onRead: (bytes: number) => void
}

/** If a copy was made just before the truncation, this reads on in it; otherwise the tail gives nothing. */
const restOfCopy = (followed: Followed, mark: Mark, since: number): Opening<Tail> =>
  Effect.gen(function* () {
    const newest = (yield* siblings(followed)).findLast(({ path, rank }) => rank !== undefined && !isGzip(path))
    const isRecent = newest !== undefined && newest.modified >= since - CLOCK_SLACK_MS
    return isRecent ? yield* tail(newest.path, mark) : nothingYet(followed.path)
  }).pipe(Effect.orElseSucceed(() => nothingYet(followed.path)))

const isStale = ({ activeAt }: Reading, earlier: ReadonlyArray<Reading>, now: number, isDeleted: boolean): boolean =>
  now - activeAt >= (isDeleted ? DELETED_QUIET_MS : QUIET_MS) ||
  (earlier.length > MOST_EARLIER && activeAt < now && earlier.every((own) => own.activeAt >= activeAt))

/** Reads on in the session's files, then in the later ones, and then in whatever comes to be at the path. */
export const follow = (
  followed: Followed,
  session: Session,
  later: ReadonlyArray<Tail>,
  { onRead, until }: Manner
): Work => {
  const { at } = session
  const waiting = [...later]
  const lookAtPath = watch(followed.path, waiting, () => [...at.earlier, at.newest].map(({ tape }) => tape))
  let caughtUpAt = 0

  const look = Effect.gen(function* () {
    const now = Date.now()
    yield* lookAtPath
    if (waiting.length === 0) at.newestAt = now
  })

  /** It stops once past the size that it found, so that a busy file does not hold up the others. */
  const readOn = (reading: Reading): Work<"open" | "deleted" | "complete"> =>
    Effect.gen(function* () {
      const { tape } = reading
      const take = (chunk: Uint8Array): Work => (onRead(chunk.length), session.take(reading, chunk))
      const status = tape.status && (yield* tape.status)
      for (let chunk = yield* tape.read; chunk !== undefined; chunk = yield* tape.read) {
        yield* take(chunk)
        if (status && reading.taken > status.size) break
      }
      const cut = tape.cutAt?.()
      if (cut === undefined) return status === undefined ? "complete" : status.isDeleted ? "deleted" : "open"
      const copy = yield* restOfCopy(followed, cut, caughtUpAt)
      yield* drain(copy, take)
      return yield* Effect.as(copy.close, "complete" as const)
    })

  const end = (reading: Reading): Work => Effect.zipRight(session.step(at.end(reading)), reading.tape.close)

  /** False if it stays unfinished. Any half line after it is a late one, from a writer that is still at work. */
  const awaitLineEnd = (reading: Reading): Work<boolean> =>
    Effect.gen(function* () {
      const { line } = reading.place
      const isWaiting = (): boolean => reading.isUnfinished && reading.place.line === line
      while (isWaiting() && Date.now() < at.newestAt + HALF_LINE_MS) {
        yield* Effect.zipRight(session.idle, Effect.sleep(POLL_MS / 2))
        yield* readOn(reading)
      }
      return !isWaiting()
    })

  const readEarlier = (reading: Reading): Work =>
    Effect.gen(function* () {
      const now = Date.now()
      const drops = reading.dropsRest && reading.openLine !== null
      const state = yield* readOn(reading)
      const ends = state === "complete" || isStale(reading, at.earlier, now, state === "deleted")
      if (ends) yield* end(reading)
      // What came from a deleted file cannot be read again after a crash, and a gap is accepted only once.
      if (ends || ((drops || state === "deleted") && reading.isUnsaved)) yield* session.settle
    })

  const startAgain = ({ inode }: Tail): Work =>
    Effect.gen(function* () {
      const again = yield* tailOrWait(followed.path)
      // Any other file is the watch's to find.
      if (again.inode === inode) return void waiting.unshift(again)
      yield* again.close
      waiting.unshift(nothingYet(followed.path))
    })

  const rounds = Effect.gen(function* () {
    for (;;) {
      // Asked first, so that what a writer put in one file before it moved on comes before what it put in the next.
      const hadSuccessor = waiting.length > 0
      for (const own of at.earlier) yield* readEarlier(own)
      const { newest } = at
      const state = yield* readOn(newest)
      if (newest.tape.cutAt?.()) yield* startAgain(newest.tape)
      else if (!hadSuccessor) {
        if (until === "caught up") return
        caughtUpAt = Date.now()
        yield* Effect.zipRight(session.idle, Effect.sleep(POLL_MS))
        continue
      }
      const endsLine = state === "complete" || !(yield* awaitLineEnd(newest))
      yield* session.step(at.turnToGeneration(waiting[0]!, endsLine))
      waiting.shift()
      if (state === "complete") yield* end(newest)
      // The old generation may soon be gone, so no checkpoint is left that needs it to find the new one.
      yield* session.settle
    }
  })

  // The watch runs however far behind the reading is, so that a second rotation loses nothing.
  const watching = Effect.forever(Effect.zipRight(Effect.sleep(POLL_MS), look))
  return Effect.zipRight(look, until === "caught up" ? rounds : Effect.raceFirst(rounds, watching))
}
