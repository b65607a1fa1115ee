/** A log's template, taken apart: placeholders, and the ways that lead from each to the next. */
import { CLOSE_BRACKET, QUOTE, SPACE } from "../../text/bytes.ts"
import { impossible } from "../field/shape.ts"

/** Literal text, a placeholder's index, or an optional part. */
export type Part = string | number | ReadonlyArray<Part>

export const END = -1

/** Literal text, and the placeholder that follows it. There are several where a part is optional. */
export interface Exit {
  readonly literal: Buffer
  /** The printable ASCII that follows the literal's leading spaces. Empty if it has none. */
  readonly word: Buffer
  /** A placeholder's index, or `END`. */
  readonly next: number
}

export interface Placeholder {
  /** Empty for a value that is passed over. */
  readonly name: string
  /** The quote or bracket on either side of the value, or 0. */
  readonly opener: number
  readonly closer: number
  /** In quotes or square brackets, which alone can end it, and where backslashes may escape. */
  readonly isEnclosed: boolean
  readonly isOptional: boolean
  readonly isBetweenSpaces: boolean
  /** In order of preference: with an optional part before without. */
  readonly exits: ReadonlyArray<Exit>
}

export interface Template {
  readonly parts: ReadonlyArray<Part>
  readonly openings: ReadonlyArray<Exit>
  readonly placeholders: ReadonlyArray<Placeholder>
  /** The longest word that every line has. */
  readonly landmark: Buffer
}

const MOST_EXITS = 64

const split = (source: string): { parts: Array<Part>; names: Array<string> } => {
  const open: Array<Array<Part>> = [[]]
  const names: Array<string> = []
  for (let rest = source; rest !== "";) {
    const parts = open.at(-1)!
    const closes = open.length > 1 && rest.startsWith("?}")
    const [piece, name] = closes ? ["?}"] : /^(?:\{\{|\}\}|\{\?|\{([^{}]*)\}|.)/su.exec(rest)!
    rest = rest.slice(piece.length)
    if (closes) open.pop()
    else if (piece === "{?") parts.push((open[open.length] = []))
    else if (name !== undefined) parts.push(names.push(name) - 1)
    else if (piece === "{" || piece === "}") {
      impossible(`the template has a stray "${piece}"; a literal one is written twice`)
    } else {
      const before = typeof parts.at(-1) === "string" ? (parts.pop() as string) : ""
      parts.push(before + (piece === "{{" || piece === "}}" ? piece[0]! : piece))
    }
  }
  return open.length > 1 ? impossible('the template has a "{?" without its "?}"') : { parts: open[0]!, names }
}

/** Every way through `parts` as far as the next placeholder. */
const exitsOf = (parts: ReadonlyArray<Part>, text: string, found: Array<Exit> = []): Array<Exit> => {
  const [part = END, ...rest] = parts
  if (typeof part === "string") return exitsOf(rest, text + part, found)
  if (typeof part !== "number") return exitsOf(rest, text, exitsOf([...part, ...rest], text, found))
  found.push({ literal: Buffer.from(text), word: Buffer.from(/^ +([!-~]+)/.exec(text)?.[1] ?? ""), next: part })
  return found.length > MOST_EXITS ? impossible("the template has too many optional parts in a row") : found
}

export const parseTemplate = (source: string): Template => {
  if (typeof source !== "string" || /[\r\n]/.test(source)) impossible("a template is one line of text")
  const { names, parts } = split(source.trim())
  const placeholders: Array<Placeholder> = []
  const visit = (own: ReadonlyArray<Part>, after: ReadonlyArray<Part>): void =>
    own.forEach((part, index) => {
      const rest = [...own.slice(index + 1), ...after]
      if (typeof part !== "number") return typeof part === "string" ? undefined : visit(part, rest)
      const name = names[part]!
      const exits = exitsOf(rest, "")
      if (exits.some(({ literal, next }) => literal.length === 0 && next !== END)) {
        impossible(`{${name}} needs some text between it and the next field`)
      }
      const [left = own === parts ? " " : "", right] = [own[index - 1], own[index + 1]]
      const pair = typeof left === "string" && typeof right === "string" ? `${left.at(-1)}${right[0]}` : ""
      const [opener = 0, closer = 0] = ['""', "[]", "()", "{}"].includes(pair) ? Buffer.from(pair) : []
      const isEnclosed = closer === QUOTE || closer === CLOSE_BRACKET
      const isOptional = own !== parts
      placeholders.push({ name, opener, closer, isEnclosed, isOptional, isBetweenSpaces: pair === "  ", exits })
    })
  visit(parts, [])
  // A line's leading blanks are passed over before its opening is looked for.
  const openings = exitsOf(parts, "").map((exit) => {
    const blanks = exit.literal.findIndex((byte) => byte !== SPACE)
    return { ...exit, literal: exit.literal.subarray(blanks < 0 ? exit.literal.length : blanks) }
  })
  const words = parts.flatMap((part) => (typeof part === "string" ? part.split(" ") : []))
  const landmark = Buffer.from(words.reduce((best, word) => (word.length > best.length ? word : best), ""))
  return { parts, openings, placeholders, landmark }
}
