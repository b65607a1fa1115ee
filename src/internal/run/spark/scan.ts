/** Reads one input from its start, since only that tells a quoted line break from a real one and gives true lines. */
import type { PlatformError } from "@effect/platform/Error"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type { Frame } from "../../read/Framer.ts"
import { Start } from "../../read/Start.ts"
import { runWhile } from "../../io/runWhile.ts"
import { ioError } from "../../io/errors.ts"
import { files } from "../../io/streams.ts"
import { partitionOf } from "../parallel/keys.ts"
import type { Parcel } from "./parcel.ts"
import { Share } from "./Share.ts"
import type { AnyPipeline } from "../../execute/pipeline.ts"
import type { Place } from "../../format/syntax/Syntax.ts"
import { ByteWriter } from "../../text/ByteWriter.ts"
import { type Plan, segmentOf } from "./plan.ts"

/** Records travel in runs, because Python spends more on an element than Node does on a hundred records. */
const RUN_BYTES = 256 << 10
/** With many partitions the runs are shorter, so that together they stay within this. */
const HELD_BYTES = 64 << 20

/** Well-formed records of one partition, section and segment, with all that a driver needs to read them again. */
export interface Run {
  readonly input: number
  /** Where the reader stood at the first of them. */
  readonly place: Place
  readonly frame: Frame
  readonly lines: Float64Array
  readonly bytes: Uint8Array
}

interface Gathering {
  start: Pick<Run, "frame" | "place"> | undefined
  lines: Array<number>
  readonly bytes: ByteWriter
}

export const scan = (
  pipeline: AnyPipeline,
  { compression, inputs, setup }: Plan,
  index: number,
  count: number,
  send: { readonly run: (run: Run, partition: number) => void; readonly parcel: (parcel: Parcel) => void }
): Effect.Effect<void, PlatformError, FileSystem> => {
  const { path, source } = inputs[index]!
  const runBytes = Math.min(RUN_BYTES, HELD_BYTES / count)
  const runs = Array.from({ length: count }, (): Gathering => ({
    start: undefined,
    lines: [],
    bytes: new ByteWriter()
  }))

  const flush = (partition: number): void => {
    const run = runs[partition]!
    if (run.start === undefined) return
    send.run({ input: index, ...run.start, lines: new Float64Array(run.lines), bytes: run.bytes.take() }, partition)
    run.start = undefined
    run.lines = []
  }

  const divert = (key: unknown): void => {
    const { cells, place, position } = reader
    const partition = partitionOf(key, count)
    const run = runs[partition]!
    const first = run.start?.place
    const readsAlike =
      first?.section === place.section && first.header === place.header && first.settled === place.settled
    if (first && (!readsAlike || segmentOf(first.line) !== segmentOf(place.line))) flush(partition)
    run.start ??= { place: { ...place }, frame: { ...framer.frame, offset: 1, afterCR: false, discarding: false } }
    run.lines.push(place.line)
    run.bytes.raw(framer.original(position, cells.end + 1))
  }

  const share = new Share(
    pipeline,
    { ...setup, prints: false },
    { owns: () => false, onRecord: divert, malformed: () => true }
  )
  const { driver } = share
  const { framer, reader } = driver.source
  share.input = index

  const pass = (parcels: Iterable<Parcel>): boolean => {
    for (const parcel of parcels) send.parcel(parcel)
    runs.forEach(({ bytes }, partition) => bytes.length >= runBytes && flush(partition))
    return !share.stopped
  }

  return runWhile(files([path], { compression }), (chunk) =>
    Effect.sync(() => pass(share.parcels(driver.feed(chunk instanceof Start ? new Start(source) : chunk))))
  ).pipe(
    Effect.map(() => pass(share.parcels(driver.close()))),
    // Broken data ends the run. Any other failure to read fails the task, for Spark to try again.
    Effect.catchIf(
      (error) => error._tag === "SystemError" && error.reason === "InvalidData",
      ({ description, method }) => Effect.sync(() => pass([share.stop(ioError(method, source, description))]))
    ),
    Effect.map(() => runs.forEach((_, partition) => flush(partition)))
  )
}
