/** How a checkpoint gets and sets the state of whatever runs the machine. */
import * as Effect from "effect/Effect"
import type { Executor } from "../../execute/Executor.ts"
import type { Stage } from "../../execute/Stage.ts"
import { type AnyMachine, joinStates, type Node, nodeOf, splitState } from "../../machine/tree.ts"
import type { Constants } from "./Constants.ts"
import { Entries } from "./Cursor.ts"
import type { Put, Sinks } from "./Rebuilder.ts"

export interface StateHolder {
  /** The state as users see it. */
  readonly whole: Effect.Effect<unknown>
  /** The same, with `Entries` for each keyed machine's map, so that the map is never built. */
  readonly listed: Effect.Effect<unknown>
  /** What a checkpoint stores of it, from a holder that has a quicker way to that. */
  readonly frames?: Effect.Effect<Iterable<Uint8Array>>
  /** Told, before the sinks take anything, which constants that may hold. */
  readonly expect?: (constants: Constants) => void
  /** What takes the entries of each keyed machine one by one, by the way to its map in the state. */
  readonly sinks: Sinks
  /** Its maps are added to what the sinks have taken. */
  readonly set: (state: unknown) => Effect.Effect<void>
}

const waysIn = (node: Node, way: Array<unknown>): Array<Array<unknown>> => {
  if (node.kind === "leaf") return [node.timing ? [...way, "states"] : way]
  if (node.kind === "andThen") return [...waysIn(node.first, [...way, 0]), ...waysIn(node.second, [...way, 1])]
  return node.kind === "all"
    ? node.parts.flatMap(([name, part]) => waysIn(part, [...way, name]))
    : waysIn(node.inner, way)
}

const listed = ({ clock, leaf, state, store }: Stage): unknown => {
  if (store === undefined) return state
  const states = new Entries(store.size, store.entries("key"))
  return leaf.timing ? { clock, states } : states
}

export const holderOf = (machine: AnyMachine, { budget, stages }: Executor<unknown>): StateHolder => {
  const node = nodeOf(machine)
  const joined = (own: (stage: Stage) => unknown): Effect.Effect<unknown> =>
    Effect.sync(() => {
      const left = stages.values()
      return joinStates(node, () => own(left.next().value!))
    })
  let count = 0
  const put = (stage: Stage, key: unknown, state: unknown): void => {
    stage.put(key, state)
    if (++count % 256 !== 0) return
    budget?.count()
    budget?.measure()
  }
  return {
    whole: joined((stage) => stage.snapshot),
    listed: joined(listed),
    sinks: waysIn(node, []).flatMap((way, at): Array<[Array<unknown>, Put]> => {
      const stage = stages[at]!
      return stage.store ? [[way, (key, state) => put(stage, key, state)]] : []
    }),
    set: (state) => Effect.sync(() => splitState(node, state).forEach((own, at) => stages[at]!.restore(own, true)))
  }
}
