import type { Tagged } from "../diagnostic/types.ts"

export interface Next<out S> {
  readonly _tag: "Next"
  readonly state: S
}

export interface Emit<out S, out O> {
  readonly _tag: "Emit"
  readonly state: S
  readonly output: O
}

export interface EmitAll<out S, out O> {
  readonly _tag: "EmitAll"
  readonly state: S
  readonly outputs: Iterable<O>
}

/** It carries no state, so a rejected action cannot change any. */
export interface Reject<out R> {
  readonly _tag: "Reject"
  readonly reason: R
}

/** What one action does. */
export type Step<S, O = unknown, R = Tagged> = Next<S> | Emit<S, O> | EmitAll<S, O> | Reject<R>

/** No value has this type. As one of a handler's results, it puts its advice in the compiler's error. */
export type Advice<S> = [S] extends [number | string | boolean | bigint]
  ? never
  : { readonly "to widen the state, write initial: Machine.state<Type>(value)": never }

export type OutputOf<T> = T extends Emit<any, infer O> ? O : T extends EmitAll<any, infer O> ? O : never

export type ReasonOf<T> = T extends Reject<infer R> ? R : never

export const next = <S>(state: S): Next<S> => ({ _tag: "Next", state })

export const emit = <S, const O>(state: S, output: O): Emit<S, O> => ({ _tag: "Emit", state, output })

export const emitAll = <S, const O>(state: S, outputs: Iterable<O>): EmitAll<S, O> => {
  // A string is iterable too, by characters.
  if (typeof outputs === "string")
    throw new TypeError("Machine.emitAll takes several outputs; use Machine.emit for one")
  return { _tag: "EmitAll", state, outputs }
}

/** Refuses the action: its line is bad, emits nothing, and leaves the state as it was. */
export const reject = <const R extends Tagged>(reason: R): Reject<R> => ({ _tag: "Reject", reason })

export const notAStep = (): never => {
  throw new TypeError("a handler must return Machine.next, Machine.emit, Machine.emitAll or Machine.reject")
}
