import type { Tagged } from "../diagnostic/types.ts"
import type { Line } from "./syntax/Syntax.ts"
import type { Document } from "./document.ts"

/** Carries the type of some actions, and nothing else. */
export interface Actions<out A> {
  readonly _action?: { readonly type: A }
}

/** Where a machine's actions come from: a format, or a record of named ones. */
export type Sources = Actions<unknown> | Readonly<Record<string, Actions<unknown>>>

/** The actions of all the formats in a record. */
export type ActionsIn<I> = I[keyof I] extends infer F ? (F extends Actions<infer A extends Tagged> ? A : never) : never

/** The actions of either kind of `Sources`. Unlike a type parameter's default, it is known to calls in later arguments. */
export type From<I> = "_action" extends keyof I ? (I extends Actions<infer A> ? A : never) : ActionsIn<I>

/** How a text stands for actions `A`. */
export interface Format<out A> extends Actions<A> {
  readonly document: Document
}

/** Kinds of line. As a format of their own, they are any number of lines with fields separated by spaces. */
export interface Lines<out A> extends Format<A> {
  readonly lines: ReadonlyArray<Line>
}

/** `A`, in a result that must not decide it. Unlike `NoInfer`, it leaves no trace in the type. */
export type Known<A> = [A][A extends unknown ? 0 : never]
