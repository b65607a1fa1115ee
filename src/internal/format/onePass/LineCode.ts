/**
 * Writes the code that reads a usual line. That code sees `text`, its `bytes` and `view`, and the index `at`, which it
 * moves on; `start`, `c`, `n`, `word`, `hash` and `number` are for any use. It never says what is wrong with a line: in
 * any doubt it gives up, having changed nothing.
 */
import { QUOTE, SPACE } from "../../text/bytes.ts"
import { Code, quote } from "../../text/generate.ts"
import { hintFor } from "../../text/hints.ts"
import { spread } from "../../text/seek.ts"
import type { Read, Text } from "../../text/Text.ts"
import type { Line, OnePass as AnyOnePass, Place } from "../syntax/Syntax.ts"
import { type Room, Vocabulary } from "./Vocabulary.ts"

export const GIVE_UP = "break usual"
/** For a line of a kind that the format ignores, once `at` is at its end. */
export const IGNORE = "break record"

export const AT_BREAK = "((c = bytes[at]) === 10 || c === 13)"

export type OnePass = AnyOnePass<LineCode>

/** What ends a search, besides a control character. */
export interface Stops {
  readonly bytes: ReadonlyArray<number>
  /** Where just one of some bytes is a stop: they, and a variable that has that one in each quarter of a word. */
  readonly either?: { readonly bytes: ReadonlyArray<number>; readonly variable: string }
  readonly beyondAscii?: boolean
}

/** Where the last cell that was read out of line ended, or -1 if its line is not a usual one. */
export const reached = { end: 0 }

/** Reads the cell at `start` by the syntax's own rules, and sets `reached`. */
export type ReadCell = (text: Text, start: number) => unknown

export class LineCode extends Code {
  readonly place: Place
  /** Lines whose keyword the format lacks are ignored. */
  readonly ignoresOthers: boolean
  private readonly room: Room
  private readonly vocabularies = new Map<object, Map<string, Vocabulary>>()
  private readonly variables: Array<string> = []

  constructor(place: Place, room: Room, ignoresOthers: boolean) {
    super()
    this.place = place
    this.room = room
    this.ignoresOthers = ignoresOthers
  }

  /** A new variable, which starts each line as `initial`. */
  variable(initial = "undefined"): string {
    return `v${this.variables.push(initial) - 1}`
  }

  get declarations(): string {
    return this.variables.map((initial, index) => `let v${index} = ${initial}`).join("\n")
  }

  /** One for each field and way of reading it, wherever that occurs. */
  vocabulary(field: object, name: string, way: string, read: Read): Vocabulary {
    const ways = this.vocabularies.get(field) ?? this.vocabularies.set(field, new Map()).get(field)!
    return ways.get(way) ?? ways.set(way, new Vocabulary(read, this.room, hintFor(name))).get(way)!
  }

  /** Sets `target` by the syntax's own rules for the cell at `from`, and moves to its end. */
  outOfLine(target: string, read: ReadCell, from: string): string {
    return `${target} = ${this.bind(read)}(text, ${from})\nif ((at = ${this.bind(reached)}.end) < 0) ${GIVE_UP}`
  }
}

/** Whether this text, which has no line break, stands at `at`. */
export const stands = (literal: string | Uint8Array): string => {
  const bytes = Buffer.from(literal)
  const tests: Array<string> = []
  for (let at = 0; at < bytes.length;) {
    const left = bytes.length - at
    // No text but NULs is a zero or a NaN, so a double compares eight bytes exactly.
    const double = left >= 8 ? bytes.readDoubleLE(at) : 0
    const [test, size] = double
      ? [`view.getFloat64(at + ${at}, true) === ${double}`, 8]
      : left >= 4
        ? [`view.getInt32(at + ${at}, true) === ${bytes.readInt32LE(at)}`, 4]
        : left >= 2
          ? [`view.getUint16(at + ${at}, true) === ${bytes.readUInt16LE(at)}`, 2]
          : [`bytes[at + ${at}] === ${bytes[at]}`, 1]
    tests.push(test.replace("at + 0", "at"))
    at += size
  }
  return `(${tests.join(" && ") || "true"})`
}

export const pass = (literal: string): string =>
  `if (!${stands(literal)}) ${GIVE_UP}\nat += ${Buffer.byteLength(literal)}`

/**
 * The top bit of the first byte of `word` that is a stop, and of none before it. Taking a limit from a byte that is
 * below it sets that bit, and an exclusive or first makes a wanted byte 0.
 */
const marks = ({ beyondAscii, bytes, either }: Stops): string => {
  const has = (byte: number): boolean => bytes.includes(byte)
  // Flipping one bit puts the quote just above the control characters.
  const [control, covered] = has(SPACE)
    ? ["word - 0x21212121", SPACE]
    : has(QUOTE)
      ? ["(word ^ 0x02020202) - 0x21212121", QUOTE]
      : ["word - 0x20202020", 0]
  const others = [...new Set(bytes)].filter((own) => own > SPACE && own !== covered).map(spread)
  const differences = [...others, ...(either ? [either.variable] : [])].map((own) => `(word ^ ${own})`)
  const isAscii = [...bytes, ...(either?.bytes ?? [])].every((own) => own < 0x80)
  const all = [control, ...differences.map((own) => `${own} - 0x01010101`)].join(" | ")
  const each = [`(${control}) & ~word`, ...differences.map((own) => `(${own} - 0x01010101) & ~${own}`)].join(" | ")
  return `(${beyondAscii ? `${all} | word` : isAscii ? `(${all}) & ~word` : each}) & ${0x80808080 | 0}`
}

/** Moves on to the first stop, four bytes at a time. `each` is run for every word that has none. */
export const seek = (stops: Stops, each = ""): string =>
  `for (; word = view.getInt32(at, true), (n = ${marks(stops)}) === 0; at = at + 4 | 0) { ${each} }
  n = 31 - Math.clz32(n & -n) >> 3
  at = at + n | 0`

export const SEEK_BREAK = `for (;; at++) { ${seek({ bytes: [] })}\nif (${AT_BREAK}) break }`

/** Gives up unless every field has a value, and else sets `action`. An absent value is `null` until then. */
export const build = ({ fields, tag }: Line, valueOf: (name: string) => string): string =>
  `${fields.map(([name]) => `if (${valueOf(name)} === undefined) ${GIVE_UP}`).join("\n")}
  action = { _tag: ${quote(tag)}, ${properties(fields, valueOf)} }`

export const properties = (fields: Line["fields"], valueOf: (name: string) => string): string =>
  fields
    .map(([name, { kind }]) => `${quote(name)}: ${valueOf(name)}${kind === "optional" ? " ?? undefined" : ""}`)
    .join(", ")
