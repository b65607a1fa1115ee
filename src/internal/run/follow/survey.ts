/** Works out what has become of the file that was last at a path, and opens the generations that came after it. */
import * as Effect from "effect/Effect"
import type { Opening } from "../../io/Tape.ts"
import { type Census, mayBeCopy, type Noted, recount } from "./census.ts"
import { open, openAt } from "./reopen.ts"
import { CLOCK_SLACK_MS, type Followed, generations, type Sibling } from "./siblings.ts"
import { asCopy, headOf, inodeAt, successor, type Tail, wasCut } from "./tail.ts"

/** How long to leave a rotation that is under way. */
const RETRY_MS = 10

/** How things stood at the last look. */
export interface Seen extends Census {
  /** The file that was at the path. */
  readonly last: Tail
  /** None of its bytes had been given to the reader. */
  readonly isBlank: boolean
  /** Every generation that is open. */
  readonly held: ReadonlyArray<Tail>
}

export interface Survey {
  readonly files: ReadonlyArray<Noted>
  /** Copies of what the last file held while it seemed to stay empty. */
  readonly before: ReadonlyArray<Tail>
  /** What was not read of the last file before a truncation. */
  readonly rest: Tail | undefined
  /** The generations that were never seen at the path. */
  readonly between: ReadonlyArray<Tail>
  readonly next: Tail | undefined
  /** Whether the next file has content; without one, whether the last has. */
  readonly hasContent: boolean
  readonly isCut: boolean
}

/** Every file that it opens is added to `opened`. */
const attempt = (path: string, seen: Seen, listing: Array<Sibling>, opened: Array<Tail>): Opening<Survey> =>
  Effect.gen(function* () {
    const { held, isBlank, last, takenAt } = seen
    const mark = last.cutAt?.()
    const isCut = mark !== undefined
    const keep = <T extends Tail | undefined>(opening: Opening<T>): Opening<T> =>
      Effect.tap(opening, (tape) => tape && opened.push(tape))
    const isRecent = ({ modified }: Sibling): boolean => modified >= takenAt - CLOCK_SLACK_MS

    const next = yield* keep(successor(path, (inode) => held.some((own) => own.inode === inode && !wasCut(own))))
    const isMoved = !isCut && (last.inode === undefined || last.inode !== (yield* inodeAt(path)))
    const hasContent = (yield* headOf(next ?? last)).length > 0
    // Where rotation is by copying, the next file may have its copy already.
    const originals = next && (isCut || last.inode === undefined) ? [...held, next] : held
    const { files, strangers } = yield* recount(seen.files, listing, originals)
    const itself = files.findLast(({ of }) => of === last)
    const isNamedOlder = ({ rank }: Sibling): boolean => itself === undefined || rank! < itself.rank!
    const missed = strangers.filter(isRecent)
    const openAll = (list: Array<Sibling>): Opening<Array<Tail>> => Effect.forEach(list, (own) => keep(open(own)))
    const found = { files, next, hasContent, isCut }

    if (isMoved || (next && !isCut)) {
      // Some loggers number upwards.
      if (itself && missed.every(isNamedOlder)) missed.reverse()
      return { ...found, before: [], rest: undefined, between: yield* openAll(missed) }
    }
    const before = isBlank ? missed.filter(isNamedOlder) : []
    const between = isCut ? missed.filter((own) => !before.includes(own)) : []
    // The copy may have been taken for an older generation that starts alike, or be older than the census.
    const original = { head: yield* headOf(last), isDated: true }
    const copy = itself ?? files.slice(-1).find((own) => isRecent(own) && mayBeCopy(own.head, original))
    return {
      ...found,
      before: (yield* openAll(before)).map(asCopy),
      rest: mark && copy && (yield* keep(openAt(copy, mark))),
      between: (yield* openAll(between)).map(asCopy)
    }
  })

const layoutOf = (listing: Array<Sibling>): string => JSON.stringify(listing.map(({ inode, path }) => [path, inode]))

/** What is found, or fails, while files are being moved counts for nothing. */
export const survey = (followed: Followed, seen: Seen): Opening<Survey> =>
  Effect.gen(function* () {
    for (;;) {
      const opened: Array<Tail> = []
      const listing = yield* generations(followed)
      const isCut = wasCut(seen.last)
      const result = yield* Effect.either(attempt(followed.path, seen, listing, opened))
      const isSteady = layoutOf(listing) === layoutOf(yield* generations(followed))
      if (isSteady && isCut === wasCut(seen.last)) return yield* result
      for (const tape of opened) yield* tape.close
      yield* Effect.sleep(RETRY_MS)
    }
  })
