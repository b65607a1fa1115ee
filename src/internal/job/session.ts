/** Takes a driver through a run that can be stopped between any two chunks, and knows when it stands at such a place. */
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import type { Scope } from "effect/Scope"
import type { Growing } from "../checkpoint/growing.ts"
import type { Prefix } from "../checkpoint/header.ts"
import { Reading } from "../checkpoint/Reading.ts"
import type { Saver } from "../checkpoint/saver.ts"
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

/** Where a run stands in its inputs. */
export interface Standing {
  readonly finished: ReadonlyArray<Prefix>
  /** The generations of the current input that may yet grow, oldest first, and the one that came after them. */
  readonly earlier: ReadonlyArray<Reading>
  readonly newest: Reading
  /** Any generation after the newest was written after this time. */
  newestAt: number
}

export interface Session extends Standing {
  /** Runs `work`, which uses the other members. However that ends, a place of rest is saved. */
  readonly run: (work: Work<Scope>) => Work<Scope>
  readonly take: (reading: Reading, chunk: Uint8Array) => Work
  /** Starts on the next input, which ends this one; or on this one's next generation, which ends nothing. */
  readonly turnTo: (tape: Tape, as: "input" | "generation") => Work
  /** Ends an earlier generation, and closes it. */
  readonly end: (reading: Reading) => Work
  readonly idle: Work
  readonly finish: Work
  /** Takes a checkpoint, if anything has changed. */
  readonly settle: Work
  /** Takes a checkpoint, whether or not anything has changed. */
  readonly save: Work
}

export const startSession = (parts: Parts, start: Standing): Session => {
  const { deliver, driver, follows, output, rejects, saver, tally } = parts
  const outlets = [output ?? [], rejects ?? []].flat()
  const at = { ...start }
  /** The file that the driver has open, and the lines that are not in the driver's count. */
  let current: Reading | undefined
  let otherLines = 0
  const busy = Effect.unsafeMakeSemaphore(1)
  let stopping = false
  const exclusively = (work: Work): Work => Effect.suspend(() => (stopping ? Effect.never : busy.withPermits(1)(work)))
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
      const { badLines, lines, outputs } = tally.summary
      yield* saver.save({
        finished: at.finished,
        input: at.newest.asInput,
        earlier: at.earlier.map((own) => own.asEarlier),
        newestAt: at.newestAt,
        output: output!.digest.prefix,
        rejects: rejects?.digest.prefix ?? null,
        totals: { lines, outputs, badLines: Object.entries(badLines) },
        savedAt: Date.now()
      })
    }
    for (const own of at.earlier) own.isUnsaved = false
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
        tally.lines = otherLines + driver.lines
        tally.outputs = driver.fold.outputs
        if (!(yield* deliver(batch))) return yield* Effect.fail("the reader of the output has gone away")
      }
    }).pipe(
      Effect.catchAllDefect((thrown) => Effect.zipRight(isDiagnostic(thrown) ? flush : Effect.void, failure(thrown)))
    )

  /** Puts the driver where it last stood in a file, and gives it again the bytes that it had not consumed. */
  function* enter(reading: Reading): Batches<Uint8Array> {
    if (reading === current) return
    current = reading
    driver.open(reading.tape.path, reading.place, reading.frame)
    otherLines = tally.lines - driver.lines
    yield* driver.feed(reading.digest.held)
  }

  const comeToRest = (reading: Reading): void => {
    reading.restAt(driver.reader.place, driver.framer.frame)
    atRest = unsaved = true
  }

  function* feed(reading: Reading, chunk: Uint8Array): Batches<Uint8Array> {
    try {
      yield* enter(reading)
      reading.take(chunk)
      yield* driver.feed(chunk)
    } catch (error) {
      if (isDiagnostic(error)) comeToRest(reading)
      throw error
    }
    comeToRest(reading)
  }

  function* close(reading: Reading): Batches<Uint8Array> {
    yield* enter(reading)
    yield* driver.close()
  }

  function* closeEarlier(readings: ReadonlyArray<Reading>): Batches<Uint8Array> {
    // A log that was rotated before anything was written to it lacks no header.
    for (const reading of readings) if (reading.taken > 0) yield* close(reading)
    at.earlier = at.earlier.filter((own) => !readings.includes(own))
  }

  function* turnToInput(tape: Tape): Batches<Uint8Array> {
    yield* closeEarlier(at.earlier)
    yield* close(at.newest)
    comeToRest(at.newest)
    at.finished = [...at.finished, at.newest.digest.prefix]
    at.newest = new Reading(tape)
    at.newestAt = Date.now()
  }

  const turnToGeneration = (tape: Tape): void => {
    at.newest.activeAt = Date.now()
    at.earlier = [...at.earlier, at.newest]
    at.newest = new Reading(tape)
    unsaved = true
  }

  function* end(reading: Reading): Batches<Uint8Array> {
    yield* closeEarlier([reading])
    atRest = unsaved = true
  }

  function* finish(): Batches<Uint8Array> {
    yield* closeEarlier(at.earlier)
    yield* enter(at.newest)
    yield* driver.finish()
  }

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

  const members: Omit<Session, keyof Standing> = {
    run,
    take: (reading, chunk) => drive(() => feed(reading, chunk)).pipe(Effect.andThen(upkeep), exclusively),
    turnTo: (tape, as) =>
      exclusively(as === "input" ? drive(() => turnToInput(tape)) : Effect.sync(() => turnToGeneration(tape))),
    end: (reading) => drive(() => end(reading)).pipe(Effect.andThen(reading.tape.close), exclusively),
    idle: exclusively(upkeep),
    // The last checkpoint comes before the unfinished lines and the final outputs, which a longer input would change.
    finish: Effect.all([exclusively(settle), drive(finish), complete(outlets)], { discard: true }),
    settle: exclusively(settle),
    save
  }
  return Object.assign(at, members)
}
