/** Backslash escapes as Apache and nginx write them inside quoted fields. */
import { isUtf8 } from "node:buffer"

const named: Record<string, string> = { b: "\b", n: "\n", r: "\r", t: "\t", v: "\v", '"': '"', "]": "]", "\\": "\\" }

/** Escaped bytes that are not text, such as a TLS greeting sent to a web server, stay escaped. */
export const unescape = (text: string): string =>
  text.replace(/(?:\\x[\da-fA-F]{2})+|\\./gs, (escape) => {
    if (escape.length === 2) return named[escape[1]!] ?? escape
    const bytes = Buffer.from(escape.replaceAll("\\x", ""), "hex")
    return isUtf8(bytes) ? bytes.toString() : escape
  })

export const escape = (text: string, closer: string): string =>
  // oxlint-disable-next-line no-control-regex
  text.replace(/[\\"\]\x00-\x1f\x7f]/g, (character) => {
    if (character === "\\" || character === closer) return `\\${character}`
    return character === '"' || character === "]" ? character : `\\x${Buffer.from(character).toString("hex")}`
  })
