/** A job with a checkpoint, or one that follows its input: its outputs grow in place. */
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import type { Scope } from "effect/Scope"
import { Digest } from "./checkpoint/Digest.ts"
import { read, removeTemporary, type Saved } from "./checkpoint/file.ts"
import { growing } from "../io/growing.ts"
import type { Terms } from "./checkpoint/header.ts"
import { lock } from "../io/lock.ts"
import { Reading } from "./checkpoint/Reading.ts"
import { checkWritten, mismatch } from "./checkpoint/resume.ts"
import { checkSaveable, makeSaver, type Saver } from "./checkpoint/saver.ts"
import { fromStored, upgradeFrom } from "./checkpoint/schema.ts"
import { firstDifference, termsOf } from "./checkpoint/terms.ts"
import { follow } from "./follow/follow.ts"
import { type Ahead, watch } from "./follow/watch.ts"
import { statIfPresent } from "../io/paths.ts"
import { drain, type Opening } from "../io/Tape.ts"
import type { AnyPipeline } from "../execute/pipeline.ts"
import { delivery } from "./delivery.ts"
import { Driver } from "../execute/Driver.ts"
import { LentLines, nothing } from "../execute/collector.ts"
import { outputSyntax } from "../execute/pipeline.ts"
import { setupOf } from "./parts.ts"
import { findPlace, followedAt, isFollowed, type Job, openInput, type Preparing } from "./findPlace.ts"
import { type Session, startSession } from "./session.ts"
import { type Inputs, Standing } from "./Standing.ts"
import { add, type Tally } from "./Tally.ts"
import type { AnyOptions } from "./types.ts"

const driverFor = (pipeline: AnyPipeline, options: AnyOptions, tally: Tally, withHeader = true): Driver<Uint8Array> => {
  const setup = setupOf(options)
  const onAction = setup.countActions ? ({ _tag }: { _tag: string }) => add(tally.actions, _tag) : undefined
  const collector = setup.prints ? new LentLines(outputSyntax(pipeline.output), withHeader) : nothing
  return new Driver(pipeline.input.document, pipeline.machine, collector, { ...setup, onAction })
}

/** Where a run sets out from. */
interface Outset {
  readonly inputs: Inputs
  readonly ahead: Ahead
  readonly output: Digest
  readonly rejects: Digest
  /** No checkpoint describes this place yet. */
  readonly isNew: boolean
}

const nothingAhead: Ahead = { later: [], census: undefined }

const atTop = (job: Job, finished: Inputs["finished"]): Opening<Inputs> =>
  Effect.map(openInput(job, finished.length), (tape) => ({
    finished,
    earlier: [],
    newest: new Reading(tape),
    newestAt: Date.now(),
    previous: null
  }))

const begin = (job: Job): Opening<Outset> =>
  Effect.map(atTop(job, []), (inputs) => ({
    inputs,
    ahead: nothingAhead,
    output: new Digest(),
    rejects: new Digest(),
    isNew: true
  }))

const resume = (job: Job, checkpoint: string, terms: Terms, { header, state }: Saved): Preparing<Outset> =>
  Effect.gen(function* () {
    const { driver, options, pipeline, tally } = job
    const upgrade = upgradeFrom(pipeline, header.terms.rules, checkpoint)
    const difference = firstDifference(upgrade ? { ...header.terms, rules: terms.rules } : header.terms, terms)
    if (difference !== undefined) return yield* mismatch(checkpoint, difference)

    const output = yield* checkWritten(checkpoint, "output", options.output!, header.output)
    const rejects =
      options.rejects === undefined || header.rejects === null
        ? new Digest()
        : yield* checkWritten(checkpoint, "rejects file", options.rejects, header.rejects)
    const { finished, previous, savedAt, newestAt = savedAt } = header
    const { earlier, newest, ...ahead } = yield* findPlace(job, checkpoint, header)
    const inputs = newest
      ? { finished, earlier, newest, newestAt, previous }
      : { ...(yield* atTop(job, finished)), earlier }

    driver.executor.state = upgrade
      ? yield* upgrade(yield* state)
      : yield* Either.mapLeft(fromStored(pipeline, yield* state), (why) => mismatch(checkpoint, why))
    tally.lines = header.totals.lines
    tally.outputs = driver.executor.outputs = header.totals.outputs
    for (const [tag, count] of header.totals.badLines) add(tally.badLines, tag, count)
    return { inputs, ahead, output, rejects, isNew: newest === undefined }
  })

/** Takes the checkpoint, if there is to be one, and finds where to set out from. It changes no file. */
const prepare = (given: Omit<Job, "driver">): Preparing<{ job: Job; outset: Outset; saver?: Saver }> =>
  Effect.gen(function* () {
    const { options, pipeline, tally } = given
    const { checkpoint, checkpointEvery } = options
    if (checkpoint === undefined) {
      const job = { ...given, driver: driverFor(pipeline, options, tally) }
      return { job, outset: yield* begin(job) }
    }
    yield* lock(checkpoint)
    const saved = (yield* statIfPresent(checkpoint)) && (yield* read(checkpoint))
    const driver = driverFor(pipeline, options, tally, saved === undefined || saved.header.output.bytes === 0)
    const job = { ...given, driver }
    const terms = yield* termsOf(pipeline, options, driver.source.framer)
    if (saved === undefined) yield* checkSaveable(pipeline, driver)
    const outset = yield* saved ? resume(job, checkpoint, terms, saved) : begin(job)
    return { job, outset, saver: makeSaver(checkpoint, checkpointEvery, terms, pipeline, driver) }
  })

const readInputs = (job: Job, session: Session, first: Ahead): Effect.Effect<void, unknown, FileSystem | Scope> =>
  Effect.gen(function* () {
    const { at } = session
    for (let index = at.finished.length, ahead = first; ; ahead = nothingAhead) {
      const { earlier, newest } = at
      const until = isFollowed(job, index) ? "stopped" : "caught up"
      // An input that an earlier run followed is read through its generations too.
      if (until === "stopped" || newest.tape.inode !== undefined)
        yield* follow(yield* watch(followedAt(job, index), at, ahead), session, {
          until,
          onRead: (bytes) => (job.tally.bytes += bytes)
        })
      else
        for (const own of [...earlier, newest])
          yield* Effect.zipRight(
            drain(own.tape, (chunk) => session.take(own, chunk)),
            own.tape.close
          )
      if (++index === job.paths.length) return yield* session.finish
      yield* session.step(at.turnToInput(yield* openInput(job, index)))
    }
  })

export const runInPlace = (
  pipeline: AnyPipeline,
  options: AnyOptions,
  paths: ReadonlyArray<string>,
  tally: Tally
): Effect.Effect<void, unknown, FileSystem | Scope> =>
  Effect.gen(function* () {
    const { job, outset, saver } = yield* prepare({ pipeline, options, paths, tally })
    const { driver } = job

    // Every refusal comes before this point, and every change to a file after it.
    if (options.checkpoint !== undefined) yield* removeTemporary(options.checkpoint)
    const output =
      options.output === undefined
        ? undefined
        : yield* growing(options.output, outset.output, { compression: options.outputCompression })
    const rejects =
      options.rejects === undefined
        ? undefined
        : yield* growing(options.rejects, outset.rejects, { role: "rejects file" })
    const { send } = delivery({ output, rejects }, options, tally)
    const deliver = (batch: Parameters<typeof send>[0]) => Effect.map(send(batch), () => !tally.cutShort)
    const parts = { driver, tally, output, rejects, deliver, saver, follows: options.follow === true }
    const policy = { skips: options.onBadLines !== undefined, saves: saver !== undefined }
    const session = startSession(parts, new Standing(driver, outset.inputs, tally.lines, policy))
    // An old output is emptied only once it is certain that checkpoints can be written.
    if (outset.isNew) yield* session.save
    for (const outlet of [output, rejects]) if (outlet) yield* outlet.cutBack
    yield* session.run(readInputs(job, session, outset.ahead))
  })
