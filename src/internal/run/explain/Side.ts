/** One version's run, as a result for each line and for each final output. */
import { createHash, type Hash } from "node:crypto"
import type { Diagnostic } from "../../diagnostic/types.ts"
import type { Observed, StepKind } from "../../execute/Observer.ts"
import { MOST_KEPT } from "./Tracer.ts"
import type { Result } from "./types.ts"
import { Note, Watcher } from "./Watcher.ts"

const BATCH_OUTCOMES = 512
/** Of one line's firings, and of its other steps. */
const MOST_STEPS = 20

export interface Place {
  /** Infinity after the last. */
  readonly file: number
  readonly line: number
}

export const precedes = (a: Place, b: Place): boolean => a.file < b.file || (a.file === b.file && a.line < b.line)

export class Outcome implements Place {
  readonly file: number
  readonly line: number
  readonly source: string
  text: string | undefined = undefined
  outputs: Array<string> | undefined = undefined
  /** Of the outputs that were too many to keep. */
  rest: Hash | undefined = undefined
  badLines: Array<Diagnostic> | undefined = undefined
  /** Most lines have one step, and so need no array. */
  note: Note | undefined = undefined
  more: Array<Note> | undefined = undefined
  isCut = false

  constructor(file: number, line: number, source: string) {
    this.file = file
    this.line = line
    this.source = source
  }
}

export interface Progress {
  readonly outcomes: Array<Outcome>
  /** Where files are read in turn, no later outcome precedes this. */
  readonly reached: Place
}

export class Side extends Watcher {
  private current: Outcome | undefined = undefined
  private done: Array<Outcome> = []
  /** The step of `finish`, or the last firing, that the final outputs come from. */
  private ending: Note | undefined = undefined

  step(stage: Observed, kind: StepKind, key: unknown, stored: unknown, action: unknown): undefined {
    const note = new Note(stage, kind, key, stored, action)
    if (stage.isFinishing) this.ending = note
    if (this.ending !== undefined) return
    const outcome = this.outcome()
    if (outcome.note === undefined) outcome.note = note
    else if ((outcome.more ??= []).length < (kind === "action" ? 2 : 1) * MOST_STEPS) outcome.more.push(note)
    else outcome.isCut = true
  }

  override push(output: unknown): void {
    const text = this.print(output)
    const outcome = this.quoted()
    if ((outcome.outputs ??= []).length < MOST_KEPT) outcome.outputs.push(text)
    else (outcome.rest ??= createHash("sha256")).update(`${text}\n`)
  }

  override badLine(diagnostic: Diagnostic): void {
    ;(this.quoted().badLines ??= []).push(diagnostic)
  }

  /** With `isOver`, the last outcome is complete too. */
  takeProgress(isOver: boolean): Progress {
    const { current, source } = this
    if (isOver || (current && (current.file !== source.file || current.line !== source.line))) this.start(undefined)
    const outcomes = this.done
    this.done = []
    this.full = false
    return { outcomes, reached: this.current ?? { file: source?.file ?? 0, line: source?.line ?? 0 } }
  }

  resultOf(outcome: Outcome | undefined): Result {
    const notes = outcome?.note ? [outcome.note, ...(outcome.more ?? [])] : []
    return {
      outputs: outcome?.outputs ?? [],
      badLine: outcome?.badLines?.[0],
      steps: notes.map((note) => ({ ...this.callOf(note), state: note.before })),
      ...((outcome?.isCut || outcome?.rest) && { isCut: true })
    }
  }

  private quoted(): Outcome {
    const outcome = this.outcome()
    if (this.ending === undefined) outcome.text ??= this.source.excerpt()?.text
    return outcome
  }

  private outcome(): Outcome {
    const { current, ending, source } = this
    if (ending !== undefined) return Object.assign(this.start(new Outcome(Infinity, 0, source.name)), { note: ending })
    const { file, line } = source
    return current?.line === line && current.file === file ? current : this.start(new Outcome(file, line, source.name))
  }

  private start<Next extends Outcome | undefined>(next: Next): Next {
    if (this.current !== undefined && this.done.push(this.current) >= BATCH_OUTCOMES) this.full = true
    this.current = next
    return next
  }
}
