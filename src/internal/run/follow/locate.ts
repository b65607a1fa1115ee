/** Finds the newest file that a checkpoint was reading, which may have been rotated since, and those after it. */
import * as Effect from "effect/Effect"
import { type Header, isBlank } from "../checkpoint/header.ts"
import type { Wound } from "../checkpoint/wind.ts"
import { isGzip } from "../../io/gzip.ts"
import type { Opening } from "../../io/Tape.ts"
import { mayBeCopy, readHead } from "./census.ts"
import { open, past, reopen } from "./reopen.ts"
import { byRank, CLOCK_SLACK_MS, type Followed, isGeneration, type Sibling, siblings } from "./siblings.ts"
import { asCopy, inodeAt, successor, type Tail, tailOrWait } from "./tail.ts"

/** The file, standing after what was consumed, and the generations that follow it. */
export interface Located extends Wound<Tail> {
  readonly later: ReadonlyArray<Tail>
}

/**
 * Undefined if that is unclear. Names alone can mislead, as some loggers number upwards; so can times, as a late line
 * makes a file look newer than its successor. So names give the order, and times say which files can be in it.
 */
const generationsAfter = (sibling: Sibling, beside: Array<Sibling>, header: Header): Array<Sibling> | undefined => {
  const { savedAt, newestAt = savedAt } = header
  const isNamedLater = ({ rank }: Sibling): boolean => rank !== undefined && rank > (sibling.rank ?? Infinity)
  const doubtfulFrom = Math.max(newestAt, Math.min(savedAt, sibling.modified))
  const isDoubtful = (own: Sibling): boolean => isGeneration(own) && !isNamedLater(own) && own.modified > doubtfulFrom
  if (beside.some((own) => own !== sibling && isDoubtful(own))) return undefined
  const from = Math.min(sibling.modified, newestAt - CLOCK_SLACK_MS)
  const later = beside.filter((own) => isNamedLater(own) && own.modified >= from).sort(byRank)
  return later.some((own, index) => own.rank === later[index - 1]?.rank) ? undefined : later
}

/** A file without records has no content to be known by, so it is looked for after the last generation that had some. */
const afterPrevious = (all: Array<Sibling>, beside: Array<Sibling>, header: Header): Opening<Sibling | undefined> =>
  Effect.gen(function* () {
    if (header.previous === null) return undefined
    const old = all.filter((own) => isGeneration(own) && (own.modified <= header.savedAt || !beside.includes(own)))
    for (const own of old.sort(byRank).reverse()) {
      const wound = yield* reopen(own, header.previous)
      if (wound) return yield* Effect.as(wound.tape.close, generationsAfter(own, beside, header)?.find(isGeneration))
    }
    return undefined
  })

/** The first of the candidates that starts with what was consumed, and has clear successors. */
const resumeBeside = (
  path: string,
  header: Header,
  beside: Array<Sibling>,
  candidates: ReadonlyArray<Sibling>
): Opening<Located | undefined> =>
  Effect.gen(function* () {
    for (const sibling of candidates) {
      const after = generationsAfter(sibling, beside, header)
      if (after === undefined) continue
      // These are opened first, since checking a long file gives time for another rotation.
      const later = yield* Effect.forEach(after, open)
      const newest = yield* successor(path, (inode) => [sibling, ...after].some((own) => own.inode === inode))
      if (newest) later.push(newest)
      const found = yield* reopen(sibling, header.input.consumed)
      if (found === undefined) for (const { close } of later) yield* close
      else if (isGzip(sibling.path) || newest?.inode !== header.input.inode) return { ...found, later }
      // The file that was being read is still at the path, so it has been truncated.
      else
        return { ...found, tape: asCopy(found.tape), later: later.map((own) => (own === newest ? own : asCopy(own))) }
    }
    return undefined
  })

/** Undefined if lines may have been missed. It passes over the earlier generations that have been found. */
export const locate = (
  followed: Followed,
  header: Header,
  earlier: ReadonlyArray<Tail>,
  pathMayBeCopy: boolean
): Opening<Located | undefined> =>
  Effect.gen(function* () {
    const { input: saved, savedAt } = header
    const { path } = followed
    const all = yield* siblings(followed)
    const beside = all.filter(({ inode }) => earlier.every((own) => own.inode !== inode))
    const inOneOf = (candidates: Array<Sibling>): Opening<Located | undefined> =>
      resumeBeside(path, header, beside, candidates)
    const atPath = Effect.gen(function* () {
      const wound = yield* past(yield* tailOrWait(path), saved.consumed)
      return wound && { ...wound, later: [] }
    })

    const renamed = beside.filter(({ inode }) => inode === saved.inode)
    const inRenamed = yield* inOneOf(
      renamed.filter((own) => own.rank !== undefined || !pathMayBeCopy || isBlank(saved))
    )
    if (inRenamed) return inRenamed

    const head = yield* readHead({ path })
    const isMereCopy = (own: Sibling): Opening<boolean> =>
      Effect.map(readHead(own), (its) => mayBeCopy(its, { head, isDated: false }))
    const fresh = beside.filter((own) => isGeneration(own) && own.modified > savedAt).sort(byRank)
    if (isBlank(saved)) {
      if (fresh.length === 0 && (saved.inode === null || saved.inode === (yield* inodeAt(path)))) return yield* atPath
      const first = yield* afterPrevious(all, beside, header)
      return first === undefined || (yield* isMereCopy(first)) ? undefined : yield* inOneOf([first])
    }

    // An editor gives the same content a new inode, and so do copying and compression. Generations can start alike, so
    // those that have been written since come first.
    const rotated = yield* Effect.filter(fresh, isMereCopy, { negate: true })
    const others = beside.filter((own) => (own.isAkin || renamed.includes(own)) && !rotated.includes(own)).reverse()
    return (yield* inOneOf(rotated)) ?? (yield* atPath) ?? (yield* inOneOf(others))
  })
