/** Runs a keyed machine for some of its keys. It is the executor's source and its collector. */
import type { Detail, Excerpt } from "../../diagnostic/types.ts"
import { type Collector, Lines } from "../../execute/collector.ts"
import { type Batches, Executor } from "../../execute/Executor.ts"
import { outputSyntax } from "../../execute/pipeline.ts"
import type { Plan } from "../../execute/plan.ts"
import type { Stage } from "../../execute/Stage.ts"
import type { StateBudget } from "../../execute/StateStore.ts"
import { mapped } from "../../machine/make.ts"
import { badLineOf, excerptOf } from "../../read/merge/Entry.ts"
import type { Accept, BadLine, Pause, RecordSource } from "../../read/RecordSource.ts"
import { NO_BYTES } from "../../text/bytes.ts"
import type { Setup } from "../engine.ts"
import { contextOf, lineOf, ordinalOf, type Records, RecordsReader, RecordsWriter, textOf } from "./Records.ts"
import { FINAL, FIRING, type Note, positionOf, type Results, STEP } from "./Results.ts"
import { portable, toStop } from "./stop.ts"

/** Bounds results whose outputs are not printed. */
const MOST_ITEMS = 1 << 15

/** Stands for a record of another partition, at which some deadline of this one is due. */
const TICK = Symbol("tick")

type Items = Omit<Results, "isLast">

export class Partition implements RecordSource, Collector<Items> {
  readonly stage: Stage
  readonly file = 0
  readonly lines = 0
  readonly ignored = 0
  private readonly executor: Executor<Items>
  private readonly printed: Lines | undefined
  private readonly plan: Plan
  private reader: RecordsReader | undefined = undefined
  private records = new RecordsWriter(false).take()
  private actions: ReadonlyArray<unknown> = []
  /** The current record among those of all partitions, and the row of the next one that is its own. */
  private ordinal = 0
  private row = 0
  /** What the last input is called, once it has ended. */
  private lastName: string | undefined = undefined
  private isStopped = false
  private positions: Array<number> = []
  private ends: Array<number> = []
  private deadlines: Array<number> = []
  private keys: Array<unknown> = []
  private notes: Array<Note> = []

  constructor(plan: Plan, setup: Setup, budget?: StateBudget<Stage>) {
    this.plan = plan
    this.printed = setup.prints ? new Lines(outputSyntax(plan.output), false) : undefined
    const isAction = (action: unknown): boolean => action !== TICK || (this.stage.advanceTo(undefined), false)
    // Whoever merges the results decides whether a rejection stops the run.
    this.executor = new Executor(mapped("filterActions")(plan.machine, isAction), this, { budget, skip: true })
    this.stage = this.executor.stages[0]!
  }

  /** Without their `actions`, the records are parsed. */
  *step(records: Records, actions?: ReadonlyArray<unknown>): Generator<Results, void> {
    this.records = records
    this.actions =
      actions ?? (this.reader ??= new RecordsReader(this.plan.inputs.map((own) => own.document))).actionsOf(records)
    this.ordinal = this.row = 0
    yield* this.results(this.executor.run(this))
  }

  *finish(lastName: string): Generator<Results, void> {
    this.lastName = lastName
    yield* this.results(this.executor.finish(this))
  }

  read(accept: Accept): Pause {
    const { actions, records, stage } = this
    const { clocks, count } = records
    if (clocks === undefined) {
      for (; this.row < count; this.row++) {
        this.ordinal = ordinalOf(records, this.row)
        if (!accept(actions[this.row])) return "held"
      }
      return "dry"
    }
    for (; this.ordinal < clocks.length; this.ordinal++) {
      const clock = clocks[this.ordinal]!
      if (clock > stage.clock) stage.clock = clock
      if (this.isOwn) {
        if (!accept(actions[this.row])) return "held"
        this.row++
      } else if (stage.store!.earliest <= clock && !accept(TICK)) return "held"
    }
    return "dry"
  }

  advance(): void {
    if (this.isOwn) this.row++
    this.ordinal++
  }

  get name(): string {
    return this.lastName ?? (this.records.count > 0 ? contextOf(this.records, this.nearest).name : "")
  }

  get line(): number {
    return this.records.count > 0 ? lineOf(this.records, this.nearest) : 0
  }

  get lastLine(): number {
    return this.line
  }

  excerpt(): Excerpt | undefined {
    return this.isOwn ? excerptOf(textOf(this.records, this.row)) : undefined
  }

  badLine(detail?: Detail): BadLine {
    const found = badLineOf(textOf(this.records, this.row), detail!)
    const { input } = contextOf(this.records, this.row)
    const badLine = { ...found, diagnostic: portable(found.diagnostic!), input }
    this.notes.push({ _tag: "BadLine", item: this.addItem(), badLine })
    return badLine
  }

  push(output: unknown): void {
    const { printed } = this
    printed?.push(output)
    const item = this.addItem()
    const count = printed?.takeFormulas()
    if (count) this.notes.push({ _tag: "Formulas", item, count })
  }

  get full(): boolean {
    return this.positions.length >= MOST_ITEMS || this.printed?.full === true
  }

  take(): Items {
    const { deadlines, ends, keys, notes, positions } = this
    this.positions = []
    this.ends = []
    this.deadlines = []
    this.keys = []
    this.notes = []
    // Typed arrays are copied to another thread whole, and others item by item.
    const bytes = this.printed?.take() ?? NO_BYTES
    return { positions: new Float64Array(positions), ends: new Uint32Array(ends), deadlines, keys, notes, bytes }
  }

  private get isOwn(): boolean {
    return this.row < this.records.count && ordinalOf(this.records, this.row) === this.ordinal
  }

  private get nearest(): number {
    return Math.min(this.row, this.records.count - 1)
  }

  private addItem(): number {
    const { deadline, key } = this.stage
    const isFinal = this.lastName !== undefined
    const item = this.ends.push(this.printed === undefined ? 0 : this.printed.out.length) - 1
    this.positions.push(isFinal ? FINAL : positionOf(this.ordinal, deadline === undefined ? STEP : FIRING))
    if (isFinal || deadline !== undefined) {
      this.deadlines[item] = deadline ?? Infinity
      this.keys[item] = key
    }
    return item
  }

  /** An error that ends the run becomes the last item. */
  private *results(batches: Batches<Items>): Generator<Results, void> {
    // The batch that leaves the executor at rest is held back, so that most records have just one reply.
    let held: Items | undefined
    try {
      for (const { output } of this.isStopped ? [] : batches) {
        if (held) yield { ...held, isLast: false }
        held = this.executor.isAtRest ? output : undefined
        if (!held) yield { ...output, isLast: false }
      }
    } catch (error) {
      if (held) yield { ...held, isLast: false }
      held = undefined
      this.isStopped = true
      this.notes.push({ _tag: "Stop", item: this.addItem(), stop: toStop(error) })
    }
    yield { ...(held ?? this.take()), isLast: true, size: this.stage.store!.size }
  }
}
