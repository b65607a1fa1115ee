import type { Diagnostic } from "../diagnostic/types.ts"
import type { RecordSource } from "../read/RecordSource.ts"
import type { RejectsFile } from "../read/rejects.ts"
import type { Summary } from "./types.ts"

interface Totals extends Pick<Summary, "escapedFormulas" | "ignored" | "lines" | "outputs"> {
  readonly badLines: ReadonlyArray<readonly [tag: string, count: number]>
}

/** The counts of a running job. */
export class Tally {
  lines = 0
  ignored = 0
  outputs = 0
  escapedFormulas = 0
  bytes = 0
  totalBytes: number | undefined = undefined
  cutShort = false
  readonly rejects: RejectsFile = { preamble: undefined }
  readonly actions = new Map<string, { count: number }>()
  readonly badLines = new Map<string, { count: number }>()
  private before = { lines: 0, ignored: 0 }

  note({ ignored, lines }: RecordSource, outputs: number): void {
    this.lines = this.before.lines + lines
    this.ignored = this.before.ignored + ignored
    this.outputs = outputs
  }

  /** Starts from the totals of earlier runs. */
  resume({ badLines, ...counts }: Totals): void {
    Object.assign(this, (this.before = counts))
    for (const [tag, count] of badLines) add(this.badLines, tag, count)
  }

  addBadLines(diagnostics: ReadonlyArray<Diagnostic>): void {
    for (const { _tag } of diagnostics) add(this.badLines, _tag)
  }

  get summary(): Summary {
    const { bytes, cutShort, ignored, lines, outputs, totalBytes } = this
    return {
      lines,
      ignored,
      actions: plain(this.actions),
      outputs,
      escapedFormulas: this.escapedFormulas,
      badLines: plain(this.badLines),
      bytes,
      totalBytes,
      cutShort
    }
  }
}

export const add = (counts: Map<string, { count: number }>, tag: string, count = 1): void => {
  const entry = counts.get(tag)
  if (entry === undefined) counts.set(tag, { count })
  else entry.count += count
}

const plain = (counts: Map<string, { count: number }>): Record<string, number> =>
  Object.fromEntries([...counts].map(([tag, { count }]) => [tag, count] as const).sort(([a], [b]) => (a < b ? -1 : 1)))
