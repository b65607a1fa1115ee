import type * as Schema from "effect/Schema"
import type { SortedMap } from "../../SortedMap.ts"
import { soleSyntax } from "../format/document.ts"
import type { Shape } from "../format/field/shape.ts"
import type { Syntax } from "../format/syntax/Syntax.ts"
import type { Format } from "../format/types.ts"
import type { KeyOf, KeyValue, NamesOf } from "../machine/keyTypes.ts"
import type { Machine } from "../machine/tree.ts"

export type Formats = Readonly<Record<string, Format<unknown>>>
export type Params = Readonly<Record<string, { readonly shape: Shape }>>

export type ActionOf<F> = F extends Format<infer A> ? A : never
export type ValueOf<F> = F extends { readonly _value?: { readonly type: infer A } } ? A : never

/** Merges all the files of all the inputs by time. */
export interface Order<A> {
  /** The property or function that gives a record's time, in milliseconds. */
  readonly by: NamesOf<A, number> | ((action: A) => number)
  /** How far a record may be behind the latest of its own file: milliseconds, or `"5 minutes"`. By default, not at all. */
  readonly lateness?: number | string | undefined
}

/** An input that is read whole, before the others, into a sorted map. */
export interface Table<A, K = KeyOf<A>> {
  readonly format: Format<A>
  /** The property, or properties, that no two rows share. */
  readonly key: K
}

export type Tables = Readonly<Record<string, Table<unknown, string | ReadonlyArray<string>>>>

/** Why a row of a table is rejected. */
export interface RepeatedKey {
  readonly _tag: "RepeatedKey"
  readonly key: unknown
}

/** What a machine is made from: the value of each parameter, and the rows of each table. */
export type Given<F extends Params, T extends Tables> = { readonly [Name in keyof F]: ValueOf<F[Name]> } & {
  readonly [Name in keyof T]: SortedMap<
    KeyValue<ActionOf<T[Name]["format"]>, T[Name]["key"]>,
    ActionOf<T[Name]["format"]>
  >
}

/** What every pipeline has, whatever it reads. */
export interface Common<S, P> {
  readonly name: string
  /** One line, for `linemill list` and `describe`. */
  readonly description?: string | undefined
  /** Names the rules, for checkpoints: change it whenever a change of code would change the results. */
  readonly version?: string | number | undefined
  /** How outputs print. Without one, strings and numbers print as they are, and anything else as JSON. */
  readonly output?: Format<P> | undefined
  /** How a checkpoint stores a state that is more than plain data, bigints and sorted collections. */
  readonly stateSchema?: Schema.Schema<NoInfer<S>, any> | undefined
  /** For each earlier `version`, how to turn the state that it saved into one of this version. */
  readonly upgrade?: { readonly [version: string | number]: (saved: never) => NoInfer<S> } | undefined
}

type All<A, I extends Formats> = NoInfer<A | ActionOf<I[keyof I]>>

export interface Definition<S, A, O, R, P, I extends Formats, F extends Params, T extends Tables> extends Common<S, P> {
  readonly input?: Format<A> | undefined
  /** In place of `input`: several, each with its own format and files. The machine gets the actions of them all. */
  readonly inputs?: I | undefined
  /** What a run may set, described by fields. One without a default must be given. */
  readonly params?: F | undefined
  readonly tables?: (T & NoInfer<{ readonly [Name in keyof T]: Table<ActionOf<T[Name]["format"]>> }>) | undefined
  /** Without it, files are read one after another. */
  readonly order?: Order<All<A, I>> | undefined
  /** A machine, or a function that makes one from the parameters and tables. */
  readonly machine: Machine<S, All<A, I>, O, R> | ((given: NoInfer<Given<F, T>>) => Machine<S, All<A, I>, O, R>)
}

/** Any pipeline. Beside the types of `Pipeline`, it has the parameters `F` and the names `N` of its inputs and tables. */
export interface Runnable<S, A, O, R, P = unknown, F extends Params = Params, N extends string = string> extends Common<
  S,
  P
> {
  readonly _tag: "Pipeline"
  readonly input?: Format<A> | undefined
  readonly inputs?: Readonly<Record<string, Format<A>>> | undefined
  readonly params?: F | undefined
  readonly tables?: { readonly [name: string]: Table<any, any> } | undefined
  readonly order?: { readonly by: any; readonly lateness?: number | string | undefined } | undefined
  readonly machine: Machine<S, NoInfer<A>, O, R> | ((given: any) => Machine<S, NoInfer<A>, O, R>)
  /** Carries the type only. */
  readonly _names?: { readonly type: N }
}

/**
 * A pipeline of one input, with no parameters or tables. State `S`, actions `A`, outputs `O`, rejections `R`, and what
 * the output format can print, `P`.
 */
export interface Pipeline<S, A, O, R, P = unknown> extends Common<S, P> {
  readonly _tag: "Pipeline"
  readonly input: Format<A>
  readonly order?: Runnable<S, A, O, R>["order"]
  readonly machine: Machine<S, NoInfer<A>, O, R>
}

export type AnyRunnable = Runnable<any, any, any, any>

export type AnyPipeline = Pipeline<any, any, any, any>

export const outputSyntax = (format: Format<unknown> | undefined): Syntax | undefined =>
  format && soleSyntax(format.document, "an output format")
