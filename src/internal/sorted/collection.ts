import * as Equal from "effect/Equal"
import * as Hash from "effect/Hash"
import type { Order } from "effect/Order"
import { checkNatural, compareNatural } from "./natural.ts"

interface Node {
  readonly key: any
  readonly value: any
  readonly left: Node | undefined
  readonly right: Node | undefined
  readonly size: number
}
const count = (n: Node | undefined): number => (n === undefined ? 0 : n.size)
const node = (e: { key: any; value: any }, left: Node | undefined, right: Node | undefined): Node => ({
  key: e.key,
  value: e.value,
  left,
  right,
  size: count(left) + count(right) + 1
})
const balance = (e: Node, l: Node | undefined, r: Node | undefined): Node => {
  if (count(r) + 1 > 3 * (count(l) + 1)) {
    const { left, right } = r!
    return count(left) + 1 < 2 * (count(right) + 1)
      ? node(r!, node(e, l, left), right)
      : node(left!, node(e, l, left!.left), node(r!, left!.right, right))
  }
  if (count(l) + 1 > 3 * (count(r) + 1)) {
    const { left, right } = l!
    return count(right) + 1 < 2 * (count(left) + 1)
      ? node(l!, left, node(e, right, r))
      : node(right!, node(l!, left, right!.left), node(e, right!.right, r))
  }
  return node(e, l, r)
}
const nth = (n: Node, i: number): Node =>
  i < count(n.left) ? nth(n.left!, i) : i === count(n.left) ? n : nth(n.right!, i - count(n.left) - 1)

export class Collection {
  readonly root: Node | undefined
  readonly order: Order<any> | undefined
  readonly isSet: boolean
  constructor(root: Node | undefined, order: Order<any> | undefined, isSet: boolean) {
    this.root = root
    this.order = order
    this.isSet = isSet
  }
  [Symbol.iterator](): Iterator<any> {
    return range(this, {}, this.isSet ? keyOf : entryOf)
  }
  [Equal.symbol](that: unknown): boolean {
    return that instanceof Collection && JSON.stringify(this) === JSON.stringify(that)
  }
  [Hash.symbol](): number {
    return size(this)
  }
  toJSON(): unknown {
    return { _id: this.isSet ? "SortedSet" : "SortedMap", values: [...this] }
  }
}

export type Pick = (key: any, value: any) => any
export const keyOf: Pick = (key) => key
export const valueOf: Pick = (_, value) => value
export const entryOf: Pick = (key, value) => [key, value]

/** Whether a SortedMap or SortedSet was made with an `Order`, which cannot be saved with its entries. */
export const hasCustomOrder = (collection: unknown): boolean => (collection as Collection).order !== undefined
export const isMap = (value: unknown): boolean => value instanceof Collection && !value.isSet
export const isSet = (value: unknown): boolean => value instanceof Collection && value.isSet

export const load = (items: Iterable<any>, order: Order<any> | undefined, asSet: boolean): any => {
  let c = new Collection(undefined, order, asSet)
  for (const item of items) c = asSet ? set(c, item, true) : set(c, item[0], item[1])
  return c
}
export const size = (c: any): number => count(c.root)
const find = (c: Collection, key: unknown): Node | undefined => {
  if (c.order === undefined) checkNatural(key)
  let n = c.root
  while (n !== undefined) {
    const sign = (c.order ?? compareNatural)(key, n.key)
    if (sign === 0) break
    n = sign < 0 ? n.left : n.right
  }
  return n
}
export const get = (c: any, key: unknown): any => find(c, key)?.value
export const has = (c: any, key: unknown): boolean => find(c, key) !== undefined
export const set = (c: any, key: unknown, value: unknown): any => {
  const old = find(c, key)
  if (old !== undefined && Object.is(old.value, value)) return c
  const go = (n: Node | undefined): Node => {
    if (n === undefined) return node({ key: key === 0 ? 0 : key, value }, undefined, undefined)
    const sign = (c.order ?? compareNatural)(key, n.key)
    return sign === 0
      ? node({ key: n.key, value }, n.left, n.right)
      : sign < 0
        ? balance(n, go(n.left), n.right)
        : balance(n, n.left, go(n.right))
  }
  return new Collection(go(c.root), c.order, c.isSet)
}
export const remove = (c: any, target: unknown): any => {
  if (!has(c, target)) return c
  const go = (n: Node, key: unknown): Node | undefined => {
    const sign = (c.order ?? compareNatural)(key, n.key)
    if (sign !== 0) return sign < 0 ? balance(n, go(n.left!, key), n.right) : balance(n, n.left, go(n.right!, key))
    if (n.right === undefined) return n.left
    const next = nth(n.right, 0)
    return balance(next, n.left, go(n.right, next.key))
  }
  return new Collection(go(c.root, target), c.order, c.isSet)
}
export const rank = (c: any, key: unknown, inclusive: boolean): number => {
  if (c.order === undefined) checkNatural(key)
  let below = 0
  for (let n: Node | undefined = c.root; n !== undefined;) {
    const sign = (c.order ?? compareNatural)(key, n.key)
    if (sign > 0 || (sign === 0 && inclusive)) {
      below += count(n.left) + 1
      n = n.right
    } else n = n.left
  }
  return below
}
export const at = (c: any, index: number, pick: Pick): any => {
  if (!Number.isInteger(index) || index < 0 || index >= size(c)) return undefined
  const n = nth(c.root, index)
  return pick(n.key, n.value)
}
export const below = (c: any, key: unknown, inclusive: boolean, pick: Pick): any =>
  at(c, rank(c, key, inclusive) - 1, pick)
export const above = (c: any, key: unknown, inclusive: boolean, pick: Pick): any =>
  at(c, rank(c, key, !inclusive), pick)
export function* range(
  c: any,
  { from, to, reverse }: { from?: unknown; to?: unknown; reverse?: boolean | undefined },
  pick: Pick
): IterableIterator<any> {
  const start = from === undefined ? 0 : rank(c, from, false)
  const end = to === undefined ? size(c) : rank(c, to, false)
  for (let i = start; i < end; i++) yield at(c, reverse ? end - 1 - (i - start) : i, pick)
}
export const findFirst = (c: any, test: (value: any, key: any) => boolean, pick: Pick): any => {
  const go = (n: Node | undefined): Node | undefined => n && (go(n.left) ?? (test(n.value, n.key) ? n : go(n.right)))
  const n = go(c.root)
  return n && pick(n.key, n.value)
}
