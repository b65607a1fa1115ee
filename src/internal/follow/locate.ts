/** Finds the newest file that a checkpoint was reading, which may have been rotated since, and those after it. */
import * as Effect from "effect/Effect"
import { type Header, isBlank } from "../checkpoint/header.ts"
import type { Wound } from "../checkpoint/wind.ts"
import type { Opening } from "../io/Tape.ts"
import { open, past, reopen } from "./reopen.ts"
import { CLOCK_SLACK_MS, type Followed, isGeneration, type Sibling, siblings } from "./siblings.ts"
import type { Tail } from "./tail.ts"
import { successor, tailOrWait } from "./watch.ts"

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
  earlier: ReadonlyArray<Tail>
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

    const renamed = beside.find(({ inode }) => inode === saved.inode)
    const inRenamed = renamed && (yield* resumeInSibling(renamed))
    if (inRenamed) return inRenamed

    const atPath = yield* tailOrWait(followed.path)
    if (isBlank(saved)) {
      const isSame = saved.inode === null || saved.inode === atPath.inode
      const wasRotated = beside.some((own) => isGeneration(own) && own.modified > savedAt)
      return isSame && !wasRotated ? yield* resumeAtPath(atPath) : undefined
    }

    // An editor gives the same content a new inode, and so do copying and compression.
    let found = yield* resumeAtPath(atPath)
    if (found) return found
    for (const sibling of beside.filter(({ isAkin }) => isAkin).reverse()) found ??= yield* resumeInSibling(sibling)
    // The copy of a file that was truncated has no writer to wait for.
    return found && atPath.inode === saved.inode ? { ...found, tape: { ...found.tape, status: undefined } } : found
  })
