/** Lines of `key=value` pairs. */
import * as Effect from "effect/Effect"
import type { Cells } from "../../internal/format/syntax/Cells.ts"
import { readUnescaped } from "../../internal/format/syntax/logEscapes.ts"
import { Scanner } from "../../internal/format/syntax/logfmt.ts"
import { raw } from "../../internal/format/syntax/raw.ts"
import type { ReadRecord } from "../../internal/format/syntax/Syntax.ts"
import { BACKSLASH, includesByte, QUOTE } from "../../internal/text/bytes.ts"
import { readString, type Text } from "../../internal/text/Text.ts"
import { example, type FieldCodes } from "./code.ts"
import { Column } from "./Column.ts"
import { type Group, Kinds, surveyKinds } from "./Kinds.ts"
import { canNameField } from "./names.ts"
import { type Description, formatCall } from "./render.ts"
import { type Input, linesOf, type Scan, SEEN, share, type Surveying } from "./survey.ts"

const MOST_KEYS = 1000
const EQUALS = 0x3d

class Pairs implements Group {
  count = 0
  private readonly columns = new Map<number, Column>()
  private readonly names: ReadonlyArray<string>

  constructor(names: ReadonlyArray<string>) {
    this.names = names
  }

  see(text: Text, cells: Cells): void {
    const { bytes } = text
    this.count++
    for (let i = 0; i < this.names.length; i++) {
      const [start, end] = [cells.bounds[2 * i]!, cells.bounds[2 * i + 1]!]
      const before = bytes[start - 1]
      // A key that stands alone says true.
      if (start === end && before !== EQUALS && before !== QUOTE) continue
      const column =
        this.columns.get(i) ?? this.columns.set(i, new Column({ name: this.names[i]!, notation: "strict" })).get(i)!
      if (before !== EQUALS && before !== QUOTE) readString(column.see, "true")
      else if (before === QUOTE && cells.escaped && includesByte(bytes, start, end, BACKSLASH))
        readUnescaped(column.see, bytes, start, end)
      else column.see(text, start, end)
    }
  }

  filled(): Map<string, number> {
    return new Map([...this.columns].map(([index, { filled }]) => [this.names[index]!, filled]))
  }

  fields(saved: number): FieldCodes {
    return [...this.columns].map(([index, column]) => [
      this.names[index]!,
      column.field({ saved, isOptional: column.count < this.count })
    ])
  }
}

const survey = (tag: string | undefined, scan: Scan) => {
  const names = tag === undefined ? [] : [tag]
  const flags = new Set<string>()
  const others = new Map<string, boolean>()
  const unread: Array<string> = []
  const kinds = new Kinds(tag, () => new Pairs(names))
  const reader = ({ cells }: { cells: Cells }): ReadRecord => {
    const make = (): Scanner =>
      new Scanner(
        cells,
        names,
        (name) => flags.has(name),
        (name, isFlag) => void others.set(name, isFlag)
      )
    let scanner = make()
    return ({ text }, start) => {
      if (others.size > 0) others.clear()
      if (!scanner.line(text, start)) return undefined
      const before = names.length
      for (const [name, isFlag] of others) {
        if (!canNameField(name) || /[\s"]/.test(name) || names.length === MOST_KEYS) unread[0] ??= name
        else if (names.push(name) && isFlag) flags.add(name)
      }
      if (names.length > before && !(scanner = make()).line(text, start)) return undefined
      const group = tag === undefined ? kinds.rest : kinds.of(text, cells.start(0), cells.stop(0))!
      group.see(text, cells)
      return SEEN
    }
  }
  return Effect.map(scan({ ...raw(), reader }), (tally) => ({ kinds, tally, unread }))
}

const PAIRS = /^\s*[\w.@-]+=(?:"(?:[^"\\]|\\.)*"|[^\s"]*)(?:\s+[\w.@-]+(?:=(?:"(?:[^"\\]|\\.)*"|[^\s"]*))?)+\s*$/

/** Words without a value are flags only where they are few. Otherwise they are a message. */
const isPairs = (line: string): boolean =>
  line.length < 20_000 &&
  PAIRS.test(line) &&
  share(
    line
      .replace(/"(?:[^"\\]|\\.)*"/g, "")
      .trim()
      .split(/\s+/),
    (word) => word.includes("=")
  ) > 0.6

export const describeLogfmt = (input: Input): Surveying<Description | undefined> =>
  Effect.gen(function* () {
    if (share(linesOf(input.sample, 200), isPairs) <= 0.5) return undefined
    const { kinds, tally, unread } = yield* surveyKinds(input, 2, survey)
    return {
      summary: "logfmt",
      noun: "Entry",
      tag: kinds.tag,
      lines: [...kinds.groups].map(([keyword, group]) => ({
        keyword,
        fields: group.fields(input.saved).filter(([name]) => name !== kinds.tag)
      })),
      format: (lines) => formatCall("logfmt", lines, { tag: kinds.tag }),
      notes: unread.map((name) => `Some keys, such as ${example(name)}, cannot be fields, and are not read.`),
      tally
    }
  })
