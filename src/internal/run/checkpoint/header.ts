/** What a checkpoint holds besides the state. docs/checkpoint-format.md describes each field. */
import * as Schema from "effect/Schema"

export const natural = Schema.NonNegativeInt
const bytes = Schema.Uint8ArrayFromSelf

/** The first bytes of a file. */
export const Prefix = Schema.Struct({ bytes: natural, sha256: Schema.String })
export type Prefix = typeof Prefix.Type

export const Place = Schema.Struct({
  line: natural,
  section: natural,
  records: natural,
  settled: Schema.optional(
    Schema.Struct({
      decimalMark: Schema.optional(Schema.Literal(".", ",")),
      days: Schema.optional(Schema.Record({ key: Schema.String, value: Schema.Int }))
    })
  ),
  counts: Schema.Array(Schema.Tuple(Schema.String, Schema.Struct({ value: natural, line: natural }))),
  header: Schema.NullOr(
    Schema.Struct({
      line: natural,
      separator: Schema.NonEmptyString,
      width: natural,
      columns: Schema.Array(natural),
      text: Schema.optional(Schema.String),
      named: Schema.optional(Schema.Boolean),
      trailing: Schema.optional(Schema.Boolean)
    })
  ),
  footer: Schema.optional(natural),
  array: Schema.optional(
    Schema.Struct({ column: natural, after: Schema.Literal("opening", "item", "comma", "closing") })
  )
})

export const Storage = Schema.Literal("plain", "gzip", "zstd")
export type Storage = typeof Storage.Type

/** Everything that the results depend on, apart from the input. */
const Terms = Schema.Struct({
  pipeline: Schema.String,
  rules: Schema.String,
  encoding: Schema.String,
  maxLineBytes: natural,
  output: Storage,
  params: Schema.optional(Schema.String),
  tables: Schema.optional(Schema.String)
})
export type Terms = typeof Terms.Type

const Identity = Schema.NullOr(Schema.Struct({ inode: Schema.String, born: Schema.Number }))

/** How far one file has been read. */
const SavedFile = Schema.Struct({
  consumed: Prefix,
  afterCR: Schema.Boolean,
  discarding: Schema.Boolean,
  encoding: Schema.optional(Schema.Literal("utf-8", "utf-16le", "utf-16be")),
  place: Place,
  /** What was consumed ends in a line that was read unfinished. */
  isCut: Schema.Boolean,
  /** The rest is for the generations of a followed file. */
  hasMore: Schema.Boolean,
  carried: bytes,
  head: bytes,
  identity: Identity,
  since: Schema.Number,
  activeAt: Schema.Number
})
export type SavedFile = typeof SavedFile.Type

const Rotations = Schema.Struct({
  /** The file that was last read at the path. */
  atPath: Identity,
  /** All of the last generation before the newest that had records. */
  previous: Schema.NullOr(Prefix),
  /** The generations before the newest were last modified by this time, and those after it after that one. */
  earlierUntil: Schema.Number,
  laterAfter: Schema.Number
})
export type Rotations = typeof Rotations.Type

/** How far one path has been read. */
export const SavedInput = Schema.Struct({
  input: Schema.optional(Schema.String),
  /** One, or the generations of a followed file that are still read, oldest first. */
  files: Schema.Array(SavedFile).pipe(Schema.minItems(1)),
  isFinished: Schema.Boolean,
  rotations: Schema.optional(Rotations)
})
export type SavedInput = typeof SavedInput.Type

/** What a merge by time needs besides the place of each file. */
const SavedMerge = Schema.Struct({
  /** The time and the file of the last record that has had its turn. */
  time: Schema.NullOr(Schema.Finite),
  file: natural,
  files: Schema.Array(
    Schema.Struct({
      path: Schema.String,
      /** Up to the file's place. */
      mark: Schema.NullOr(Schema.Finite),
      lines: natural,
      ignored: natural,
      /** Of the records after it: how many had been parsed, how many of those had had their turn, and their hash. */
      parsed: natural,
      released: natural,
      sha256: Schema.String,
      /** Those, counted from 0, that came too late for their place and are yet to be reported. */
      overdue: Schema.Array(natural)
    })
  )
})
export type SavedMerge = typeof SavedMerge.Type

const SavedRejects = Schema.Struct({
  input: Schema.optional(Schema.String),
  storage: Storage,
  written: Prefix,
  /** The key of the last header in the file. */
  preamble: Schema.optional(Schema.String)
})
export type SavedRejects = typeof SavedRejects.Type

const Sample = Schema.Struct({ text: bytes, sha256: Schema.String })
export type Sample = typeof Sample.Type

export const Counts = Schema.Array(Schema.Tuple(Schema.String, natural))

export const Header = Schema.Struct({
  terms: Terms,
  inputs: Schema.Array(SavedInput),
  merge: Schema.optional(SavedMerge),
  sample: Schema.optional(Sample),
  output: Prefix,
  rejects: Schema.Array(SavedRejects),
  totals: Schema.Struct({
    lines: natural,
    linesByInput: Schema.optional(Schema.Array(natural)),
    ignored: natural,
    outputs: natural,
    escapedFormulas: natural,
    badLines: Counts
  })
})
export type Header = typeof Header.Type
