/** What a syntax tells a field about the file that it reads. */

/**
 * How values are spelled.
 *
 * - `strict`: only as the field prints them, give or take a sign and zeros. For space-separated lines and logs.
 * - `json`: a JSON value that is not in quotes.
 * - `lenient`: any spelling that can mean only one thing. For tables and JSON strings.
 * - `semicolon`: as `lenient`, in a table whose separator says that `1,234` has a decimal comma.
 * - `delimited`: as `lenient`, but the two decimal marks may mix, as long as no `1.234` is among them.
 */
export type Notation = "strict" | "json" | "lenient" | "semicolon" | "delimited"

export type Mark = "." | ","

/** What a file's earlier values decide for its later ones. Plain data, which is replaced and never changed. */
export interface Settled {
  /** It only ever refuses a value, and never changes what one means. */
  readonly decimalMark?: Mark | undefined
  /** For times without a year: the latest day read, counted from 1970, under the day that their field starts from. */
  readonly days?: Readonly<Record<string, number>> | undefined
}

/** Where readers keep what is settled: in a run, the reader's `Place`. */
export interface Memory {
  settled: Settled
}

/** For values that belong to no file, or are only being tried: nothing is settled, and nothing stays. */
export const NO_MEMORY: Memory = {
  get settled(): Settled {
    return {}
  },
  set settled(_: Settled) {}
}
