/** Takes a driver through a run that can be stopped between any two chunks, and knows when it stands at such a place. */
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import type { Scope } from "effect/Scope"
import { Digest } from "../checkpoint/Digest.ts"
import type { Growing } from "../checkpoint/growing.ts"
import type { Prefix } from "../checkpoint/header.ts"
import { storePlace } from "../checkpoint/place.ts"
import type { Saver } from "../checkpoint/saver.ts"
import type { Wound } from "../checkpoint/wind.ts"
import { isDiagnostic } from "../diagnostic/errors.ts"
import type { Batch, Batches, Driver } from "../driver/Driver.ts"
import { failure } from "../driver/stream.ts"
import { complete } from "../io/outlet.ts"
import type { Tape } from "../io/Tape.ts"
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
  readonly output: Growing | undefined
  readonly rejects: Growing | undefined
  readonly saver: Saver | undefined
  readonly follows: boolean
}

export interface Session {
  /** Runs `work`, which uses the other members. However that ends, a place of rest is saved. */
  readonly run: (work: Work<Scope>) => Work<Scope>
  readonly take: (chunk: Uint8Array) => Work
  /** Ends the input being read, and starts on the next; or on the next generation of a followed one. */
  readonly turnTo: (tape: Tape, as: "input" | "generation") => Work
  readonly idle: Work
  readonly finish: Work
  /** Takes a checkpoint, whether or not anything has changed. */
  readonly save: Work
}

/** The driver has the tape open, at the place that the digest has reached. */
export const startSession = (parts: Parts, finishedBefore: ReadonlyArray<Prefix>, start: Wound): Session => {
  const { deliver, driver, follows, output, rejects, saver, tally } = parts
  const outlets = [output ?? [], rejects ?? []].flat()
  const finished = [...finishedBefore]
  const earlierLines = tally.lines - driver.lines
  const busy = Effect.unsafeMakeSemaphore(1)
  let stopping = false
  const exclusively = (work: Work): Work => Effect.suspend(() => (stopping ? Effect.never : busy.withPermits(1)(work)))
  let current = { inode: start.tape.inode, digest: start.digest, isEmpty: start.digest.bytes === 0 }
  /** The driver stands between two records, and all that came before has been delivered. */
  let atRest = true
  let unsaved = false
  let flushedAt = 0

  const flush = Effect.suspend(() => {
    flushedAt = performance.now()
    return Effect.forEach(outlets, (outlet) => outlet.seal, { discard: true })
  })

  const save = Effect.gen(function* () {
    // A save that fails is not tried again on the way out.
    atRest = unsaved = false
    yield* flush
    if (saver) {
      for (const outlet of outlets) yield* outlet.sync
      const { afterCR, discarding } = driver.framer.frame
      const place = storePlace(driver.reader.place)
      const { badLines, lines, outputs } = tally.summary
      yield* saver.save({
        finished,
        input: { consumed: current.digest.prefix, afterCR, discarding, place, inode: current.inode ?? null },
        output: output!.digest.prefix,
        rejects: rejects?.digest.prefix ?? null,
        totals: { lines, outputs, badLines: Object.entries(badLines) },
        savedAt: Date.now()
      })
    }
    atRest = true
  }).pipe(Effect.uninterruptible)

  const settle = Effect.suspend(() => (atRest && unsaved ? save : Effect.void))

  const upkeep = Effect.suspend(() => {
    if (unsaved && saver?.isDue()) return save
    return follows && performance.now() - flushedAt >= FLUSH_MS ? flush : Effect.void
  })

  const drive = (batches: () => Batches<Uint8Array>): Work =>
    Effect.gen(function* () {
      atRest = false
      for (const batch of batches()) {
        tally.lines = earlierLines + driver.lines
        tally.outputs = driver.fold.outputs
        if (!(yield* deliver(batch))) return yield* Effect.fail("the reader of the output has gone away")
      }
    }).pipe(
      Effect.catchAllDefect((thrown) => Effect.zipRight(isDiagnostic(thrown) ? flush : Effect.void, failure(thrown)))
    )

  const comeToRest = (): void => {
    current.digest.reach(driver.framer.frame.offset)
    atRest = unsaved = true
  }

  function* feed(chunk: Uint8Array): Batches<Uint8Array> {
    current.isEmpty = false
    current.digest.offer(chunk)
    try {
      yield* driver.feed(chunk)
    } catch (error) {
      if (isDiagnostic(error)) comeToRest()
      throw error
    }
    comeToRest()
  }

  const turnTo = (tape: Tape, as: "input" | "generation"): Work =>
    Effect.gen(function* () {
      // A log that was rotated before anything was written to it lacks no header.
      if (as === "input" || !current.isEmpty) yield* drive(() => driver.close())
      comeToRest()
      if (as === "input") finished.push(current.digest.prefix)
      driver.open(tape.path)
      current = { inode: tape.inode, digest: new Digest(), isEmpty: true }
      // The old generation may soon be gone, so no checkpoint is left depending on it.
      if (as === "generation") yield* save
    })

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

  // The last checkpoint comes before the unfinished line and the final outputs, which a longer input would change.
  const finish = Effect.all([exclusively(settle), drive(() => driver.finish()), complete(outlets)], { discard: true })

  return {
    run,
    take: (chunk) => drive(() => feed(chunk)).pipe(Effect.andThen(upkeep), exclusively),
    turnTo: (tape, as) => exclusively(turnTo(tape, as)),
    idle: exclusively(upkeep),
    finish,
    save
  }
}
