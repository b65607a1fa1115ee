/** Errors and diagnostics as plain data, which prints the same when it has been copied. */
import { isPlatformError } from "@effect/platform/Error"
import { isDiagnostic, PipelineThrew, StateTooLarge, toError } from "../../diagnostic/errors.ts"
import type { Diagnostic, Excerpt, Tagged } from "../../diagnostic/types.ts"
import { ioError } from "../../io/errors.ts"

export type Stop =
  | { readonly _tag: "BadLine"; readonly diagnostic: Diagnostic }
  | { readonly _tag: "StateTooLarge"; readonly message: string }
  | { readonly _tag: "Io"; readonly method: string; readonly path: string; readonly description: string }
  | {
      readonly _tag: "Threw"
      readonly message: string
      readonly stack: string | undefined
      readonly source: string
      readonly line: number | undefined
      readonly excerpt: Excerpt | undefined
    }

/** Keeps what a report would print of a value. A structured clone loses collections, and throws on functions. */
const printable = (value: any): unknown => {
  if (typeof value === "function" || typeof value === "symbol") return null
  if (typeof value !== "object" || value === null) return value
  if (Symbol.iterator in value) return Array.from(value, printable)
  if (typeof value.toJSON === "function") return printable(value.toJSON())
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, printable(item)]))
}

export const portable = (diagnostic: Diagnostic): Diagnostic =>
  diagnostic._tag === "Rejected" ? { ...diagnostic, reason: printable(diagnostic.reason) as Tagged } : diagnostic

/** Throws anything that is not a way for a run to end. */
export const toStop = (error: unknown): Stop => {
  if (isDiagnostic(error)) return { _tag: "BadLine", diagnostic: portable({ ...error }) }
  if (error instanceof StateTooLarge) return { _tag: "StateTooLarge", message: error.message }
  if (isPlatformError(error) && error._tag === "SystemError") {
    const { description = error.message, method, pathOrDescriptor } = error
    return { _tag: "Io", method, path: String(pathOrDescriptor), description }
  }
  if (!(error instanceof PipelineThrew)) throw error
  const { cause, excerpt, line, source } = error
  const { message, stack } = cause instanceof Error ? cause : { message: String(cause), stack: undefined }
  return { _tag: "Threw", message, stack, source, line, excerpt }
}

export const fromStop = (stop: Stop): Error => {
  switch (stop._tag) {
    case "BadLine":
      return toError(stop.diagnostic)
    case "StateTooLarge":
      return new StateTooLarge(stop.message)
    case "Io":
      return ioError(stop.method, stop.path, stop.description)
    case "Threw": {
      const cause = Object.assign(new Error(stop.message), { stack: stop.stack })
      return new PipelineThrew(cause, stop.source, stop.line, stop.excerpt)
    }
  }
}
