/** Some of the lines of a job's files. It is never changed: leaving lines out gives another. */
import * as Stream from "effect/Stream"
import { Start } from "../../read/Start.ts"
import { CONTINUED, type FileLines, FIXED, HEADING } from "./FileLines.ts"
import type { Source } from "./sources.ts"

export interface HeldFile {
  readonly of: Source["of"]
  readonly name: string
  readonly lines: FileLines
  /** The id of its first line. Ids run on from file to file. */
  readonly base: number
}

export class Sample {
  readonly files: ReadonlyArray<HeldFile>
  /** For each file: the indexes of its lines, or undefined once it is left out. */
  readonly kept: ReadonlyArray<Uint32Array | undefined>
  readonly size: number

  constructor(files: ReadonlyArray<HeldFile>, kept?: Sample["kept"]) {
    this.files = files
    this.kept = kept ?? files.map(({ lines }) => new Uint32Array(lines.length).map((_, line) => line))
    this.size = this.kept.reduce((sum, own) => sum + (own?.length ?? 0), 0)
  }

  /** Each is called by its place among the files, since two may have the same name. */
  get sources(): Array<Source> {
    return this.files.flatMap(({ lines, of }, file) => {
      const kept = this.kept[file]
      return kept ? [{ of, canReopen: true, text: Stream.make(new Start(String(file)), lines.render(kept)) }] : []
    })
  }

  /** The id of the record that has this line of such a source. Undefined past its end. */
  idOf(source: string, line: number | undefined): number | undefined {
    const [file, kept] = [this.files[Number(source)], this.kept[Number(source)]]
    if (!file || !kept || line === undefined || line > kept.length) return undefined
    while (line > 1 && file.lines.roles[kept[line - 1]!] === CONTINUED) line--
    return file.base + kept[line - 1]!
  }

  /** The ids of the lines whose role passes a test. */
  ids(test: (role: number) => boolean): Array<number> {
    const ids: Array<number> = []
    this.files.forEach(({ base, lines: { roles } }, file) => {
      for (const line of this.kept[file] ?? []) if (test(roles[line]!)) ids.push(base + line)
    })
    return ids
  }

  /** Without the records, whole, and the loose lines that `drops` names. */
  without(drops: (id: number) => boolean): Sample {
    let isKept = true
    return this.filtered((role, id) =>
      role === CONTINUED ? isKept : (isKept = role === FIXED || role === HEADING || !drops(id))
    )
  }

  withoutLine(dropped: number): Sample {
    return this.filtered((_, id) => id !== dropped)
  }

  withoutFile(dropped: number): Sample {
    return new Sample(this.files, this.kept.with(dropped, undefined))
  }

  private filtered(keeps: (role: number, id: number) => boolean): Sample {
    const kept = this.files.map(({ base, lines: { roles } }, file) => {
      const own = this.kept[file]
      if (own === undefined) return undefined
      const left = new Uint32Array(own.length)
      let count = 0
      for (let at = 0; at < own.length; at++) if (keeps(roles[own[at]!]!, base + own[at]!)) left[count++] = own[at]!
      return left.subarray(0, count)
    })
    return new Sample(this.files, kept)
  }
}
