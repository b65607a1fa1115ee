/** Holds back the rows that may be a footer, until a plain row shows that they are not. */
import { clip } from "../../internal/text/escape.ts"
import { escapeRegExp, withAnyNumbers } from "./code.ts"
import { isValue } from "./header.ts"

export const TOTAL =
  /^\W{0,3}((grand |sub-?)?totals?( general| général)?|(gesamt|end)?summe|sum|gesamt(ergebnis|betrag)?|insgesamt|totaal|totale|totalt|summa|suma|razem|итого|合計|合计|总计)\W{0,3}$/iu

const NOTE = /^[*(#©-]|:|\S \S+ \S|^(source|notes?|end|eof|trailer)\b/i
const MOST_HELD = 100

export interface Held {
  /** The text of its first line. */
  readonly text: string
  /** None if it is no row of this table. */
  readonly cells: ReadonlyArray<string> | undefined
  readonly firstCell: string
  readonly isAfterGap: boolean
}

export class Footer {
  readonly held: Array<Held> = []
  /** The patterns of rows that proved to be records. */
  private readonly earlier = new Set<string>()
  private readonly separator: string
  private readonly release: (cells: ReadonlyArray<string>) => void

  constructor(separator: string, release: (cells: ReadonlyArray<string>) => void) {
    this.separator = separator
    this.release = release
  }

  hold(row: Held): void {
    if (this.held.push(row) > MOST_HELD) this.flush(1)
  }

  flush(count = this.held.length): void {
    for (const row of this.held.splice(0, count)) {
      if (row.cells === undefined) continue
      if (this.earlier.size < MOST_HELD * 10 || TOTAL.test(row.firstCell)) this.earlier.add(this.patternOf(row))
      this.release(row.cells)
    }
  }

  /** At the end of the file, leaves only the footer held, and gives what matches it. */
  finish(startsWithValues: boolean): RegExp | undefined {
    const isRepeated = (row: Held): boolean => this.earlier.has(this.patternOf(row))
    const starts = ({ cells, firstCell, isAfterGap, text }: Held): boolean => {
      if (TOTAL.test(firstCell))
        return (
          (cells ?? []).filter((cell) => /\p{L}/u.test(cell) && !isValue(cell)).length <= 2 - Number(!startsWithValues)
        )
      if (/^`{3}$/.test(text)) return true
      if (isValue(firstCell) || !/\p{L}|^[-=_*]{3}/u.test(firstCell)) return false
      const isAlone = cells !== undefined || !text.includes(this.separator)
      return (
        startsWithValues ||
        ((isAfterGap || isAlone) &&
          NOTE.test(firstCell) &&
          (isAfterGap || /^\W|:|^(source|note|end)/i.test(firstCell))) ||
        (isAfterGap && cells === undefined)
      )
    }
    this.flush(this.held.findLastIndex(isRepeated) + 1)
    const first = this.held.findIndex(starts)
    this.flush(first < 0 ? undefined : first)
    if (this.held.some(isRepeated)) this.flush()
    // Below its first line, a footer need match only what could be taken for a record.
    const patterns = [
      ...new Set(this.held.filter(({ cells }, i) => i === 0 || cells).map((row) => this.patternOf(row)))
    ]
    return patterns.length === 0
      ? undefined
      : new RegExp(patterns.length === 1 ? `^${patterns[0]}` : `^(${patterns.join("|")})`)
  }

  private patternOf({ firstCell, text }: Held): string {
    const separator = escapeRegExp(this.separator)
    const end = text.indexOf(this.separator, text.indexOf(firstCell) + firstCell.length)
    if (TOTAL.test(firstCell) && end >= 0) return escapeRegExp(text.slice(0, end)) + separator
    let bare = text
    while (bare.endsWith(this.separator)) bare = bare.slice(0, -this.separator.length)
    if (bare.length > 50) return withAnyNumbers(clip(bare, 40).slice(0, -1))
    return `${withAnyNumbers(bare)}${bare === text ? "" : this.separator.length > 1 ? `(${separator})*` : `${separator}*`}$`
  }
}
