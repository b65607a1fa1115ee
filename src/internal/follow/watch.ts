/** Notices the files that come to be at a path. */
import * as Effect from "effect/Effect"
import { isNotFound } from "../io/errors.ts"
import { statIfPresent } from "../io/paths.ts"
import { type Opening, puttingBack } from "../io/Tape.ts"
import { inodeOf, type Tail, tail } from "./tail.ts"

export const nothingYet = (path: string): Tail => ({ path, read: Effect.succeed(undefined), close: Effect.void })

/** The file at a path, from its top; or an empty stand-in, which is left like a rotated file once there is one. */
export const tailOrWait = (path: string): Opening<Tail> =>
  Effect.catchIf(tail(path), isNotFound, () => Effect.succeed(nothingYet(path)))

/** The file at the path, unless it is known. */
export const successor = (path: string, isKnown: (inode: string | undefined) => boolean): Opening<Tail | undefined> =>
  Effect.gen(function* () {
    const info = yield* statIfPresent(path)
    if (info?.type !== "File" || isKnown(inodeOf(info))) return undefined
    const opened = yield* tailOrWait(path)
    return opened.inode !== undefined && !isKnown(opened.inode) ? opened : yield* Effect.as(opened.close, undefined)
  })

/**
 * Each run of the result opens any new file, and adds it to `waiting` once it has content or a successor. An empty one
 * is held back, since its writer may still be at the old one, and since a checkpoint could not know it by its content.
 */
export const watch = (path: string, waiting: Array<Tail>, started: () => Array<Tail>): Opening<void> => {
  // The last may have been opened ahead of a resumed run, and has not been tried for content.
  let empty = waiting.at(-1)?.path === path ? waiting.pop() : undefined
  const isKnown = (inode: string | undefined): boolean =>
    [started(), waiting, empty ?? []].flat().some((own) => own.inode === inode)
  return Effect.gen(function* () {
    const opened = yield* successor(path, isKnown)
    if (opened && empty) waiting.push(empty)
    empty = opened ?? empty
    const first = empty && (yield* empty.read)
    if (first === undefined) return
    waiting.push(puttingBack(empty!, first))
    empty = undefined
  })
}
