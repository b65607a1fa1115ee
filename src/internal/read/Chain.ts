import type { Detail, Excerpt } from "../diagnostic/types.ts"
import type { Accept, BadLine, Pause, RecordSource, RecordText } from "./RecordSource.ts"

/** The sources of several inputs, one after another. Its owner turns to the next. */
export class Chain implements RecordSource {
  input = 0
  private readonly sources: ReadonlyArray<RecordSource>

  constructor(sources: ReadonlyArray<RecordSource>) {
    this.sources = sources
  }

  private get source(): RecordSource {
    return this.sources[this.input]!
  }

  read(accept: Accept): Pause {
    return this.source.read(accept)
  }

  advance(): void {
    this.source.advance()
  }

  get name(): string {
    return this.source.name
  }

  get line(): number {
    return this.source.line
  }

  get lastLine(): number {
    return this.source.lastLine
  }

  get file(): number {
    return this.sources.slice(0, this.input).reduce((sum, { file }) => sum + file + 1, this.source.file)
  }

  get linesByInput(): ReadonlyArray<number> {
    return this.sources.map(({ lines }) => lines)
  }

  get linesByFile(): NonNullable<RecordSource["linesByFile"]> {
    return this.sources.flatMap(({ linesByFile }) => linesByFile ?? [])
  }

  get lines(): number {
    return this.sources.reduce((sum, { lines }) => sum + lines, 0)
  }

  get ignored(): number {
    return this.sources.reduce((sum, { ignored }) => sum + ignored, 0)
  }

  get text(): RecordText | undefined {
    return this.source.text
  }

  excerpt(): Excerpt | undefined {
    return this.source.excerpt()
  }

  badLine(detail?: Detail): BadLine {
    return { ...this.source.badLine(detail), input: this.input }
  }
}
