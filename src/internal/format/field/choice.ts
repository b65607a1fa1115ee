import { textAt } from "../../text/bytes.ts"
import { listed } from "../../text/escape.ts"
import type { Read } from "../../text/Text.ts"
import { cached } from "./cached.ts"
import { impossible, type Scalar, type Spec, unprintable } from "./shape.ts"
import { lowerCase } from "./text.ts"

export const checkKeywords = (keywords: ReadonlyArray<string>): void => {
  const seen = new Set<string>()
  for (const keyword of keywords) {
    if (!/^\S(.*\S)?$/.test(keyword)) impossible(`${JSON.stringify(keyword)} cannot be a keyword`)
    if (seen.has(lowerCase(keyword))) impossible(`the keyword "${keyword}" is used twice (letter case is ignored)`)
    seen.add(lowerCase(keyword))
  }
}

/** Every report repeats these words, so a long list is cut short. */
const MOST_LISTED = 30

export const keywordsWording = (keywords: ReadonlyArray<string>): string => {
  const shown = keywords.slice(0, MOST_LISTED).map((keyword) => `"${keyword}"`)
  return listed(
    keywords.length > MOST_LISTED ? [...shown, `one of ${keywords.length - MOST_LISTED} more`] : shown,
    "or"
  )
}

/** A table with room to spare for the keywords, in a few spellings. */
const cacheBitsFor = (keywords: ReadonlyArray<string>): number => Math.min(14, 38 - Math.clz32(keywords.length))

/** The value at each keyword's index, by the form in which keywords are compared. */
const folded = <A>(keywords: ReadonlyArray<string>, values: ReadonlyArray<A>): Map<string, A> =>
  new Map(keywords.map((keyword, index) => [lowerCase(keyword), values[index]!]))

/** Reads a keyword in any letter case. */
const keywordReader = <A>(byKeyword: ReadonlyMap<string, A>): Read<A> => {
  // Most cells that are tried for an absence marker differ from it at once.
  const initials = new Set(Array.from(byKeyword.keys(), (keyword) => keyword.normalize("NFD").charCodeAt(0) | 0x20))
  return ({ bytes }, start, end) => {
    if (bytes[start]! < 0x80 && !initials.has(bytes[start]! | 0x20)) return undefined
    const cell = textAt(bytes, start, end)
    return byKeyword.get(cell) ?? byKeyword.get(lowerCase(cell))
  }
}

/** Reads the keyword that every line has, as its index. */
export const tagReader = (keywords: ReadonlyArray<string>): Read<number> => {
  return cached(keywordReader(folded(keywords, [...keywords.keys()])), cacheBitsFor(keywords))
}

/** The end of the longest keyword at `start`. */
const keywordEnd = (keywords: ReadonlyArray<string>, read: Read): NonNullable<Scalar["extent"]> => {
  const lengths = [...new Set(keywords.map((keyword) => Buffer.byteLength(keyword)))].sort((a, b) => b - a)
  return (text, start, limit) => {
    for (const length of lengths) {
      if (start + length <= limit && read(text, start, start + length) !== undefined) return start + length
    }
    return -1
  }
}

/** Each keyword stands for the value at its index. A value is printed as its first. */
const oneOf = <A>(spec: Spec, keywords: ReadonlyArray<string>, values: ReadonlyArray<A>): Scalar<A> => {
  if (keywords.length === 0) impossible("a choice needs at least one keyword")
  checkKeywords(keywords)
  const expected = keywordsWording(keywords)
  const byValue = new Map(values.map((value, index) => [value, keywords[index]!] as const).reverse())
  const print = (value: A): string => byValue.get(value) ?? unprintable(value, expected)
  const read = keywordReader(folded(keywords, values))
  return {
    kind: "scalar",
    spec,
    type: "token",
    expected,
    keywords,
    reader: () => read,
    extent: keywordEnd(keywords, read),
    cacheBits: cacheBitsFor(keywords),
    print,
    write: (out, value) => out.text(print(value)),
    arbitrary: (fc) => fc.constantFrom(...values)
  }
}

export const choice = (keywords: ReadonlyArray<string>): Scalar<string> =>
  oneOf({ name: "choice" }, keywords.map(String), keywords)

export interface BooleanOptions {
  /** The words for true, in any letter case. The first is printed. */
  readonly true?: string | ReadonlyArray<string>
  /** The words for false. */
  readonly false?: string | ReadonlyArray<string>
}

const truthOf = (options: BooleanOptions): Scalar<boolean> => {
  const [yes, no] = [[options.true ?? "true"].flat(), [options.false ?? "false"].flat()]
  if (yes.length === 0 || no.length === 0) impossible("`true` and `false` each need a word")
  return oneOf({ ...options, name: "boolean" }, [...yes, ...no], [...yes.map(() => true), ...no.map(() => false)])
}

const COMMON_WORDS = { true: ["true", "yes", "y", "t", "on", "1"], false: ["false", "no", "n", "f", "off", "0"] }

export const boolean = (options: BooleanOptions = {}): Scalar<boolean> => {
  const own = truthOf(options)
  const isDeclared = options.true !== undefined || options.false !== undefined
  const [strict, plain] = [own.reader("strict"), truthOf({})]
  const literal = plain.reader("strict")
  const json: Read<boolean> = (text, start, end) => literal(text, start, end) ?? strict(text, start, end)
  return {
    ...own,
    type: "boolean",
    reader: (notation) => {
      if (notation === "json") return json
      return isDeclared || notation === "strict" ? strict : truthOf(COMMON_WORDS).reader(notation)
    },
    writeJson: plain.write
  }
}
