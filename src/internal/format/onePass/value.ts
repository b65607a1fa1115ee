/** The code for one cell's value, whatever syntax it is in. */
import { blankAt, COMMA, SPACE } from "../../text/bytes.ts"
import { hintFor } from "../../text/hints.ts"
import { type Read, readString } from "../../text/Text.ts"
import { choice, tagReader } from "../field/choice.ts"
import type { Notation } from "../field/notation.ts"
import { type Scalar, type Shape, withoutOptional } from "../field/shape.ts"
import { cellReader } from "../syntax/builder.ts"
import { hasOuterBlank } from "../syntax/printer.ts"
import type { Line } from "../syntax/Syntax.ts"
import { type LineCode, seek, stands, type Stops } from "./LineCode.ts"
import { inlineNumber } from "./numbers.ts"
import { inlineTime } from "./times.ts"
import { hashStep, lookUp } from "./Vocabulary.ts"

/** What a syntax says about the usual spelling of a cell. */
export interface Cell {
  readonly notation: Notation
  readonly stops: Stops
  /** Whether the cell ends at `at`. */
  readonly closes: string
  /** The blanks that a usual cell does not have. */
  readonly without: "no blanks" | "outer blanks" | "any blanks"
  /** A value may run past the first stop, for as long as it keeps its form. */
  readonly runsOn?: boolean
  /** Only numbers and times are read in line. */
  readonly onlyForms?: boolean
}

/** Up to this many are tried in turn, as the description spells them, before any is looked up. */
const FEW_KEYWORDS = 6

/** The number of a keyword that the format lacks. */
const OTHER_KIND = -1

/** The keyword as a field, whose value is the index of its kind of line. */
export const keywordField = (lines: ReadonlyArray<Line>): Scalar => {
  const keywords = lines.map((line) => line.keyword!)
  const known = tagReader(keywords)
  const read: Read = (text, start, end) => (start === end ? undefined : (known(text, start, end) ?? OTHER_KIND))
  return { ...choice(keywords), reader: () => read }
}

/** A field's own reader, behind whatever takes the syntax's quotes and escapes off. An absent value is `null`. */
export const ownReader = (
  { place }: LineCode,
  shape: Shape,
  notation: Notation,
  undo: (read: Read, scalar: Scalar) => Read = (read) => read
): Read => cellReader({ reader: (own) => undo((own as Scalar).reader(notation, place), own as Scalar) }, shape, "")

/** The expression for what an empty cell reads as. */
export const emptyValue = (code: LineCode, shape: Shape): string => {
  const value = shape.kind === "optional" ? (shape.default ?? null) : (shape as Scalar).mayBeEmpty ? "" : undefined
  return value === null || value === undefined ? String(value) : code.bind(value)
}

export const hasBlank = (bytes: Uint8Array, start: number, end: number): boolean => {
  for (let at = start; at < end; at++) if (blankAt(bytes, at) > 0) return true
  return false
}

const refusing = (read: Read, without: Cell["without"]): Read => {
  const isOdd = without === "no blanks" ? undefined : without === "outer blanks" ? hasOuterBlank : hasBlank
  return (text, start, end) => (start === end || isOdd?.(text.bytes, start, end) ? undefined : read(text, start, end))
}

/**
 * Statements that read the value at `at`, which must not be empty. If it is spelled as usual they set `target`, stop at
 * its end and run `done`. If not they fall through, with `at` anywhere.
 */
export const value = (code: LineCode, target: string, name: string, shape: Shape, cell: Cell, done: string): string => {
  const scalar = withoutOptional(shape) as Scalar
  const { closes, notation, onlyForms, runsOn = false, stops, without } = cell
  const ends = [...stops.bytes, ...(stops.either?.bytes ?? [])]
  const markers = shape.kind === "optional" ? shape.markers : []
  if (!markers.some((marker) => readString(scalar.reader(notation), marker) !== undefined)) {
    const finish = (result: string): string => `${target} = ${result}\n${done}`
    const endsAt = (characters: RegExp): boolean => ends.some((own) => characters.test(String.fromCharCode(own)))
    const inline = endsAt(/[\w.-]/)
      ? undefined
      : (inlineNumber(code, scalar, notation, { closes, isComma: ends.includes(COMMA) ? closes : "false" }, finish) ??
        (endsAt(/[:+]/) ? undefined : inlineTime(code, scalar, { closes, ends, runsOn }, finish)))
    if (inline !== undefined) return inline
  }
  if (onlyForms || runsOn) return ""
  // A word refuses blanks by itself.
  const isWord = shape === scalar && scalar.spec.name === "word" && scalar.parse !== undefined
  const read = refusing(ownReader(code, shape, notation), isWord ? "no blanks" : without)
  const words = shape === scalar && scalar.keywords && scalar.keywords.length <= FEW_KEYWORDS ? scalar.keywords : []
  const keywords = words
    .filter((word) => !Buffer.from(word).some((byte) => byte <= SPACE || ends.includes(byte)))
    .map(
      (word) => `if (${stands(word)}) {
        at += ${Buffer.byteLength(word)}
        if (${closes} && (${target} = ${code.bind(readString(read, word))}) !== undefined) { ${done} }
        at = start
      }`
    )
  if (scalar.cacheBits === undefined) {
    return `start = at
      ${seek(stops)}
      if (${closes} && (${target} = ${code.bind(read)}(text, start, at)) !== undefined) { ${done} }`
  }
  const vocabulary = code.vocabulary(shape, name, notation + without, read)
  return `start = at
    ${keywords.join("\n")}
    hash = 0
    ${seek(stops, hashStep("word"))}
    ${hashStep("(word & ((1 << (n << 3)) - 1))")}
    if (${closes}) {
      ${lookUp(code.bind(vocabulary))}
      ${name === "" ? "" : `${code.bind(hintFor(name))}.number = number`}
      if ((${target} = ${code.bind(vocabulary.values)}[number]) !== undefined) { ${done} }
    }`
}
