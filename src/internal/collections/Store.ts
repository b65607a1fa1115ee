/**
 * The entries of a large collection's newest version, changed in place, and the log that leads back from them.
 *
 * They are in a tree, or in a hash table once nothing has asked for their order in a number of operations proportional
 * to the size. Those operations pay for filling the table, and for sorting it when order is wanted again. Both are kept
 * until the next write.
 */
import { copyOf, editInPlace } from "./inPlace.ts"
import type { Layout } from "./layout.ts"
import { Log, LOG_WRITES, type Outcome, Sealed } from "./Log.ts"
import { lookup, scan } from "./query.ts"
import { treeOf } from "./sort.ts"
import { Table } from "./Table.ts"
import { absent, type Node, sizeOf } from "./tree.ts"

const sealedTable = (layout: Layout, table: Table): Sealed =>
  new Sealed(treeOf.bind(undefined, layout, table.share(), table.size))

export class Store implements Outcome {
  size: number
  /** Holds the latest write. */
  log: Log | undefined = undefined
  /** Whether a snapshot has been taken, after which it takes no more writes. */
  isFinal = false
  private readonly layout: Layout
  private root: Node | undefined
  private ownsRoot = false
  private table: Table | undefined = undefined
  /** Lookups and writes to go before a table takes over. */
  private wait: number
  private earlierLog: Log | undefined = undefined
  /** Writes to go before the chain of logs is cut. */
  private uncut = 0

  constructor(layout: Layout, root: Node) {
    this.layout = layout
    this.root = root
    this.wait = this.size = sizeOf(layout, root)
  }

  find(key: unknown): unknown {
    if (this.wait > 0 && --this.wait === 0) this.fillTable()
    return this.table === undefined ? lookup(this.layout, this.root!, key, absent) : this.table.get(key)
  }

  /** Gives `key` the `value`, which may be `absent`. Returns whether that changed anything. */
  put(key: unknown, value: unknown): boolean {
    if (this.wait > 0 && --this.wait === 0) this.fillTable()
    const log = this.log === undefined || this.log.length === LOG_WRITES ? this.nextLog() : this.log
    const before = log.length
    if (this.wait === 0) {
      this.root = undefined
      this.table!.put(key, value, log)
      this.size = this.table!.size
    } else {
      this.table = undefined
      this.root = editInPlace(this.layout, this.ownsRoot ? this.root! : copyOf(this.root!), key, value, log)
      this.ownsRoot = true
      this.size = sizeOf(this.layout, this.root)
    }
    return log.length > before
  }

  /** The entries in order, until the next write. */
  tree(): Node {
    this.wait = this.size * 4
    if (this.root !== undefined) return this.root
    this.ownsRoot = true
    return (this.root = treeOf(this.layout, this.table!.share(), this.size))
  }

  snapshot(): Node {
    const root = this.tree()
    this.log?.leadTo(new Sealed(root))
    this.isFinal = true
    return root
  }

  private fillTable(): void {
    if (this.table !== undefined) return
    const table = (this.table = new Table(this.size))
    scan(this.layout, this.root!, (value, key) => (table.add(key, this.layout.isSet || value), false))
  }

  /**
   * Cuts the chain before any version is followed by many more writes than it has entries. The cut spares the latest
   * log, whose versions are the likeliest to be read.
   */
  private nextLog(): Log {
    const { earlierLog, layout, log, size } = this
    this.table = this.table?.compacted()
    this.uncut = earlierLog === undefined ? size : Math.min(this.uncut - LOG_WRITES, size)
    if (this.uncut <= 0) {
      earlierLog!.leadTo(log!.copy(this.root === undefined ? sealedTable(layout, this.table!) : new Sealed(this.root)))
      this.ownsRoot = false
      this.uncut = size
    }
    const next = new Log(layout, this)
    log?.leadTo(next)
    this.earlierLog = log
    return (this.log = next)
  }
}
