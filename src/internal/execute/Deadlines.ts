/**
 * A heap of slots, by deadline and then key. Most steps push a deadline back, so that is only noted, and the slot moves
 * when it reaches the top.
 */
export class Deadlines {
  /** By slot: its deadline, the one that it is filed under, which is never later, and its index in the heap or -1. */
  private readonly actual: Array<number> = []
  private readonly filed: Array<number> = []
  private readonly index: Array<number> = []
  private readonly heap: Array<number> = []
  private readonly compareKeys: (a: number, b: number) => number
  earliest = Infinity

  constructor(compareKeys: (a: number, b: number) => number) {
    this.compareKeys = compareKeys
  }

  of(slot: number): number {
    return slot < this.actual.length ? this.actual[slot]! : Infinity
  }

  set(slot: number, deadline: number): void {
    const { actual, filed, heap, index } = this
    if (deadline === this.of(slot)) return
    while (slot >= actual.length) {
      actual.push(Infinity)
      filed.push(Infinity)
      index.push(-1)
    }
    actual[slot] = deadline
    if (deadline === Infinity) this.remove(slot)
    else if (deadline < filed[slot]!) {
      filed[slot] = deadline
      this.settle(slot, index[slot]! < 0 ? heap.push(slot) - 1 : index[slot]!)
    }
  }

  /** Gives a slot's deadline to an earlier slot that has none. */
  move(from: number, to: number): void {
    const { actual, filed, heap, index } = this
    if (from === to || this.of(from) === Infinity) return
    heap[(index[to] = index[from]!)] = to
    actual[to] = actual[from]!
    filed[to] = filed[from]!
    actual[from] = filed[from] = Infinity
    index[from] = -1
  }

  /** Gives up the room of the slots from `count` on, which have no deadlines. */
  truncate(count: number): void {
    for (const list of [this.actual, this.filed, this.index]) list.length = Math.min(list.length, count)
  }

  /** The first slot if it is due, or else -1. */
  nextDue(clock: number): number {
    const { actual, filed, heap } = this
    while (this.earliest <= clock && heap.length > 0) {
      const slot = heap[0]!
      if (filed[slot] === actual[slot]) return slot
      filed[slot] = actual[slot]!
      this.settle(slot, 0)
    }
    return -1
  }

  private remove(slot: number): void {
    const at = this.index[slot]!
    const last = this.heap.pop()!
    this.index[slot] = -1
    this.filed[slot] = Infinity
    if (last !== slot) this.settle(last, at)
    else if (at === 0) this.earliest = Infinity
  }

  private precedes(a: number, b: number): boolean {
    const { filed } = this
    return filed[a]! < filed[b]! || (filed[a] === filed[b] && this.compareKeys(a, b) < 0)
  }

  /** Moves a slot up or down from `start` to where it belongs. */
  private settle(slot: number, start: number): void {
    const { heap, index } = this
    let at = start
    for (let parent; at > 0 && this.precedes(slot, heap[(parent = (at - 1) >> 1)]!); at = parent)
      index[(heap[at] = heap[parent]!)] = at
    for (let child = 2 * at + 1; at >= start && child < heap.length; at = child, child = 2 * at + 1) {
      if (child + 1 < heap.length && this.precedes(heap[child + 1]!, heap[child]!)) child++
      if (!this.precedes(heap[child]!, slot)) break
      index[(heap[at] = heap[child]!)] = at
    }
    index[(heap[at] = slot)] = at
    this.earliest = this.filed[heap[0]!]!
  }
}
