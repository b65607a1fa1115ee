/** Finds the earlier generations that a checkpoint was still reading, under whatever names they have now. */
import * as Effect from "effect/Effect"
import { type Header, isBlank } from "../checkpoint/header.ts"
import type { Wound } from "../checkpoint/wind.ts"
import { isGzip } from "../../io/gzip.ts"
import type { Opening } from "../../io/Tape.ts"
import { reopen } from "./reopen.ts"
import { type Followed, type Sibling, siblings } from "./siblings.ts"
import type { Tail } from "./tail.ts"

/** One for each in the header, standing after what was consumed; undefined for one that is gone. */
export const findEarlier = (followed: Followed, { earlier, input }: Header): Opening<Array<Wound<Tail> | undefined>> =>
  Effect.gen(function* () {
    const found: Array<Wound<Tail> | undefined> = earlier.map(() => undefined)
    const isTaken = ({ inode }: Sibling): boolean => found.some((own) => own?.tape.inode === inode)
    // Renamed files are claimed first, so that none is taken for a copy of another.
    for (const takesCopies of [false, true]) {
      if (!found.includes(undefined)) break
      const beside = (yield* siblings(followed)).reverse()
      for (const [index, saved] of [...earlier.entries()].reverse()) {
        const mayBe = ({ inode, isAkin, path }: Sibling): boolean =>
          // Inode numbers are used again, so without content to go by the name must fit too.
          isBlank(saved)
            ? inode === saved.inode && isAkin && !isGzip(path)
            : inode === saved.inode || (takesCopies && isAkin && (inode !== input.inode || isGzip(path)))
        for (const sibling of beside.filter(mayBe))
          if (!isTaken(sibling)) found[index] ??= yield* reopen(sibling, saved.consumed)
      }
    }
    return found
  })
