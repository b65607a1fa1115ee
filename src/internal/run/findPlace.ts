/** Opens the inputs of a resumed run where its checkpoint stands. It changes no file. */
import type { PlatformError } from "@effect/platform/Error"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import { damaged } from "./checkpoint/file.ts"
import { type Header, isBlank } from "./checkpoint/header.ts"
import { restorePlace } from "./checkpoint/place.ts"
import { Reading } from "./checkpoint/Reading.ts"
import { checkFinished, mismatch, pastConsumed } from "./checkpoint/resume.ts"
import type { Driver } from "../execute/Driver.ts"
import { takeCensus } from "./follow/census.ts"
import { findEarlier } from "./follow/earlier.ts"
import { locate, type Located } from "./follow/locate.ts"
import { type Followed, isGeneration, siblings } from "./follow/siblings.ts"
import { type Tail, tailOrWait } from "./follow/tail.ts"
import type { Ahead } from "./follow/watch.ts"
import { isGzip } from "../io/gzip.ts"
import { files, uncopied } from "../io/streams.ts"
import { type Opening, tapeOf } from "../io/Tape.ts"
import type { AnyPipeline } from "../execute/pipeline.ts"
import { Refused } from "../diagnostic/Refused.ts"
import { plural } from "../text/escape.ts"
import type { Tally } from "./Tally.ts"
import type { AnyOptions } from "./types.ts"

export interface Job {
  readonly pipeline: AnyPipeline
  readonly options: AnyOptions
  readonly paths: ReadonlyArray<string>
  readonly driver: Driver<Uint8Array>
  readonly tally: Tally
}

export type Preparing<A> = Effect.Effect<A, PlatformError | Refused, FileSystem | Scope>

/** The generations of one input. */
interface Found extends Ahead {
  readonly earlier: ReadonlyArray<Reading>
  /** Undefined where the place in it is lost, and that has been accepted. */
  readonly newest: Reading | undefined
}

export const isFollowed = ({ options, paths }: Job, index: number): boolean =>
  options.follow === true && index === paths.length - 1

export const followedAt = ({ options: { checkpoint, output, rejects }, paths }: Job, index: number): Followed => ({
  path: paths[index]!,
  inputs: paths.toSpliced(index, 1),
  written: [output ?? [], rejects ?? [], checkpoint ?? []].flat()
})

export const openInput = (job: Job, index: number): Opening<Tail> => {
  const path = job.paths[index]!
  const count = (bytes: number): void => void (job.tally.bytes += bytes)
  return isFollowed(job, index)
    ? tailOrWait(path)
    : tapeOf(path, uncopied(files([path], { compression: job.options.compression, onRead: count })))
}

const findNewest = (
  job: Job,
  checkpoint: string,
  header: Header,
  earlier: Array<Tail>
): Preparing<Located | undefined> =>
  Effect.gen(function* () {
    const { finished, input: saved } = header
    const followed = followedAt(job, finished.length)
    const follows = isFollowed(job, finished.length)
    const wasFollowed = saved.inode !== null && finished.length === job.paths.length - 1 && !isGzip(followed.path)
    // A run that does not follow may be given a snapshot of the file that was followed.
    if (follows || wasFollowed) return yield* locate(followed, header, earlier, !follows)
    return { ...(yield* pastConsumed(checkpoint, yield* openInput(job, finished.length), saved.consumed)), later: [] }
  })

const gap = (cause: string, rest: string, { follow }: AnyOptions): Refused =>
  new Refused({
    message:
      `${cause}, so lines may have been missed. If the old file is elsewhere, put it back; or, to carry on with the saved state ` +
      `${rest}, run once with ${follow ? "" : "--follow "}--accept-gap`
  })

export const findPlace = (job: Job, checkpoint: string, header: Header): Preparing<Found> =>
  Effect.gen(function* () {
    const { options, paths, pipeline } = job
    const { finished, savedAt } = header
    const places = [...header.earlier, header.input].map(({ place }) => restorePlace(place, pipeline.input.document))
    if (places.includes(undefined)) return yield* damaged(checkpoint, "its place does not fit the pipeline's format")
    if (paths.length <= finished.length)
      return yield* mismatch(
        checkpoint,
        `it has read from ${plural(finished.length + 1, "input")}, and this run has fewer`
      )
    for (const [index, prefix] of finished.entries())
      yield* checkFinished(checkpoint, yield* openInput(job, index), prefix)

    const followed = followedAt(job, finished.length)
    const { path } = followed
    const census = isFollowed(job, finished.length) ? yield* takeCensus(followed) : undefined
    const wound = yield* findEarlier(followed, header)
    const earlier = header.earlier.flatMap((saved, at) => {
      if (wound[at] === undefined) return []
      const reading = Reading.resumed(wound[at], saved, places[at]!)
      // Only what a run has stopped at is dropped, so nothing goes unreported.
      reading.dropsRest = options.acceptGap === true && saved.openLine !== null && saved.hasMore
      return [reading]
    })
    const tapes = earlier.map(({ tape }) => tape)
    const located = yield* findNewest(job, checkpoint, header, tapes)
    const later = located?.later ?? []
    const newest = located && Reading.resumed(located, header.input, places.at(-1)!)
    const found = { earlier, newest, later, census }
    if (options.acceptGap) return found
    if (located === undefined) {
      const cause = `${path} was rotated, truncated or changed while linemill was down, and the files beside it do not show where to carry on`
      return yield* gap(cause, `from the top of ${path}`, options)
    }

    // Old generations are deleted as a matter of course, so that is a gap only where there is a sign of more lines.
    const gone = header.earlier.filter((_, at) => wound[at] === undefined)
    const known = new Set([...tapes, located.tape, ...later].map(({ inode }) => inode))
    const beside = gone.some(isBlank) ? yield* siblings(followed) : []
    const mayBeCopied = beside.some((own) => isGeneration(own) && own.modified > savedAt && !known.has(own.inode))
    if (!mayBeCopied && !gone.some(({ hasMore }) => hasMore)) return found
    return yield* gap(`an earlier generation of ${path} is gone before its end was read`, "without it", options)
  })
