/** A `stateSchema` describes a machine's whole state, so one key's state goes through it as the only one there is. */
import * as Either from "effect/Either"
import * as Sorted from "../../collections/collection.ts"
import type { Stage } from "../../execute/Stage.ts"
import { joinStates, type Node, splitState } from "../../machine/tree.ts"
import { Unsaveable } from "../checkpoint/flatten.ts"
import { fromStored, toStored, type WithSchema } from "../checkpoint/schema.ts"
import type { Conversion } from "./StateCodec.ts"

export const conversionFor = (
  schema: WithSchema,
  node: Node,
  stages: ReadonlyArray<Stage>,
  index: number
): Conversion => {
  const none = Sorted.empty(false, undefined)
  const decode = (key: unknown, stored: unknown): unknown => {
    const whole = Either.getOrThrowWith(fromStored(schema, stored), (why) => new Unsaveable(why))
    const own: any = splitState(node, whole)[index]
    return Sorted.get(stages[index]!.leaf.timing ? own.states : own, key)
  }
  const encode = (key: unknown, state: unknown): unknown => {
    let at = 0
    const whole = joinStates(node, (leaf) => {
      const states = at++ === index ? Sorted.set(none, key, state) : none
      return leaf.key === undefined
        ? leaf.initial.value
        : leaf.timing
          ? { clock: stages[at - 1]!.clock, states }
          : states
    })
    return Either.getOrThrowWith(toStored(schema, whole), (why) => new Unsaveable(why))
  }
  return { encode, decode }
}
