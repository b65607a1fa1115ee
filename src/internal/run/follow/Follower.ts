/** The generations of a followed path: the newest, those before it that may yet grow, and the step to the next. */
/* oxlint-disable no-unused-private-class-members -- It does not see the uses inside Effect.gen. */
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import { Refused } from "../../diagnostic/Refused.ts"
import { isCompressed } from "../../io/compression.ts"
import type { HashedFile, Opening } from "../checkpoint/HashedFile.ts"
import type { Rotations } from "../checkpoint/header.ts"
import { Generation } from "./Generation.ts"
import { identityOf, isSameFile, millis, OVERLAP } from "./LogFile.ts"
import { firstWith, type Knowledge, locate, type Log } from "./rotation.ts"
import { type Entry, entryAt, list } from "./siblings.ts"

/** The times of files come from a coarse clock. */
const CLOCK_SLACK_MS = 1000
const WATCH_MS = 100
/** After a longer time between two looks, the path may have led to any number of files. */
const BLIND_MS = 2000

export interface Successor {
  /** Undefined while there is no file at the path. */
  readonly entry: Entry | undefined
  readonly file: HashedFile | undefined
  readonly noticedAt: number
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
  private replacements: number | undefined = undefined
  private watched = { inode: undefined as string | undefined, at: 0 }
  /** When the file at the path had last changed, as of the last search. */
  private searchedAt: bigint | undefined = undefined

  constructor(log: Log, files: Array<Generation>, rotations: Rotations, follows: boolean, acceptsGap: boolean) {
    this.log = log
    this.newest = files.at(-1)!
    this.earlier = files.slice(0, -1)
    this.rotations = rotations
    this.follows = follows
    this.acceptsGap = acceptsGap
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
    for (const own of this.earlier) yield* this.findEarlier(own)
    yield* this.search
    if (this.follows) yield* this.watching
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
    return yield* this.newest.file.hasMore
  })

  /** Starts on `next`. The year of a log that prints none carries over. */
  turn(carried: Uint8Array): void {
    const { newest: old, log } = this
    const { entry, file } = this.next!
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
    const known = (): Knowledge => {
      this.watch()
      const earlier = this.earlier.flatMap((own) =>
        own.log?.isLost !== true && own.identity ? [own.identity.inode] : []
      )
      return { ...this.rotations, earlier, replacements: this.replacements }
    }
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
    this.noteRead(entry?.modified)
    this.next = {
      entry: next,
      file: nextFile,
      noticedAt: Date.now(),
      wasTruncated: wasTruncated && doubt === undefined
    }
  })

  /** One that is gone was deleted as a matter of course, unless there is a sign of more in it. */
  private findEarlier(own: Generation): Opening<void, Refused> {
    return Effect.gen(this, function* () {
      const { all, named } = yield* list(this.log.path, this.log.others)
      const { consumed, identity, isBlank } = own.sought
      const isFree = (entry: Entry): boolean =>
        [...this.earlier, this.newest].every((other) => other === own || !isSameFile(entry, other.identity))
      const copies = isBlank ? [] : named.filter((entry) => entry.modified > own.since && isFree(entry))
      const renamed = (isBlank || named.some((entry) => isSameFile(entry, identity)) ? named : all()).filter(
        (entry) => isSameFile(entry, identity) && !(isBlank && isCompressed(entry.path))
      )
      const found = yield* firstWith<Entry>(this.log, [...renamed, ...copies], consumed)
      if (found === undefined) {
        if (own.toSaved().hasMore) yield* this.gap("an earlier generation is gone before its end was read")
        own.isClosed = true
        return yield* own.file.close
      }
      own.noteEntry(found.entry)
      yield* own.moveTo(found.file)
      if (own.log === undefined) this.noteRead(found.entry.modified)
    })
  }

  private noteRead(modified = 0): void {
    if (modified > this.rotations.earlierUntil) this.rotations = { ...this.rotations, earlierUntil: modified }
  }

  private noteAtPath(): void {
    const { log } = this.newest
    this.newest.identity = log ? identityOf(log.info) : null
    this.rotations = { ...this.rotations, atPath: this.newest.identity }
    this.watched = { inode: this.newest.identity?.inode, at: Date.now() }
    this.replacements = 0
  }

  /** Counts the files that come to the path, however far behind the reading is. */
  private watch(): void {
    const { at, inode } = this.watched
    const now = entryAt(this.log.path)?.inode ?? inode
    if (now !== inode && this.replacements !== undefined) this.replacements += Date.now() - at > BLIND_MS ? 2 : 1
    this.watched = { inode: now, at: Date.now() }
  }

  private readonly watching: Effect.Effect<unknown, never, Scope> = Effect.acquireRelease(
    Effect.sync(() => setInterval(() => this.watch(), WATCH_MS)),
    (timer) => Effect.sync(() => clearInterval(timer))
  )
}
