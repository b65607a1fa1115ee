/** JSON Lines described by an Effect Schema. Our scanner still checks the syntax, for positions and exact integers. */
import * as ParseResult from "effect/ParseResult"
import type * as Schema from "effect/Schema"
import { foundAt, invalidField, invalidSyntax, missingField, problem } from "../../diagnostic/problem.ts"
import type { Detail, Tagged } from "../../diagnostic/types.ts"
import { MOST_DIGITS, TOO_LARGE } from "../field/int.ts"
import { unprintable } from "../field/shape.ts"
import { MINUS, skipBlanks, textAt, trimBlanks } from "../../text/bytes.ts"
import { writeToString } from "../../text/ByteWriter.ts"
import { clip, escapeControls } from "../../text/escape.ts"
import { writeJson } from "../../text/json.ts"
import { audit, layers, valuesIn } from "./jsonAudit.ts"
import { JsonScanner } from "./JsonScanner.ts"
import type { Syntax } from "./Syntax.ts"

/** No input can start a string with this by chance. */
const marker = `${Math.random()}${Math.random()}:`

/** Schema takes some hundreds of bytes for each value that it decodes. */
const MOST_VALUES = 1 << 20

/** Turns the `count` marked strings into bigints, in place, and gives how many it did not find. A reviver is far slower. */
const revive = (parent: any, count: number): number => {
  let left = count
  for (const key of Array.isArray(parent) ? parent.keys() : Object.keys(parent)) {
    const value = parent[key]
    if (typeof value === "object" && value !== null) left = revive(value, left)
    else if (typeof value === "string" && value.startsWith(marker)) {
      parent[key] = BigInt(value.slice(marker.length))
      left--
    }
    if (left === 0) break
  }
  return left
}

/** Parses JSON in which the given number literals, where they are integers that a double would round, are bigints. */
const parseExactly = (bytes: Buffer, start: number, end: number, long: ReadonlyArray<number>): unknown => {
  let source = ""
  let from = start
  let count = 0
  for (let i = 0; i < long.length; i += 2) {
    const whole = /^(-?\d+)(?:\.0+)?$/.exec(textAt(bytes, long[i]!, long[i + 1]!))?.[1]
    if (whole === undefined || Number.isSafeInteger(Number(whole))) continue
    source += `${textAt(bytes, from, long[i]!)}"${marker}${whole}"`
    from = long[i + 1]!
    count++
  }
  const json: unknown = JSON.parse(source + textAt(bytes, from, end))
  if (count > 0) revive(json, count)
  return json
}

const describeIssue = (issue: ParseResult.ParseIssue, json: unknown): Detail => {
  const { _tag, message, path } = ParseResult.ArrayFormatter.formatIssueSync(issue)[0]!
  const steps = path.map((key) => (typeof key === "number" ? `[${key}]` : `.${String(key)}`))
  const field = escapeControls(clip(steps.join("").replace(/^\./, ""), 80)) || "the line"
  if (_tag === "Missing") return missingField(field, "a value")
  const value = path.reduce((parent: any, key) => parent?.[key], json)
  const found = clip(writeToString(writeJson, value), 40)
  const expected = escapeControls(clip(/^Expected (.*?), actual /s.exec(message)?.[1] ?? `valid (${message})`, 200))
  const isUnsafe = typeof value === "bigint" && message.startsWith("Expected number")
  return invalidField(field, expected, found, escapeControls(found) + (isUnsafe ? `, ${TOO_LARGE}` : ""))
}

export const jsonSchema = (schema: Schema.Schema<any, any>, tag: string | undefined): Syntax => ({
  name: "JSON",
  lines: [],
  described: { text: String(schema.ast), schema, tag },
  usage: () => "",
  check: () => {},
  reader: ({ cells }) => {
    const decode = ParseResult.decodeUnknownEither(schema)
    const scanner = new JsonScanner(
      MOST_VALUES,
      layers(schema.ast).some((ast) => ast._tag === "TupleType")
    )
    const long: Array<number> = []
    let mayRound = false
    scanner.onLongNumber = (start, point, end) => {
      mayRound = true
      if (point - start > 15 || end - start > MOST_DIGITS) long.push(start, end)
    }
    return ({ text }, start) => {
      if (long.length > 0) long.length = 0
      mayRound = false
      if (!scanner.line(cells, text, start)) return undefined
      const { bytes } = text
      for (let i = 0; i < long.length; i += 2) {
        const [from, to] = [long[i]!, long[i + 1]!]
        if (to - from <= MOST_DIGITS + Number(bytes[from] === MINUS)) continue
        const detail = invalidSyntax(`a number of up to ${MOST_DIGITS} digits`, foundAt(bytes, from, to))
        return cells.fail(problem(detail, from, to))
      }
      const first = skipBlanks(bytes, start, cells.end)
      const json = parseExactly(bytes, first, trimBlanks(bytes, start, cells.end), long)
      const fault = mayRound || valuesIn(json) !== scanner.values ? audit(scanner, text, first, schema.ast) : undefined
      if (fault) return cells.fail(fault)
      const result = decode(json)
      if (result._tag === "Left") return cells.fail(problem(describeIssue(result.left, json), start, cells.end))
      // V8 is ten times slower to add to a literal that starts with a spread.
      return (tag === undefined ? result.right : { __proto__: Object.prototype, ...result.right, _tag: tag }) as Tagged
    }
  },
  printer: () => {
    const encode = ParseResult.encodeSync(schema)
    const untagged = ({ _tag, ...fields }: Tagged): object => fields
    return (out, value) => {
      const json = encode(tag === undefined ? value : untagged(value))
      if (Number.isNaN(valuesIn(json))) unprintable(value, "free of NaN, infinities and halves of characters")
      writeJson(out, json)
    }
  }
})
