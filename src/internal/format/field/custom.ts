/** Fields that users define. Their values are never cached: two records must not share an object. */
import * as ParseResult from "effect/ParseResult"
import type * as Schema from "effect/Schema"
import type * as FastCheck from "effect/FastCheck"
import { messageOf } from "../../diagnostic/errors.ts"
import { textAt } from "../../text/bytes.ts"
import { type Write, writeToString } from "../../text/ByteWriter.ts"
import { clip, escapeControls } from "../../text/escape.ts"
import { writeJson, writeJsonString } from "../../text/json.ts"
import { type Read, readString } from "../../text/Text.ts"
import { TOO_LARGE } from "./int.ts"
import { impossible, isString, printer, type Scalar, type Spec, unprintable } from "./shape.ts"
import { suchThat } from "./suchThat.ts"
import { text } from "./text.ts"

interface OwnOptions {
  /** What a valid value is, for messages and `describe`: "an IPv4 address". */
  readonly expected?: string
  /** Valid cells, from which tests draw their values. */
  readonly examples?: ReadonlyArray<string>
}

export interface CustomOptions<A> extends OwnOptions {
  /** Gives `undefined`, or throws an error that says why, if the text is not valid. It is never given empty text. */
  readonly parse: (text: string) => A | undefined
  readonly print: (value: A) => string
}

export interface SchemaOptions<A> extends OwnOptions {
  /** Gives a value's text. Needed where a Standard Schema changes a value, since it cannot change it back. */
  readonly print?: (value: A) => string
}

type Validation<A> =
  | { readonly value: A; readonly issues?: undefined }
  | { readonly issues: ReadonlyArray<{ readonly message: string }> }

/** What is used of the interface at standardschema.dev. */
export interface StandardSchema<A> {
  readonly "~standard": {
    readonly validate: (value: unknown) => Validation<A> | Promise<Validation<A>>
    readonly types?: { readonly output: A } | undefined
  }
}

const LONGEST_REASON = 200

const reasonOf = (error: unknown): string => escapeControls(clip(messageOf(error), LONGEST_REASON))

const exactNumber = (_: string, value: unknown): unknown => {
  if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER) throw new RangeError(TOO_LARGE)
  return value
}

interface Conversion<A> {
  readonly spec: Spec
  readonly expected: string
  /** Reads the cell. Without one, the cell is text. */
  readonly from: Scalar | undefined
  /** What a JSON value that is not a string is given to `decode` as. */
  readonly literal: (json: string) => unknown
  readonly decode: (input: any) => A | undefined
  readonly encode: (value: A) => unknown
}

const converted = <A>(conversion: Conversion<A>, { examples, print: printOwn }: SchemaOptions<A>): Scalar<A> => {
  const { decode, encode, expected, from, literal, spec } = conversion
  const base: Scalar = from ?? text("text", {})
  // A message is worded straight after the read that failed, from a cell that may have been cut short.
  let reason: string | undefined
  const reader: Scalar<A>["reader"] = (notation, memory) => {
    const read: Read =
      from === undefined && notation === "json"
        ? ({ bytes }, start, end) => (start === end ? undefined : literal(textAt(bytes, start, end)))
        : base.reader(notation, memory)
    return (cell, start, end) => {
      reason = undefined
      try {
        const input = read(cell, start, end)
        return input === undefined ? undefined : (decode(input) ?? undefined)
      } catch (error) {
        reason = reasonOf(error)
        return undefined
      }
    }
  }
  const parse = (cell: string): A | undefined => readString(reader("lenient"), cell)
  const attempt = <B>(convert: (value: A) => B, value: A): B => {
    try {
      return convert(value)
    } catch (error) {
      return unprintable(value, `${expected} (${reasonOf(error)})`)
    }
  }
  const print = (value: A): string => {
    const encoded = attempt(printOwn ?? encode, value)
    if (printOwn === undefined && from !== undefined) return printer(from)(encoded)
    const cell = printOwn === undefined && typeof encoded !== "string" ? writeToString(writeJson, encoded) : encoded
    return typeof cell === "string" && cell !== "" ? cell : unprintable(value, `${expected}, printed as some text`)
  }
  const json: Write<A> = (out, value) => {
    if (printOwn !== undefined || (from !== undefined && isString(from))) return writeJsonString(out, print(value))
    const write = from === undefined ? writeJson : (from.writeJson ?? from.write)
    write(out, attempt(encode, value))
  }
  for (const example of examples ?? []) {
    if (parse(example) === undefined) impossible(`the example ${JSON.stringify(example)} is not ${expected}`)
  }
  const cells = (fc: typeof FastCheck): FastCheck.Arbitrary<string> => {
    if (examples?.length) return fc.constantFrom(...examples)
    return from?.arbitrary(fc).map(printer(from)) ?? fc.oneof(base.arbitrary(fc), fc.nat(100).map(String))
  }
  return {
    kind: "scalar",
    ...(base.extent && { extent: base.extent }),
    ...(base.spaces && { spaces: base.spaces }),
    sequential: base.sequential === true,
    spec,
    type: isString(base) ? base.type : "token",
    readsLiterals: from === undefined || !isString(from) || from.readsLiterals === true,
    trusted: printOwn === undefined && from !== undefined && (from.print === undefined || from.trusted === true),
    expected,
    why: (...cell) =>
      reason === undefined || reason === TOO_LARGE ? (reason ?? from?.why?.(...cell)) : `which was refused: ${reason}`,
    reader,
    print,
    write: (out, value) => out.text(print(value)),
    writeJson: json,
    arbitrary: (fc) =>
      suchThat(
        cells(fc).map(parse),
        (value) => value !== undefined,
        `${expected}: give the field some \`examples\``
      ) as FastCheck.Arbitrary<A>
  }
}

export const custom = <A>(options: CustomOptions<A>): Scalar<A> => {
  const { expected = "a valid value", parse, print } = options
  if (typeof parse !== "function" || typeof print !== "function") impossible("Field.custom needs `parse` and `print`")
  const spec: Spec = { name: "custom" }
  return converted({ spec, expected, from: undefined, literal: (json) => json, decode: parse, encode: print }, options)
}

const literal = (json: string): unknown => JSON.parse(json, /\d{16}/.test(json) ? exactNumber : undefined)

const ofEffect = <A>(schema: Schema.Schema<A, any>): Pick<Conversion<A>, "decode" | "encode"> => {
  const orThrow =
    (convert: (input: any) => { _tag: "Left"; left: ParseResult.ParseIssue } | { _tag: "Right"; right: any }) =>
    (input: unknown): any => {
      const result = convert(input)
      if (result._tag === "Right") return result.right
      throw new Error(ParseResult.ArrayFormatter.formatIssueSync(result.left)[0]!.message)
    }
  return { decode: orThrow(ParseResult.decodeUnknownEither(schema)), encode: orThrow(ParseResult.encodeEither(schema)) }
}

const ofStandard = <A>(schema: StandardSchema<A>): Pick<Conversion<A>, "decode" | "encode"> => {
  const decode = (input: unknown): A => {
    const result = schema["~standard"].validate(input)
    if (result instanceof Promise) {
      result.catch(() => {})
      throw new Error("a field's schema cannot be asynchronous")
    }
    if (result.issues === undefined) return result.value
    throw new Error(result.issues[0]?.message)
  }
  // With no way back, a value can be printed only if the schema would read it as itself.
  const encode = (value: A): unknown => {
    const plain = value instanceof Date || value instanceof URL ? value.toJSON() : value
    const readsBack = (input: unknown): boolean => {
      try {
        return writeToString(writeJson, decode(input)) === writeToString(writeJson, value)
      } catch {
        return false
      }
    }
    if (readsBack(plain)) return plain
    if (readsBack(String(plain))) return String(plain)
    throw new Error("the schema does not read it back as itself: give the field a `print`")
  }
  return { decode, encode }
}

export const schema = <A>(
  own: Schema.Schema<A, any> | StandardSchema<A>,
  from: Scalar | undefined,
  options: SchemaOptions<A>
): Scalar<A> => {
  const isEffect = Symbol.for("effect/Schema") in Object(own)
  if (!isEffect && !("~standard" in Object(own))) impossible("Field.schema takes an Effect Schema or a Standard Schema")
  const { expected = `${from?.expected ?? "a value"} that its schema accepts` } = options
  const ways = isEffect ? ofEffect(own as Schema.Schema<A, any>) : ofStandard(own as StandardSchema<A>)
  // Effect can make values from a schema, which serves unless the field's own rules narrow them.
  const spec: Spec = { name: "schema", source: isEffect && !from && !options.examples ? own : undefined }
  return converted({ spec, expected, from, literal, ...ways }, options)
}
