/** Finds the file that a checkpoint was reading, which may have been rotated since. */
import * as Effect from "effect/Effect"
import type { Digest } from "../checkpoint/Digest.ts"
import type { Header } from "../checkpoint/header.ts"
import { wind } from "../checkpoint/wind.ts"
import { isGzip } from "../io/gzip.ts"
import { input } from "../io/input.ts"
import { type Opening, tapeOf } from "../io/Tape.ts"
import { successor, tailOrWait } from "./follow.ts"
import { type Followed, type Sibling, siblings } from "./siblings.ts"
import { type Tail, tail } from "./tail.ts"

/** The files to read, of which the first stands after what was consumed. */
export interface Located {
  readonly files: ReadonlyArray<Tail>
  readonly digest: Digest
}

const open = ({ inode, path }: Sibling): Opening<Tail> =>
  isGzip(path) ? Effect.map(tapeOf(path, input(path)), (tape) => ({ ...tape, inode })) : tail(path)

const isGeneration = ({ isEmpty, rank }: Sibling): boolean => rank !== undefined && !isEmpty

/** Undefined if lines may have been missed. */
export const locate = (followed: Followed, { input: saved, savedAt }: Header): Opening<Located | undefined> =>
  Effect.gen(function* () {
    const beside = yield* siblings(followed)

    const resumeIn = (tape: Tail): Opening<Located | undefined> =>
      Effect.flatMap(wind(tape, saved.consumed), (wound) =>
        typeof wound === "string"
          ? Effect.as(tape.close, undefined)
          : Effect.succeed({ files: [wound.tape], digest: wound.digest })
      )
    const resumeInSibling = (sibling: Sibling): Opening<Located | undefined> =>
      Effect.gen(function* () {
        const later = beside.slice(beside.indexOf(sibling) + 1).filter(isGeneration)
        // Times alone can mislead, so the names must tell the same order.
        if (!later.every((own, index) => own.rank! > ((later[index - 1] ?? sibling).rank ?? Infinity))) return undefined
        // These are opened first, since checking a long file gives time for another rotation.
        const rest = yield* Effect.forEach(later, open)
        const newest = yield* successor(followed.path, [sibling, ...later])
        if (newest) rest.push(newest)
        // A file that cannot be read is not the one.
        const found = yield* Effect.orElseSucceed(Effect.flatMap(open(sibling), resumeIn), () => undefined)
        if (found) return { ...found, files: [...found.files, ...rest] }
        yield* Effect.forEach(rest, ({ close }) => close)
        return undefined
      })

    const renamed = beside.find(({ inode }) => inode === saved.inode)
    const inRenamed = renamed && (yield* resumeInSibling(renamed))
    if (inRenamed) return inRenamed

    // Every generation starts alike up to its first record, so until then the content tells nothing.
    const atPath = yield* tailOrWait(followed.path)
    if (saved.place.line <= (saved.place.header?.line ?? 0) + 1) {
      const isSame = saved.inode === null || saved.inode === atPath.inode
      const wasRotated = beside.some((own) => isGeneration(own) && own.modified > savedAt)
      return isSame && !wasRotated ? yield* resumeIn(atPath) : undefined
    }

    // An editor gives the same content a new inode, and so do copying and compression.
    let found = yield* resumeIn(atPath)
    for (const sibling of beside.filter(({ isAkin }) => isAkin).reverse()) found ??= yield* resumeInSibling(sibling)
    return found
  })
