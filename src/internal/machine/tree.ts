/** A machine is a tree of plain data. Its leaves hold the user's functions, and only the executor calls them. */
import { type Pipeable, pipeArguments } from "effect/Pipeable"
import type { Initial } from "./Initial.ts"
import type { Step } from "./step.ts"

declare const types: unique symbol

/** A state `S`, stepped by actions `A` to give outputs `O` or rejections `R`. */
export interface Machine<in out S, in A, out O, out R = never> extends Pipeable {
  /** Carries the types only. */
  readonly [types]: {
    readonly state: (state: S) => S
    readonly action: (action: A) => void
    readonly output: O
    readonly reason: R
  }
}

export type AnyMachine = Machine<any, any, any, any>

export type TypesOf<M extends AnyMachine> = M[typeof types]

export type Handler = (state: any, action: any, clock?: any) => Step<unknown>

/** A property of each action, several of them, or a function of it. */
export type Selector = string | ReadonlyArray<string> | ((action: never) => unknown)

export interface Timing {
  readonly time: Selector
  readonly deadline: ((state: any, key: any) => number | undefined) | undefined
  readonly onDeadline: ((state: any, key: any) => Step<unknown>) | undefined
  readonly drain: boolean | undefined
}

export interface Leaf {
  readonly kind: "leaf"
  readonly initial: Initial
  /** By tag, or one for every action. */
  readonly on: ReadonlyMap<string, Handler> | Handler
  readonly finish: ((state: any, key: any) => Iterable<unknown>) | undefined
  /** Joins the states that two stretches of input leave, each from `initial`. */
  readonly combine: ((earlier: any, later: any) => unknown) | undefined
  /** Its handlers are known never to emit or reject. */
  readonly isQuiet?: boolean
  /** For states that only the library sees: the same step, which never emits, and may change any state that it or `copy` has given. */
  readonly inPlace?: { readonly on: Handler; readonly copy: (state: any) => unknown }
  /** These three belong to a keyed machine. */
  readonly key?: Selector
  readonly drop?: ((state: any) => boolean) | undefined
  readonly timing?: Timing | undefined
}

export interface Mapped {
  readonly kind: "mapActions" | "filterActions" | "mapOutputs" | "filterOutputs"
  readonly inner: Node
  readonly f: (value: any) => unknown
}

export type Node =
  | Leaf
  | Mapped
  | { readonly kind: "andThen"; readonly first: Node; readonly second: Node }
  | { readonly kind: "all"; readonly parts: ReadonlyArray<readonly [name: string, part: Node]> }

/** The node is private, so that a copy with other properties is no machine. */
class Tree {
  readonly #node: Node

  constructor(node: Node) {
    this.#node = node
  }

  static nodeOf(value: unknown, use: string): Node {
    if (typeof value === "object" && value !== null && #node in value) return value.#node
    throw new TypeError(`${use} must be a machine, as Machine.make and the like give it; a copy of one is not`)
  }

  pipe(): unknown {
    return pipeArguments(this, arguments)
  }
}

export const fromNode = (node: Node): Machine<any, any, any> => new Tree(node) as never

export const nodeOf = (machine: unknown, use = "this"): Node => Tree.nodeOf(machine, use)

/** In the order in which they step and finish. */
export const leavesOf = (node: Node): Array<Leaf> => {
  if (node.kind === "leaf") return [node]
  if (node.kind === "andThen") return [...leavesOf(node.first), ...leavesOf(node.second)]
  return node.kind === "all" ? node.parts.flatMap(([, part]) => leavesOf(part)) : leavesOf(node.inner)
}

/** The leaf of a machine that is keyed as a whole: each action goes to one key's state, which the action itself names. */
export const keyedOf = (node: Node): Leaf | undefined => {
  if (node.kind === "leaf") return node.key === undefined ? undefined : node
  return "inner" in node && node.kind !== "mapActions" ? keyedOf(node.inner) : undefined
}

/** A machine's state, from that of each leaf in turn. */
export const joinStates = (node: Node, next: (leaf: Leaf) => unknown): unknown => {
  if (node.kind === "leaf") return next(node)
  if (node.kind === "andThen") return [joinStates(node.first, next), joinStates(node.second, next)]
  if (node.kind === "all") return Object.fromEntries(node.parts.map(([name, part]) => [name, joinStates(part, next)]))
  return joinStates(node.inner, next)
}

/** The state of each leaf, from a machine's. */
export const splitState = (node: Node, state: any): Array<unknown> => {
  if (node.kind === "leaf") return [state]
  if (node.kind === "andThen") return [...splitState(node.first, state[0]), ...splitState(node.second, state[1])]
  if (node.kind === "all") return node.parts.flatMap(([name, part]) => splitState(part, state[name]))
  return splitState(node.inner, state)
}
