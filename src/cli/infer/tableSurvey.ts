/** Reads a table under a layout, and learns its columns. */
import * as Effect from "effect/Effect"
import { cached } from "../../internal/format/field/cached.ts"
import type { Scalar } from "../../internal/format/field/shape.ts"
import type { Cells } from "../../internal/format/syntax/Cells.ts"
import { csv } from "../../internal/format/syntax/csv.ts"
import { cellText, unquoting } from "../../internal/format/syntax/csvCells.ts"
import type { Context, ReadRecord } from "../../internal/format/syntax/Syntax.ts"
import type { Column as Binding, CsvOptions } from "../../internal/format/syntax/tableOptions.ts"
import { lineEnd, textAt } from "../../internal/text/bytes.ts"
import { type Read, readString, type Text } from "../../internal/text/Text.ts"
import { Column } from "./Column.ts"
import { type Dialect, rules } from "./dialect.ts"
import { Footer, TOTAL } from "./Footer.ts"
import { type Group, Kinds } from "./Kinds.ts"
import type { Scan, Surveying, Tally } from "./survey.ts"

export interface Named {
  readonly name: string
  readonly heading: string
  readonly binding: Binding
}

export interface Layout
  extends Dialect, Pick<CsvOptions, "comment" | "header" | "multiline" | "ragged" | "skip" | "trailingSeparator"> {
  readonly separator: string
  readonly columns: ReadonlyArray<Named>
}

export class Rows implements Group {
  count = 0
  readonly columns: ReadonlyArray<Column>
  readonly readers: ReadonlyArray<Read>
  private readonly layout: Layout

  constructor(layout: Layout) {
    const notation = layout.separator === ";" ? "semicolon" : "lenient"
    this.layout = layout
    this.columns = layout.columns.map(({ heading }) => new Column({ name: heading, notation }))
    this.readers = this.columns.map(({ see }) => unquoting(see, rules(layout), false))
  }

  filled(): Map<string, number> {
    return new Map(this.layout.columns.map(({ name }, i) => [name, this.columns[i]!.filled]))
  }
}

export interface TableSurvey {
  readonly layout: Layout
  readonly kinds: Kinds<Rows>
  readonly tally: Tally
  readonly footer: RegExp | undefined
  /** The lines of the footer that the tally has as records, and as bad. */
  readonly inFooter: { readonly records: number; readonly bad: number }
  /** Bad rows with too few cells, or with empty ones too many. */
  readonly uneven: number
  /** Quoted cells whose lines look like rows. */
  readonly tall: number
  /** The most cells that a record has, up to its last that is not empty. */
  readonly widest: number
}

const ANY_CELL: Scalar = {
  kind: "scalar",
  spec: { name: "custom" },
  type: "token",
  expected: "",
  mayBeEmpty: true,
  reader: () => () => true,
  write: () => {},
  arbitrary: (fc) => fc.constant(true)
}

export const surveyTable = (layout: Layout, tag: string | undefined, scan: Scan): Surveying<TableSurvey> => {
  const { columns: named, ...options } = layout
  const own = rules(layout)
  const kinds = new Kinds(tag, () => new Rows(layout))
  const tagIndex = named.findIndex(({ name }) => name === tag)
  const kindOf = unquoting(kinds.of, own, false)
  const isTotal = unquoting(
    cached(({ bytes }, start, end) => TOTAL.test(textAt(bytes, start, end)), 10),
    own,
    false
  )
  const footer = new Footer(layout.separator, (cells) => {
    const group = tag === undefined ? kinds.rest : readString(kinds.of, cells[tagIndex]!)!
    group.count++
    group.columns.forEach((column, i) => readString(column.see, cells[i]!))
  })
  // Where a separator ends each row, one more empty cell shows a value that was split. A row may lack that separator.
  const unevenness = layout.trailingSeparator ? /MissingField|InvalidSyntax/ : /MissingField|ExtraField/
  let [uneven, tall, widest, lastLine] = [0, 0, 0, 0]

  /** A short first cell that starts with no digit is worth a closer look. */
  const mayBeTotal = (text: Text, cells: Cells): boolean => {
    let i = 0
    while (cells.start(i) === cells.stop(i) && i < cells.count) i++
    const [start, end] = [cells.start(i), cells.stop(i)]
    const last = text.bytes[end - 1]!
    return end - start < 20 && (last < 0x30 || last > 0x39) && isTotal(text, start, end) === true
  }

  const syntax = csv([{ tag: "Row", keyword: undefined, fields: named.map(({ name }) => [name, ANY_CELL]) }], {
    ...options,
    columns: Object.fromEntries(named.map(({ binding, name }) => [name, binding]))
  })
  const reader = (context: Context): ReadRecord => {
    const { cells, place } = context
    const read = syntax.reader(context)
    return (block, start) => {
      const { text } = block
      const action = read(block, start)
      if (cells.incomplete || (action === undefined && cells.problem === undefined)) return action
      const slots = place.header?.columns ?? []
      const isAfterGap = place.line > lastLine + 1
      lastLine = place.line + cells.breaks
      if (action === undefined || (cells.count === 1 && slots.length > 1) || mayBeTotal(text, cells)) {
        const cell = (i: number): string => cellText(text, cells.start(i), cells.stop(i), own).trim()
        const line = textAt(text.bytes, start, Math.min(start + 1000, lineEnd(text.bytes, start)))
        const row = action && slots.map(cell)
        const firstCell =
          row?.find(Boolean) ??
          line
            .split(layout.separator)
            .map((each) => each.replace(/^["\s]+|["\s]+$/g, ""))
            .find(Boolean) ??
          ""
        footer.hold({ text: line, cells: row, firstCell, isAfterGap })
        const fault = cells.problem?.detail._tag ?? ""
        if (unevenness.test(fault) && cells.count <= slots.length && cells.count > 1) uneven++
        if (cells.problem?.hint?.includes("`multiline: true`")) tall++
        if (action === undefined) return undefined
      } else {
        if (footer.held.length > 0) footer.flush()
        const group =
          tagIndex < 0 ? kinds.rest : kindOf(text, cells.start(slots[tagIndex]!), cells.stop(slots[tagIndex]!))!
        const { readers } = group
        group.count++
        for (let i = 0; i < readers.length; i++) readers[i]!(text, cells.start(slots[i]!), cells.stop(slots[i]!))
      }
      if (cells.count > widest) widest = cells.count
      return action
    }
  }
  return Effect.map(scan({ ...syntax, reader, onePass: undefined }), (tally) => {
    const groups = [...kinds.groups.values()]
    // A footer needs rows above it.
    if (groups.every(({ count }) => count === 0)) footer.flush()
    const pattern = footer.finish(groups.every(({ columns }) => columns[0]!.isTyped))
    const records = footer.held.filter(({ cells }) => cells).length
    return {
      layout,
      kinds,
      tally,
      footer: pattern,
      inFooter: { records, bad: footer.held.length - records },
      uneven,
      tall,
      widest
    }
  })
}
