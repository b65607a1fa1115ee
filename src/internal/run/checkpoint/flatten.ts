/** From a state to tokens. Whatever would not come back the same is refused. */
import { hasCustomOrder, isMap, size } from "../../collections/collection.ts"
import { checkRoom } from "../../execute/heap.ts"
import type { Constants } from "./Constants.ts"
import { Cursor, Entries, isSorted } from "./Cursor.ts"
import { FRAME_TOKENS, Kind, littleEndian, typedArrays } from "./tokens.ts"

/** A frame ends early once its strings and typed arrays are this long. */
const FRAME_BULK = 1 << 20
/** One of V8's maps takes no more than 2^24 entries. */
const MOST_IN_A_MAP = 1 << 23
const STEPS_SHOWN = 12
/** Both sides remember each object in case it comes again, but of a keyed machine's states only about so many. */
const REMEMBERED = 1 << 16

/** The same while entries are seen to share nothing but constants. A small table is several times as quick. */
const REMEMBERED_AT_FIRST = 1 << 10
/** A page ends with the entry that takes it past so many frames. */
const PAGE_FRAMES = 32
const LONGEST_TUPLE = 16

export class Unsaveable extends Error {}

export class TooLarge extends Error {}

export const checkRoomToSave = (): void =>
  checkRoom("the state has outgrown memory while it was being saved", "have the machine keep less")

export interface FlattenOptions {
  /** Objects that the reader has too, by their numbers. */
  readonly known?: ReadonlyMap<object, number>
  /** Past about this many values it throws `TooLarge`, before it has taken memory for them. */
  readonly most?: number
  readonly constants?: Constants | undefined
  /** Keeps to the tokens of format 1, whose hash a checkpoint's sample has. */
  readonly isFormat1?: boolean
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

/** UTF-8 has no lone surrogates, and its decoders drop a leading byte order mark. */
const isOwnToken = (value: unknown): boolean =>
  typeof value === "number"
    ? !Object.is(value, -0)
    : typeof value === "string"
      ? value.isWellFormed() && value.charCodeAt(0) !== 0xfeff
      : typeof value === "boolean" || value === null

class Flattener {
  /** No later token refers to anything before the end of the last frame. */
  isAtBreak = false
  private numbering = new Numbering()
  private readonly options: FlattenOptions
  private readonly stack: Array<Cursor>
  /** Sorted collections are rebuilt from their contents, so none can be among its own. */
  private readonly openSorted = new Set<object>()
  private tokens: Array<unknown> = []
  /** A constant takes two tokens. */
  private readonly mostTokens: number
  private bulk = 0
  private left: number
  /** The count of objects before the current entry of a keyed machine, and the most that an entry has had. */
  private entryStart = 0
  private largestEntry = 0
  private remembered: number
  /** Counted only where there are pages. */
  private pageFrames: number | undefined = undefined

  constructor(state: unknown, options: FlattenOptions) {
    this.options = options
    this.left = options.most ?? Infinity
    this.remembered = options.isFormat1 ? REMEMBERED : REMEMBERED_AT_FIRST
    this.mostTokens = FRAME_TOKENS - (options.constants ? 1 : 0)
    this.stack = [new Cursor([state])]
  }

  /** Leaves out everything up to a keyed machine's first entry, and makes pages of the rest. */
  startPages(): void {
    while (!this.stack.at(-1)!.isEntries) this.value(this.stack.at(-1)!.next())
    this.numbering = new Numbering()
    this.pageFrames = 0
  }

  /** The next tokens; none at the end. */
  frame(): Array<unknown> {
    const { stack } = this
    const tokens: Array<unknown> = (this.tokens = [])
    const takesTuples = !this.options.isFormat1
    this.bulk = 0
    this.isAtBreak = false
    if (this.pageFrames !== undefined) this.pageFrames++
    while (stack.length > 0 && this.hasRoom) {
      const cursor = stack[stack.length - 1]!
      if (cursor.isEntries && cursor.taken % 2 === 0 && this.forgets()) {
        tokens.push([Kind.forget])
        if ((this.isAtBreak = (this.pageFrames ?? 0) > PAGE_FRAMES)) {
          this.pageFrames = 0
          break
        }
      } else if (cursor.taken < cursor.count) {
        if (takesTuples && cursor.isAtSortedKey) this.key(cursor.next())
        else this.value(cursor.next())
      } else if (stack.pop()!.isSorted) this.openSorted.delete(cursor.container)
    }
    return tokens
  }

  private get hasRoom(): boolean {
    return this.tokens.length < this.mostTokens && this.bulk < FRAME_BULK
  }

  /** Between two entries. What many of them share is stored again each time, so the larger that is, the later. */
  private forgets(): boolean {
    const { count } = this.numbering
    this.largestEntry = Math.max(this.largestEntry, count - this.entryStart)
    const isDue = count > this.remembered + 8 * this.largestEntry || (this.pageFrames ?? 0) > PAGE_FRAMES
    if (isDue) this.numbering = new Numbering()
    this.entryStart = this.numbering.count
    return isDue
  }

  private key(key: unknown): void {
    if (!Array.isArray(key) || key.length > LONGEST_TUPLE) return this.value(key)
    const token: Array<unknown> = new Array(key.length + 1)
    token[0] = Kind.tuple
    for (let at = 0; at < key.length; at++)
      if (!isOwnToken((token[at + 1] = this.weighed(key[at])))) return this.value(key)
    this.spend(key.length)
    this.tokens.push(token)
  }

  private value(value: unknown): void {
    if (typeof value === "object" && value !== null) this.object(value)
    else this.tokens.push(isOwnToken(this.weighed(value)) ? value : this.rareToken(value))
  }

  private weighed(value: unknown): unknown {
    if (typeof value === "string") {
      this.bulk += value.length
      this.spend(value.length / 8)
    }
    return value
  }

  private rareToken(value: unknown): unknown {
    if (typeof value === "number") return [Kind.negativeZero]
    if (typeof value === "string") return [Kind.utf16, Buffer.from(value, "utf16le")]
    if (typeof value === "bigint") return [Kind.bigint, value.toString(16)]
    return value === undefined ? [Kind.undefined] : this.refuse(`a ${typeof value}`)
  }

  private object(value: any): void {
    const { options, tokens } = this
    if (options.known?.has(value)) return void tokens.push([Kind.known, options.known.get(value)])
    const number = this.numbering.known(value)
    if (number !== undefined) {
      if (this.openSorted.has(value)) this.refuse("a sorted collection inside itself")
      if (number < this.entryStart && options.constants?.numberOf(value) === undefined) this.remembered = REMEMBERED
      return void tokens.push([Kind.reference, number])
    }
    const prototype = Object.getPrototypeOf(value)
    const constant = prototype === Entries.prototype ? undefined : options.constants?.numberOf(value)
    if (constant !== undefined) tokens.push([Kind.constant, constant])
    if (prototype === Object.prototype || prototype === null) {
      const keys = Object.keys(value)
      if (hasOtherKeys(value, keys.length)) this.refuse("an object with a symbol key or a hidden property")
      tokens.push([prototype === null ? Kind.bareObject : Kind.object, keys.length])
      return this.children(value, keys, keys.length * 2)
    }
    if (prototype !== Array.prototype) return void tokens.push(this.otherToken(value, prototype))
    if (value.length > this.left) this.spend(value.length)
    if (!isRegular(value))
      return void tokens.push([Kind.irregularArray, this.enter(value, Object.keys(value)), value.length])
    tokens.push([Kind.array, value.length])
    this.children(value, undefined, value.length)
  }

  /** Most objects and arrays hold only numbers and strings, and so need no cursor. */
  private children(container: any, keys: ReadonlyArray<string> | undefined, count: number): void {
    this.spend(count)
    let taken = 0
    for (; taken < count && this.hasRoom; taken++) {
      const child = keys === undefined ? container[taken] : taken & 1 ? container[keys[taken >> 1]!] : keys[taken >> 1]
      if (!isOwnToken(child)) break
      this.tokens.push(this.weighed(child))
    }
    if (taken === count) return
    const cursor = new Cursor(container, keys)
    cursor.taken = taken
    this.stack.push(cursor)
  }

  private otherToken(value: any, prototype: any): unknown {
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

/** Besides its `count` enumerable names. These two calls take half the time of `Reflect.ownKeys`. */
export const hasOtherKeys = (object: object, count: number): boolean =>
  Object.getOwnPropertyNames(object).length !== count || Object.getOwnPropertySymbols(object).length > 0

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

/**
 * The entries of a keyed machine's state, in pages that stand alone: those of several threads can be joined in any
 * order. The state ends with its `Entries`.
 */
export function* flattenPages(state: unknown, options: FlattenOptions): Generator<Array<unknown> | "break", void> {
  const flattener = new Flattener(state, options)
  flattener.startPages()
  for (let tokens = flattener.frame(); tokens.length > 0; tokens = flattener.frame()) {
    yield tokens
    if (flattener.isAtBreak) yield "break"
  }
  yield [[Kind.forget]]
  yield "break"
}
