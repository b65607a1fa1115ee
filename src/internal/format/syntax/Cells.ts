import { foundAt, invalidSyntax, type Problem, problem } from "../../diagnostic/problem.ts"
import { lineEnd } from "../../text/bytes.ts"

/** How many values a line of JSON, or one with a list, may hold. Each takes many times its bytes in memory. */
export const MOST_VALUES = 1 << 24

/**
 * A longer array is made at its full size, since growing it would take three times its memory. Any other is grown: one
 * made at its full size is holey to V8, and users' `toSpliced` on it many times slower.
 */
export const MOST_GROWN = 1 << 20

/** `at` is where the first value too many starts. */
export const tooManyValues = (bytes: Buffer, at: number, most: number): Problem =>
  problem(invalidSyntax(`no more than ${most} values in a line`, foundAt(bytes, at, lineEnd(bytes, at))), at, at)

/** Where reading stands in a JSON array, whose items need not start a line. */
export interface ArrayPlace {
  /** How many characters of the line are behind. */
  readonly column: number
  readonly after: "opening" | "item" | "comma" | "closing"
}

/** Where a scanner leaves the cells of one record. Reused, so that a line allocates nothing but its action. */
export class Cells {
  /** The start and end of each cell. An absent cell is empty. */
  bounds = new Int32Array(64)
  count = 0
  /** The index of the line break that ends the record. */
  end = 0
  /** Line breaks inside the record. */
  breaks = 0
  /** Some cell of the record has a backslash escape in it. */
  escaped = false
  /** The record runs past the block, and must be read again with more input. */
  incomplete = false
  /** The format says that this record does not matter. It is counted, and is no error. */
  ignored = false
  /** In a JSON array: the record without its punctuation, and what can be read after it. */
  item:
    | { readonly start: number; readonly end: number; readonly next: ArrayPlace | undefined | "nothing" }
    | undefined = undefined
  problem: Problem | undefined = undefined

  set(index: number, start: number, end: number): void {
    if (index * 2 >= this.bounds.length) this.grow(index)
    this.bounds[index * 2] = start
    this.bounds[index * 2 + 1] = end
  }

  start(index: number): number {
    return index < this.count ? this.bounds[index * 2]! : this.end
  }

  stop(index: number): number {
    return index < this.count ? this.bounds[index * 2 + 1]! : this.end
  }

  /** Records a problem, and gives what a reader then returns. */
  fail(problem: Problem): undefined {
    this.problem = problem
    return undefined
  }

  private grow(index: number): void {
    // Untouched pages cost nothing, so a huge table is made only once.
    const larger = new Int32Array(index > MOST_GROWN ? (MOST_VALUES + 1) * 2 : index * 4)
    larger.set(this.bounds)
    this.bounds = larger
  }
}
