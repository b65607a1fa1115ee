import type { Parcel } from "./parcel.ts"
import { Share } from "./Share.ts"
import type { AnyPipeline } from "../../execute/pipeline.ts"
import type { Plan } from "./plan.ts"
import type { Run } from "./scan.ts"

/** Runs the machine over one partition's records, which come in input order. */
export function* step(pipeline: AnyPipeline, { inputs, setup }: Plan, runs: Iterable<Run>): Generator<Parcel> {
  // The scan has checked the counts, which the records of one partition would not meet.
  const document = pipeline.input.document.map(({ syntax }) => ({ syntax, repeat: "any" as const, silent: false }))
  let lines: Float64Array
  let next = 0
  const renumber = (): void => void (driver.source.reader.place.line = lines[next++]!)
  const claims = { owns: () => true, onRecord: renumber, malformed: () => true }
  const share = new Share({ ...pipeline, input: { document } }, setup, claims)
  const { driver } = share

  for (const run of runs) {
    lines = run.lines
    next = 0
    share.input = run.input
    driver.source.open(inputs[run.input]!.source, run)
    yield* share.parcels(driver.feed(run.bytes))
    yield* share.parcels(driver.close())
    if (share.stopped) return
  }
  // A throw in `finish` names the last input, which may have had no record for this partition.
  driver.source.reader.source = inputs.at(-1)!.source
  yield* share.finish()
}
