import type { Tagged } from "../diagnostic/types.ts"
import { Code, quote } from "../generate.ts"
import * as Sorted from "../sorted/collection.ts"
import { KeyTable, stateIn } from "./KeyTable.ts"
import { type AnyMachine, type Keyed, notAStep, type Step, withState } from "./types.ts"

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

/** A switch gives each handler a call site of its own, where it can be inlined. */
const dispatch = (on: object): AnyMachine["step"] => {
  const code = new Code()
  const cases = Object.entries(on).map(([tag, handle]) => `case ${quote(tag)}: return ${code.bind(handle)}(s, action)`)
  return code.build("s, action", `switch (action._tag) {\n${cases.join("\n")}\n}\n${code.bind(noHandler)}(action)`)
}

const finisher =
  (finish: Definition["finish"]) =>
  (state: unknown, key?: unknown): Iterable<any> => {
    const outputs = finish ? finish(state, key) : []
    if (typeof outputs === "object" && outputs !== null && Symbol.iterator in outputs) return outputs
    throw new TypeError("finish must return an array or another iterable of outputs")
  }

export const fromStep = ({ finish, initial, step }: Omit<Definition, "on"> & Pick<AnyMachine, "step">): AnyMachine => ({
  initial,
  step,
  finish: finisher(finish)
})

export const make = (definition: Definition): AnyMachine => fromStep({ ...definition, step: dispatch(definition.on) })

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
  definition: Definition & { readonly key: string; readonly drop?: ((state: any) => boolean) | undefined }
): AnyMachine => {
  const { drop, initial, key: name } = definition
  const stepOne = dispatch(definition.on)
  const step: AnyMachine["step"] = (states: object, action) => {
    const key: unknown = action[name]
    const table = states instanceof KeyTable ? states : undefined
    const own = stepOne(table ? table.get(key, initial) : stateIn(states, key, initial), action)
    if (own?._tag === "Reject") return own
    if (own?._tag === undefined) return notAStep()
    if (drop?.(own.state)) return withState(own, table ? table.remove(key) : Sorted.remove(states, key))
    return withState(own, table ? table.set(key, own.state) : Sorted.set(states, key, own.state))
  }
  return overKeys(Sorted.empty(false, undefined), name, step, finisher(definition.finish))
}
