import * as v8 from "node:v8"
import { oldSpaceUsed } from "../../execute/heap.ts"

/** About what a run's buffers for input and output take. */
const BUFFERS = 12 << 20

/** How much memory this thread has gained, in its heap and in buffers, since a point in time. */
export class Growth {
  /** What the old generation held then. */
  heap = Infinity
  private external = Infinity

  /** Young objects included. It is cheap, and the first call sets the point. */
  get atMost(): number {
    const { external_memory: external, used_heap_size: heap } = v8.getHeapStatistics()
    // What has gone since was garbage.
    if (heap < this.heap) this.heap = oldSpaceUsed()
    if (external < this.external) this.external = external
    return heap - this.heap + Math.max(external - this.external - BUFFERS, 0)
  }

  /** Without young objects, most of which are garbage. */
  get old(): number {
    const external = v8.getHeapStatistics().external_memory
    return Math.max(oldSpaceUsed() - this.heap, 0) + Math.max(external - this.external - BUFFERS, 0)
  }

  restart(): void {
    this.heap = oldSpaceUsed()
    this.external = v8.getHeapStatistics().external_memory
  }

  /** Leaves out what `work` takes. */
  without<A>(work: () => A): A {
    const [heap, external] = [oldSpaceUsed(), v8.getHeapStatistics().external_memory]
    const result = work()
    this.heap += Math.max(oldSpaceUsed() - heap, 0)
    this.external += Math.max(v8.getHeapStatistics().external_memory - external, 0)
    return result
  }
}
