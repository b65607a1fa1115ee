import * as v8 from "node:v8"
import { collectGarbage, oldSpaceUsed } from "../internal/execute/heap.ts"

const MIB = 1 << 20
/** With more than this in the old generation, the state is what takes memory. */
const SMALL = 16 * MIB
/** With more than this, collecting more often than V8 would costs too much time. */
const MODEST = 40 * MIB
/** A little garbage is collected once in an interval, and much of it at once. */
const LITTLE_GARBAGE = 2 * MIB
const MUCH_GARBAGE = 8 * MIB
const INTERVAL_MS = 500

/** How the young generation grows, and the old one between collections. The last are V8's own settings. */
const phases = [
  "--semi-space-growth-factor=1 --heap-growing-percent=50",
  "--semi-space-growth-factor=2 --heap-growing-percent=50",
  "--semi-space-growth-factor=2 --heap-growing-percent=0"
]

export interface SmallHeap {
  /** To be called now and then, with the bytes read so far. */
  readonly keep: (bytes: number) => void
  /** Code that is cached under other settings than V8's own is of no use to the next run. */
  readonly release: () => void
}

/**
 * Left alone, V8 lets any long run creep up by some 40 MB, however little it keeps, and lets garbage reach several
 * times the state. While the state is small, this holds the heap where it is, and while it is modest, near it. It
 * changes settings of the process, so the command does it and the library does not.
 */
export const smallHeap = (): SmallHeap => {
  let phase = -1
  let floor = 0
  let collectedAt = 0
  const keep = (bytes: number): void => {
    if (phase === phases.length - 1 || bytes <= MIB) return
    let used = oldSpaceUsed()
    if (phase === 0) {
      const isDue = performance.now() > collectedAt + INTERVAL_MS
      if (used <= floor + (isDue ? LITTLE_GARBAGE : MUCH_GARBAGE)) return
      // Only what survives tells a large state from records that waited long enough to grow old.
      collectGarbage()
      used = oldSpaceUsed()
    }
    floor = used
    collectedAt = performance.now()
    const reached = used > MODEST ? 2 : used > SMALL ? 1 : 0
    if (reached > phase) v8.setFlagsFromString(phases[(phase = reached)]!)
  }
  return { keep, release: () => (phase < 0 ? undefined : v8.setFlagsFromString(phases.at(-1)!)) }
}
