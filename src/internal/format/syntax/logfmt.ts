/** `key=value` pairs in any order. A value with spaces is in quotes, with escapes. */
import { foundAt, invalidSyntax, type Problem, problem, unclosedQuote } from "../../diagnostic/problem.ts"
import { BACKSLASH, includesByte, isBreak, lineEnd, QUOTE, skipBlanks, SPACE, TAB, textAt } from "../../text/bytes.ts"
import type { Write } from "../../text/ByteWriter.ts"
import { writeJsonString } from "../../text/json.ts"
import { seek, spread } from "../../text/seek.ts"
import type { Read, Text } from "../../text/Text.ts"
import { cached } from "../field/cached.ts"
import { impossible, type Scalar, type Shape, withoutOptional } from "../field/shape.ts"
import { logfmtInOnePass } from "../onePass/logfmt.ts"
import { compileLines } from "./builder.ts"
import type { Cells } from "./Cells.ts"
import { cellNames, checkKinds } from "./lines.ts"
import { readUnescaped } from "./logEscapes.ts"
import { cellWriter, compilePrinter, type Piece } from "./printer.ts"
import type { Line, Syntax } from "./Syntax.ts"

const EQUALS = 0x3d

const isGap = (byte: number): boolean => byte === SPACE || byte === TAB || isBreak(byte)

/** The index of the first gap, or of `stop`. */
const tokenEnd = ({ bytes, view }: Text, start: number, stop: number): number => {
  for (let at = start; ; at++) {
    const byte = bytes[(at = seek(view, at, spread(SPACE), spread(stop)))]!
    if (byte === stop || isGap(byte)) return at
  }
}

export class Scanner {
  private readonly cells: Cells
  private readonly slot: Read<number>
  private readonly isFlag: ReadonlyArray<boolean>

  /** `onOther` is told of each key that is not wanted, and whether it stands alone. */
  constructor(
    cells: Cells,
    names: ReadonlyArray<string>,
    isFlag: (name: string) => boolean,
    onOther?: (name: string, isAlone: boolean) => undefined
  ) {
    const slots = new Map(names.map((name, slot) => [name, slot]))
    this.cells = cells
    const slot = cached(({ bytes }, start, end) => slots.get(textAt(bytes, start, end)), 10)
    this.slot = onOther
      ? (text, start, end) =>
          slot(text, start, end) ?? onOther(textAt(text.bytes, start, end), text.bytes[end] !== EQUALS)
      : slot
    this.isFlag = names.map(isFlag)
    cells.set(names.length, 0, 0)
  }

  /** Finds each wanted value, without its quotes. False for a blank line, and for one with a problem. */
  line(text: Text, start: number): boolean {
    const { cells } = this
    const { bytes } = text
    const first = (cells.end = skipBlanks(bytes, start, bytes.length))
    if (isBreak(bytes[first]!)) return false
    cells.count = this.isFlag.length
    cells.escaped = false
    // No value starts where its line does, save a flag, which is not empty.
    for (let i = cells.count * 2 - 1; i >= 0; i--) cells.bounds[i] = first
    let hasPair = false
    let at = first
    while (!isBreak(bytes[at]!)) {
      const key = at
      if (bytes[at] === QUOTE || bytes[at] === EQUALS) return this.expected(bytes, at, "a key")
      let slot = this.slot(text, key, (at = tokenEnd(text, at, EQUALS)))
      let [from, to] = [key, at]
      if (bytes[at] !== EQUALS) slot = slot !== undefined && this.isFlag[slot] ? slot : undefined
      else if (bytes[at + 1] === QUOTE) {
        to = this.closingQuote(text, (from = at + 2))
        if (bytes[to] !== QUOTE) return this.fail(bytes, problem(unclosedQuote, from - 1, from))
        if (!isGap(bytes[(at = to + 1)]!)) return this.expected(bytes, at, "a space after the closing quote")
      } else at = to = tokenEnd(text, (from = at + 1), SPACE)
      hasPair ||= from !== key || slot !== undefined
      if (slot !== undefined) {
        if (cells.bounds[slot * 2 + 1] !== first) return this.expected(bytes, key, "each key only once")
        cells.set(slot, from, to)
      }
      while (bytes[at] === SPACE || bytes[at] === TAB) at++
    }
    cells.end = at
    return hasPair || this.expected(bytes, first, "key=value pairs")
  }

  private closingQuote({ bytes, view }: Text, start: number): number {
    for (let at = start; ; at++) {
      const byte = bytes[(at = seek(view, at, spread(QUOTE), spread(BACKSLASH)))]!
      if (byte === QUOTE || isBreak(byte)) return at
      if (byte !== BACKSLASH) continue
      this.cells.escaped = true
      if (!isBreak(bytes[at + 1]!)) at++
    }
  }

  private expected(bytes: Buffer, at: number, what: string): false {
    return this.fail(bytes, problem(invalidSyntax(what, foundAt(bytes, at, lineEnd(bytes, at))), at, at))
  }

  private fail(bytes: Buffer, fault: Problem): false {
    this.cells.end = lineEnd(bytes, fault.start)
    this.cells.problem = fault
    return false
  }
}

const isBoolean = (shape: Shape): boolean => (withoutOptional(shape) as Scalar).type === "boolean"

const valueReader = (scalar: Scalar, read: Read, cells: Cells): Read => {
  const readValue: Read = (text, start, end) =>
    cells.escaped && text.bytes[start - 1] === QUOTE && includesByte(text.bytes, start, end, BACKSLASH)
      ? readUnescaped(read, text.bytes, start, end)
      : read(text, start, end)
  if (!isBoolean(scalar)) return readValue
  // A key that stands alone is its own cell, and says true.
  return (text, start, end) => {
    const before = text.bytes[start - 1]
    return end > start && before !== EQUALS && before !== QUOTE ? true : readValue(text, start, end)
  }
}

const valueWriter =
  (scalar: Scalar): Write =>
  (out, value) => {
    const start = out.length
    scalar.write(out, value)
    for (let at = start, { bytes, length } = out; at < length; at++) {
      const byte = bytes[at]!
      if (byte > SPACE && byte !== QUOTE && byte !== EQUALS) continue
      out.length = start
      return writeJsonString(out, textAt(bytes, start, length))
    }
  }

/** A value that is absent, and has no marker, takes its key with it. */
const pairWriter = (name: string, shape: Shape, isFirst: boolean): Write => {
  const key = Buffer.from(`${isFirst ? "" : " "}${name}=`)
  const write = cellWriter(shape, valueWriter)
  const mayVanish = !isFirst && shape.kind === "optional" && shape.marker === undefined
  return (out, value) => {
    if (mayVanish && value === undefined) return
    out.raw(key)
    write(out, value)
  }
}

export const logfmt = (lines: ReadonlyArray<Line>, tagName: string | undefined): Syntax => {
  const names = cellNames(lines, tagName)
  const head = ({ keyword = "" }: Line): Array<string> =>
    tagName === undefined ? [] : [`${tagName}=${/[\s"=]/.test(keyword) ? JSON.stringify(keyword) : keyword}`]
  const isFlag = (name: string): boolean =>
    lines.some(({ fields }) => fields.some(([own, shape]) => own === name && isBoolean(shape)))
  return {
    name: "logfmt",
    lines,
    usage: (line) => [...head(line), ...line.fields.map(([name]) => `${name}=<${name}>`)].join(" "),
    check: () => {
      checkKinds(lines, "logfmt", ["scalar"])
      if (names.length === 0) impossible("logfmt needs at least one key")
      const odd = names.find((name) => !/^[^\s"=]+$/.test(name))
      if (odd !== undefined) impossible(`${JSON.stringify(odd)} cannot be a key in logfmt`)
    },
    reader: ({ cells, place }) => {
      const scanner = new Scanner(cells, names, isFlag)
      const build = compileLines(lines, {
        cells,
        place,
        tagName,
        slot: (name) => names.indexOf(name),
        reader: (shape) => valueReader(shape as Scalar, (shape as Scalar).reader("strict", place), cells)
      })
      return ({ text }, start) => (scanner.line(text, start) ? build(text) : undefined)
    },
    onePass: logfmtInOnePass(lines, tagName),
    printer: () =>
      compilePrinter(lines, (line) => [
        ...head(line),
        ...line.fields.map(([name, shape], index): Piece => [
          name,
          pairWriter(name, shape, index === 0 && tagName === undefined)
        ])
      ])
  }
}
