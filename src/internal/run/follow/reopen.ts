/** Opens the files that are found beside the followed one, at their top or where reading stood. */
import * as Effect from "effect/Effect"
import type { Prefix } from "../checkpoint/header.ts"
import { wind, type Wound } from "../checkpoint/wind.ts"
import { isGzip } from "../../io/gzip.ts"
import { files } from "../../io/streams.ts"
import { type Opening, puttingBack, tapeOf } from "../../io/Tape.ts"
import { NO_BYTES } from "../../text/bytes.ts"
import type { Sibling } from "./siblings.ts"
import { type Mark, SAMPLE_BYTES, type Tail, tail } from "./tail.ts"

export const open = ({ inode, path }: Pick<Sibling, "inode" | "path">): Opening<Tail> =>
  Effect.gen(function* () {
    if (!isGzip(path)) return yield* tail(path)
    const tape = yield* tapeOf(path, files([path]))
    // Only a read opens it, and it may soon have another name.
    const first = yield* Effect.onError(tape.read, () => tape.close)
    const head = Effect.succeed(Buffer.from((first ?? NO_BYTES).subarray(0, SAMPLE_BYTES)))
    return puttingBack({ ...tape, inode, head }, first)
  })

/** What a copy of a truncated file holds beyond the mark. */
export const openAt = (copy: Sibling, mark: Mark): Opening<Tail> =>
  Effect.gen(function* () {
    if (!isGzip(copy.path)) return yield* tail(copy.path, mark)
    const tape = yield* open(copy)
    let unwanted = mark.position
    const read = Effect.gen(function* () {
      for (let chunk = yield* tape.read; chunk !== undefined; chunk = yield* tape.read) {
        const rest = chunk.subarray(unwanted)
        unwanted -= chunk.length - rest.length
        if (rest.length > 0) return rest
      }
      return undefined
    })
    return { ...tape, read }
  })

/** Reads past the prefix, or closes a file that does not start with it. */
export const past = (tape: Tail, prefix: Prefix): Opening<Wound<Tail> | undefined> =>
  Effect.flatMap(wind(tape, prefix), (wound) =>
    typeof wound === "string" ? Effect.as(tape.close, undefined) : Effect.succeed(wound)
  )

/** A file that cannot be read is not the one. */
export const reopen = (sibling: Sibling, prefix: Prefix): Opening<Wound<Tail> | undefined> =>
  Effect.flatMap(open(sibling), (tape) => past(tape, prefix)).pipe(Effect.orElseSucceed(() => undefined))
