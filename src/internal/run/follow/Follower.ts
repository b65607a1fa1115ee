/** The generations of a followed path: the newest, those before it that may yet grow, and the step to the next. */
/* oxlint-disable no-unused-private-class-members -- It does not see the uses inside Effect.gen. */
import * as Effect from "effect/Effect"
import { Refused } from "../../diagnostic/Refused.ts"
import type { HashedFile, Opening } from "../checkpoint/HashedFile.ts"
import type { Rotations } from "../checkpoint/header.ts"
import { Arrivals } from "./Arrivals.ts"
import { Generation } from "./Generation.ts"
import { identityOf, isSameFile, millis, OVERLAP } from "./LogFile.ts"
import { type Knowledge, locate, locateEarlier, type Log } from "./rotation.ts"
import { type Entry, entryAt, list } from "./siblings.ts"

/** The times of files come from a coarse clock. */
const CLOCK_SLACK_MS = 1000

export interface Successor {
  /** Undefined while there is no file at the path. */
  readonly entry: Entry | undefined
  readonly file: HashedFile | undefined
  readonly noticedAt: number
  /** When the generation before it was last modified. */
  readonly after: number | undefined
  /** The path still leads to the file that it did, so the generation before was copied out of that. */
  readonly wasTruncated: boolean
}

export class Follower {
  readonly log: Log
  newest: Generation
  earlier: Array<Generation>
  rotations: Rotations
  next: Successor | undefined = undefined
  acceptsGap: boolean
  private readonly follows: boolean
  private readonly arrivals: Arrivals
  /** When the file at the path had last changed, as of the last search. */
  private searchedAt: bigint | undefined = undefined

  constructor(log: Log, files: Array<Generation>, rotations: Rotations, follows: boolean, acceptsGap: boolean) {
    this.log = log
    this.newest = files.at(-1)!
    this.earlier = files.slice(0, -1)
    this.rotations = rotations
    this.follows = follows
    this.acceptsGap = acceptsGap
    this.arrivals = new Arrivals(log.path)
  }

  /** For a path of which nothing has been read: whatever lies beside it is older. */
  static rotationsAt(log: Log): Effect.Effect<Rotations> {
    return Effect.map(list(log.path, log.others), ({ current, named }) => {
      const begun = current ? Math.min(current.born || Infinity, current.modified) : Date.now()
      const time = named.reduce((most, { modified }) => Math.max(most, modified), begun - CLOCK_SLACK_MS)
      return { atPath: null, previous: null, earlierUntil: time, laterAfter: time }
    })
  }

  /** Finds every generation. It changes no file. */
  readonly start: Opening<void, Refused> = Effect.gen(this, function* () {
    if (this.follows) yield* this.arrivals.watch
    for (const own of this.earlier) yield* this.findEarlier(own)
    yield* this.search
  })

  /** Fails unless the user has accepted that. */
  private gap(cause: string): Effect.Effect<void, Refused> {
    if (this.acceptsGap) return Effect.void
    const remedy =
      "If a file is out of place, put it right; or, to carry on regardless, run once with `follow` with `acceptGap`"
    return Effect.fail(
      new Refused({ message: `lines of ${this.log.path} may have been missed or repeated: ${cause}. ${remedy}` })
    )
  }

  /** Whether an earlier generation has more. */
  hasLate(own: Generation): Opening<boolean, Refused> {
    return Effect.gen(this, function* () {
      if (!(yield* own.file.hasMore) && own.log?.isLost) yield* this.findEarlier(own)
      this.noteRead(own.log && millis(own.log.info.mtimeNs))
      return yield* own.file.hasMore
    })
  }

  /** Whether the newest has more. If not, `next` says whether another has come. */
  readonly hasMore: Opening<boolean, Refused> = Effect.gen(this, function* () {
    const { file, identity, log } = this.newest
    const hasMore = yield* file.hasMore
    if (this.next && !log?.isLost) return hasMore
    // Too little of a small file has been read for a truncation to show in it.
    const mayBeCut = log && file.digest.bytes < OVERLAP && log.info.ctimeNs !== this.searchedAt
    if (!mayBeCut && !log?.isLost && (hasMore || isSameFile(entryAt(this.log.path), identity))) return hasMore
    this.searchedAt = log?.info.ctimeNs
    yield* this.search
    // Bytes that are read after the search have not been vouched for by it.
    return yield* mayBeCut ? this.hasMore : this.newest.file.hasMore
  })

  /** Starts on `next`. The year of a log that prints none carries over. */
  turn(carried: Uint8Array): void {
    const { newest: old, log } = this
    const { after, entry, file } = this.next!
    this.noteRead(after)
    this.noteRead(old.log && millis(old.log.info.mtimeNs))
    if (!old.sought.isBlank) this.rotations = { ...this.rotations, previous: old.consumed }
    const own = new Generation(log.path, file)
    const { days } = old.position.place.settled
    own.position.place.settled = days ? { days } : {}
    own.position.frame.offset -= carried.length
    if (carried.length > 0) own.position.frame.encoding = old.position.frame.encoding
    own.carried = carried
    if (entry) own.noteEntry(entry)
    own.since = this.rotations.earlierUntil
    old.activeAt = Date.now()
    this.earlier.push(old)
    this.newest = own
    this.next = this.searchedAt = undefined
    if (own.name !== log.path) return
    this.rotations = { ...this.rotations, laterAfter: this.rotations.earlierUntil }
    this.noteAtPath()
  }

  private readonly search: Opening<void, Refused> = Effect.gen(this, function* () {
    const { log, newest } = this
    // Only a file that is open keeps its inode number from being used again.
    const earlier = this.earlier.flatMap((own) => (own.log?.isLost === false && own.identity ? [own.identity] : []))
    const known = (): Knowledge => ({ ...this.rotations, earlier, replacements: this.arrivals.count })
    const { doubt, entry, file, listing, next, nextFile } = yield* locate(log, newest.sought, known)
    // A file that has left the path is known by its content, so that is read first.
    if (!file && next !== "none" && newest.sought.isBlank && (yield* newest.file.hasMore))
      return yield* nextFile?.close ?? Effect.void
    if (doubt !== undefined) {
      yield* this.gap(doubt)
      for (const { modified } of listing.named) this.noteRead(modified)
    }
    if (file) yield* newest.moveTo(file)
    else if (newest.log?.isLost) yield* newest.file.close
    if (file) newest.noteEntry(entry!)
    else if (entry) newest.name = entry.path
    for (const own of this.earlier)
      own.name = listing.named.find((sibling) => isSameFile(sibling, own.identity))?.path ?? own.name
    if (this.next?.file) yield* this.next.file.close
    this.next = undefined
    if (next === "none") return this.noteAtPath()

    const wasTruncated = isSameFile(listing.current, this.rotations.atPath)
    const isKept = newest.log !== undefined && newest.log.info.nlink > 0n && !wasTruncated
    // A writer stays with a renamed file until it is told to move on, which an empty successor does not show.
    if (isKept && next === listing.current && !next?.size) return yield* nextFile?.close ?? Effect.void
    this.next = {
      entry: next,
      file: nextFile,
      noticedAt: Date.now(),
      after: entry?.modified,
      wasTruncated: wasTruncated && doubt === undefined
    }
  })

  /** One that is gone was deleted as a matter of course, unless there is a sign of more in it. */
  private findEarlier(own: Generation): Opening<void, Refused> {
    return Effect.gen(this, function* () {
      const others = [...this.earlier, this.newest].flatMap((other) => (other === own ? [] : [other.identity]))
      const { entry, file } = yield* locateEarlier(this.log, own.sought, own.since, others)
      if (entry === undefined || file === undefined) {
        if (own.toSaved().hasMore) yield* this.gap("an earlier generation is gone before its end was read")
        own.isClosed = true
        return yield* own.file.close
      }
      own.noteEntry(entry)
      yield* own.moveTo(file)
      if (own.log === undefined) this.noteRead(entry.modified)
    })
  }

  private noteRead(modified = 0): void {
    if (modified > this.rotations.earlierUntil) this.rotations = { ...this.rotations, earlierUntil: modified }
  }

  private noteAtPath(): void {
    const { log } = this.newest
    this.newest.identity = log ? identityOf(log.info) : null
    this.rotations = { ...this.rotations, atPath: this.newest.identity }
    this.arrivals.expect(this.newest.identity?.inode)
  }
}
