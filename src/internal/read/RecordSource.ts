import type { Detail, Diagnostic, Excerpt } from "../diagnostic/types.ts"
import type { Preamble } from "../format/syntax/Syntax.ts"

/** Takes one action. False keeps the source at that record. */
export type Accept = (action: any) => boolean

/** Why a source has stopped giving actions. Unless it is `dry`, it stands at a record until `advance`. */
export type Pause = "held" | "malformed" | "dry"

export interface BadLine {
  /** Undefined for more of an over-long line that has been reported. */
  readonly diagnostic: Diagnostic | undefined
  /** Nothing after it can be understood, so it stops a run under any policy. */
  readonly isFatal: boolean
  /** The line as its file has it, if the source was asked to keep rejects. */
  readonly bytes: Uint8Array
  /** What a rejects file must have before it, such as its header. */
  readonly preamble?: Preamble<Uint8Array> | undefined
  /** Its input's place among several. */
  readonly input?: number | undefined
}

/** What a record needs besides its text, to be reported or read again. Most records of a file share one. */
export interface Extra extends Pick<BadLine, "preamble"> {
  /** What the lines before it have settled: a `Place` without its position, as JSON. */
  readonly place: string
  /** For a rejects file. Undefined where that is the text itself. */
  readonly bytes: Uint8Array | undefined
  /** Of an item of a JSON array: its extent without punctuation, and the columns before the record. */
  readonly item: { readonly start: number; readonly end: number; readonly column: number } | undefined
}

/** A record within some UTF-8 of its file. `end` is the index of the line break after it. */
export interface RecordText {
  readonly copy: { readonly name: string; readonly bytes: Buffer }
  readonly start: number
  readonly end: number
  readonly line: number
  readonly extra: Extra
}

/**
 * Gives actions and bad lines, with their positions. It is synchronous: when it runs dry, its owner fills it again.
 * A run that stops at a record leaves the source standing just before it.
 */
export interface RecordSource {
  /** Hands over actions for as long as they are accepted. It allocates nothing for a line but its action. */
  read(accept: Accept): Pause
  advance(): void
  /** The file of the current record, as reports call it, and the lines that the record starts and ends on. */
  readonly name: string
  readonly line: number
  readonly lastLine: number
  /** That file's place among all the inputs, from 0. */
  readonly file: number
  /** Over all files so far. */
  readonly lines: number
  readonly ignored: number
  /** The lines of each input, where there may be several. */
  readonly linesByInput?: ReadonlyArray<number>
  /** The current record's input among several; and its text, which lasts until the source moves on. */
  readonly input?: number
  readonly text?: RecordText | undefined
  /** Those of each file that has been read to its end. */
  readonly linesByFile?: ReadonlyArray<{ readonly name: string; readonly lines: number }>
  excerpt(): Excerpt | undefined
  /** The current record as a bad line: for what is malformed in it, or else for `detail`. */
  badLine(detail?: Detail): BadLine
}
