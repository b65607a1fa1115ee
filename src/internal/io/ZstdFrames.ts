const FRAME = 0xfd2fb528
const SKIPPABLE = 0x184d2a5
const RUN_LENGTH_BLOCK = 1

/** Asks for a little-endian number of so many bytes, or to pass over them. */
type Request = { readonly number: number } | { readonly skip: number }

/** The layout of one frame (RFC 8878, section 3.1). */
function* frame(): Generator<Request, void, number> {
  const magic = yield { number: 4 }
  if (magic >>> 4 === SKIPPABLE) {
    yield { skip: yield { number: 4 } }
    return
  }
  if (magic !== FRAME) throw new Error("this is not the start of a zstd frame")
  const flags = yield { number: 1 }
  const isSingleSegment = (flags >> 5) & 1
  yield { skip: 1 - isSingleSegment + [0, 1, 2, 4][flags & 3]! + [isSingleSegment, 2, 4, 8][flags >> 6]! }
  for (let block = 0; (block & 1) === 0;) {
    block = yield { number: 3 }
    yield { skip: ((block >> 1) & 3) === RUN_LENGTH_BLOCK ? 1 : block >> 3 }
  }
  if (flags & 4) yield { skip: 4 }
}

/**
 * Finds where zstd frames end, from their headers alone. Node's decompressor cannot be asked: depending on the release,
 * it drops what follows the first frame, and takes a file that is cut off for a whole one.
 */
export class ZstdFrames {
  private layout: Generator<Request, void, number> | undefined
  private request: Request = { skip: 0 }
  private taken = 0
  private value = 0

  get isInsideFrame(): boolean {
    return this.layout !== undefined
  }

  /** Takes bytes up to the end of the current frame, and gives their count. */
  take(bytes: Uint8Array): number {
    this.layout ??= frame()
    for (let at = 0; ;) {
      const { request } = this
      const wanted = "skip" in request ? request.skip : request.number
      const count = Math.min(wanted - this.taken, bytes.length - at)
      if ("number" in request) for (let i = 0; i < count; i++) this.value += bytes[at + i]! * 256 ** (this.taken + i)
      at += count
      this.taken += count
      if (this.taken < wanted) return at
      const next = this.layout.next(this.value)
      this.taken = this.value = 0
      this.request = next.value ?? { skip: 0 }
      if (next.done) return ((this.layout = undefined), at)
    }
  }
}
