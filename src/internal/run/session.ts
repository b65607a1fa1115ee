/** Delivers what each step of a run gives, and takes checkpoints between steps, also when the run is stopped. */
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import type { Scope } from "effect/Scope"
import type { Growing } from "../io/growing.ts"
import type { Digest } from "./checkpoint/Digest.ts"
import type { Reading } from "./checkpoint/Reading.ts"
import type { Saver } from "./checkpoint/saver.ts"
import { isDiagnostic } from "../diagnostic/errors.ts"
import type { Driver } from "../execute/Driver.ts"
import type { Batch, Batches } from "../execute/Executor.ts"
import { failure } from "./runner.ts"
import { complete } from "../io/outlet.ts"
import type { Standing } from "./Standing.ts"
import type { Tally } from "./Tally.ts"

type Work<R = never> = Effect.Effect<void, unknown, FileSystem | R>

/** How long an interruption waits for the chunk in hand, whose output may be endless or blocked. */
const GRACE_MS = 2000
/** The longest that a followed run's output stays inside a gzip member. */
const FLUSH_MS = 400

interface Parts {
  readonly driver: Driver<Uint8Array>
  readonly tally: Tally
  readonly deliver: (batch: Batch<Uint8Array>) => Effect.Effect<boolean, unknown>
  readonly output: Growing<Digest> | undefined
  readonly rejects: Growing<Digest> | undefined
  readonly saver: Saver | undefined
  readonly follows: boolean
}

export interface Session {
  readonly at: Standing
  /** Runs `work`, which uses the other members. However that ends, a place of rest is saved. */
  readonly run: (work: Work<Scope>) => Work<Scope>
  readonly take: (reading: Reading, chunk: Uint8Array) => Work
  /** Takes one of the standing's other steps. */
  readonly step: (batches: Batches<Uint8Array>) => Work
  readonly idle: Work
  readonly finish: Work
  /** Takes a checkpoint, if anything has changed. */
  readonly settle: Work
  /** Takes a checkpoint, whether or not anything has changed. */
  readonly save: Work
}

export const startSession = (
  { deliver, driver, follows, output, rejects, saver, tally }: Parts,
  at: Standing
): Session => {
  const outlets = [output ?? [], rejects ?? []].flat()
  const busy = Effect.unsafeMakeSemaphore(1)
  let stopping = false
  const exclusively = (work: Work): Work => Effect.suspend(() => (stopping ? Effect.never : busy.withPermits(1)(work)))
  let unsaved = false
  let flushAt = 0

  const flush = Effect.forEach(outlets, (outlet) => outlet.seal, { discard: true })

  const save = Effect.gen(function* () {
    // A save that fails is not tried again on the way out.
    unsaved = false
    yield* flush
    // Whatever comes next has already waited for this.
    flushAt = 0
    if (saver) {
      for (const outlet of outlets) yield* outlet.sync
      const { badLines, lines, outputs } = tally.summary
      yield* saver.save({
        finished: at.finished,
        input: at.newest.asInput,
        earlier: at.earlier.map((own) => own.asEarlier),
        newestAt: at.newestAt,
        previous: at.previous,
        output: output!.digest.prefix,
        rejects: rejects?.digest.prefix ?? null,
        totals: { lines, outputs, badLines: Object.entries(badLines) },
        savedAt: Date.now()
      })
    }
    for (const own of at.earlier) own.isUnsaved = false
  }).pipe(Effect.uninterruptible)

  const settle = Effect.suspend(() => (at.isAtRest && unsaved ? save : Effect.void))

  const upkeep = Effect.suspend(() => {
    if (unsaved && saver?.isDue()) return save
    if (!follows || performance.now() < flushAt) return Effect.void
    flushAt = performance.now() + FLUSH_MS
    return flush
  })

  const drive = (batches: Batches<Uint8Array>): Work =>
    Effect.gen(function* () {
      unsaved = true
      for (const batch of batches) {
        tally.lines = at.lines
        tally.outputs = driver.executor.outputs
        if (!(yield* deliver(batch))) return yield* Effect.fail("the reader of the output has gone away")
      }
    }).pipe(
      Effect.catchAllDefect((thrown) => Effect.zipRight(isDiagnostic(thrown) ? flush : Effect.void, failure(thrown)))
    )

  const run = (work: Work<Scope>): Work<Scope> =>
    Effect.uninterruptibleMask((restore) =>
      Effect.gen(function* () {
        // Daemons, because a signal interrupts a fiber's children at once.
        const worker = yield* Effect.forkDaemon(restore(work))
        const exit = yield* Effect.exit(restore(Fiber.join(worker)))
        stopping = true
        yield* Fiber.await(yield* Effect.forkDaemon(Effect.interruptible(Effect.timeoutOption(busy.take(1), GRACE_MS))))
        yield* Fiber.interrupt(worker)
        yield* settle
        if (!tally.cutShort) yield* exit
      })
    )

  return {
    at,
    run,
    take: (reading, chunk) => drive(at.feed(reading, chunk)).pipe(Effect.andThen(upkeep), exclusively),
    step: (batches) => exclusively(drive(batches)),
    idle: exclusively(upkeep),
    // The last checkpoint comes before the unfinished lines and the final outputs, which a longer input would change.
    finish: Effect.all([exclusively(settle), drive(at.finish()), complete(outlets)], { discard: true }),
    settle: exclusively(settle),
    save
  }
}
