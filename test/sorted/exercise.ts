import { deepStrictEqual, strictEqual } from "node:assert"
import { type Entry, type KeyKind, lowerBound, seeded, type Subject } from "./model.ts"

/**
 * Grows a collection to three levels and shrinks it to nothing, beside a sorted array. Versions are kept along the
 * way; each is then changed again, and checked again.
 */
export function exercise<C>(subject: Subject<C>, kind: KeyKind, seed: number): void {
  const { queries } = subject
  const { compare } = kind
  const random = seeded(seed)
  const order = kind.custom ? compare : undefined
  const versions: Array<readonly [C, ReadonlyArray<Entry>]> = []
  let self = subject.load([], order)
  let model: Array<Entry> = []

  const locate = (key: unknown) => {
    const i = lowerBound(model, key, compare)
    return { i, found: i < model.length && compare(model[i]![0], key) === 0 }
  }
  const itemAt = (i: number) => model[i] && subject.item(model[i])
  const present = () => model[random(model.length)]![0]
  const someKey = () => (model.length > 0 && random(2) === 0 ? present() : kind.make(random))

  const checkAround = (key: unknown) => {
    const { i, found } = locate(key)
    const after = found ? i + 1 : i
    strictEqual(queries.size(self), model.length)
    strictEqual(queries.has(self, key), found)
    strictEqual(queries.rank(self, key), i)
    deepStrictEqual(
      [
        queries.at(self, i),
        ...(["ceiling", "higher", "floor", "lower"] as const).map((name) => queries[name](self, key))
      ],
      [i, i, after, after - 1, i - 1].map(itemAt)
    )
  }
  const checkAll = () => {
    const items = model.map(subject.item)
    deepStrictEqual([...queries.range(self, {})], items)
    deepStrictEqual([queries.first(self), queries.last(self)], [items[0], items.at(-1)])
    const [from, to] = [someKey(), someKey()]
    const between = items.slice(locate(from).i, locate(to).i)
    deepStrictEqual([...queries.range(self, { from, to })], between)
    deepStrictEqual([...queries.range(self, { from, to, reverse: true })], between.reverse())
    for (let n = 0; n < 20; n++) checkAround(someKey())
  }

  const set = (key: unknown) => {
    const { i, found } = locate(key)
    const entry: Entry = [key, random(3)]
    self = subject.set(self, ...entry)
    model.splice(i, found ? 1 : 0, entry)
  }
  const remove = (key: unknown) => {
    const { i, found } = locate(key)
    const next = subject.remove(self, key)
    strictEqual(next !== self, found)
    self = next
    if (found) model.splice(i, 1)
  }
  const repeat = (times: number, step: (n: number) => void) => {
    for (let n = 0; n < times; n++) {
      step(n)
      if (n % 8 === 0) checkAround(someKey())
      if (n % 1000 === 40 || n === times - 1) {
        checkAll()
        versions.push([self, [...model]])
      }
    }
  }
  const churn = () => (random(2) === 0 ? set(kind.make(random)) : remove(someKey()))

  repeat(4000, () => set(kind.make(random)))
  repeat(1000, churn)
  const sorted = [...model]
  repeat(model.length, () => remove(present()))
  repeat(sorted.length, (n) => set(sorted[n]![0]))
  repeat(model.length, () => remove(model[0]![0]))
  repeat(sorted.length, (n) => set(sorted.at(-1 - n)![0]))
  self = subject.load(model, order)
  repeat(model.length, () => remove(model.at(-1)![0]))

  const kept = [...versions]
  for (const [version, entries] of kept) {
    ;[self, model] = [version, [...entries]]
    for (let n = 0; n < 40; n++) churn()
    checkAround(someKey())
  }
  for (const [version, entries] of kept) {
    ;[self, model] = [version, [...entries]]
    checkAll()
  }
}
