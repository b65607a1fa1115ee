/** Collections made of another one. They are rare, so they answer by rank and index, and cost the others nothing. */
import { Base } from "./Base.ts"
import { fits, type Layout } from "./layout.ts"
import { compareNatural, isBlank } from "./natural.ts"
import { itemAt, type Reader, type Test } from "./query.ts"
import { keyAt, valueAt } from "./row.ts"
import { absent, type Change, changed } from "./tree.ts"

abstract class Wrapper extends Base {
  declare readonly layout: Layout
  readonly inner: Base

  constructor(inner: Base) {
    super()
    this.layout = inner.layout
    this.inner = inner
  }

  nearest(key: unknown, direction: 1 | -1, inclusive: boolean): any {
    const skipsKey = (direction === 1) !== inclusive && this.find(key) !== absent
    return this.item(this.rank(key) + Number(skipsKey) - (direction === 1 ? 0 : 1))
  }

  outermost(direction: 1 | -1): any {
    return this.item(direction === 1 ? 0 : this.count() - 1)
  }

  scan(test: Test): any {
    for (const item of this) if (this.layout.isSet ? test(item, item) : test(item[1], item[0])) return item
    return undefined
  }

  private item(index: number): any {
    return index >= 0 && index < this.count() ? this.select(index, itemAt) : undefined
  }
}

/** Reads an entry that is in no leaf. */
const readEntry = (layout: Layout, read: Reader, key: unknown, value: unknown): unknown => {
  const leaf: Array<unknown> = []
  leaf[layout.stride] = value
  leaf[layout.keyStride] = key
  return read(layout, leaf, 0)
}

/** A map whose values come out wrapped. Those that were stored through a view come out as they went in. */
export class View extends Wrapper {
  private readonly wrap: (value: unknown) => unknown
  private readonly stored: Set<unknown>

  constructor(inner: Base, wrap: (value: unknown) => unknown, stored = new Set()) {
    super(inner)
    this.wrap = wrap
    this.stored = stored
  }

  admit(key: unknown, toWrite: boolean): Base {
    return new View(this.inner.admit(key, toWrite), this.wrap, this.stored)
  }

  count(): number {
    return this.inner.count()
  }

  find(key: unknown): unknown {
    return this.shown(this.inner.find(key))
  }

  put(key: unknown, value: unknown, change: Change | undefined): Base {
    const old = this.find(key)
    if (change !== undefined) value = changed(change, old)
    if (Object.is(value, old)) return this
    return new View(this.inner.put(key, value, undefined), this.wrap, this.stored.add(value))
  }

  rank(key: unknown): number {
    return this.inner.rank(key)
  }

  select(index: number, read: Reader): any {
    return this.inner.select(index, this.through(read))
  }

  walk(start: number, end: number, reverse: boolean, read: Reader): IterableIterator<any> {
    return this.inner.walk(start, end, reverse, this.through(read))
  }

  private shown(value: unknown): unknown {
    return value === absent || this.stored.has(value) ? value : this.wrap(value)
  }

  private through(read: Reader): Reader {
    return (layout, leaf, at) => readEntry(layout, read, keyAt(layout, leaf, at), this.shown(valueAt(layout, leaf, at)))
  }
}

type Entry = readonly [key: unknown, value: unknown]

/** The entries for `undefined` and `null`, in front of the rest. No row of numbers or strings could hold them. */
export class Blanks extends Wrapper {
  private readonly blanks: ReadonlyArray<Entry>

  constructor(inner: Base, blanks: ReadonlyArray<Entry>) {
    super(inner)
    this.blanks = blanks
  }

  admit(key: unknown, toWrite: boolean): Base {
    return isBlank(key) || fits(this.layout, key) ? this : new Blanks(this.inner.admit(key, toWrite), this.blanks)
  }

  count(): number {
    return this.blanks.length + this.inner.count()
  }

  find(key: unknown): unknown {
    if (!isBlank(key)) return this.inner.find(key)
    const entry = this.blanks.find(([own]) => own === key)
    return entry === undefined ? absent : entry[1]
  }

  put(key: unknown, value: unknown, change: Change | undefined): Base {
    if (!isBlank(key)) {
      const inner = this.inner.put(key, value, change)
      return inner === this.inner ? this : new Blanks(inner, this.blanks)
    }
    const old = this.find(key)
    if (change !== undefined) value = changed(change, old)
    if (Object.is(value, old)) return this
    const blanks = this.blanks.filter(([own]) => own !== key)
    if (value !== absent) blanks.splice(this.rank(key), 0, [key, value])
    return blanks.length === 0 ? this.inner : new Blanks(this.inner, blanks)
  }

  rank(key: unknown): number {
    if (isBlank(key)) return this.blanks.filter(([own]) => compareNatural(own, key) < 0).length
    return this.blanks.length + this.inner.rank(key)
  }

  select(index: number, read: Reader): any {
    const { blanks } = this
    return index < blanks.length
      ? readEntry(this.layout, read, ...blanks[index]!)
      : this.inner.select(index - blanks.length, read)
  }

  *walk(start: number, end: number, reverse: boolean, read: Reader): IterableIterator<any> {
    const { length } = this.blanks
    const front = this.blanks.slice(start, end).map((entry) => readEntry(this.layout, read, ...entry))
    if (!reverse) yield* front
    yield* this.inner.walk(Math.max(start - length, 0), Math.max(end - length, 0), reverse, read)
    if (reverse) yield* front.reverse()
  }
}
