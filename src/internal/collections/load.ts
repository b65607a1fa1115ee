import { fits, type Layout, stored, widened } from "./layout.ts"
import * as Row from "./row.ts"
import { select } from "./query.ts"
import { branchOf, maxWidth, type Node } from "./tree.ts"

/** Leaves room in every node, or each first insert into a loaded version would split its whole path. */
const fill = (maxWidth * 3) / 4

/** Shares `nodes` evenly among as few parents as `fill` allows. */
function parentsOf(layout: Layout, nodes: ReadonlyArray<Node>): Array<Node> {
  const count = Math.ceil(nodes.length / fill)
  const boundary = (i: number): number => Math.floor((i * nodes.length) / count)
  return Array.from({ length: count }, (_, i) => {
    const children = nodes.slice(boundary(i), boundary(i + 1))
    const separators = Row.emptyRow.slice()
    for (const child of children.slice(1))
      Row.append(layout, separators, layout.keyStride, select(layout, child, 0, Row.keyAt))
    const branch = branchOf(layout, Row.seal(layout, separators, layout.keyStride), children)
    branch.owned = (1 << children.length) - 1
    return branch
  })
}

/** Builds a tree in linear time from entries that arrive in ascending order. */
export class Loader {
  layout: Layout
  private readonly leaves: Array<Node> = []
  private draft = Row.emptyRow.slice()

  constructor(layout: Layout) {
    this.layout = layout
  }

  /** Takes an entry, unless its key is below the last one. An equal key replaces the value. */
  offer(key: unknown, value: unknown): boolean {
    const last = this.draft.length - 1 - this.layout.stride
    if (last >= 0 && !fits(this.layout, key))
      this.layout = widened(this.layout, key, Row.keyAt(this.layout, this.draft, last))
    const { layout } = this
    const sign = last < 0 ? 1 : layout.compare(key, Row.keyAt(layout, this.draft, last))
    if (sign === 0) {
      if (!layout.isSet) this.draft = Row.replaceAt(this.draft, layout.stride, last, value)
      return true
    }
    if (!(sign > 0)) return false
    this.append(stored(layout, key), value)
    return true
  }

  /** Takes an entry whose key is above the last one, and in its stored form. */
  append(key: unknown, value: unknown): void {
    const { layout } = this
    if (this.draft.length > fill * layout.stride) this.closeLeaf()
    Row.append(layout, this.draft, layout.stride, key, value)
  }

  finish(): Node {
    this.closeLeaf()
    let level = this.leaves
    while (level.length > 1) level = parentsOf(this.layout, level)
    return level[0]!
  }

  private closeLeaf(): void {
    this.leaves.push(Row.seal(this.layout, this.draft, this.layout.stride))
    this.draft = Row.emptyRow.slice()
  }
}
