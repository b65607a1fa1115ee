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

const scratch = new Text(4096)

/** Applies `read` to a string, for cells that had to be unescaped or rewritten first. */
export const readString = <A>(read: Read<A>, value: string): A | undefined => {
  const text = value.length * 3 <= 4096 ? scratch : new Text(Buffer.byteLength(value))
  // A nested call may reuse the scratch space: by then its caller has finished with these bytes.
  return read(text, 0, text.bytes.write(value))
}
