/** Any JSON value, kept as it is. */
import { textAt } from "../../text/bytes.ts"
import { writeToString } from "../../text/ByteWriter.ts"
import { MAX_DEPTH, writeJson } from "../../text/json.ts"
import type { Read } from "../../text/Text.ts"
import { MOST_DIGITS } from "./int.ts"
import type { Scalar } from "./shape.ts"

/** `null` is an absent value, so it stands only inside another. */
export type Json =
  | string
  | number
  | bigint
  | boolean
  | ReadonlyArray<Json | null>
  | { readonly [name: string]: Json | null }

const TOKENS = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g

/** `JSON.parse` rounds long integers, so those pass through it as strings. A letter before each string tells them apart. */
const parseExactly = (json: string): Json => {
  const marked = json.replace(TOKENS, (token, at: number) => {
    if (token[0] === '"') return /^\s*:/.test(json.slice(at + token.length)) ? token : `"s${token.slice(1)}`
    if (token.length > MOST_DIGITS || (/[.e]/i.test(token) && !Number.isFinite(Number(token))))
      throw new RangeError(token)
    return /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"n${token}"` : token
  })
  return JSON.parse(marked, (_, value) =>
    typeof value !== "string" ? value : value[0] === "n" ? BigInt(value.slice(1)) : value.slice(1)
  )
}

/** `JSON.parse` takes half a character, and any nesting. Neither could be printed. */
const isPrintable = (value: unknown, depth: number): boolean => {
  if (typeof value === "string") return value.isWellFormed()
  if (typeof value !== "object" || value === null) return true
  const inside = Array.isArray(value) ? value : Object.entries(value).flat()
  return depth < MAX_DEPTH && inside.every((own) => isPrintable(own, depth + 1))
}

const parse = (json: string): Json | undefined => {
  try {
    // This comes first: in text that is not JSON, the search for tokens takes quadratic time.
    const value: Json | null = JSON.parse(json)
    if ((json.length > 2 * MAX_DEPTH || json.includes("\\u")) && !isPrintable(value, 0)) return undefined
    return /\d{16}|\d[eE]\+?\d{3}/.test(json) ? parseExactly(json) : (value ?? undefined)
  } catch {
    return undefined
  }
}

export const anyJson = (): Scalar<Json> => {
  const read: Read<Json> = ({ bytes }, start, end) => (start === end ? undefined : parse(textAt(bytes, start, end)))
  const print = (value: Json): string => writeToString(writeJson, value)
  return {
    kind: "scalar",
    spec: { name: "json" },
    type: "text",
    expected: "a JSON value",
    reader: () => read,
    print,
    write: writeJson,
    writeJson,
    arbitrary: (fc) => fc.constantFrom<Json>(0, 1.5, 2n ** 64n, true, "", "a b", [], [1, null], { a: { b: "c" } })
  }
}
