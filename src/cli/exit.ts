/** How each way of failing is reported, and its exit code. */
import { isPlatformError, type PlatformError } from "@effect/platform/Error"
import type { FileSystem } from "@effect/platform/FileSystem"
import type * as Effect from "effect/Effect"
import { Diagnostic, Job } from "../index.ts"
import { escapeControls } from "../internal/text/escape.ts"
import { withFlags, withFlagsInHint } from "./flagNames.ts"
import { userStack } from "./stack.ts"
import { type ErrorFormat, errorLine, jsonLine, usesColor } from "./terminal.ts"

export const exitCodes = { done: 0, badLine: 1, usage: 2, skipped: 3, io: 4, threw: 70 } as const

/** Gives the exit code. */
export type Task = Effect.Effect<number, unknown, FileSystem>

/** Its message is about the user's source, where an option is no flag. */
export class DoesNotLoad extends Job.Refused {}

interface Ending {
  readonly code: number
  readonly text: string
}

/** "ENOENT: no such file or directory, open 'x'" without the code and the call. */
const ioMessage = (error: PlatformError): string => {
  const description = error.description ?? error.message
  const reason = /^E[A-Z]+: ([^,]+)/.exec(description)?.[1] ?? withFlags(description)
  return escapeControls(error._tag === "SystemError" ? `${error.pathOrDescriptor}: ${reason}` : reason)
}

const threw = ({ cause, excerpt, line, message, source }: Diagnostic.PipelineThrew, format: ErrorFormat): string => {
  const stack = userStack(cause)
  if (format === "json") return jsonLine({ _tag: "PipelineThrew", source, line, message, stack: stack.trim() })
  return errorLine(`${message}${excerpt ? `\n ${line} | ${excerpt.text}` : ""}${stack}`)
}

export const ending = (error: unknown, format: ErrorFormat): Ending => {
  const plain = (code: number, _tag: string, message: string): Ending => ({
    code,
    text: format === "json" ? jsonLine({ _tag, message }) : errorLine(message)
  })
  if (Diagnostic.isDiagnostic(error)) {
    const report = withFlagsInHint(error)
    const text =
      format === "json" ? `${Diagnostic.toJson(report)}\n` : Diagnostic.render(report, { color: usesColor() })
    return { code: exitCodes.badLine, text }
  }
  if (error instanceof DoesNotLoad) return plain(exitCodes.usage, error._tag, error.message)
  if (error instanceof Job.Refused) return plain(exitCodes.usage, error._tag, withFlags(error.message))
  if (isPlatformError(error)) return plain(exitCodes.io, "IoError", ioMessage(error))
  if (error instanceof Diagnostic.StateTooLarge) return plain(exitCodes.io, error.name, withFlags(error.message))
  if (error instanceof Diagnostic.PipelineThrew) return { code: exitCodes.threw, text: threw(error, format) }
  return plain(exitCodes.threw, "Defect", error instanceof Error ? (error.stack ?? error.message) : String(error))
}
