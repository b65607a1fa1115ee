/** Which machines and formats can be divided by byte ranges, and how the states of two ranges become one. */
import type { Stage } from "../../execute/Stage.ts"
import { ABSENT, type Entry } from "../../execute/StateStore.ts"
import type { Document } from "../../format/document.ts"
import { isSequential } from "../../format/field/shape.ts"
import { type Leaf, leavesOf, type Node } from "../../machine/tree.ts"
import { Constants } from "../checkpoint/Constants.ts"

/** The part of a machine that actions reach before anything is emitted. */
export const frontOf = (node: Node): Node => {
  switch (node.kind) {
    case "leaf":
      return node
    case "mapActions":
    case "filterActions":
      return { ...node, inner: frontOf(node.inner) }
    case "mapOutputs":
    case "filterOutputs":
      return frontOf(node.inner)
    case "andThen":
      return frontOf(node.first)
    case "all":
      return { ...node, parts: node.parts.map(([name, part]) => [name, frontOf(part)]) }
  }
}

/** For each leaf of a machine, whether it is in the front. */
export const areInFront = (node: Node): Array<boolean> => {
  if (node.kind === "leaf") return [true]
  if (node.kind === "andThen") return [...areInFront(node.first), ...leavesOf(node.second).map(() => false)]
  return node.kind === "all" ? node.parts.flatMap(([, part]) => areInFront(part)) : areInFront(node.inner)
}

/**
 * Whether the front's states combine exactly. A range starts from `initial`, so it cannot see what a handler would emit
 * or reject for the true state: `isQuiet` must vouch that a leaf's handlers never do.
 */
export const combines = (node: Node, isQuiet: (leaf: Leaf) => boolean): boolean =>
  leavesOf(frontOf(node)).every((leaf) => leaf.combine && !leaf.drop && !leaf.timing && isQuiet(leaf))

/** Whether a record can be read without those before it, given the first rows of its file. */
export const canBeCut = ([first, ...others]: Document): boolean => {
  const { repeat, syntax } = first!
  const needsEarlier = syntax.lines.some(({ fields }) => fields.some(([, shape]) => isSequential(shape)))
  return others.length === 0 && repeat === "any" && !syntax.items && !syntax.multiline && !needsEarlier
}

/** The states of some stages. One that is not keyed has a single entry. */
export type Partial = ReadonlyArray<ReadonlyArray<Entry>>

export const partialOf = (stages: ReadonlyArray<Stage>): Partial =>
  stages.map(({ state, store }) => (store ? [...store.entries("key")] : [[undefined, state]]))

/** The objects of their initial states, which cross between threads as themselves. */
export const constantsIn = (stages: ReadonlyArray<Stage>): Constants =>
  new Constants(stages.flatMap(({ leaf }) => leaf.initial.objects))

export const keysIn = (stages: ReadonlyArray<Stage>): number =>
  stages.reduce((sum, { store }) => sum + (store?.size ?? 0), 0)

/** Gives the change that adds later states to the stages. If a `combine` throws, nothing has been changed. */
export const combining = (stages: ReadonlyArray<Stage>, later: Partial): (() => void) => {
  const combined = stages.map(({ leaf, state, store }, at) =>
    later[at]!.map(([key, own]): Entry => {
      const earlier = store ? store.get(key) : state
      return [key, earlier === ABSENT ? own : leaf.combine!(earlier, own)]
    })
  )
  return () =>
    stages.forEach((stage, at) => {
      for (const [key, state] of combined[at]!) {
        if (stage.store) stage.put(key, state)
        else stage.state = state
      }
    })
}
