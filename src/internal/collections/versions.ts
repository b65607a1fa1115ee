/**
 * The two forms of a collection's version.
 *
 *     Copying   a tree of its own, whose path each write copies: small collections, and keys that may fail to compare
 *     Logged    the newest version holds a Store and changes it in place; an older one holds a place in its Log
 *
 * An older version that is used again gets a tree of its own by undoing the writes since, once, and goes on from there.
 */
import { Base } from "./Base.ts"
import { type Layout, layoutFor, widened } from "./layout.ts"
import { type Log, unknown } from "./Log.ts"
import { isBlank } from "./natural.ts"
import * as Query from "./query.ts"
import { keyAt } from "./row.ts"
import { Store } from "./Store.ts"
import * as Tree from "./tree.ts"
import { Blanks } from "./wrappers.ts"

abstract class Version extends Base {
  /** The entries in order, until the next write to any version. */
  abstract tree(): Tree.Node
  /** The entries in order, for good. */
  abstract snapshot(): Tree.Node

  admit(key: unknown, toWrite: boolean): Base {
    const { layout } = this
    if (isBlank(key)) return new Blanks(this, [])
    const root = toWrite ? this.snapshot() : this.tree()
    const size = this.count()
    const wanted =
      size === 0 ? layoutFor(layout, key) : widened(layout, key, Query.select(layout, root, size - 1, keyAt))
    return wanted === layout ? this : new Copying(wanted, root)
  }

  rank(key: unknown): number {
    return Query.rank(this.layout, this.tree(), key)
  }

  select(index: number, read: Query.Reader): any {
    return Query.select(this.layout, this.tree(), index, read)
  }

  nearest(key: unknown, direction: 1 | -1, inclusive: boolean): any {
    return Query.nearest(this.layout, this.tree(), key, direction, inclusive)
  }

  outermost(direction: 1 | -1): any {
    return Query.outermost(this.layout, this.tree(), direction)
  }

  scan(test: Query.Test): any {
    return Query.scan(this.layout, this.snapshot(), test)
  }

  walk(start: number, end: number, reverse: boolean, read: Query.Reader): IterableIterator<any> {
    return new Query.Walk(this.layout, this.snapshot(), start, end, reverse, read)
  }
}

/** A version whose tree is `root`. */
export const versionOf = (layout: Layout, root: Tree.Node): Base =>
  Tree.isLeaf(root) || !layout.uniform ? new Copying(layout, root) : new Logged(layout, root.size, root, 0, undefined)

class Copying extends Version {
  declare readonly layout: Layout
  declare readonly root: Tree.Node

  constructor(layout: Layout, root: Tree.Node) {
    super()
    this.layout = layout
    this.root = root
  }

  tree(): Tree.Node {
    return this.root
  }

  snapshot(): Tree.Node {
    return this.root
  }

  count(): number {
    return Tree.sizeOf(this.layout, this.root)
  }

  find(key: unknown): unknown {
    return Query.lookup(this.layout, this.root, key, Tree.absent)
  }

  put(key: unknown, value: unknown, change: Tree.Change | undefined): Base {
    const root = Tree.edit(this.layout, this.root, key, value, change)
    return root === this.root ? this : versionOf(this.layout, root)
  }
}

/** Well below a full leaf, so that a collection does not go back and forth. */
const SMALL = Tree.maxWidth / 2

// What changes is in private fields, which `Object.freeze` leaves alone.
class Logged extends Version {
  declare readonly layout: Layout
  declare readonly size: number
  /** Its tree if `writes` is 0, or else the log whose first `writes` lead to it. */
  declare readonly origin: Tree.Node | Log
  declare readonly writes: number
  #store: Store | undefined
  #root: Tree.Node | undefined

  constructor(layout: Layout, size: number, origin: Tree.Node | Log, writes: number, store: Store | undefined) {
    super()
    this.layout = layout
    this.size = size
    this.origin = origin
    this.writes = writes
    this.#store = store
  }

  tree(): Tree.Node {
    return this.#store === undefined ? this.snapshot() : this.#store.tree()
  }

  snapshot(): Tree.Node {
    if (this.#store !== undefined) return (this.#root = this.#store.snapshot())
    return (this.#root ??= this.writes === 0 ? (this.origin as Tree.Node) : (this.origin as Log).treeAt(this.writes))
  }

  count(): number {
    return this.size
  }

  find(key: unknown): unknown {
    return this.#store === undefined ? this.#recall(key) : this.#store.find(key)
  }

  put(key: unknown, value: unknown, change: Tree.Change | undefined): Base {
    // `change` may itself write to this version, so it runs first.
    if (change !== undefined) value = Tree.changed(change, this.find(key))
    const store = this.#store ?? this.#fork()
    if (!store.put(key, value)) return this
    this.#store = undefined
    const { log, size } = store
    if (size <= SMALL) return new Copying(this.layout, store.snapshot())
    return new Logged(this.layout, size, log ?? store.root!, log === undefined ? 0 : log.length, store)
  }

  /** A handler often looks at the version that it has just written to, and that should not take a tree. */
  #recall(key: unknown): unknown {
    const value = this.writes === 0 || this.#root !== undefined ? unknown : (this.origin as Log).find(this.writes, key)
    return value === unknown ? this.#fork().find(key) : value
  }

  #fork(): Store {
    return (this.#store = new Store(this.layout, this.snapshot(), this.writes > 0))
  }
}
