/** A record that has been parsed and waits for its turn, with enough of its text to be reported then. */
import { excerptAt, locate } from "../../diagnostic/locate.ts"
import { problem } from "../../diagnostic/problem.ts"
import type { Detail, Excerpt } from "../../diagnostic/types.ts"
import { afterBreak, LF, skipBlanks, trimBlanks } from "../../text/bytes.ts"
import type { BadLine, RecordText } from "../RecordSource.ts"

/** Where a file can be read again from. Plain data. */
export interface Restart {
  /** What the file's feed needs. */
  readonly cursor: unknown
  /** The file's mark, and its counts, up to there. */
  readonly mark: number | null
  readonly lines: number
  readonly ignored: number
}

/** A copy of some lines of a file, as UTF-8. */
export interface Copy {
  readonly name: string
  readonly bytes: Buffer
  /** The ordinal of its first entry, and how many of its entries still wait. */
  readonly first: number
  waiting: number
  /** For a run that saves: the place before its first entry, and the start and end of each. */
  readonly restart: Restart | undefined
  readonly extents: Array<number>
}

/** Why an entry has no action for the machine. */
export type Fault =
  | { readonly kind: "malformed"; readonly badLine: BadLine; readonly more: Array<BadLine> }
  | { readonly kind: "late"; readonly time: number }
  | { readonly kind: "threw"; readonly error: unknown }
  /** No record, but the first place that mending a bad line could change. */
  | { readonly kind: "barrier" }

export interface Entry extends RecordText {
  readonly time: number
  /** Counts the entries of its file. */
  readonly ordinal: number
  readonly action: unknown
  readonly fault: Fault | undefined
  readonly copy: Copy
}

/** The record alone, as a line. */
const textOf = ({ copy, end, start }: RecordText): Buffer =>
  Buffer.concat([copy.bytes.subarray(start, end), Uint8Array.of(LF)])

export const excerptOf = (entry: RecordText): Excerpt | undefined =>
  entry.end > entry.start ? excerptAt(textOf(entry), 0, 0, entry.end - entry.start) : undefined

export const lastLineOf = ({ copy, end, line, start }: Entry): number =>
  line + (copy.bytes.toString("latin1", start, end).match(/\r\n?|\n/g)?.length ?? 0)

/** It ends in an LF, as `TextSource` would give it. */
const recordOf = ({ copy: { bytes }, end, start }: RecordText): Uint8Array => {
  const line = bytes.subarray(start, afterBreak(bytes, end, bytes.length))
  return Buffer.concat(line.at(-1) === LF ? [line] : [line, Uint8Array.of(LF)])
}

export const badLineOf = (entry: RecordText, detail: Detail, hint?: string): BadLine => {
  const { copy, end, extra, line, start } = entry
  const { bytes, item, preamble } = extra
  const from = item?.start ?? skipBlanks(copy.bytes, start, end)
  const to = item?.end ?? trimBlanks(copy.bytes, from, end)
  const found = locate(problem(detail, from - start, to - start, hint), textOf(entry), 0, line, copy.name)
  const diagnostic = item && found.line === line ? { ...found, column: found.column + item.column } : found
  return { diagnostic, isFatal: false, bytes: bytes ?? recordOf(entry), preamble }
}
