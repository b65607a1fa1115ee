import type { Diagnostic } from "../diagnostic/types.ts"
import type { RecordSource } from "../read/RecordSource.ts"
import type { RejectsFile } from "../read/rejects.ts"
import type { Summary } from "./types.ts"

interface Totals extends Pick<Summary, "escapedFormulas" | "ignored" | "lines" | "outputs"> {
  readonly badLines: ReadonlyArray<readonly [tag: string, count: number]>
  readonly linesByInput?: ReadonlyArray<number> | undefined
}

export type Counts = Pick<RecordSource, "ignored" | "lines" | "linesByInput">

/** The counts of a running job. */
export class Tally {
  lines = 0
  ignored = 0
  outputs = 0
  escapedFormulas = 0
  bytes = 0
  totalBytes: number | undefined = undefined
  cutShort = false
  readonly actions = new Map<string, { count: number }>()
  readonly badLines = new Map<string, { count: number }>()
  private before: Pick<Totals, "ignored" | "lines" | "linesByInput"> = { lines: 0, ignored: 0 }
  private rare: Pick<Summary, "files" | "keys" | "resumed"> = {}

  /** Where there are several inputs and tables: the share of each input, and each table's own counts. */
  inputs: ReadonlyArray<{ readonly name: string; lines: number; bytes: number }> = []
  readonly tables = new Map<string, Tally>()
  /** The rejects file of each input. */
  readonly rejects: Array<RejectsFile> = []

  addBytes(input: number, count: number): void {
    this.bytes += count
    if (input < this.inputs.length) this.inputs[input]!.bytes += count
  }

  note({ ignored, lines, linesByInput }: Counts, outputs: number): void {
    this.inputs.forEach(
      (own, index) => (own.lines = (this.before.linesByInput?.[index] ?? 0) + (linesByInput?.[index] ?? lines))
    )
    this.lines = this.before.lines + lines
    this.ignored = this.before.ignored + ignored
    this.outputs = outputs
  }

  begin(source: Counts): void {
    const lines = this.before.lines + source.lines
    if (lines > 0) this.rare = { resumed: { lines, bytes: this.bytes } }
  }

  /** At the end of the input, before `finish`. */
  end({ linesByFile: files = [] }: RecordSource, keys: number | undefined): void {
    this.rare = { ...this.rare, ...(files.length > 1 && { files }), ...(keys !== undefined && { keys }) }
  }

  /** Starts from the totals of earlier runs. */
  resume({ badLines, linesByInput, ...counts }: Totals): void {
    Object.assign(this, counts)
    this.before = { ...counts, linesByInput }
    for (const [tag, count] of badLines) add(this.badLines, tag, count)
  }

  addBadLines(diagnostics: ReadonlyArray<Diagnostic>): void {
    for (const { _tag } of diagnostics) add(this.badLines, _tag)
  }

  get summary(): Summary {
    const { cutShort, outputs, totalBytes } = this
    const all = [this, ...this.tables.values()]
    const sum = (name: "bytes" | "ignored" | "lines"): number => all.reduce((total, own) => total + own[name], 0)
    const badLines: Tally["badLines"] = new Map()
    for (const [tag, { count }] of all.flatMap((own) => [...own.badLines])) add(badLines, tag, count)
    const shares = [...this.inputs.map((own) => [own.name, own] as const), ...this.tables]
    return {
      lines: sum("lines"),
      ignored: sum("ignored"),
      actions: plain(this.actions),
      outputs,
      escapedFormulas: this.escapedFormulas,
      badLines: plain(badLines),
      bytes: sum("bytes"),
      totalBytes,
      ...(shares.length > 0 && {
        inputs: Object.fromEntries(shares.map(([name, { bytes, lines }]) => [name, { lines, bytes }]))
      }),
      ...this.rare,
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
