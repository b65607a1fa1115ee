import { COMMA, SPACE } from "../../text/bytes.ts"

export const TRAILING_COMMA = "JSON allows no comma before a closing bracket"

/** Names what other languages allow, where JSON's syntax breaks at `found`. */
export const whyNotJson = (bytes: Uint8Array, at: number, found: string): string | undefined => {
  if (/^(?:NaN|Infinity)\b/.test(found)) return "JSON has no NaN or Infinity: have them written as null, or as strings"
  if (/^(?:'|True\b|False\b|None\b)/.test(found)) return "this may be a value as Python prints it, which is not JSON"
  if (/^\/[/*]/.test(found)) return "JSON has no comments"
  if (!/^[\]}]/.test(found)) return undefined
  let before = at - 1
  while (bytes[before] === SPACE) before--
  return bytes[before] === COMMA ? TRAILING_COMMA : undefined
}
