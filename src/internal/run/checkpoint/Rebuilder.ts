/** From tokens to a state. It throws on any list that `flatten` could not have made, and no large count sizes an allocation. */
import { load, size } from "../../collections/collection.ts"
import type { Constants } from "./Constants.ts"
import { Kind, littleEndian, typedArrays } from "./tokens.ts"

const PIECE = 1 << 12
/** A state must load in the heap that held it, so small arrays and objects get no more room than literals do. */
const SMALL = 64
/** So many recent strings are remembered, as one that many keys shared would otherwise come back once for each. */
const SHARED_STRINGS = 1 << 14

export interface Put {
  (key: unknown, value: unknown): void
  /** What stands for the map once it is complete, instead of an empty one. */
  readonly result?: () => unknown
}

/** What takes the entries of some sorted maps, each by the way to it from the root. Those maps come back empty. */
export type Sinks = ReadonlyArray<readonly [way: ReadonlyArray<unknown>, put: Put]>

/** The same for a reader that does not know the ways: it is asked about each map that is in no other. */
export type SinkBySize = (size: number) => Put | undefined

/** V8 sizes the objects of a constructor by the properties that its first ones get. */
const constructors: Array<new () => object> = []

const objectFor = (count: number): object =>
  count > SMALL
    ? {}
    : new (constructors[count] ??= Object.assign(function () {}, { prototype: Object.prototype }) as any)()

/** A list in pieces, so that it needs no copying to grow and can be let go of while it is read. */
class Pieces {
  length = 0
  private readonly pieces: Array<Array<unknown>> = []

  push(value: unknown): void {
    if (this.length++ % PIECE === 0) this.pieces.push([value])
    else this.pieces.at(-1)!.push(value)
  }

  get(index: number): unknown {
    return this.pieces[Math.floor(index / PIECE)]?.[index % PIECE]
  }

  set(index: number, value: unknown): void {
    this.pieces[Math.floor(index / PIECE)]![index % PIECE] = value
  }

  *drain(inPairs: boolean): Generator {
    for (let piece = this.pieces.shift(); piece !== undefined; piece = this.pieces.shift()) {
      if (!inPairs) yield* piece
      else for (let at = 0; at < piece.length; at += 2) yield [piece[at], piece[at + 1]]
    }
  }
}

/** A container that still lacks children. */
interface Open {
  readonly kind: number
  readonly target: any
  /** -1 once it has been forgotten. */
  number: number
  /** Its number among the constants of the pipeline that saved it. */
  readonly constant: number | undefined
  readonly count: number
  lacking: number
  key: unknown
}

const unfinished = Symbol("unfinished")

const invalid = (): never => {
  throw new TypeError("invalid token")
}

const natural = (value: unknown): number =>
  Number.isSafeInteger(value) && Number(value) >= 0 ? Number(value) : invalid()

const plain = (value: unknown): unknown => (typeof value === "object" && value !== null ? invalid() : value)

/** A copy with a buffer of its own, which is then aligned for any element. */
const bytesOf = (value: unknown): Uint8Array => (value instanceof Uint8Array ? new Uint8Array(value) : invalid())

const bigintOf = (hex: string): bigint =>
  !/^-?[\da-f]+$/.test(hex) ? invalid() : hex[0] === "-" ? -BigInt(`0x${hex.slice(1)}`) : BigInt(`0x${hex}`)

const typedArrayOf = (name: string, bytes: Uint8Array): ArrayBufferView => {
  if (name === "Buffer") return Buffer.from(bytes.buffer)
  const Type = typedArrays.get(name) ?? invalid()
  return new Type(littleEndian(bytes, Type.prototype.BYTES_PER_ELEMENT).buffer as ArrayBuffer)
}

const define = (object: any, key: unknown, value: unknown): void => {
  if (typeof key !== "string") invalid()
  else if (key !== "__proto__") object[key] = value
  else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true })
}

export interface RebuildOptions {
  /** Objects that the writer has too, by their numbers. */
  readonly known?: ReadonlyArray<object>
  /** Without these, a constant comes back as a copy. */
  readonly constants?: Constants | undefined
}

export class Rebuilder {
  private objects = new Pieces()
  private readonly stack: Array<Open> = []
  private readonly roots: Array<unknown> = []
  private readonly strings = new Map<string, string>()
  private readonly sinks: Sinks | SinkBySize
  private readonly known: ReadonlyArray<object>
  private readonly constants: Constants | undefined
  /** Of the object that comes next. */
  private constant: number | undefined = undefined

  constructor(sinks: Sinks | SinkBySize, { constants, known = [] }: RebuildOptions = {}) {
    this.constants = constants
    this.known = known
    this.sinks = sinks
  }

  take(tokens: ReadonlyArray<unknown>): void {
    for (const token of tokens) {
      if (typeof token === "string") this.place(this.shared(token))
      else if (typeof token !== "object" || token === null) this.place(token)
      else if (Array.isArray(token)) this.marker(token)
      else invalid()
    }
  }

  /** The state, once every token has been taken. */
  finish(): unknown {
    return this.roots.length === 1 && this.stack.length === 0 ? this.roots[0] : invalid()
  }

  private shared(text: string): string {
    const known = this.strings.get(text)
    if (known !== undefined) return known
    if (this.strings.size === SHARED_STRINGS) this.strings.clear()
    this.strings.set(text, text)
    return text
  }

  /** What takes the entries of a map that starts here. */
  private sink(size: number): Put | undefined {
    const { sinks, stack } = this
    if (typeof sinks === "function") return stack.some(({ kind }) => kind === Kind.sortedMap) ? undefined : sinks(size)
    const isHere = (step: unknown, at: number): boolean =>
      stack[at]!.kind === Kind.array
        ? stack[at]!.count - stack[at]!.lacking === step
        : stack[at]!.kind === Kind.object && stack[at]!.key === step
    return sinks.find(([way]) => way.length === stack.length && way.every(isHere))?.[1]
  }

  private marker(token: ReadonlyArray<any>): void {
    const [kind, first, second] = token
    switch (kind) {
      case Kind.array:
        return this.open(kind, natural(first) <= SMALL ? new Array(first) : [], first)
      case Kind.object:
        return this.open(kind, objectFor(natural(first)), natural(first) * 2)
      case Kind.sortedMap:
        return this.open(kind, this.sink(natural(first)) ?? new Pieces(), natural(first) * 2)
      case Kind.sortedSet:
        return this.open(kind, new Pieces(), natural(first))
      case Kind.map:
        return this.open(kind, new Map(), natural(first) * 2)
      case Kind.set:
        return this.open(kind, new Set(), natural(first))
      case Kind.bareObject:
        return this.open(kind, Object.create(null), natural(first) * 2)
      case Kind.irregularArray:
        return this.open(kind, sparse(natural(second)), natural(first) * 2)
      case Kind.reference: {
        const object = this.objects.get(natural(first))
        return object === undefined || object === unfinished ? invalid() : this.place(object)
      }
      case Kind.forget:
        for (const open of this.stack) open.number = -1
        return void (this.objects = new Pieces())
      case Kind.known:
        return this.place(this.known[natural(first)] ?? invalid())
      case Kind.tuple:
        return this.place(token.slice(1).map((item) => (typeof item === "string" ? this.shared(item) : plain(item))))
      case Kind.constant:
        return void (this.constant = natural(first))
      case Kind.undefined:
        return this.place(undefined)
      case Kind.negativeZero:
        return this.place(-0)
      case Kind.bigint:
        return this.place(bigintOf(first))
      case Kind.utf16:
        return this.place(Buffer.from(bytesOf(first)).toString("utf16le"))
      case Kind.date:
        return this.open(kind, typeof first === "number" ? new Date(first) : invalid(), 0)
      case Kind.typedArray:
        return this.open(kind, typedArrayOf(first, bytesOf(second)), 0)
      default:
        invalid()
    }
  }

  private open(kind: number, target: object, lacking: number): void {
    const { constant } = this
    const open = { kind, target, constant, count: lacking, lacking, number: this.objects.length, key: undefined }
    this.constant = undefined
    this.objects.push(kind === Kind.sortedMap || kind === Kind.sortedSet ? unfinished : target)
    if (lacking > 0) this.stack.push(open)
    else this.place(this.close(open))
  }

  private close({ constant, kind, number, target }: Open): unknown {
    let value = target
    if (typeof target === "function") value = (target as Put).result?.() ?? load(false, [], undefined)
    else if (target instanceof Pieces) {
      const isSet = kind === Kind.sortedSet
      value = load(isSet, target.drain(!isSet), undefined)
      if (size(value) !== (isSet ? target.length : target.length / 2)) invalid()
    }
    if (this.constants) value = this.constants.original(constant, value)
    if (value !== target && number >= 0) this.objects.set(number, value)
    return value
  }

  /** Gives a value to the innermost open container, which that may complete, and so on outward. */
  private place(child: unknown): void {
    const { stack } = this
    let value = child
    while (stack.length > 0) {
      const open = stack[stack.length - 1]!
      const { kind, target } = open
      if (kind === Kind.array) target[open.count - open.lacking] = value
      else if (target instanceof Pieces) target.push(value)
      else if (kind === Kind.set) target.add(value)
      else if (open.lacking % 2 === 0) open.key = value
      else if (kind === Kind.map) target.set(open.key, value)
      else if (kind === Kind.sortedMap) target(open.key, value)
      else define(target, open.key, value)
      if (--open.lacking > 0) return
      value = this.close(stack.pop()!)
    }
    if (this.roots.push(value) > 1) invalid()
  }
}

/** Setting the length would allocate that many slots; an element far past the end makes V8 use a table instead. */
const sparse = (length: number): Array<unknown> => {
  const array: Array<unknown> = []
  array[2 ** 32 - 2] = undefined
  array.length = length
  return array
}

export const rebuild = (frames: Iterable<ReadonlyArray<unknown>>, constants?: Constants): any => {
  const rebuilder = new Rebuilder([], { constants })
  for (const frame of frames) rebuilder.take(frame)
  return rebuilder.finish()
}
