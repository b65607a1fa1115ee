/** A frame as MessagePack. The library takes a third of a save for it, so the usual tokens are written here, as it would. */
import { Encoder } from "@msgpack/msgpack"
import type { ByteWriter } from "../../text/ByteWriter.ts"

const encoder = new Encoder()

const writeInt = (out: ByteWriter, value: number): void => {
  const bytes = out.reserve(5)
  const { length } = out
  if (value >= -0x20 && value < 0x80) return void (bytes[out.length++] = value)
  const log = value < 0 ? (value >= -0x80 ? 0 : value >= -0x8000 ? 1 : 2) : value < 0x100 ? 0 : value < 0x10000 ? 1 : 2
  bytes[length] = (value < 0 ? 0xd0 : 0xcc) + log
  out.view.setInt32(length + 1, value << (32 - (8 << log)))
  out.length = length + 1 + (1 << log)
}

const writeNumber = (out: ByteWriter, value: number): void => {
  const bytes = out.reserve(9)
  const { length, view } = out
  if (value >>> 0 === value) {
    bytes[length] = 0xce
    view.setUint32(length + 1, value)
    return void (out.length += 5)
  }
  if (Number.isSafeInteger(value)) {
    bytes[length] = value < 0 ? 0xd3 : 0xcf
    view.setInt32(length + 1, Math.floor(value / 2 ** 32))
    view.setInt32(length + 5, value)
  } else {
    bytes[length] = 0xcb
    view.setFloat64(length + 1, value)
  }
  out.length += 9
}

/** False unless it is short and ASCII. */
const writeWord = (out: ByteWriter, text: string): boolean => {
  if (text.length > 0xff) return false
  const bytes = out.reserve(text.length + 2)
  let at = out.length
  if (text.length >= 32) bytes[at++] = 0xd9
  bytes[at++] = text.length >= 32 ? text.length : 0xa0 + text.length
  for (let i = 0; i < text.length; i++) {
    const unit = text.charCodeAt(i)
    if (unit >= 0x80) return false
    bytes[at++] = unit
  }
  out.length = at
  return true
}

const writeItem = (out: ByteWriter, item: unknown): void => {
  if (typeof item === "number" && (item | 0) === item) writeInt(out, item)
  else if (typeof item === "number") writeNumber(out, item)
  else if (typeof item === "boolean" || item === null) out.byte(item === null ? 0xc0 : item ? 0xc3 : 0xc2)
  else if (typeof item !== "string" || !writeWord(out, item)) out.raw(encoder.encodeSharedRef(item))
}

const writeArrayStart = (out: ByteWriter, length: number): void => {
  if (length < 16) return out.byte(0x90 + length)
  out.byte(0xdc)
  out.byte(length >> 8)
  out.byte(length)
}

export const writeFrame = (out: ByteWriter, tokens: ReadonlyArray<unknown>): ByteWriter => {
  writeArrayStart(out, tokens.length)
  for (const token of tokens) {
    if (!Array.isArray(token)) writeItem(out, token)
    else {
      writeArrayStart(out, token.length)
      for (let at = 0; at < token.length; at++) writeItem(out, token[at])
    }
  }
  return out
}
