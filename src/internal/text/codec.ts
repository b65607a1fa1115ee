/** The WHATWG encodings. Node's own TextDecoder is wrong for several of them. */
import { TextDecoder } from "@exodus/bytes/encoding.js"
import { createMultibyteEncoder } from "@exodus/bytes/multi-byte.js"
import { createSinglebyteEncoder } from "@exodus/bytes/single-byte.js"
import { utf16fromString } from "@exodus/bytes/utf16.js"
import { textAt } from "./bytes.ts"
import { Unprintable, type Write } from "./ByteWriter.ts"
import { escapeControls } from "./escape.ts"

/** The name of the encoding that a label stands for. Throws a RangeError if there is none. */
export const encodingName = (label: string): string => {
  try {
    return new TextDecoder(label).encoding
  } catch {
    const examples = "utf-8, windows-1252, utf-16le or shift_jis"
    throw new RangeError(`An encoding must be a WHATWG label, such as ${examples}; found ${JSON.stringify(label)}`)
  }
}

/** The function that it gives throws for a character that the encoding lacks. */
export const encoder = (name: string): ((text: string) => Uint8Array) => {
  if (name === "utf-16le") return (text) => utf16fromString(text, "uint8-le")
  if (name === "utf-16be") return (text) => utf16fromString(text, "uint8-be")
  return /^(?:big5|euc-|gb|iso-2022|shift)/.test(name) ? createMultibyteEncoder(name) : createSinglebyteEncoder(name)
}

/** Turns the UTF-8 that has been written from a place on into another encoding. */
export const reencoder = (name: string): Write<number> => {
  const encode = encoder(name)
  const has = (character: string): boolean => {
    try {
      return encode(character).length > 0
    } catch {
      return false
    }
  }
  return (out, start) => {
    const text = textAt(out.bytes, start, out.length)
    out.length = start
    try {
      out.raw(encode(text))
    } catch {
      const lacking = Array.from(text).find((character) => !has(character)) ?? ""
      throw new Unprintable(`Cannot print "${escapeControls(lacking)}": ${name} has no such character`)
    }
  }
}
