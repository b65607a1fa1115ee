export interface Tagged {
  readonly _tag: string
}

/** The line that a report is about, clipped around the fault and with control characters escaped. */
export interface Excerpt {
  readonly text: string
  /** Where the fault lies in `text`. */
  readonly start: number
  readonly end: number
}

/** What every diagnostic has. Lines and columns count from 1; blank lines count; columns count characters. */
export interface Report<Tag extends string = string> {
  readonly _tag: Tag
  readonly source: string
  readonly line: number
  readonly column: number
  readonly message: string
  readonly excerpt: Excerpt | undefined
  /** The form that the line should have, or what to do about it. */
  readonly hint: string | undefined
}

export interface UnknownAction extends Report<"UnknownAction"> {
  readonly expected: string
  readonly found: string
}

export interface InvalidField extends Report<"InvalidField"> {
  /** The field's name; in JSON, its path. */
  readonly field: string
  readonly expected: string
  readonly found: string
}

export interface MissingField extends Report<"MissingField"> {
  readonly field: string
  readonly expected: string
}

export interface ExtraField extends Report<"ExtraField"> {
  readonly found: string
}

/** Broken JSON, or a log line that lacks its literal text. */
export interface InvalidSyntax extends Report<"InvalidSyntax"> {
  readonly expected: string
  readonly found: string
}

export interface UnclosedQuote extends Report<"UnclosedQuote"> {}

export interface InvalidText extends Report<"InvalidText"> {
  readonly encoding: string
}

export interface LineTooLong extends Report<"LineTooLong"> {
  readonly limit: number
}

/** More of a line that had been read as the last of a rotated file. */
export interface LineContinued extends Report<"LineContinued"> {
  readonly found: string
}

/** A record that comes too late for its place in the order. */
export interface LateRecord extends Report<"LateRecord"> {
  readonly time: number
  /** The time that its file, or the run, had already reached. */
  readonly mark: number
}

export interface TooFewRecords extends Report<"TooFewRecords"> {
  readonly declared: number
  readonly actual: number
  /** The line of the count, where there is one. */
  readonly countLine: number | undefined
}

export interface TooManyRecords extends Report<"TooManyRecords"> {
  readonly declared: number
  readonly countLine: number | undefined
}

export interface MissingColumn extends Report<"MissingColumn"> {
  readonly missing: ReadonlyArray<string>
}

export interface DuplicateColumn extends Report<"DuplicateColumn"> {
  readonly field: string
}

export interface RecordAboveHeader extends Report<"RecordAboveHeader"> {
  readonly headerLine: number
}

/** A line that does not fit the format. */
export type Malformed =
  | UnknownAction
  | InvalidField
  | MissingField
  | ExtraField
  | InvalidSyntax
  | UnclosedQuote
  | InvalidText
  | LineTooLong
  | LineContinued
  | LateRecord
  | TooFewRecords
  | TooManyRecords
  | MissingColumn
  | DuplicateColumn
  | RecordAboveHeader

/** A well-formed line that the machine refused. */
export interface Rejected<out R> extends Report<"Rejected"> {
  readonly reason: R
}

/** A machine that never rejects adds no `Rejected` to the type. */
export type RejectedIfAny<R> = [R] extends [never] ? never : Rejected<R>

export type Diagnostic<R = Tagged> = Malformed | RejectedIfAny<R>

type OwnFields<D> = D extends unknown ? Omit<D, "source" | "line" | "column" | "excerpt" | "hint"> : never

/** A diagnostic before it has a position. */
export type Detail = OwnFields<Diagnostic>
