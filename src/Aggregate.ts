/**
 * Folds that compose into a struct, for groups and windows. Each reads a field by its name, or a function of the action,
 * and passes over the actions in which that is absent. Ties go to the earlier action.
 */
import type { NaturalKey } from "./internal/collections/natural.ts"
import type { Actions, From, Known, Sources } from "./internal/format/types.ts"
import * as core from "./internal/machine/aggregate/Aggregate.ts"
import type { Aggregate } from "./internal/machine/aggregate/Aggregate.ts"
import * as builtIn from "./internal/machine/aggregate/builtIn.ts"
import * as groups from "./internal/machine/aggregate/grouping.ts"
import type { Aggregates, Chooses, GroupOptions, Results, Row } from "./internal/machine/aggregate/grouping.ts"
import type { FieldOf, FieldValue, Having, KeyOf, KeyValue, NamesOf } from "./internal/machine/keyTypes.ts"
import type { Machine } from "./internal/machine/tree.ts"
import type { SortedMap } from "./SortedMap.ts"

export type { Aggregate, Aggregates }

type Ordered<A> = FieldOf<A, NaturalKey> | ReadonlyArray<unknown extends A ? string : NamesOf<A, NaturalKey>>

/** An aggregate that reads a `V` with `K`. Its actions are those of the place where it stands, or else any that fit. */
type Reading<A, K, V, R> = Aggregate<A & Having<A, K, V>, R>

/** One whose result is one of the values that it reads. */
type Choosing<A, K, V> = Reading<A, K, V, FieldValue<A & Having<A, K, V>, K>> & Chooses<K>

type Ranking<A, K> = Reading<A, K, NaturalKey, ReadonlyArray<A & Having<A, K, NaturalKey>>>

type Amount = number | undefined

/** How many actions there are; or in how many the value is neither absent nor `false`. */
export const count = <A, const K extends FieldOf<A, unknown> = (action: A) => unknown>(
  of?: K
): Reading<A, K, unknown, number> => builtIn.count(of)

/**
 * The exact sum, which for floats is rounded once, at the end. A sum of integers or decimals that ends beyond the safe
 * range throws rather than round: `bigSum` has no limit.
 */
export const sum = <A, const K extends FieldOf<A, Amount> = FieldOf<A, Amount>>(of: K): Reading<A, K, Amount, number> =>
  builtIn.sum(of)

/** The exact sum of integers, decimals or bigints, of any size. */
export const bigSum = <A, const K extends FieldOf<A, Amount | bigint> = FieldOf<A, Amount | bigint>>(
  of: K
): Reading<A, K, Amount | bigint, bigint> => builtIn.bigSum(of)

/** The exact sum over the count. `round` gives the nearest integer, so a decimal's last place, and the greater at a tie. */
export const mean = <A, const K extends FieldOf<A, Amount>>(
  of: K,
  options?: { readonly round?: boolean }
): Reading<A, K, Amount, number | Extract<FieldValue<A & Having<A, K, Amount>, K>, undefined>> & Chooses<K> =>
  builtIn.mean(of, options)

/** The least value, in the order of sorted collections. */
export const min = <A, const K extends Ordered<A>>(of: K): Choosing<A, K, NaturalKey> => builtIn.min(of)

/** The greatest value, in the order of sorted collections. */
export const max = <A, const K extends Ordered<A>>(of: K): Choosing<A, K, NaturalKey> => builtIn.max(of)

/** The first value or, without an argument, the first action. */
export const first = <A, const K extends FieldOf<A, unknown> = (action: A) => A>(of?: K): Choosing<A, K, unknown> =>
  builtIn.first(of)

/** The last value or, without an argument, the last action. */
export const last = <A, const K extends FieldOf<A, unknown> = (action: A) => A>(of?: K): Choosing<A, K, unknown> =>
  builtIn.last(of)

/** How many different values there are, exactly. It keeps each. */
export const distinct = <A, const K extends Ordered<A> = Ordered<A>>(of: K): Reading<A, K, NaturalKey, number> =>
  builtIn.distinct(of)

/** The exact percentile by nearest rank, from 0 to 100. It keeps a count for each different value. */
export const percentile = <A, const K extends FieldOf<A, NaturalKey>>(
  of: K,
  percent: number
): Choosing<A, K, NaturalKey> => builtIn.percentile(of, percent)

/** Up to `most` actions with the greatest values, greatest first. */
export const top = <A, const K extends Ordered<A> = Ordered<A>>(most: number, by: K): Ranking<A, K> =>
  builtIn.ranked("top")(most, by)

/** Up to `most` actions with the least values, least first. */
export const bottom = <A, const K extends Ordered<A> = Ordered<A>>(most: number, by: K): Ranking<A, K> =>
  builtIn.ranked("bottom")(most, by)

/**
 * Several aggregates as one, to nest in a row or to use in a handler. It combines if they all do.
 *
 * @example
 * const sale = Format.line("Sale", { amount: Field.int() })
 * const totals = Aggregate.struct(sale, { sales: Aggregate.count(), total: Aggregate.sum("amount") })
 * totals.result(totals.add(totals.initial, { _tag: "Sale", amount: 5 })) // { sales: 1, total: 5 }
 */
export const struct = <A, G extends Aggregates<A>>(
  _input: Actions<A>,
  parts: G & Aggregates<NoInfer<A>>
): Aggregate<A, Results<A, G>> => core.struct(parts)

/**
 * A keyed machine that prints a row for each key when the input ends, in key order.
 *
 * @example
 * const sale = Format.csv(Format.line("Sale", { shop: Field.text(), amount: Field.decimal({ places: 2 }) }))
 * Aggregate.groupBy(sale, { key: "shop", aggregate: { sales: Aggregate.count(), total: Aggregate.sum("amount") } })
 */
export const groupBy = <
  I extends Sources,
  G extends Aggregates<From<I>> = Aggregates<From<I>>,
  const K extends KeyOf<From<I>> = KeyOf<From<I>>,
  const Tag extends string = never
>(
  input: I,
  options: GroupOptions<K, G & Aggregates<NoInfer<From<I>>>, Tag>
): Machine<SortedMap<KeyValue<From<I>, K>, unknown>, Known<From<I>>, Row<Known<From<I>>, K, G, Tag>> =>
  groups.groupBy(input, options)
