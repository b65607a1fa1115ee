/** Seeded choices. Far quicker than fast-check, at the price of not shrinking; the inputs are short anyway. */
export class Dice {
  private state: number

  constructor(seed: number) {
    this.state = seed | 0
  }

  below(limit: number) {
    let mixed = (this.state = (this.state + 0x9e3779b9) | 0)
    mixed = Math.imul(mixed ^ (mixed >>> 16), 0x21f0aaad)
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97)
    return ((mixed ^ (mixed >>> 15)) >>> 0) % limit
  }

  oneIn(odds: number) {
    return this.below(odds) === 0
  }

  pick<A>(items: ReadonlyArray<A>) {
    return items[this.below(items.length)]!
  }

  upTo<A>(most: number, make: () => A) {
    return Array.from({ length: this.below(most + 1) }, make)
  }

  shuffled<A>(items: ReadonlyArray<A>) {
    const left = [...items]
    return items.map(() => left.splice(this.below(left.length), 1)[0]!)
  }

  /** The items, after a few insertions, replacements and deletions. */
  damaged<A>(items: Iterable<A>, noise: ReadonlyArray<A>) {
    const all = [...items]
    do all.splice(this.below(all.length + 1), this.below(3), ...this.upTo(2, () => this.pick(noise)))
    while (this.oneIn(2))
    return all
  }

  /** Where chunks of `length` bytes end: after every byte, or here and there. */
  cuts(length: number) {
    if (length < 200 && this.oneIn(8)) return Array.from({ length }, (_, at) => at)
    return this.upTo(6, () => this.below(length + 1)).toSorted((a, b) => a - b)
  }
}
