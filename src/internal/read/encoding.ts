import { TextDecoder } from "@exodus/bytes/encoding.js"
import { COMMA, CR, LF } from "../text/bytes.ts"
import { encoder, encodingName } from "../text/codec.ts"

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
  /** For a JSON array, which may be one line: a comma counts as a break too. */
  readonly cutsAtCommas: boolean
  /** The replacement character in this encoding, if it has one. */
  private readonly replacement: Buffer | undefined

  /** Takes a WHATWG label, and throws a RangeError for any other. */
  constructor(label: string, cutsAtCommas = false) {
    this.name = encodingName(label)
    this.cutsAtCommas = cutsAtCommas
    if (cutsAtCommas && this.name === "iso-2022-jp") throw new RangeError("A JSON array cannot be read in iso-2022-jp")
    this.unit = this.name.startsWith("utf-16") ? 2 : 1
    this.newline = Buffer.from(this.unit === 1 ? [LF] : this.name === "utf-16le" ? [LF, 0] : [0, LF])
    this.replacement = replacements[this.name]
  }

  unitAt(bytes: Buffer, at: number): number {
    return this.unit === 1 ? bytes[at]! : this.newline[0] === LF ? bytes.readUInt16LE(at) : bytes.readUInt16BE(at)
  }

  isBreak(unit: number): boolean {
    return unit === LF || unit === CR || (unit === COMMA && this.cutsAtCommas)
  }

  isBreakAt(bytes: Buffer, at: number): boolean {
    return this.isBreak(this.unitAt(bytes, at))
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
    const encode = encoder(name)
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
    // Its decoder takes a line break into a character that was cut short.
    if (this.name === "iso-2022-jp") return Buffer.concat([...this.eachLine(bytes)])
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
    try {
      return Buffer.from(new TextDecoder(this.name, { fatal, ignoreBOM: true }).decode(bytes))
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
