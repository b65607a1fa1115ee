import { BACKSLASH, CLOSE_BRACE, CLOSE_BRACKET, COLON, COMMA, OPEN_BRACE, OPEN_BRACKET, QUOTE, SPACE } from "./bytes.ts"
import type { ByteWriter, Write } from "./ByteWriter.ts"

/** How deep JSON that is read may be nested. */
export const MAX_DEPTH = 256

/** Up to this length, plain ASCII is copied faster than `JSON.stringify` is called. */
const SHORT = 200

const writeStringified = (out: ByteWriter, text: string, harden?: (json: string) => string): void => {
  out.check(text)
  out.text(harden ? harden(JSON.stringify(text)) : JSON.stringify(text))
}

/** `harden` may escape more of a string that is not plain ASCII. */
export const writeJsonString = (out: ByteWriter, text: string, harden?: (json: string) => string): void => {
  if (text.length > SHORT) return writeStringified(out, text, harden)
  const bytes = out.reserve(text.length * 2 + 2)
  let at = out.length
  bytes[at++] = QUOTE
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i)
    if (code < SPACE || code > 0x7e) return writeStringified(out, text, harden)
    if (code === QUOTE || code === BACKSLASH) bytes[at++] = BACKSLASH
    bytes[at++] = code
  }
  bytes[at++] = QUOTE
  out.length = at
}

/** JSON in which a bigint is a number with every digit, and any iterable is an array. */
export const writeJson = (out: ByteWriter, value: any): void => {
  if (typeof value === "string") writeJsonString(out, value)
  else if (Number.isSafeInteger(value)) out.int(value)
  else if (typeof value === "bigint") out.text(String(value))
  // Written out in full, it would pass for an exact integer.
  else if (Number.isInteger(value)) out.text(value.toExponential())
  else if (typeof value !== "object" || value === null) out.text(JSON.stringify(value) ?? "null")
  else if (Array.isArray(value)) writeItems(out, value, writeJson)
  else if (Symbol.iterator in value) writeItems(out, Array.from(value), writeJson)
  else if (typeof value.toJSON === "function") writeJson(out, value.toJSON())
  else writeProperties(out, value)
}

export const writeItems = (out: ByteWriter, items: ReadonlyArray<unknown>, write: Write): void => {
  out.byte(OPEN_BRACKET)
  for (let index = 0; index < items.length; index++) {
    if (index > 0) out.byte(COMMA)
    write(out, items[index])
  }
  out.byte(CLOSE_BRACKET)
}

const writeProperties = (out: ByteWriter, object: Record<string, unknown>): void => {
  let first = true
  out.byte(OPEN_BRACE)
  for (const name of Object.keys(object)) {
    const value = object[name]
    if (value === undefined) continue
    if (!first) out.byte(COMMA)
    first = false
    writeJsonString(out, name)
    out.byte(COLON)
    writeJson(out, value)
  }
  out.byte(CLOSE_BRACE)
}

/** How an output prints without a format: strings and numbers as they are, anything else as JSON. */
export const writePlain = (out: ByteWriter, value: unknown): void => {
  if (typeof value === "string") out.text(value)
  else if (typeof value !== "number") writeJson(out, value)
  else if (Number.isSafeInteger(value)) out.int(value)
  else out.text(String(value))
}
