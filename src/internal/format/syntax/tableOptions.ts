/** What a format can say about a table. */

export interface Margins {
  /** How many lines at the top of each file to pass over, whatever they hold. */
  readonly skip?: number | undefined
  /** A line that starts with this, such as `"#"`, is passed over. */
  readonly comment?: string | undefined
  /**
   * Matches the first line after the rows, such as `/^Total,/`. It and the notes below it are passed over, but a
   * record below it is a bad line.
   */
  readonly footer?: RegExp | undefined
}

/** A name, one of several names, a position from 1, or the `nth` column from 1 that has a name. */
export type Column = string | ReadonlyArray<string> | number | { readonly name: string; readonly nth: number }

/** A field's column, or two whose cells it reads with a space between them. */
export type Columns = Column | { readonly join: readonly [Column, Column] }

export interface CsvOptions<Name extends string = string> extends Margins {
  /** The column that holds the keyword. Needed under a header where there are several kinds of line. */
  readonly tag?: string | undefined
  /** Without one, the first row shows whether it is a comma, semicolon, tab or `|`. A `sep=` line outranks both. */
  readonly separator?: string | undefined
  /** Another quote than `"`, or `false` where quotes are plain text. */
  readonly quote?: string | false | undefined
  /** Backslash escapes, as database dumps have: `\t`, `\n`, `\\`, `\"`, and `\N` for an absent value. */
  readonly escape?: "\\" | undefined
  /** How many rows the header has, or `false` for none. The default is 1. */
  readonly header?: number | boolean | undefined
  /** The column of each field that is not under its own name. */
  readonly columns?: { readonly [K in Name]?: Columns } | undefined
  /** A row may have any number of cells: those that it lacks are empty, and any more are passed over. */
  readonly ragged?: boolean | undefined
  /** Whether every row ends in a separator that the header lacks. If this is not said, the first row may show it. */
  readonly trailingSeparator?: boolean | undefined
  /** Whether quoted cells hold line breaks. If this is not said, they may, unless their lines read as rows. */
  readonly multiline?: boolean | undefined
  /** `false` prints text that a spreadsheet would run as it is, without a `'` before it. */
  readonly escapeFormulas?: boolean | undefined
}

/** A width, for a column that follows the field before it; or its first and last characters, counted from 1. */
export type Span = number | readonly [first: number, last: number]

export interface FixedWidthOptions<Name extends string = string> extends Margins {
  /** Where each field lies, and the tag. */
  readonly columns: { readonly [K in Name]: Span }
  /** The name in `columns` for the keyword. Needed where there are several kinds of line. */
  readonly tag?: string | undefined
  /** Text outside the columns is passed over, and a line may end anywhere. */
  readonly ragged?: boolean | undefined
}
