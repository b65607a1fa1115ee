import { take } from "effect/Iterable"
import { isMap, values } from "../collections/collection.ts"

/**
 * What an object holds; of a collection, its size and `most` items. Class instances are passed over, as they may rightly
 * keep caches.
 */
const contents = (object: object, most: number): ArrayLike<unknown> | undefined => {
  if (Array.isArray(object)) return [object.length, ...take(object, most)]
  if (object instanceof Set) return [object.size, ...take(object, most)]
  if (object instanceof Map) return [object.size, ...take(object.keys(), most), ...take(object.values(), most)]
  if (object instanceof Date) return [object.getTime()]
  if (ArrayBuffer.isView(object))
    return new Uint8Array(object.buffer, object.byteOffset, object.byteLength).slice(0, most * 8)
  const prototype: unknown = Object.getPrototypeOf(object)
  if (prototype !== Object.prototype && prototype !== null) return undefined
  return Object.entries(Object.getOwnPropertyDescriptors(object)).flatMap(([name, { value }]) => [name, value])
}

const areSame = (a: ArrayLike<unknown>, b: ArrayLike<unknown>): boolean => {
  for (let at = 0; at < a.length; at++) if (!Object.is(a[at], b[at])) return false
  return a.length === b.length
}

/**
 * What a state's objects hold now, to tell later if one has been changed in place. `Object.freeze` would leave a Map or
 * Set open, drop a sloppy-mode write in silence, and give V8 a second shape.
 */
export class Copy {
  /** How many values it compares. */
  readonly size: number = 0
  private readonly most: number
  private readonly parts: Array<readonly [object, ArrayLike<unknown>]> = []

  /** It takes the objects nearest the top, and looks at no more than `most` values for them. */
  constructor(state: unknown, most: number) {
    this.most = most
    let left = most
    const found = new Set<object>()
    const note = (inner: Iterable<unknown>): void => {
      for (const value of inner) {
        if (left-- <= 0) return
        if (typeof value === "object" && value !== null) found.add(value)
      }
    }
    note([state])
    for (const object of found) {
      if (isMap(object)) note(values(object))
      const held = contents(object, most)
      if (held === undefined) continue
      this.parts.push([object, held])
      this.size += held.length + 1
      if (Array.isArray(held)) note(held)
    }
  }

  get isCurrent(): boolean {
    return this.parts.every(([object, held]) => areSame(held, contents(object, this.most)!))
  }
}
