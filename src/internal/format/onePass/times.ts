/** ISO dates and times, converted where they stand. Any other spelling is left to the field's own reader. */
import { COMMA, SPACE } from "../../text/bytes.ts"
import type { Scalar } from "../field/shape.ts"
import { midnight, MINUTE, RANGE } from "../field/time/calendar.ts"
import { halfEnd } from "../field/time/iso.ts"
import type { LineCode } from "./LineCode.ts"

/**
 * Sets `word` to the four bytes at an offset, with each digit as its value; and leaves unless they are like `pattern`,
 * in which a 0 is any digit.
 */
const load = (offset: number, pattern: string): string => {
  const each = (byte: (character: string) => number): number =>
    Buffer.from(Array.from(pattern.padEnd(4, "?"), byte)).readInt32LE()
  const carry = each((own) => (own === "0" ? 6 : 0))
  const mask = each((own) => (own === "0" ? 0xf0 : own === "?" ? 0 : 0xff))
  return `word = view.getInt32(at + ${offset}, true) ^ ${each((own) => own.charCodeAt(0))}
    if (((word | word + ${carry}) & ${mask}) !== 0) break plain`
}

const pair = (index: number): string => `((word >> ${index * 8} & 15) * 10 + (word >> ${index * 8 + 8} & 15))`

/** As `inlineNumber`. */
export const inlineTime = (
  code: LineCode,
  { spec }: Scalar,
  { closes, ends, runsOn }: { readonly closes: string; readonly ends: ReadonlyArray<number>; readonly runsOn: boolean },
  done: (value: string) => string
): string | undefined => {
  const { name, precision = "milliseconds", style, zone = "UTC" } = spec
  if ((name !== "timestamp" && name !== "date") || style !== "iso" || precision !== "milliseconds") return undefined
  // Times of a zone mostly lack an offset, and are then worth remembering.
  if (zone !== "UTC") return undefined
  const clock = `if ((c = bytes[at]) === 84${ends.includes(SPACE) && !runsOn ? "" : " || c === 32"}) {
      ${load(1, "00:")}
      const hours = ${pair(0)}
      ${load(4, "00:")}
      const minutes = ${pair(0)}
      ${load(7, "00")}
      if (hours > 23 || minutes > 59 || ${pair(0)} > 59) break plain
      let millis = (hours * 60 + minutes) * ${MINUTE} + ${pair(0)} * 1000
      if ((c = bytes[(at += 9)]) === 46${ends.includes(COMMA) ? "" : " || c === 44"}) {
        for (n = 100; (c = bytes[++at] - 48) >>> 0 <= 9; n = n / 10 | 0) millis += c * n
        if (n === 100) break plain
      }
      if ((c = bytes[at]) === 90) at++
      else if (c === 43 || c === 45) {
        ${load(1, "00:")}
        n = ${pair(0)}
        ${load(4, "00")}
        if (n > 23 || ${pair(0)} > 59) break plain
        millis += (c - 44) * (n * 60 + ${pair(0)}) * ${MINUTE}
        at += 6
      }${runsOn ? ` else if (c === 44 || c === 32 && ((c = bytes[at + 1]) === 43 || c === 45 || (c | 32) === 122) || ${code.bind(halfEnd)}(bytes, at) >= 0) break plain` : ""}
      time += millis
    }`
  return `plain: {
    ${load(0, "0000")}
    n = ${pair(0)} * 100 + ${pair(2)}
    ${load(4, "-00-")}
    c = ${pair(1)}
    ${load(8, "00")}
    let time = ${code.bind(midnight)}(n, c, ${pair(0)})
    at += 10
    ${name === "date" ? "" : clock}
    if (!(time >= ${RANGE.min} && time <= ${RANGE.max} && ${closes})) break plain
    ${done("time")}
  }`
}
