/** A Bloom filter of hashes, with all the bits of one in the same word. Past its size it just says yes more often. */
export class Filter {
  private readonly words: Int32Array

  constructor(bytes: number) {
    this.words = new Int32Array(2 ** Math.floor(Math.log2(bytes / 4)))
  }

  add(hash: number): void {
    this.words[hash & (this.words.length - 1)]! |= bitsOf(hash)
  }

  mayHave(hash: number): boolean {
    return (bitsOf(hash) & ~this.words[hash & (this.words.length - 1)]!) === 0
  }
}

const bitsOf = (hash: number): number => {
  const mixed = Math.imul(hash ^ (hash >>> 16), 0x9e3779b1)
  return (1 << (mixed >>> 27)) | (1 << (mixed >>> 22)) | (1 << (mixed >>> 17))
}
