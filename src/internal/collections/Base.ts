/** What every SortedMap and SortedSet has: equality, printing, and the operations that collection.ts calls. */
import * as Equal from "effect/Equal"
import * as Hash from "effect/Hash"
import { pipeArguments } from "effect/Pipeable"
import { inspect, type InspectOptionsStylized } from "node:util"
import { hashSequence, sameContent } from "./equality.ts"
import type { Layout } from "./layout.ts"
import { itemAt, type Reader, type Test } from "./query.ts"
import type { Change } from "./tree.ts"

const inspectSymbol = Symbol.for("nodejs.util.inspect.custom")

/** JSON has no bigints. They print as strings, rather than making `toString` throw. */
const printable = (_: string, value: unknown): unknown => (typeof value === "bigint" ? `${value}n` : value)

const nameOf = (self: Base): string => (self.layout.isSet ? "SortedSet" : "SortedMap")

/** A method's key must fit the layout, or have been given to the `admit` that returned the collection. */
export abstract class Base implements Equal.Equal {
  declare readonly layout: Layout

  /** The same entries, ready for a key that does not fit. Unless `toWrite`, they are good only until the next write. */
  abstract admit(key: unknown, toWrite: boolean): Base
  abstract count(): number
  /** The value for `key`, or `absent`. */
  abstract find(key: unknown): unknown
  /** Gives `key` the result of `change`, if there is one, or else `value`, which may be `absent`. */
  abstract put(key: unknown, value: unknown, change: Change | undefined): Base
  abstract rank(key: unknown): number
  /** Reads the entry at `index`, which must exist. */
  abstract select(index: number, read: Reader): any
  abstract nearest(key: unknown, direction: 1 | -1, inclusive: boolean): any
  abstract outermost(direction: 1 | -1): any
  abstract scan(test: Test): any
  abstract walk(start: number, end: number, reverse: boolean, read: Reader): IterableIterator<any>

  pipe(): unknown {
    return pipeArguments(this, arguments)
  }

  [Symbol.iterator](): IterableIterator<any> {
    return this.walk(0, this.count(), false, itemAt)
  }

  [Equal.symbol](that: unknown): boolean {
    if (!(that instanceof Base) || this.layout.isSet !== that.layout.isSet || this.count() !== that.count())
      return false
    const theirs = that[Symbol.iterator]()
    for (const item of this) if (!sameContent(item, theirs.next().value)) return false
    return true
  }

  [Hash.symbol](): number {
    return hashSequence(this.count(), (index) => this.select(index, itemAt))
  }

  toJSON(): { readonly _id: string; readonly values: ReadonlyArray<unknown> } {
    return { _id: nameOf(this), values: [...this] }
  }

  toString(): string {
    return JSON.stringify(this, printable)
  }

  /** Chai, and so vitest, calls this too, without the third argument that Node gives. */
  [inspectSymbol](depth: number, options: InspectOptionsStylized): string {
    if (depth < 0) return options.stylize(`[${nameOf(this)}]`, "special")
    // Node lays out a native collection of the entries that it will show, and counts the rest from its `size`.
    // An empty one would get no count.
    const size = this.count()
    const length = Math.min(size, Math.max(1, options.maxArrayLength ?? Infinity))
    const shown = Array.from({ length }, (_, index) => this.select(index, itemAt))
    const native = Object.defineProperty(this.layout.isSet ? new Set(shown) : new Map(shown), "size", { value: size })
    const text = inspect(native, { ...options, depth: options.depth === null ? null : depth })
    return text.replace(/^\w+\(\d+\)/, `${nameOf(this)}(${size})`)
  }
}
