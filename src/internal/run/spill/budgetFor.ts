import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import type { WithSchema } from "../checkpoint/schema.ts"
import { Budget, type MemoryOptions } from "./Budget.ts"

/** To be released by the caller. Schemas are slow to load, so only a pipeline that has one waits for them. */
export const makeBudget = async (pipeline: WithSchema, options: MemoryOptions, shares = 1): Promise<Budget> => {
  const converter = pipeline.stateSchema && (await import("./conversion.ts")).conversionFor.bind(undefined, pipeline)
  return new Budget(options, shares, converter)
}

export const budgetFor = (
  pipeline: WithSchema,
  options: MemoryOptions,
  shares = 1
): Effect.Effect<Budget, never, Scope> =>
  Effect.acquireRelease(
    pipeline.stateSchema
      ? Effect.promise(() => makeBudget(pipeline, options, shares))
      : Effect.sync(() => new Budget(options, shares)),
    (budget) => Effect.sync(() => budget.release())
  )
