import type { Detail, Tagged } from "../../diagnostic/types.ts"
import type { Memory } from "../field/notation.ts"
import type { Fields } from "../field/shape.ts"
import type { Write } from "../../text/ByteWriter.ts"
import type { Text } from "../../text/Text.ts"
import type { ArrayPlace, Cells } from "./Cells.ts"
import type { JsonOptions } from "./jsonOptions.ts"
import type { Escapes } from "./logEscapes.ts"
import type { CsvOptions } from "./tableOptions.ts"

/** One kind of record, whatever syntax it is written in. */
export interface Line {
  readonly tag: string
  readonly keyword: string | undefined
  readonly fields: Fields
}

/** Whole lines of UTF-8: the byte before `end` is a line break, so scanning needs no bounds check. */
export interface Block {
  readonly text: Text
  readonly end: number
  /** No more lines can join these, so a record that is still open stays open. */
  readonly final: boolean
}

export interface Count {
  readonly value: number
  readonly line: number
}

/** What the first rows of a CSV file have settled. It is replaced, and never changed. */
export interface CsvHeader {
  /** The last line of the file's first header, or 0 if it has none. */
  readonly line: number
  readonly separator: string
  readonly width: number
  /** The index of each wanted column, in the order that the format names them. */
  readonly columns: ReadonlyArray<number>
  /** The header's rows as they were written. */
  readonly text?: string | undefined
  /** A `sep=` line named the separator. */
  readonly named?: boolean | undefined
  /** Whether a separator ends every row, once the first row has shown that. */
  readonly trailing?: boolean | undefined
}

/** The lines after which some records read as they did in their own file. */
export interface Preamble<T = string> {
  /** For the top of a file, and for after other records. */
  readonly first: T
  readonly later: T
  /** Records whose preambles have the same key can follow each other. */
  readonly key: string
}

/** How far one input has been read. Plain data: with the same format, reading can carry on from a copy. */
export interface Place extends Memory {
  /** The line on which the next record starts. */
  line: number
  section: number
  /** Records of that section so far. */
  records: number
  counts: Readonly<Record<string, Count>>
  header: CsvHeader | undefined
  /** The line on which a table's footer started. */
  footer?: number | undefined
  array?: ArrayPlace | undefined
}

export interface Context {
  readonly cells: Cells
  readonly place: Place
  readonly maxRecordBytes: number
  /** Lines that lack a log's literal text are ignored, so their faults need no words. */
  readonly ignoresOthers?: boolean
}

/**
 * Reads the record at `start` and leaves its extent in the context's cells. Without an action, either the cells hold
 * a problem, or they are `incomplete`, or the line is one to pass over.
 */
export type ReadRecord = (block: Block, start: number) => Tagged | undefined

export interface LogTemplate {
  readonly source: string
  readonly lines: ReadonlyArray<Line>
  readonly tagName: string | undefined
  readonly escapes: Escapes
}

/** Gives `before` with the record's line after it, or `undefined` if that is not a usual one. */
export type PrintLine = (before: string, record: any) => string | undefined

/** How a syntax has its usual lines read and printed. */
export interface OnePass<Code = any> {
  /** What the code depends on where a file stands, or `undefined` while no line is usual. Without it, nothing. */
  variant?(place: Place): object | undefined
  /** Statements that read from a line's start to its break, and set `action`. Not every format has any. */
  line(code: Code, variant: any): string | undefined
  printer?(): PrintLine
}

/** A way of writing some lines down: separated by spaces, as CSV, as JSON. */
export interface Syntax {
  /** Completes "lines of …". */
  readonly name: string
  readonly lines: ReadonlyArray<Line>
  usage(line: Line): string
  /** Throws if the lines cannot be written this way. */
  check(): void
  reader(context: Context): ReadRecord
  /** Reads its usual lines to the same result, faster. Whatever changes `reader` must see to this too. */
  readonly onePass?: OnePass | undefined
  /** Prints one record, without its line end. */
  printer(): Write
  /** The lines that are printed before any record; and, if an input needs them, the fault of one without. */
  readonly header?: { readonly row: string; readonly absent?: Detail }
  /** What a rejects file needs before the records that were read under `header`. */
  readonly preamble?: (header: CsvHeader | undefined) => Preamble | undefined
  /** The options of a CSV format. */
  readonly csv?: CsvOptions
  /** For a log that nothing has been put around: its templates, in the order that they are tried. */
  readonly templates?: ReadonlyArray<LogTemplate> | undefined
  /** The same syntax for events of several lines. Its reader finds the event's end in the cells when it is called. */
  readonly continued?: (() => Syntax) | undefined
  readonly multiline?: { readonly start: RegExp; readonly maxLines: number }
  readonly json?: JsonOptions
  /** For a file that is one JSON array: the syntax of an item. Records then end at commas too. */
  readonly items?: Syntax
  /** A record may hold line breaks. */
  readonly spansLines?: boolean
  /** The fault of a line of another kind, where that is not `UnknownAction`. */
  readonly otherKind?: Detail["_tag"] | undefined
  /** What `Format.ignore` has added to the reader. */
  readonly ignores?: ReadonlyArray<{ readonly otherKinds: boolean; readonly matching: RegExp | undefined }>
  /** The WHATWG name of the encoding that the format declares. */
  readonly encoding?: string
  /** What else `describe` says, a sentence each. */
  readonly notes?: ReadonlyArray<string>
  /** For a syntax described by something other than fields. */
  readonly described?: { readonly text: string; readonly schema: unknown; readonly tag: string | undefined }
}
