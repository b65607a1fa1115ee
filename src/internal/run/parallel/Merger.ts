/** Puts the results of all partitions back into the outputs, the reports and the ending of one job. */
import { compareNatural } from "../../collections/natural.ts"
import { toError } from "../../diagnostic/errors.ts"
import { BATCH_BYTES } from "../../execute/collector.ts"
import type { Batch } from "../../execute/Executor.ts"
import { thrownAt } from "../../execute/heap.ts"
import type { BadLine } from "../../read/RecordSource.ts"
import { ByteWriter } from "../../text/ByteWriter.ts"
import type { Note, Results } from "./Results.ts"
import { fromStop } from "./stop.ts"

const BATCH_BAD_LINES = 512

/** Gives a partition's next results, or `undefined` if they have not arrived. */
export type Inflow = () => Results | undefined

/** How far one partition's results have been merged. */
interface Cursor {
  readonly inflow: Inflow
  results: Results
  item: number
  note: number
}

const compare = (a: Results, i: number, { item: j, results: b }: Cursor): number =>
  a.positions[i]! - b.positions[j]! || a.deadlines[i]! - b.deadlines[j]! || compareKeys(a.keys[i], b.keys[j])

const compareKeys = (a: unknown, b: unknown): number => {
  try {
    return compareNatural(a, b)
  } catch (error) {
    throw thrownAt(error, "")
  }
}

export class Merger {
  outputs = 0
  /** What ends the run, and its position. Nothing after it is merged. */
  stop: { readonly error: Error; readonly position: number } | undefined = undefined
  private readonly skip: boolean
  private readonly out = new ByteWriter()
  private badLines: Array<BadLine> = []
  private rejectBytes = 0
  private formulas = 0

  /** The output starts with `header`. */
  constructor(skip: boolean, header?: Uint8Array) {
    this.skip = skip
    if (header) this.out.raw(header)
  }

  get full(): boolean {
    return this.out.length + this.rejectBytes >= BATCH_BYTES || this.badLines.length >= BATCH_BAD_LINES
  }

  /** Its bytes last until the batch after next is taken. */
  take(): Batch<Uint8Array> {
    const { badLines, formulas } = this
    this.badLines = []
    this.formulas = this.rejectBytes = 0
    return { output: this.out.lend(), badLines, formulas }
  }

  /** Merges each inflow up to its last results. It pauses when a batch should be taken, and when it must wait for one. */
  *merge(inflows: ReadonlyArray<Inflow>): Generator<"full" | "waiting", void> {
    /** In the order of their next items. */
    const cursors: Array<Cursor> = []
    const empty = inflows.toReversed()
    while (this.stop === undefined) {
      if (this.full) yield "full"
      const inflow = empty.at(-1)
      if (inflow === undefined) {
        if (cursors.length === 0) return
        const spent = this.mergeSome(cursors)
        if (spent && !spent.results.isLast) empty.push(spent.inflow)
        continue
      }
      const results = inflow()
      if (results === undefined) yield "waiting"
      else if (results.positions.length > 0 || results.isLast) empty.pop()
      if (!results?.positions.length) continue
      cursors.unshift({ inflow, results, item: 0, note: 0 })
      sink(cursors)
    }
  }

  /** Goes on until a cursor is spent, which it removes and gives. */
  private mergeSome(cursors: Array<Cursor>): Cursor | undefined {
    while (!this.full && this.stop === undefined) {
      const first = cursors[0]!
      const second = cursors.length > 1 ? cursors[1] : undefined
      const { item, results } = first
      const { ends, notes } = results
      const note = first.note < notes.length ? notes[first.note] : undefined
      const limit = note === undefined ? ends.length : Math.max(note.item, item + 1)
      let end = second === undefined ? limit : item + 1
      while (end < limit && compare(results, end, second!) < 0) end++
      this.out.raw(results.bytes, item === 0 ? 0 : ends[item - 1]!, ends[end - 1]!)
      first.item = end
      if (note?.item !== item) this.outputs += end - item
      else {
        first.note++
        this.takeNote(note, results.positions[item]!)
      }
      if (end === ends.length) return cursors.shift()
      sink(cursors)
    }
    return undefined
  }

  private takeNote(note: Note, position: number): void {
    if (note._tag === "Formulas") {
      this.outputs++
      this.formulas += note.count
    } else if (note._tag === "Stop") this.stop = { error: fromStop(note.stop), position }
    else if (note.badLine.diagnostic && !this.skip) this.stop = { error: toError(note.badLine.diagnostic), position }
    else {
      this.badLines.push(note.badLine)
      this.rejectBytes += note.badLine.bytes.length
    }
  }
}

/** Moves the first cursor to its place. */
const sink = (cursors: Array<Cursor>): void => {
  const first = cursors[0]!
  let at = 1
  for (; at < cursors.length && compare(first.results, first.item, cursors[at]!) > 0; at++)
    cursors[at - 1] = cursors[at]!
  cursors[at - 1] = first
}
