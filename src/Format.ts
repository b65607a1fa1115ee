/**
 * How lines of text stand for tagged actions. A format is data: the action type, the parser, the printer, the error
 * messages and the test generators all derive from it. One that cannot work throws when it is built.
 */
import type * as Either from "effect/Either"
import type * as Schema from "effect/Schema"
import type * as Stream from "effect/Stream"
import type { Fields, Value } from "./Field.ts"
import type { Malformed, Tagged } from "./internal/diagnostic/types.ts"
import { checkRunOptions } from "./internal/effect/optionNames.ts"
import * as stages from "./internal/effect/stages.ts"
import { impossible, toFields } from "./internal/format/field/shape.ts"
import { describe as describeDocument } from "./internal/format/describe.ts"
import * as documents from "./internal/format/document.ts"
import { printDocument } from "./internal/format/printDocument.ts"
import type { Actions, Format, Lines } from "./internal/format/types.ts"
import { csv as csvSyntax } from "./internal/format/syntax/csv.ts"
import type { CsvOptions, FixedWidthOptions } from "./internal/format/syntax/tableOptions.ts"
import { multiline as events, type MultilineOptions } from "./internal/format/syntax/events.ts"
import { fixedWidth as fixedWidthSyntax } from "./internal/format/syntax/fixedWidth.ts"
import { ignore as ignoring, type IgnoreOptions } from "./internal/format/syntax/ignore.ts"
import { jsonArray } from "./internal/format/syntax/jsonArray.ts"
import { jsonl as jsonlSyntax } from "./internal/format/syntax/jsonl.ts"
import type { JsonOptions } from "./internal/format/syntax/jsonOptions.ts"
import { jsonSchema } from "./internal/format/syntax/jsonSchema.ts"
import { checkLines } from "./internal/format/syntax/lines.ts"
import { log as logSyntax } from "./internal/format/syntax/log.ts"
import type { Escapes } from "./internal/format/syntax/logEscapes.ts"
import { logfmt as logfmtSyntax } from "./internal/format/syntax/logfmt.ts"
import * as positional from "./internal/format/syntax/positional.ts"
import { identity } from "./internal/machine/make.ts"
import { raw as rawSyntax } from "./internal/format/syntax/raw.ts"
import type { Line, Syntax } from "./internal/format/syntax/Syntax.ts"
import { encodingName } from "./internal/text/codec.ts"
import { checkOptions } from "./internal/text/options.ts"

export type { CsvOptions, FixedWidthOptions, Format, IgnoreOptions, JsonOptions, Lines, MultilineOptions }

/** The actions of a format. */
export type Action<F> = F extends Actions<infer A> ? A : never

/** The action of one line: its tag and its fields' values. */
type LineAction<Tag extends string, F extends Fields> = {
  readonly [K in "_tag" | keyof F]: K extends keyof F ? Value<F[K]> : Tag
} & {}

/** For formats whose cells have names. */
export interface TagOption {
  /** The column, property or placeholder that holds the keyword. Needed where there are several kinds of line. */
  readonly tag?: string
}

const anyNumberOf = (syntax: Syntax): documents.Document => [{ syntax, repeat: "any", silent: false }]

const inSyntax = <A>(syntax: Syntax): Format<A> => ({ document: documents.checkOrder(anyNumberOf(syntax)) })

const linesOf = ({ lines }: Lines<unknown>, use: string): ReadonlyArray<Line> =>
  lines ?? impossible(`${use} takes what Format.line or Format.oneOf gives`)

const isLines = (format: Format<unknown>): format is Lines<unknown> =>
  format?.document !== undefined && "lines" in format

const fromLines = <A>(lines: ReadonlyArray<Line>): Lines<A> => {
  checkLines(lines)
  return { lines, document: anyNumberOf(positional.spaced(lines)) }
}

/**
 * One kind of line: a tag for its action, optionally the keyword that starts it, and its fields in order.
 *
 * @example
 * Format.line("Pay", "pay", { seat: Field.int() }) // "PAY 7" is { _tag: "Pay", seat: 7 }
 */
export function line<const Tag extends string, F extends Fields>(tag: Tag, fields: F): Lines<LineAction<Tag, F>>
export function line<const Tag extends string, F extends Fields>(
  tag: Tag,
  keyword: string,
  fields: F
): Lines<LineAction<Tag, F>>
export function line(tag: string, second: string | Fields, ...rest: Array<Fields>): Lines<unknown> {
  const keyword = typeof second === "string" ? second : undefined
  const [fields = {}, options] = typeof second === "string" ? rest : [second, ...rest]
  if (options !== undefined) impossible("Format.line has no options: it takes a tag, any keyword, and then the fields")
  return fromLines([{ tag, keyword, fields: toFields(fields) }])
}

const templatesOf = (format: Format<unknown>): Syntax["templates"] =>
  format?.document?.length === 1 && format.document[0]!.repeat === "any"
    ? format.document[0]!.syntax.templates
    : undefined

/**
 * Several kinds of line, told apart by their keywords. Or several logs: the first whose template fits reads the line.
 *
 * @example
 * Format.oneOf(
 *   Format.log("{user} logged in", Format.line("In", { user: Field.text() })),
 *   Format.log("{user} left after {minutes} min", Format.line("Out", { user: Field.text(), minutes: Field.int() }))
 * )
 */
export function oneOf<L extends ReadonlyArray<Lines<Tagged>>>(...kinds: L): Lines<Action<L[number]>>
export function oneOf<L extends ReadonlyArray<Format<Tagged>>>(...logs: L): Format<Action<L[number]>>
export function oneOf(...kinds: ReadonlyArray<Format<Tagged>>): Format<unknown> {
  const refuse = (): never => impossible("Format.oneOf takes what Format.line gives, or else what Format.log gives")
  return kinds.some(templatesOf)
    ? inSyntax(logSyntax(kinds.flatMap((kind) => templatesOf(kind) ?? refuse())))
    : fromLines(kinds.flatMap((kind) => (isLines(kind) ? kind.lines : refuse())))
}

/** Fields with a separator between them, and no quoting. */
export const delimited = <A>(separator: string, lines: Lines<A>, ...options: []): Format<A> =>
  options.length > 0
    ? impossible("Format.delimited has no options. Format.csv has, with `header: false` and a `separator`")
    : inSyntax(positional.delimited(separator, linesOf(lines, "Format.delimited")))

/** The names of some lines' fields, and of their tag. */
type Names<A, Tag extends string> = NoInfer<Tag | (A extends unknown ? Exclude<keyof A, "_tag"> & string : never)>

/**
 * RFC 4180 CSV. By default it is under a header, which names the fields in any order and shows the separator.
 *
 * @example
 * const payment = Format.line("Payment", { id: Field.text(), at: Field.timestamp(), amount: Field.float() })
 * Format.csv(payment, { columns: { id: ["Payment ID", "Ref"], at: { join: ["Date", "Time"] } }, footer: /^Total,/ })
 */
export const csv = <A, const Tag extends string = never>(
  lines: Lines<A>,
  options: CsvOptions<Names<A, Tag>> & { readonly tag?: Tag | (string & {}) | undefined } = {}
): Format<A> => inSyntax(csvSyntax(linesOf(lines, "Format.csv"), options))

/**
 * Fields at fixed places in the line. Each has a width, or its first and last characters, counted from 1.
 *
 * @example
 * const part = Format.line("Part", { id: Field.int(), name: Field.text(), stock: Field.int() })
 * Format.fixedWidth(part, { columns: { id: 6, name: 20, stock: [30, 35] } })
 */
export const fixedWidth = <A, const Tag extends string = never>(
  lines: Lines<A>,
  options: FixedWidthOptions<Names<A, Tag>> & { readonly tag?: Tag | undefined }
): Format<A> => inSyntax(fixedWidthSyntax(linesOf(lines, "Format.fixedWidth"), options))

/**
 * One JSON object on each line, with a property for each field.
 *
 * @example
 * Format.jsonl(Format.line("Push", { user: Field.text(), size: Field.int() }), { paths: { user: "actor.login" } })
 */
export const jsonl = <A, const Tag extends string = never>(
  lines: Lines<A>,
  options: JsonOptions<Names<A, Tag>> & { readonly tag?: Tag | undefined } = {}
): Format<A> => inSyntax(jsonlSyntax(linesOf(lines, "Format.jsonl"), options, "Format.jsonl"))

/**
 * A file that is one JSON array, on any number of lines, read an item at a time. An item is what a line of `jsonl` or
 * of `jsonlSchema` is.
 *
 * @example
 * Format.json(Format.line("User", { id: Field.int() })) // [{"id":1},{"id":2}]
 */
export function json<A, const Tag extends string = never>(
  lines: Lines<A>,
  options?: JsonOptions<Names<A, Tag>> & { readonly tag?: Tag | undefined }
): Format<A>
export function json<A>(items: Format<A>): Format<A>
export function json(items: Format<unknown>, options?: JsonOptions): Format<unknown> {
  if (isLines(items)) return inSyntax(jsonArray(jsonlSyntax(items.lines, options ?? {}, "Format.json")))
  const syntax = documents.soleSyntax(items.document ?? [], "Format.json")
  if (options !== undefined || (syntax.json ?? syntax.described) === undefined) {
    impossible("Format.json takes lines and options, or else a format of JSON Lines alone")
  }
  return inSyntax(jsonArray(syntax))
}

/** JSON Lines that a Schema describes. Its values are the actions; give a tag if they have no `_tag` of their own. */
export function jsonlSchema<A extends Tagged, I>(schema: Schema.Schema<A, I>): Format<A>
export function jsonlSchema<const Tag extends string, A extends object, I>(
  schema: Schema.Schema<A, I>,
  tag: Tag
): Format<A & { readonly _tag: Tag }>
export function jsonlSchema<A, I>(schema: Schema.Schema<A, I>, tag?: string): Format<unknown> {
  if (tag !== undefined && typeof tag !== "string") impossible("Format.jsonlSchema takes a tag, and has no options")
  return inSyntax(jsonSchema(schema, tag))
}

export interface LogOptions extends TagOption {
  /** What backslashes mean in quotes and square brackets. By default they escape only the `closing` character. */
  readonly escapes?: Escapes | undefined
}

/**
 * Fields among literal text. `{}` passes a value over, and `{?…?}` is an optional part. Of several templates, the first
 * that fits reads the line.
 *
 * @example
 * Format.log('[{time}] {} "{message}"', Format.line("Entry", { time: Field.timestamp(), message: Field.text() }))
 */
export const log = <A>(
  template: string | ReadonlyArray<string>,
  lines: Lines<A>,
  options: LogOptions = {}
): Format<A> => {
  const { escapes = "closing", tag } = checkOptions("Format.log", options, ["tag", "escapes"])
  const shared = { lines: linesOf(lines, "Format.log"), tagName: tag, escapes }
  return inSyntax(logSyntax([template].flat().map((source) => ({ source, ...shared }))))
}

/** Every line as it stands, with its outer spaces. A blank line is a record too. */
export const raw = (): Format<{ readonly _tag: "Line"; readonly text: string }> => inSyntax(rawSyntax())

/**
 * `key=value` pairs in any order, with a key for each field. Other keys are passed over.
 *
 * @example
 * Format.logfmt(Format.line("Request", { ts: Field.timestamp(), path: Field.text(), ms: Field.int() }))
 */
export const logfmt = <A>(lines: Lines<A>, options: TagOption = {}): Format<A> =>
  inSyntax(logfmtSyntax(linesOf(lines, "Format.logfmt"), checkOptions("Format.logfmt", options, ["tag"]).tag))

const mapSyntax = <A>(format: Format<A>, use: string, change: (syntax: Syntax) => Syntax): Format<A> => {
  const document = format?.document ?? impossible(`${use} takes a format`)
  return { document: documents.checkOrder(document.map((own) => ({ ...own, syntax: change(own.syntax) }))) }
}

/**
 * Events of several lines, such as stack traces. The lines after an event's first join the text that ends its template.
 *
 * @example
 * const entry = Format.log("{time} {message}", Format.line("Entry", { time: Field.timestamp(), message: Field.text() }))
 * Format.multiline(entry, { start: /^\d{4}-/ })
 */
export const multiline = <A>(format: Format<A>, options: MultilineOptions): Format<A> => {
  checkOptions("Format.multiline", options, ["start", "maxLines"])
  return mapSyntax(format, "Format.multiline", (syntax) => events(syntax, options))
}

/**
 * Passes over lines that do not matter. They are counted, and are not errors.
 *
 * @example
 * const events = Format.jsonl(Format.line("Paid", "paid", { id: Field.text() }), { tag: "type" })
 * Format.ignore(events, { otherKinds: true, matching: /^#/ })
 */
export const ignore = <A>(format: Format<A>, options: IgnoreOptions): Format<A> => {
  checkOptions("Format.ignore", options, ["otherKinds", "matching"])
  return mapSyntax(format, "Format.ignore", (syntax) => ignoring(syntax, options))
}

/**
 * Declares the encoding that a format is read and printed in. A run's `encoding` outranks it for the input, and a
 * byte-order mark outranks both.
 *
 * @example
 * Format.withEncoding(Format.csv(Format.line("Town", { name: Field.text() })), "windows-1252")
 */
export const withEncoding = <A>(format: Format<A>, label: string): Format<A> => {
  const encoding = encodingName(label)
  return mapSyntax(format, "Format.withEncoding", (syntax) => ({
    ...syntax,
    encoding,
    templates: undefined,
    continued: undefined
  }))
}

const repeated = ({ document }: Format<unknown>, repeat: documents.Section["repeat"]): documents.Section => ({
  syntax: documents.soleSyntax(document, repeat === "once" ? "Format.once" : "Format.counted"),
  repeat,
  silent: false
})

/** A line with a count, and then that many lines; or, with `by`, as many as that field of an earlier header says. */
export const counted = <A>(format: Format<A>, options?: { readonly by: string }): Format<A> => {
  const { by } = checkOptions<{ by?: string }>("Format.counted", options ?? {}, ["by"])
  const sections = [...(by === undefined ? [documents.header(["count"])] : []), repeated(format, { by: by ?? "count" })]
  return { document: documents.checkOrder(sections) }
}

/** Exactly one line. Later sections and lists can count by its integer fields. */
export const once = <A>(format: Format<A>): Format<A> => ({
  document: documents.checkOrder([repeated(format, "once")])
})

/**
 * A line of counts for later sections and lists, which yields no action.
 *
 * @example
 * const item = Format.line("Item", { value: Field.int() })
 * const query = Format.line("Query", { rank: Field.int() })
 * Format.sequence(Format.header("n", "q"), Format.counted(item, { by: "n" }), Format.counted(query, { by: "q" }))
 */
export const header = (...names: ReadonlyArray<string>): Format<never> => ({ document: [documents.header(names)] })

/** Sections, one after another. */
export const sequence = <F extends ReadonlyArray<Format<Tagged>>>(...parts: F): Format<Action<F[number]>> => ({
  document: documents.checkDocument(parts.flatMap((part) => part.document ?? impossible("a sequence takes formats")))
})

/** The grammar, in words. */
export const describe = (format: Format<unknown>): string => describeDocument(format.document)

/** The stage from bytes to actions. */
export const parse =
  <A, E2 = never, R2 = never>(format: Format<A>, options: stages.StageOptions<Malformed, E2, R2> = {}) =>
  <E, R>(bytes: Stream.Stream<Uint8Array, E, R>): Stream.Stream<A, E | E2 | Malformed, R | R2> =>
    stages.bytesToValues(
      bytes,
      documents.checkDocument(format.document),
      identity,
      checkRunOptions("Format.parse", options)
    )

/** The stage from values to lines, without line ends. CSV starts with its header. */
export const print =
  <A>(format: Format<A>) =>
  <E, R>(values: Stream.Stream<A, E, R>): Stream.Stream<string, E, R> =>
    stages.valuesToLines(values, documents.soleSyntax(format.document, "Format.print"))

/** All the actions of a text, or its first diagnostic. */
export const fromText = <A>(format: Format<A>, text: string): Either.Either<Array<A>, Malformed> =>
  stages.textToValues(text, documents.checkDocument(format.document))

/** A whole text for some actions, with any counts and header. */
export const toText = <A extends Tagged>(format: Format<A>, actions: ReadonlyArray<NoInfer<A>>): string =>
  printDocument(documents.checkDocument(format.document), actions)
