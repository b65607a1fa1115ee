/**
 * A file that is one JSON array, however it is laid out. Its blocks may end at a comma as well as at a line break, and
 * so may its records: each is at most one item, with the punctuation around it.
 */
import { foundAt, invalidSyntax, problem, unclosedQuote } from "../../diagnostic/problem.ts"
import type { Detail, Tagged } from "../../diagnostic/types.ts"
import {
  BACKSLASH,
  byteSet,
  CLOSE_BRACE,
  CLOSE_BRACKET,
  COMMA,
  CR,
  isBreak,
  isContinuation,
  LF,
  OPEN_BRACE,
  OPEN_BRACKET,
  QUOTE,
  SPACE,
  TAB
} from "../../text/bytes.ts"
import { Text } from "../../text/Text.ts"
import type { ArrayPlace } from "./Cells.ts"
import type { Block, Context, Place, ReadRecord, Syntax } from "./Syntax.ts"
import { TRAILING_COMMA } from "./whyNotJson.ts"

type After = ArrayPlace["after"]

const isStructure = byteSet('{}[]", \t\r\n')

const expectations: Record<After, string> = {
  opening: 'an item or "]"',
  item: '"," or "]"',
  comma: "an item",
  closing: "the end of the input"
}

/** What is lacking, if the input ends here. */
export const unfinishedArray = ({ array }: Place): Detail | undefined => {
  if (array?.after === "closing") return undefined
  const expected = array === undefined ? "a JSON array" : expectations[array.after]
  return { _tag: "InvalidSyntax", message: `expected ${expected}, found the end of the input`, expected, found: "" }
}

class ArrayReader {
  private readonly context: Context
  private readonly readItem: ReadRecord
  /** For an item of several lines, made into one. */
  private joined = new Text(0)
  /** The opening quote of a string that its line does not close, or -1. */
  private openQuote = -1

  constructor(context: Context, readItem: ReadRecord) {
    this.context = context
    this.readItem = readItem
  }

  read(block: Block, start: number): Tagged | undefined {
    const { cells, maxRecordBytes, place } = this.context
    const { bytes } = block.text
    let after = place.array?.after
    let [at, from, to] = [start, start, start]
    for (; !isBreak(bytes[at]!); at++) {
      const byte = bytes[at]!
      const isOutside = after === undefined || after === "closing"
      if (byte === SPACE || byte === TAB) continue
      if (byte === COMMA && after === "item") {
        after = "comma"
        break
      }
      if (byte === OPEN_BRACKET && isOutside && from === to) after = "opening"
      else if (byte === CLOSE_BRACKET && (after === "opening" || after === "item")) after = "closing"
      else {
        // Objects outside any array are read too, as jq prints them and as a rejects file has them.
        const isItem = isOutside ? byte === OPEN_BRACE : after !== "item" && !",]}".includes(String.fromCharCode(byte))
        if (!isItem || from < to) return this.unexpected(bytes, at, after)
        const limit = Math.min(block.end, at + maxRecordBytes + 1)
        to = this.itemEnd(bytes, (from = at), limit)
        if (this.openQuote >= 0) return this.broken(bytes, unclosedQuote, this.openQuote)
        if (to === limit) return this.unended(block, from, limit - from > maxRecordBytes)
        after = isOutside ? "closing" : "item"
        at = to - 1
      }
    }
    const action = from < to ? this.item(block.text, from, to) : undefined
    cells.end = at
    cells.item = { start: from, end: to, next: after && { column: this.columnAfter(bytes, start, at), after } }
    return action
  }

  /** Only brackets and quotes are followed here. The rest is for the item's own reader to check. */
  private itemEnd(bytes: Buffer, start: number, limit: number): number {
    const { cells } = this.context
    this.openQuote = -1
    for (let at = start, depth = 0; at < limit; at++) {
      const byte = bytes[at]!
      if (isStructure[byte] === 0) continue
      if (byte === QUOTE) {
        const quote = at
        for (at++; at < limit && bytes[at] !== QUOTE; at++) {
          if (bytes[at] === BACKSLASH && at + 1 < limit) at++
          if (isBreak(bytes[at]!)) return (this.openQuote = quote)
        }
      } else if (byte === OPEN_BRACE || byte === OPEN_BRACKET) depth++
      else if (depth === 0) return at
      else if (byte === CLOSE_BRACE || byte === CLOSE_BRACKET) {
        if (--depth === 0) return at + 1
      } else if (byte === CR || (byte === LF && bytes[at - 1] !== CR)) cells.breaks++
    }
    return limit
  }

  /** The item's reader wants one line, with a break after it. */
  private item(text: Text, start: number, end: number): Tagged | undefined {
    const { cells } = this.context
    const { bytes } = text
    if (cells.breaks === 0) {
      const displaced = bytes[end]!
      bytes[end] = LF
      try {
        return this.readItem({ text, end: end + 1, final: true }, start)
      } finally {
        bytes[end] = displaced
      }
    }
    const length = end - start
    if (this.joined.bytes.length < length * 2 + 64) this.joined = new Text(length * 3 + 64)
    const line = this.joined.bytes
    for (let i = 0; i < length; i++) line[i] = isBreak(bytes[start + i]!) ? SPACE : bytes[start + i]!
    line[length] = LF
    const action = this.readItem({ text: this.joined, end: length + 1, final: true }, 0)
    const fault = cells.problem
    if (fault) cells.fail({ ...fault, start: fault.start + start, end: fault.end + start })
    return action
  }

  private columnAfter(bytes: Buffer, start: number, end: number): number {
    let column = 0
    for (let at = end; at >= start; at--) {
      if (isBreak(bytes[at]!)) return column
      if (!isContinuation(bytes[at]!)) column++
    }
    return column + (this.context.place.array?.column ?? 0)
  }

  private unended({ final, text }: Block, start: number, isTooLong: boolean): undefined {
    const { cells, maxRecordBytes: limit } = this.context
    if (isTooLong) {
      const detail: Detail = { _tag: "LineTooLong", message: `this item is longer than ${limit} bytes`, limit }
      return this.broken(text.bytes, detail, start, "it may lack a closing bracket; or raise `maxLineBytes`")
    }
    cells.incomplete = !final
    const detail = { ...invalidSyntax("the rest of this item", ""), message: "the input ends inside this item" }
    return final ? this.broken(text.bytes, detail as Detail, start) : undefined
  }

  private unexpected(bytes: Buffer, at: number, after: After | undefined): undefined {
    const found = foundAt(bytes, at, Math.max(at + 1, cutAfter(bytes, at)))
    const hint = after === "comma" && bytes[at] === CLOSE_BRACKET ? TRAILING_COMMA : undefined
    return this.broken(bytes, invalidSyntax(after ? expectations[after] : "a JSON array", found), at, hint)
  }

  /** After a fault in the array's own structure, there is no telling where items start. */
  private broken(bytes: Buffer, detail: Detail, at: number, hint?: string): undefined {
    const { cells } = this.context
    cells.end = cutAfter(bytes, at)
    cells.item = { start: at, end: cells.end, next: "nothing" }
    return cells.fail(problem(detail, at, at + 1, hint))
  }
}

/** The first place from `start` on at which a block could end. */
const cutAfter = (bytes: Buffer, start: number): number => {
  let at = start
  while (bytes[at] !== COMMA && !isBreak(bytes[at]!)) at++
  return at
}

export const jsonArray = (items: Syntax): Syntax => ({
  ...items,
  onePass: undefined,
  name: "JSON, as the items of one array",
  items,
  spansLines: true,
  reader: (context) => {
    const reader = new ArrayReader(context, items.reader(context))
    return (block, start) => reader.read(block, start)
  }
})
