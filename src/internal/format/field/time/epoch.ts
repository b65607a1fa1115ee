/** Times as a count since 1970. */
import { COMMA, isDigit, POINT, textAt } from "../../../text/bytes.ts"
import type { Read } from "../../../text/Text.ts"
import { decimal } from "../decimal.ts"
import { int, withPlaces } from "../int.ts"
import { type Scalar, type Spec, unprintable } from "../shape.ts"
import { RANGE } from "./calendar.ts"

/** Each style's unit, and the decimals of a second that it stands for. */
export const EPOCHS = {
  epoch: ["seconds", 0],
  epochMillis: ["milliseconds", 3],
  epochMicros: ["microseconds", 6],
  epochNanos: ["nanoseconds", 9]
} as const

/** Nobody groups the thousands of a time, so a table's may have either mark. Finer digits are dropped. */
const seconds = (): Scalar<number> => {
  const count = decimal(3, RANGE)
  const reader: Scalar<number>["reader"] = (notation) => {
    const [withPoint, spelled] = [count.reader("strict"), count.reader(notation)]
    const isTable = notation !== "strict" && notation !== "json"
    const withComma = isTable ? decimal(3, { ...RANGE, decimalMark: "," }).reader("strict") : withPoint
    return (text, start, end) => {
      const { bytes } = text
      let point = end - 1
      while (point > start && isDigit(bytes[point]!)) point--
      if (bytes[point] !== POINT && bytes[point] !== COMMA) return spelled(text, start, end)
      const read = bytes[point] === POINT ? withPoint : withComma
      return read(text, start, Math.min(end, point + 4)) ?? spelled(text, start, end)
    }
  }
  return { ...count, reader }
}

/** Data frames write a round count with an exponent, which a decimal reads and an integer does not. */
const milliseconds = (): Scalar<number> => {
  const count = decimal(0, RANGE)
  const whole = int(RANGE).reader("strict")
  const reader: Scalar<number>["reader"] = (notation) => {
    const spelled = count.reader(notation)
    return notation === "strict" ? whole : (text, start, end) => whole(text, start, end) ?? spelled(text, start, end)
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
  const { why: _, ...scalar } =
    digits > 3 || written > 3 ? scaled(spec, written, digits) : written === 0 ? seconds() : milliseconds()
  return { ...scalar, spec, expected: `a time in ${unit} since 1970` }
}
