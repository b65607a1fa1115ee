/** What a grouping and a window have in common: a key, a struct of aggregates, and the row that they give. */
import { Code, quote } from "../../text/generate.ts"
import { checkOptions } from "../../text/options.ts"
import { changing, linesOf } from "../make.ts"
import type { FieldValue, KeyOf, KeyValue } from "../keyTypes.ts"
import { checkSelector } from "../select.ts"
import { next } from "../step.ts"
import { fromNode, type Handler, type Machine, type Selector } from "../tree.ts"
import { type Aggregate, type AnyAggregate, inPlaceOf, property, selectorOf, struct } from "./Aggregate.ts"

export type Aggregates<A> = Readonly<Record<string, Aggregate<A, unknown>>>

/** Says, in the type alone, that a result has the type of what `K` reads. That is known once the actions are. */
export interface Chooses<out K> {
  readonly _chooses?: K
}

type Result<A, Part> =
  Part extends Aggregate<never, infer R> ? (Part extends Chooses<infer K extends string> ? FieldValue<A, K> : R) : never

export type Results<A, G> = { readonly [N in keyof G]: Result<A, G[N]> }

export interface GroupOptions<K, G, Tag> {
  /** A property of the actions, several, or a function. Without one, all actions are one group. */
  readonly key?: K
  /** The results that each row has, by name. */
  readonly aggregate: G
  /** The `_tag` of each row, for a later machine or an output format with several kinds of line. */
  readonly tag?: Tag
}

/** Without a `key`, nothing narrows `K`. */
type KeyColumns<A, K> = [KeyOf<A>] extends [K]
  ? unknown
  : K extends keyof A
    ? Pick<A, K>
    : K extends ReadonlyArray<infer N extends keyof A>
      ? Pick<A, N>
      : { readonly key: KeyValue<A, K> }

type Flat<T> = { readonly [N in keyof T]: T[N] } & {}

/** The tag, `Span`, the key's properties or else `key`, and the results. */
export type Row<A, K, G, Tag, Span = unknown> = Flat<
  ([Tag] extends [never] ? unknown : { readonly _tag: Tag }) & Span & KeyColumns<A, K> & Results<A, G>
>

export type AnyGroupOptions = GroupOptions<Selector | undefined, Aggregates<any>, string>

export interface Grouping {
  readonly key: Selector
  readonly aggregate: AnyAggregate
  /** The row for some results. A window adds its span. */
  readonly row: (results: unknown, key: unknown, start?: number, end?: number) => unknown
}

export const GROUP_OPTIONS = ["key", "aggregate", "tag"] as const

const oneGroup = (): number => 0

export const grouping = (
  input: object,
  { aggregate, key, tag }: AnyGroupOptions,
  hasSpan: boolean,
  adapt = (part: AnyAggregate) => part
): Grouping => {
  if (typeof aggregate !== "object" || aggregate === null || typeof aggregate["add"] === "function")
    throw new TypeError("aggregate must name each result, as { total: Aggregate.sum(…) } does")
  const lines = linesOf(input)
  if (key !== undefined) checkSelector("key", key, lines)
  for (const [name, part] of Object.entries(aggregate)) {
    const of = selectorOf(part) ?? []
    // An aggregate passes over the kinds of line that lack its field.
    const having = lines.filter(({ fields }) => fields.some(([own]) => own === of))
    checkSelector(`the field of ${name}`, of, having.length > 0 ? having : lines, false)
  }

  const ofKey =
    typeof key === "object"
      ? key.map((name, index) => [name, `key[${index}]`])
      : [[typeof key === "string" ? key : "key", "key"]]
  const columns = [
    ...(tag === undefined ? [] : [["_tag", quote(tag)]]),
    ...(hasSpan ? ["start", "end"].map((name) => [name, name]) : []),
    ...(key === undefined ? [] : ofKey),
    ...Object.keys(aggregate).map((name) => [name, `results[${quote(name)}]`])
  ] as Array<[name: string, value: string]>
  const twice = columns.find(([name], index) => columns.findIndex(([other]) => other === name) < index)
  if (twice) throw new TypeError(`a row would have ${twice[0]} twice: give the result another name, or compute the key`)
  const body = `return { ${columns.map(([name, value]) => `${property(name)}: ${value}`).join(", ")} }`
  const parts = Object.fromEntries(Object.entries(aggregate).map(([name, part]) => [name, adapt(part)]))
  return { key: key ?? oneGroup, aggregate: struct(parts), row: new Code().build("results, key, start, end", body) }
}

export const groupBy = (input: object, options: AnyGroupOptions): Machine<any, any, any> => {
  const { aggregate, key, row } = grouping(input, checkOptions("Aggregate.groupBy", options, GROUP_OPTIONS), false)
  const { combine, initial, result } = aggregate
  const { copy, update } = inPlaceOf(aggregate)
  // Generated, so that it has a call site of its own and is inlined.
  const code = new Code()
  const step = code.build<Handler>("state, action", `return ${code.bind(next)}(${code.bind(update)}(state, action))`)
  const finish = (state: unknown, own: unknown): Array<unknown> => [row(result(state), own)]
  return fromNode({ ...changing({ key, initial, step, combine, finish }, copy), isQuiet: true })
}
