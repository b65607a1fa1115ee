import { lowerCase } from "../field/text.ts"

/** A quick test that is passed by all text that has `word` in it, in any letter case, and by little else. */
export const mayHold = (word: string): ((bytes: Uint8Array, start: number, end: number) => boolean) => {
  const letters = Buffer.from(/[a-z\d]+/.exec(lowerCase(word))?.[0] ?? "")
  return (bytes, start, end) => {
    for (let at = start; at < end; at++) {
      let length = 0
      while (length < letters.length && (bytes[at + length]! | 0x20) === letters[length]) length++
      // The dotted capital I and the Kelvin sign have ASCII in their lower case.
      const next = bytes[at + length]
      if (length === letters.length || next === 0xc4 || next === 0xe2) return true
    }
    return false
  }
}
