/**
 * Aggregates over stretches of time. A window prints its row once the clock has passed its end, in order of end and
 * then key, and the rest when the input ends. Only open windows take memory.
 */
import type { Actions, ActionsIn, From, Known, Sources } from "./internal/format/types.ts"
import type { Aggregates, GroupOptions, Row } from "./internal/machine/aggregate/grouping.ts"
import * as windows from "./internal/machine/aggregate/windows.ts"
import type { Duration, WindowClosed } from "./internal/machine/aggregate/windows.ts"
import type { KeyOf, ValueOf } from "./internal/machine/keyTypes.ts"
import type { Machine } from "./internal/machine/tree.ts"

export type { Duration, WindowClosed }

interface Options<A, K, G, Tag> extends GroupOptions<K, G & Aggregates<NoInfer<A>>, Tag> {
  /** The property or function that gives an action's time, in milliseconds. */
  readonly time: ValueOf<NoInfer<A>, number>
}

interface Fixed {
  readonly size: Duration
  /** Windows start at multiples counted from 1970, in UTC, plus this. */
  readonly offset?: Duration
}

type Windowed<A, K, G, Tag> = Machine<
  unknown,
  A,
  Row<A, K, G, Tag, { readonly start: number; readonly end: number }>,
  WindowClosed
>

/**
 * Windows of one size, end to end. Each has the times with `start <= time < end`.
 *
 * @example
 * const hit = Format.logfmt(Format.line("Hit", { at: Field.timestamp(), path: Field.text() }))
 * Window.tumbling(hit, { key: "path", time: "at", size: "1 hour", aggregate: { hits: Aggregate.count() } })
 */
export const tumbling = <
  I extends Sources,
  G extends Aggregates<From<I>> = Aggregates<From<I>>,
  const K extends KeyOf<From<I>> = KeyOf<From<I>>,
  const Tag extends string = never
>(
  input: I,
  options: Options<From<I>, K, G, Tag> & Fixed
): Windowed<Known<From<I>>, K, G, Tag> => windows.tumbling(input, options)

/** Windows of one size that overlap: another starts `every` so often. Those without an action print nothing. */
export const sliding = <
  I extends Sources,
  G extends Aggregates<From<I>> = Aggregates<From<I>>,
  const K extends KeyOf<From<I>> = KeyOf<From<I>>,
  const Tag extends string = never
>(
  input: I,
  options: Options<From<I>, K, G, Tag> & Fixed & { readonly every: Duration }
): Windowed<Known<From<I>>, K, G, Tag> => windows.sliding(input, options)

/** Runs of actions no more than `gap` apart. `start` and `end` are the times of the first and the last. */
export const session = <
  I extends Sources,
  G extends Aggregates<From<I>> = Aggregates<From<I>>,
  const K extends KeyOf<From<I>> = KeyOf<From<I>>,
  const Tag extends string = never
>(
  input: I,
  options: Options<From<I>, K, G, Tag> & { readonly gap: Duration }
): Windowed<Known<From<I>>, K, G, Tag> => windows.session(input, options)

/**
 * Passes on the first action of each key, and drops the others: for ever, or until the clock is `within` past the one
 * that was passed on. One that is itself that far behind the clock may be a repeat, and is rejected.
 *
 * @example
 * const event = Format.jsonl(Format.line("Event", { id: Field.text(), at: Field.timestamp() }))
 * Window.dropRepeats(event, { key: "id", time: "at", within: "1 day" })
 */
export const dropRepeats = <I extends Sources, A = ActionsIn<I>, Within extends Duration = never>(
  input: I & Actions<A>,
  options: { readonly key: KeyOf<NoInfer<A>>; readonly time?: ValueOf<NoInfer<A>, number>; readonly within?: Within }
): Machine<unknown, Known<A>, Known<A>, [Within] extends [never] ? never : WindowClosed> =>
  windows.dropRepeats(input, options)
