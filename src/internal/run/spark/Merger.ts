import type { BadLine } from "../../read/RecordSource.ts"
import type { Batch } from "../../execute/Executor.ts"
import { add, type Tally } from "../Tally.ts"
import { compareNatural } from "../../collections/natural.ts"
import { ByteWriter } from "../../text/ByteWriter.ts"
import type { Parcel, Position, Track } from "./parcel.ts"
import { fromStop } from "../parallel/stop.ts"

/** How far one track of a parcel has been merged. */
interface Cursor {
  readonly parcel: Parcel
  readonly track: Track
  readonly input: number
  /** Items at one position come from one partition, whose parcels arrive in order. */
  readonly arrival: number
  next: number
}

const compare = (a: Cursor, b: Cursor): number =>
  a.input - b.input || compareNatural(a.track.at[a.next], b.track.at[b.next]) || a.arrival - b.arrival

const isDue = (input: number, at: unknown, horizon: Position): boolean =>
  input < horizon[0] || (input === horizon[0] && horizon[1] !== undefined && compareNatural(at, horizon[1]) <= 0)

const replaceTop = (heap: Array<Cursor>, cursor: Cursor): void => {
  let at = 0
  for (let child = 1; child < heap.length; child = 2 * at + 1) {
    if (child + 1 < heap.length && compare(heap[child + 1]!, heap[child]!) < 0) child++
    if (compare(cursor, heap[child]!) < 0) break
    heap[at] = heap[child]!
    at = child
  }
  heap[at] = cursor
}

/** Copies the bytes of the items up to the horizon, in order, and calls `taken` with each. */
const interleave = (
  cursors: ReadonlyArray<Cursor>,
  horizon: Position,
  out: ByteWriter,
  taken: (parcel: Parcel, index: number) => void
): void => {
  const hasDue = ({ input, next, track }: Cursor): boolean =>
    next < track.at.length && isDue(input, track.at[next], horizon)
  // A sorted array is a heap.
  const heap = cursors.filter(hasDue).sort(compare)
  while (heap.length > 0) {
    const first = heap[0]!
    const { bytes, ends } = first.track
    const index = first.next++
    out.raw(bytes, index === 0 ? 0 : ends[index - 1]!, ends[index]!)
    taken(first.parcel, index)
    const unsettled = hasDue(first) ? first : heap.pop()!
    if (heap.length > 0) replaceTop(heap, unsettled)
  }
}

/** Puts the parcels of all partitions back into the batches, the counts and the ending of a single driver. */
export class Merger {
  /** The error that ends the run, once the batch before it has been given. */
  stop: Error | undefined = undefined
  private readonly tally: Tally
  private readonly output = new ByteWriter()
  private readonly rejects = new ByteWriter()
  private held: Array<{ readonly outputs: Cursor; readonly rejects: Cursor; readonly release: () => void }> = []
  private arrivals = 0

  /** The output starts with `header`. */
  constructor(tally: Tally, header?: Uint8Array) {
    this.tally = tally
    if (header) this.output.raw(header)
  }

  /** Holds a parcel, and calls `release` once all of it has been merged. */
  add(parcel: Parcel, release: () => void = () => {}): void {
    const arrival = this.arrivals++
    const cursor = (track: Track): Cursor => ({ parcel, track, input: parcel.reached[0], arrival, next: 0 })
    this.held.push({ outputs: cursor(parcel.outputs), rejects: cursor(parcel.rejects), release })
  }

  /** Everything up to the horizon, before which nothing more can arrive, and which lies past no stop. */
  upTo(horizon: Position): Batch<Uint8Array> {
    const { held, output, rejects, tally } = this
    const [outputCursors, rejectCursors] = [held.map((own) => own.outputs), held.map((own) => own.rejects)]
    const badLines: Array<BadLine> = []
    const note = (parcel: Parcel, index: number): unknown =>
      badLines.push({
        diagnostic: parcel.diagnostics[index],
        isFatal: false,
        bytes: rejects.take(),
        preamble: parcel.preambles?.[index]
      })
    interleave(outputCursors, horizon, output, () => tally.outputs++)
    interleave(rejectCursors, horizon, rejects, note)

    const isPast = ({ reached }: Parcel): boolean => compareNatural(reached, horizon) <= 0
    const stop = outputCursors.find(({ parcel }) => parcel.stop && isPast(parcel))?.parcel.stop
    let formulas = 0
    this.held = []
    for (const own of held) {
      const { parcel } = own.outputs
      if (isPast(parcel) || stop) this.countActions(parcel, horizon)
      if (!isPast(parcel)) this.held.push(own)
      else {
        tally.lines = Math.max(tally.lines, parcel.lines)
        formulas += parcel.formulas ?? 0
        own.release()
      }
    }
    if (stop) this.stop = fromStop(stop)
    return { output: output.take(), badLines, formulas }
  }

  private countActions({ actions, reached: [input] }: Parcel, horizon: Position): void {
    for (const [tag, lines] of actions) {
      const count = lines.findLastIndex((line) => isDue(input, line, horizon)) + 1
      if (count > 0) add(this.tally.actions, tag, count)
    }
  }
}
