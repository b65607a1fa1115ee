import { toError } from "../diagnostic/errors.ts"
import { diagnostic } from "../diagnostic/locate.ts"
import { rejected } from "../diagnostic/problem.ts"
import type { Diagnostic, Tagged } from "../diagnostic/types.ts"
import type { AnyMachine } from "../machine/types.ts"
import { NO_BYTES } from "../text/bytes.ts"
import { Values } from "./collector.ts"
import type { Batch, Batches } from "./Driver.ts"
import { Fold } from "./Fold.ts"
import { checkHeap, thrownAt } from "./heap.ts"

const ACTIONS = "<actions>"
const HEAP_CHECK_INTERVAL = 1 << 11

/** Runs a machine over actions that come from no text. An action's ordinal stands in for its line. */
export class ActionDriver {
  private readonly values = new Values<unknown>()
  private readonly fold: Fold
  private readonly skip: boolean
  private readonly diagnostics: Array<Diagnostic> = []
  private ordinal = 0

  constructor(machine: AnyMachine, skip: boolean) {
    this.fold = new Fold(machine, this.values)
    this.skip = skip
  }

  *feed(actions: ReadonlyArray<unknown>): Batches<Array<unknown>> {
    const { fold, values } = this
    for (let index = 0; index < actions.length; index++) {
      if (++this.ordinal % HEAP_CHECK_INTERVAL === 0) checkHeap(ACTIONS, this.ordinal)
      let reason
      try {
        reason = fold.apply(actions[index])
      } catch (error) {
        return yield* this.stop(thrownAt(error, ACTIONS, this.ordinal))
      }
      if (reason !== undefined) yield* this.refuse(reason)
      if (values.full || fold.pending !== undefined) yield* this.drain(this.ordinal)
    }
    yield this.batch()
  }

  *finish(): Batches<Array<unknown>> {
    this.ordinal++
    this.fold.finish()
    yield* this.drain(undefined)
  }

  private *drain(line: number | undefined): Batches<Array<unknown>> {
    yield this.batch()
    while (this.fold.pending !== undefined) {
      let reason
      try {
        reason = this.fold.drain()
      } catch (error) {
        return yield* this.stop(thrownAt(error, ACTIONS, line))
      }
      if (reason !== undefined) yield* this.refuse(reason)
      yield this.batch()
    }
  }

  private *refuse(reason: Tagged): Batches<Array<unknown>> {
    const found = diagnostic(rejected(reason), ACTIONS, this.ordinal, 1)
    if (this.skip) this.diagnostics.push(found)
    else yield* this.stop(toError(found))
  }

  private *stop(error: Error): Batches<Array<unknown>> {
    yield this.batch()
    throw error
  }

  private batch(): Batch<Array<unknown>> {
    return { output: this.values.take(), diagnostics: this.diagnostics.splice(0), rejects: NO_BYTES }
  }
}
