/** A job with a checkpoint, or one that follows its input: its outputs grow in place. */
import type { PlatformError } from "@effect/platform/Error"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import type { Scope } from "effect/Scope"
import { Digest } from "../checkpoint/Digest.ts"
import { damaged, read, removeTemporary, type Saved } from "../checkpoint/file.ts"
import { growing } from "../checkpoint/growing.ts"
import type { Header, Prefix, Terms } from "../checkpoint/header.ts"
import { lock } from "../checkpoint/lock.ts"
import { restorePlace } from "../checkpoint/place.ts"
import { checkFinished, checkWritten, mismatch, pastConsumed } from "../checkpoint/resume.ts"
import { checkSaveable, makeSaver, type Saver } from "../checkpoint/saver.ts"
import { fromStored } from "../checkpoint/schema.ts"
import { firstDifference, termsOf } from "../checkpoint/terms.ts"
import type { Driver } from "../driver/Driver.ts"
import { follow, tailOrWait } from "../follow/follow.ts"
import { locate, type Located } from "../follow/locate.ts"
import type { Followed } from "../follow/siblings.ts"
import type { Tail } from "../follow/tail.ts"
import { input } from "../io/input.ts"
import { statIfPresent } from "../io/paths.ts"
import { drain, type Opening, tapeOf } from "../io/Tape.ts"
import type { AnyPipeline } from "../pipeline.ts"
import { Refused } from "../Refused.ts"
import { plural } from "../text/escape.ts"
import { delivery } from "./delivery.ts"
import { driverFor } from "./driverFor.ts"
import { type Session, startSession } from "./session.ts"
import { add, type Tally } from "./Tally.ts"
import type { AnyOptions } from "./types.ts"

interface Job {
  readonly pipeline: AnyPipeline
  readonly options: AnyOptions
  readonly paths: ReadonlyArray<string>
  readonly followed: Followed | undefined
  readonly driver: Driver<Uint8Array>
  readonly tally: Tally
}

/** Where a run sets out from. The driver has the first of the files open. */
interface Outset extends Located {
  readonly finished: ReadonlyArray<Prefix>
  readonly output: Digest
  readonly rejects: Digest
  /** No checkpoint describes this place yet. */
  readonly isNew: boolean
}

type Preparing<A> = Effect.Effect<A, PlatformError | Refused, FileSystem | Scope>

const isFollowed = ({ followed, paths }: Job, index: number): boolean =>
  followed !== undefined && index === paths.length - 1

const openInput = (job: Job, index: number): Opening<Tail> => {
  const path = job.paths[index]!
  const count = (bytes: number): void => void (job.tally.bytes += bytes)
  return isFollowed(job, index) ? tailOrWait(path) : tapeOf(path, input(path, { lendTo: job.driver, onRead: count }))
}

const fromTop = (job: Job, index: number): Opening<Located> =>
  Effect.map(openInput(job, index), (tape) => (job.driver.open(tape.path), { files: [tape], digest: new Digest() }))

const begin = (job: Job): Opening<Outset> =>
  Effect.map(fromTop(job, 0), (top) => ({
    ...top,
    finished: [],
    output: new Digest(),
    rejects: new Digest(),
    isNew: true
  }))

/** Undefined where the place in a followed file is lost, and that has been accepted. */
const findPlace = (job: Job, checkpoint: string, header: Header): Preparing<Located | undefined> =>
  Effect.gen(function* () {
    const { finished } = header
    if (job.paths.length <= finished.length)
      return yield* mismatch(
        checkpoint,
        `it has read from ${plural(finished.length + 1, "input")}, and this run has fewer`
      )
    for (const [index, prefix] of finished.entries())
      yield* checkFinished(checkpoint, yield* openInput(job, index), prefix)
    if (!isFollowed(job, finished.length)) {
      const { digest, tape } = yield* pastConsumed(
        checkpoint,
        yield* openInput(job, finished.length),
        header.input.consumed
      )
      return { files: [tape], digest }
    }
    const located = yield* locate(job.followed!, header)
    if (located !== undefined || job.options.acceptGap) return located
    const { path } = job.followed!
    return yield* new Refused({
      message:
        `${path} was rotated, truncated or changed while linemill was down, and the files beside it do not show ` +
        `where to carry on, so lines may have been missed. Put the old file beside it; or, to carry on with the ` +
        `saved state from the top of ${path}, run once with --accept-gap`
    })
  })

const resume = (job: Job, checkpoint: string, terms: Terms, { header, state }: Saved): Preparing<Outset> =>
  Effect.gen(function* () {
    const { driver, options, pipeline, tally } = job
    const difference = firstDifference(header.terms, terms)
    if (difference !== undefined) return yield* mismatch(checkpoint, difference)
    const place = restorePlace(header.input.place, pipeline.input.document)
    if (place === undefined) return yield* damaged(checkpoint, "its place does not fit the pipeline's format")

    const output = yield* checkWritten(checkpoint, "output", options.output!, header.output)
    const rejects =
      options.rejects === undefined || header.rejects === null
        ? new Digest()
        : yield* checkWritten(checkpoint, "rejects file", options.rejects, header.rejects)
    const found = yield* findPlace(job, checkpoint, header)
    const { afterCR, consumed, discarding } = header.input
    if (found) driver.open(found.files[0]!.path, place, { offset: consumed.bytes, afterCR, discarding })
    const located = found ?? (yield* fromTop(job, header.finished.length))

    driver.fold.state = yield* Either.mapLeft(fromStored(pipeline, yield* state), (why) => mismatch(checkpoint, why))
    tally.lines = header.totals.lines
    tally.outputs = driver.fold.outputs = header.totals.outputs
    for (const [tag, count] of header.totals.badLines) add(tally.badLines, tag, count)
    return { ...located, finished: header.finished, output, rejects, isNew: found === undefined }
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
    const terms = yield* termsOf(pipeline, options, driver.framer)
    if (saved === undefined) yield* checkSaveable(pipeline, driver)
    const outset = yield* saved ? resume(job, checkpoint, terms, saved) : begin(job)
    return { job, outset, saver: makeSaver(checkpoint, checkpointEvery, terms, pipeline, driver) }
  })

const readInputs = (job: Job, session: Session, outset: Outset): Effect.Effect<void, unknown, FileSystem | Scope> =>
  Effect.gen(function* () {
    let { files } = outset
    for (let index = outset.finished.length; !isFollowed(job, index);) {
      yield* Effect.zipRight(
        drain(files[0]!, (chunk) => session.take(chunk)),
        files[0]!.close
      )
      if (++index === job.paths.length) return yield* session.finish
      files = [yield* openInput(job, index)]
      yield* session.turnTo(files[0]!, "input")
    }
    return yield* follow(job.followed!, files, {
      take: (chunk) => ((job.tally.bytes += chunk.length), session.take(chunk)),
      turnTo: (tape) => session.turnTo(tape, "generation"),
      idle: session.idle
    })
  })

export const runInPlace = (
  pipeline: AnyPipeline,
  options: AnyOptions,
  paths: ReadonlyArray<string>,
  tally: Tally
): Effect.Effect<void, unknown, FileSystem | Scope> =>
  Effect.gen(function* () {
    const others = [...paths.slice(0, -1), options.output ?? [], options.rejects ?? [], options.checkpoint ?? []].flat()
    const followed = options.follow ? { path: paths.at(-1)!, others } : undefined
    const { job, outset, saver } = yield* prepare({ pipeline, options, paths, followed, tally })
    const { driver } = job

    // Every refusal comes before this point, and every change to a file after it.
    if (options.checkpoint !== undefined) yield* removeTemporary(options.checkpoint)
    const output = options.output === undefined ? undefined : yield* growing(options.output, outset.output)
    const rejects = options.rejects === undefined ? undefined : yield* growing(options.rejects, outset.rejects)
    const deliver = delivery({ output, rejects }, options, tally)
    const parts = { driver, tally, output, rejects, deliver, saver, follows: followed !== undefined }
    const session = startSession(parts, outset.finished, { tape: outset.files[0]!, digest: outset.digest })
    // An old output is emptied only once it is certain that checkpoints can be written.
    if (outset.isNew) yield* session.save
    for (const outlet of [output, rejects]) if (outlet) yield* outlet.cutBack
    yield* session.run(readInputs(job, session, outset))
  })
