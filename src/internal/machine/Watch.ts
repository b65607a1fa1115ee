import { Copy } from "./Copy.ts"
import type { AnyMachine, Step } from "./types.ts"

/** Every step is checked until about this many values have been compared, so the usual fault is found at its line. */
const EAGER_VALUES = 4096
/** After that there are this many steps for each value compared. */
const STEPS_PER_VALUE = 1024
/** How far it looks into the initial state, which may hold a large table. */
const INITIAL_VALUES = 1 << 14
/** How far a check looks into a later state. Each is charged for that many values. */
const SAMPLED_VALUES = 32

/**
 * Notices a handler that changes a state in place. Every key and every run shares the initial state, so that is watched
 * all the time. Later states are sampled: a rejection or a rollback relies on them being as they were.
 */
export class Watch {
  /** The machine counts this down, and at zero takes a `checkedStep`. */
  stepsLeft = 1
  private interval = 1
  private compared = 0
  private hasFailed = false
  private readonly initial: Copy

  constructor(initial: unknown) {
    this.initial = new Copy(initial, INITIAL_VALUES)
  }

  checkedStep(step: AnyMachine["step"], state: unknown, action: unknown): Step<unknown> {
    const given = new Copy(state, SAMPLED_VALUES)
    const result = step(state, action)
    this.hasFailed ||= !given.isCurrent
    this.check()
    const size = this.initial.size + given.size + SAMPLED_VALUES
    this.compared += size
    this.stepsLeft = this.interval = this.compared < EAGER_VALUES ? 1 : Math.min(size * STEPS_PER_VALUE, 2 ** 30 - 1)
    return result
  }

  /** Checks if there has been a step since the last check. */
  settle(): void {
    if (this.stepsLeft === this.interval) return
    this.check()
    this.interval = this.stepsLeft
  }

  private check(): void {
    if (!this.hasFailed && this.initial.isCurrent) return
    // Any later run of the machine fails at its first step.
    this.stepsLeft = 1
    this.interval = 0
    throw new TypeError(
      "a handler has changed its state in place, here or on an earlier line. Return a new value instead, " +
        "such as { ...state, n: state.n + 1 } or [...list, item], and use SortedMap and SortedSet for collections"
    )
  }
}
