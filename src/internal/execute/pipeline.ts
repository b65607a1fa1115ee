import type * as Schema from "effect/Schema"
import { soleSyntax } from "../format/document.ts"
import type { Format } from "../format/types.ts"
import type { Machine } from "../machine/tree.ts"
import type { Syntax } from "../format/syntax/Syntax.ts"

export interface Definition<S, A, O, R, P> {
  readonly name: string
  /** One line, for `linemill list` and `describe`. */
  readonly description?: string | undefined
  /** Names the rules, for checkpoints: change it whenever a change of code would change the results. */
  readonly version?: string | number | undefined
  readonly input: Format<A>
  readonly machine: Machine<S, NoInfer<A>, O, R>
  /** How outputs print. Without one, strings and numbers print as they are, and anything else as JSON. */
  readonly output?: Format<P> | undefined
  /** How a checkpoint stores a state that is more than plain data, bigints and sorted collections. */
  readonly stateSchema?: Schema.Schema<NoInfer<S>, any> | undefined
  /** For each earlier `version`, how to turn the state that it saved into one of this version. */
  readonly upgrade?: { readonly [version: string | number]: (saved: never) => NoInfer<S> } | undefined
}

/** State `S`, actions `A`, outputs `O`, rejections `R`, and what the output format can print, `P`. */
export interface Pipeline<S, A, O, R, P = unknown> extends Definition<S, A, O, R, P> {
  readonly _tag: "Pipeline"
}

/** `_tag` is among them so that one pipeline can be spread into another. */
export const DEFINITION = [
  "name",
  "description",
  "version",
  "input",
  "machine",
  "output",
  "stateSchema",
  "upgrade",
  "_tag"
] as Array<never>

export type AnyPipeline = Pipeline<any, any, any, any>

export const outputSyntax = (format: Format<unknown> | undefined): Syntax | undefined =>
  format && soleSyntax(format.document, "an output format")
