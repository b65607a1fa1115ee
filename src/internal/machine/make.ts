import type { Tagged } from "../diagnostic/types.ts"
import type { Actions, Format } from "../format/types.ts"
import { Code, quote } from "../text/generate.ts"
import * as Sorted from "../collections/collection.ts"
import { KeyTable, stateIn } from "./KeyTable.ts"
import { type AnyMachine, type Keyed, notAStep, type Step, withState } from "./types.ts"
import { Watch } from "./Watch.ts"

export type Handlers<S, A extends Tagged> = {
  readonly [Tag in A["_tag"]]: (state: S, action: Extract<A, { readonly _tag: Tag }>) => Step<S>
}

/** Every step that some handler returns. */
export type StepsOf<H> = { [Tag in keyof H]: H[Tag] extends (...args: any) => infer T ? T : never }[keyof H]

interface Definition {
  readonly initial: unknown
  readonly on: object
  readonly finish?: ((state: any, key: any) => Iterable<unknown>) | undefined
}

const noHandler = (action: unknown): never => {
  throw new TypeError(`the machine has no handler for ${String((action as Tagged | undefined)?._tag)}`)
}

/** None where the actions are known only as a type, or a Schema gives them their tags. */
const tagsOf = (input: Actions<unknown>): Array<string> =>
  ((input as Partial<Format<unknown>>).document ?? []).flatMap(({ silent, syntax }) =>
    silent ? [] : (syntax.described?.tag ?? syntax.lines.map(({ tag }) => tag))
  )

/** A switch gives each handler a call site of its own, where it can be inlined. */
const dispatch = (input: Actions<unknown>, on: object): AnyMachine["step"] => {
  // The command loads a file without checking its types.
  const handlers = new Map(Object.entries(on))
  const lacking = new Set(tagsOf(input).filter((tag) => typeof handlers.get(tag) !== "function"))
  if (lacking.size > 0) throw new TypeError(`the machine has no handler for ${[...lacking].join(", ")}`)
  const code = new Code()
  const cases = Array.from(handlers, ([tag, handle]) => `case ${quote(tag)}: return ${code.bind(handle)}(s, action)`)
  return code.build("s, action", `switch (action._tag) {\n${cases.join("\n")}\n}\n${code.bind(noHandler)}(action)`)
}

const watched = (step: AnyMachine["step"], watch: Watch): AnyMachine["step"] => {
  const code = new Code()
  const [inner, own] = [code.bind(step), code.bind(watch)]
  return code.build(
    "s, action",
    `return --${own}.stepsLeft > 0 ? ${inner}(s, action) : ${own}.checkedStep(${inner}, s, action)`
  )
}

/** A machine for one state, whose `finish` passes a key on. */
export const fromStep = ({ finish, initial, step }: Omit<Definition, "on"> & Pick<AnyMachine, "step">): AnyMachine => {
  const watch = new Watch(initial)
  return {
    initial,
    step: watched(step, watch),
    finish: (state: unknown, key?: unknown) => {
      watch.settle()
      const outputs = finish ? finish(state, key) : []
      if (typeof outputs === "object" && outputs !== null && Symbol.iterator in outputs) return outputs
      throw new TypeError("finish must return an array or another iterable of outputs")
    }
  }
}

export const make = (input: Actions<unknown>, definition: Definition): AnyMachine =>
  fromStep({ ...definition, step: dispatch(input, definition.on) })

/** A machine whose `step` touches one key's state alone, and passes the whole state on without looking into it. */
export const overKeys = (
  initial: unknown,
  key: string,
  step: AnyMachine["step"],
  finish: Keyed<unknown>["finish"]
): AnyMachine => ({
  initial,
  step,
  *finish(states: Iterable<readonly [unknown, unknown]>) {
    for (const [own, state] of states) yield* finish(state, own)
  },
  keyed: { key, step, finish }
})

export const keyed = (
  input: Actions<unknown>,
  definition: Definition & { readonly key: string; readonly drop?: ((state: any) => boolean) | undefined }
): AnyMachine => {
  const { drop, initial, key: name } = definition
  const { finish, step: stepOne } = make(input, definition)
  const step: AnyMachine["step"] = (states: object, action) => {
    const key: unknown = action[name]
    const table = states instanceof KeyTable ? states : undefined
    const own = stepOne(table ? table.get(key, initial) : stateIn(states, key, initial), action)
    if (own?._tag === "Reject") return own
    if (own?._tag === undefined) return notAStep()
    if (drop?.(own.state)) return withState(own, table ? table.remove() : Sorted.remove(states, key))
    return withState(own, table ? table.set(own.state) : Sorted.set(states, key, own.state))
  }
  return overKeys(Sorted.empty(false, undefined), name, step, finish)
}
