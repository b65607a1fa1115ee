/**
 * Pure state machines. A handler takes the state and an action, and returns the next state with any outputs, or a
 * rejection. It never changes the state it is given: that is what makes skipping a line and checkpoints safe.
 */
import type * as Stream from "effect/Stream"
import type { RejectedIfAny, Rejected, Tagged } from "./internal/diagnostic/types.ts"
import * as stages from "./internal/effect/stages.ts"
import type { Skip } from "./internal/effect/stream.ts"
import type { Actions } from "./internal/format/types.ts"
import * as compose from "./internal/machine/compose.ts"
import * as makers from "./internal/machine/make.ts"
import * as steps from "./internal/machine/types.ts"
import type { AnyMachine, Machine, OutputOf, ReasonOf, Step } from "./internal/machine/types.ts"
import type { NaturalKey, SortedMap } from "./SortedMap.ts"

export type { Machine, Step }
export { reject } from "./internal/machine/types.ts"
export type { Outcome } from "./internal/effect/stages.ts"

export type State<M extends AnyMachine> = M["initial"]
export type Action<M extends AnyMachine> = Parameters<M["step"]>[1]
export type Output<M extends AnyMachine> = OutputOf<ReturnType<M["step"]>>
export type Reason<M extends AnyMachine> = ReasonOf<ReturnType<M["step"]>>

/** Stands in for a format, for a machine whose actions come from elsewhere. */
export const actions = <A extends Tagged>(): Actions<A> => ({})

/**
 * Gives an initial state its full type. TypeScript takes `[]`, `undefined` or one case of a union to be all there is,
 * even in an annotated constant.
 *
 * @example
 * initial: Machine.state<"open" | "shut">("shut")
 */
export const state = <S>(initial: S): S => initial

/** Any value. Naming `_tag` keeps a tag literal in what `map` and the like build. */
type AnyOutput = { readonly _tag: "" } | {} | null | undefined

/** Some outputs. A string is iterable too, but is never meant as its characters. */
type Outputs<O> = Iterable<O> & object & Iterable<AnyOutput>

/** Any value. Its string literals are kept, for handlers that TypeScript reads before it knows the state's type. */
type AnyState = "" | { readonly [name: string]: AnyState } | {} | null | undefined

/** The next state, with no output. */
export const next: <S extends AnyState>(state: S) => steps.Next<S> = steps.next

/** The next state with one output. */
export const emit: <S extends AnyState, const O>(state: S, output: O) => steps.Emit<S, O> = steps.emit

/** The next state with any number of outputs, which may be lazy. */
export const emitAll = <S extends AnyState, const O>(state: S, outputs: Outputs<O>): steps.EmitAll<S, O> =>
  steps.emitAll<S, O>(state, outputs)

/** Refuses a handler for a tag that no action has. */
type OnlyFor<Tag, H> = keyof H extends Tag ? unknown : Record<Exclude<keyof H, Tag>, "no action has this tag">

/**
 * A machine with a handler for each tag of the format's actions. `finish` gives the last outputs, and may be a generator.
 *
 * @example
 * Machine.make(input, {
 *   initial: 0,
 *   on: { Add: (sum, { amount }) => Machine.next(sum + amount) },
 *   finish: (sum) => [sum]
 * })
 */
export const make = <A extends Tagged, S, H extends makers.Handlers<S, A>, const F = never>(
  input: Actions<A>,
  definition: {
    readonly initial: S
    readonly on: H & NoInfer<OnlyFor<A["_tag"], H>>
    readonly finish?: (state: NoInfer<S>) => Outputs<F>
  }
): Machine<S, A, OutputOf<makers.StepsOf<H>> | F, ReasonOf<makers.StepsOf<H>>> => makers.make(input, definition)

/** The properties that every action has, and that can order a map. */
type KeyOf<A> = { [K in keyof A]: A[K] extends NaturalKey ? K : never }[keyof A & string] & string

/**
 * One machine for each value of the property `key`, each starting from `initial`. A state for which `drop` holds is
 * forgotten, without a `finish`; the others finish in key order. Only keyed machines can run on several cores.
 */
export const keyed = <
  A extends Tagged,
  const K extends keyof A & KeyOf<A>,
  S,
  H extends makers.Handlers<S, A>,
  const F = never
>(
  input: Actions<A>,
  definition: {
    readonly key: K
    readonly initial: S
    readonly on: H & NoInfer<OnlyFor<A["_tag"], H>>
    readonly drop?: (state: NoInfer<S>) => boolean
    readonly finish?: (state: NoInfer<S>, key: A[K]) => Outputs<F>
  }
): Machine<SortedMap<A[K], S>, A, OutputOf<makers.StepsOf<H>> | F, ReasonOf<makers.StepsOf<H>>> =>
  makers.keyed(input, definition)

/** A machine with one handler, for actions without tags, such as another machine's numbers. Annotate the action. */
export const fromStep = <S, A, T extends Step<S>, const F = never>(definition: {
  readonly initial: S
  readonly step: (state: NoInfer<S>, action: A) => T
  readonly finish?: (state: NoInfer<S>) => Outputs<F>
}): Machine<S, A, OutputOf<T> | F, ReasonOf<T>> => makers.fromStep(definition)

/** Feeds the outputs of `first` to `second`. If either rejects, neither state changes and nothing is emitted. */
export const andThen = <S, A, O, R, S2, O2, R2>(
  first: Machine<S, A, O, R>,
  second: Machine<S2, NoInfer<O>, O2, R2>
): Machine<readonly [S, S2], A, O2, R | R2> => compose.andThen(first, second)

/** The actions that all of some machines accept. */
type SharedAction<M extends Readonly<Record<string, AnyMachine>>> = M[keyof M]["step"] extends (
  state: never,
  action: infer A
) => unknown
  ? A
  : never

/**
 * Gives every action to each machine, in order, and labels each output with its machine's name. If any rejects, no
 * state changes and nothing is emitted.
 */
export const all = <M extends Readonly<Record<string, AnyMachine>>>(
  machines: M
): Machine<
  { readonly [K in keyof M]: State<M[K]> },
  SharedAction<M>,
  { [K in keyof M]: { readonly _tag: K; readonly value: Output<M[K]> } }[keyof M],
  Reason<M[keyof M]>
> => compose.all(machines)

/** Converts each action before the machine sees it. The result is not keyed, as the key may change. */
export const mapActions = <S, A, O, R, B, const Converted extends A>(
  machine: Machine<S, A, O, R>,
  f: (action: B) => Converted
): Machine<S, B, O, R> => compose.mapActions(machine, f)

/** Passes over the actions that fail the test. With a type guard, the result accepts more than the machine does. */
export function filterActions<S, A, O, R, B = A, Kept extends A & B = A & B>(
  machine: Machine<S, A, O, R>,
  keep: (action: B) => action is Kept
): Machine<S, B, O, R>
export function filterActions<S, A, O, R>(
  machine: Machine<S, A, O, R>,
  keep: (action: A) => boolean
): Machine<S, A, O, R>
export function filterActions(machine: AnyMachine, keep: (action: unknown) => boolean): AnyMachine {
  return compose.filterActions(machine, keep)
}

export const mapOutputs = <S, A, O, R, const P>(
  machine: Machine<S, A, O, R>,
  f: (output: O) => P
): Machine<S, A, P, R> => compose.mapOutputs(machine, f)

export function filterOutputs<S, A, O, R, P extends O>(
  machine: Machine<S, A, O, R>,
  keep: (output: O) => output is P
): Machine<S, A, P, R>
export function filterOutputs<S, A, O, R>(
  machine: Machine<S, A, O, R>,
  keep: (output: O) => boolean
): Machine<S, A, O, R>
export function filterOutputs(machine: AnyMachine, keep: (output: unknown) => boolean): AnyMachine {
  return compose.mapOutputs(machine, (output) => (keep(output) ? output : compose.omitted))
}

/** Runs over some actions and finishes, with no Effect runtime. A rejected action is noted and passed over. */
export const run = <S, A, O, R>(
  machine: Machine<S, A, O, R>,
  given: Iterable<NoInfer<A>>
): stages.Outcome<S, A, O, R> => stages.runOver(machine, given)

/** The stage from actions to outputs. In a diagnostic, the action's ordinal stands in for a line number. */
export const transform =
  <S, A, O, R, E2 = never, R2 = never>(
    machine: Machine<S, A, O, R>,
    options: { readonly skip?: Omit<Skip<Rejected<R>, E2, R2>, "rejects"> } = {}
  ) =>
  <E, Env>(stream: Stream.Stream<A, E, Env>): Stream.Stream<O, E | E2 | RejectedIfAny<R>, Env | R2> =>
    stages.actionsToValues(stream, machine, options.skip)
