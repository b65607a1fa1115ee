/**
 * The objects that stay in memory while the states that hold them are on disk, and so come back as themselves. A handler
 * may compare with a constant of its module by `===`, and nothing says which objects those are. So this keeps the parts
 * of `initial`, small objects that several keys hold, and the first few of each shape.
 */
import { walk } from "../checkpoint/walk.ts"

/** In values: what one object may hold, and what all may that are kept for either reason. */
const [LARGEST, ROOM] = [256, 1 << 15]
/** What it takes to keep an object, besides its values. */
const OVERHEAD = 4
/** Two keys' states are compared if no more than this many objects come between them. */
const REMEMBERED = 1 << 16

export class Kept {
  readonly objects: Array<object> = []
  readonly numbers = new Map<object, number>()
  private readonly room = { shared: ROOM, first: ROOM }
  private readonly isWrapped: boolean

  /** With `isWrapped`, each state is the library's own object around the user's. */
  constructor(initial: ReadonlyArray<object>, isWrapped = false) {
    this.isWrapped = isWrapped
    for (const object of initial) this.add(object)
  }

  /** Gives the object's number, unless there is no room for it. */
  offer(object: object, reason: "shared" | "first"): number | undefined {
    if (this.room[reason] <= 0) return undefined
    const values = walk(object, LARGEST, () => true)
    if (values > LARGEST) return undefined
    this.room[reason] -= values + OVERHEAD
    return this.add(object)
  }

  /** Keeps what two of these states have in common. */
  share(states: Iterable<unknown>): void {
    let holders = new Map<object, number>()
    let holder = 0
    let wrapper: unknown
    const enters = (object: object): boolean => {
      if (object === wrapper) return true
      if (this.numbers.has(object)) return false
      const earlier = holders.get(object)
      if (earlier === holder) return false
      holders.set(object, holder)
      return earlier === undefined || this.offer(object, "shared") === undefined
    }
    for (const state of states) {
      if (this.room.shared <= 0) return
      if (holders.size > REMEMBERED) holders = new Map()
      if (this.isWrapped) wrapper = state
      walk(state, LARGEST, enters)
      holder++
    }
  }

  private add(object: object): number {
    this.numbers.set(object, this.objects.length)
    return this.objects.push(object) - 1
  }
}
