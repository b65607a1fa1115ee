/** Usual lines of logfmt: pairs in any order, one space apart. */
import { BACKSLASH, includesByte, isBreak, QUOTE, SPACE } from "../../text/bytes.ts"
import { seek as seekByte, spread } from "../../text/seek.ts"
import type { Read } from "../../text/Text.ts"
import type { Shape } from "../field/shape.ts"
import { readUnescaped } from "../syntax/logEscapes.ts"
import type { Line } from "../syntax/Syntax.ts"
import { GIVE_UP, type OnePass, pass, reached, type ReadCell, seek, stands } from "./LineCode.ts"
import { printLogfmt } from "./printLine.ts"
import { type Slot, Slots } from "./Slots.ts"
import { type Cell, ownReader, value } from "./value.ts"

const EQUALS = 0x3d

const bare: Cell = { notation: "strict", stops: { bytes: [SPACE] }, closes: "bytes[at] <= 32", without: "no blanks" }
const inQuotes: Cell = { ...bare, stops: { bytes: [QUOTE, BACKSLASH] }, closes: "bytes[at] === 34" }

const anyValue =
  (read: Read | undefined): ReadCell =>
  (text, start) => {
    const { bytes, view } = text
    if (bytes[start] !== QUOTE) return read?.(text, start, (reached.end = seekByte(view, start, spread(SPACE), 0)))
    reached.end = -1
    for (let at = start + 1; ; at++) {
      const byte = bytes[(at = seekByte(view, at, spread(QUOTE), spread(BACKSLASH)))]!
      if (isBreak(byte) || (byte === BACKSLASH && isBreak(bytes[++at]!))) return undefined
      if (byte !== QUOTE) continue
      reached.end = at + 1
      return read?.(text, start + 1, at)
    }
  }

const unescaping =
  (read: Read): Read =>
  (text, start, end) =>
    text.bytes[start - 1] === QUOTE && includesByte(text.bytes, start, end, BACKSLASH)
      ? readUnescaped(read, text.bytes, start, end)
      : read(text, start, end)

export const logfmtInOnePass = (lines: ReadonlyArray<Line>, tagName: string | undefined): OnePass => ({
  printer: () => printLogfmt(lines, tagName),
  line: (code) => {
    const slots = new Slots(code, lines, tagName, (name) => name)
    const reader = (shape: Shape): ReadCell => anyValue(ownReader(code, shape, "strict", unescaping))
    const skip = `if (bytes[at] !== 34) { ${seek(bare.stops)} } else cell: {
        const from = at++
        ${seek(inQuotes.stops)}
        if (bytes[at++] === 34) break cell
        ${code.outOfLine("c", anyValue(undefined), "from")}
      }`
    const member = ({ name, shape, variable }: Slot): string =>
      shape === undefined
        ? `${variable} = at\n${skip}`
        : `cell: {
            const from = at
            if (bytes[at] === 34) { at++\n${value(code, variable, name, shape, inQuotes, "at++\nbreak cell")} }
            else { ${value(code, variable, name, shape, bare, "break cell")} }
            ${code.outOfLine(variable, reader(shape), "from")}
          }`
    const cases = [...slots.all].map(([name, slot]) => {
      const key = Buffer.from(`${name}=`)
      const isSeen = code.variable("false")
      return `if (c === ${key[0]} && ${stands(key)}) {
        if (${isSeen}) ${GIVE_UP}
        ${isSeen} = true
        at += ${key.length}
        ${member(slot)}
      }`
    })
    return `for (;; at++) {
        c = bytes[at]
        ${cases.join(" else ")} else {
          if (c === 34 || c === ${EQUALS} || c === 0xc2 || c === 0xe3) ${GIVE_UP}
          ${seek({ bytes: [SPACE, EQUALS] })}
          ${pass("=")}
          ${skip}
        }
        if (bytes[at] !== 32) break
      }
      ${slots.finish(reader)}`
  }
})
