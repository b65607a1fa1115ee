/** What a checkpoint holds besides the state. */
import * as Schema from "effect/Schema"

const natural = Schema.NonNegativeInt

/** The first bytes of a file. */
const Prefix = Schema.Struct({ bytes: natural, sha256: Schema.String })
export type Prefix = typeof Prefix.Type

const Place = Schema.Struct({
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
  footer: Schema.optional(natural)
})

/** Everything that the results depend on, apart from the input. */
const Terms = Schema.Struct({
  pipeline: Schema.String,
  rules: Schema.String,
  encoding: Schema.String,
  maxLineBytes: natural,
  onError: Schema.Literal("stop", "skip"),
  output: Schema.Literal("plain", "gzip", "zstd"),
  rejects: Schema.Literal("none", "plain", "gzip", "zstd")
})
export type Terms = typeof Terms.Type

/** How far one file has been read. */
const Input = Schema.Struct({
  consumed: Prefix,
  afterCR: Schema.Boolean,
  discarding: Schema.Boolean,
  place: Place,
  /** Of a followed file, to find it again after a rotation. */
  inode: Schema.NullOr(Schema.String)
})
export type Input = typeof Input.Type

/** Every generation starts alike up to its first record, so until then the content tells nothing. */
export const isBlank = ({ place }: Input): boolean => place.line <= (place.header?.line ?? 0) + 1

/** A generation of a followed file that has a successor, and may yet grow. */
const Earlier = Schema.Struct({
  ...Input.fields,
  /** Bytes were seen beyond those consumed, such as half a line. */
  hasMore: Schema.Boolean,
  /** The consumed bytes end in a record that was read unfinished, and any more of it will be on this line. */
  openLine: Schema.optionalWith(Schema.NullOr(natural), { default: () => null }),
  activeAt: natural
})
export type Earlier = typeof Earlier.Type

export const Header = Schema.Struct({
  terms: Terms,
  /** The inputs that have been read to their end, and the one being read. */
  finished: Schema.Array(Prefix),
  input: Input,
  earlier: Schema.optionalWith(Schema.Array(Earlier), { default: () => [] }),
  /** Any generation after `input` was written after this time. */
  newestAt: Schema.optional(natural),
  /** The start of the last generation before `input` that had records. */
  previous: Schema.optionalWith(Schema.NullOr(Prefix), { default: () => null }),
  output: Prefix,
  rejects: Schema.NullOr(Prefix),
  totals: Schema.Struct({
    lines: natural,
    outputs: natural,
    badLines: Schema.Array(Schema.Tuple(Schema.String, natural))
  }),
  /** In milliseconds since the epoch. */
  savedAt: natural
})
export type Header = typeof Header.Type
