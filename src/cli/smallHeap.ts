import * as v8 from "node:v8"
import { collectGarbage, oldSpaceUsed } from "../internal/driver/heap.ts"

const MIB = 1 << 20
/** With more than this in the old generation, the state is what takes memory, and V8 knows best. */
const SMALL = 16 * MIB
const TOLERATED_GARBAGE = 2 * MIB
const LEAST_INTERVAL_MS = 500

const letYoungGenerationGrow = (factor: number): void => v8.setFlagsFromString(`--semi-space-growth-factor=${factor}`)

/**
 * Left alone, V8 lets any long run creep up by some 40 MB, however little it keeps. While the state is small, this
 * holds the heap where it is. It changes settings of the process, so the command does it and the library does not.
 * Call the result now and then, with the bytes read so far.
 */
export const smallHeap = (): ((bytes: number) => void) => {
  let phase: "starting" | "holding" | "released" = "starting"
  let floor = 0
  let collectedAt = 0
  return (bytes) => {
    if (phase === "released" || bytes <= MIB) return
    const used = oldSpaceUsed()
    if (used > SMALL) {
      if (phase === "holding") letYoungGenerationGrow(2)
      phase = "released"
    } else if (phase === "starting") {
      letYoungGenerationGrow(1)
      phase = "holding"
      floor = used
      collectedAt = performance.now()
    } else if (used > floor + TOLERATED_GARBAGE && performance.now() > collectedAt + LEAST_INTERVAL_MS) {
      collectGarbage()
      floor = oldSpaceUsed()
      collectedAt = performance.now()
    }
  }
}
