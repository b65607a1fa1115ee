import type { Problem } from "../diagnostic/problem.ts"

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
    const larger = new Int32Array(index * 4)
    larger.set(this.bounds)
    this.bounds = larger
  }
}
