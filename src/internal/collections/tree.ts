/**
 * A B+tree that copies the path to each change.
 *
 *     leaf     a row of entries (see row.ts)
 *     branch   n children, a row of n - 1 separators, and the number of entries below
 *
 * - Child i holds the keys from separator i - 1 up to, but not including, separator i. A separator may outlive the
 *   entry that it came from.
 * - All leaves are equally deep. Only a root leaf is empty, and a branch has at least two children.
 * - No node is wider than `maxWidth`. One that a change leaves narrower than `minWidth` joins a neighbour.
 * - A node that two trees may share is never written to. inPlace.ts writes to the others.
 *
 * A change copies one leaf and each ancestor's children; separators are shared until a node splits or joins.
 */
import { type Layout, stored } from "./layout.ts"
import * as Row from "./row.ts"
import { childFor, headOf, search } from "./search.ts"

export const maxWidth = 32
export const minWidth = 4

export type Node = Row.Row | Branch

// A class, because V8 may pretenure an object literal, and dead copies in the old generation keep young rows alive.
export class Branch {
  declare separators: Row.Row
  declare children: Array<Node>
  declare size: number
  /** A bit for each child that no other tree shares. It means nothing once the branch itself is shared. */
  declare owned: number

  constructor(separators: Row.Row, children: Array<Node>, size: number) {
    this.separators = separators
    this.children = children
    this.size = size
    this.owned = 0
  }
}

export const isLeaf = (node: Node): node is Row.Row => Array.isArray(node)

export const sizeOf = (layout: Layout, node: Node): number =>
  isLeaf(node) ? Row.countOf(node, layout.stride) : node.size

export const isWider = (layout: Layout, node: Node, width: number): boolean =>
  isLeaf(node) ? node.length - 1 > width * layout.stride : node.children.length > width

/** The number of entries under the first `count` of `children`. */
export function sizeOfFirst(layout: Layout, children: ReadonlyArray<Node>, count: number): number {
  let size = 0
  for (let i = 0; i < count; i++) size += sizeOf(layout, children[i]!)
  return size
}

export const branchOf = (layout: Layout, separators: Row.Row, children: Array<Node>): Branch =>
  new Branch(separators, children, sizeOfFirst(layout, children, children.length))

/** The `agreed` to search child `i` with: all strings between two separators share what the separators share. */
export const agreedIn = (layout: Layout, branch: Branch, i: number, agreed: number): number =>
  layout.text && i > 0 && i < branch.children.length - 1 ? Math.max(agreed, branch.separators[0]) : agreed

/** Cuts a node in two, and gives the separator that goes between the halves. */
function split(layout: Layout, node: Node): { left: Node; separator: unknown; right: Node } {
  const { stride, keyStride } = layout
  const half = (isLeaf(node) ? Row.countOf(node, stride) : node.children.length) >> 1
  if (isLeaf(node)) {
    return {
      left: Row.take(layout, node, stride, half),
      separator: Row.keyAt(layout, node, half * stride),
      right: Row.drop(layout, node, stride, half)
    }
  }
  const { separators, children } = node
  return {
    left: branchOf(layout, Row.take(layout, separators, keyStride, half - 1), children.slice(0, half)),
    separator: Row.keyAt(layout, separators, (half - 1) * keyStride),
    right: branchOf(layout, Row.drop(layout, separators, keyStride, half), children.slice(half))
  }
}

function join(layout: Layout, left: Node, separator: unknown, right: Node): Node {
  if (isLeaf(left)) return Row.concat(layout, left, right as Row.Row, layout.stride)
  const { separators, children, size } = right as Branch
  const rest = Row.insertAt(layout, separators, layout.keyStride, 0, separator)
  return new Branch(
    Row.concat(layout, left.separators, rest, layout.keyStride),
    left.children.concat(children),
    left.size + size
  )
}

/** A branch of `size` entries with `child` at index `i`, in two halves if it is too wide. */
export function withChild(
  layout: Layout,
  separators: Row.Row,
  children: ReadonlyArray<Node>,
  size: number,
  i: number,
  child: Node
): Branch {
  if (!isWider(layout, child, maxWidth)) {
    const next = children.slice()
    next[i] = child
    return new Branch(separators, next, size)
  }
  const { left, separator, right } = split(layout, child)
  const wider = Row.insertAt(layout, separators, layout.keyStride, i * layout.keyStride, separator)
  return new Branch(wider, children.toSpliced(i, 1, left, right), size)
}

/** A branch of `size` entries in which `child` has replaced child `i` and joined a neighbour. */
export function withJoinedChild(layout: Layout, branch: Branch, size: number, i: number, child: Node): Branch {
  const { separators, children } = branch
  const gap = Math.max(i - 1, 0)
  const separator = Row.keyAt(layout, separators, gap * layout.keyStride)
  const joined = i === 0 ? join(layout, child, separator, children[1]!) : join(layout, children[gap]!, separator, child)
  const narrower = Row.removeAt(separators, layout.keyStride, gap * layout.keyStride)
  return withChild(layout, narrower, children.toSpliced(gap, 1), size, gap, joined)
}

/** Stands for the value of a key that is not there, since `undefined` is a value like any other. */
export const absent: unique symbol = Symbol("absent")

export type Change = (old: any) => unknown

/** Calls a caller's function, for which `undefined` stands for `absent` on both sides. */
export function changed(change: Change, old: unknown): unknown {
  const value = change(old === absent ? undefined : old)
  return value === undefined ? absent : value
}

function editLeaf(
  layout: Layout,
  leaf: Row.Row,
  key: unknown,
  value: unknown,
  change: Change | undefined,
  head: number,
  agreed: number
): Row.Row {
  const { stride } = layout
  const at = search(layout, leaf, stride, key, head, agreed)
  if (change !== undefined) value = changed(change, at < 0 ? absent : Row.valueAt(layout, leaf, at))
  if (value === absent) return at < 0 ? leaf : Row.removeAt(leaf, stride, at)
  if (at < 0) return Row.insertAt(layout, leaf, stride, ~at, stored(layout, key), value)
  return layout.isSet || Object.is(Row.valueAt(layout, leaf, at), value) ? leaf : Row.replaceAt(leaf, stride, at, value)
}

function editBranch(
  layout: Layout,
  branch: Branch,
  key: unknown,
  value: unknown,
  change: Change | undefined,
  head: number,
  agreed: number
): Branch {
  const i = childFor(layout, branch.separators, key, head, agreed)
  const old = branch.children[i]!
  const within = agreedIn(layout, branch, i, agreed)
  const child = isLeaf(old)
    ? editLeaf(layout, old, key, value, change, head, within)
    : editBranch(layout, old, key, value, change, head, within)
  if (child === old) return branch
  const growth = isLeaf(old) ? Math.sign((child as Row.Row).length - old.length) : (child as Branch).size - old.size
  return isWider(layout, child, minWidth - 1)
    ? withChild(layout, branch.separators, branch.children, branch.size + growth, i, child)
    : withJoinedChild(layout, branch, branch.size + growth, i, child)
}

/**
 * Gives `key` the result of `change`, if there is one, or else `value`, which may be `absent`. Returns `root` itself
 * if that changes nothing.
 */
export function edit(layout: Layout, root: Node, key: unknown, value: unknown, change: Change | undefined): Node {
  const head = headOf(layout, key)
  const next = isLeaf(root)
    ? editLeaf(layout, root, key, value, change, head, 0)
    : editBranch(layout, root, key, value, change, head, 0)
  return asRoot(layout, next)
}

/** Adds a level above a node that a change left too wide, or takes away one with a single child. */
export function asRoot(layout: Layout, node: Node): Node {
  if (isWider(layout, node, maxWidth)) return withChild(layout, Row.emptyRow, [node], sizeOf(layout, node), 0, node)
  return !isLeaf(node) && node.children.length === 1 ? node.children[0]! : node
}
