import type { Frame } from "../../read/Framer.ts"
import { startPlace } from "../../read/Reader.ts"
import type { Tail } from "../follow/tail.ts"
import type { Place } from "../../format/syntax/Syntax.ts"
import { Digest } from "./Digest.ts"
import type { Earlier, Input } from "./header.ts"
import { storePlace } from "./place.ts"
import type { Wound } from "./wind.ts"

/** One file, and where the driver last came to rest in it: all that is needed to leave it and come back. */
export class Reading {
  readonly tape: Tail
  /** It has reached the frame's offset, and holds the bytes that were taken beyond that. */
  readonly digest: Digest
  place: Place = startPlace()
  frame: Frame = { offset: 0, afterCR: false, discarding: false }
  /** What reports call it. */
  source: string
  /** After a record that was read unfinished, the line that the next bytes belong to. */
  openLine: number | null = null
  /** The rest of that line has stopped a run, and the user has chosen to do without it. */
  dropsRest = false
  /** Bytes that the tape has given. */
  taken: number
  /** When it last grew or was succeeded, in milliseconds since the epoch. */
  activeAt = Date.now()
  isUnsaved = false

  constructor(tape: Tail, digest = new Digest()) {
    this.tape = tape
    this.digest = digest
    this.source = tape.path
    this.taken = digest.bytes
  }

  static resumed({ digest, tape }: Wound<Tail>, saved: Input | Earlier, place: Place): Reading {
    const reading = new Reading(tape, digest)
    reading.place = place
    reading.frame = { offset: digest.bytes, afterCR: saved.afterCR, discarding: saved.discarding }
    if ("activeAt" in saved) [reading.activeAt, reading.openLine] = [saved.activeAt, saved.openLine]
    return reading
  }

  /**
   * How many bytes of the next chunk are zeros at the top of a followed file. A writer that does not append leaves them
   * when the file is truncated under it.
   */
  holeAt(chunk: Uint8Array, unit: number): number {
    if (this.place.line > 1 || this.isUnfinished || this.tape.inode === undefined) return 0
    let end = 0
    while (chunk[end] === 0) end++
    return end - (end % unit)
  }

  /** The chunk need only last until the next `restAt`. */
  take(chunk: Uint8Array): void {
    this.digest.offer(chunk)
    this.taken += chunk.length
    this.activeAt = Date.now()
  }

  restAt(place: Place, frame: Frame): void {
    this.place = { ...place }
    this.frame = { ...frame }
    this.digest.reach(frame.offset)
    this.isUnsaved = true
  }

  /** Whether it stands in the middle of a record. */
  get isUnfinished(): boolean {
    return this.taken > this.frame.offset || this.frame.discarding
  }

  get asInput(): Input {
    const { digest, frame, place, tape } = this
    const { afterCR, discarding } = frame
    return { consumed: digest.prefix, afterCR, discarding, place: storePlace(place), inode: tape.inode ?? null }
  }

  get asEarlier(): Earlier {
    return { ...this.asInput, hasMore: this.isUnfinished, openLine: this.openLine, activeAt: this.activeAt }
  }
}
