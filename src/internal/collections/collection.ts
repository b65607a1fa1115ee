/** The object behind SortedMap and SortedSet, and the checks that stand between a caller and the tree. */
import * as Equal from "effect/Equal"
import * as Hash from "effect/Hash"
import type { Order } from "effect/Order"
import type { InspectOptionsStylized } from "node:util"
import { hashSequence, sameContent } from "./equality.ts"
import { fits, initialLayout, type Layout, layoutFor } from "./layout.ts"
import { Loader } from "./load.ts"
import { compareNatural } from "./natural.ts"
import * as Query from "./query.ts"
import { emptyRow, keyAt, valueAt } from "./row.ts"
import * as Tree from "./tree.ts"

const inspectSymbol = Symbol.for("nodejs.util.inspect.custom")

/** JSON has no bigints. They print as strings, rather than making `toString` throw. */
const printable = (_: string, value: unknown): unknown => (typeof value === "bigint" ? `${value}n` : value)

class Collection implements Equal.Equal {
  declare readonly layout: Layout
  declare readonly root: Tree.Node

  constructor(layout: Layout, root: Tree.Node) {
    this.layout = layout
    this.root = root
  }

  [Symbol.iterator](): Iterator<unknown> {
    return range(this, {})
  }

  [Equal.symbol](that: unknown): boolean {
    if (!(that instanceof Collection) || this.layout.isSet !== that.layout.isSet || size(this) !== size(that))
      return false
    const theirs = range(that, {})
    for (const item of this) if (!sameContent(item, theirs.next().value)) return false
    return true
  }

  [Hash.symbol](): number {
    return hashSequence(size(this), (index) => at(this, index))
  }

  toJSON(): { readonly _id: string; readonly values: ReadonlyArray<unknown> } {
    return { _id: nameOf(this), values: [...this] }
  }

  toString(): string {
    return JSON.stringify(this, printable)
  }

  [inspectSymbol](
    depth: number,
    options: InspectOptionsStylized,
    inspect: (value: unknown, options: object) => string
  ): string {
    if (depth < 0) return options.stylize(`[${nameOf(this)}]`, "special")
    // Node lays out a native collection of the entries that it will show, and counts the rest from its `size`.
    // An empty one would get no count.
    const length = Math.min(size(this), Math.max(1, options.maxArrayLength ?? Infinity))
    const shown = Array.from({ length }, (_, index) => at(this, index))
    const native = Object.defineProperty(this.layout.isSet ? new Set(shown) : new Map(shown), "size", {
      value: size(this)
    })
    const text = inspect(native, { ...options, depth: options.depth === null ? null : depth })
    return text.replace(/^\w+\(\d+\)/, `${nameOf(this)}(${size(this)})`)
  }
}

const nameOf = (self: Collection): string => (self.layout.isSet ? "SortedSet" : "SortedMap")

export const isMap = (value: unknown): boolean => value instanceof Collection && !value.layout.isSet
export const isSet = (value: unknown): boolean => value instanceof Collection && value.layout.isSet

/** Whether a SortedMap or SortedSet was made with an `Order`, which cannot be saved with its entries. */
export const hasCustomOrder = (self: unknown): boolean => (self as Collection).layout.custom

const layoutOf = (self: object): Layout => (self as Collection).layout
const rootOf = (self: object): Tree.Node => (self as Collection).root

export const size = (self: object): number => Tree.sizeOf(layoutOf(self), rootOf(self))

/** The layout to search `self` for `key` with. Throws if the key cannot be ordered among the others. */
const admit = (self: object, key: unknown): Layout =>
  fits(layoutOf(self), key) ? layoutOf(self) : examine(self as Collection, key)

function examine({ layout, root }: Collection, key: unknown): Layout {
  const wanted = layoutFor(layout, key)
  const row = Tree.isLeaf(root) ? root : root.separators
  const last = row.length - 1 - (row === root ? layout.stride : layout.keyStride)
  // Codes do not tell kinds apart, so the key must meet a stored one. Not the first: `[]` goes with any tuple.
  if (last >= 0) compareNatural(key, keyAt(layout, row, last))
  return wanted
}

export const empty = (asSet: boolean, order: Order<never> | undefined): any =>
  new Collection(initialLayout(asSet, order), emptyRow)

/** Loads items in bulk for as long as they ascend, and one at a time after that. */
export function load(asSet: boolean, items: Iterable<unknown>, order: Order<never> | undefined): any {
  let self: Collection = empty(asSet, order)
  let loader: Loader | undefined
  let ascending = true
  for (const item of items) {
    const key = asSet ? item : (item as ReadonlyArray<unknown>)[0]
    const value = asSet ? true : (item as ReadonlyArray<unknown>)[1]
    if (ascending) {
      const layout = layoutFor(loader?.layout ?? self.layout, key)
      loader ??= new Loader(layout)
      if (loader.offer(key, value)) continue
      ascending = false
      self = new Collection(loader.layout, loader.finish())
      loader = undefined
    }
    self = set(self, key, value)
  }
  return loader === undefined ? self : new Collection(loader.layout, loader.finish())
}

function edit<Self extends object>(self: Self, key: unknown, value: unknown, change: Tree.Change | undefined): Self {
  const layout = admit(self, key)
  const root = Tree.edit(layout, rootOf(self), key, value, change)
  return root === rootOf(self) ? self : (new Collection(layout, root) as object as Self)
}

export const set = <Self extends object>(self: Self, key: unknown, value: unknown): Self =>
  edit(self, key, value, undefined)
export const remove = <Self extends object>(self: Self, key: unknown): Self => edit(self, key, Tree.absent, undefined)
export const update = <Self extends object>(self: Self, key: unknown, change: Tree.Change): Self =>
  edit(self, key, undefined, change)

export const get = (self: object, key: unknown): any => Query.lookup(admit(self, key), rootOf(self), key, undefined)
export const has = (self: object, key: unknown): boolean =>
  Query.lookup(admit(self, key), rootOf(self), key, Tree.absent) !== Tree.absent
export const rank = (self: object, key: unknown): number => Query.rank(admit(self, key), rootOf(self), key)

export const above = (self: object, key: unknown, inclusive: boolean): any =>
  Query.nearest(admit(self, key), rootOf(self), key, 1, inclusive)
export const below = (self: object, key: unknown, inclusive: boolean): any =>
  Query.nearest(admit(self, key), rootOf(self), key, -1, inclusive)

export const first = (self: object): any => Query.outermost(layoutOf(self), rootOf(self), 1)
export const last = (self: object): any => Query.outermost(layoutOf(self), rootOf(self), -1)

export const at = (self: object, index: number): any =>
  Number.isInteger(index) && index >= 0 && index < size(self)
    ? Query.select(layoutOf(self), rootOf(self), index | 0, Query.itemAt)
    : undefined

export const findFirst = (self: object, test: Query.Test): any => Query.scan(layoutOf(self), rootOf(self), test)

interface Bounds {
  readonly from?: unknown
  readonly to?: unknown
  readonly reverse?: boolean | undefined
}

export function range(
  self: object,
  { from, to, reverse = false }: Bounds,
  read: Query.Reader = Query.itemAt
): IterableIterator<any> {
  const start = from === undefined ? 0 : rank(self, from)
  const end = to === undefined ? size(self) : rank(self, to)
  return new Query.Walk(layoutOf(self), rootOf(self), start, end, reverse, read)
}

export const keys = (self: object): IterableIterator<any> => range(self, {}, keyAt)
export const values = (self: object): IterableIterator<any> => range(self, {}, valueAt)

/** A map that answers as `self` does, with each value passed through `wrap`. Writing to it leaves `self` alone. */
export function view<Self extends object>(self: Self, wrap: (value: unknown) => unknown): Self {
  const layout = layoutOf(self)
  if (layout.isSet) return self
  const seen = (node: Tree.Node): Tree.Node =>
    Tree.isLeaf(node)
      ? node.map((item, slot) => (slot > 0 && slot % layout.stride === 0 ? wrap(item) : item))
      : Object.create(node, { children: { get: () => node.children.map(seen) } })
  return new Collection(layout, seen(rootOf(self))) as object as Self
}
