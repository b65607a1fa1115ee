import { blankAt, isBreak, textAt } from "../text/bytes.ts"
import { type Read, readString } from "../text/Text.ts"
import { type Scalar, unprintable } from "./shape.ts"

export interface WordOptions {
  /** `true` lower-cases and `"upper"` upper-cases; both normalise to NFC. */
  readonly foldCase?: boolean | "upper"
  /** Must match the whole value, after case folding. */
  readonly pattern?: RegExp
  /** What a valid value is, for error messages: "PAT and six digits". */
  readonly expected?: string
}

export interface TextOptions extends WordOptions {
  readonly allowEmpty?: boolean
}

const UPPER = 1
const LOWER = 2
const NON_ASCII = 4
const GAP = 8

const classes = Uint8Array.from({ length: 256 }, (_, byte) => {
  if (byte >= 0x80) return NON_ASCII
  if (byte >= 0x41 && byte <= 0x5a) return UPPER
  if (byte >= 0x61 && byte <= 0x7a) return LOWER
  return isBreak(byte) || blankAt(Uint8Array.of(byte), 0) > 0 ? GAP : 0
})

const classesIn = (bytes: Uint8Array, start: number, end: number): number => {
  let seen = 0
  for (let at = start; at < end; at++) seen |= classes[bytes[at]!]!
  return seen
}

const hasBlank = (bytes: Uint8Array, start: number, end: number): boolean => {
  for (let at = start; at < end; at++) if (blankAt(bytes, at) > 0) return true
  return false
}

/** Normalising a run of combining marks takes quadratic time. No script needs a third of this many. */
const MOST_MARKS = 100
/** The marks from a place on, and those just before it. */
const marksAround = new RegExp(`(?<=(\\p{M}{0,${MOST_MARKS}}))\\p{M}{1,${MOST_MARKS + 1}}`, "uy")

/** A run that is too long covers one of the places tried. */
const hasTooManyMarks = (text: string): boolean => {
  for (let at = MOST_MARKS; at < text.length; at += MOST_MARKS) {
    marksAround.lastIndex = at
    const [after = "", before = ""] = marksAround.exec(text) ?? []
    if (Array.from(before + after).length > MOST_MARKS) return true
  }
  return false
}

const normalised = (text: string): string | undefined => (hasTooManyMarks(text) ? undefined : text.normalize("NFC"))

/** The form in which keywords and column names are compared. */
export const lowerCase = (text: string): string => normalised(text.toLowerCase()) ?? text

const samples = Array.from("abcXYZ019-_.,;:=+@'\"\\/[]{} \té€日ß😀")

export const text = (type: "token" | "text" | "rest", options: TextOptions): Scalar<string> => {
  const { allowEmpty = false, foldCase = false, pattern } = options
  const whole = pattern && new RegExp(`^(?:${pattern.source})$`, pattern.flags.replace(/[gmy]/g, ""))
  const noun = type === "token" ? "a word" : "text"
  const expected = options.expected ?? (pattern ? `${noun} matching ${pattern}` : noun)
  const inspects = type === "token" || foldCase !== false

  const read: Read<string> = ({ bytes }, start, end) => {
    if (start === end) return allowEmpty ? "" : undefined
    const seen = inspects ? classesIn(bytes, start, end) : 0
    if (type === "token" && (seen & GAP || (seen & NON_ASCII && hasBlank(bytes, start, end)))) return undefined
    let value: string | undefined = textAt(bytes, start, end)
    if (foldCase !== false) {
      if (foldCase === true && seen & (UPPER | NON_ASCII)) value = value.toLowerCase()
      if (foldCase === "upper" && seen & (LOWER | NON_ASCII)) value = value.toUpperCase()
      if (seen & NON_ASCII) value = normalised(value)
      if (value === undefined) return undefined
    }
    return whole === undefined || whole.test(value) ? value : undefined
  }

  const print = (value: string): string =>
    typeof value === "string" && (allowEmpty || value !== "") ? value : unprintable(value, expected)

  return {
    kind: "scalar",
    type,
    expected,
    why: (found) => {
      if (found === "") return "which is empty"
      if (type === "token" && /\s/.test(found)) return "which has a space in it"
      const isForMarks = foldCase !== false && !pattern && /\p{M}…$/u.test(found)
      return isForMarks ? `which has over ${MOST_MARKS} combining marks in a row` : undefined
    },
    mayBeEmpty: allowEmpty,
    reader: () => read,
    cacheBits: 14,
    print,
    write: (out, value) => out.text(print(value)),
    arbitrary: (fc) =>
      (whole
        ? fc.stringMatching(new RegExp(whole.source, whole.flags.replace("i", "")))
        : fc
            .string({ unit: fc.constantFrom(...samples, "\n", "\r\n"), maxLength: 6 })
            // CSV would print what a spreadsheet runs as a formula differently.
            .filter((sample) => !/^\s*[-=+@]|^[\t\r]/.test(sample))
      )
        .map((sample) => readString(read, sample))
        .filter((value): value is string => value !== undefined && readString(read, value) === value)
  }
}
