/** Every line as it stands, blank ones too. */
import type { Tagged } from "../../diagnostic/types.ts"
import { textAt } from "../../text/bytes.ts"
import { seekBreak } from "../../text/seek.ts"
import { type Scalar, unprintable } from "../field/shape.ts"
import { text } from "../field/text.ts"
import { withLineFeeds } from "./events.ts"
import { compilePrinter } from "./printer.ts"
import type { Syntax } from "./Syntax.ts"

export const raw = (isMultiline = false): Syntax => {
  const field: Scalar = text("rest", { allowEmpty: true })
  const lines = [{ tag: "Line", keyword: undefined, fields: [["text", field] as const] }]
  return {
    name: "text",
    lines,
    usage: () => "<text>",
    check: () => {},
    reader: ({ cells }) => {
      const read = withLineFeeds(({ bytes }, start, end) => textAt(bytes, start, end), cells, "kept")
      return (block, start) => {
        if (!isMultiline) cells.end = seekBreak(block.text.view, start)
        return { _tag: "Line", text: read(block.text, start, cells.end) } as Tagged
      }
    },
    printer: () =>
      compilePrinter(lines, () => [
        [
          "text",
          (out, value) =>
            !isMultiline && /[\r\n]/.test(value) ? unprintable(value, "free of line breaks") : field.write(out, value)
        ]
      ]),
    continued: () => raw(true)
  }
}
