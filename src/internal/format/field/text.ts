import { SPACE, textAt } from "../../text/bytes.ts"
import type { Read } from "../../text/Text.ts"
import { impossible, type Scalar, unprintable } from "./shape.ts"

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
const NON_PRINTING = 8
const ANY = 15

const classes = Uint8Array.from({ length: 256 }, (_, byte) => {
  if (byte >= 0x80) return NON_ASCII
  if (byte >= 0x41 && byte <= 0x5a) return UPPER
  if (byte >= 0x61 && byte <= 0x7a) return LOWER
  return byte <= SPACE ? NON_PRINTING : 0
})

/** What a cell may have in it. A look at a short one saves calls that would cost more. */
const classesIn = (bytes: Uint8Array, start: number, end: number): number => {
  if (end - start > 32) return ANY
  let seen = 0
  for (let at = start; at < end; at++) seen |= classes[bytes[at]!]!
  return seen
}

/** A line break, or what `blankAt` takes for a blank. */
const gap = /[ \t\r\n\xa0\u3000]/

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

/** Latin, Cyrillic, kana and the common ideographs have no marks among them, and are in NFC in any order. */
export const mayCompose = /[^\0-\u02ff\u0400-\u0482\u3041-\u3096\u30a0-\u30ff\u4e00-\u9fff]/

const normalised = (text: string): string | undefined =>
  !mayCompose.test(text) ? text : hasTooManyMarks(text) ? undefined : text.normalize("NFC")

/** The form in which keywords and column names are compared. */
export const lowerCase = (text: string): string => normalised(text.toLowerCase()) ?? text

const samples = Array.from("abcXYZ019-_.,;:=+@'\"\\/[]{} \té€日ß😀")

export const text = (type: "token" | "text" | "rest", options: TextOptions): Scalar<string> => {
  const { allowEmpty = false, foldCase = false, pattern } = options
  if (![true, false, "upper"].includes(foldCase)) impossible('`foldCase` must be true, false or "upper"')
  if (pattern !== undefined && typeof pattern?.source !== "string") impossible("`pattern` must be a RegExp")
  const whole = pattern && new RegExp(`^(?:${pattern.source})$`, pattern.flags.replace(/[gmy]/g, ""))
  const noun = type === "token" ? "a word" : "text"
  const expected = options.expected ?? (pattern ? `${noun} matching ${pattern}` : noun)
  const inspects = type === "token" || foldCase !== false

  const parse = (cell: string, seen = ANY): string | undefined => {
    if (cell.length === 0) return allowEmpty ? "" : undefined
    if (type === "token" && seen & (NON_PRINTING | NON_ASCII) && gap.test(cell)) return undefined
    let value: string | undefined = cell
    if (foldCase !== false) {
      if (foldCase === true && seen & (UPPER | NON_ASCII)) value = value.toLowerCase()
      if (foldCase === "upper" && seen & (LOWER | NON_ASCII)) value = value.toUpperCase()
      if (seen & NON_ASCII) value = normalised(value)
      if (value === undefined) return undefined
    }
    return whole === undefined || whole.test(value) ? value : undefined
  }

  const read: Read<string> = ({ bytes }, start, end) =>
    parse(textAt(bytes, start, end), inspects ? classesIn(bytes, start, end) : 0)

  const print = (value: string): string =>
    typeof value === "string" && (allowEmpty || value !== "") ? value : unprintable(value, expected)

  return {
    kind: "scalar",
    spec: { ...options, name: type === "token" ? "word" : type },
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
    parse,
    cacheBits: 14,
    cacheKey: [type, allowEmpty, foldCase, whole].join(),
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
        .map((sample) => parse(sample.toWellFormed()))
        .filter((value): value is string => value !== undefined && parse(value) === value)
  }
}
