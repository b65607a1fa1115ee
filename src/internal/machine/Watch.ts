/**
 * Notices a handler that changes the initial state, which every key and every run shares. It compares with a copy:
 * `Object.freeze` would leave a Map or Set open, drop a sloppy-mode write in silence, and give V8 a second shape.
 */
import { isMap, values } from "../sorted/collection.ts"

/** Every step is checked until about this many values have been compared, so the usual fault is found at its line. */
const EAGER_VALUES = 4096
/** After that there are this many steps for each value compared. */
const STEPS_PER_VALUE = 1024

/** What an object holds. Class instances are passed over, as they may rightly keep caches. */
const contents = (object: object): ArrayLike<unknown> | undefined => {
  if (Array.isArray(object) || object instanceof Set) return [...object]
  if (object instanceof Map) return [...object.keys(), ...object.values()]
  if (object instanceof Date) return [object.getTime()]
  if (ArrayBuffer.isView(object)) return new Uint8Array(object.buffer, object.byteOffset, object.byteLength).slice()
  const prototype: unknown = Object.getPrototypeOf(object)
  if (prototype !== Object.prototype && prototype !== null) return undefined
  return Object.entries(Object.getOwnPropertyDescriptors(object)).flatMap(([name, { value }]) => [name, value])
}

const areSame = (a: ArrayLike<unknown>, b: ArrayLike<unknown>): boolean => {
  for (let at = 0; at < a.length; at++) if (!Object.is(a[at], b[at])) return false
  return a.length === b.length
}

export class Watch {
  /** The machine counts this down, and calls `check` at zero. */
  stepsLeft = 1
  private interval = 1
  private compared = 0
  private size = 0
  private readonly copies: Array<readonly [object, ArrayLike<unknown>]> = []

  constructor(initial: unknown) {
    const found = new Set<object>()
    const note = (value: unknown): unknown => typeof value === "object" && value !== null && found.add(value)
    note(initial)
    for (const object of found) {
      if (isMap(object)) for (const value of values(object)) note(value)
      const copy = contents(object)
      if (copy === undefined) continue
      this.copies.push([object, copy])
      this.size += copy.length + 1
      if (Array.isArray(copy)) copy.forEach(note)
    }
  }

  /** Nothing in the state can be changed. */
  get isNeedless(): boolean {
    return this.copies.length === 0
  }

  check(): void {
    if (!this.copies.every(([object, copy]) => areSame(copy, contents(object)!))) {
      // Any later run of the machine fails at its first step.
      this.stepsLeft = 1
      this.interval = 0
      throw new TypeError(
        "a handler has changed the initial state in place, here or on an earlier line. Return a new value instead, " +
          "such as { ...state, n: state.n + 1 } or [...list, item], and use SortedMap and SortedSet for collections"
      )
    }
    this.compared += this.size
    const spaced = Math.min(this.size * STEPS_PER_VALUE, 2 ** 30 - 1)
    this.stepsLeft = this.interval = this.compared < EAGER_VALUES ? 1 : spaced
  }

  /** Checks if there has been a step since the last check. */
  settle(): void {
    if (this.stepsLeft !== this.interval) this.check()
  }
}
