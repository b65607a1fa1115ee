/** The operations of SortedMap and SortedSet, and the checks that stand between a caller and a version. */
import type { Order } from "effect/Order"
import { checkOptions } from "../text/options.ts"
import { Base } from "./Base.ts"
import { fits, initialLayout, layoutFor } from "./layout.ts"
import { Loader } from "./load.ts"
import { isBlank } from "./natural.ts"
import { itemAt, type Reader, type Test } from "./query.ts"
import { emptyRow, keyAt, valueAt } from "./row.ts"
import { absent, type Change } from "./tree.ts"
import { versionOf } from "./versions.ts"
import { View } from "./wrappers.ts"

export const isMap = (value: unknown): boolean => value instanceof Base && !value.layout.isSet
export const isSet = (value: unknown): boolean => value instanceof Base && value.layout.isSet

/** Whether a SortedMap or SortedSet was made with an `Order`, which cannot be saved with its entries. */
export const hasCustomOrder = (self: unknown): boolean => (self as Base).layout.custom

export const size = (self: unknown): number => (self as Base).count()

export const empty = (asSet: boolean, order: Order<never> | undefined): any =>
  versionOf(initialLayout(asSet, order), emptyRow)

/** Loads items in bulk for as long as they ascend, and one at a time after that. */
export function load(asSet: boolean, items: Iterable<unknown>, order: Order<never> | undefined): any {
  const layout = initialLayout(asSet, order)
  const blanks = new Map<unknown, unknown>()
  let loader: Loader | undefined
  let self: Base | undefined
  const loaded = (): Base => (loader ? versionOf(loader.layout, loader.finish()) : versionOf(layout, emptyRow))
  for (const item of items) {
    const key = asSet ? item : (item as ReadonlyArray<unknown>)[0]
    const value = asSet ? true : (item as ReadonlyArray<unknown>)[1]
    if (isBlank(key) && !layout.custom) blanks.set(key, value)
    else if (self !== undefined || !(loader ??= new Loader(layoutFor(layout, key))).offer(key, value))
      self = set(self ?? loaded(), key, value)
  }
  self ??= loaded()
  for (const [key, value] of blanks) self = set(self, key, value)
  return self
}

function editUnfit(self: Base, key: unknown, value: unknown, change: Change | undefined): Base {
  const admitted = self.admit(key, true)
  const next = admitted.put(key, value, change)
  return next === admitted ? self : next
}

const edit = (self: Base, key: unknown, value: unknown, change: Change | undefined): any =>
  fits(self.layout, key) ? self.put(key, value, change) : editUnfit(self, key, value, change)

export const set = <Self>(self: Self, key: unknown, value: unknown): Self => edit(self as Base, key, value, undefined)
export const remove = <Self>(self: Self, key: unknown): Self => edit(self as Base, key, absent, undefined)
export const update = <Self>(self: Self, key: unknown, change: unknown): Self =>
  edit(self as Base, key, undefined, change as Change)

/** The collection to search for `key`. Throws if the key cannot be ordered among the others. */
const admit = (self: unknown, key: unknown): Base =>
  fits((self as Base).layout, key) ? (self as Base) : (self as Base).admit(key, false)

export function get(self: unknown, key: unknown): any {
  const value = admit(self, key).find(key)
  return value === absent ? undefined : value
}

export const has = (self: unknown, key: unknown): boolean => admit(self, key).find(key) !== absent
export const rank = (self: unknown, key: unknown): number => admit(self, key).rank(key)

export const above = (self: unknown, key: unknown, inclusive: boolean): any =>
  admit(self, key).nearest(key, 1, inclusive)
export const below = (self: unknown, key: unknown, inclusive: boolean): any =>
  admit(self, key).nearest(key, -1, inclusive)

export const first = (self: unknown): any => (self as Base).outermost(1)
export const last = (self: unknown): any => (self as Base).outermost(-1)

export const at = (self: unknown, index: unknown): any =>
  typeof index === "number" && Number.isInteger(index) && index >= 0 && index < size(self)
    ? (self as Base).select(index | 0, itemAt)
    : undefined

export const findFirst = (self: unknown, test: unknown): any => (self as Base).scan(test as Test)

interface Bounds {
  readonly from?: unknown
  readonly to?: unknown
  readonly reverse?: boolean | undefined
}

export function range(self: unknown, bounds: unknown = {}): IterableIterator<any> {
  const use = isSet(self) ? "SortedSet.range" : "SortedMap.range"
  const { from, to, reverse = false } = checkOptions(use, bounds as Bounds, ["from", "to", "reverse"])
  if (typeof reverse !== "boolean") throw new TypeError(`${use} takes true or false as \`reverse\``)
  const start = from === undefined ? 0 : rank(self, from)
  return (self as Base).walk(start, to === undefined ? size(self) : rank(self, to), reverse, itemAt)
}

const all = (self: unknown, read: Reader): IterableIterator<any> => (self as Base).walk(0, size(self), false, read)

export const keys = (self: unknown): IterableIterator<any> => all(self, keyAt)
export const values = (self: unknown): IterableIterator<any> => all(self, valueAt)

/** A map that answers as `self` does, with each value passed through `wrap`. Writing to it leaves `self` alone. */
export const view = <Self extends object>(self: Self, wrap: (value: unknown) => unknown): Self =>
  isSet(self) ? self : (new View(self as object as Base, wrap) as object as Self)
