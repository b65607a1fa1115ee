/**
 * Reads a path as `tail -F` does, and also the files that were there before, since their writers may not have moved on.
 * It polls, since file events are not delivered on every kind of file system.
 */
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import type { Reading } from "../checkpoint/Reading.ts"
import { drain } from "../../io/Tape.ts"
import type { Session } from "../session.ts"
import { wasCut } from "./tail.ts"
import type { Watch } from "./watch.ts"

const POLL_MS = 100
/** How long the next generation's lines wait for half a line in this one. They must still appear within a second. */
const HALF_LINE_MS = 400
/** Nothing tells whether a file still has a writer, so an earlier generation is kept until it has been this quiet. */
const QUIET_MS = 60 * 60_000
/** Shorter, because holding a deleted file holds its space on the disk. */
const DELETED_QUIET_MS = 5 * 60_000
const MOST_EARLIER = 32

type Work<A = void> = Effect.Effect<A, unknown, FileSystem | Scope>

interface Manner {
  readonly until: "caught up" | "stopped"
  readonly onRead: (bytes: number) => void
}

type Condition = "open" | "deleted" | "complete"

const isStale = ({ activeAt }: Reading, earlier: ReadonlyArray<Reading>, now: number, isDeleted: boolean): boolean =>
  now - activeAt >= (isDeleted ? DELETED_QUIET_MS : QUIET_MS) ||
  (earlier.length > MOST_EARLIER && activeAt < now && earlier.every((own) => own.activeAt >= activeAt))

/** Reads on in the session's files, and then in each generation that the watch finds. */
export const follow = (watch: Watch, session: Session, { onRead, until }: Manner): Work => {
  const { at } = session
  const { waiting } = watch

  /** It stops once past the size that it found, so that a busy file does not hold up the others. */
  const readOn = (reading: Reading): Work<Condition> =>
    Effect.gen(function* () {
      const { tape } = reading
      const take = (chunk: Uint8Array): Work => (onRead(chunk.length), session.take(reading, chunk))
      reading.source = watch.nameOf(tape) ?? reading.source
      const status = tape.status && (yield* tape.status)
      for (let chunk = yield* tape.read; chunk !== undefined; chunk = yield* tape.read) {
        yield* take(chunk)
        if (status && reading.taken > status.size && !wasCut(tape)) break
      }
      if (!wasCut(tape)) return status === undefined ? "complete" : status.isDeleted ? "deleted" : "open"
      const rest = yield* watch.restOf(tape)
      reading.source = rest?.path ?? reading.source
      if (rest) yield* Effect.zipRight(drain(rest, take), rest.close)
      return "complete"
    })

  const end = (reading: Reading): Work => Effect.zipRight(session.step(at.end(reading)), reading.tape.close)

  const readEarlier = (reading: Reading): Work =>
    Effect.gen(function* () {
      const now = Date.now()
      const drops = reading.dropsRest && reading.openLine !== null
      const condition = yield* readOn(reading)
      const ends = condition === "complete" || isStale(reading, at.earlier, now, condition === "deleted")
      if (ends) yield* end(reading)
      // What came from a deleted file cannot be read again after a crash, and a gap is accepted only once.
      if (ends || ((drops || condition === "deleted") && reading.isUnsaved)) yield* session.settle
    })

  /** False if it stays unfinished. Any half line after it is a late one, from a writer that is still at work. */
  const awaitLineEnd = (reading: Reading, deadline: number): Work<boolean> =>
    Effect.gen(function* () {
      const { line } = reading.place
      const isWaiting = (): boolean => reading.isUnfinished && reading.place.line === line
      while (isWaiting() && Date.now() < deadline) {
        yield* Effect.zipRight(session.idle, Effect.sleep(POLL_MS / 2))
        yield* readOn(reading)
      }
      return !isWaiting()
    })

  const moveOn = (condition: Condition): Work =>
    Effect.gen(function* () {
      const { newest } = at
      const { noticedAt, tape } = waiting[0]!
      const endsLine = condition === "complete" || !(yield* awaitLineEnd(newest, noticedAt + HALF_LINE_MS))
      yield* session.step(at.turnToGeneration(tape, endsLine))
      const comesAgain = watch.withholds(newest.tape)
      waiting.shift()
      if (comesAgain) yield* session.step(at.end(newest))
      else if (condition === "complete") yield* end(newest)
      // The old generation may soon be gone, so no checkpoint is left that needs it to find the new one.
      yield* session.settle
    })

  const rounds = Effect.gen(function* () {
    for (;;) {
      // Asked first, so that what a writer put in one file before it moved on comes before what it put in the next.
      const hadSuccessor = waiting.length > 0
      for (const own of at.earlier) yield* readEarlier(own)
      const condition = watch.withholds(at.newest.tape) ? "open" : yield* readOn(at.newest)
      if (hadSuccessor) yield* moveOn(condition)
      else if (waiting.length > 0) continue
      else if (until === "caught up") return
      else yield* Effect.zipRight(session.idle, Effect.sleep(POLL_MS))
    }
  })

  // The watch runs however far behind the reading is, so that it holds each generation before that is deleted.
  const watching = Effect.forever(Effect.zipRight(Effect.sleep(POLL_MS), watch.look))
  return Effect.zipRight(watch.look, until === "caught up" ? rounds : Effect.raceFirst(rounds, watching))
}
