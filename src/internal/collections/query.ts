import type { Layout } from "./layout.ts"
import * as Row from "./row.ts"
import { childFor, headOf, search } from "./search.ts"
import { agreedIn, isLeaf, type Node, sizeOf, sizeOfFirst } from "./tree.ts"

/** Makes a result out of the entry at an offset in a leaf. */
export type Reader = (layout: Layout, leaf: Row.Row, at: number) => any

/** What a collection yields: a set's member, or a map's entry. */
export const itemAt: Reader = (layout, leaf, at) =>
  layout.isSet ? Row.keyAt(layout, leaf, at) : [Row.keyAt(layout, leaf, at), Row.valueAt(layout, leaf, at)]

/** The value for `key`, or `fallback`. A set gives the member. */
export function lookup(layout: Layout, root: Node, key: unknown, fallback: unknown): any {
  let node = root
  const head = headOf(layout, key)
  let agreed = 0
  while (!isLeaf(node)) {
    const i = childFor(layout, node.separators, key, head, agreed)
    agreed = agreedIn(layout, node, i, agreed)
    node = node.children[i]!
  }
  const at = search(layout, node, layout.stride, key, head, agreed)
  return at < 0 ? fallback : Row.valueAt(layout, node, at)
}

/** How many keys are below `key`. */
export function rank(layout: Layout, root: Node, key: unknown): number {
  let node = root
  const head = headOf(layout, key)
  let agreed = 0
  let below = 0
  while (!isLeaf(node)) {
    const i = childFor(layout, node.separators, key, head, agreed)
    agreed = agreedIn(layout, node, i, agreed)
    below += sizeOfFirst(layout, node.children, i)
    node = node.children[i]!
  }
  const place = search(layout, node, layout.stride, key, head, agreed)
  return below + (((place < 0 ? ~place : place) / layout.stride) | 0)
}

/** Reads the entry at `index`, which must exist. */
export function select(layout: Layout, root: Node, index: number, read: Reader): any {
  let node = root
  while (!isLeaf(node)) {
    const { children, size } = node
    // Counts from the nearer end, since each child's size may be a cache miss.
    if (index < size >> 1) {
      for (let i = 0; index >= 0; i++) index -= sizeOf(layout, (node = children[i]!))
      index += sizeOf(layout, node)
    } else {
      index -= size
      for (let i = children.length - 1; index < 0; i--) index += sizeOf(layout, (node = children[i]!))
    }
  }
  return read(layout, node, index * layout.stride)
}

/** The first item that one meets when entering a node in a direction, 1 for up or -1 for down. */
export function outermost(layout: Layout, root: Node, direction: 1 | -1): any {
  let node = root
  while (!isLeaf(node)) node = node.children[direction === 1 ? 0 : node.children.length - 1]!
  return node.length === 1 ? undefined : itemAt(layout, node, direction === 1 ? 0 : node.length - 1 - layout.stride)
}

/** The item nearest to `key` in a direction, 1 for up or -1 for down. */
export function nearest(layout: Layout, root: Node, key: unknown, direction: 1 | -1, inclusive: boolean): any {
  let node = root
  const head = headOf(layout, key)
  let agreed = 0
  let beyond: Node | undefined
  while (!isLeaf(node)) {
    const i = childFor(layout, node.separators, key, head, agreed)
    agreed = agreedIn(layout, node, i, agreed)
    if (i + direction >= 0 && i + direction < node.children.length) beyond = node.children[i + direction]
    node = node.children[i]!
  }
  const { stride } = layout
  const place = search(layout, node, stride, key, head, agreed)
  let at = place
  if (place < 0) at = direction === 1 ? ~place : ~place - stride
  else if (!inclusive) at += direction * stride
  if (at >= 0 && at < node.length - 1) return itemAt(layout, node, at)
  return beyond === undefined ? undefined : outermost(layout, beyond, direction)
}

const positionAt: Reader = (_, leaf, at) => ({ leaf, at })

/** Reads the entries at the indices from `start` up to, but not including, `end`. Cheaper than a generator. */
export class Walk implements IterableIterator<any> {
  private readonly layout: Layout
  private readonly root: Node
  private readonly read: Reader
  private readonly step: number
  private readonly stop: number
  private index: number
  private leaf = Row.emptyRow
  private at = 0

  constructor(layout: Layout, root: Node, start: number, end: number, reverse: boolean, read: Reader) {
    this.layout = layout
    this.root = root
    this.read = read
    this.step = reverse ? -1 : 1
    this.index = reverse ? end - 1 : start
    this.stop = this.index + this.step * Math.max(end - start, 0)
  }

  next(): IteratorResult<any> {
    const done = this.index === this.stop
    // One result object for both outcomes lets V8 do without it in a loop.
    return { done, value: done ? undefined : this.advance() } as IteratorResult<any>
  }

  [Symbol.iterator](): this {
    return this
  }

  private advance(): unknown {
    if (this.at < 0 || this.at >= this.leaf.length - 1) {
      ;({ leaf: this.leaf, at: this.at } = select(this.layout, this.root, this.index, positionAt))
    }
    const item = this.read(this.layout, this.leaf, this.at)
    this.index += this.step
    this.at += this.step * this.layout.stride
    return item
  }
}

// Gives a Walk `map`, `take` and the other iterator helpers, where the runtime has them.
Object.setPrototypeOf(Walk.prototype, Object.getPrototypeOf(Object.getPrototypeOf([].values())))

export type Test = (value: any, key: any) => boolean

/** The first item that passes `test`. In a set, value and key are both the member. */
export function scan(layout: Layout, node: Node, test: Test): any {
  if (!isLeaf(node)) return scanChildren(layout, node.children, test)
  for (let at = 0; at < node.length - 1; at += layout.stride) {
    if (test(Row.valueAt(layout, node, at), Row.keyAt(layout, node, at))) return itemAt(layout, node, at)
  }
  return undefined
}

// Apart from `scan`, so that V8 can inline the scan of a small collection, and `test` with it, into the caller.
function scanChildren(layout: Layout, children: ReadonlyArray<Node>, test: Test): any {
  for (const child of children) {
    const item = scan(layout, child, test)
    if (item !== undefined) return item
  }
  return undefined
}
