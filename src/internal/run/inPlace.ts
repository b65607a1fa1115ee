/** A job with a checkpoint, or one that follows its input: its outputs grow in place. */
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import { Refused } from "../diagnostic/Refused.ts"
import type { AnyPipeline } from "../execute/pipeline.ts"
import { type Growing, growing } from "../io/growing.ts"
import { complete } from "../io/outlet.ts"
import { destination, statOrNothing } from "../io/paths.ts"
import type { TextSource } from "../read/TextSource.ts"
import { plural } from "../text/escape.ts"
import { type Checkpoint, openCheckpoint, totalsOf } from "./checkpoint/Checkpoint.ts"
import { Digest } from "./checkpoint/Digest.ts"
import { removeTemporary } from "./checkpoint/file.ts"
import { mismatch } from "./checkpoint/resume.ts"
import { Sampler } from "./checkpoint/sample.ts"
import { Schedule } from "./checkpoint/Schedule.ts"
import { holderOf } from "./checkpoint/state.ts"
import { storageOf, termsOf } from "./checkpoint/terms.ts"
import { type Delivery, delivery } from "./delivery.ts"
import type { Feed } from "./Feed.ts"
import { inTurn, type Tracked, tracked } from "./follow/tracked.ts"
import { executorFor, sourceFor } from "./parts.ts"
import { runner } from "./runner.ts"
import type { Tally } from "./Tally.ts"
import type { AnyOptions } from "./types.ts"

type Work<A = void> = Effect.Effect<A, unknown, FileSystem | Scope>

/** The longest that a followed run's output stays inside a compressed member. */
const FLUSH_MS = 400

const trackAll = (
  source: TextSource,
  paths: ReadonlyArray<string>,
  options: AnyOptions,
  checkpoint: Checkpoint | undefined,
  { onRead, onUrgent }: { onRead: (count: number) => void; onUrgent: () => void }
): Work<Array<Tracked>> =>
  Effect.gen(function* () {
    const saved = checkpoint?.header?.inputs ?? []
    const begun = saved.findLastIndex(({ files, rotations }) => rotations || files[0]!.consumed.bytes > 0) + 1
    const needed = Math.max(begun, saved.filter(({ isFinished }) => isFinished).length + 1)
    if (paths.length < needed)
      return yield* mismatch(checkpoint!.path, `it has read from ${plural(needed, "input")}, and this run has fewer`)
    if (options.follow && source.reader.document[0]!.syntax.items)
      return yield* new Refused({ message: "`follow` needs a format of lines, and this one is a JSON array" })
    const written = [options.output ?? [], options.rejects ?? [], options.checkpoint ?? []].flat()
    const others = new Set(yield* Effect.allSuccesses(written.map(destination)))
    const { acceptGap = false, compression } = options
    const shared = { acceptGap, checkpoint: checkpoint?.path, compression, onRead, onUrgent, others }
    return yield* Effect.forEach(paths, (path, index) =>
      tracked(source, path, saved[index], { ...shared, index, follow: !!options.follow && index === paths.length - 1 })
    )
  })

/** The name of a followed file may be mistyped, so nothing is emptied before the file is there. */
const awaitInput = (path: string, { output, rejects }: AnyOptions): Effect.Effect<void> =>
  Effect.gen(function* () {
    if (![output ?? [], rejects ?? []].flat().some((own) => own !== "-" && statOrNothing(own)?.size)) return
    while (statOrNothing(path) === undefined) yield* Effect.sleep(100)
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

export const runInPlace = (
  pipeline: AnyPipeline,
  options: AnyOptions,
  paths: ReadonlyArray<string>,
  tally: Tally
): Work =>
  Effect.gen(function* () {
    const source = yield* sourceFor(pipeline, options)
    const checkpoint =
      options.checkpoint === undefined
        ? undefined
        : yield* openCheckpoint(options.checkpoint, pipeline, options, yield* termsOf(pipeline, options, source.framer))
    const header = checkpoint?.header
    const inputs = yield* trackAll(source, paths, options, checkpoint, {
      onRead: (count) => (tally.bytes += count),
      onUrgent: () => saver?.hurry()
    })
    const executor = executorFor(pipeline, options, tally, !header?.output.bytes)
    const state = holderOf(pipeline.machine, executor)
    if (checkpoint) yield* checkpoint.load(state)
    const sampler = checkpoint && new Sampler(pipeline, options, header)
    const first = inputs[0]!
    if (header) {
      tally.resume(header.totals)
      tally.rejects.preamble = header.rejects[0]?.preamble
      executor.outputs = tally.outputs
      yield* sampler!.renew(first.head().consumed)
    } else if (options.follow) yield* awaitInput(paths.at(-1)!, options)

    // Every refusal to resume comes before this point, and every change to a file after it.
    if (checkpoint) yield* removeTemporary(checkpoint.path)
    const open = (path: string | undefined, digest = new Digest(), own: Parameters<typeof growing>[2]) =>
      path === undefined ? Effect.succeed(undefined) : growing(path, digest, own)
    const output = yield* open(options.output, checkpoint?.output, { compression: options.outputCompression })
    const rejects = yield* open(options.rejects, checkpoint?.rejects, { role: "rejects file" })
    const outlets = [output ?? [], rejects ?? []].flat()

    const write = Effect.gen(function* () {
      for (const outlet of outlets) yield* Effect.zipRight(outlet.seal, outlet.sync)
      const { preamble } = tally.rejects
      const progress = {
        inputs: inputs.map((own) => own.position()),
        sample: sampler!.sample,
        output: output!.digest.prefix,
        rejects: rejects
          ? [{ storage: storageOf(options.rejects!), written: rejects.digest.prefix, preamble }]
          : (header?.rejects ?? []),
        totals: totalsOf(tally)
      }
      yield* checkpoint!.save(progress, state)
    })
    const saver: Schedule | undefined = checkpoint && new Schedule(options.checkpointEvery, write)
    // An old output is emptied only once it is certain that checkpoints can be written.
    if (saver && !header) yield* (saver.hurry(), saver.save)
    for (const outlet of outlets) yield* outlet.cutBack

    const flush = options.follow ? flushing(outlets) : Effect.void
    const direct = delivery({ output, rejects: [rejects] }, options, tally)
    const send: Delivery["send"] = (batch) => {
      sampler?.print(batch.output)
      if (saver) saver.isBehind = true
      return Effect.zipRight(direct.send(batch), flush)
    }
    const all = inTurn(inputs)
    const refill: Feed["refill"] = Effect.gen(function* () {
      if (sampler && (yield* sampler.look(first.head(), state)))
        yield* (saver!.hurry(), saver!.upkeep as Feed["refill"])
      // What was read before a gap may be nowhere else, so it is saved.
      const found = yield* Effect.tapError(all.refill, () =>
        options.follow && saver ? Effect.ignore(saver.save) : Effect.void
      )
      if (found === "quiet") yield* flush
      return found
    })
    const last = saver && {
      upkeep: saver.upkeep,
      save: Effect.zipRight(
        Effect.suspend(() => (sampler!.sample ? Effect.void : sampler!.renew(first.head().consumed))),
        saver.save
      )
    }
    yield* runner({ feed: { source, refill }, executor, delivery: { ...direct, send }, tally, saver: last }).pipe(
      Effect.onError(() => (saver ? Effect.void : Effect.ignore(flushing(outlets))))
    )
    if (!tally.cutShort) yield* complete(outlets)
  })
