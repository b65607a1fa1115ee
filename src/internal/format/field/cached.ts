import { Code } from "../../text/generate.ts"
import type { Read } from "../../text/Text.ts"

/** An entry is the cell's length and up to seven 32-bit words of its bytes. */
const STRIDE = 8
const WORDS = STRIDE - 1
/** Most cells fit this many words, and the others are looked at only for a longer one. */
const USUAL_WORDS = 4
/** How many slots in a row a cell may be in. With one, a vocabulary of half the table would miss a fifth of the time. */
const PROBES = 4
/** After this many misses, a cache that has had fewer hits than misses is passed by for `REST` reads. */
const TRIAL = 1 << 15
const REST = 1 << 20

/** For each length, the masks that keep only the cell's own bytes of each word. */
const masks = new Int32Array((WORDS * 4 + 1) * STRIDE)
for (let index = 0; index < masks.length; index++) {
  const kept = Math.floor(index / STRIDE) - (index % STRIDE) * 4
  masks[index] = kept >= 4 ? -1 : kept <= 0 ? 0 : (1 << (kept * 8)) - 1
}

const multipliers = [0x9e3779b1, 0x85ebca6b, 0xc2b2ae35, 0x165667b1, 0xd3a2646d, 0xfd7046c5, 0xb55a4f09]

const eachWord = (from: number, to: number, spell: (word: number) => string, joint = "\n"): string =>
  Array.from({ length: to - from }, (_, index) => spell(from + index)).join(joint)

/**
 * Remembers what short cells were read as. Most columns repeat a small vocabulary, and a hit costs no allocation, case
 * folding or pattern match. The code is generated, so that its loops are unrolled and its tables are constants to V8.
 */
export const cached = <A>(read: Read<A>, bits: number): Read<A> => {
  const code = new Code()
  const entries = code.bind(new Int32Array(STRIDE << bits))
  const values = code.bind(new Array(1 << bits))
  const tally = code.bind({ hits: 0, misses: 0, resting: 0 })
  const [mask, plainly] = [code.bind(masks), `${code.bind(read)}(text, start, end)`]
  const load = (word: number): string =>
    `w${word} = view.getInt32(start + ${word * 4}, true) & ${mask}[(length << 3) | ${word}]
    hash ^= Math.imul(w${word}, ${multipliers[word]! | 0})`
  const differs = (word: number): string => `(${entries}[at | ${word + 1}] ^ w${word})`

  return code.build(
    "text, start, end",
    `const length = end - start
    if (${tally}.resting > 0) return ${tally}.resting--, ${plainly}
    if (length > ${WORDS * 4} || length <= 0) return ${plainly}
    const { view } = text
    let hash = 0, ${eachWord(0, WORDS, (word) => `w${word} = 0`, ", ")}
    ${eachWord(0, USUAL_WORDS, load)}
    const long = length > ${USUAL_WORDS * 4}
    if (long) { ${eachWord(USUAL_WORDS, WORDS, load)} }
    const home = Math.imul(hash ^ (hash >>> 15), 0x27d4eb2f) >>> ${32 - bits}
    let slot = home, at = slot << 3
    for (let probe = 1; ${entries}[at] !== 0; probe++) {
      if (((${entries}[at] ^ length) | ${eachWord(0, USUAL_WORDS, differs, " | ")}) === 0
        && (!long || (${eachWord(USUAL_WORDS, WORDS, differs, " | ")}) === 0)) {
        ${tally}.hits = (${tally}.hits + 1) & 0x3fffffff
        return ${values}[slot]
      }
      slot = home ^ (probe < ${PROBES} ? probe : ${tally}.misses % ${PROBES})
      at = slot << 3
      if (probe === ${PROBES}) break
    }
    if (++${tally}.misses === ${TRIAL}) {
      ${tally}.resting = ${tally}.hits < ${TRIAL} ? ${REST} : 0
      ${tally}.hits = ${tally}.misses = 0
    }
    const value = ${values}[slot] = ${plainly}
    ${entries}[at] = length
    ${eachWord(0, WORDS, (word) => `${entries}[at | ${word + 1}] = w${word}`)}
    return value`
  )
}
