import { CR, LF } from "../text/bytes.ts"

/** What framing needs to know of an encoding. In all of them, a line break is one code unit of its ASCII value. */
export class Encoding {
  readonly name: string
  /** Bytes per code unit. */
  readonly unit: 1 | 2
  readonly newline: Buffer

  /** Takes a WHATWG label, and throws a RangeError for any other. */
  constructor(label: string) {
    this.name = new TextDecoder(label).encoding
    this.unit = this.name.startsWith("utf-16") ? 2 : 1
    this.newline = Buffer.from(this.unit === 1 ? [LF] : this.name === "utf-16le" ? [LF, 0] : [0, LF])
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

  /** Lines as UTF-8. Where bytes are invalid the result is too, so that one check finds them in every encoding. */
  toUtf8(bytes: Buffer): Buffer {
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

/** Turns the first replacement character into a byte that no UTF-8 has. */
const spoil = (lossy: Buffer): Buffer => {
  const at = Math.max(0, lossy.indexOf("\ufffd"))
  return Buffer.concat([lossy.subarray(0, at), Uint8Array.of(0xff), lossy.subarray(at + 3)])
}
