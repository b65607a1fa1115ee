import { blankAt, CR, LF, SPACE } from "../../text/bytes.ts"
import { seekBeyondWord } from "../../text/seek.ts"
import type { Text } from "../../text/Text.ts"
import type { Cells } from "./Cells.ts"

/** Splits one line at runs of blanks, keeping at most `most` cells and one more to report. */
export const scanSpaced = (cells: Cells, { bytes, view }: Text, start: number, most: number): void => {
  let count = 0
  let cell = start
  let at = start
  for (;;) {
    const byte = bytes[(at = seekBeyondWord(view, at))]!
    const ends = byte === LF || byte === CR
    const width = byte === SPACE || ends ? 1 : blankAt(bytes, at)
    if (width === 0) {
      for (at++; bytes[at]! >= 0x80 && blankAt(bytes, at) === 0;) at++
      continue
    }
    if (at > cell && count <= most) cells.set(count++, cell, at)
    if (ends) break
    cell = at += width
  }
  cells.count = count
  cells.end = at
}
