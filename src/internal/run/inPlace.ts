/** A job with a checkpoint, or one that follows its input: its outputs grow in place. */
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import type { Executor } from "../execute/Executor.ts"
import { type Growing, growing } from "../io/growing.ts"
import { complete } from "../io/outlet.ts"
import { statOrNothing } from "../io/paths.ts"
import { openCheckpoint, totalsOf } from "./checkpoint/Checkpoint.ts"
import { Digest } from "./checkpoint/Digest.ts"
import { removeTemporary } from "./checkpoint/file.ts"
import type { Header } from "./checkpoint/header.ts"
import { Sampler } from "./checkpoint/sample.ts"
import { Schedule } from "./checkpoint/Schedule.ts"
import { holderOf } from "./checkpoint/state.ts"
import { storageOf, termsOf } from "./checkpoint/terms.ts"
import { type Delivery, delivery } from "./delivery.ts"
import type { Engine } from "./engine.ts"
import type { Feed } from "./Feed.ts"
import { textSource } from "./feeds.ts"
import type { Job } from "./job.ts"
import { executorFor, setupOf } from "./parts.ts"
import { runner } from "./runner.ts"
import { savedName, track } from "./tracking.ts"

type Work<A = void> = Effect.Effect<A, unknown, FileSystem | Scope>

/** The longest that a followed run's output stays inside a compressed member. */
const FLUSH_MS = 400

/** The name of a followed file may be mistyped, so nothing is emptied before the file is there. */
const awaitInputs = (followed: ReadonlyArray<string>, { inputs, options }: Job): Effect.Effect<void> =>
  Effect.gen(function* () {
    const written = [options.output, ...inputs.map(({ rejects }) => rejects)]
    if (!written.some((own) => own !== undefined && own !== "-" && statOrNothing(own)?.size)) return
    while (followed.length > 0 && followed.every((path) => statOrNothing(path) === undefined)) yield* Effect.sleep(100)
  })

/** Lets a reader see what has been written, now and then. */
const flushing = (outlets: ReadonlyArray<Growing>): Effect.Effect<void, any> => {
  let flushedAt = -Infinity
  return Effect.suspend(() => {
    if (performance.now() - flushedAt < FLUSH_MS) return Effect.void
    flushedAt = performance.now()
    return Effect.uninterruptible(Effect.forEach(outlets, (outlet) => outlet.seal, { discard: true }))
  })
}

export const runInPlace = (job: Job, engine?: Engine): Work =>
  Effect.gen(function* () {
    const { inputs, options, plan, tally } = job
    const sources = yield* Effect.forEach(plan.inputs, ({ document }) => textSource(document, setupOf(options)))
    const checkpoint =
      options.checkpoint === undefined
        ? undefined
        : yield* openCheckpoint(options.checkpoint, job, yield* termsOf(plan, options, sources))
    const header = checkpoint?.header
    let saver: Schedule | undefined
    const { feed, first, followed, positions } = yield* track(job, sources, checkpoint, () => saver?.hurry())
    const mayCut = !options.follow && !header?.inputs.some(({ rotations }) => rotations)
    const withHeader = !header?.output.bytes
    const running = engine && (yield* engine(job, { mayCut, withHeader }))
    const executor = running?.executor ?? executorFor(plan, options, tally, withHeader)
    const state = running?.state ?? holderOf(plan.machine, executor as Executor<unknown>)
    if (checkpoint) yield* checkpoint.load(state)
    const sampler = checkpoint && new Sampler(plan, options, header)
    if (header) {
      // A merge reads some lines again, so it keeps its own count of them.
      tally.resume(plan.order ? { ...header.totals, lines: 0, ignored: 0, linesByInput: [] } : header.totals)
      checkpoint.rejects.forEach(({ saved }, input) => (tally.rejects[input] = { preamble: saved?.preamble }))
      executor.outputs = tally.outputs
      yield* sampler!.renew(first.head().consumed)
    } else yield* awaitInputs(followed, job)

    // Every refusal to resume comes before this point, and every change to a file after it.
    if (checkpoint) yield* removeTemporary(checkpoint.path)
    const open = (path: string | undefined, digest = new Digest(), own: Parameters<typeof growing>[2]) =>
      path === undefined ? Effect.succeed(undefined) : growing(path, digest, own)
    const output = yield* open(options.output, checkpoint?.output, { compression: options.outputCompression })
    const rejects = yield* Effect.forEach(inputs, (own, input) =>
      open(own.rejects, checkpoint?.rejects[input]!.digest, { role: "rejects file" })
    )
    const outlets = [output, ...rejects].filter((outlet) => outlet !== undefined)
    const savedRejects = (): Header["rejects"] =>
      inputs.flatMap(({ name, rejects: path }, input) => {
        if (path === undefined) return checkpoint!.rejects[input]!.saved ?? []
        const [written, preamble] = [rejects[input]!.digest.prefix, tally.rejects[input]?.preamble]
        return { input: savedName(name), storage: storageOf(path), written, preamble }
      })
    // The first lines of a merge are not those of its first file, and states from other threads share no objects.
    const samplesLive = !plan.order && !engine
    const sampled = Effect.suspend(() => (sampler!.sample ? Effect.void : sampler!.renew(first.head().consumed)))

    const write = Effect.gen(function* () {
      for (const outlet of outlets) yield* Effect.zipRight(outlet.seal, outlet.sync)
      if (!samplesLive) yield* sampled
      const progress = {
        ...positions(),
        sample: sampler!.sample,
        output: output!.digest.prefix,
        rejects: savedRejects(),
        totals: totalsOf(tally)
      }
      yield* checkpoint!.save(progress, state)
    })
    saver = checkpoint && new Schedule(options.checkpointEvery, write)
    // An old output is emptied only once it is certain that checkpoints can be written.
    if (saver && !header) yield* (saver.hurry(), saver.save)
    for (const outlet of outlets) yield* outlet.cutBack

    const flush = options.follow ? flushing(outlets) : Effect.void
    const direct = delivery({ output, rejects }, options, tally)
    const send: Delivery["send"] = (batch) => {
      if (samplesLive) sampler?.print(batch.output)
      if (saver) saver.isBehind = true
      return Effect.zipRight(direct.send(batch), flush)
    }
    const refill: Feed["refill"] = Effect.gen(function* () {
      if (sampler && samplesLive && (yield* sampler.look(first.head(), state)))
        yield* (saver!.hurry(), saver!.upkeep as Feed["refill"])
      // What was read before a gap may be nowhere else, so it is saved.
      const found = yield* Effect.tapError(feed.refill, () =>
        options.follow && saver ? Effect.ignore(saver.save) : Effect.void
      )
      if (found === "quiet") yield* flush
      return found
    })
    const last = saver && { upkeep: saver.upkeep, save: Effect.zipRight(sampled, saver.save) }
    yield* runner({
      feed: { source: feed.source, refill },
      executor,
      delivery: { ...direct, send },
      tally,
      saver: last
    }).pipe(Effect.onError(() => (saver ? Effect.void : Effect.ignore(flushing(outlets)))))
    if (!tally.cutShort) yield* complete(outlets)
  })
