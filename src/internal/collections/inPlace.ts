/**
 * Changes a tree whose root nothing else shares. A shared node on the way down is replaced by a copy, which its parent
 * then marks as owned, so a run of writes copies each node once. To share the tree again, stop writing to its root.
 */
import { type Layout, stored } from "./layout.ts"
import * as Row from "./row.ts"
import { childFor, headOf, search } from "./search.ts"
import * as Tree from "./tree.ts"

/** Hears of each write that changes something: the key as it is stored, and the value before, which may be `absent`. */
export interface Recorder {
  record(key: unknown, old: unknown): void
}

export const copyOf = (node: Tree.Node): Tree.Node =>
  Tree.isLeaf(node) ? node.slice() : new Tree.Branch(node.separators, node.children.slice(), node.size)

/** Returns by how many entries the leaf grew. */
function writeLeaf(layout: Layout, leaf: Row.Row, at: number, key: unknown, value: unknown, log: Recorder): number {
  if (at < 0) {
    if (value === Tree.absent) return 0
    key = stored(layout, key)
    Row.insertInPlace(layout, leaf, ~at, key, value)
    log.record(key, Tree.absent)
    return 1
  }
  const old: unknown = Row.valueAt(layout, leaf, at)
  if (value === Tree.absent) {
    log.record(Row.keyAt(layout, leaf, at), old)
    Row.removeInPlace(leaf, layout.stride, at)
    return -1
  }
  if (!layout.isSet && !Object.is(old, value)) {
    log.record(Row.keyAt(layout, leaf, at), old)
    leaf[at + layout.stride] = value
  }
  return 0
}

/** Makes `branch` into `next`, in which new nodes stand for `count` children from index `i`. */
function become(branch: Tree.Branch, next: Tree.Branch, i: number, count: number): void {
  const added = count + next.children.length - branch.children.length
  const above = (branch.owned >>> i) >>> count
  branch.owned = (branch.owned & ~(-1 << i)) | (((above << added) | ~(-1 << added)) << i)
  branch.separators = next.separators
  branch.children = next.children
}

function write(
  layout: Layout,
  branch: Tree.Branch,
  key: unknown,
  value: unknown,
  log: Recorder,
  head: number,
  agreed: number
): number {
  const i = childFor(layout, branch.separators, key, head, agreed)
  const within = Tree.agreedIn(layout, branch, i, agreed)
  let child = branch.children[i]!
  if ((branch.owned & (1 << i)) === 0) {
    branch.children[i] = child = copyOf(child)
    branch.owned |= 1 << i
  }
  const growth = Tree.isLeaf(child)
    ? writeLeaf(layout, child, search(layout, child, layout.stride, key, head, within), key, value, log)
    : write(layout, child, key, value, log, head, within)
  branch.size += growth
  if (growth > 0 && Tree.isWider(layout, child, Tree.maxWidth))
    become(branch, Tree.withChild(layout, branch.separators, branch.children, branch.size, i, child), i, 1)
  else if (growth < 0 && !Tree.isWider(layout, child, Tree.minWidth - 1))
    become(branch, Tree.withJoinedChild(layout, branch, branch.size, i, child), Math.max(i - 1, 0), 2)
  return growth
}

/** Gives `key` the `value`, which may be `absent`. The root that it returns is unshared too. */
export function editInPlace(layout: Layout, root: Tree.Node, key: unknown, value: unknown, log: Recorder): Tree.Node {
  const head = headOf(layout, key)
  if (Tree.isLeaf(root)) writeLeaf(layout, root, search(layout, root, layout.stride, key, head, 0), key, value, log)
  else write(layout, root, key, value, log, head, 0)
  return Tree.asRoot(layout, root)
}
