import type { Layout } from "./layout.ts"
import * as Row from "./row.ts"
import { agreedIn, childFor, isLeaf, type Node, sizeOf, sizeOfFirst } from "./tree.ts"

/** Makes a result out of entry `i` of a leaf. */
export type Reader = (layout: Layout, leaf: Row.Row, i: number) => any

export const readKey: Reader = (layout, leaf, i) => Row.keyAt(layout, leaf, layout.stride, i)
export const readValue: Reader = (layout, leaf, i) => Row.valueAt(leaf, layout.stride, i)

/** What a collection yields: a set's member, or a map's entry. */
export const readItem: Reader = (layout, leaf, i) =>
  layout.isSet ? readKey(layout, leaf, i) : [readKey(layout, leaf, i), readValue(layout, leaf, i)]

/** The value for `key`, or `fallback`. A set gives the member. */
export function lookup(layout: Layout, root: Node, key: unknown, fallback: unknown): any {
  let node = root
  let agreed = 0
  while (!isLeaf(node)) {
    const i = childFor(layout, node, key, agreed)
    agreed = agreedIn(layout, node, i, agreed)
    node = node.children[i]!
  }
  const place = Row.search(layout, node, layout.stride, key, Row.unchecked)
  return Row.isFound(place) ? readValue(layout, node, Row.countBelow(place)) : fallback
}

/** How many keys are below `key`. */
export function rank(layout: Layout, root: Node, key: unknown): number {
  let node = root
  let agreed = 0
  let below = 0
  while (!isLeaf(node)) {
    const i = childFor(layout, node, key, agreed)
    agreed = agreedIn(layout, node, i, agreed)
    below += sizeOfFirst(layout, node.children, i)
    node = node.children[i]!
  }
  return below + Row.countBelow(Row.search(layout, node, layout.stride, key, agreed))
}

/** Reads the entry at `index`, which must exist. */
export function select(layout: Layout, root: Node, index: number, read: Reader): any {
  let node = root
  while (!isLeaf(node)) {
    const { children, size } = node
    // Counts from the nearer end, which also makes the last entry as cheap as the first.
    if (index < size >> 1) {
      for (let i = 0; index >= 0; i++) index -= sizeOf(layout, (node = children[i]!))
      index += sizeOf(layout, node)
    } else {
      index -= size
      for (let i = children.length - 1; index < 0; i--) index += sizeOf(layout, (node = children[i]!))
    }
  }
  return read(layout, node, index)
}

/** The item nearest to `key` in a direction, 1 for up or -1 for down. */
export function nearest(layout: Layout, root: Node, key: unknown, direction: 1 | -1, inclusive: boolean): any {
  let node = root
  let agreed = 0
  let beyond: Node | undefined
  while (!isLeaf(node)) {
    const i = childFor(layout, node, key, agreed)
    agreed = agreedIn(layout, node, i, agreed)
    if (i + direction >= 0 && i + direction < node.children.length) beyond = node.children[i + direction]
    node = node.children[i]!
  }
  const place = Row.search(layout, node, layout.stride, key, agreed)
  const from = inclusive ? place : place + direction
  const i = direction === 1 ? from >> 1 : (from - 1) >> 1
  if (i >= 0 && i < sizeOf(layout, node)) return readItem(layout, node, i)
  if (beyond === undefined) return undefined
  return select(layout, beyond, direction === 1 ? 0 : sizeOf(layout, beyond) - 1, readItem)
}

const readPosition: Reader = (_, leaf, i) => ({ leaf, i })

/** Reads the entries at the indices from `start` up to, but not including, `end`. */
export function* walk(
  layout: Layout,
  root: Node,
  start: number,
  end: number,
  reverse: boolean,
  read: Reader
): IterableIterator<any> {
  const step = reverse ? -1 : 1
  while (start < end) {
    const { leaf, i }: { leaf: Row.Row; i: number } = select(layout, root, reverse ? end - 1 : start, readPosition)
    const run = Math.min(end - start, reverse ? i + 1 : sizeOf(layout, leaf) - i)
    for (let n = 0; n < run; n++) yield read(layout, leaf, i + n * step)
    if (reverse) end -= run
    else start += run
  }
}

export type Test = (value: any, key: any) => boolean

/** The first item that passes `test`. In a set, value and key are both the member. */
export function scan(layout: Layout, node: Node, test: Test): any {
  if (!isLeaf(node)) return scanChildren(layout, node.children, test)
  for (let i = 0, count = sizeOf(layout, node); i < count; i++) {
    if (test(readValue(layout, node, i), readKey(layout, node, i))) return readItem(layout, node, i)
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
