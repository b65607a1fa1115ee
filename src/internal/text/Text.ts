import { SLACK } from "./bytes.ts"

/** UTF-8 bytes that fields are read from. At least `SLACK` bytes follow the content. */
export class Text {
  readonly bytes: Buffer
  readonly view: DataView

  constructor(capacity: number) {
    this.bytes = Buffer.alloc(capacity + SLACK)
    this.view = new DataView(this.bytes.buffer, this.bytes.byteOffset, this.bytes.length)
  }
}

/** Converts the bytes from `start` to `end`, or gives `undefined` where they are not a valid value. */
export type Read<A = unknown> = (text: Text, start: number, end: number) => A | undefined

const SCRATCH = 1 << 16
const scratch = new Text(SCRATCH)

/** Room for a cell that is being unescaped or rewritten. A nested call may reuse it, once its caller has finished. */
export const scratchFor = (length: number): Text => (length <= SCRATCH ? scratch : new Text(length))

/** Applies `read` to a string. */
export const readString = <A>(read: Read<A>, value: string): A | undefined => {
  const text = value.length * 3 <= SCRATCH ? scratch : scratchFor(Buffer.byteLength(value))
  return read(text, 0, text.bytes.write(value))
}
