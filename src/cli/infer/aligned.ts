/** Columns that are lined up with spaces, as reports and commands print them. */
import * as Effect from "effect/Effect"
import { raw } from "../../internal/format/syntax/raw.ts"
import type { Syntax } from "../../internal/format/syntax/Syntax.ts"
import { isContinuation, skipBlanks, SPACE, trimBlanks } from "../../internal/text/bytes.ts"
import { seekBreak } from "../../internal/text/seek.ts"
import { Column } from "./Column.ts"
import { isValue } from "./header.ts"
import { distinct, fieldName } from "./names.ts"
import { type Description, formatCall } from "./render.ts"
import { type Input, SEEN, share, type Surveying } from "./survey.ts"

const RULE = /^[-= ]*[-=][-= ]*$/

/** Where each column starts: after a gap that every line has, and under a name if there are any. */
const startsOf = (rows: ReadonlyArray<ReadonlyArray<string>>, hasHeader: boolean): Array<number> => {
  const isGap = (at: number): boolean => rows.every((row) => (row[at] ?? " ") === " ")
  const width = Math.min(2000, Math.max(...rows.map(({ length }) => length)))
  const all = Array.from({ length: width }, (_, at) => at).filter((at) => !isGap(at) && (at === 0 || isGap(at - 1)))
  const has = (row: ReadonlyArray<string>, i: number): boolean =>
    row.slice(all[i], all[i + 1]).some((own) => own !== " ")
  return all
    .filter(
      (at, i) =>
        i === 0 ||
        isGap(at - 2) ||
        (has(rows[0]!, i) && share(rows.slice(Number(hasHeader)), (row) => has(row, i)) === 1)
    )
    .filter((at) => !hasHeader || at === all[0] || has(rows[0]!, all.indexOf(at)))
}

export const describeAligned = (input: Input): Surveying<Description | undefined> =>
  Effect.gen(function* () {
    const lines = input.sample.split(/\r\n?|\n/, 1000)
    const rows = lines.filter((line) => line.trim() !== "" && !RULE.test(line)).map((line) => Array.from(line))
    if (rows.length < 3 || input.sample.includes("\t") || !/\S {2}.*\S/.test(input.sample.slice(0, 5000)))
      return undefined
    const hasHeader = !rows[0]!.join("").split(" ").some(isValue)
    // The first column takes the margin, and each other the gap before it, for numbers that grow to the left.
    const found = startsOf(rows, hasHeader)
    const cell = (row: ReadonlyArray<string>, i: number): string =>
      row
        .slice(found[i], found[i + 1])
        .join("")
        .trim()
    const isTyped = (i: number): boolean => share(rows.slice(1), (row) => isValue(cell(row, i))) > 0.8
    if (found.length < 2 || !found.some((_, i) => isTyped(i))) return undefined
    const starts = found.map((at, i) => (i === 0 ? 0 : at - 1))
    const first = lines.findIndex((line) => line === rows[Number(hasHeader)]!.join(""))
    const once = distinct()
    const names = found.map((_, i) => once(fieldName(hasHeader ? cell(rows[0]!, i) : "", i + 1)))
    const columns = found.map((_, i) => new Column({ name: hasHeader ? cell(rows[0]!, i) : "", notation: "lenient" }))
    let [widest, isCut] = [0, false]
    const reader: Syntax["reader"] =
      ({ cells, place }) =>
      ({ text }, start) => {
        const { bytes } = text
        const end = trimBlanks(bytes, start, (cells.end = seekBreak(text.view, start)))
        if (place.line <= first || end === start) return undefined
        for (let [i, at, count] = [0, start, 0]; i < columns.length; i++) {
          const from = at
          for (const next = starts[i + 1] ?? Infinity; at < end && count < next; count++)
            while (isContinuation(bytes[++at]!));
          isCut ||= at < end && bytes[at] !== SPACE && bytes[at - 1] !== SPACE
          const left = skipBlanks(bytes, from, at)
          columns[i]!.see(text, left, trimBlanks(bytes, left, at))
          widest = Math.max(widest, count)
        }
        return SEEN
      }
    yield* input.scanFile({ ...raw(), reader })
    if (isCut) return undefined
    const widths = Object.fromEntries(
      names.map((name, i) => [name, (starts[i + 1] ?? Math.max(widest, starts[i]! + 1)) - starts[i]!])
    )
    return {
      summary: "fixed-width columns",
      noun: "Row",
      lines: [
        {
          keyword: undefined,
          fields: columns.map((column, i) => [names[i]!, column.field({ saved: input.saved, isOptional: false })])
        }
      ],
      format: (own) => formatCall("fixedWidth", own, { skip: first || undefined, columns: widths }),
      notes: []
    }
  })
