/** From a state to tokens. Whatever would not come back the same is refused. */
import { hasCustomOrder, isMap, size } from "../../collections/collection.ts"
import { Cursor, Entries, isSorted } from "./Cursor.ts"
import { FRAME_TOKENS, Kind, littleEndian, typedArrays } from "./tokens.ts"

/** A frame ends early once its strings and typed arrays are this long. */
const FRAME_BULK = 1 << 20
/** One of V8's maps takes no more than 2^24 entries. */
const MOST_IN_A_MAP = 1 << 23
const STEPS_SHOWN = 12
/** Both sides remember each object in case it comes again, but of a keyed machine's states only about so many. */
const REMEMBERED = 1 << 16

export class Unsaveable extends Error {}

export class TooLarge extends Error {}

export interface FlattenOptions {
  /** Objects that the reader has too, by their numbers. */
  readonly known?: ReadonlyMap<object, number>
  /** Past about this many values it throws `TooLarge`, before it has taken memory for them. */
  readonly most?: number
}

/** Numbers the objects met so far, so that one met again is stored once and comes back as one. */
class Numbering {
  private readonly maps = [new Map<object, number>()]
  count = 0

  /** The object's number if it has one. If not, it gets the next. */
  known(object: object): number | undefined {
    for (const map of this.maps) {
      const number = map.get(object)
      if (number !== undefined) return number
    }
    this.maps.at(-1)!.set(object, this.count++)
    if (this.count % MOST_IN_A_MAP === 0) this.maps.push(new Map())
    return undefined
  }
}

class Flattener {
  private numbering = new Numbering()
  private readonly known: ReadonlyMap<object, number> | undefined
  private readonly stack: Array<Cursor>
  /** Sorted collections are rebuilt from their contents, so none can be among its own. */
  private readonly openSorted = new Set<object>()
  private bulk = 0
  private left: number
  /** The count of objects before the current entry of a keyed machine, and the most that an entry has had. */
  private entryStart = 0
  private largestEntry = 0

  constructor(state: unknown, { known, most = Infinity }: FlattenOptions) {
    this.known = known
    this.left = most
    this.stack = [new Cursor([state])]
  }

  /** The next tokens; none at the end. */
  frame(): Array<unknown> {
    const { stack } = this
    const tokens: Array<unknown> = []
    this.bulk = 0
    while (stack.length > 0 && tokens.length < FRAME_TOKENS && this.bulk < FRAME_BULK) {
      const cursor = stack[stack.length - 1]!
      if (cursor.container instanceof Entries && cursor.taken % 2 === 0 && this.forgets()) tokens.push([Kind.forget])
      else if (cursor.taken < cursor.count) tokens.push(this.token(cursor.next()))
      else if (isSorted(stack.pop()!.container)) this.openSorted.delete(cursor.container)
    }
    return tokens
  }

  /** Between two entries. What many of them share is stored again each time, so the larger that is, the later. */
  private forgets(): boolean {
    const { count } = this.numbering
    this.largestEntry = Math.max(this.largestEntry, count - this.entryStart)
    const isDue = count > REMEMBERED + 8 * this.largestEntry
    if (isDue) this.numbering = new Numbering()
    this.entryStart = this.numbering.count
    return isDue
  }

  private token(value: any): unknown {
    switch (typeof value) {
      case "number":
        return Object.is(value, -0) ? [Kind.negativeZero] : value
      case "string":
        this.bulk += value.length
        this.spend(value.length / 8)
        // UTF-8 has no lone surrogates, and its decoders drop a leading byte order mark.
        return (value as any).isWellFormed() && value.charCodeAt(0) !== 0xfeff
          ? value
          : [Kind.utf16, Buffer.from(value, "utf16le")]
      case "boolean":
        return value
      case "undefined":
        return [Kind.undefined]
      case "bigint":
        return [Kind.bigint, value.toString(16)]
      case "object":
        return value === null ? null : this.objectToken(value)
      default:
        return this.refuse(`a ${typeof value}`)
    }
  }

  private objectToken(value: any): unknown {
    if (this.known?.has(value)) return [Kind.known, this.known.get(value)]
    const number = this.numbering.known(value)
    if (number !== undefined)
      return this.openSorted.has(value) ? this.refuse("a sorted collection inside itself") : [Kind.reference, number]
    const prototype = Object.getPrototypeOf(value)
    if (prototype === Object.prototype || prototype === null) {
      const keys = Object.keys(value)
      if (Reflect.ownKeys(value).length > keys.length) this.refuse("an object with a symbol key or a hidden property")
      return [prototype === null ? Kind.bareObject : Kind.object, this.enter(value, keys)]
    }
    if (prototype === Array.prototype) {
      if (value.length > this.left) this.spend(value.length)
      return isRegular(value)
        ? [Kind.array, this.enter(value)]
        : [Kind.irregularArray, this.enter(value, Object.keys(value)), value.length]
    }
    if (isSorted(value)) {
      if (hasCustomOrder(value)) this.refuse("a sorted collection with its own Order")
      this.openSorted.add(value)
      this.enter(value)
      return [isMap(value) ? Kind.sortedMap : Kind.sortedSet, size(value)]
    }
    if (prototype === Entries.prototype) return [Kind.sortedMap, this.enter(value)]
    if (prototype === Map.prototype) return [Kind.map, this.enter(value)]
    if (prototype === Set.prototype) return [Kind.set, this.enter(value)]
    if (prototype === Date.prototype) return [Kind.date, value.getTime()]
    const name: string | undefined = prototype === Buffer.prototype ? "Buffer" : value[Symbol.toStringTag]
    if (prototype !== Buffer.prototype && prototype !== typedArrays.get(name!)?.prototype)
      this.refuse(`an instance of ${prototype.constructor?.name.replace(/^Object$/, "") || "a class"}`)
    this.bulk += value.byteLength
    this.spend(value.byteLength / 8)
    const bytes = new Uint8Array(value.buffer, value.byteOffset, value.byteLength)
    return [Kind.typedArray, name, littleEndian(bytes, value.BYTES_PER_ELEMENT)]
  }

  /** Goes on with the container's children, and gives the number of its entries. */
  private enter(container: object, keys?: ReadonlyArray<string>): number {
    const cursor = new Cursor(container, keys)
    this.spend(cursor.count)
    this.stack.push(cursor)
    return cursor.hasPairs ? cursor.count / 2 : cursor.count
  }

  private spend(values: number): void {
    if ((this.left -= values) < 0) throw new TooLarge()
  }

  private refuse(what: string): never {
    const steps = this.stack.slice(1, STEPS_SHOWN + 1).map((cursor) => cursor.step)
    throw new Unsaveable(`state${steps.join("")}${this.stack.length > STEPS_SHOWN + 1 ? "…" : ""} is ${what}`)
  }
}

/** Without holes, and without named properties such as those of a regular expression's match. */
export const isRegular = (array: ReadonlyArray<unknown>): boolean => {
  for (let at = 0; at < array.length; at++) if (array[at] === undefined && !(at in array)) return false
  return Object.values(array).length === array.length
}

/** The state's tokens, a frame at a time. Throws `Unsaveable`. */
export function* flatten(state: unknown, options: FlattenOptions = {}): Generator<Array<unknown>, void> {
  const flattener = new Flattener(state, options)
  for (let tokens = flattener.frame(); tokens.length > 0; tokens = flattener.frame()) yield tokens
}
