/** Events of several lines. One is complete when the next starts, or the input ends. */
import { foundAt, invalidSyntax, problem } from "../../diagnostic/problem.ts"
import type { Detail } from "../../diagnostic/types.ts"
import { afterBreak, LF, textAt, trimBlanks } from "../../text/bytes.ts"
import type { Write } from "../../text/ByteWriter.ts"
import { escapeControls } from "../../text/escape.ts"
import { seekBreak } from "../../text/seek.ts"
import { type Read, scratchFor } from "../../text/Text.ts"
import { impossible, unprintable } from "../field/shape.ts"
import { GIVE_UP, type OnePass } from "../onePass/LineCode.ts"
import type { Cells } from "./Cells.ts"
import { EventStarts } from "./EventStarts.ts"
import { stateless } from "./ignore.ts"
import type { Context, ReadRecord, Syntax } from "./Syntax.ts"

export interface MultilineOptions {
  /** Finds a match in the first line of each event, and in no other. */
  readonly start: RegExp
  /** An event of more lines is a bad one. The default is 10,000. */
  readonly maxLines?: number | undefined
}

/** Reads a cell of several lines with each of their ends as an LF, and with or without the blanks before those. */
export const withLineFeeds =
  (read: Read, cells: Cells, blanks: "kept" | "trimmed"): Read =>
  (text, start, end) => {
    const { bytes } = text
    if (cells.breaks === 0) return read(text, start, end)
    const plain = scratchFor(end - start)
    let length = 0
    for (let at = start; at < end;) {
      const lineEnd = Math.min(end, seekBreak(text.view, at))
      length += bytes.copy(plain.bytes, length, at, blanks === "kept" ? lineEnd : trimBlanks(bytes, at, lineEnd))
      if (lineEnd < end) plain.bytes[length++] = LF
      at = afterBreak(bytes, lineEnd, end)
    }
    return read(plain, 0, length)
  }

const reader = (
  read: ReadRecord,
  { cells, maxRecordBytes }: Context,
  opening: RegExp,
  maxLines: number
): ReadRecord => {
  const expected = `a line that starts an event, matching ${escapeControls(String(opening))}`
  const tooLong = (limit: number, unit: string, option: string, at: number): undefined => {
    const detail: Detail = { _tag: "LineTooLong", message: `this event is longer than ${limit} ${unit}`, limit }
    return cells.fail(problem(detail, at, at, `raise the limit with ${option}`))
  }
  const starts = new EventStarts(opening)
  return (block, start) => {
    const { bytes } = block.text
    const first = starts.kindAt(block, start)
    const firstEnd = (cells.end = starts.end)
    if (first === "blank") return undefined
    // `end` follows the last line that has any text; blank lines after it are not the event's.
    let [end, breaks, lines] = [firstEnd, 0, 1]
    let excess: "lines" | "bytes" | undefined
    for (let at = afterBreak(bytes, end, block.end); ; lines++) {
      if (at === block.end) {
        cells.incomplete = !block.final
        break
      }
      const kind = starts.kindAt(block, at)
      if (kind === "start") break
      const lineEnd = starts.end
      const isBlank = kind === "blank"
      const over = lines >= maxLines ? "lines" : lineEnd - start > maxRecordBytes ? "bytes" : undefined
      if (over !== undefined) {
        excess = isBlank ? undefined : over
        break
      }
      if (!isBlank) [end, breaks] = [lineEnd, lines]
      at = afterBreak(bytes, lineEnd, block.end)
    }
    if (cells.incomplete) return undefined
    cells.end = end
    cells.breaks = breaks
    if (first !== "start") {
      return cells.fail(problem(invalidSyntax(expected, foundAt(bytes, start, firstEnd)), start, start))
    }
    if (excess === "lines") return tooLong(maxLines, excess, "the format's `maxLines`", start)
    if (excess === "bytes") return tooLong(maxRecordBytes, excess, "`maxLineBytes`", start)
    const action = read(block, start)
    cells.end = end
    return action
  }
}

/** A usual event is one line, with the start of the next straight after it. */
const inOnePass = (single: OnePass, opening: RegExp): OnePass => ({
  line: (code, variant) =>
    `if (!${code.bind(new EventStarts(opening))}.isWholeEvent(block, at)) ${GIVE_UP}\n${single.line(code, variant)}`
})

const printer =
  (write: Write, opening: RegExp, maxLines: number): Write =>
  (out, value) => {
    const start = out.length
    write(out, value)
    const text = textAt(out.bytes, start, out.length)
    const lines = text.split("\n")
    const isBlank = (line: string): boolean => /^[ \t\xa0\u3000]*$/.test(line)
    const isEvent = lines.every((line, index) => (!isBlank(line) && opening.test(line)) === (index === 0))
    if (isEvent && lines.length <= maxLines && !isBlank(lines.at(-1)!) && !text.includes("\r")) return
    unprintable(
      value,
      `up to ${maxLines} lines with LF between, the last not blank, and only the first matching ${opening}`
    )
  }

export const multiline = (single: Syntax, { maxLines = 10_000, start }: MultilineOptions): Syntax => {
  const opening = stateless(start, "`start`")
  if (!Number.isInteger(maxLines) || maxLines < 1) impossible("`maxLines` must be an integer of at least 1")
  const syntax =
    single.continued?.() ?? impossible("Format.multiline takes a log or Format.raw, with nothing around it")
  return {
    ...syntax,
    onePass: syntax.onePass && inOnePass(syntax.onePass, opening),
    templates: undefined,
    continued: undefined,
    multiline: { start: opening, maxLines },
    spansLines: true,
    notes: [
      ...(syntax.notes ?? []),
      `An event starts at a line that matches ${opening}, and has up to ${maxLines} lines.`
    ],
    reader: (context) => reader(syntax.reader(context), context, opening, maxLines),
    printer: () => printer(syntax.printer(), opening, maxLines)
  }
}
