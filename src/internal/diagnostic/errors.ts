import { escapeControls } from "../text/escape.ts"
import type { Diagnostic, Excerpt } from "./types.ts"

/** Anything can be thrown. */
export const messageOf = (thrown: unknown): string => (thrown instanceof Error ? thrown.message : String(thrown))

/** Errors are slow to make, so a diagnostic becomes one only when it ends a run. */
class BadLine extends Error {
  constructor(diagnostic: Diagnostic) {
    super()
    Object.assign(this, diagnostic)
    this.name = diagnostic._tag
    // The stack of the driver would tell a reader nothing; the position does.
    this.stack = `${this.name}: ${this.message}\n    at ${place(diagnostic)}:${diagnostic.column}`
  }
}

const place = ({ line, source }: { source: string; line: number }): string => `${escapeControls(source)}:${line}`

export const toError = (diagnostic: Diagnostic): Error => new BadLine(diagnostic)

/** Whether something caught from a stream or a promise is the diagnostic of a bad line. */
export const isDiagnostic = (error: unknown): error is Diagnostic => error instanceof BadLine

/** The pipeline's own code threw `cause`: a bug, so a defect rather than a typed error. */
export class PipelineThrew extends Error {
  override readonly name = "PipelineThrew"
  readonly source: string
  /** The input line being handled, or `undefined` in `finish`. */
  readonly line: number | undefined
  readonly excerpt: Excerpt | undefined

  constructor(cause: unknown, source: string, line?: number, excerpt?: Excerpt, where = "at the end of the input") {
    const when = line === undefined ? where : `on ${place({ source, line })}`
    super(`the pipeline threw ${when}: ${escapeControls(messageOf(cause))}`, { cause })
    this.source = source
    this.line = line
    this.excerpt = excerpt
  }
}

/** The state has nearly filled the JavaScript heap. A defect, raised before V8 would abort the process. */
export class StateTooLarge extends Error {
  override readonly name = "StateTooLarge"
}
