import type { Node } from "../machine/tree.ts"

/** The state of a key that is new or has been dropped, since `undefined` is a state like any other. */
export const ABSENT = Symbol("absent")

export type Entry = readonly [key: unknown, state: unknown]

/**
 * The current states of a keyed machine, and their deadlines. A key is looked up once for a step: `get` and `nextDue`
 * choose it, and `set` and `remove` act on it. Deadlines are `Infinity` where there is none.
 */
export interface StateStore {
  readonly size: number
  /** No deadline is earlier than this. */
  readonly earliest: number
  /** The chosen key. */
  readonly key: unknown
  get(key: unknown): unknown
  /** The state whose deadline, and then key, comes first, if that deadline is at or before `clock`. */
  nextDue(clock: number): unknown
  set(state: unknown, deadline: number): void
  remove(): void
  /** The store must not be written to meanwhile. */
  entries(order: "key" | "deadline"): Iterable<Entry>
}

/** Keeps keyed states within bounds, by giving stages other stores. It is called between steps only. */
export interface StateBudget<Stage> {
  /** Why states cannot move to disk, once that is known. */
  readonly obstacle: string | undefined
  readonly hasSpilled: boolean
  watch(node: Node, stages: ReadonlyArray<Stage>): void
  /** Looks at how many keys there are, which is cheap. */
  count(): void
  /** Looks at the heap. */
  measure(): void
}
