import * as Equal from "effect/Equal"
import * as Hash from "effect/Hash"
import { isMap, isSet, values } from "../collections/collection.ts"
import { CHANGED_IN_PLACE, isOpaque, WRITERS } from "./guard.ts"

const refuse = (): never => {
  throw new TypeError(CHANGED_IN_PLACE)
}

/** No getter is called. */
const contents = (object: object): ArrayLike<unknown> => {
  if (ArrayBuffer.isView(object)) return new Uint8Array(object.buffer, object.byteOffset, object.byteLength).slice()
  if (object instanceof Date) return [object.getTime()]
  if (object instanceof Map) return [...object.keys(), ...object.values()]
  if (Array.isArray(object) || object instanceof Set) return [...object]
  return Object.entries(Object.getOwnPropertyDescriptors(object)).flatMap(([name, { value }]) => [name, value])
}

const areSame = (a: ArrayLike<unknown>, b: ArrayLike<unknown>): boolean => {
  if (a instanceof Uint8Array) return Buffer.compare(a, b as Uint8Array) === 0
  for (let at = 0; at < a.length; at++) if (!Object.is(a[at], b[at])) return false
  return a.length === b.length
}

/** Other built-in objects, such as a RegExp or a URL, write to themselves when they are only read. */
const isData = (value: object): boolean =>
  ArrayBuffer.isView(value) || /^\[object (Object|Array|Map|Set|Date)]$/.test(Object.prototype.toString.call(value))

const freeze = (object: object): void => {
  if (Object.isExtensible(object) && (object instanceof Map || object instanceof Set || object instanceof Date)) {
    for (const name of Object.getOwnPropertyNames(Object.getPrototypeOf(object)))
      if (WRITERS.test(name)) Object.defineProperty(object, name, { value: refuse })
  }
  // Effect would write the hash later, on first use.
  if (Equal.isEqual(object)) Hash.hash(object)
  Object.freeze(object)
}

/**
 * The initial state, which every key and every run shares, so it must never change. It is frozen once it has come
 * through a first step unchanged; before that, a write that sloppy-mode code would lose in silence can be seen.
 */
export class Initial {
  readonly value: unknown
  /** It, if it is an object, and those within it. */
  readonly objects: ReadonlyArray<object>
  private isFrozen = false
  /** Its objects that can still be written to, with what they held. A typed array cannot be frozen. */
  private open: Array<readonly [object, ArrayLike<unknown>]> = []

  /** `shared` is anything else that every key starts from. */
  constructor(value: unknown, shared?: unknown) {
    this.value = value
    const found = new Set<object>()
    const note = (inner: Iterable<unknown>): void => {
      for (const item of inner) if (typeof item === "object" && item !== null) found.add(item)
    }
    note([value, shared])
    for (const object of found) {
      if (isMap(object)) note(values(object))
      else if (isOpaque(object) && !isSet(object) && Symbol.iterator in object) note(object as Iterable<unknown>)
      if (isOpaque(object) || !isData(object)) continue
      const held = contents(object)
      this.open.push([object, held])
      if (Array.isArray(held)) note(held)
    }
    this.objects = [...found]
  }

  /** Throws if it has been changed, as it will for every later run. */
  check(): void {
    for (const [object, held] of this.open) if (!areSame(held, contents(object))) refuse()
  }

  freeze(): void {
    if (this.isFrozen) return
    this.check()
    for (const [object] of this.open) if (!ArrayBuffer.isView(object)) freeze(object)
    this.open = this.open.filter(([object]) => ArrayBuffer.isView(object))
    this.isFrozen = true
  }
}

/** V8's complaint about a write to a frozen object says nothing of how to mend it. */
export const explainWrite = (error: unknown): unknown => {
  const frozen = /^Cannot (assign to read only|add|delete|define|remove|redefine) property/
  if (error instanceof TypeError && frozen.test(error.message)) error.message = `${CHANGED_IN_PLACE} (${error.message})`
  return error
}
