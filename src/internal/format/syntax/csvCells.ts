/** Takes the quotes and escapes off a scanned cell. */
import { BACKSLASH, includesByte, skipBlanks, textAt, trimBlanks } from "../../text/bytes.ts"
import { type Read, scratchFor, type Text } from "../../text/Text.ts"
import type { Separation } from "./scanSeparated.ts"

/** The escapes that MySQL and PostgreSQL write. After a backslash, any other character is itself. */
const named: Record<string, number> = { 0: 0, b: 8, t: 9, n: 10, v: 11, f: 12, r: 13, Z: 26 }
const unescaped = Uint8Array.from({ length: 256 }, (_, byte) => named[String.fromCharCode(byte)] ?? byte)

/** Byte by byte: replacing within a string holds every match at once. */
const readPlain = <A>(read: Read<A>, bytes: Buffer, start: number, end: number, doubled: number, escape: number) => {
  const plain = scratchFor(end - start)
  const to = plain.bytes
  let length = 0
  for (let at = start; at < end; at++) {
    const byte = bytes[at]!
    to[length++] = byte === escape ? unescaped[bytes[++at]!]! : byte
    if (byte === doubled) at++
  }
  return read(plain, 0, length)
}

export const unquoting = <A>(read: Read<A>, { escapes, quote }: Separation, keepsBlanks: boolean): Read<A> => {
  const escape = escapes ? BACKSLASH : -1
  const readQuoted: Read<A> = (text, start, end) => {
    const { bytes } = text
    const from = keepsBlanks ? start + 1 : skipBlanks(bytes, start + 1, end - 1)
    const to = keepsBlanks ? end - 1 : trimBlanks(bytes, from, end - 1)
    return includesByte(bytes, from, to, quote) || (escapes && includesByte(bytes, from, to, escape))
      ? readPlain(read, bytes, from, to, quote, escape)
      : read(text, from, to)
  }
  const readBare: Read<A> = escapes
    ? (text, start, end) =>
        includesByte(text.bytes, start, end, escape)
          ? readPlain(read, text.bytes, start, end, -1, escape)
          : read(text, start, end)
    : read
  return (text, start, end) =>
    text.bytes[start] === quote && end > start ? readQuoted(text, start, end) : readBare(text, start, end)
}

const readText: Read<string> = ({ bytes }, start, end) => textAt(bytes, start, end)

export const cellText = (text: Text, start: number, end: number, rules: Separation): string =>
  unquoting(readText, rules, true)(text, start, end)!
