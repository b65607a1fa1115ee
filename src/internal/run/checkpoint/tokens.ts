/**
 * A state is stored as a flat list of tokens, so that neither its size nor its depth matters to the codec. Null,
 * booleans and most numbers and strings are their own token. Anything else is an array that starts with its kind; a
 * container's children follow it. docs/checkpoint-format.md has the details, and these numbers never change.
 */
import * as os from "node:os"

export const Kind = {
  array: 0,
  object: 1,
  sortedMap: 2,
  sortedSet: 3,
  map: 4,
  set: 5,
  bareObject: 6,
  irregularArray: 7,
  reference: 8,
  undefined: 9,
  negativeZero: 10,
  bigint: 11,
  utf16: 12,
  date: 13,
  typedArray: 14,
  /** No later token refers to an object before this one, and numbering starts again. */
  forget: 15,
  /** One of the objects that writer and reader both have already. It is never in a checkpoint. */
  known: 16,
  /** A key of a sorted collection, with its items. The collection has its own copy, so it is not numbered. */
  tuple: 17,
  /** The next object is a constant of the pipeline. */
  constant: 18
} as const

/** The most tokens in one frame. */
export const FRAME_TOKENS = 4096

export const typedArrays: ReadonlyMap<string, new (buffer: ArrayBuffer) => ArrayBufferView> = new Map(
  Object.entries({
    Int8Array,
    Uint8Array,
    Uint8ClampedArray,
    Int16Array,
    Uint16Array,
    Int32Array,
    Uint32Array,
    Float32Array,
    Float64Array,
    BigInt64Array,
    BigUint64Array
  })
)

/** Elements of `width` bytes, from the machine's byte order to little-endian, or back. */
export const littleEndian = (bytes: Uint8Array, width: number): Uint8Array =>
  os.endianness() === "LE" ? bytes : bytes.map((_, at) => bytes[at + width - 1 - 2 * (at % width)]!)
