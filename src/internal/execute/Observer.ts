/** How a run is watched. An observer changes nothing: the executor steps as it does without one. */
import type { Diagnostic, Tagged } from "../diagnostic/types.ts"
import type { Step } from "../machine/step.ts"
import type { Leaf } from "../machine/tree.ts"

/** An action's step, a deadline's, or `finish`: once before it is called, and again for each output. */
export type StepKind = "action" | "deadline" | "finish"

/** What an observer may ask of a stage, as it is at a step. */
export interface Observed {
  readonly leaf: Leaf
  readonly clock: number
  /** The deadline that is firing. */
  readonly deadline: number | undefined
  /** The input has ended, and this stage is giving what it holds. */
  readonly isFinishing: boolean
  readonly outlets: { readonly downstream: ReadonlyArray<Observed> }
}

/** The observer's own note of a step. The stage adds what the handler gives, unless that throws. */
export interface Observation {
  step: Step<unknown> | undefined
}

export interface Observer<Own extends Observation = any> {
  /** Called before the handler. `stored` is `ABSENT` for a new key. A step that is of no interest needs no note. */
  step(stage: Observed, kind: StepKind, key: unknown, stored: unknown, action: unknown): Own | undefined
  /** An output of that step is about to go on: to the next stage, or through any maps to the collector. */
  output(from: Own | undefined, value: unknown): void
  /** In a composed machine: the record's steps so far stand, or have been taken back for `reason`. */
  settled(reason: Tagged | undefined): void
  badLine(diagnostic: Diagnostic): void
}
