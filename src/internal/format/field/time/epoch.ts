/** Times as a count since 1970. */
import { COMMA, isDigit, POINT, textAt } from "../../../text/bytes.ts"
import type { Read } from "../../../text/Text.ts"
import { decimal } from "../decimal.ts"
import { type Scalar, type Spec, unprintable } from "../shape.ts"
import { RANGE } from "./calendar.ts"
import { withPlaces } from "./precision.ts"

/** Each style's unit, and the decimals of a second that it stands for. */
export const EPOCHS = {
  epoch: ["seconds", 0],
  epochMillis: ["milliseconds", 3],
  epochMicros: ["microseconds", 6],
  epochNanos: ["nanoseconds", 9]
} as const

/** Nobody groups the thousands of a time, so a table's may have either mark. Finer digits are dropped. */
const inMillis = (places: number): Scalar<number> => {
  const count = decimal(places, RANGE)
  const withComma = decimal(places, { ...RANGE, decimalMark: "," }).reader("strict")
  const reader: Scalar<number>["reader"] = (notation) => {
    const [withPoint, spelled] = [count.reader("strict"), count.reader(notation)]
    const takesComma = notation !== "strict" && notation !== "json"
    return (text, start, end) => {
      const { bytes } = text
      let point = end - 1
      while (point > start && isDigit(bytes[point]!)) point--
      const isCut = places > 0 && (bytes[point] === POINT || (takesComma && bytes[point] === COMMA))
      const read = isCut && bytes[point] === COMMA ? withComma : withPoint
      return read(text, start, isCut ? Math.min(end, point + 4) : end) ?? spelled(text, start, end)
    }
  }
  return { ...count, reader }
}

const LONGEST = 40

/** A count of `10 ** -written` seconds, held as one of `10 ** -kept`. */
const scaled = (spec: Spec, written: number, kept: number): Scalar => {
  const perMilli = 10n ** BigInt(kept - 3)
  const [min, max] = [BigInt(RANGE.min) * perMilli, BigInt(RANGE.max + 1) * perMilli - 1n]
  const held = (count: bigint): number | bigint => (kept === 3 ? Number(count) : count)
  const read: Read = ({ bytes }, start, end) => {
    const cell = end - start > LONGEST ? "" : textAt(bytes, start, end)
    const [, whole, fraction = ""] = /^([+-]?\d+)(?:[.,](\d+))?$/.exec(cell) ?? []
    if (whole === undefined) return undefined
    const count = (BigInt(whole + fraction) * 10n ** BigInt(kept)) / 10n ** BigInt(written + fraction.length)
    return count >= min && count <= max ? held(count) : undefined
  }
  const places = Math.max(0, kept - written)
  const padding = 10n ** BigInt(Math.max(0, written - kept))
  return {
    kind: "scalar",
    spec,
    type: "number",
    expected: "",
    reader: () => read,
    extent: decimal(0, {}).extent!,
    write: (out, value) => {
      const fits = (kept === 3 ? Number.isInteger(value) : typeof value === "bigint") && value >= min && value <= max
      if (!fits) unprintable(value, `whole ${(spec.precision as string) ?? "milliseconds"} since 1970`)
      out.text(withPlaces(BigInt(value) * padding, places))
    },
    arbitrary: (fc) => fc.bigInt(min, max).map(held)
  }
}

export const epoch = (style: keyof typeof EPOCHS, digits: number, spec: Spec): Scalar => {
  const [unit, written] = EPOCHS[style]
  const { why: _, ...scalar } = digits === 3 && written <= 3 ? inMillis(3 - written) : scaled(spec, written, digits)
  return { ...scalar, spec, expected: `a time in ${unit} since 1970` }
}
