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

/** Among final outputs, marks one that a later stage rejected. */
export class Refusal<out R> {
  readonly reason: R

  constructor(reason: R) {
    this.reason = reason
  }
}

/** A state `S`, stepped by actions `A` to give outputs `O` or rejections `R`. */
export interface Machine<in out S, in A, out O, out R = never> {
  readonly initial: S
  readonly step: (state: S, action: A) => Step<S, O, R>
  readonly finish: (state: S) => Iterable<O | Refusal<R>>
  /** Present where the state is a SortedMap of independent states, one for each value of the property `key`. */
  readonly keyed?: Keyed<O> | undefined
}

export interface Keyed<out O> {
  readonly key: string
  /** The step that this is true of. A copy of the machine with any other step is not keyed. */
  readonly step: unknown
  /** The final outputs of one entry of the state. `finish` is these, in key order. */
  readonly finish: (state: any, key: any) => Iterable<O>
}

export type AnyMachine = Machine<any, any, any, any>

export const keyedOf = ({ keyed, step }: AnyMachine): Keyed<unknown> | undefined =>
  keyed?.step === step ? keyed : undefined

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

export const reject = <const R extends Tagged>(reason: R): Reject<R> => ({ _tag: "Reject", reason })

export const notAStep = (): never => {
  throw new TypeError("a handler must return Machine.next, Machine.emit, Machine.emitAll or Machine.reject")
}

const none: ReadonlyArray<never> = []

export const outputsOf = <O>(step: Next<unknown> | Emit<unknown, O> | EmitAll<unknown, O>): Iterable<O> =>
  step._tag === "Next"
    ? none
    : step._tag === "Emit"
      ? [step.output]
      : step._tag === "EmitAll"
        ? step.outputs
        : notAStep()

/** The same outputs with another state. */
export const withState = <S, O>(
  step: Next<unknown> | Emit<unknown, O> | EmitAll<unknown, O>,
  state: S
): Step<S, O, never> =>
  step._tag === "Next" ? next(state) : step._tag === "Emit" ? emit(state, step.output) : emitAll(state, outputsOf(step))
