/**
 * Keys are independent and steps are pure, so a keyed machine may take a block's actions in any order that keeps each
 * key's own. One key's actions in a row find its state in the cache, and the versions between them die young.
 *
 * The steps are worked out here, ahead of the driver, which then takes them line by line as it would any others. Each
 * line is parsed twice, since holding a block's actions costs more in the collector than reading them again.
 */
import { type AnyMachine, next, type Step } from "../machine/types.ts"
import { isCrowded } from "./crowding.ts"
import type { Fold } from "./Fold.ts"
import type { CheckedBlock } from "../read/Framer.ts"
import { isHeapTight } from "./heap.ts"
import type { Reader } from "../read/Reader.ts"
import { weightOf } from "./weight.ts"

/** A block this large has many actions for each key. */
export const LOOKAHEAD_BYTES = 8 << 20
const FIRST_BYTES = 1 << 20
const LEAST_BYTES = 128 << 10
const USUAL_LINE_BYTES = 32
const MOST_RECORDS = 1 << 19
/** The outputs that may wait for their lines' turn. */
const MOST_WEIGHT = 32 << 20
/** Signals, checkpoints and output wait for a block, so it is sized to take this long, and given up at three times it. */
const BLOCK_MS = 500
const STEPS_PER_CHECK = 1 << 9

const nothing = Symbol("nothing")

/** What must be kept of a step until its line's turn. A lazy iterable cannot be weighed, and so is never kept. */
const heldBy = (step: Step<unknown>): unknown => {
  if (step._tag === "EmitAll") return Array.isArray(step.outputs) && step.outputs.length === 0 ? nothing : step.outputs
  return step._tag === "Emit" ? step.output : step._tag === "Reject" ? step.reason : nothing
}

/** For each key, the indices of its records. */
type Groups = Map<unknown, Array<number>>

export class Lookahead {
  private readonly reader: Reader
  private readonly fold: Fold
  private readonly machine: AnyMachine
  private readonly skip: boolean
  private readonly owns: ((key: unknown) => boolean) | undefined
  /** The size of block that suits the machine's pace; 0 once it has given up, which is for the rest of the run. */
  bytes = FIRST_BYTES
  /** For each record with an action: its start, its end, and the line breaks inside it. */
  private extents = new Int32Array(0)
  private steps: Array<Step<unknown>> = []
  private taken = 0
  /** Keeps V8 from dropping the reads that fetch a group's lines. */
  protected fetched = 0

  constructor(reader: Reader, fold: Fold, machine: AnyMachine, skip: boolean, owns: Lookahead["owns"]) {
    this.reader = reader
    this.fold = fold
    this.machine = machine
    this.skip = skip
    this.owns = owns
  }

  /** Whether it is worth parsing this many bytes twice. */
  pays(bytes: number): boolean {
    const block = Math.min(bytes, this.bytes)
    return block >= LEAST_BYTES && isCrowded(this.fold.table!, block / USUAL_LINE_BYTES) && !isHeapTight()
  }

  /**
   * Steps the block's next records, and leaves the reader where it was. If the run would end at one of them, or they
   * take too much time or room, it puts the state back: so wherever a run stops, the state is that line's.
   */
  prepare(block: CheckedBlock): void {
    const { fold, reader } = this
    const { position, source } = reader
    const [place, state] = [{ ...reader.place }, fold.state]
    const started = performance.now()
    let isDone = false
    try {
      isDone = this.stepAll(block, place.section, this.survey(block), started + 3 * BLOCK_MS)
    } catch {
      // The pipeline's code will throw again in its line's turn, unless an earlier line ends the run.
    }
    const pace = block.end / (performance.now() - started)
    this.bytes = isDone ? Math.min(2 ** Math.round(Math.log2(pace * BLOCK_MS)), LOOKAHEAD_BYTES) : 0
    reader.reset(source, place)
    reader.position = position
    this.taken = 0
    if (isDone) return
    this.steps = []
    fold.state = state
  }

  /** The step of the record that the reader stands at, if there is one here. The reader has then read that record. */
  take(): Step<unknown> | undefined {
    const { extents, reader, steps, taken } = this
    if (taken === steps.length || extents[taken * 3] !== reader.position) return undefined
    reader.pass(extents[taken * 3 + 1]!, extents[taken * 3 + 2]!)
    // Or the outputs would be kept until the next block.
    if (++this.taken === steps.length) [this.steps, this.taken] = [[], 0]
    return steps[taken]
  }

  /** Lists the records, each with an empty step, up to the end of the section or a line that would stop the run. */
  private survey(block: CheckedBlock): Groups {
    if (this.extents.length === 0) this.extents = new Int32Array(MOST_RECORDS * 3)
    const { extents, reader } = this
    const { cells, place } = reader
    const { section } = place
    const name = this.machine.keyed!.key
    const groups: Groups = new Map()
    let count = 0
    // A count or a header must be read in its turn.
    while (reader.position < block.end && count < MOST_RECORDS && place.section === section && !reader.atVitalLine) {
      const action: any = reader.read(block)
      if (cells.incomplete || (cells.problem !== undefined && !this.skip)) break
      if (action !== undefined) {
        extents[count * 3] = reader.position
        extents[count * 3 + 1] = cells.end
        extents[count * 3 + 2] = cells.breaks
        const group = groups.get(action[name])
        if (group === undefined) groups.set(action[name], [count++])
        else group.push(count++)
      }
      reader.advance(block)
    }
    this.steps = Array(count).fill(next(this.fold.table))
    return groups
  }

  private stepAll(block: CheckedBlock, section: number, groups: Groups, deadline: number): boolean {
    const { extents, machine, reader, steps } = this
    const { bytes } = block.text
    const { table } = this.fold
    let room = MOST_WEIGHT
    let stepped = 0
    for (const [key, group] of groups) {
      if (this.owns?.(key) === false) continue
      // The lines are scattered, and in a loop this short their cache misses overlap.
      for (const index of group) this.fetched ^= bytes[extents[index * 3]!]! ^ bytes[extents[index * 3 + 1]!]!
      for (const index of group) {
        const step = machine.step(table, reader.reread(block, section, extents[index * 3]!))
        if (step._tag === "Reject" && !this.skip) return false
        const held = heldBy(step)
        if (held !== nothing) {
          if ((room -= weightOf(held, room)) < 0) return false
          steps[index] = step
        }
        if (++stepped % STEPS_PER_CHECK === 0 && (performance.now() > deadline || isHeapTight())) return false
      }
    }
    return true
  }
}
