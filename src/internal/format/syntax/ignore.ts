/** Lines that do not matter, in any syntax. */
import { LF, skipBlanks, SLACK, textAt } from "../../text/bytes.ts"
import type { Write } from "../../text/ByteWriter.ts"
import { seekBreak } from "../../text/seek.ts"
import { impossible, unprintable } from "../field/shape.ts"
import type { Cells } from "./Cells.ts"
import { jsonArray } from "./jsonArray.ts"
import type { ReadRecord, Syntax } from "./Syntax.ts"

export interface IgnoreOptions {
  /** Lines whose keyword the format lacks. In a log without keywords, lines that lack every template's literal text. */
  readonly otherKinds?: boolean | undefined
  /** Lines in which this finds a match, well-formed or not. Of a record of several lines, the first is tested. */
  readonly matching?: RegExp | undefined
}

/** The same pattern, without the flags that make one test depend on the last. */
export const stateless = (pattern: RegExp, use: string): RegExp =>
  pattern instanceof RegExp
    ? new RegExp(pattern.source, pattern.flags.replace(/[gy]/g, ""))
    : impossible(`${use} must be a RegExp`)

const ignored = (cells: Cells): undefined => {
  cells.problem = undefined
  cells.ignored = true
  return undefined
}

const withoutOtherKinds =
  (read: ReadRecord, cells: Cells, sign: Syntax["otherKind"]): ReadRecord =>
  (block, start) =>
    read(block, start) ?? (cells.problem?.detail._tag === sign ? ignored(cells) : undefined)

const withoutMatches =
  (read: ReadRecord, cells: Cells, pattern: RegExp, spansLines: boolean): ReadRecord =>
  (block, start) => {
    const { bytes, view } = block.text
    const end = seekBreak(view, start)
    if (!pattern.test(textAt(bytes, start, end))) return read(block, start)
    // In most syntaxes a blank line is no record, and so is not counted.
    if (skipBlanks(bytes, start, end) === end) return read(block, start) && ignored(cells)
    cells.end = end
    // Only the syntax knows where such a record ends.
    if (spansLines) read(block, start)
    return cells.incomplete ? undefined : ignored(cells)
  }

const refusingMatches =
  (write: Write, pattern: RegExp): Write =>
  (out, value) => {
    const start = out.length
    write(out, value)
    out.reserve(SLACK)[out.length] = LF
    const line = textAt(out.bytes, start, seekBreak(out.view, start))
    if (pattern.test(line)) unprintable(value, `no match for ${pattern}, which the format ignores`)
  }

const hasKeywords = ({ csv, json, lines }: Syntax): boolean => {
  const named = csv ?? json
  return lines[0]?.keyword !== undefined && (named === undefined || named.tag !== undefined)
}

export const ignore = (syntax: Syntax, options: IgnoreOptions): Syntax => {
  if (syntax.items) return { ...syntax, ...jsonArray(ignore(syntax.items, options)) }
  const { otherKinds = false } = options
  const matching = options.matching === undefined ? undefined : stateless(options.matching, "`matching`")
  if (!otherKinds && matching === undefined) impossible("Format.ignore needs `otherKinds` or `matching`")
  const sign = syntax.otherKind ?? "UnknownAction"
  if (otherKinds && sign === "UnknownAction" && !hasKeywords(syntax)) {
    impossible("`otherKinds` needs kinds of line that keywords or log templates tell apart")
  }
  return {
    ...syntax,
    templates: undefined,
    continued: undefined,
    ignores: [...(syntax.ignores ?? []), { otherKinds, matching }],
    notes: [
      ...(syntax.notes ?? []),
      ...(otherKinds ? ["Lines of other kinds are ignored."] : []),
      ...(matching ? [`Lines that match ${matching} are ignored.`] : [])
    ],
    reader: (context) => {
      const { cells } = context
      const read = otherKinds
        ? withoutOtherKinds(syntax.reader({ ...context, ignoresOthers: sign === "InvalidSyntax" }), cells, sign)
        : syntax.reader(context)
      return matching
        ? withoutMatches(read, cells, matching, syntax.spansLines === true || syntax.csv !== undefined)
        : read
    },
    printer: () => (matching ? refusingMatches(syntax.printer(), matching) : syntax.printer())
  }
}
