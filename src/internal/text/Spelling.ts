/** A short text that is looked for often, held so that it can be compared four bytes at a time. */
export class Spelling {
  readonly length: number
  private readonly words: Int32Array

  /** The text has no line break in it, so a comparison ends within the line. */
  constructor(text: string) {
    this.length = Buffer.byteLength(text)
    const padded = Buffer.from(`${text}\0\0\0`)
    this.words = Int32Array.from({ length: Math.ceil(this.length / 4) }, (_, index) => padded.readInt32LE(index * 4))
  }

  isAt(view: DataView, start: number): boolean {
    const { length, words } = this
    const last = words.length - 1
    for (let i = 0; i < last; i++) if (view.getInt32(start + i * 4, true) !== words[i]) return false
    // The shift drops the bytes that are past the text's end.
    return (view.getInt32(start + last * 4, true) ^ words[last]!) << ((-length & 3) * 8) === 0
  }
}
