/**
 * Pure state machines. A handler takes the state and an action, and returns the next state with any outputs, or a
 * rejection. It never changes the state it is given: that is what makes skipping a line and checkpoints safe.
 */
import type * as Stream from "effect/Stream"
import type { RejectedIfAny, Rejected, Tagged } from "./internal/diagnostic/types.ts"
import * as stages from "./internal/driver/stages.ts"
import type { Skip } from "./internal/driver/stream.ts"
import type { Actions } from "./internal/format/types.ts"
import * as compose from "./internal/machine/compose.ts"
import * as makers from "./internal/machine/make.ts"
import type { AnyMachine, Machine, OutputOf, ReasonOf, Step } from "./internal/machine/types.ts"
import type { NaturalKey, SortedMap } from "./SortedMap.ts"

export type { Machine, Step }
export { emit, emitAll, next, reject } from "./internal/machine/types.ts"
export type { Outcome } from "./internal/driver/stages.ts"

export type State<M extends AnyMachine> = M["initial"]
export type Action<M extends AnyMachine> = Parameters<M["step"]>[1]
export type Output<M extends AnyMachine> = OutputOf<ReturnType<M["step"]>>
export type Reason<M extends AnyMachine> = ReasonOf<ReturnType<M["step"]>>

/** Stands in for a format, for a machine whose actions come from elsewhere. */
export const actions = <A extends Tagged>(): Actions<A> => ({})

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
  _input: Actions<A>,
  definition: { readonly initial: S; readonly on: H; readonly finish?: (state: NoInfer<S>) => Iterable<F> }
): Machine<S, A, OutputOf<makers.StepsOf<H>> | F, ReasonOf<makers.StepsOf<H>>> => makers.make(definition)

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
  _input: Actions<A>,
  definition: {
    readonly key: K
    readonly initial: S
    readonly on: H
    readonly drop?: (state: NoInfer<S>) => boolean
    readonly finish?: (state: NoInfer<S>, key: A[K]) => Iterable<F>
  }
): Machine<SortedMap<A[K], S>, A, OutputOf<makers.StepsOf<H>> | F, ReasonOf<makers.StepsOf<H>>> =>
  makers.keyed(definition)

/** A machine with one handler, for actions without tags, such as another machine's numbers. Annotate the action. */
export const fromStep = <S, A, T extends Step<S>, const F = never>(definition: {
  readonly initial: S
  readonly step: (state: NoInfer<S>, action: A) => T
  readonly finish?: (state: NoInfer<S>) => Iterable<F>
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
export const mapActions = <S, A, O, R, B>(
  machine: Machine<S, A, O, R>,
  f: (action: B) => NoInfer<A>
): Machine<S, B, O, R> => compose.mapActions(machine, f)

/** Passes over the actions that fail the test. With a type guard, the result accepts more than the machine does. */
export function filterActions<S, A extends B, O, R, B>(
  machine: Machine<S, A, O, R>,
  keep: (action: B) => action is NoInfer<A>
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
