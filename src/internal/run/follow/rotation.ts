/**
 * The one place that decides which file is which generation, for a live run and a resumed one alike. A generation is
 * known by its inode or its content. Names give the order of those after it, and times of modification must agree.
 */
import * as Path from "node:path"
import * as Effect from "effect/Effect"
import { isCompressed } from "../../io/compression.ts"
import { attempt } from "../../io/errors.ts"
import { openInput } from "../../io/input.ts"
import { startsWith } from "../../text/bytes.ts"
import { HashedFile, type Opening } from "../checkpoint/HashedFile.ts"
import type { Prefix, Rotations } from "../checkpoint/header.ts"
import { heard } from "./Arrivals.ts"
import { type Identity, isSameFile, LogFile } from "./LogFile.ts"
import { type Entry, list, type Listing, type Sibling } from "./siblings.ts"

/** A rotation is several steps. What looks wrong is looked at again, until the files have been still for this long. */
const STILL_MS = 1500
const MOST_WAIT_MS = 15_000

export interface Log {
  readonly path: string
  readonly others: ReadonlySet<string>
  readonly chunkBytes: number
}

export interface Sought {
  readonly consumed: Prefix
  readonly head: Uint8Array
  readonly identity: Identity | null
  /** It has had no record, and every generation starts alike up to that. */
  readonly isBlank: boolean
  /** It is still open, so its inode is certain. */
  readonly isHeld: boolean
}

export interface Knowledge extends Rotations {
  /** The earlier generations that are still open. */
  readonly earlier: ReadonlyArray<Identity>
  /** How often the path has been seen to lead to another file since it was last read. Unknown after a resume. */
  readonly replacements: number | undefined
}

export interface Located {
  /** Where the generation is, and that file standing after what was consumed, unless nothing new is to be had from it. */
  readonly entry?: Entry | undefined
  readonly file?: HashedFile | undefined
  /** The generation after it, which is "none" while it is the one at the path, and undefined if the path is empty. */
  readonly next: Entry | "none" | undefined
  /** Why lines may be missed or repeated. The rest is then the way on for a user who accepts that. */
  readonly doubt?: string | undefined
  /** A rotation that is under way looks the same, so this holds only once the files are still. */
  readonly isProvisional?: boolean
}

const open = ({ chunkBytes }: Log, path: string): Opening<HashedFile> =>
  HashedFile.open(
    isCompressed(path)
      ? openInput(path, { chunkBytes })
      : Effect.acquireRelease(
          attempt("open", path, () => new LogFile(path, chunkBytes)),
          (file) => file.close
        )
  )

const using = <A>(log: Log, { path }: Entry, use: (file: HashedFile) => Opening<A>): Opening<A> =>
  Effect.scoped(Effect.flatMap(open(log, path), use))

/** The first of some files that starts with a prefix. */
const firstWith = <E extends Entry>(
  log: Log,
  entries: Iterable<E>,
  prefix: Prefix
): Opening<{ entry: E; file: HashedFile } | undefined> =>
  Effect.gen(function* () {
    for (const entry of new Set(entries)) {
      if (entry.size < prefix.bytes && !isCompressed(entry.path)) continue
      const file = yield* open(log, entry.path)
      if ((yield* Effect.onError(file.skip(prefix), () => file.close)) === undefined) return { entry, file }
      yield* file.close
    }
    return undefined
  })

const isEarlier = (entry: Entry, known: Knowledge): boolean => known.earlier.some((own) => isSameFile(entry, own))

const hasContent = (log: Log, entry: Entry): Opening<boolean> => using(log, entry, (file) => file.hasMore)

const isExactly = (log: Log, entry: Entry, prefix: Prefix | null): Opening<boolean> =>
  using(log, entry, (file) =>
    Effect.gen(function* () {
      return prefix !== null && (yield* file.skip(prefix)) === undefined && !(yield* file.hasMore)
    })
  )

/** Whether all that a file holds, and that is something, is also the start of another. */
const isStartOf = (log: Log, part: Entry, whole: Entry): Opening<boolean> =>
  using(log, part, (a) =>
    using(log, whole, (b) =>
      Effect.gen(function* () {
        while (yield* a.hasMore) {
          if (!(yield* b.hasMore)) return false
          const bytes = a.take(b.peek().length)
          if (!startsWith(b.take(bytes.length), 0, bytes)) return false
          for (const { digest } of [a, b]) digest.reach(digest.bytes + bytes.length)
        }
        return a.digest.bytes > 0
      })
    )
  )

const startsAlike = (file: HashedFile, head: Uint8Array): Opening<boolean> =>
  Effect.map(file.hasMore, (hasMore) => {
    if (hasMore) file.take()
    return startsWith(file.head, 0, head)
  })

/** A copy lacks what was written between the copy and the truncation, some of which may have been read. */
const isShortCopy = (log: Log, entry: Entry, { consumed, head }: Sought): Opening<boolean> =>
  using(log, entry, (file) =>
    Effect.map(
      file.skip(consumed),
      (how) => how === "is shorter" && head.length > 0 && startsWith(head, 0, file.head.subarray(0, head.length))
    )
  )

/** The generation after `own`, and what speaks against it. */
const successor = (
  log: Log,
  own: Sibling,
  listing: Listing,
  beside: Array<Sibling>,
  known: Knowledge
): Opening<Located> =>
  Effect.gen(function* () {
    const isLater = ({ pattern, rank }: Sibling): boolean => pattern === own.pattern && rank! > own.rank!
    const later = beside.filter(isLater)
    const stale = later.filter(({ modified }) => modified <= known.laterAfter)
    const [older] = yield* Effect.filter(stale, (entry) => hasContent(log, entry))
    // An empty copy may be one that is about to be filled, with lines that are still at the path.
    const keepsPath = isSameFile(listing.current, known.atPath)
    const next =
      later.find(({ modified, size }) => modified > known.laterAfter && (size > 0 || !keepsPath)) ?? listing.current
    if (older) return { next, doubt: `${older.path} is named as a later generation than ${own.path}, but is older` }
    // Numbers run down to 1, or to 0.
    const hole = [own, ...later].find(({ rank = 0 }, at) => rank < -1 && later[at]?.rank !== rank + 1)
    if (hole) return { next, doubt: `the generation after ${hole.path} is missing` }

    const isAkin = ({ isSuffixed, name, pattern }: Sibling): boolean =>
      isSuffixed ||
      pattern === own.pattern ||
      (!/\d/.test(own.name) &&
        (name.startsWith(Path.basename(log.path)) || Path.extname(name) === Path.extname(own.name)))
    for (const other of own.rank === undefined ? listing.all() : beside) {
      const isKnown = other.inode === own.inode || isEarlier(other, known) || isLater(other)
      if (isKnown || !isAkin(other) || other.modified <= known.earlierUntil) continue
      if (!(yield* hasContent(log, other)) || (yield* isExactly(log, other, known.previous))) continue
      return { next, doubt: `${other.path} has new lines, and its name does not place it after ${own.path}` }
    }
    return { next }
  })

const decide = (log: Log, sought: Sought, known: Knowledge, listing: Listing): Opening<Located> =>
  Effect.gen(function* () {
    const { consumed, head, identity, isBlank, isHeld } = sought
    const { current } = listing
    const isIt = (entry: Entry | undefined): boolean => isSameFile(entry, identity)
    const isFresh = ({ modified }: Entry): boolean => modified > known.earlierUntil
    const beside = listing.named.filter((entry) => !isEarlier(entry, known))
    const keepsPath = isSameFile(current, known.atPath)
    let doubt: string | undefined

    // A copy is no generation until the file has been truncated.
    for (let last = beside.at(-1); last && keepsPath && isFresh(last); last = beside.at(-1)) {
      if (!(yield* isStartOf(log, last, current!))) break
      if (current!.modified >= last.modified)
        doubt = `${last.path} may be a mere copy of it, or may hold the same lines again`
      beside.pop()
    }
    const among = <E extends Entry>(entries: Array<E>): Opening<{ entry: E; file?: HashedFile } | undefined> => {
      const held = isHeld ? entries.find(isIt) : undefined
      return held ? Effect.succeed({ entry: held }) : firstWith(log, entries, consumed)
    }
    const before = (found: { entry: Sibling; file?: HashedFile | undefined }): Opening<Located> =>
      Effect.map(successor(log, found.entry, listing, beside, known), (after) => ({
        ...found,
        ...after,
        doubt: doubt ?? after.doubt
      }))

    const renamed = yield* among(beside.filter(isIt))
    if (renamed) return yield* before(renamed)

    // Generations can start alike, so those written since come before the file at the path.
    const isLive = known.replacements !== undefined
    const fresh = beside.filter(
      (own) =>
        isFresh(own) &&
        (own.isSuffixed || (own.rank !== undefined && !(keepsPath && own.born > 0 && own.born <= known.earlierUntil)))
    )
    if (isBlank && isLive && fresh[0] && (yield* isExactly(log, fresh[0], known.previous)) && beside[0] === fresh[0])
      fresh.shift()
    const filled = fresh.filter(({ size }) => size > 0)
    const copied = yield* firstWith(log, isBlank ? filled.slice(0, 1) : filled, consumed)
    const isDeleted = isHeld && !isIt(current)
    if (
      copied &&
      isBlank &&
      !(isLive && copied.entry.isSuffixed) &&
      beside.every(isFresh) &&
      known.earlier.length === 0
    )
      doubt ??= `nothing shows that ${copied.entry.path} is the first generation that has not been read`
    if (copied) {
      if (!isDeleted) return yield* before(copied)
      // The open file has all that its copy has. If that is no record, what was found may be a later generation.
      const isCopy = !isBlank || (head.length > 0 && (yield* startsAlike(copied.file, head)))
      yield* copied.file.close
      const after = yield* before({ entry: copied.entry })
      return isCopy ? after : { next: copied.entry, doubt: after.doubt }
    }

    const mayBeAtPath = isIt(current) || (!isDeleted && (!isBlank || identity === null))
    const stayed = current && mayBeAtPath ? yield* among([current]) : undefined
    if (stayed || (identity === null && consumed.bytes === 0)) return { ...stayed, next: "none", doubt }

    const moved = yield* among(listing.all().filter(isIt))
    if (moved) return yield* before(moved)
    if (fresh[0] && (keepsPath || isDeleted) && (yield* isShortCopy(log, fresh[0], sought)))
      return { ...(yield* before({ entry: fresh[0] })), isProvisional: true }
    const stale = isBlank ? undefined : yield* firstWith(log, beside.filter((own) => !isFresh(own)).reverse(), consumed)
    if (stale && isDeleted) yield* stale.file.close
    if (stale) return yield* before(isDeleted ? { entry: stale.entry } : stale)

    if (isDeleted && filled.length === 0 && (known.replacements ?? Infinity) <= 1) return { next: current, doubt }
    const fate = keepsPath ? "truncated or changed" : "replaced"
    return { next: current, doubt: `it was ${fate}, and the files beside it do not show where to carry on` }
  })

/** Inode numbers are used again at once, and a name that is missing from a listing has changed the folder. */
const signature = ({ current, named, version }: Listing): string =>
  [
    `${version} ${current?.inode} ${current?.born}`,
    ...named.map(({ born, inode, path, size }) => `${path} ${inode} ${born} ${isCompressed(path) ? size : size > 0}`)
  ].join("\n")

type Finding = Pick<Located, "file" | "doubt" | "isProvisional"> & { readonly nextFile?: HashedFile | undefined }

/** Looks at the folder until no rotation was under way meanwhile. */
const steadily = <A extends Finding>(log: Log, look: (listing: Listing) => Opening<A>): Opening<A> =>
  Effect.gen(function* () {
    for (const deadline = Date.now() + MOST_WAIT_MS; ; yield* Effect.sleep(50)) {
      const listing = yield* list(log.path, log.others)
      const outcome = yield* Effect.either(look(listing))
      const found = outcome._tag === "Right" ? outcome.right : undefined
      const isSteady = signature(listing) === signature(yield* list(log.path, log.others))
      const isStill = Date.now() > deadline || listing.named.every(({ changed }) => Date.now() - changed > STILL_MS)
      if (isSteady && ((found && found.doubt === undefined && !found.isProvisional) || isStill)) return yield* outcome
      for (const file of [found?.file, found?.nextFile]) if (file) yield* file.close
    }
  })

/** Finds the newest generation that has been read, and opens the one after it. */
export const locate = (
  log: Log,
  sought: Sought,
  known: () => Knowledge
): Opening<Located & { readonly nextFile: HashedFile | undefined; readonly listing: Listing }> =>
  steadily(log, (listing) =>
    Effect.gen(function* () {
      if (sought.isHeld && !isSameFile(listing.current, sought.identity)) yield* heard
      const located = yield* decide(log, sought, known(), listing)
      const nextFile = typeof located.next === "object" ? yield* open(log, located.next.path) : undefined
      return { ...located, nextFile, listing }
    })
  )

/** Finds an earlier generation, under its own inode or as a copy made `since`. The files of `others` are not it. */
export const locateEarlier = (
  log: Log,
  { consumed, identity, isBlank }: Sought,
  since: number,
  others: ReadonlyArray<Identity | null>
): Opening<Pick<Located, "entry" | "file">> =>
  steadily(log, ({ all, named }) => {
    const isIt = (entry: Entry): boolean => isSameFile(entry, identity) && !(isBlank && isCompressed(entry.path))
    const isCopy = (entry: Entry): boolean =>
      !isBlank && entry.modified > since && !others.some((other) => isSameFile(entry, other))
    const renamed = (isBlank || named.some(isIt) ? named : all()).filter(isIt)
    return Effect.map(firstWith(log, [...renamed, ...named.filter(isCopy)], consumed), (found) => found ?? {})
  })
