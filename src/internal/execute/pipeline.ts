import type * as Schema from "effect/Schema"
import { soleSyntax } from "../format/document.ts"
import type { Shape } from "../format/field/shape.ts"
import type { Syntax } from "../format/syntax/Syntax.ts"
import type { Format } from "../format/types.ts"
import type { KeyOf } from "../machine/keyTypes.ts"
import type { Machine } from "../machine/tree.ts"

export type Formats = Readonly<Record<string, Format<unknown>>>
export type Params = Readonly<Record<string, { readonly shape: Shape }>>

export type ActionOf<F> = F extends Format<infer A> ? A : never
export type ValueOf<F> = F extends { readonly _value?: { readonly type: infer A } } ? A : never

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
