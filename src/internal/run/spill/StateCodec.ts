/**
 * One key's state as bytes, for this run alone. It takes what a checkpoint takes, and is stored as a checkpoint's
 * tokens are, except that a small tree of plain objects and arrays, the usual state, has a form that is quicker.
 */
import { Decoder, Encoder } from "@msgpack/msgpack"
import type { ByteWriter } from "../../text/ByteWriter.ts"
import { Code } from "../../text/generate.ts"
import { flatten, hasOtherKeys, isRegular, Unsaveable } from "../checkpoint/flatten.ts"
import { Rebuilder } from "../checkpoint/Rebuilder.ts"
import type { Kept } from "./Kept.ts"
import { readBigint, readNumber, readString, writeBigint, writeNumber, writeString } from "./keyBytes.ts"
import type { Slice } from "./Slice.ts"

const CONSTANTS = [undefined, null, false, true, -0]
const [INT, NUMBER, STRING, BIGINT, ARRAY, OBJECT, KNOWN, TOKENS, CONVERTED] = [5, 6, 7, 8, 9, 10, 11, 12, 13]
/** This and all above are the integers from 0. */
const SMALL = 16
const MOST_OBJECTS = 32
const LONGEST = 1024
const MOST_SHAPES = 1024
const KEPT_OF_A_SHAPE = 16

/** Turns a state that is more than plain data into such, and back. */
export interface Conversion {
  /** Throws `Unsaveable`. */
  encode(key: unknown, state: unknown): unknown
  decode(key: unknown, stored: unknown): unknown
}

/** A list of property names, as a node in the tree of all such lists. */
class Shape {
  readonly longer = new Map<string, Shape>()
  readonly names: ReadonlyArray<string>
  readonly number: number
  /** How many objects have had it. */
  count = 0
  build: ((from: Slice) => object) | undefined = undefined

  constructor(names: ReadonlyArray<string>, number: number) {
    this.names = names
    this.number = number
  }
}

const begun = (out: ByteWriter, kind: number): ByteWriter => (out.byte(kind), out)

const writeInt = (out: ByteWriter, kind: number, value: number): void => {
  out.reserve(5)[out.length] = kind
  out.view.setInt32(out.length + 1, value, true)
  out.length += 5
}

const readInt = (from: Slice): number => from.bytes.readInt32LE((from.start += 4) - 4)

export class StateCodec {
  private readonly kept: Kept
  private readonly conversion: Conversion | undefined
  private readonly most: number
  private readonly shapes = [new Shape([], 0)]
  private readonly met: Array<object> = []
  private metCount = 0
  private readonly encoder = new Encoder()
  private readonly decoder = new Decoder()

  constructor(kept: Kept, conversion: Conversion | undefined, most = Infinity) {
    this.most = most
    this.kept = kept
    this.conversion = conversion
  }

  /** Throws `Unsaveable`, or `TooLarge` past `most` values. */
  write(out: ByteWriter, key: unknown, state: unknown): void {
    const start = out.length
    this.metCount = 0
    if (this.writePlain(out, state)) return
    try {
      this.writeTokens(out, start, TOKENS, state)
    } catch (error) {
      if (!(error instanceof Unsaveable) || this.conversion === undefined) throw error
      this.writeTokens(out, start, CONVERTED, this.conversion.encode(key, state))
    }
  }

  read(from: Slice, key: unknown): unknown {
    const kind = from.bytes[from.start]
    if (kind !== TOKENS && kind !== CONVERTED) return this.readPlain(from)
    const rebuilder = new Rebuilder([], { known: this.kept.objects })
    const frames = new Uint8Array(from.bytes.buffer, from.bytes.byteOffset + from.start + 1, from.end - from.start - 1)
    for (const frame of this.decoder.decodeMulti(frames)) rebuilder.take(frame as Array<unknown>)
    return kind === TOKENS ? rebuilder.finish() : this.conversion!.decode(key, rebuilder.finish())
  }

  private writeTokens(out: ByteWriter, start: number, kind: number, state: unknown): void {
    out.length = start
    out.byte(kind)
    for (const frame of flatten(state, { known: this.kept.numbers, most: this.most }))
      out.raw(this.encoder.encodeSharedRef(frame))
  }

  /** False for a value that needs tokens. */
  private writePlain(out: ByteWriter, value: unknown): boolean {
    if (typeof value === "number" && !Object.is(value, -0)) {
      if ((value | 0) !== value) writeNumber(begun(out, NUMBER), value)
      else if (value >= 0 && value < 256 - SMALL) out.byte(SMALL + value)
      else writeInt(out, INT, value)
    } else if (typeof value === "string" && value.length > LONGEST) return false
    else if (typeof value === "string") writeString(begun(out, STRING), value)
    else if (typeof value === "bigint") writeBigint(begun(out, BIGINT), value)
    else if (typeof value === "object" && value !== null) return this.writeObject(out, value)
    else if (typeof value === "function" || typeof value === "symbol") return false
    else out.byte(CONSTANTS.indexOf(value as never))
    return true
  }

  private writeObject(out: ByteWriter, value: any): boolean {
    const number = this.kept.numbers.get(value)
    if (number !== undefined) return (writeInt(out, KNOWN, number), true)
    const { met } = this
    for (let i = 0; i < this.metCount; i++) if (met[i] === value) return false
    if (this.metCount === MOST_OBJECTS) return false
    met[this.metCount++] = value
    const prototype = Object.getPrototypeOf(value)
    if (prototype === Array.prototype && value.length <= LONGEST && isRegular(value)) {
      writeInt(out, ARRAY, value.length)
      for (let i = 0; i < value.length; i++) if (!this.writePlain(out, value[i])) return false
      return true
    }
    if (prototype !== Object.prototype) return false
    const start = out.length
    writeInt(out, OBJECT, 0)
    let shape: Shape | undefined = this.shapes[0]!
    for (const name in value) {
      shape = shape.longer.get(name) ?? this.lengthen(shape, name)
      if (shape === undefined || !this.writePlain(out, value[name])) return false
    }
    out.view.setInt32(start + 1, shape.number, true)
    if (hasOtherKeys(value, shape.names.length)) return false
    const kept = shape.count++ < KEPT_OF_A_SHAPE ? this.kept.offer(value, "first") : undefined
    if (kept === undefined) return true
    out.length = start
    return (writeInt(out, KNOWN, kept), true)
  }

  private lengthen(shape: Shape, name: string): Shape | undefined {
    if (this.shapes.length === MOST_SHAPES || name === "__proto__" || name.length > 64) return undefined
    const longer = new Shape([...shape.names, name], this.shapes.length)
    shape.longer.set(name, longer)
    this.shapes.push(longer)
    return longer
  }

  private readonly readPlain = (from: Slice): unknown => {
    const kind = from.bytes[from.start++]!
    if (kind >= SMALL) return kind - SMALL
    switch (kind) {
      case INT:
        return readInt(from)
      case NUMBER:
        return readNumber(from)
      case STRING:
        return readString(from)
      case BIGINT:
        return readBigint(from)
      case KNOWN:
        return this.kept.objects[readInt(from)]
      case OBJECT: {
        const shape = this.shapes[readInt(from)]!
        return (shape.build ??= this.builder(shape))(from)
      }
      case ARRAY: {
        const items = []
        for (let count = readInt(from); count > 0; count--) items.push(this.readPlain(from))
        // A copy has no room to spare.
        return items.slice()
      }
      default:
        return CONSTANTS[kind]
    }
  }

  /** Each shape has its own literal, which V8 builds quickly. The names may come from input, so they are bound. */
  private builder({ names }: Shape): (from: Slice) => object {
    const code = new Code()
    const next = `${code.bind(this.readPlain)}(from)`
    return code.build("from", `return { ${names.map((name) => `[${code.bind(name)}]: ${next}`).join(", ")} }`)
  }
}
