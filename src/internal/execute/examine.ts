/**
 * A handler that changes its state in place does harm only where that state is used again, as it is after a rejection.
 * So the step is taken once more, on a view in which any write throws.
 */
import { isDeepStrictEqual } from "node:util"
import { CHANGED_IN_PLACE, Guard } from "../machine/guard.ts"
import { isSameState } from "../machine/sameState.ts"
import type { Step } from "../machine/step.ts"

type Retake = (state: unknown) => Step<unknown>

/** Undefined if the handler cannot work on a view, as with private fields. */
export const onView = (retake: Retake, state: unknown): Step<unknown> | undefined => {
  const guard = new Guard()
  let step
  try {
    step = retake(guard.view(state))
  } catch (error) {
    if (guard.hasWritten) throw error
  }
  if (guard.hasWritten) throw new TypeError(CHANGED_IN_PLACE)
  return step
}

const resultOf = (step: Step<unknown>): unknown =>
  step._tag === "Reject" ? step.reason : step._tag === "Emit" ? step.output : undefined

const agree = (first: Step<unknown>, again: Step<unknown> | undefined): boolean =>
  first._tag === again?._tag &&
  (isDeepStrictEqual(resultOf(first), resultOf(again)) || isSameState(resultOf(first), resultOf(again)))

export const examine = (retake: Retake, state: unknown, first: Step<unknown>): void => {
  // A view is not `===` to its object, so a pure handler may answer otherwise on it, but never on the state itself.
  if (agree(first, onView(retake, state)) || agree(first, retake(state))) return
  throw new TypeError(
    "a handler gave another result for the same state and action, so it has changed its state in place or depends on " +
      "something else. Return a new value instead, and keep all that changes in the state"
  )
}
