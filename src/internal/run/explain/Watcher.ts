/** What trace, diff and shrink share: a job's run under an observer that is its collector too. */
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type { Diagnostic, Tagged } from "../../diagnostic/types.ts"
import type { Collector } from "../../execute/collector.ts"
import { Executor } from "../../execute/Executor.ts"
import type { Observation, Observed, Observer, StepKind } from "../../execute/Observer.ts"
import { outputSyntax } from "../../execute/pipeline.ts"
import { ABSENT } from "../../execute/StateStore.ts"
import { printerOf } from "../../format/syntax/printerOf.ts"
import type { Step } from "../../machine/step.ts"
import { type Node, nodeOf } from "../../machine/tree.ts"
import type { RecordSource } from "../../read/RecordSource.ts"
import { NO_BYTES } from "../../text/bytes.ts"
import { ByteWriter, printToString, type Write } from "../../text/ByteWriter.ts"
import { writePlain } from "../../text/json.ts"
import { delivery } from "../delivery.ts"
import type { Job } from "../job.ts"
import { feedFor } from "../parts.ts"
import { runner } from "../runner.ts"
import type { Call } from "./types.ts"

/** A step that an observer has kept. */
export class Note implements Observation {
  step: Step<unknown> | undefined = undefined
  readonly stage: Observed
  readonly kind: StepKind
  readonly key: unknown
  readonly stored: unknown
  readonly action: unknown
  readonly deadline: number | undefined

  constructor(stage: Observed, kind: StepKind, key: unknown, stored: unknown, action: unknown) {
    this.stage = stage
    this.kind = kind
    this.key = key
    this.stored = stored
    this.action = action
    this.deadline = kind === "action" ? undefined : stage.deadline
  }

  get before(): unknown {
    return this.stored === ABSENT ? this.stage.leaf.initial.value : this.stored
  }
}

/** For each leaf, the parts of `Machine.all` that it lies in. */
const namesOf = (node: Node, within: ReadonlyArray<string> = []): Array<string> => {
  if (node.kind === "leaf") return [within.join(".")]
  if (node.kind === "andThen") return [...namesOf(node.first, within), ...namesOf(node.second, within)]
  return node.kind === "all"
    ? node.parts.flatMap(([name, part]) => namesOf(part, [...within, name]))
    : namesOf(node.inner, within)
}

export abstract class Watcher<Own extends Note = Note> implements Observer<Own>, Collector<Uint8Array> {
  full = false
  /** The step whose output is on its way. */
  protected from: Own | undefined = undefined
  protected source!: RecordSource
  protected executor!: Executor<Uint8Array>
  protected readonly job: Job
  private readonly write: Write
  private readonly scratch = new ByteWriter("strict")
  private readonly names: ReadonlyArray<string>

  constructor(job: Job) {
    const syntax = outputSyntax(job.plan.output)
    this.job = job
    this.write = syntax ? printerOf(syntax) : writePlain
    this.names = namesOf(nodeOf(job.plan.machine))
  }

  abstract step(stage: Observed, kind: StepKind, key: unknown, stored: unknown, action: unknown): Own | undefined

  output(from: Own | undefined, _value: unknown): void {
    this.from = from
  }

  settled(_reason: Tagged | undefined): void {}

  badLine(_diagnostic: Diagnostic): void {}

  /** An output that nobody looks at is printed all the same, since that may throw as it would in a run. */
  push(output: unknown): void {
    if (this.isOwnText(output)) return
    this.scratch.length = 0
    this.write(this.scratch, output)
  }

  take(): Uint8Array {
    return NO_BYTES
  }

  /** Runs the job. `between` follows each batch, and ends the run by giving false. */
  run(skip: boolean, between: Effect.Effect<boolean, unknown>): Effect.Effect<void, unknown, FileSystem> {
    return Effect.gen(this, function* () {
      const { options, plan, tally } = this.job
      const feed = yield* feedFor({
        ...this.job,
        options: { ...options, onBadLines: skip ? () => Effect.void : undefined }
      })
      const onBadLines = (found: ReadonlyArray<Diagnostic>): Effect.Effect<void, unknown> => this.report(found)
      const { drained, send } = delivery({ output: undefined, rejects: [] }, { onBadLines }, tally)
      const after = Effect.map(between, (goesOn) => void (tally.cutShort = !goesOn))
      this.source = feed.source
      const executor = (this.executor = new Executor(plan.machine, this, {
        budget: options.budget,
        observer: this,
        skip
      }))
      yield* runner({
        feed,
        executor,
        tally,
        delivery: { drained, send: (batch) => Effect.zipRight(send(batch), after) }
      })
    }).pipe(Effect.scoped)
  }

  /** Has the lines that were skipped. */
  protected report(_diagnostics: ReadonlyArray<Diagnostic>): Effect.Effect<void, unknown> {
    return Effect.void
  }

  protected print(output: unknown): string {
    return this.isOwnText(output) ? output : printToString(this.write, output)
  }

  protected indexOf(stage: Observed): number {
    return this.executor.stages.findIndex((own) => own === stage)
  }

  callOf({ action, deadline, key, kind, stage }: Note): Call {
    const index = this.indexOf(stage)
    return {
      kind,
      ...(this.names.length > 1 && { stage: index + 1 }),
      ...(this.names[index] !== "" && { name: this.names[index]! }),
      ...(stage.leaf.key !== undefined && { key }),
      ...(kind === "action" && { action }),
      ...(kind === "deadline" && { deadline: deadline! })
    }
  }

  private isOwnText(output: unknown): output is string {
    return this.write === writePlain && typeof output === "string" && output.isWellFormed()
  }
}
