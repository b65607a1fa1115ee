import { isMap, isSet, size } from "../../collections/collection.ts"
import { clip } from "../../text/escape.ts"

/** A sorted map that is listed and never built. It can be gone through once. */
export class Entries {
  readonly size: number
  private readonly entries: Iterable<unknown>

  constructor(size: number, entries: Iterable<readonly [unknown, unknown]>) {
    this.size = size
    this.entries = entries
  }

  [Symbol.iterator](): Iterator<unknown> {
    return this.entries[Symbol.iterator]()
  }
}

/**
 * Goes through the children of one container: its items, or its keys and values in turn. A stack of these walks a
 * state of any depth, and can pause anywhere.
 */
export class Cursor {
  readonly container: any
  readonly keys: ReadonlyArray<string> | undefined
  readonly hasPairs: boolean
  /** How many children there are, and how many have been taken. */
  readonly count: number
  taken = 0
  readonly isEntries: boolean
  readonly isSorted: boolean
  private readonly items: Iterator<any> | undefined
  private entry: readonly [unknown, unknown] | undefined

  /** With `keys`, over those properties; otherwise over an array, or a native or sorted map or set. */
  constructor(container: any, keys?: ReadonlyArray<string>) {
    const indexed = keys ?? (Array.isArray(container) ? container : undefined)
    this.container = container
    this.keys = keys
    this.isEntries = !indexed && container instanceof Entries
    this.isSorted = !indexed && isSorted(container)
    this.hasPairs = indexed ? keys !== undefined : this.isEntries || isMap(container) || container instanceof Map
    const length = indexed?.length ?? (this.isSorted ? size(container) : container.size)
    this.count = this.hasPairs ? length * 2 : length
    this.items = indexed || length === 0 ? undefined : container[Symbol.iterator]()
  }

  /** Whether the next child is a key or member of a sorted collection. */
  get isAtSortedKey(): boolean {
    return (this.isSorted || this.isEntries) && !(this.hasPairs && this.taken & 1)
  }

  next(): unknown {
    const { container, items, keys } = this
    const at = this.taken++
    if (keys) return at & 1 ? container[keys[at >>> 1]!] : keys[at >>> 1]
    if (items === undefined) return container[at]
    if (!this.hasPairs) return items.next().value
    return at & 1 ? this.entry![1] : (this.entry = items.next().value)[0]
  }

  /** The way to the child last taken, as a reader of the code would write it. */
  get step(): string {
    const at = this.taken - 1
    if (this.keys) return `.${clip(this.keys[at >>> 1]!, 40)}`
    if (!this.hasPairs) return `[${at}]`
    const key = this.entry![0]
    if (typeof key === "string") return `[${JSON.stringify(clip(key, 40))}]`
    return typeof key === "number" || typeof key === "bigint" ? `[${key}]` : `[entry ${at >>> 1}]`
  }
}

export const isSorted = (value: unknown): boolean => isMap(value) || isSet(value)
