import type { Line } from "./syntax/Syntax.ts"
import type { Document } from "./document.ts"

/** Carries the type of some actions, and nothing else. */
export interface Actions<out A> {
  readonly _action?: { readonly type: A }
}

/** How a text stands for actions `A`. */
export interface Format<out A> extends Actions<A> {
  readonly document: Document
}

/** Kinds of line. As a format of their own, they are any number of lines with fields separated by spaces. */
export interface Lines<out A> extends Format<A> {
  readonly lines: ReadonlyArray<Line>
}
