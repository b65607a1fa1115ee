import type * as Effect from "effect/Effect"
import type { Encoding } from "../../read/encoding.ts"
import { type Position, startPosition } from "../../read/TextSource.ts"
import { CR, NO_BYTES } from "../../text/bytes.ts"
import { HashedFile } from "../checkpoint/HashedFile.ts"
import type { Prefix, SavedFile } from "../checkpoint/header.ts"
import { storePlace } from "../checkpoint/place.ts"
import { fromBytes } from "../../io/InputFile.ts"
import { type Identity, LogFile } from "./LogFile.ts"
import type { Sought } from "./rotation.ts"
import type { Entry } from "./siblings.ts"

const SAVED_HEAD_BYTES = 256

/** One file of an input, and how far it has been read: all that is needed to leave it and come back. */
export class Generation {
  /** What reports call it. */
  name: string
  file: HashedFile
  identity: Identity | null = null
  position: Position = startPosition()
  /** The unfinished record of a file that was truncated, which the top of this one continues. It has offsets below 0. */
  carried: Uint8Array = NO_BYTES
  /** The offset at which a line was read unfinished. */
  cutAt: number | undefined = undefined
  /** The generations before it were last modified by this time, as far as was known when it was begun. */
  since = 0
  activeAt = Date.now()
  isClosed = false
  /** What stands for the file's content until that has been found again. */
  saved: SavedFile | undefined = undefined

  constructor(name: string, file = new HashedFile(fromBytes(name, NO_BYTES))) {
    this.name = name
    this.file = file
  }

  static resumed(name: string, saved: SavedFile, place: Position["place"]): Generation {
    const { afterCR, carried, consumed, discarding, encoding } = saved
    const own = new Generation(name)
    own.position = { place, frame: { offset: consumed.bytes - carried.length, afterCR, discarding, encoding } }
    own.cutAt = saved.isCut ? consumed.bytes : undefined
    return Object.assign(own, {
      saved,
      carried,
      identity: saved.identity,
      since: saved.since,
      activeAt: saved.activeAt
    })
  }

  /** Undefined for a file to which nothing can be added. */
  get log(): LogFile | undefined {
    return this.file.file instanceof LogFile ? this.file.file : undefined
  }

  get consumed(): Prefix {
    return this.saved?.consumed ?? this.file.digest.prefix
  }

  /** The bytes that the source has been given and has not consumed. */
  get held(): Uint8Array {
    return Buffer.concat([this.carried, this.file.digest.held])
  }

  get isCut(): boolean {
    return this.cutAt === this.position.frame.offset
  }

  get isUnfinished(): boolean {
    return this.held.length > 0 || this.position.frame.discarding
  }

  get sought(): Sought {
    const { header, line } = this.position.place
    return {
      consumed: this.consumed,
      head: this.saved?.head ?? this.file.head.subarray(0, SAVED_HEAD_BYTES),
      identity: this.identity,
      isBlank: line <= (header?.line ?? 0) + 1,
      isHeld: this.log?.isLost === false
    }
  }

  noteEntry({ born, inode, path }: Entry): void {
    this.name = path
    this.identity = { inode, born }
  }

  restAt(position: Position): void {
    const { digest } = this.file
    this.position = position
    if (this.saved) return
    digest.reach(position.frame.offset)
    this.carried = this.carried.subarray(this.carried.length - (digest.bytes - position.frame.offset))
  }

  /** Goes on in another file, which stands after the same bytes. */
  moveTo(file: HashedFile): Effect.Effect<void> {
    const old = this.file
    this.file = file
    this.saved = undefined
    return old.close
  }

  /** What the next bytes add to a line that was read unfinished. */
  addition(encoding: Encoding): Uint8Array {
    const bytes = Buffer.from(this.file.peek())
    return bytes.subarray(0, encoding.nextBreak(bytes, this.position.frame.offset % encoding.unit, bytes.length))
  }

  /**
   * Passes over the zeros at the top of a file, which a writer that does not append leaves after a truncation; or over
   * the rest of a line that was read unfinished. Gives whether there was anything to pass over.
   */
  passOver(encoding: Encoding): boolean {
    const { file, isCut } = this
    const { frame, place } = this.position
    const bytes = Buffer.from(isCut || (place.line === 1 && file.digest.held.length === 0) ? file.peek() : NO_BYTES)
    let count = 0
    if (isCut) count = Math.min(this.addition(encoding).length + encoding.unit, bytes.length)
    else while (bytes[count + encoding.unit - 1] === 0 && bytes[count] === 0) count += encoding.unit
    if (count === 0) return false
    for (let left = count; left > 0;) left -= file.take(left).length
    file.digest.reach(file.digest.bytes + count)
    const last = count - encoding.unit
    const isEnded = isCut && last >= 0 && encoding.isBreakAt(bytes, last)
    const afterCR = isEnded && encoding.unitAt(bytes, last) === CR
    this.position = { place, frame: { ...frame, offset: frame.offset + count, afterCR } }
    this.cutAt = isCut && !isEnded ? frame.offset + count : undefined
    return true
  }

  toSaved(): SavedFile {
    const { activeAt, carried, isCut, since } = this
    const { afterCR, discarding } = this.position.frame
    const encoding = this.position.frame.encoding as SavedFile["encoding"]
    const { consumed, head, identity } = this.sought
    const place = storePlace(this.position.place)
    const hasMore = this.saved?.hasMore ?? this.isUnfinished
    return { consumed, afterCR, discarding, encoding, place, isCut, hasMore, carried, head, identity, since, activeAt }
  }
}
