/**
 * The one loop over a job: it fills the source, pumps the executor, delivers its batches, and saves between records.
 * A line's way starts here, in `feed.refill`, and goes on in read/TextSource.ts.
 */
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Exit from "effect/Exit"
import type { Scope } from "effect/Scope"
import { isDiagnostic } from "../diagnostic/errors.ts"
import type { Batches } from "../execute/Executor.ts"
import { turn } from "../io/turn.ts"
import type { RecordSource } from "../read/RecordSource.ts"
import type { Delivery } from "./delivery.ts"
import type { Feed } from "./Feed.ts"
import type { Counts, Tally } from "./Tally.ts"

type Work<A = void> = Effect.Effect<A, unknown, FileSystem | Scope>

const POLL_MS = 100
/** How long an interruption waits for the record in hand, whose outputs may be endless. */
const GRACE_MS = 400
/** A signal is heard only in a turn of the event loop, which a run without I/O would never give. */
const TURN_MS = 40

/** What the runner needs of an executor. Under `--jobs`, a pool of threads stands in for one. */
export interface Pump {
  run(source: RecordSource): Batches<Uint8Array>
  finish(source: RecordSource): Batches<Uint8Array>
  /** For one that may leave work under way when a source that never waits is dry: completes that. */
  rest?(): Batches<Uint8Array>
  /** The state and the output stand between the same two records, so the run can be saved. */
  readonly isAtRest: boolean
  readonly outputs: number
  readonly keys?: number | undefined
  /** Where a run has stopped, if the source has been read further. */
  readonly counts?: Counts | undefined
}

/** Each is run between two records, once everything before them has been delivered. */
export interface Saver {
  /** Run often, and saves or flushes when that is due. */
  readonly upkeep: Work
  /** Run where the feed has settled, at a bad line that stops the run, and on an interruption. */
  readonly save: Work
}

export interface Parts {
  readonly feed: Feed
  readonly executor: Pump
  readonly delivery: Delivery
  readonly tally: Tally
  readonly saver?: Saver | undefined
  /** Ends with the input, and leaves the machine unfinished. */
  readonly leavesOpen?: boolean
}

/** What the executor throws: a diagnostic is a typed failure, and anything else a defect. */
export const failure = (error: unknown): Effect.Effect<never, any> =>
  isDiagnostic(error) ? Effect.fail(error) : Effect.die(error)

export const runner = ({ delivery, executor, feed, leavesOpen, saver, tally }: Parts): Work =>
  Effect.uninterruptibleMask((restore) => {
    /** Undefined from the point after which no checkpoint may be taken. */
    let saving = saver
    let isDelivered = true
    let [restedAt, turnedAt] = [0, performance.now()]

    /** Delivers each batch, and only then draws the next. */
    const pump = (batches: Batches<Uint8Array>, maySave = true): Work =>
      Effect.gen(function* () {
        restedAt = performance.now()
        for (const batch of batches) {
          tally.note(executor.counts ?? feed.source, executor.outputs)
          isDelivered = false
          // A file takes its bytes at once, so a run that saves sees them through. A reader may never take them.
          yield* saving && batch.badLines.length === 0 ? delivery.send(batch) : restore(delivery.send(batch))
          isDelivered = true
          if (tally.cutShort) return
          const now = performance.now()
          if (executor.isAtRest) restedAt = now
          if (executor.isAtRest && saving && maySave) yield* saving.upkeep
          const awaitsRest = saving && !executor.isAtRest && now - restedAt < GRACE_MS
          if (awaitsRest || now - turnedAt < TURN_MS) continue
          yield* restore(turn)
          turnedAt = performance.now()
        }
      }).pipe(Effect.catchAllDefect(failure))

    const toTheEnd = Effect.gen(function* () {
      tally.begin(feed.source)
      while (!tally.cutShort) {
        // An interruption waits for a rest, at which the run can be saved.
        const refilled = yield* Effect.either(saving && !executor.isAtRest ? feed.refill : restore(feed.refill))
        const isOver = Either.getOrUndefined(refilled) !== "more"
        if (isOver && executor.rest && !executor.isAtRest) yield* pump(executor.rest(), false)
        const refill = yield* refilled
        if (refill === "ended") break
        if (refill === "settled") {
          const last = saving
          saving = undefined
          if (last) yield* last.save
        } else if (refill === "more") yield* pump(executor.run(feed.source))
        else yield* Effect.zipRight(saving?.upkeep ?? Effect.void, restore(Effect.sleep(POLL_MS)))
      }
      saving = undefined
      tally.note(feed.source, executor.outputs)
      if (!tally.cutShort) tally.end(feed.source, executor.keys)
      if (!tally.cutShort && !leavesOpen) yield* pump(executor.finish(feed.source))
    })

    return Effect.gen(function* () {
      const exit = yield* Effect.exit(toTheEnd)
      // A signal or a bad line leaves a state worth saving. After a bug or an I/O error, the last checkpoint stands.
      const isStopped =
        Exit.isFailure(exit) && (Cause.isInterruptedOnly(exit.cause) || isDiagnostic(Cause.squash(exit.cause)))
      yield* restore(delivery.drained).pipe(Effect.when(() => !saver && !Exit.isInterrupted(exit)))
      if (saving && isStopped && isDelivered && executor.isAtRest) yield* saving.save
      if (!tally.cutShort) yield* exit
    })
  })
