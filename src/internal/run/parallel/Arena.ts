/** Shared memory that is used again and again. An array in it crosses to another thread with no copy and no allocation. */
export class Arena {
  private buffer = new SharedArrayBuffer(0)
  private used = 0

  /** The copy lasts until `clear`. */
  readonly copy = <A extends Uint8Array | Float64Array>(array: A): A => {
    if (this.used + array.byteLength > this.buffer.byteLength) {
      this.buffer = new SharedArrayBuffer(Math.ceil((this.used + array.byteLength) * 1.5))
      this.used = 0
    }
    const Kind = array instanceof Float64Array ? Float64Array : Uint8Array
    const copy = new Kind(this.buffer as never, this.used, array.length)
    copy.set(array)
    this.used += array.byteLength + (-array.byteLength & 7)
    return copy as A
  }

  clear(): void {
    this.used = 0
    if (this.buffer.byteLength > 4 << 20) this.buffer = new SharedArrayBuffer(0)
  }
}
