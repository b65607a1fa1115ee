/**
 * Keys are independent and steps are pure, so a keyed machine may take a block's actions in any order that keeps each
 * key's own. One key's actions in a row find its state in the cache, and the versions between them die young.
 *
 * The steps are worked out here, ahead of the driver, which then takes them line by line as it would any others. Each
 * line is parsed twice, since holding a block's actions costs more in the collector than reading them again.
 */
import { type AnyMachine, emitAll, next, type Step } from "../machine/types.ts"
import type { KeyTable } from "../machine/KeyTable.ts"
import { weightOf } from "./collector.ts"
import type { CheckedBlock } from "./Framer.ts"
import { isHeapTight } from "./heap.ts"
import type { Reader } from "./Reader.ts"

/** The outputs that may wait for their lines' turn. */
const MOST_WEIGHT = 32 << 20
const MOST_RECORDS = 1 << 19
const STEPS_PER_HEAP_CHECK = 1 << 10

export class Lookahead {
  private readonly reader: Reader
  private readonly skip: boolean
  private readonly owns: ((key: unknown) => boolean) | undefined
  /** For each record with an action: its start, its end, and the line breaks inside it. */
  private readonly extents = new Int32Array(MOST_RECORDS * 3)
  private steps: Array<Step<unknown>> = []
  private taken = 0

  constructor(reader: Reader, skip: boolean, owns: ((key: unknown) => boolean) | undefined) {
    this.reader = reader
    this.skip = skip
    this.owns = owns
  }

  /**
   * Steps the block's next records, and leaves the reader where it was. False, with `table` in no useful state, if the
   * run would end at one of them or there is no room for their outputs.
   */
  prepare(block: CheckedBlock, machine: AnyMachine, table: KeyTable): boolean {
    const { place, position, source } = this.reader
    const start = { ...place }
    let isDone = false
    try {
      isDone = this.stepAll(block, start.section, machine, table, this.survey(block, machine.keyed!.key))
    } catch {
      // The pipeline's code will throw again in its line's turn, unless an earlier line ends the run.
    }
    this.reader.reset(source, start)
    this.reader.position = position
    this.taken = 0
    if (!isDone) this.steps = []
    return isDone
  }

  /** The step of the record that the reader stands at, if there is one here. The reader has then read that record. */
  take(): Step<unknown> | undefined {
    const { extents, reader, steps, taken } = this
    if (taken === steps.length || extents[taken * 3] !== reader.position) return undefined
    reader.pass(extents[taken * 3 + 1]!, extents[taken * 3 + 2]!)
    return steps[this.taken++]
  }

  /** Lists each key's records, up to the end of the section or a line that would stop the run. */
  private survey(block: CheckedBlock, name: string): { count: number; groups: Map<unknown, Array<number>> } {
    const { extents, reader } = this
    const { cells, place } = reader
    const groups = new Map<unknown, Array<number>>()
    let count = 0
    for (const { section } = place; reader.position < block.end && place.section === section && count < MOST_RECORDS;) {
      const action: any = reader.read(block)
      if (cells.incomplete || (cells.problem !== undefined && (!this.skip || reader.atVitalLine))) break
      if (action !== undefined) {
        extents[count * 3] = reader.position
        extents[count * 3 + 1] = cells.end
        extents[count * 3 + 2] = cells.breaks
        const key: unknown = action[name]
        const group = groups.get(key)
        if (group === undefined) groups.set(key, [count++])
        else group.push(count++)
      }
      reader.advance(block)
    }
    return { count, groups }
  }

  private stepAll(
    block: CheckedBlock,
    section: number,
    machine: AnyMachine,
    table: KeyTable,
    { count, groups }: ReturnType<Lookahead["survey"]>
  ): boolean {
    const { extents, reader } = this
    const steps = (this.steps = Array(count).fill(next(table)))
    let weight = 0
    let stepped = 0
    for (const [key, group] of groups) {
      if (this.owns?.(key) === false) continue
      for (const index of group)
        this.taken += block.text.bytes[extents[index * 3]!]! + block.text.bytes[extents[index * 3 + 1]!]!
      for (const index of group) {
        const step = machine.step(table, reader.reread(block, section, extents[index * 3]!))
        if (step._tag === "EmitAll") {
          // Drawn now, or lazy ones would keep every version of the state.
          const outputs = []
          for (const output of step.outputs) {
            if ((weight += weightOf(output)) > MOST_WEIGHT) return false
            outputs.push(output)
          }
          if (outputs.length > 0) steps[index] = emitAll(table, outputs)
        } else if (step._tag !== "Next") {
          if (step._tag === "Reject" && !this.skip) return false
          if ((weight += weightOf(step._tag === "Emit" ? step.output : step.reason)) > MOST_WEIGHT) return false
          steps[index] = step
        }
        if (++stepped % STEPS_PER_HEAP_CHECK === 0 && isHeapTight()) return false
      }
    }
    return true
  }
}
