/** Opens the files that a resumed run finds beside the followed one. */
import * as Effect from "effect/Effect"
import type { Prefix } from "../checkpoint/header.ts"
import { wind, type Wound } from "../checkpoint/wind.ts"
import { isGzip } from "../io/gzip.ts"
import { input } from "../io/input.ts"
import { type Opening, tapeOf } from "../io/Tape.ts"
import type { Sibling } from "./siblings.ts"
import { type Tail, tail } from "./tail.ts"

export const open = ({ inode, path }: Sibling): Opening<Tail> =>
  isGzip(path) ? Effect.map(tapeOf(path, input(path)), (tape) => ({ ...tape, inode })) : tail(path)

/** Reads past the prefix, or closes a file that does not start with it. */
export const past = (tape: Tail, prefix: Prefix): Opening<Wound<Tail> | undefined> =>
  Effect.flatMap(wind(tape, prefix), (wound) =>
    typeof wound === "string" ? Effect.as(tape.close, undefined) : Effect.succeed(wound)
  )

/** A file that cannot be read is not the one. */
export const reopen = (sibling: Sibling, prefix: Prefix): Opening<Wound<Tail> | undefined> =>
  Effect.flatMap(open(sibling), (tape) => past(tape, prefix)).pipe(Effect.orElseSucceed(() => undefined))
