import { isHighSurrogate } from "./bytes.ts"

// Controls, invisible characters and direction overrides: whatever could make a terminal act or mislead a reader.
// oxlint-disable-next-line no-control-regex
const unsafe = /[\u0000-\u001f\u007f-\u009f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff]/g

const short: Record<string, string> = { "\t": "\\t", "\n": "\\n", "\r": "\\r" }

const escapeOne = (character: string): string =>
  short[character] ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`

/** Makes text safe to show. The escapes are JSON's, so JSON stays JSON. */
export const escapeControls = (text: string): string => (/[^ -~]/.test(text) ? text.replace(unsafe, escapeOne) : text)

/** As `escapeControls`, for text whose tabs and line feeds are its layout. */
export const escapeKeepingLayout = (text: string): string =>
  text.replace(unsafe, (character) => (character === "\n" || character === "\t" ? character : escapeOne(character)))

export const clip = (text: string, length: number): string => {
  if (text.length <= length) return text
  const splitsPair = isHighSurrogate(text.charCodeAt(length - 1))
  return `${text.slice(0, splitsPair ? length - 1 : length)}…`
}

/** "a", "a or b", "a, b or c". */
export const listed = (items: ReadonlyArray<string>, conjunction: "or" | "and"): string =>
  items.length < 2 ? items.join("") : `${items.slice(0, -1).join(", ")} ${conjunction} ${items.at(-1)}`

export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`
