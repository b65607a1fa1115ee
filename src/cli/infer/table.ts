/** CSV and its relatives. */
import * as Effect from "effect/Effect"
import { columnKey } from "../../internal/format/syntax/csvColumns.ts"
import { plural } from "../../internal/text/escape.ts"
import { example, type FieldCodes } from "./code.ts"
import { type Grid, gridOf, hasFewQuotes, MOST_COLUMNS } from "./dialect.ts"
import { findTop, headings, isRule, isValue, type Top } from "./header.ts"
import { surveyKinds } from "./Kinds.ts"
import { distinct, fieldName } from "./names.ts"
import { type Description, formatCall } from "./render.ts"
import { type Input, type Scan, share, type Surveying } from "./survey.ts"
import { type Layout, type Named, type Rows, surveyTable, type TableSurvey } from "./tableSurvey.ts"

const named = (all: ReadonlyArray<string>, byName: boolean): Array<Named> => {
  const once = distinct(["_tag"])
  const keys = all.map(columnKey)
  const [totals, counts] = [new Map<string, number>(), new Map<string, number>()]
  for (const key of keys) totals.set(key, (totals.get(key) ?? 0) + 1)
  return all.map((heading, i) => {
    const key = keys[i]!
    const nth = counts.set(key, (counts.get(key) ?? 0) + 1).get(key)!
    const binding = !byName || key === "" ? i + 1 : totals.get(key) === 1 ? heading : { name: heading, nth }
    return { name: once(fieldName(heading, i + 1)), heading, binding }
  })
}

/** Without a header that the format could use, columns are taken in their order. */
const byPosition = (
  layout: Layout,
  { body, header, skip }: Top,
  all: ReadonlyArray<string>,
  width: number
): Layout => ({
  ...layout,
  header: false,
  skip: (header.length > 0 ? (body[0]?.line ?? skip) : skip) || undefined,
  columns: named(
    Array.from({ length: width }, (_, i) => all[i] ?? ""),
    false
  )
})

const layoutOf = ({ dialect, rows, width }: Grid, top: Top): Layout => {
  const { body, header, skip } = top
  const all = headings(header)
  const hashed = body.filter(({ text }) => text.startsWith("#"))
  const hasComments =
    hashed.length > 0 && hashed.every(({ cells }) => cells.length < width) && !header[0]?.text.startsWith("#")
  const hasOnlySep = skip === 1 && /^sep=/i.test(rows[0]!.text)
  const layout = {
    ...dialect,
    skip: hasOnlySep || skip === 0 ? undefined : skip,
    header: header.length > 1 ? header.length : undefined,
    comment: hasComments
      ? "#"
      : rows.some(isRule) && rows.every((row) => isRule(row) || !row.text.startsWith("--"))
        ? "--"
        : undefined,
    columns: named(all, header.length === 1)
  }
  if (header.length === 0) return byPosition(layout, top, [], width)
  const regular = body.filter(({ cells, filled }) => cells.length === width && filled > 0)
  if (all.length >= width || !regular.some(({ count }) => count > all.length)) return layout
  // R names its rows, and leaves that column out of the header.
  const hasRowNames =
    all.length === width - 1 &&
    regular.every(({ cells }) => cells.at(-1)) &&
    new Set(regular.map(({ cells }) => cells[0])).size === regular.length
  // A few rows that are too long are damaged.
  if (
    share(
      body.filter(({ filled }) => filled > 0),
      ({ cells }) => cells.length > all.length
    ) <= 0.5
  )
    return layout
  return byPosition(layout, top, hasRowNames ? ["row name", ...all] : all, width)
}

const badRows = ({ inFooter, tally }: TableSurvey): number => tally.bad - inFooter.bad

/** Another layout for what went wrong, unless that looks like damage. */
const mended = (survey: TableSurvey, grid: Grid, top: Top): Array<Layout> => {
  const { layout, tall, tally, uneven, widest } = survey
  // A ragged table would lose the cells beyond its last column.
  if (layout.ragged && widest > layout.columns.length) {
    return [
      byPosition(
        layout,
        top,
        layout.columns.map(({ heading }) => heading),
        Math.min(widest, MOST_COLUMNS)
      )
    ]
  }
  const bad = badRows(survey)
  if (bad === 0) return []
  const says = (pattern: RegExp): boolean =>
    tally.faults.some(({ excerpt, hint, message }) => pattern.test(`${message} ${hint} ${excerpt?.text}`))
  const isCommon = (count: number): boolean =>
    (count >= 2 && count * 5 >= tally.records + bad) ||
    count >= tally.records + bad ||
    (count >= 10 && count * 50 >= tally.records)
  const hasQuoteFault = tally.faults.some(({ _tag }) => _tag === "UnclosedQuote" || _tag === "InvalidSyntax")
  // A program that quotes other cells properly leaves no stray quotes.
  const quotesOften = grid.rows.filter(({ quoted }) => quoted > 0).length > tall + 2
  const changes: Array<Partial<Layout> | false> = [
    hasQuoteFault && !layout.escape && says(/\\["']/) && { escape: "\\" },
    !hasQuoteFault &&
      !layout.escape &&
      tally.faults.some(({ excerpt }) => excerpt?.text.includes(`\\${layout.separator}`)) && { escape: "\\" },
    hasQuoteFault &&
      layout.quote !== false &&
      hasFewQuotes(grid) &&
      (layout.separator !== "," || isCommon(bad)) && { quote: false },
    tall > 0 && (quotesOften ? bad : tall) > 2 && { multiline: true },
    layout.header !== false &&
      !layout.ragged &&
      !layout.trailingSeparator &&
      isCommon(uneven) && { trailingSeparator: true },
    !layout.ragged &&
      (isCommon(uneven) || (layout.header === false && !hasQuoteFault && isCommon(bad))) && {
        ragged: true,
        trailingSeparator: undefined
      }
  ]
  return changes.flatMap((change) => (change ? [{ ...layout, ...change }] : []))
}

/** Takes each change that leaves fewer bad rows. */
const settle = (first: TableSurvey, grid: Grid, top: Top, scan: Scan): Surveying<TableSurvey> =>
  Effect.gen(function* () {
    for (const layout of mended(first, grid, top)) {
      const next = yield* surveyTable(layout, first.kinds.tag, scan)
      const isWider = layout.columns.length > first.layout.columns.length
      const isBetter = layout.quote === first.layout.quote ? badRows(next) < badRows(first) : badRows(next) === 0
      if ((isWider || isBetter) && !next.kinds.isBroken) return yield* settle(next, grid, top, scan)
    }
    return first
  })

/** Rows that start with a keyword, which says how many cells they have. Gives that number for each. */
const widthsByKeyword = ({ rows }: Grid): Map<string, number> | undefined => {
  const widths = new Map<string, number>()
  const all = rows.filter(({ filled }) => filled > 0)
  for (const { cells } of all) {
    const keyword = cells[0]!
    if (!/^\p{L}[\w-]{0,15}$/u.test(keyword) || (widths.get(keyword) ?? cells.length) !== cells.length) return undefined
    widths.set(keyword, cells.length)
  }
  return new Set(widths.values()).size > 1 &&
    widths.size < all.length &&
    widths.size <= 20 &&
    all[0]!.cells.some(isValue)
    ? widths
    : undefined
}

const fieldsOf = (
  { kinds, layout }: TableSurvey,
  rows: Rows,
  saved: number,
  keep: (index: number) => boolean
): FieldCodes => {
  const marks = new Set(
    [...kinds.groups.values()].flatMap(({ columns }) => columns.flatMap(({ numbers }) => numbers?.mark ?? []))
  )
  const hasNulls = layout.escape !== undefined && layout.quote === false && !layout.ragged
  const mark = marks.size === 1 ? [...marks][0] : undefined
  return layout.columns.flatMap(({ name }, i) =>
    keep(i) ? [[name, rows.columns[i]!.field({ saved, mark, isOptional: false, hasNulls })] as const] : []
  )
}

const describeByKeyword = (
  input: Input,
  grid: Grid,
  widths: ReadonlyMap<string, number>
): Surveying<Description | undefined> =>
  Effect.gen(function* () {
    const columns = named(["column1", ...Array<string>(Math.max(...widths.values()) - 1).fill("")], false)
    const survey = yield* surveyTable(
      { ...grid.dialect, header: false, ragged: true, columns },
      "column1",
      input.scanFile
    )
    if (survey.kinds.isBroken || survey.widest > columns.length) return undefined
    const widthOf = (keyword: string, rows: Rows): number =>
      widths.get(keyword) ?? rows.columns.findLastIndex(({ filled }) => filled > 0) + 1
    return {
      summary: "rows that start with a keyword",
      noun: "Row",
      tag: "kind",
      lines: [...survey.kinds.groups].map(([keyword = "", rows]) => ({
        keyword,
        fields: fieldsOf(survey, rows, input.saved, (i) => i > 0 && i < widthOf(keyword, rows))
      })),
      format: (lines) => formatCall("csv", lines, { ...grid.dialect, header: false, footer: survey.footer }),
      notes: []
    }
  })

const SEPARATORS: Readonly<Record<string, string>> = {
  ",": "CSV",
  ";": "CSV with semicolons",
  "\t": "tab-separated values"
}

export const describeTable = (input: Input, found: Grid | undefined): Surveying<Description | undefined> =>
  Effect.gen(function* () {
    // A table of one column is read with a separator that it lacks, or else with the usual one.
    const grid = found ?? gridOf(input.sample, { separator: input.sample.includes(",") ? ";" : "," })
    const widths = widthsByKeyword(grid)
    const byKeyword = widths && (yield* describeByKeyword(input, grid, widths))
    if (byKeyword) return byKeyword
    const top = findTop(grid)
    const tried = yield* settle(
      yield* surveyTable(layoutOf(grid, top), undefined, input.scanSample),
      grid,
      top,
      input.scanSample
    )
    if (tried.tally.isStopped || badRows(tried) > tried.tally.records + 1) return undefined
    const whole = yield* surveyKinds(input, 2, (tag, scan) => surveyTable(tried.layout, tag, scan))
    const survey = yield* settle(whole, grid, top, input.scanFile)
    const { footer, inFooter, kinds, layout, tally } = survey
    const { tag } = kinds
    const hasHeader = layout.header !== false
    const lines = [...kinds.groups].map(([keyword, rows]) => {
      const isUsed = (i: number): boolean =>
        rows.columns[i]!.filled > 0 || (tag === undefined && (!hasHeader || layout.columns[i]!.heading !== ""))
      return {
        keyword,
        fields: fieldsOf(survey, rows, input.saved, (i) => layout.columns[i]!.name !== tag && isUsed(i))
      }
    })
    const used = new Set([tag, ...lines.flatMap(({ fields }) => fields.map(([name]) => name))])
    const bound = layout.columns.filter(
      ({ binding, name }) =>
        used.has(name) &&
        (hasHeader ? typeof binding !== "string" || columnKey(binding) !== columnKey(name) : tag !== undefined)
    )
    // To TypeScript every object has a `constructor`, which is no column.
    if (bound.length > 0) bound.push(...layout.columns.filter(({ name }) => used.has(name) && name in Object.prototype))
    const columns = bound.length > 0 ? Object.fromEntries(bound.map(({ binding, name }) => [name, binding])) : undefined
    const { comment, escape, header, multiline, quote, ragged, separator, skip, trailingSeparator } = layout
    const title = grid.rows.find(({ filled }) => filled > 0)
    const options = {
      tag,
      separator: separator === "," ? undefined : separator,
      quote,
      escape,
      multiline,
      skip,
      comment,
      header,
      ragged,
      trailingSeparator,
      footer,
      columns
    }
    return {
      summary: SEPARATORS[separator] ?? "a table",
      noun: "Row",
      tag,
      lines,
      format: (own) => formatCall("csv", own, options),
      notes: [
        skip !== undefined &&
          title &&
          title.line < (top.header[0]?.line ?? skip) &&
          `\`skip\` passes over ${plural(skip, "line")} at the top: ${example(title.text)}.`,
        top.isAssumed &&
          hasHeader &&
          "The first row is taken for the header. If it is a record, say `header: false`, and drop `columns`.",
        top.header.length === 0 && "The file has no header, so the names are yours to choose.",
        top.header.length > 0 &&
          !hasHeader &&
          "Some rows are wider than the header, so the columns are taken in their order.",
        multiline && "Some quoted cells have lines that look like rows. If those are rows, remove `multiline`.",
        ragged && "The rows are not all as wide as the columns, so `ragged` lets a row have any number of cells.",
        footer && `\`footer\` passes over ${plural(inFooter.records + inFooter.bad, "line")} at the end.`
      ].filter((note) => typeof note === "string"),
      tally: {
        records: tally.records - inFooter.records,
        bad: badRows(survey),
        faults: tally.faults.slice(0, badRows(survey))
      }
    }
  })
