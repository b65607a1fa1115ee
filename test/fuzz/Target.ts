import type { Format } from "linemill"
import type { Dice } from "./Dice.ts"

export interface Expected {
  actions: Array<unknown>
  /** As much as the reference knows of each bad record. */
  faults: Array<{ line?: number; column?: number; _tag?: string }>
}

/** A format, a source of nearly good text for it, and what any text should read as. */
export interface Target {
  format: Format.Format<unknown>
  write(dice: Dice): string
  reference(text: string): Expected
}

export const noise = [
  ...Array.from('"""\\,;:|.-+eE019 \t\u00a0\u3000\n\r{}[]xu/TZ\0\x0b\x7f\u0301\ufeff\u2028àĀ日😀'),
  "\r\n",
  '""',
  "null",
  "\\x",
  "\\ud83d"
]

/** Some records, a few of them damaged, with line ends of every kind. */
export const someLines = (dice: Dice, record: () => string) => {
  const line = () => (dice.oneIn(3) ? dice.damaged(record(), noise).join("") : dice.oneIn(12) ? "" : record())
  const text = dice.upTo(6, () => line() + dice.pick(["\n", "\n", "\r\n", "\r"])).join("")
  return dice.oneIn(4) ? text + line() : text
}

export class Bad {
  readonly where: { column?: number; _tag?: string }

  constructor(where: Bad["where"] = {}) {
    this.where = where
  }
}

export const unmarked = (line: string) => line.replace(/^\ufeff+/, "")

/** A reference from the reading of one line: an action, `Bad`, or `undefined` for a blank. */
export const lineByLine = (readLine: (line: string) => unknown) => (text: string) => {
  const expected: Expected = { actions: [], faults: [] }
  for (const [index, line] of text.split(/\r\n|\r|\n/).entries()) {
    const result = readLine(unmarked(line))
    if (result instanceof Bad) expected.faults.push({ line: index + 1, ...result.where })
    else if (result !== undefined) expected.actions.push(result)
  }
  return expected
}
