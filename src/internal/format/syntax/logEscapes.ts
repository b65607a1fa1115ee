/** Backslashes inside quotes and brackets. Both ways go byte by byte: replacing in a string holds every match at once. */
import { isUtf8 } from "node:buffer"
import { BACKSLASH, isDigit, OPEN_BRACKET, QUOTE, SPACE, textAt, ZERO } from "../../text/bytes.ts"
import type { ByteWriter } from "../../text/ByteWriter.ts"
import { type Read, scratchFor } from "../../text/Text.ts"

/**
 * - `closing`: backslashes are special only directly before the closing character, as in Windows' rule for arguments.
 * - `full`: `\n`, `\\`, `\x1b`, `\u00e9` and the like, as web servers and Go write them.
 * - `none`: a backslash is never special.
 */
export type Escapes = "closing" | "full" | "none"

const X = 0x78
const DELETE = 0x7f

const named = new Map(
  Array.from('bfnrtv"]\\', (name, index) => [name.charCodeAt(0), '\b\f\n\r\t\v"]\\'.charCodeAt(index)])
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

const wholeCharacter = /^(?:\\ud[89ab][\da-f]{2}\\ud[c-f][\da-f]{2}|\\u(?!d[89a-f])[\da-f]{4})/i

/** The `\uHHHH` at `at`, or two that are a surrogate pair. */
const unicodeEscape = (bytes: Buffer, at: number, end: number): string | undefined =>
  bytes[at] === BACKSLASH && bytes[at + 1] === 0x75
    ? wholeCharacter.exec(textAt(bytes, at, Math.min(end, at + 12)))?.[0].toLowerCase()
    : undefined

/** Undoes `full` escapes. Bytes that are not text, such as a TLS greeting sent to a web server, stay escaped. */
export const readUnescaped = (read: Read, bytes: Buffer, start: number, end: number): unknown => {
  const text = scratchFor(end - start)
  const plain = text.bytes
  let length = 0
  for (let at = start; at < end;) {
    const [runStart, lengthBefore] = [at, length]
    let seen = 0
    for (let byte = 0; (byte = escapedByte(bytes, at, end)) >= 0; at += 4) seen |= plain[length++] = byte
    if (at > runStart) {
      if (seen >= 0x80 && !isUtf8(plain.subarray(lengthBefore, length))) {
        length = lengthBefore + bytes.copy(plain, lengthBefore, runStart, at)
      }
      continue
    }
    const unicode = unicodeEscape(bytes, at, end)
    if (unicode !== undefined) {
      length += plain.write(JSON.parse(`"${unicode}"`), length)
      at += unicode.length
    } else {
      const meant = bytes[at] === BACKSLASH && at + 1 < end ? named.get(bytes[at + 1]!) : undefined
      plain[length++] = meant ?? bytes[at]!
      at += meant === undefined ? 1 : 2
    }
  }
  return read(text, 0, length)
}

/** Undoes `closing` escapes: a run of backslashes before a closer, the value's own included, is halved. */
export const readHalved = (read: Read, bytes: Buffer, start: number, end: number, closer: number): unknown => {
  const text = scratchFor(end - start)
  let length = 0
  for (let at = start, run = 0; at <= end; at++) {
    const byte = bytes[at]!
    if (byte === closer) length -= (run + 1) >> 1
    run = byte === BACKSLASH ? run + 1 : 0
    text.bytes[length++] = byte
  }
  return read(text, 0, length - 1)
}

const isControl = (byte: number): boolean => byte < SPACE || byte === DELETE

const hexDigits = Buffer.from("0123456789abcdef")

/** Escapes what has been written from `start` on. */
export const escape = (out: ByteWriter, start: number, closer: number, escapes: Escapes): void => {
  const opener = closer === QUOTE ? QUOTE : OPEN_BRACKET
  const isSpecial = (byte: number): boolean =>
    byte === BACKSLASH || byte === closer || byte === opener || isControl(byte)
  let first = start
  while (first < out.length && !isSpecial(out.bytes[first]!)) first++
  if (first === out.length || escapes === "none") return
  const plain = Buffer.from(out.bytes.subarray(first, out.length))
  out.length = first
  let run = 0
  for (const byte of plain) {
    if (byte === closer) out.repeat(BACKSLASH, run + 1)
    if (escapes === "closing") run = byte === BACKSLASH ? run + 1 : 0
    else if (byte === BACKSLASH) out.byte(BACKSLASH)
    else if (byte !== closer && isSpecial(byte)) {
      out.raw(Uint8Array.of(BACKSLASH, X, hexDigits[byte >> 4]!, hexDigits[byte & 15]!))
      continue
    }
    out.byte(byte)
  }
  out.repeat(BACKSLASH, run)
}
