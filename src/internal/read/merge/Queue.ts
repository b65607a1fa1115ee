/** Sorted by time, and then by ordinal. */
export interface Timed {
  readonly time: number
  readonly ordinal: number
}

/** An item that belongs further back than this goes to the heap, so that no input takes quadratic time. */
const REACH = 24

const precedes = (a: Timed, b: Timed): boolean => a.time < b.time || (a.time === b.time && a.ordinal < b.ordinal)

/** A priority queue for items that mostly come in order: those go to the back of a ring, and the others to a heap. */
export class Queue<T extends Timed> {
  first: T | undefined = undefined
  private ring: Array<T | undefined> = Array.from({ length: 16 })
  private head = 0
  private length = 0
  private readonly heap: Array<T> = []
  /** Those of the heap's items, side by side, since reading one from its item would miss the cache. */
  private readonly times: Array<number> = []

  add(item: T): void {
    if (this.length === this.ring.length) this.grow()
    const { head, ring } = this
    const mask = ring.length - 1
    let at = head + this.length
    if (this.first === undefined || precedes(item, this.first)) this.first = item
    if (at > head && precedes(item, ring[(at - 1) & mask]!)) {
      if (at - REACH > head && precedes(item, ring[(at - REACH) & mask]!)) return this.siftUp(item, this.heap.length)
      do ring[at & mask] = ring[--at & mask]
      while (at > head && precedes(item, ring[(at - 1) & mask]!))
    }
    ring[at & mask] = item
    this.length++
  }

  removeFirst(): void {
    const { heap, ring } = this
    if (ring[this.head] === this.first) {
      ring[this.head] = undefined
      this.head = (this.head + 1) & (ring.length - 1)
      this.length--
    } else this.removeTop()
    const next = ring[this.head]
    this.first = heap.length > 0 && (next === undefined || precedes(heap[0]!, next)) ? heap[0] : next
  }

  /** In no particular order. */
  get items(): Array<T> {
    return [...this.ring.filter((item) => item !== undefined), ...this.heap]
  }

  private grow(): void {
    const { head, ring } = this
    this.ring = Array.from({ length: ring.length * 2 }, (_, at) =>
      at < ring.length ? ring[(head + at) % ring.length] : undefined
    )
    this.head = 0
  }

  private siftUp(item: T, from: number): void {
    const { heap, times } = this
    const { time } = item
    let at = from
    for (let parent; at > 0 && time <= times[(parent = (at - 1) >> 1)]!; at = parent) {
      if (time === times[parent] && item.ordinal > heap[parent]!.ordinal) break
      heap[at] = heap[parent]!
      times[at] = times[parent]!
    }
    heap[at] = item
    times[at] = time
  }

  /** The gap sinks to the bottom before the last item fills it, which halves the comparisons. */
  private removeTop(): void {
    const { heap, times } = this
    const last = heap.pop()!
    times.pop()
    if (heap.length === 0) return
    let at = 0
    for (let child = 1; child < heap.length; at = child, child = 2 * at + 1) {
      if (child + 1 < heap.length) {
        const isTied = times[child + 1] === times[child]
        child += +(isTied ? precedes(heap[child + 1]!, heap[child]!) : times[child + 1]! < times[child]!)
      }
      heap[at] = heap[child]!
      times[at] = times[child]!
    }
    this.siftUp(last, at)
  }
}
