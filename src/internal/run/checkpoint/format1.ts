/** The header of format 1, which release 0.1.0 wrote, as one of the current format. The state is the same in both. */
import * as Schema from "effect/Schema"
import { startPlace } from "../../read/Reader.ts"
import { NO_BYTES } from "../../text/bytes.ts"
import { Counts, type Header, natural, Place, Prefix, type SavedFile, Storage } from "./header.ts"
import { storePlace } from "./place.ts"

/** Its times are the process's, and those of files come from a coarser clock. */
const CLOCK_SLACK_MS = 1000

const File = Schema.Struct({
  consumed: Prefix,
  afterCR: Schema.Boolean,
  discarding: Schema.Boolean,
  place: Place,
  inode: Schema.NullOr(Schema.String),
  hasMore: Schema.optional(Schema.Boolean),
  openLine: Schema.optional(Schema.NullOr(natural)),
  activeAt: Schema.optional(natural)
})

export const Format1 = Schema.Struct({
  terms: Schema.Struct({
    pipeline: Schema.String,
    rules: Schema.String,
    encoding: Schema.String,
    maxLineBytes: natural,
    output: Storage,
    rejects: Schema.Literal("none", "plain", "gzip")
  }),
  finished: Schema.Array(Prefix),
  input: File,
  earlier: Schema.optional(Schema.Array(File)),
  newestAt: Schema.optional(natural),
  previous: Schema.optional(Schema.NullOr(Prefix)),
  output: Prefix,
  rejects: Schema.NullOr(Prefix),
  totals: Schema.Struct({ lines: natural, outputs: natural, badLines: Counts }),
  savedAt: natural
})

const fileOf = ({ activeAt = 0, hasMore = false, inode, openLine, ...same }: typeof File.Type): SavedFile => ({
  ...same,
  isCut: typeof openLine === "number",
  hasMore,
  carried: NO_BYTES,
  head: NO_BYTES,
  identity: inode === null ? null : { inode, born: 0 },
  since: 0,
  activeAt
})

export const fromFormat1 = (old: typeof Format1.Type): Header => {
  const { earlier = [], finished, input, output, previous = null, savedAt, newestAt = savedAt, totals } = old
  const { rejects: storage, ...terms } = old.terms
  const top = { afterCR: false, discarding: false, place: storePlace(startPlace()), inode: null }
  const newest = { ...fileOf(input), since: savedAt }
  const rotations = { atPath: newest.identity, previous, earlierUntil: savedAt, laterAfter: newestAt - CLOCK_SLACK_MS }
  return {
    terms,
    inputs: [
      ...finished.map((consumed) => ({ files: [fileOf({ ...top, consumed })], isFinished: true })),
      { files: [...earlier.map(fileOf), newest], isFinished: false, rotations: newest.identity ? rotations : undefined }
    ],
    output,
    rejects:
      old.rejects === null || storage === "none"
        ? []
        : [{ storage, written: old.rejects, preamble: old.rejects.bytes > 0 ? "" : undefined }],
    totals: { ...totals, ignored: 0, escapedFormulas: 0 }
  }
}
