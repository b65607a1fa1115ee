/** The entries in which two versions differ. Versions that are near share most nodes, and those are never entered. */
import type { Base } from "./Base.ts"
import type { Layout } from "./layout.ts"
import { keyAt, valueAt } from "./row.ts"
import { absent, isLeaf, type Node, sizeOf } from "./tree.ts"
import { Version } from "./versions.ts"
import { Blanks } from "./wrappers.ts"

/** Either value may be `absent`. A set's members have `true`. */
export type Differing = readonly [key: unknown, before: unknown, after: unknown]

/** What is left of a tree, with what comes first on top. */
class Rest {
  private readonly items: Array<{ readonly node?: Node; readonly key?: unknown; readonly value?: unknown }>
  private readonly layout: Layout

  constructor(self: Base) {
    const { layout } = self
    const sorted = self instanceof Blanks ? self.inner : self
    const loose =
      sorted instanceof Version
        ? self.walk(0, self.count() - sorted.count(), false, entry)
        : self.walk(0, self.count(), false, entry)
    this.layout = layout
    this.items = [...(sorted instanceof Version ? [{ node: sorted.snapshot() }] : []), ...[...loose].reverse()]
  }

  get top(): Rest["items"][number] | undefined {
    return this.items.at(-1)
  }

  /** Of the node on top; -1 if there is none. */
  get size(): number {
    return this.top?.node ? sizeOf(this.layout, this.top.node) : -1
  }

  pop(): Rest["items"][number] {
    return this.items.pop()!
  }

  open(): void {
    const { items, layout } = this
    const node = this.pop().node!
    if (!isLeaf(node)) for (const child of node.children.toReversed()) items.push({ node: child })
    else
      for (let at = node.length - 1 - layout.stride; at >= 0; at -= layout.stride) items.push(entry(layout, node, at))
  }
}

const entry = (layout: Layout, leaf: Array<unknown>, at: number): { key: unknown; value: unknown } => ({
  key: keyAt(layout, leaf, at),
  value: layout.isSet || valueAt(layout, leaf, at)
})

/** In order of key. It throws if the keys of one cannot be compared with the other's. */
export function* difference(before: Base, after: Base): Generator<Differing, void> {
  const [old, now] = [new Rest(before), new Rest(after)]
  while (old.top || now.top) {
    if (old.top?.node && old.top.node === now.top?.node) [old, now].forEach((rest) => rest.pop())
    else if (old.size >= 0 || now.size >= 0) (old.size >= now.size ? old : now).open()
    else {
      const sign = !old.top ? 1 : !now.top ? -1 : after.layout.compare(old.top.key, now.top.key)
      const [a, b] = [sign <= 0 ? old.pop() : undefined, sign >= 0 ? now.pop() : undefined]
      if (!a || !b || !Object.is(a.value, b.value)) yield [(b ?? a)!.key, a ? a.value : absent, b ? b.value : absent]
    }
  }
}
