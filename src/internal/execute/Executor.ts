/**
 * Runs a machine over a source's records. It is synchronous and knows nothing of I/O. Its generators yield a batch when
 * a buffer is full, a slice of time is over or the source is dry, and do no work until the caller asks for the next:
 * that is the backpressure. A run that stops yields what it has first, and then throws.
 *
 * `accept` hands each action to the first stage, in Stage.ts. The source calls it for line after line, and comes back to
 * `records` only for a bad line, for work that was put off, or when the countdown ends.
 */
import { toError } from "../diagnostic/errors.ts"
import { diagnostic } from "../diagnostic/locate.ts"
import { rejected } from "../diagnostic/problem.ts"
import type { Diagnostic, Tagged } from "../diagnostic/types.ts"
import { explainWrite } from "../machine/Initial.ts"
import { type AnyMachine, joinStates, type Node, nodeOf, splitState } from "../machine/tree.ts"
import type { Accept, BadLine, RecordSource } from "../read/RecordSource.ts"
import { NO_BYTES } from "../text/bytes.ts"
import { BATCH_BYTES, type Collector } from "./collector.ts"
import { FIRM, Flow, type Mode, type Receive, TENTATIVE } from "./Flow.ts"
import { checkHeap, checkRoom, thrownAt } from "./heap.ts"
import type { Observer } from "./Observer.ts"
import type { Stage, StageOptions } from "./Stage.ts"
import type { StateBudget } from "./StateStore.ts"
import { wire } from "./wire.ts"

const BATCH_BAD_LINES = 512
/** The longest that the caller goes without a turn, in which it can hear a signal. */
const SLICE_MS = 50
/** The clock and the heap are looked at about this often, but after no more than `LONGEST_STRIDE` records. */
const LOOK_MS = 1
const LONGEST_STRIDE = 256

export interface ExecutorOptions extends StageOptions {
  /** Carry on after bad lines. */
  readonly skip?: boolean | undefined
  /** Told of each action before the machine has it. */
  readonly onAction?: ((action: Tagged) => void) | undefined
  /** Without one, every state stays in memory. */
  readonly budget?: StateBudget<Stage> | undefined
}

export interface Batch<T> {
  readonly output: T
  /** The lines that were skipped. */
  readonly badLines: Array<BadLine>
  /** How many cells of the output the formula guard has changed. */
  readonly formulas?: number | undefined
}

export type Batches<T> = Generator<Batch<T>, void>

export const diagnosticsOf = (badLines: ReadonlyArray<BadLine>): Array<Diagnostic> =>
  badLines.map((line) => line.diagnostic).filter((found) => found !== undefined)

export class Executor<T> {
  readonly stages: ReadonlyArray<Stage>
  /** The state, the source's position and the batches so far all stand between the same two records. */
  isAtRest = true
  readonly budget: StateBudget<Stage> | undefined
  private readonly node: Node
  private readonly collector: Collector<T>
  private readonly skip: boolean
  readonly flow: Flow
  private readonly observer: Observer | undefined
  private readonly mode: Mode
  private readonly accept: Accept
  private badLines: Array<BadLine> = []
  private rejectBytes = 0
  private batches = 0
  /** What the countdown starts from. It grows while records are quick. */
  private stride = 1
  private lookedAt = 0
  private heapCheckedAt = 0
  private sliceEnd = 0

  constructor(machine: AnyMachine, collector: Collector<T>, options: ExecutorOptions = {}) {
    this.node = nodeOf(machine)
    this.collector = collector
    this.skip = options.skip === true
    this.observer = options.observer
    const flow = (this.flow = new Flow(collector, options.observer))
    const { receive, stages } = wire(this.node, flow, options)
    this.stages = stages
    this.budget = options.budget
    this.budget?.watch(this.node, stages)
    this.mode = stages.length > 1 ? TENTATIVE : FIRM
    // One stage without a clock has nothing to undo and nothing to fire, so its action needs no settling.
    const accept: Accept =
      stages.length > 1 || stages[0]?.advance
        ? (action) => this.sendAndSettle(receive, action)
        : (action) => (receive(action), --flow.countdown > 0)
    const { onAction } = options
    this.accept = onAction ? (action) => (onAction(action), accept(action)) : accept
  }

  get state(): unknown {
    const stages = this.stages.values()
    return joinStates(this.node, () => stages.next().value!.snapshot)
  }

  set state(state: unknown) {
    splitState(this.node, state).forEach((own, index) => this.stages[index]!.restore(own))
  }

  /** How many its keyed stages hold, if it has any. */
  get keys(): number | undefined {
    const stores = this.stages.flatMap(({ store }) => store ?? [])
    return stores.length === 0 ? undefined : stores.reduce((sum, { size }) => sum + size, 0)
  }

  get outputs(): number {
    return this.flow.outputs
  }

  set outputs(count: number) {
    this.flow.outputs = count
  }

  /** Takes the source's records until it is dry. The caller may leave off at any batch that is at rest. */
  run(source: RecordSource): Batches<T> {
    return this.flushing(this.records(source), source)
  }

  /** Moves every clock on to `time`, as an action of no key would. */
  advance(time: number, source: RecordSource): Batches<T> {
    const timed = this.stages.filter((stage) => stage.advance)
    return this.flushing(
      this.sendEach(timed, (stage: Stage) => stage.advanceTo(time), source),
      source
    )
  }

  /** Gives the final outputs. Each goes through the later stages as a record does. It never comes to rest again. */
  *finish(source: RecordSource): Batches<T> {
    for (const stage of this.stages)
      yield* this.flushing(this.sendEach(stage.finalOutputs(), stage.outlets.one, source), source)
  }

  /** False if the executor must take over before the next value. */
  private sendAndSettle(to: Receive, value: unknown): boolean {
    const { flow } = this
    flow.mode = this.mode
    to(value)
    return flow.settle() && --flow.countdown > 0
  }

  private *records(source: RecordSource): Batches<T> {
    for (;;) {
      this.isAtRest = false
      let pause
      try {
        pause = source.read(this.accept)
      } catch (error) {
        throw this.threw(error, source, true)
      }
      if (pause === "dry") break
      // A record whose outputs span batches ends with a batch of its own, so that the caller soon sees a rest.
      let isSplit = false
      if (pause === "malformed") this.report(source.badLine(), true)
      else if (this.flow.isWaiting || this.flow.reason !== undefined) {
        const { batches } = this
        const reason = yield* this.drain(source, true)
        // A clock that this record has moved would stay so, if the user mended the record and resumed.
        if (reason) this.report(source.badLine(rejected(reason)), !this.stages.some((stage) => stage.advance))
        isSplit = batches !== this.batches
      }
      source.advance()
      this.isAtRest = true
      if (this.shouldYield(source, true) || isSplit) yield this.batch()
    }
    this.isAtRest = true
  }

  /** For values that come from no record. */
  private *sendEach(values: Iterable<unknown>, to: Receive, source: RecordSource): Batches<T> {
    this.isAtRest = false
    const iterator = values[Symbol.iterator]()
    for (;;) {
      try {
        let next
        do next = iterator.next()
        while (!next.done && this.sendAndSettle(to, next.value))
        if (next.done) return
      } catch (error) {
        throw this.threw(error, source, false)
      }
      const reason = yield* this.drain(source, false)
      const found = reason && diagnostic(rejected(reason), source.name, source.line, 1)
      if (found) this.report({ diagnostic: found, isFatal: false, bytes: NO_BYTES }, false)
      if (this.shouldYield(source, false)) yield this.batch()
    }
  }

  /** Draws all that the current record gives, and returns the reason if it is rejected. */
  private *drain(source: RecordSource, isAtRecord: boolean): Generator<Batch<T>, Tagged | undefined> {
    const { flow } = this
    for (let reason; ;) {
      try {
        while (flow.settle()) {
          if (flow.reason === undefined) return reason
          reason = flow.takeReason()
        }
        if (flow.isHolding)
          checkRoom("what Machine.andThen holds for one action has outgrown memory", "emit less at once")
      } catch (error) {
        throw this.threw(error, source, isAtRecord)
      }
      if (this.shouldYield(source, isAtRecord)) yield this.batch()
    }
  }

  /** Restarts the countdown, looks at the clock and the heap, and says whether the caller should have a batch. */
  private shouldYield(source: RecordSource, isAtRecord: boolean): boolean {
    const now = performance.now()
    this.stride = now - this.lookedAt > LOOK_MS ? (this.stride >> 2) + 1 : Math.min(this.stride * 2, LONGEST_STRIDE)
    this.flow.countdown = this.stride
    this.lookedAt = now
    this.budget?.count()
    if (now - this.heapCheckedAt > LOOK_MS) {
      this.budget?.measure()
      checkHeap(source.name, isAtRecord ? source.line : source.line - 1, this.budget?.obstacle)
      this.heapCheckedAt = now
    }
    const isBackedUp = this.badLines.length >= BATCH_BAD_LINES || this.rejectBytes >= BATCH_BYTES
    return this.collector.full || isBackedUp || now > this.sliceEnd
  }

  /** The batches of `work`, and then one with whatever is left, also before a throw. */
  private *flushing(work: Batches<T>, source: RecordSource): Batches<T> {
    try {
      this.sliceEnd = performance.now() + SLICE_MS
      for (const batch of work) {
        this.checkInitials(source)
        yield batch
        this.sliceEnd = (this.lookedAt = performance.now()) + SLICE_MS
      }
      this.checkInitials(source)
    } catch (error) {
      yield this.batch()
      throw error
    }
    yield this.batch()
  }

  /** Nothing that a changed initial state may have reached is let out. */
  private checkInitials(source: RecordSource): void {
    try {
      for (const { leaf } of this.stages) leaf.initial.check()
    } catch (error) {
      this.isAtRest = false
      this.collector.take()
      throw thrownAt(error, source.name, source.line)
    }
  }

  private batch(): Batch<T> {
    const { badLines } = this
    this.badLines = []
    this.rejectBytes = 0
    this.batches++
    return { output: this.collector.take(), badLines, formulas: this.collector.takeFormulas?.() }
  }

  /** Keeps a bad line for the next batch, or stops the run. `canRest` says that it may be saved before that line. */
  private report(badLine: BadLine, canRest: boolean): void {
    if (badLine.diagnostic) this.observer?.badLine(badLine.diagnostic)
    if (badLine.diagnostic && (badLine.isFatal || !this.skip)) {
      this.isAtRest = canRest
      throw toError(badLine.diagnostic)
    }
    this.badLines.push(badLine)
    this.rejectBytes += badLine.bytes.length
  }

  private threw(error: unknown, source: RecordSource, isAtRecord: boolean): Error {
    const cause = explainWrite(error)
    return isAtRecord ? thrownAt(cause, source.name, source.line, source.excerpt()) : thrownAt(cause, source.name)
  }
}
