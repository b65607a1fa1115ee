import { createMultibyteEncoder } from "@exodus/bytes/multi-byte.js"
import { createSinglebyteEncoder } from "@exodus/bytes/single-byte.js"
import { CR, LF } from "../text/bytes.ts"

const replacements: Record<string, Buffer> = {
  "utf-16le": Buffer.of(0xfd, 0xff),
  "utf-16be": Buffer.of(0xff, 0xfd),
  gb18030: Buffer.of(0x84, 0x31, 0xa4, 0x37),
  gbk: Buffer.of(0x84, 0x31, 0xa4, 0x37)
}

/** What framing needs to know of an encoding. In all of them, a line break is one code unit of its ASCII value. */
export class Encoding {
  readonly name: string
  /** Bytes per code unit. */
  readonly unit: 1 | 2
  readonly newline: Buffer
  /** The replacement character in this encoding, if it has one. */
  private readonly replacement: Buffer | undefined

  /** Takes a WHATWG label, and throws a RangeError for any other. */
  constructor(label: string) {
    this.name = new TextDecoder(label).encoding
    this.unit = this.name.startsWith("utf-16") ? 2 : 1
    this.newline = Buffer.from(this.unit === 1 ? [LF] : this.name === "utf-16le" ? [LF, 0] : [0, LF])
    this.replacement = replacements[this.name]
  }

  unitAt(bytes: Buffer, at: number): number {
    return this.unit === 1 ? bytes[at]! : this.newline[0] === LF ? bytes.readUInt16LE(at) : bytes.readUInt16BE(at)
  }

  isBreakAt(bytes: Buffer, at: number): boolean {
    const unit = this.unitAt(bytes, at)
    return unit === LF || unit === CR
  }

  /** The index of the first line break from `start` on, or `end`. */
  nextBreak(bytes: Buffer, start: number, end: number): number {
    for (let at = start; at + this.unit <= end; at += this.unit) if (this.isBreakAt(bytes, at)) return at
    return end
  }

  /** Text that was read in this encoding, as bytes again. What it cannot write becomes a question mark. */
  encode(text: string): Uint8Array {
    const { name } = this
    if (name === "utf-8") return Buffer.from(text)
    if (this.unit === 2)
      return name === "utf-16le" ? Buffer.from(text, "utf16le") : Buffer.from(text, "utf16le").swap16()
    const encode = (/^(big5|euc|gb|iso-2022|shift)/.test(name) ? createMultibyteEncoder : createSinglebyteEncoder)(name)
    const one = (character: string): Uint8Array => {
      try {
        return encode(character)
      } catch {
        return encode("?")
      }
    }
    return Buffer.concat(Array.from(text, one))
  }

  /** Lines as UTF-8. Where bytes are invalid the result is too, so that one check finds them in every encoding. */
  toUtf8(bytes: Buffer): Buffer {
    // A strict decoder throws, which is slow. It is needed only to tell a written replacement character from its own.
    if (this.replacement === undefined || !bytes.includes(this.replacement)) return spoil(this.decode(bytes, false)!)
    return this.decode(bytes, true) ?? Buffer.concat([...this.eachLine(bytes)])
  }

  private *eachLine(bytes: Buffer): Generator<Uint8Array> {
    for (let start = 0; start < bytes.length;) {
      const end = this.nextBreak(bytes, start, bytes.length)
      const line = bytes.subarray(start, end)
      yield this.decode(line, true) ?? spoil(this.decode(line, false)!)
      if (end < bytes.length) yield Uint8Array.of(this.unitAt(bytes, end))
      start = end + this.unit
    }
  }

  private decode(bytes: Buffer, fatal: boolean): Buffer | undefined {
    const decoder = new TextDecoder(this.name, { fatal, ignoreBOM: true })
    try {
      // Node 20 reads windows-1252 as Latin-1 unless it is streaming.
      return Buffer.from(decoder.decode(bytes, { stream: true }) + decoder.decode())
    } catch {
      return undefined
    }
  }
}

/** Turns each replacement character, in place, into a byte that no UTF-8 has. */
const spoil = (lossy: Buffer): Buffer => {
  let length = lossy.indexOf("\ufffd")
  if (length < 0) return lossy
  for (let at = length; at < lossy.length;) {
    const isReplacement = lossy[at] === 0xef && lossy[at + 1] === 0xbf && lossy[at + 2] === 0xbd
    lossy[length++] = isReplacement ? 0xff : lossy[at]!
    at += isReplacement ? 3 : 1
  }
  return lossy.subarray(0, length)
}
