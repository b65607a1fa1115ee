/** A view of a state in which every write throws. Freezing would leave a Map open, and would last. */
import * as Equal from "effect/Equal"
import { isMap, view } from "../collections/collection.ts"

export const CHANGED_IN_PLACE =
  "a handler has changed its state in place. Return a new value instead, such as { ...state, n: state.n + 1 } or " +
  "[...list, item], and use SortedMap and SortedSet for collections"

/** The methods of Map, Set, Date, DataView and typed arrays that write. */
export const WRITERS = /^(set([A-Z].*)?|add|delete|clear|fill|sort|reverse|copyWithin|write[A-Z]?.*|swap\d+)$/

/** Effect's own data types are immutable, and keep caches in their properties. */
export const isImmutable = (value: object): boolean => Equal.isEqual(value) && !Array.isArray(value)

const hasSlots = (value: object): boolean =>
  value instanceof Map || value instanceof Set || value instanceof Date || ArrayBuffer.isView(value)

export class Guard {
  /** Stays set if the handler catches what the write threw. */
  hasWritten = false
  private views: Map<object, unknown> | undefined

  readonly view = (value: unknown): unknown => {
    if (typeof value !== "object" || value === null) return value
    const views = (this.views ??= new Map())
    let seen = views.get(value)
    if (seen === undefined) {
      seen = isMap(value) ? view(value, this.view) : isImmutable(value) ? value : this.proxy(value)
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
      get: (_, name, receiver) =>
        hasSlots(value) ? this.member(value, name) : this.view(Reflect.get(value, name, receiver)),
      has: (_, name) => name in value,
      ownKeys: () => Reflect.ownKeys(value),
      getPrototypeOf: () => Object.getPrototypeOf(value),
      getOwnPropertyDescriptor: (_, name) => {
        const own = Object.getOwnPropertyDescriptor(value, name)
        const configurable = !(isArray && name === "length")
        return own && { value: this.view(value[name]), enumerable: own.enumerable!, writable: true, configurable }
      },
      set: refuse,
      defineProperty: refuse,
      deleteProperty: refuse,
      setPrototypeOf: refuse
    })
  }

  /** Built-in methods work only on the object itself, so what they give or pass on is guarded in turn. */
  private member(value: any, name: string | symbol): unknown {
    const member = value[name]
    if (typeof member !== "function" || name === "constructor") return member
    if (typeof name === "string" && WRITERS.test(name)) return this.refuse
    if (!(value instanceof Map)) return member.bind(value)
    return (...given: Array<any>) => {
      if (name === "forEach") return value.forEach((item, key) => given[0](this.view(item), key, this.view(value)))
      const result = member.apply(value, given)
      return name === "get" || name === "has" ? this.view(result) : name === "keys" ? result : this.each(result)
    }
  }

  private *each(items: Iterable<unknown>): Generator {
    for (const item of items) yield this.view(item)
  }
}
