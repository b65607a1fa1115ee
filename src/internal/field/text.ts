import { textAt } from "../text/bytes.ts"
import type { Read } from "../text/Text.ts"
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
  const whole = pattern && new RegExp(`^(?:${pattern.source})$`, pattern.flags.replace(/[gmy]/g, ""))
  const noun = type === "token" ? "a word" : "text"
  const expected = options.expected ?? (pattern ? `${noun} matching ${pattern}` : noun)

  const parse = (cell: string, isAscii = false): string | undefined => {
    if (cell.length === 0) return allowEmpty ? "" : undefined
    if (type === "token" && gap.test(cell)) return undefined
    let value: string | undefined = cell
    if (foldCase !== false) {
      value = foldCase === true ? cell.toLowerCase() : cell.toUpperCase()
      if (!isAscii && (value = normalised(value)) === undefined) return undefined
    }
    return whole === undefined || whole.test(value) ? value : undefined
  }

  const read: Read<string> = ({ bytes }, start, end) => {
    const cell = textAt(bytes, start, end)
    return parse(cell, cell.length === end - start)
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
