/**
 * Backslash escapes as Apache and nginx write them inside quoted fields. Both ways go byte by byte, since replacing
 * within a string holds every match at once.
 */
import { isUtf8 } from "node:buffer"
import { BACKSLASH, isDigit, SPACE, ZERO } from "../../text/bytes.ts"
import type { ByteWriter } from "../../text/ByteWriter.ts"
import { type Read, scratchFor } from "../../text/Text.ts"

const X = 0x78
const DELETE = 0x7f

const named = new Map(
  Array.from('bnrtv"]\\', (name, index) => [name.charCodeAt(0), '\b\n\r\t\v"]\\'.charCodeAt(index)])
)

const hexValue = (byte: number): number => {
  const lower = byte | 0x20
  return isDigit(byte) ? byte - ZERO : lower >= 0x61 && lower <= 0x66 ? lower - 0x57 : NaN
}

/** The byte that `\xHH` at `at` spells, or NaN. */
const escapedByte = (bytes: Buffer, at: number, end: number): number =>
  at + 4 <= end && bytes[at] === BACKSLASH && bytes[at + 1] === X
    ? hexValue(bytes[at + 2]!) * 16 + hexValue(bytes[at + 3]!)
    : NaN

/** Escaped bytes that are not text, such as a TLS greeting sent to a web server, stay escaped. */
export const readUnescaped = (read: Read, bytes: Buffer, start: number, end: number): unknown => {
  const text = scratchFor(end - start)
  const plain = text.bytes
  let length = 0
  for (let at = start; at < end;) {
    const [runStart, lengthBefore] = [at, length]
    let seen = 0
    for (let byte = 0; (byte = escapedByte(bytes, at, end)) >= 0; at += 4) seen |= plain[length++] = byte
    if (at === runStart) {
      const meant = bytes[at] === BACKSLASH && at + 1 < end ? named.get(bytes[at + 1]!) : undefined
      plain[length++] = meant ?? bytes[at]!
      at += meant === undefined ? 1 : 2
    } else if (seen >= 0x80 && !isUtf8(plain.subarray(lengthBefore, length))) {
      length = lengthBefore + bytes.copy(plain, lengthBefore, runStart, at)
    }
  }
  return read(text, 0, length)
}

const isControl = (byte: number): boolean => byte < SPACE || byte === DELETE

const hexDigits = Buffer.from("0123456789abcdef")

/** Escapes what has been written from `start` on. It works backwards, in place. */
export const escape = (out: ByteWriter, start: number, closer: number): void => {
  let at = out.length
  let added = 0
  for (let i = start, { bytes } = out; i < at; i++) {
    const byte = bytes[i]!
    if (isControl(byte)) added += 3
    else if (byte === BACKSLASH || byte === closer) added++
  }
  const bytes = out.reserve(added)
  for (let to = (out.length += added); to > at;) {
    const byte = bytes[--at]!
    if (isControl(byte)) {
      bytes[--to] = hexDigits[byte & 15]!
      bytes[--to] = hexDigits[byte >> 4]!
    }
    bytes[--to] = isControl(byte) ? X : byte
    if (isControl(byte) || byte === BACKSLASH || byte === closer) bytes[--to] = BACKSLASH
  }
}
