/** The types of a keyed machine's key and time. */
import type { NaturalKey } from "../collections/natural.ts"

/** The properties that every action has, with a value of type `V`. */
export type NamesOf<A, V> = { [K in keyof A]: A[K] extends V ? K : never }[keyof A & string] & keyof A & string

export type KeyOf<A> = NamesOf<A, NaturalKey> | ReadonlyArray<NamesOf<A, NaturalKey>> | ((action: A) => NaturalKey)

export type KeyValue<A, K> = K extends keyof A
  ? A[K]
  : K extends (action: never) => infer Key
    ? Key
    : { readonly [I in keyof K]: A[K[I] & keyof A] }

export type ValueOf<A, V> = NamesOf<A, V> | ((action: A) => V)

type AnyName<A> = A extends unknown ? keyof A : never

type At<A, K> = A extends unknown ? (K extends keyof A ? A[K] : undefined) : never

/** Several kinds of action as one, in which a property that some lack is optional. */
type Merged<A> = { readonly [K in AnyName<A>]: At<A, K> }

/** What an aggregate reads, which some kinds of action may lack. In a constant of its own, `A` is unknown. */
export type FieldOf<A, V> = unknown extends A ? string | ((action: never) => V) : ValueOf<A, V> | NamesOf<Merged<A>, V>

export type FieldValue<A, K> = K extends string ? At<A, K> : KeyValue<A, K>

/** While `A` is unknown, what an action must be for `K` to read a `V` from it. */
export type Having<A, K, V> = unknown extends A
  ? K extends (action: infer Own) => unknown
    ? Own
    : { readonly [N in K extends ReadonlyArray<infer Name extends string> ? Name : K & string]: V }
  : unknown

export type TimeOf<A> = ValueOf<A, number | undefined> | undefined
