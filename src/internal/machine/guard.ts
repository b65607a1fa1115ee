/** A view of a state in which every write throws. Freezing would leave a Map open, and would last. */
import * as Data from "effect/Data"
import * as Either from "effect/Either"
import * as Equal from "effect/Equal"
import * as Hash from "effect/Hash"
import * as Option from "effect/Option"
import { isMap, view } from "../collections/collection.ts"

export const CHANGED_IN_PLACE =
  "a handler has changed its state in place. Return a new value instead, such as { ...state, n: state.n + 1 } or " +
  "[...list, item], and use SortedMap and SortedSet for collections"

/** The methods of Map, Set, Date, DataView and typed arrays that write. */
export const WRITERS = /^(set([A-Z].*)?|add|delete|clear|fill|sort|reverse|copyWithin|write[A-Z]?.*|swap\d+)$/

/**
 * Effect's collections, durations and the like have no method that changes them, and keep caches in their properties.
 * Its records (`Data`, a Schema's class, `Option` and `Either`) are ordinary objects, which cache only their hash.
 */
export const isOpaque = (value: object): boolean =>
  Equal.isEqual(value) &&
  !Array.isArray(value) &&
  value[Equal.symbol] !== (Data.Structural.prototype as Equal.Equal)[Equal.symbol] &&
  !Option.isOption(value) &&
  !Either.isEither(value)

/** These give no item away, and are a hundred times slower through a proxy. */
const SEARCHES = new Set<unknown>(["includes", "indexOf", "lastIndexOf"])

const hasSlots = (value: object): boolean =>
  value instanceof Map || value instanceof Set || value instanceof Date || ArrayBuffer.isView(value)

/** Freezing is no change, but a view cannot pass it on. */
const giveUp = (): never => {
  throw new TypeError("a view cannot be frozen")
}

class Guard {
  /** Stays set if the handler catches what the write threw. */
  hasWritten = false
  private views: Map<object, unknown> | undefined

  readonly view = (value: unknown): unknown => {
    if (typeof value !== "object" || value === null) return value
    const views = (this.views ??= new Map())
    let seen = views.get(value)
    if (seen === undefined) {
      seen = isMap(value) ? view(value, this.view) : isOpaque(value) ? value : this.proxy(value)
      views.set(value, seen).set(seen as object, seen)
    }
    return seen
  }

  private readonly refuse = (): never => {
    this.hasWritten = true
    throw new TypeError(CHANGED_IN_PLACE)
  }

  /** Over a stand-in, since a proxy of a frozen object must give its very values. */
  private proxy(value: any): object {
    const isArray = Array.isArray(value)
    const { refuse } = this
    return new Proxy(isArray ? [] : {}, {
      get: hasSlots(value)
        ? (_, name) => this.member(value, name)
        : (_, name, receiver) =>
            isArray && SEARCHES.has(name)
              ? Reflect.get(value, name).bind(value)
              : this.view(Reflect.get(value, name, receiver)),
      has: (_, name) => name in value,
      ownKeys: () => Reflect.ownKeys(value),
      getPrototypeOf: () => Object.getPrototypeOf(value),
      getOwnPropertyDescriptor: (_, name) => {
        const own = Object.getOwnPropertyDescriptor(value, name)
        const configurable = !(isArray && name === "length")
        return own && { value: this.view(value[name]), enumerable: own.enumerable!, writable: true, configurable }
      },
      set: refuse,
      defineProperty: (_, name) => name === Hash.symbol || refuse(),
      deleteProperty: refuse,
      setPrototypeOf: refuse,
      preventExtensions: giveUp
    })
  }

  /** Built-in methods work only on the object itself, so what they give or pass on is guarded in turn. */
  private member(value: any, name: string | symbol): unknown {
    const member = value[name]
    if (typeof member !== "function" || name === "constructor") return member
    if (typeof name === "string" && WRITERS.test(name)) return this.refuse
    const isCollection = value instanceof Map || value instanceof Set
    return (...given: Array<any>) => {
      if (isCollection && name === "forEach")
        return value.forEach((item, key) => given[0](this.view(item), this.view(key), this.view(value)))
      const result = member.apply(value, given)
      if (name === "get" || name === "subarray") return this.view(result)
      return isCollection && typeof result?.next === "function" ? this.each(result) : result
    }
  }

  private *each(items: Iterable<unknown>): Generator {
    for (const item of items) yield this.view(item)
  }
}

/** Throws if `use` writes to the state. Undefined if it cannot work on a view, as with private fields. */
export const onView = <S, T>(use: (state: S) => T, state: S): T | undefined => {
  const guard = new Guard()
  let result
  try {
    result = use(guard.view(state) as S)
  } catch (error) {
    if (guard.hasWritten) throw error
  }
  if (guard.hasWritten) throw new TypeError(CHANGED_IN_PLACE)
  return result
}
