/** Searches text four bytes at a time. Every text ends in a line break, so a search always ends. */
import { isBreak } from "./bytes.ts"

/** The byte in each quarter of a word. */
export const spread = (byte: number): number => Math.imul(byte, 0x01010101)

/** Sets the top bit of the first byte that is below `limit`, a spread of at most 0x80, and of no byte before it. */
const below = (word: number, limit: number): number => ((word - limit) | 0) & ~word

const firstMarked = (at: number, marks: number): number => (at + ((31 - Math.clz32(marks & -marks)) >> 3)) | 0

/** The index of the first control character, or of either spread byte, at or after `start`. */
export const seek = (view: DataView, start: number, one: number, other: number): number => {
  for (let at = start; ; at = (at + 4) | 0) {
    const word = view.getInt32(at, true)
    const marks =
      (below(word, 0x20202020) | below(word ^ one, 0x01010101) | below(word ^ other, 0x01010101)) & 0x80808080
    if (marks !== 0) return firstMarked(at, marks)
  }
}

/** The index of the first line break. */
export const seekBreak = (view: DataView, start: number): number => {
  for (let at = start; ; at++) if (isBreak(view.getUint8((at = seek(view, at, 0, 0))))) return at
}

/** The index of the first control character, or byte that may start a blank. */
export const seekBlank = (view: DataView, start: number): number => {
  for (let at = start; ; at = (at + 4) | 0) {
    const word = view.getInt32(at, true)
    const marks =
      (below(word, 0x21212121) | below(word ^ 0xc2c2c2c2, 0x01010101) | below(word ^ 0xe3e3e3e3, 0x01010101)) &
      0x80808080
    if (marks !== 0) return firstMarked(at, marks)
  }
}

/** The index of the first byte that is a space, a control character or beyond ASCII. */
export const seekBeyondWord = (view: DataView, start: number): number => {
  for (let at = start; ; at = (at + 4) | 0) {
    const word = view.getInt32(at, true)
    const marks = ((word - 0x21212121) | 0 | word) & 0x80808080
    if (marks !== 0) return firstMarked(at, marks)
  }
}

/** The index of the first byte that is a line break or beyond ASCII. */
export const seekBeyondAscii = (view: DataView, start: number): number => {
  for (let at = start; ; at = (at + 4) | 0) {
    const word = view.getInt32(at, true)
    const marks = (below(word ^ 0x0a0a0a0a, 0x01010101) | below(word ^ 0x0d0d0d0d, 0x01010101) | word) & 0x80808080
    if (marks !== 0) return firstMarked(at, marks)
  }
}
