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

export type TimeOf<A> = ValueOf<A, number | undefined> | undefined
