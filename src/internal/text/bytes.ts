export const TAB = 9
export const LF = 10
export const CR = 13
export const SPACE = 32
export const QUOTE = 34
export const PLUS = 43
export const COMMA = 44
export const MINUS = 45
export const POINT = 46
export const ZERO = 48
export const COLON = 58
export const OPEN_BRACKET = 91
export const BACKSLASH = 92
export const CLOSE_BRACKET = 93
export const OPEN_BRACE = 123
export const CLOSE_BRACE = 125

export const NO_BYTES: Uint8Array = new Uint8Array(0)

/** Bytes that may be read past the end of any text, so that words can be loaded four bytes at a time. */
export const SLACK = 32

export const isBreak = (byte: number): boolean => byte === LF || byte === CR

/** Whether a byte of UTF-8 is inside a character, rather than its first. */
export const isContinuation = (byte: number): boolean => (byte & 0xc0) === 0x80

/** Whether a UTF-16 unit is the first half of a pair. */
export const isHighSurrogate = (unit: number): boolean => (unit & 0xfc00) === 0xd800

export const isDigit = (byte: number): boolean => (byte - ZERO) >>> 0 <= 9

/** A table of 1 for each of these ASCII characters, and 0 for any other byte. */
export const byteSet = (characters: string): Uint8Array =>
  Uint8Array.from({ length: 256 }, (_, byte) => Number(characters.includes(String.fromCharCode(byte))))

/** Whether a byte is surely no line break, and starts no blank. */
export const isPlain = (byte: number): boolean => byte > SPACE && byte < 0xc2

/** The byte length of the space, tab, no-break space or ideographic space at `at`, or 0. */
export const blankAt = (bytes: Uint8Array, at: number): number => {
  const byte = bytes[at]!
  if (byte === SPACE || byte === TAB) return 1
  if (byte < 0xc2) return 0
  if (byte === 0xc2) return bytes[at + 1] === 0xa0 ? 2 : 0
  return byte === 0xe3 && bytes[at + 1] === 0x80 && bytes[at + 2] === 0x80 ? 3 : 0
}

export const skipBlanks = (bytes: Uint8Array, start: number, end: number): number => {
  let at = start
  for (let width = 0; at < end && (width = blankAt(bytes, at)) > 0;) at += width
  return at
}

/** Passes U+FEFF at a line's start: the byte-order mark of the file, or of one that was joined to it. */
export const skipMarks = (bytes: Uint8Array, start: number): number => {
  let at = start
  while (bytes[at] === 0xef && bytes[at + 1] === 0xbb && bytes[at + 2] === 0xbf) at += 3
  return at
}

export const skipDigits = (bytes: Uint8Array, start: number): number => {
  let at = start
  while (isDigit(bytes[at]!)) at++
  return at
}

export const trimBlanks = (bytes: Uint8Array, start: number, end: number): number => {
  let at = end
  while (at > start) {
    const last = bytes[at - 1]!
    const width = last === 0xa0 ? 2 : last === 0x80 ? 3 : 1
    if (at - width < start || blankAt(bytes, at - width) !== width) break
    at -= width
  }
  return at
}

/** The index of the line break at or after `start`. There must be one. */
export const lineEnd = (bytes: Uint8Array, start: number): number => {
  let at = start
  while (!isBreak(bytes[at]!)) at++
  return at
}

/** The index after the line break at `at`, taking CRLF as one. */
export const afterBreak = (bytes: Uint8Array, at: number, limit: number): number =>
  bytes[at] === CR && at + 1 < limit && bytes[at + 1] === LF ? at + 2 : at + 1

export const startsWith = (bytes: Uint8Array, at: number, prefix: Uint8Array): boolean => {
  for (let i = 0; i < prefix.length; i++) if (bytes[at + i] !== prefix[i]) return false
  return true
}

/** The index of the first `byte` from `start` on, or `end`. */
export const indexWithin = (bytes: Buffer, start: number, end: number, byte: number): number => {
  if (end - start < 16 || end >= bytes.length) {
    let at = start
    while (at < end && bytes[at] !== byte) at++
    return at
  }
  // Node's search is many times faster, but takes no end. So one is planted.
  const displaced = bytes[end]!
  bytes[end] = byte
  const at = bytes.indexOf(byte, start)
  bytes[end] = displaced
  return at
}

export const includesByte = (bytes: Buffer, start: number, end: number, byte: number): boolean =>
  indexWithin(bytes, start, end, byte) < end

/** A fresh string, never a slice of a larger one: a kept word pins no input. */
export const textAt = (bytes: Buffer, start: number, end: number): string => bytes.toString(undefined, start, end)
