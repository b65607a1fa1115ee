/** Some bytes of a buffer. Reading moves `start` on. */
export interface Slice {
  bytes: Buffer
  start: number
  end: number
}

export const sliceOf = (bytes: Buffer): Slice => ({ bytes, start: 0, end: bytes.length })

export const copyOf = ({ bytes, end, start }: Slice): Buffer =>
  Buffer.from(new Uint8Array(bytes.buffer, bytes.byteOffset + start, end - start))
