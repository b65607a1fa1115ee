/**
 * A handler that changes its state in place does harm only where that state is used again, as it is after a rejection.
 * So the step is taken once more, on a view in which any write throws.
 */
import { isMap, isSet } from "../collections/collection.ts"
import { isOpaque, onView } from "../machine/guard.ts"
import type { Step } from "../machine/step.ts"

type Retake = (state: unknown) => Step<unknown>

const isCollection = (value: object): value is Iterable<unknown> =>
  value instanceof Map || value instanceof Set || isMap(value) || isSet(value)

const partsOf = (value: object): Array<unknown> => {
  if (Array.isArray(value)) return value
  if (isCollection(value)) return [...value]
  return value instanceof Date ? [value.getTime()] : isOpaque(value) ? [] : Object.values(value)
}

/** By their data alone: each call of a pure handler may make functions, symbols and stack traces of its own. */
const areAlike = (a: unknown, b: unknown, seen: Set<object>): boolean => {
  if (Object.is(a, b)) return true
  if (typeof a !== typeof b || a === null || b === null) return false
  if (typeof a !== "object") return typeof a === "function" || typeof a === "symbol"
  if (seen.has(a)) return true
  seen.add(a)
  const [ours, theirs] = [partsOf(a), partsOf(b as object)]
  return ours.length === theirs.length && ours.every((part, at) => areAlike(part, theirs[at], seen))
}

const resultOf = (step: Step<unknown>): unknown =>
  step._tag === "Reject" ? step.reason : step._tag === "Emit" ? step.output : undefined

const agree = (first: Step<unknown>, again: Step<unknown> | undefined): boolean =>
  first._tag === again?._tag && areAlike(resultOf(first), resultOf(again), new Set())

export const examine = (retake: Retake, state: unknown, first: Step<unknown>): void => {
  // A view is not `===` to its object, so a pure handler may answer otherwise on it, but never on the state itself.
  if (agree(first, onView(retake, state)) || agree(first, retake(state))) return
  throw new TypeError(
    "a handler gave another result for the same state and action, so it has changed its state in place or depends on " +
      "something else. Return a new value instead, and keep all that changes in the state"
  )
}
