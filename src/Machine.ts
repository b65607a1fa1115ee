/**
 * Pure state machines. A handler takes the state and an action, and returns the next state with any outputs, or a
 * rejection. It never changes the state it is given: that is what makes skipping a line and checkpoints safe.
 */
import { dual } from "effect/Function"
import type * as Stream from "effect/Stream"
import type { NaturalKey } from "./internal/collections/natural.ts"
import type { RejectedIfAny, Rejected, Tagged } from "./internal/diagnostic/types.ts"
import { checkRunOptions } from "./internal/effect/optionNames.ts"
import * as stages from "./internal/effect/stages.ts"
import type { Skip } from "./internal/effect/stream.ts"
import { type Outcome, runOver } from "./internal/execute/runOver.ts"
import type { Actions, ActionsIn, Known, Sources } from "./internal/format/types.ts"
import type { KeyOf, KeyValue, TimeOf } from "./internal/machine/keyTypes.ts"
import * as makers from "./internal/machine/make.ts"
import * as steps from "./internal/machine/step.ts"
import type { Advice, OutputOf, ReasonOf, Step } from "./internal/machine/step.ts"
import type { AnyMachine, Machine, TypesOf } from "./internal/machine/tree.ts"
import type { SortedMap } from "./SortedMap.ts"
import type { MemoryOptions } from "./internal/run/spill/Budget.ts"

export type { Machine, Outcome, Step }
export { reject } from "./internal/machine/step.ts"

export type State<M extends AnyMachine> = ReturnType<TypesOf<M>["state"]>
export type Action<M extends AnyMachine> = Parameters<TypesOf<M>["action"]>[0]
export type Output<M extends AnyMachine> = TypesOf<M>["output"]
export type Reason<M extends AnyMachine> = TypesOf<M>["reason"]

/** Stands in for a format, for a machine whose actions come from elsewhere. */
export const actions = <A>(): Actions<A> => ({})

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
 * Joins the states that two stretches of input leave, each from `initial`, into exactly the state that both would. Jobs
 * can then divide the input, provided that no handler emits or rejects.
 */
type Combine<S> = (earlier: S, later: S) => S

/**
 * A machine with a handler for each tag of a format's actions, or of those of a record of formats. `finish` gives the last outputs, and may be a generator.
 *
 * @example
 * Machine.make(Format.line("Add", { amount: Field.int() }), {
 *   initial: 0,
 *   on: { Add: (sum, { amount }) => Machine.next(sum + amount) },
 *   finish: (sum) => [sum]
 * })
 */
export const make = <
  I extends Sources,
  A extends Tagged = ActionsIn<I>,
  S = unknown,
  H extends makers.Handlers<S, A> = makers.Handlers<S, A>,
  const F = never
>(
  input: I & Actions<A>,
  definition: {
    readonly initial: S
    readonly on: H & NoInfer<OnlyFor<A["_tag"], H>>
    readonly finish?: (state: NoInfer<S>) => Outputs<F>
    readonly combine?: Combine<NoInfer<S>>
  }
): Machine<S, Known<A>, OutputOf<makers.StepsOf<H>> | F, ReasonOf<makers.StepsOf<H>>> => makers.make(input, definition)

/** Without a `time`, nothing narrows `T`. */
type KeyedState<A, K, T, S> = [TimeOf<A>] extends [T]
  ? SortedMap<KeyValue<A, K>, S>
  : { readonly clock: number; readonly states: SortedMap<KeyValue<A, K>, S> }

/** What a keyed machine has besides its handlers. */
interface Keyed<A, K, T, S, F, D> {
  /** A property that every action has, several of them, or a function of the action. */
  readonly key: K
  readonly initial: S
  /** Asked after each step. If it holds, the key is forgotten without a `finish`. */
  readonly drop?: (state: NoInfer<S>) => boolean
  readonly finish?: (state: NoInfer<S>, key: NoInfer<KeyValue<A, K>>) => Outputs<F>
  readonly combine?: Combine<NoInfer<S>>
  /** The property or function that gives an action's time. The latest so far is the clock, which handlers also get. */
  readonly time?: T
  /** When `onDeadline` is due for a state, if ever. */
  readonly deadline?: (state: NoInfer<S>, key: NoInfer<KeyValue<A, K>>) => number | undefined
  /** Runs once the clock has reached the deadline, and must leave a later deadline or none. */
  readonly onDeadline?: (state: NoInfer<S>, key: NoInfer<KeyValue<A, K>>) => D
  /** At the end of the input, fires every deadline that is left, in order, before any `finish`. */
  readonly drain?: boolean
}

/**
 * One machine for each value of `key`, each starting from `initial`. Keys finish in order, of their deadlines first.
 *
 * @example
 * const pings = Format.line("Ping", { host: Field.word(), at: Field.timestamp() })
 * Machine.keyed(pings, {
 *   key: "host",
 *   time: "at",
 *   initial: Machine.state<number | undefined>(undefined),
 *   on: { Ping: (_, { at }) => Machine.next(at) },
 *   deadline: (seen) => (seen === undefined ? undefined : seen + 60_000),
 *   onDeadline: (_, host) => Machine.emit(undefined, `${host} has gone quiet`),
 *   drop: (seen) => seen === undefined
 * })
 */
export const keyed = <
  I extends Sources,
  A extends Tagged = ActionsIn<I>,
  const K extends KeyOf<A> = KeyOf<A>,
  S = unknown,
  H extends makers.Handlers<S, A, [clock: number]> = makers.Handlers<S, A, [clock: number]>,
  const F = never,
  const T extends TimeOf<A> = TimeOf<A>,
  D extends Step<S, unknown, never> = never
>(
  input: I & Actions<A>,
  definition: Keyed<A, K, T, S, F, D> & { readonly on: H & NoInfer<OnlyFor<A["_tag"], H>> }
): Machine<KeyedState<A, K, T, S>, Known<A>, OutputOf<makers.StepsOf<H> | D> | F, ReasonOf<makers.StepsOf<H>>> =>
  makers.keyed(input, definition)

/** TypeScript checks `key` and `time` once before it has read a partly annotated `step`, and again afterwards. */
type Pending<A> = unknown extends A ? string | object : never

/**
 * A machine with one handler, for actions without tags, such as another machine's numbers. Annotate the action. With a
 * `key` it is keyed, and takes what `Machine.keyed` does.
 *
 * @example
 * Machine.fromStep({ initial: 0, step: (sum, n: number) => Machine.emit(sum + n, sum + n) })
 */
export function fromStep<S, A, T extends Step<S> | Advice<S>, const F = never>(definition: {
  readonly key?: never
  readonly initial: S
  readonly step: (state: NoInfer<S>, action: A) => T
  readonly finish?: (state: NoInfer<S>) => Outputs<F>
  readonly combine?: Combine<NoInfer<S>>
}): Machine<S, A, OutputOf<T> | F, ReasonOf<T>>
// With a function for its key, which may be what names the action's type.
export function fromStep<
  S,
  A,
  const Key extends NaturalKey,
  Result extends Step<S> | Advice<S>,
  const F = never,
  const T extends TimeOf<A> | Pending<A> = TimeOf<A>,
  D extends Step<S, unknown, never> = never
>(
  definition: Keyed<A, (action: A) => Key, T, S, F, D> & {
    readonly step: (state: NoInfer<S>, action: A, clock: number) => Result
  }
): Machine<KeyedState<A, (action: A) => Key, T, S>, A, OutputOf<Result | D> | F, ReasonOf<Result>>
export function fromStep<
  S,
  A,
  const K extends KeyOf<A> | Pending<A>,
  Result extends Step<S> | Advice<S>,
  const F = never,
  const T extends TimeOf<A> | Pending<A> = TimeOf<A>,
  D extends Step<S, unknown, never> = never
>(
  definition: Keyed<A, K, T, S, F, D> & {
    readonly step: (state: NoInfer<S>, action: A, clock: number) => Result
  }
): Machine<KeyedState<A, K, T, S>, A, OutputOf<Result | D> | F, ReasonOf<Result>>
export function fromStep(definition: Parameters<typeof makers.fromStep>[0]): AnyMachine {
  return makers.fromStep(definition)
}

/**
 * Feeds the outputs of `first` to `second`. If either rejects, neither state changes and nothing is emitted.
 *
 * @example
 * const sums = Machine.fromStep({ initial: 0, step: (sum, n: number) => Machine.emit(sum + n, sum + n) })
 * sums.pipe(Machine.andThen(sums), Machine.mapOutputs(String))
 */
export const andThen: {
  <S2, O, O2, R2>(
    second: Machine<S2, O, O2, R2>
  ): <S, A, R>(first: Machine<S, A, O, R>) => Machine<readonly [S, S2], A, O2, R | R2>
  <S, A, O, R, S2, O2, R2>(
    first: Machine<S, A, O, R>,
    second: Machine<S2, NoInfer<O>, O2, R2>
  ): Machine<readonly [S, S2], A, O2, R | R2>
} = dual(2, makers.andThen)

/** The actions that all of some machines accept. */
type SharedAction<M extends Readonly<Record<string, AnyMachine>>> = TypesOf<M[keyof M]>["action"] extends (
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
> => makers.all(machines)

/** Converts each action before the machine sees it. The result is not keyed, as the key may change. */
export const mapActions: {
  <B, const Converted>(
    f: (action: B) => Converted
  ): <S, O, R>(machine: Machine<S, Converted, O, R>) => Machine<S, B, O, R>
  <S, A, O, R, B, const Converted extends A>(
    machine: Machine<S, A, O, R>,
    f: (action: B) => Converted
  ): Machine<S, B, O, R>
} = dual(2, makers.mapped("mapActions"))

/** Passes over the actions that fail the test. With a type guard, the result accepts more than the machine does. */
export const filterActions: {
  <A, B = A, Kept extends A & B = A & B>(
    keep: (action: B) => action is Kept
  ): <S, O, R>(machine: Machine<S, A, O, R>) => Machine<S, B, O, R>
  <A>(keep: (action: NoInfer<A>) => boolean): <S, O, R>(machine: Machine<S, A, O, R>) => Machine<S, A, O, R>
  <S, A, O, R, B = A, Kept extends A & B = A & B>(
    machine: Machine<S, A, O, R>,
    keep: (action: B) => action is Kept
  ): Machine<S, B, O, R>
  <S, A, O, R>(machine: Machine<S, A, O, R>, keep: (action: A) => boolean): Machine<S, A, O, R>
} = dual(2, makers.mapped("filterActions"))

/** Converts each output. */
export const mapOutputs: {
  <O, const P>(f: (output: O) => P): <S, A, R>(machine: Machine<S, A, O, R>) => Machine<S, A, P, R>
  <S, A, O, R, const P>(machine: Machine<S, A, O, R>, f: (output: O) => P): Machine<S, A, P, R>
} = dual(2, makers.mapped("mapOutputs"))

/**
 * Turns each output into any number. It adds a stage without a state, as `andThen` would.
 *
 * @example
 * const sale = Format.line("Sale", { shop: Field.word(), amount: Field.int() })
 * const shops = Aggregate.groupBy(sale, { key: "shop", aggregate: { best: Aggregate.top(3, "amount") } })
 * Machine.flatMapOutputs(shops, ({ best }) => best)
 */
export const flatMapOutputs: {
  <O, const P>(
    f: (output: O) => Outputs<P>
  ): <S, A, R>(machine: Machine<S, A, O, R>) => Machine<readonly [S, undefined], A, P, R>
  <S, A, O, R, const P>(
    machine: Machine<S, A, O, R>,
    f: (output: O) => Outputs<P>
  ): Machine<readonly [S, undefined], A, P, R>
} = dual(2, (machine: AnyMachine, f: (output: unknown) => Outputs<unknown>) =>
  makers.andThen(machine, makers.fromStep({ initial: undefined, step: (state, output) => emitAll(state, f(output)) }))
)

/** Drops the outputs that fail the test. A type guard narrows their type. */
export const filterOutputs: {
  <O, P extends O>(keep: (output: O) => output is P): <S, A, R>(machine: Machine<S, A, O, R>) => Machine<S, A, P, R>
  <O>(keep: (output: O) => boolean): <S, A, R>(machine: Machine<S, A, O, R>) => Machine<S, A, O, R>
  <S, A, O, R, P extends O>(machine: Machine<S, A, O, R>, keep: (output: O) => output is P): Machine<S, A, P, R>
  <S, A, O, R>(machine: Machine<S, A, O, R>, keep: (output: O) => boolean): Machine<S, A, O, R>
} = dual(2, makers.mapped("filterOutputs"))

/** Runs over some actions and finishes, with no Effect runtime. A rejected action is noted and passed over. */
export const run: {
  <A>(given: Iterable<A>): <S, O, R>(machine: Machine<S, A, O, R>) => Outcome<S, A, O, R>
  <S, A, O, R>(machine: Machine<S, A, O, R>, given: Iterable<NoInfer<A>>): Outcome<S, A, O, R>
} = dual(2, runOver)

/** The stage from actions to outputs. In a diagnostic, the action's ordinal stands in for a line number. */
export const transform =
  <S, A, O, R, E2 = never, R2 = never>(
    machine: Machine<S, A, O, R>,
    options: MemoryOptions & { readonly skip?: Omit<Skip<Rejected<R>, E2, R2>, "rejects"> } = {}
  ) =>
  <E, Env>(stream: Stream.Stream<A, E, Env>): Stream.Stream<O, E | E2 | RejectedIfAny<R>, Env | R2> =>
    stages.actionsToValues(stream, machine, checkRunOptions("Machine.transform", options).skip, options)
