/**
 * The way back to an older version: a few writes, each with the value that it replaced, and a link to what came after.
 * Links point only forward, so a log is garbage once no version at or before it is kept.
 */
import { sameKey } from "./hash.ts"
import { copyOf, editInPlace, type Recorder } from "./inPlace.ts"
import type { Layout } from "./layout.ts"
import type { Node } from "./tree.ts"

export const LOG_WRITES = 32

/** What the last log of a chain leads to: the entries after all its writes. */
export interface Outcome {
  /** As a tree that will never change. */
  snapshot(): Node
  /** The value for `key`, `absent`, or `unknown`. */
  find(key: unknown): unknown
}

/** The answer to a lookup that would take a tree. */
export const unknown: unique symbol = Symbol("unknown")

/** An outcome that later writes leave alone. It builds its tree when that is first asked for. */
export class Sealed implements Outcome {
  private root: Node | (() => Node)

  constructor(root: Node | (() => Node)) {
    this.root = root
  }

  snapshot(): Node {
    return typeof this.root === "function" ? (this.root = this.root()) : this.root
  }

  find(): unknown {
    return unknown
  }
}

export const unrecorded: Recorder = { record() {} }
const blankWrites = new Array<unknown>(LOG_WRITES * 2).fill(undefined)

// Its fields are private so that freezing a state deeply does not reach them.
export class Log implements Recorder {
  readonly #layout: Layout
  #writes = blankWrites.slice()
  #length = 0
  #next: Log | Outcome

  /** Without it, a deep comparison would take any two logs, and so any two versions, for the same. */
  static readonly #contents: PropertyDescriptor = {
    enumerable: true,
    get(this: Log): unknown {
      return [this.treeAt(this.#length), this.#writes.slice()]
    }
  }

  constructor(layout: Layout, next: Outcome) {
    this.#layout = layout
    this.#next = next
    Object.defineProperty(this, "contents", Log.#contents)
  }

  /** How many writes it holds. */
  get length(): number {
    return this.#length
  }

  record(key: unknown, old: unknown): void {
    const at = this.#length++ * 2
    this.#writes[at] = key
    this.#writes[at + 1] = old
  }

  leadTo(next: Log | Outcome): void {
    this.#next = next
  }

  /** A log of the same writes that leads elsewhere. */
  copy(next: Outcome): Log {
    const log = new Log(this.#layout, next)
    log.#writes = this.#writes
    log.#length = this.#length
    return log
  }

  /** What `key` held after `count` of the writes, or `unknown` if more than `most` have come since. */
  find(count: number, key: unknown, most = 8): unknown {
    for (; count < this.#length; count++) {
      if (most-- === 0) return unknown
      if (sameKey(key, this.#writes[count * 2])) return this.#writes[count * 2 + 1]
    }
    return this.#next instanceof Log ? this.#next.find(0, key, most) : this.#next.find(key)
  }

  /** The tree after `count` of the writes. Each log on the way keeps its outcome, so none is undone for another twice. */
  treeAt(count: number): Node {
    const chain: Array<Log> = [this]
    let next = this.#next
    for (; next instanceof Log; next = next.#next) chain.push(next)
    let root = next.snapshot()
    while (chain.length > 1) {
      root = chain.pop()!.#undo(root, 0)
      chain.at(-1)!.#next = new Sealed(root)
    }
    return this.#undo(root, count)
  }

  #undo(root: Node, count: number): Node {
    if (count === this.#length) return root
    root = copyOf(root)
    for (let at = this.#length * 2 - 2; at >= count * 2; at -= 2)
      root = editInPlace(this.#layout, root, this.#writes[at], this.#writes[at + 1], unrecorded)
    return root
  }
}
