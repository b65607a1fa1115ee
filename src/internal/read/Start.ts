/**
 * An empty chunk that opens an input and names it. Any other consumer of the stream sees no bytes; the driver starts
 * its line numbers, counts and headers again.
 */
export class Start extends Uint8Array {
  readonly source: string
  /** The bytes were made from a string, so they are UTF-8 whatever encoding the run has. */
  readonly isText: boolean

  constructor(source: string, isText = false) {
    super(0)
    this.source = source
    this.isText = isText
  }

  // Slices and copies of it are ordinary chunks.
  static get [Symbol.species](): Uint8ArrayConstructor {
    return Uint8Array
  }
}
