/** The lines of a table that are not its rows: some at the top, comments, and a footer. */
import { foundAt, invalidSyntax, problem } from "../../diagnostic/problem.ts"
import { lineEnd, startsWith, textAt } from "../../text/bytes.ts"
import { plural } from "../../text/escape.ts"
import { impossible } from "../field/shape.ts"
import type { Context, ReadRecord, Syntax } from "./Syntax.ts"
import type { Margins } from "./tableOptions.ts"

export const MARGIN_OPTIONS = ["skip", "comment", "footer"] as const

const MOST_SKIPPED = 1_000_000

export const checkMargins = ({ comment, footer, skip = 0 }: Margins): void => {
  if (!Number.isInteger(skip) || skip < 0 || skip > MOST_SKIPPED) {
    impossible(`\`skip\` must be a number of lines, up to ${MOST_SKIPPED}`)
  }
  if (comment !== undefined && (typeof comment !== "string" || !/^\S.*$/.test(comment))) {
    impossible('`comment` must be the text that starts a comment line, such as "#"')
  }
  if (footer !== undefined && !(footer instanceof RegExp)) impossible("`footer` must be a RegExp, such as /^Total,/")
}

export const marginNotes = ({ comment, footer, skip }: Margins): Array<string> => [
  ...(skip ? [`Each file starts with ${plural(skip, "line")} to pass over.`] : []),
  ...(comment === undefined ? [] : [`Lines that start with ${JSON.stringify(comment)} are comments.`]),
  ...(footer === undefined ? [] : [`A line that matches ${footer} starts the footer.`])
]

/** What a printed table starts with: blank lines to be skipped, and then any header rows. */
export const topRows = ({ skip = 0 }: Margins, rows: ReadonlyArray<string> = []): Syntax["header"] =>
  skip + rows.length === 0 ? undefined : { row: [...Array<string>(skip).fill(""), ...rows].join("\n") }

export const commentTest = ({ comment }: Margins): ((bytes: Uint8Array, start: number) => boolean) => {
  const prefix = Buffer.from(comment ?? "")
  return (bytes, start) => prefix.length > 0 && startsWith(bytes, start, prefix)
}

// `search` takes no notice of where a global RegExp last stopped.
export const startsFooter = ({ footer }: Margins, bytes: Buffer, start: number): boolean =>
  footer !== undefined && textAt(bytes, start, lineEnd(bytes, start)).search(footer) >= 0

/** `hasBegun` says whether the rows have: a footer cannot come before them. */
export const withMargins = (
  margins: Margins,
  { cells, place }: Context,
  read: ReadRecord,
  hasBegun: () => boolean = () => true
): ReadRecord => {
  const { comment, footer, skip = 0 } = margins
  if (skip === 0 && comment === undefined && footer === undefined) return read
  const isComment = commentTest(margins)
  return (block, start) => {
    const { bytes } = block.text
    if (place.footer !== undefined && place.footer >= place.line) place.footer = undefined
    if (place.line <= skip || isComment(bytes, start)) {
      cells.end = lineEnd(bytes, start)
      cells.ignored = cells.end > start
      return undefined
    }
    const isFooter = hasBegun() && startsFooter(margins, bytes, start)
    const action = read(block, start)
    if (cells.incomplete || (!isFooter && place.footer === undefined)) return action
    place.footer ??= place.line
    if (isFooter || action === undefined) {
      cells.ignored = isFooter || cells.problem !== undefined
      cells.problem = undefined
      return undefined
    }
    const message = `this row reads as a record, but the footer starts above it, on line ${place.footer}`
    const detail = { ...invalidSyntax("no record below the footer", foundAt(bytes, start, cells.end)), message }
    return cells.fail(problem(detail, start, cells.end, "make `footer` match this line too, or not the one above"))
  }
}
