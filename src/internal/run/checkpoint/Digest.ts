import { createHash } from "node:crypto"
import type { Prefix } from "./header.ts"

/** The running hash of a file's first bytes. Bytes can be offered ahead of the point that it has reached. */
export class Digest {
  bytes = 0
  private readonly hash = createHash("sha256")
  private borrowing = false
  private ahead: Array<Uint8Array> = []

  add(chunk: Uint8Array): void {
    this.hash.update(chunk)
    this.bytes += chunk.length
  }

  /** The chunk need only last until the next `reach`. */
  offer(chunk: Uint8Array): void {
    this.borrowing = true
    this.ahead.push(chunk)
  }

  /** Takes in what was offered, up to an offset in the file. */
  reach(offset: number): void {
    let used = 0
    while (this.bytes < offset) {
      const chunk = this.ahead[used]!
      const wanted = offset - this.bytes
      this.add(chunk.subarray(0, wanted))
      if (wanted < chunk.length) this.ahead[used] = chunk.subarray(wanted)
      else used++
    }
    if (used > 0) this.ahead = this.ahead.slice(used)
    if (this.borrowing && this.ahead.length > 0) this.ahead.push(Buffer.from(this.ahead.pop()!))
    this.borrowing = false
  }

  /** What has been offered and not yet reached. */
  get held(): Buffer {
    return Buffer.concat(this.ahead)
  }

  dropHeld(): void {
    this.ahead = []
  }

  get prefix(): Prefix {
    return { bytes: this.bytes, sha256: this.hash.copy().digest("hex") }
  }
}
