/** Checks what a user defines, and builds the nodes. */
import type { Tagged } from "../diagnostic/types.ts"
import type { Document } from "../format/document.ts"
import type { Line } from "../format/syntax/Syntax.ts"
import type { Format, Known } from "../format/types.ts"
import { Code } from "../text/generate.ts"
import { checkOptions } from "../text/options.ts"
import { Initial } from "./Initial.ts"
import { checkSelector, checkTime } from "./select.ts"
import { type Advice, emit, type Step } from "./step.ts"
import {
  type AnyMachine,
  fromNode,
  type Handler,
  type Leaf,
  type Machine,
  type Mapped,
  nodeOf,
  type Timing
} from "./tree.ts"

export type Handlers<S, A extends Tagged, Rest extends Array<unknown> = []> = {
  readonly [Tag in A["_tag"]]: (
    state: S,
    action: Known<Extract<A, { readonly _tag: Tag }>>,
    ...rest: Rest
  ) => Step<S> | Advice<S>
}

/** Every step that some handler returns. */
export type StepsOf<H> = { [Tag in keyof H]: H[Tag] extends (...args: any) => infer T ? T : never }[keyof H]

interface Definition extends Partial<Pick<Leaf, "combine" | "finish">> {
  readonly initial: unknown
}

type KeyedDefinition = Definition &
  Partial<Pick<Leaf, "drop" | "key"> & Omit<Timing, "time">> & { readonly time?: Timing["time"] | undefined }

/** The sections that give actions, of a format or of each named input. None where the actions are only a type. */
const sectionsOf = (input: object): Document =>
  Array.isArray((input as Partial<Format<unknown>>).document)
    ? (input as Format<unknown>).document.filter(({ silent }) => !silent)
    : Object.values(input).flatMap((own) => (own?.document ? sectionsOf(own) : []))

export const linesOf = (input: object): Array<Line> => sectionsOf(input).flatMap(({ syntax }) => syntax.lines)

const handlersFor = (input: object, on: object): ReadonlyMap<string, Handler> => {
  const handlers = new Map(Object.entries(on ?? {}))
  const tags = sectionsOf(input).flatMap(({ syntax }) => syntax.described?.tag ?? syntax.lines.map(({ tag }) => tag))
  const lacking = new Set(tags.filter((tag) => typeof handlers.get(tag) !== "function"))
  if (lacking.size > 0) throw new TypeError(`the machine has no handler for ${[...lacking].join(", ")}`)
  const misplaced = tags.length > 0 && KEYED.find((name) => handlers.has(name) && !tags.includes(name))
  if (misplaced) throw new TypeError(`${misplaced} goes beside \`on\`, and not within it`)
  return handlers
}

const leaf = ({ combine, finish, initial }: Definition, on: Leaf["on"]): Leaf => ({
  kind: "leaf",
  initial: new Initial(initial),
  on,
  finish,
  combine
})

const PLAIN = ["initial", "finish", "combine"] as const
const KEYED = [...PLAIN, "key", "drop", "time", "deadline", "onDeadline", "drain"] as const

const keyedLeaf = (definition: KeyedDefinition, on: Leaf["on"], lines: ReadonlyArray<Line>): Leaf => {
  const { deadline, drain, drop, key, onDeadline, time } = definition
  if (!deadline !== !onDeadline) throw new TypeError("deadline and onDeadline go together")
  if (deadline && time === undefined) throw new TypeError("a deadline needs a clock: name the field that has the time")
  return {
    ...leaf(definition, on),
    key: checkSelector("key", key!, lines),
    drop,
    timing: time === undefined ? undefined : { time: checkTime(time, lines), deadline, onDeadline, drain }
  }
}

export const fromStep = (definition: KeyedDefinition & { readonly step: Handler }): Machine<any, any, any> => {
  const { key, step } = checkOptions("Machine.fromStep", definition, [
    "step",
    ...(definition?.key === undefined ? [...PLAIN, "key" as const] : KEYED)
  ])
  if (typeof step !== "function") throw new TypeError("Machine.fromStep needs a step")
  return fromNode(key === undefined ? leaf(definition, step) : keyedLeaf(definition, step, []))
}

/** The leaf for a `step` that may change its state in place. Wherever the old state may be needed, it gets a `copy`. */
export const changing = (
  definition: KeyedDefinition & { readonly step: Handler },
  copy: (state: any) => unknown
): Leaf => {
  const code = new Code()
  const body = `return ${code.bind(definition.step)}(${code.bind(copy)}(state), action, clock)`
  const step = code.build<Handler>("state, action, clock", body)
  return { ...keyedLeaf(definition, step, []), inPlace: { on: definition.step, copy } }
}

/** Emits each action as it is. */
export const identity: AnyMachine = fromStep({ initial: undefined, step: emit })

export const make = (input: object, definition: Definition & { readonly on: object }): AnyMachine => {
  checkOptions("Machine.make", definition, ["on", ...PLAIN])
  return fromNode(leaf(definition, handlersFor(input, definition.on)))
}

export const keyed = (input: object, definition: KeyedDefinition & { readonly on: object }): AnyMachine => {
  checkOptions("Machine.keyed", definition, ["on", ...KEYED])
  return fromNode(keyedLeaf(definition, handlersFor(input, definition.on), linesOf(input)))
}

export const mapped =
  (kind: Mapped["kind"]) =>
  (machine: AnyMachine, f: Mapped["f"]): AnyMachine =>
    fromNode({ kind, inner: nodeOf(machine, `what Machine.${kind} takes`), f })

export const andThen = (first: AnyMachine, second: AnyMachine): AnyMachine => {
  const use = "each stage of Machine.andThen"
  return fromNode({ kind: "andThen", first: nodeOf(first, use), second: nodeOf(second, use) })
}

export const all = (machines: Readonly<Record<string, AnyMachine>>): AnyMachine =>
  fromNode({ kind: "all", parts: Object.entries(machines).map(([name, part]) => [name, nodeOf(part, name)]) })
