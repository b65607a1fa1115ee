/** Chooses steps, and describes those that it has chosen. One that is not chosen costs a few comparisons. */
import * as Effect from "effect/Effect"
import type { Diagnostic, Tagged } from "../../diagnostic/types.ts"
import type { Observed, StepKind } from "../../execute/Observer.ts"
import { ABSENT } from "../../execute/StateStore.ts"
import type { Job } from "../job.ts"
import { changesOf } from "./changes.ts"
import { keyMatcher } from "./keyMatcher.ts"
import type { Step, TraceOptions } from "./types.ts"
import { Note, Watcher } from "./Watcher.ts"

/** Of one step's changes, outputs and values passed on, each. */
export const MOST_KEPT = 10_000
const BATCH_STEPS = 256
/** No record has more lines than this before the first that is wanted; finding its last can be slow. */
const LONGEST_RECORD = 100_000

export class Traced extends Note {
  /** Counts all the steps of the run. */
  ordinal = 0
  /** The step of an earlier stage that gave it its action. */
  cause: Traced | undefined = undefined
  isShown = true
  isFinal = false
  isTentative = false
  isMatch = false
  isCut = false
  source = ""
  line = 0
  text: string | undefined = undefined
  outputs: Array<string> | undefined = undefined
  passed: Array<unknown> | undefined = undefined
  undoneBy: Tagged | undefined = undefined
}

export type Choice = Pick<TraceOptions, "key" | "lines">

/** Follows steps to their causes, and knows which of them `key` and `lines` allow. */
export abstract class Chooser extends Watcher<Traced> {
  protected ordinal = 0
  protected isEnding = false
  protected readonly to: number
  private readonly first: number
  private readonly hasKey: ((key: unknown) => boolean) | undefined

  constructor(job: Job, { key, lines }: Choice) {
    super(job)
    this.first = lines?.from ?? 0
    this.to = lines?.to ?? Infinity
    this.hasKey = key === undefined ? undefined : keyMatcher(key)
  }

  /** Whether no line that is wanted can still come. */
  protected get isPast(): boolean {
    const { inputs, plan } = this.job
    return (
      this.source.line > this.to && !plan.order && this.source.file === inputs.flatMap(({ files }) => files).length - 1
    )
  }

  protected causeOf(stage: Observed): Traced | undefined {
    let cause = stage.isFinishing ? undefined : this.from
    while (cause !== undefined && !cause.stage.outlets.downstream.includes(stage)) cause = cause.cause
    return cause
  }

  /** What a step passes on is followed through the later stages, whatever their keys. */
  protected allows(stage: Observed, key: unknown, cause: Traced | undefined): boolean {
    const { first, hasKey, source, to } = this
    this.ordinal++
    if (stage.isFinishing) this.isEnding = true
    if (cause !== undefined) return true
    if (hasKey !== undefined && (stage.leaf.key === undefined || !hasKey(key))) return false
    if (to === Infinity && (first === 0 || this.isEnding)) return true
    const { line } = source
    return (
      !this.isEnding && line <= to && (line >= first || (first - line < LONGEST_RECORD && source.lastLine >= first))
    )
  }
}

/** What a search for `outputMatches` has found. */
export interface Matches {
  readonly pattern: RegExp
  /** Whether a step of a keyed stage is one of those that matched, or an earlier one of the same key. */
  readonly has: (stage: number, key: unknown, ordinal: number) => boolean
  /** No step after this one need be taken. */
  readonly last: number
}

export class Tracer extends Chooser {
  private readonly matches: Matches | undefined
  /** Steps that may yet give outputs, or be undone. */
  private pending: Array<Traced> = []
  private steps: Array<Step> = []

  constructor(job: Job, choice: Choice, matches?: Matches) {
    super(job, choice)
    this.matches = matches
  }

  get isDone(): boolean {
    return this.executor.isAtRest && (this.isPast || this.ordinal >= (this.matches?.last ?? Infinity))
  }

  step(stage: Observed, kind: StepKind, key: unknown, stored: unknown, action: unknown): Traced | undefined {
    const { executor, matches, pending } = this
    const cause = this.causeOf(stage)
    if (pending.length > 0 && cause === undefined && executor.flow.changes.length === 0) {
      // The steps of an earlier stage are not over while a later one has what they gave.
      if (stage.isFinishing || !pending[0]!.stage.outlets.downstream.includes(stage)) this.flush()
    }
    if (!this.allows(stage, key, cause)) return undefined
    const isKeyed = stage.leaf.key !== undefined
    const isRelevant = matches === undefined || (isKeyed && matches.has(this.indexOf(stage), key, this.ordinal))
    if (!isRelevant && isKeyed && cause === undefined) return undefined
    const note = new Traced(stage, kind, key, stored, action)
    note.cause = cause
    note.isShown = false
    note.isTentative = executor.flow.mode.isTentative && kind !== "finish"
    if (isRelevant || cause?.isShown) this.show(note)
    this.pending.push(note)
    return note
  }

  override output(from: Traced | undefined, value: unknown): void {
    this.from = from
    if (from === undefined || from.stage.outlets.downstream.length === 0) return
    if ((from.passed ??= []).length < MOST_KEPT) from.passed.push(value)
    else from.isCut = true
  }

  override push(output: unknown): void {
    const { from } = this
    if (from === undefined) return super.push(output)
    const text = this.print(output)
    const isMatch = this.matches?.pattern.test(text) === true
    if ((from.outputs ??= []).length < (isMatch ? 2 : 1) * MOST_KEPT) from.outputs.push(text)
    else from.isCut = true
    if (!isMatch) return
    from.isMatch = true
    for (let note: Traced | undefined = from; note !== undefined; note = note.cause) this.show(note)
  }

  override settled(reason: Tagged | undefined): void {
    for (const note of this.pending) {
      if (note.isTentative && note.step?._tag !== "Reject") note.undoneBy = reason
      note.isTentative = false
    }
  }

  /** The steps that are complete. With `isOver`, the run has ended, and so all are. */
  takeSteps(isOver = false): Array<Step> {
    if (isOver || this.executor.isAtRest) this.flush()
    const { steps } = this
    this.steps = []
    this.full = false
    return steps
  }

  protected override report(diagnostics: ReadonlyArray<Diagnostic>): Effect.Effect<void, unknown> {
    // How far the run got past the last line that is wanted depends on how the input was cut into chunks.
    const name = this.isPast ? this.source.name : undefined
    const wanted = diagnostics.filter(({ line, source }) => source !== name || line <= this.to)
    return wanted.length > 0 ? this.job.options.onBadLines!(wanted) : Effect.void
  }

  private show(note: Traced): void {
    if (note.isShown) return
    note.isShown = true
    note.isFinal = this.isEnding
    note.source = this.source.name
    note.line = this.source.line
    note.text = this.isEnding ? undefined : this.source.excerpt()?.text
  }

  private flush(): void {
    for (const note of this.pending) {
      if (note.isShown && (note.kind !== "finish" || note.outputs || note.passed)) this.steps.push(this.describe(note))
    }
    this.pending = []
    this.full = this.steps.length >= BATCH_STEPS
  }

  private describe(note: Traced): Step {
    const { kind, passed, stage, step, undoneBy } = note
    const isTaken = step !== undefined && step !== null && "state" in Object(step)
    const after = isTaken ? (step as { state: unknown }).state : note.before
    const changes = changesOf(note.before, after, MOST_KEPT + 1)
    return {
      source: note.source,
      line: note.isFinal ? undefined : note.line,
      text: note.text,
      ...this.callOf(note),
      changes: changes.slice(0, MOST_KEPT),
      outputs: note.outputs ?? [],
      ...(passed && { passed }),
      ...((note.isCut || changes.length > MOST_KEPT) && { isCut: true }),
      ...(isTaken && note.stored === ABSENT && { isNewKey: true }),
      ...(isTaken && isDropped(stage, after) && { isDropped: true }),
      ...(step?._tag === "Reject" && { rejection: step.reason }),
      ...(undoneBy && { undoneBy }),
      ...(kind !== "finish" && !isTaken && step?._tag !== "Reject" && { threw: true }),
      ...(note.isMatch && { isMatch: true })
    }
  }
}

/** If `drop` throws, it has done so in the run too, which reports that. */
const isDropped = ({ leaf }: Observed, state: unknown): boolean => {
  try {
    return leaf.drop?.(state) === true
  } catch {
    return false
  }
}
