/**
 * The two forms of a collection's version.
 *
 *     Copying   a tree of its own, whose path each write copies: small collections, and keys that may fail to compare
 *     Logged    starts out the same way. Once it is busy, its newest version holds a Store and changes that in place,
 *               and an older one holds a place in the store's Log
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

export abstract class Version extends Base {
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
  Tree.isLeaf(root) || !layout.uniform
    ? new Copying(layout, root)
    : new Logged(layout, root.size, root, 0, undefined, 0)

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

/** Lookups and writes in a row that earn a store. Where versions are often shared, a log would only add to the copying. */
const USES_FOR_STORE = 100

/**
 * Up to this size, a store touches more memory than a path's copy does. It pays only while it stays in the processor's
 * cache, so a write that comes after so many to other collections starts the count afresh.
 */
const MIDDLING = 1024
const CACHED_WRITES = 64
let clock = 0

// What changes is in private fields, which `Object.freeze` leaves alone. A `#method` would slow the constructor.
class Logged extends Version {
  declare readonly layout: Layout
  declare readonly size: number
  /** Its tree if `writes` is 0, or else the log whose first `writes` lead to it. */
  declare readonly origin: Tree.Node | Log
  declare readonly writes: number
  #store: Store | undefined
  #root: Tree.Node | undefined
  #uses: number
  readonly #madeAt = (clock = (clock + 1) & 0xfffffff)

  constructor(
    layout: Layout,
    size: number,
    origin: Tree.Node | Log,
    writes: number,
    store: Store | undefined,
    uses: number
  ) {
    super()
    this.layout = layout
    this.size = size
    this.origin = origin
    this.writes = writes
    this.#store = store
    this.#uses = uses
  }

  tree(): Tree.Node {
    return this.#store === undefined ? this.root() : this.#store.tree()
  }

  snapshot(): Tree.Node {
    if (this.#store !== undefined) this.#root = this.#store.snapshot()
    this.#store = undefined
    this.#uses = 0
    return this.root()
  }

  count(): number {
    return this.size
  }

  find(key: unknown): unknown {
    return this.#store === undefined ? this.findWithoutStore(key) : this.#store.find(key)
  }

  put(key: unknown, value: unknown, change: Tree.Change | undefined): Base {
    if (this.#store === undefined) return this.putByCopy(key, value, change)
    if (change !== undefined) value = Tree.changed(change, this.#store.find(key))
    // `change` may itself have written to this version, and so taken its store.
    const store: Store | undefined = this.#store
    if (store === undefined || store.isFinal) {
      this.snapshot()
      return this.putByCopy(key, value, undefined)
    }
    if (!store.put(key, value)) return this
    this.#store = undefined
    if (store.size <= SMALL) return new Copying(this.layout, store.snapshot())
    return new Logged(this.layout, store.size, store.log!, store.log!.length, store, 0)
  }

  /** The tree of a version that has no store. */
  private root(): Tree.Node {
    return this.writes === 0 ? (this.origin as Tree.Node) : (this.#root ??= (this.origin as Log).treeAt(this.writes))
  }

  private findWithoutStore(key: unknown): unknown {
    // A handler often looks at the version that it has just written to, and that should not take a tree.
    const value = this.writes === 0 || this.#root !== undefined ? unknown : (this.origin as Log).find(this.writes, key)
    if (value !== unknown) return value
    if (++this.#uses > USES_FOR_STORE) {
      this.#store = new Store(this.layout, this.root())
      this.#uses = 0
    }
    return Query.lookup(this.layout, this.root(), key, Tree.absent)
  }

  private putByCopy(key: unknown, value: unknown, change: Tree.Change | undefined): Base {
    const before = this.root()
    const root = Tree.edit(this.layout, before, key, value, change)
    if (root === before) return this
    if (Tree.isLeaf(root)) return new Copying(this.layout, root)
    const isCold = root.size <= MIDDLING && ((clock - this.#madeAt) & 0xfffffff) > CACHED_WRITES
    const uses = isCold ? 0 : this.#uses + 1
    const store = uses > USES_FOR_STORE ? new Store(this.layout, root) : undefined
    return new Logged(this.layout, root.size, root, 0, store, store === undefined ? uses : 0)
  }
}
