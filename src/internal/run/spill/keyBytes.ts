/** Natural keys as bytes that sort as the keys do. No key's bytes begin with those of another. */
import { checkNatural } from "../../collections/natural.ts"
import type { ByteWriter } from "../../text/ByteWriter.ts"
import type { Slice } from "./Slice.ts"

const [END, UNDEFINED, NULL, FALSE, TRUE, NUMBER, BIGINT, STRING, TUPLE] = [0, 1, 2, 3, 4, 5, 6, 7, 8]
/** Goes before the characters 0 and 1, which are then written as 1 and 2. */
const ESCAPE = 1

const double = new DataView(new ArrayBuffer(8))

/** A double sorts by its bits, once those of a negative one are inverted and the sign of any other is. */
export const writeNumber = (out: ByteWriter, value: number): void => {
  out.reserve(8)
  double.setFloat64(0, value + 0)
  const flip = double.getInt32(0) >> 31
  out.view.setInt32(out.length, double.getInt32(0) ^ (flip | 0x80000000))
  out.view.setInt32(out.length + 4, double.getInt32(4) ^ flip)
  out.length += 8
}

export const readNumber = (from: Slice): number => {
  const high = from.bytes.readInt32BE(from.start)
  const flip = ~high >> 31
  double.setInt32(0, high ^ (flip | 0x80000000))
  double.setInt32(4, from.bytes.readInt32BE(from.start + 4) ^ flip)
  from.start += 8
  return double.getFloat64(0)
}

/** By UTF-16 units, as `<` compares. */
export const writeString = (out: ByteWriter, text: string): void => {
  const bytes = out.reserve(text.length * 3 + 1)
  let at = out.length
  for (let i = 0; i < text.length; i++) {
    const unit = text.charCodeAt(i)
    if (unit <= ESCAPE) {
      bytes[at++] = ESCAPE
      bytes[at++] = unit + 1
    } else if (unit < 0x80) bytes[at++] = unit
    else {
      bytes[at++] = 0x80 | (unit >> 14)
      bytes[at++] = 0x80 | (unit >> 7)
      bytes[at++] = 0x80 | unit
    }
  }
  bytes[at] = END
  out.length = at + 1
}

export const readString = (from: Slice): string => {
  const { bytes, start } = from
  let end = start
  let isPlain = true
  for (let byte; (byte = bytes[end]!) !== END; end++) isPlain &&= byte > ESCAPE && byte < 0x80
  from.start = end + 1
  if (isPlain) return bytes.toString("latin1", start, end)
  const units = Buffer.allocUnsafe((end - start) * 2)
  let length = 0
  for (let at = start; at < end;) {
    let unit = bytes[at++]!
    if (unit === ESCAPE) unit = bytes[at++]! - 1
    else if (unit >= 0x80) unit = ((unit & 3) << 14) | ((bytes[at++]! & 0x7f) << 7) | (bytes[at++]! & 0x7f)
    length = units.writeUInt16LE(unit, length)
  }
  return units.toString("utf16le", 0, length)
}

/** A signed count of digits, and the digits: of a negative number, those of its complement. */
export const writeBigint = (out: ByteWriter, value: bigint): void => {
  const count = (value < 0n ? -value : value).toString(16).length
  writeNumber(out, value < 0n ? -count : count)
  const digits = BigInt.asUintN(4 * count, value).toString(16)
  writeString(out, digits.padStart(count, "0"))
}

export const readBigint = (from: Slice): bigint => {
  const count = readNumber(from)
  const digits = BigInt(`0x${readString(from)}`)
  return count < 0 ? digits - (1n << BigInt(-4 * count)) : digits
}

export const writeKey = (out: ByteWriter, key: unknown): void => {
  if (typeof key === "string") return (out.byte(STRING), writeString(out, key))
  if (typeof key === "number") return (out.byte(NUMBER), writeNumber(out, key))
  if (typeof key === "bigint") return (out.byte(BIGINT), writeBigint(out, key))
  if (Array.isArray(key)) {
    out.byte(TUPLE)
    for (let i = 0; i < key.length; i++) writeKey(out, key[i])
    return out.byte(END)
  }
  checkNatural(key)
  out.byte(key === undefined ? UNDEFINED : key === null ? NULL : key ? TRUE : FALSE)
}

export const readKey = (from: Slice): unknown => {
  const kind = from.bytes[from.start++]
  if (kind === STRING) return readString(from)
  if (kind === NUMBER) return readNumber(from)
  if (kind === BIGINT) return readBigint(from)
  if (kind !== TUPLE) return kind === UNDEFINED ? undefined : kind === NULL ? null : kind === TRUE
  const items = []
  while (from.bytes[from.start] !== END) items.push(readKey(from))
  from.start++
  return items
}
