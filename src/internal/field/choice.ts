import { textAt } from "../text/bytes.ts"
import { listed } from "../text/escape.ts"
import type { Read } from "../text/Text.ts"
import { cached } from "./cached.ts"
import { impossible, type Scalar, unprintable } from "./shape.ts"
import { lowerCase } from "./text.ts"

export const checkKeywords = (keywords: ReadonlyArray<string>): void => {
  const seen = new Set<string>()
  for (const keyword of keywords) {
    if (!/^\S(.*\S)?$/.test(keyword)) impossible(`${JSON.stringify(keyword)} cannot be a keyword`)
    if (seen.has(lowerCase(keyword))) impossible(`the keyword "${keyword}" is used twice (letter case is ignored)`)
    seen.add(lowerCase(keyword))
  }
}

export const keywordsWording = (keywords: ReadonlyArray<string>): string =>
  listed(
    keywords.map((keyword) => `"${keyword}"`),
    "or"
  )

/** Reads a keyword in any letter case, as the value at its index. */
export const keywordReader = <A>(keywords: ReadonlyArray<string>, values: ReadonlyArray<A>): Read<A> => {
  const byKeyword = new Map(keywords.map((keyword, index) => [lowerCase(keyword), values[index]]))
  const byByte = Array.from({ length: 256 }, (_, byte) =>
    byte < 0x80 ? byKeyword.get(String.fromCharCode(byte).toLowerCase()) : undefined
  )
  const long = cached(({ bytes }, start, end) => byKeyword.get(lowerCase(textAt(bytes, start, end))), 10)
  return (text, start, end) => (end - start === 1 ? byByte[text.bytes[start]!] : long(text, start, end))
}

const oneOf = <A>(type: "token" | "boolean", values: ReadonlyArray<A>): Scalar<A> => {
  const keywords = values.map(String)
  if (keywords.length === 0) impossible("a choice needs at least one keyword")
  checkKeywords(keywords)
  const expected = keywordsWording(keywords)
  const print = (value: A): string => keywords[values.indexOf(value)] ?? unprintable(value, expected)
  return {
    kind: "scalar",
    type,
    expected,
    keywords,
    reader: () => keywordReader(keywords, values),
    print,
    write: (out, value) => out.text(print(value)),
    arbitrary: (fc) => fc.constantFrom(...values)
  }
}

export const choice = (keywords: ReadonlyArray<string>): Scalar<string> => oneOf("token", keywords)

export const boolean = (): Scalar<boolean> => oneOf("boolean", [true, false])
