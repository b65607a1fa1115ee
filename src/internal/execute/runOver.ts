/** A machine over whole values, with no Effect runtime. */
import { PipelineThrew } from "../diagnostic/errors.ts"
import type { Rejected } from "../diagnostic/types.ts"
import type { AnyMachine } from "../machine/tree.ts"
import { ActionSource } from "../read/ActionSource.ts"
import { Values } from "./collector.ts"
import { type Batches, diagnosticsOf, Executor } from "./Executor.ts"
import type { StageOptions } from "./Stage.ts"

export interface Outcome<S, A, O, R> {
  /** The state after the last action. */
  readonly state: S
  /** What the steps emitted, and then `finish`. */
  readonly outputs: ReadonlyArray<O>
  /** Each rejection, with the index and action that it left without effect. One in `finish` has no action. */
  readonly rejections: ReadonlyArray<{ readonly index: number; readonly action: A | undefined; readonly reason: R }>
}

/** Notes each action that is refused, since a report names only its ordinal. */
class NotingSource extends ActionSource {
  readonly refused = new Map<number, unknown>()

  override badLine(...given: Parameters<ActionSource["badLine"]>): ReturnType<ActionSource["badLine"]> {
    this.refused.set(this.line, this.action)
    return super.badLine(...given)
  }
}

/** Gathers all that a machine gives. It passes over rejected actions, and throws what a handler throws. */
export class Trial {
  readonly outputs: Array<any> = []
  readonly rejections: Array<{ index: number; action: any; reason: any }> = []
  readonly executor: Executor<Array<unknown>>
  private readonly source = new NotingSource()

  constructor(machine: AnyMachine, options: StageOptions = {}) {
    this.executor = new Executor(machine, new Values(), { ...options, skip: true })
  }

  get state(): any {
    return this.executor.state
  }

  step(actions: Iterable<unknown>): this {
    this.source.feed(actions)
    return this.gather(this.executor.run(this.source))
  }

  advance(time: number): this {
    return this.gather(this.executor.advance(time, this.source))
  }

  finish(): this {
    return this.gather(this.executor.finish(this.source))
  }

  private gather(batches: Batches<Array<unknown>>): this {
    try {
      for (const { badLines, output } of batches) {
        for (const value of output) this.outputs.push(value)
        for (const { line, reason } of diagnosticsOf(badLines) as Array<Rejected<unknown>>)
          this.rejections.push({ index: line - 1, action: this.source.refused.get(line), reason })
      }
    } catch (error) {
      throw error instanceof PipelineThrew ? error.cause : error
    }
    return this
  }
}

export const runOver = (machine: AnyMachine, actions: Iterable<unknown>): Outcome<any, any, any, any> => {
  const trial = new Trial(machine).step(actions)
  const { state } = trial
  const { outputs, rejections } = trial.finish()
  return { state, outputs, rejections }
}
