/** Usual lines of a log: each value ends at the first place where it can, as in the general scanner's quick reading. */
import { BACKSLASH, includesByte, isBreak, QUOTE, SPACE } from "../../text/bytes.ts"
import type { Text } from "../../text/Text.ts"
import { cached } from "../field/cached.ts"
import { type Scalar, type Shape, withoutOptional } from "../field/shape.ts"
import { Cells } from "../syntax/Cells.ts"
import { afterExit, afterLiteral } from "../syntax/logEnds.ts"
import { END, type Exit } from "../syntax/logTemplate.ts"
import { type Layout, slotsOf } from "../syntax/readLog.ts"
import { LogScanner, type Slot as Placeholder } from "../syntax/scanLog.ts"
import { AT_BREAK, GIVE_UP, type LineCode, type OnePass, reached, type ReadCell, seek, stands } from "./LineCode.ts"
import { mayHold } from "./mayHold.ts"
import { Slots } from "./Slots.ts"
import { type Cell, ownReader, value } from "./value.ts"

const isPlain = (index: string): string => `((c = bytes[${index}]) > 32 && c < 0xc2)`

/** Whether one of the exits stands at `at`. If so, `after` is its end and `next` the placeholder that it leads to. */
const leaves = (code: LineCode, exits: ReadonlyArray<Exit>): string => {
  const tests = exits.map((exit) => {
    const { literal, next } = exit
    const { length } = literal
    // A space stands for any run of blanks.
    const then =
      next === END
        ? `((c = bytes[at + ${length}]) === 10 || c === 13)`
        : literal.at(-1) === SPACE
          ? isPlain(`at + ${length}`)
          : "true"
    const mayStand = length === 0 || literal[0] === SPACE ? `!${isPlain("at")}` : `bytes[at] === ${literal[0]}`
    const atAll = length === 0 && next !== END ? "true" : mayStand
    // At a line's end only blanks can stand, and this is the usual way to leave out an optional part.
    const notAtEnd = literal.some((byte) => byte !== SPACE) ? ` && !${AT_BREAK}` : ""
    const loosely = `${atAll}${notAtEnd} && (after = ${code.bind(afterExit)}(bytes, at, ${code.bind(exit)})) >= 0`
    const isExact = afterLiteral(Buffer.concat([literal, Buffer.from("x\n")]), 0, literal) === length
    return `((${isExact && stands(literal)} && ${then} ? (after = at + ${length}, true) : ${loosely}) && (next = ${next}, true))`
  })
  return `(${tests.join(" || ")})`
}

/** Where the first stop is not the value's end, the general scanner looks further. */
const cellOf = (code: LineCode, { closer, exits, opener }: Placeholder): Cell => {
  const closes = leaves(code, exits)
  if (closer !== 0) {
    const bytes = [closer, BACKSLASH, ...(closer === QUOTE ? [] : [opener])]
    return {
      notation: "strict",
      stops: { bytes },
      closes: `bytes[at] === ${closer} && ${closes}`,
      without: "no blanks"
    }
  }
  const firsts = exits.flatMap(({ literal }) => (literal.length > 0 ? [literal[0]!] : []))
  const without = firsts.includes(SPACE) ? "any blanks" : "outer blanks"
  return { notation: "strict", stops: { bytes: firsts }, closes, without }
}

const template = (code: LineCode, layout: Layout, isAlone: boolean): string => {
  const { escapes, lines, openings, tagName } = layout
  const placeholders = slotsOf(layout)
  const slots = new Slots(code, lines, tagName, (name) => name)
  const scanner = new LogScanner(new Cells(), openings, placeholders, escapes)
  const reader = (shape: Shape | undefined, own: Placeholder): ReadCell => {
    const plain = shape && ownReader(code, shape, "strict")
    const bits = shape && own.reach && (withoutOptional(shape) as Scalar).cacheBits
    const read = bits ? cached(plain!, bits) : plain
    const mayEscape = read !== undefined && own.isEnclosed && escapes !== "none"
    return (text, start) => {
      const end = scanner.usualEnd(text, start, own)
      const isOdd = (end === start && own.needsValue) || (mayEscape && includesByte(text.bytes, start, end, BACKSLASH))
      reached.end = isOdd ? -1 : end
      return isOdd ? undefined : read?.(text, start, end)
    }
  }
  const steps = placeholders.map((own, index) => {
    const { name = "", shape, variable = "c" } = slots.all.get(own.name) ?? {}
    const cell = cellOf(code, own)
    const isBare = own.closer === 0
    const skip = `${seek({ ...cell.stops, beyondAscii: isBare })}
      if (at > from && ${cell.closes}) break cell`
    const runsOn = own.reach !== undefined
    const usual = shape ? value(code, variable, name, shape, { ...cell, runsOn }, "break cell") : runsOn ? "" : skip
    return `if (next === ${index}) cell: {
      const from = (at = after)
      ${shape === undefined ? `${variable} = from` : ""}
      ${usual}
      ${code.outOfLine(shape ? variable : "c", reader(shape, own), "from")}
      if (!${leaves(code, own.exits)}) ${GIVE_UP}
    }`
  })
  // A keyword anywhere in the line might be reached by other ends for the values before it.
  const keywords = lines.map(({ keyword = "" }) => `${code.bind(mayHold(keyword))}(bytes, line, at)`)
  const late = (shape: Shape, name: string): ReadCell =>
    reader(shape, placeholders.find((own) => own.name === name) ?? placeholders[0]!)
  return `let after = 0, next = 0
    if (!${leaves(code, openings)}) ${GIVE_UP}
    ${steps.join("\n")}
    at = after
    ${slots.finish(late, isAlone ? `if (${keywords.join(" || ")}) ${GIVE_UP}` : GIVE_UP)}`
}

const holds = ({ bytes }: Text, start: number, word: Uint8Array): boolean => {
  for (let at = start; !isBreak(bytes[at]!); at++) {
    let length = 0
    while (length < word.length && bytes[at + length] === word[length]) length++
    if (length === word.length) return true
  }
  return false
}

export const logInOnePass = (layouts: ReadonlyArray<Layout>): OnePass => ({
  line: (code) => {
    // A line is for the first template that fits it, and none fits a line that lacks its landmark.
    const last = layouts.findIndex(({ landmark }, index) => landmark.length <= 1 || index === layouts.length - 1)
    const tried = layouts.slice(0, last + 1).map((layout, index) => {
      const test = index === last ? "" : `if (${code.bind(holds)}(text, at, ${code.bind(layout.landmark)}))`
      return `${test} { ${template(code, layout, layouts.length === 1)} }`
    })
    return `if (bytes[at] <= 32 || bytes[at] === 0xc2 || bytes[at] === 0xe3 && bytes[at + 1] === 0x80) ${GIVE_UP}
      ${tried.join(" else ")}`
  }
})
