/** A strftime pattern, taken apart. */
import { impossible } from "../shape.ts"

export interface Directive {
  readonly letter: string
  /** What stands between `%` and the letter: `-`, `:`, `.`, or a count of digits. */
  readonly flag: string
}

/** Literal text, a single space, or a directive. */
export type Token = string | Directive

export type Part = keyof typeof lettersOf

const lettersOf = {
  year: "Yy",
  month: "mbB",
  day: "de",
  "day of the year": "j",
  weekday: "aA",
  hour: "HkIl",
  minute: "M",
  second: "S",
  fraction: "fL",
  "AM or PM": "p",
  offset: "z",
  zone: "Z"
}

const DATE_LETTERS = "YymbBdejaA"
const shorthands: Readonly<Record<string, string>> = {
  "%F": "%Y-%m-%d",
  "%T": "%H:%M:%S",
  "%R": "%H:%M",
  "%D": "%m/%d/%y",
  "%h": "%b",
  "%N": "%9f"
}
const directive = /^%(?:-[mdejHkIlMS]|:z|[.369]f|[YymbBdejaAHkIlMSfLpzZ])$/

export const isDirective = (token: Token | undefined): token is Directive => typeof token === "object"

export const isOfDate = ({ letter }: Directive): boolean => DATE_LETTERS.includes(letter)

export const has = (tokens: ReadonlyArray<Token>, part: Part): boolean =>
  tokens.some((token) => isDirective(token) && lettersOf[part].includes(token.letter))

const split = (pattern: string): Array<Token> =>
  Array.from(pattern.match(/%[-:.\d]?.?|[^% ]+| +/gsu) ?? []).flatMap((piece): Array<Token> => {
    if (Object.hasOwn(shorthands, piece)) return split(shorthands[piece]!)
    if (piece === "%%" || piece[0] === " ") return [piece[0]!]
    if (piece[0] !== "%") return [piece]
    if (!directive.test(piece)) impossible(`the time pattern "${pattern}" has the unknown directive ${piece}`)
    return [{ letter: piece.at(-1)!, flag: piece.slice(1, -1) }]
  })

/** A finer part means nothing without the coarser one. This also catches `%M` for `%m`. */
const needs: ReadonlyArray<readonly [Part, Part]> = [
  ["day", "month"],
  ["minute", "hour"],
  ["second", "minute"],
  ["fraction", "second"],
  ["AM or PM", "hour"]
]

export const parsePattern = (pattern: string): ReadonlyArray<Token> => {
  const refuse = (reason: string): never => impossible(`the time pattern "${pattern}" ${reason}`)
  if (typeof pattern !== "string" || !pattern.includes("%")) {
    impossible(
      `there is no timestamp style "${String(pattern)}": write a strftime pattern, such as "%d.%m.%Y %H:%M:%S"`
    )
  }
  if (/^\s|\s$|[\r\n]/.test(pattern)) refuse("has a line break, or a space at one end")
  const tokens = split(pattern)
  const letters = tokens.filter(isDirective).map(({ letter }) => letter)
  for (const [part, own] of Object.entries(lettersOf)) {
    if (letters.filter((letter) => own.includes(letter)).length > 1) {
      refuse(
        `has the ${part} twice${part === "month" || part === "minute" ? ": %m is the month, and %M the minute" : ""}`
      )
    }
  }
  for (const [part, coarser] of needs) {
    if (has(tokens, part) && !has(tokens, coarser)) refuse(`has the ${part} but not the ${coarser}`)
  }
  if (has(tokens, "day of the year") && has(tokens, "month")) refuse("has both %j and a month")
  if (/[Il]/.test(letters.join()) !== has(tokens, "AM or PM")) refuse("needs %I and %p together, or %H alone")
  return tokens
}

/** The tokens on either side of the space between the date and the time of day, whichever is first. */
export const splitAtClock = (tokens: ReadonlyArray<Token>): readonly [Array<Token>, Array<Token>] | undefined => {
  const first = isOfDate(tokens.find(isDirective)!)
  const turn = tokens.findIndex((token) => isDirective(token) && isOfDate(token) !== first)
  const space = turn < 0 ? -1 : tokens.lastIndexOf(" ", turn)
  return space < 0 ? undefined : [tokens.slice(0, space), tokens.slice(space + 1)]
}
