import { textAt } from "../text/bytes.ts"
import { writeToString } from "../text/ByteWriter.ts"
import { clip, escapeControls } from "../text/escape.ts"
import { writeJson } from "../text/json.ts"
import type { Detail, Tagged } from "./types.ts"

/** A fault at some bytes of the current record. */
export interface Problem {
  readonly detail: Detail
  readonly start: number
  readonly end: number
  readonly hint: string | undefined
}

export const problem = (detail: Detail, start: number, end: number, hint?: string): Problem => ({
  detail,
  start,
  end,
  hint
})

const FOUND_LENGTH = 40

/** The offending text, clipped. */
export const foundAt = (bytes: Buffer, start: number, end: number): string =>
  clip(textAt(bytes, start, Math.min(end, start + FOUND_LENGTH * 4 + 4)), FOUND_LENGTH)

export const quoted = (found: string): string => `"${escapeControls(found)}"`

export const missingField = (field: string, expected: string): Detail => ({
  _tag: "MissingField",
  message: `${field} is missing: expected ${expected}`,
  field,
  expected
})

export const invalidField = (field: string, expected: string, found: string, shown: string): Detail => ({
  _tag: "InvalidField",
  message: `${field} must be ${expected}, found ${shown}`,
  field,
  expected,
  found
})

export const extraField = (found: string): Detail => ({
  _tag: "ExtraField",
  message: `expected the end of the line, found ${quoted(found)}`,
  found
})

export const invalidSyntax = (expected: string, found: string): Detail => ({
  _tag: "InvalidSyntax",
  message: `expected ${expected}, found ${found === "" ? "the end of the line" : quoted(found)}`,
  expected,
  found
})

export const unclosedQuote: Detail = { _tag: "UnclosedQuote", message: "this quote is never closed" }

export const lineContinued = (found: string): Detail => ({
  _tag: "LineContinued",
  message: `this line was read unfinished when its file was rotated, and has since been continued with ${quoted(found)}`,
  found
})

export const rejected = (reason: Tagged): Detail => {
  let details = ""
  for (const name of Object.keys(reason)) {
    if (name === "_tag") continue
    const value = (reason as any)[name]
    const shown = typeof value === "number" ? value : clip(writeToString(writeJson, value), FOUND_LENGTH * 2)
    details += `${details === "" ? " (" : ", "}${name}: ${shown}`
  }
  const message = escapeControls(`rejected as ${reason._tag}${details}${details === "" ? "" : ")"}`)
  return { _tag: "Rejected", message, reason }
}
