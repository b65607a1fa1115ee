/** Finds the newest file that a checkpoint was reading, which may have been rotated since, and those after it. */
import * as Effect from "effect/Effect"
import { type Header, isBlank } from "../checkpoint/header.ts"
import type { Wound } from "../checkpoint/wind.ts"
import type { Opening } from "../io/Tape.ts"
import { readHead } from "./census.ts"
import { open, past, reopen } from "./reopen.ts"
import { CLOCK_SLACK_MS, type Followed, isGeneration, type Sibling, siblings } from "./siblings.ts"
import { asCopy, headOf, startsWith, successor, type Tail, tailOrWait } from "./tail.ts"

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
  const later = beside.filter((own) => isNamedLater(own) && own.modified >= from).sort((a, b) => a.rank! - b.rank!)
  return later.some((own, index) => own.rank === later[index - 1]?.rank) ? undefined : later
}

/** Undefined if lines may have been missed. It passes over the earlier generations that have been found. */
export const locate = (
  followed: Followed,
  header: Header,
  earlier: ReadonlyArray<Tail>,
  pathMayBeCopy: boolean
): Opening<Located | undefined> =>
  Effect.gen(function* () {
    const { input: saved, savedAt } = header
    const beside = (yield* siblings(followed)).filter(({ inode }) => earlier.every((own) => own.inode !== inode))

    const resumeAtPath = (tape: Tail): Opening<Located | undefined> =>
      Effect.map(past(tape, saved.consumed), (wound) => wound && { ...wound, later: [] })
    const resumeInSibling = (sibling: Sibling): Opening<Located | undefined> =>
      Effect.gen(function* () {
        const after = generationsAfter(sibling, beside, header)
        if (after === undefined) return undefined
        // These are opened first, since checking a long file gives time for another rotation.
        const later = yield* Effect.forEach(after, open)
        const newest = yield* successor(followed.path, (inode) =>
          [sibling, ...after].some((own) => own.inode === inode)
        )
        if (newest) later.push(newest)
        const found = yield* reopen(sibling, saved.consumed)
        if (found) return { ...found, later }
        yield* Effect.forEach(later, ({ close }) => close)
        return undefined
      })

    const inFirstOf = (candidates: ReadonlyArray<Sibling>): Opening<Located | undefined> =>
      Effect.gen(function* () {
        let found: Located | undefined
        for (const sibling of candidates) found ??= yield* resumeInSibling(sibling)
        return found
      })

    const renamed = beside.filter(({ inode }) => inode === saved.inode)
    const isSure = ({ rank }: Sibling): boolean => rank !== undefined || !pathMayBeCopy || isBlank(saved)
    const inRenamed = yield* inFirstOf(renamed.filter(isSure))
    if (inRenamed) return inRenamed

    const atPath = yield* tailOrWait(followed.path)
    const fresh = beside.filter((own) => isGeneration(own) && own.modified > savedAt).sort((a, b) => a.rank! - b.rank!)
    if (isBlank(saved)) {
      const isSame = saved.inode === null || saved.inode === atPath.inode
      return isSame && fresh.length === 0 ? yield* resumeAtPath(atPath) : undefined
    }

    // An editor gives the same content a new inode, and so do copying and compression. Generations can start alike, so
    // those that have been written since, and are no mere copy of the file at the path, come first.
    const head = yield* headOf(atPath)
    const rotated = yield* Effect.filter(fresh, (own) => Effect.map(readHead(own), (its) => !startsWith(head, its)))
    const others = beside.filter((own) => (own.isAkin || renamed.includes(own)) && !rotated.includes(own)).reverse()
    let found = yield* inFirstOf(rotated)
    if (found) yield* atPath.close
    else {
      const inPlace = yield* resumeAtPath(atPath)
      if (inPlace) return inPlace
      found = yield* inFirstOf(others)
    }
    if (found === undefined || atPath.inode !== saved.inode) return found
    const later = found.later.map((own) => (own.inode === atPath.inode ? own : asCopy(own)))
    return { ...found, tape: asCopy(found.tape), later }
  })
