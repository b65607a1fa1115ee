import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import { nothing } from "../../execute/collector.ts"
import { Executor } from "../../execute/Executor.ts"
import { fromStep } from "../../machine/make.ts"
import { next } from "../../machine/step.ts"
import { Entries } from "../checkpoint/Cursor.ts"
import type { SinkBySize } from "../checkpoint/Rebuilder.ts"
import { holderOf } from "../checkpoint/state.ts"
import { Budget, type MemoryOptions } from "./Budget.ts"

const LARGE = 1 << 14

/** For showing a checkpoint of any version: each large map goes to a store, as if a keyed machine were loading it. */
export const largeMaps = (options: MemoryOptions): Effect.Effect<SinkBySize, never, Scope> =>
  Effect.gen(function* () {
    const budgets: Array<Budget> = []
    yield* Effect.addFinalizer(() => Effect.sync(() => budgets.forEach((budget) => budget.release())))
    return (size) => {
      if (size < LARGE) return undefined
      const budget = new Budget(options)
      budgets.push(budget)
      const machine = fromStep({ key: () => undefined, initial: undefined, step: next })
      const executor = new Executor(machine, nothing, { budget })
      const entries = { [Symbol.iterator]: () => executor.stages[0]!.store!.entries("key")[Symbol.iterator]() }
      return Object.assign(holderOf(machine, executor).sinks[0]![1], { result: () => new Entries(size, entries) })
    }
  })
