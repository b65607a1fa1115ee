import type { Diagnostic, Tagged } from "../../diagnostic/types.ts"
import { type Collector, Lines } from "../../execute/collector.ts"
import { Driver } from "../../execute/Driver.ts"
import type { Batch, Batches } from "../../execute/Executor.ts"
import type { BadLine } from "../../read/RecordSource.ts"
import type { Setup } from "../engine.ts"
import { mapped } from "../../machine/make.ts"
import { selecting } from "../../machine/select.ts"
import { keyedOf, nodeOf } from "../../machine/tree.ts"
import { type AnyPipeline, outputSyntax } from "../../execute/pipeline.ts"
import type { NaturalKey } from "../../collections/natural.ts"
import { ByteWriter } from "../../text/ByteWriter.ts"
import { emptyParcel, END, FINAL, noItems, type Parcel, type Position, type Track } from "./parcel.ts"
import { portable, toStop } from "../parallel/stop.ts"

/** Bounds a parcel whose outputs are not printed. */
const MOST_OUTPUTS = 1 << 16

/** What falls to one partition, of all that it reads. */
interface Claims {
  /** Whether a key is its own. It may be asked any number of times. */
  readonly owns: (key: unknown) => boolean
  /** Told once of each action's key, while the reader stands at its record. */
  readonly onRecord?: (key: unknown) => void
  readonly malformed: (line: number) => boolean
}

/** A driver that runs a keyed pipeline for one partition's keys, and wraps what it gives as parcels. */
export class Share implements Collector<Track> {
  readonly driver: Driver<Track>
  /** The index of the input being read. Whoever opens one sets it. */
  input = -1
  /** It has reported a stop, and gives nothing more. */
  stopped = false
  private readonly claims: Claims
  private readonly printed: Lines | undefined
  private readonly rejects = new ByteWriter()
  private at: Array<NaturalKey> = []
  private ends: Array<number> = []
  private actions = new Map<string, Array<number>>()
  /** The line of the latest diagnostic, if that was ours. */
  private refused: number | undefined = undefined

  constructor({ input, machine, output }: AnyPipeline, setup: Setup, claims: Claims) {
    this.claims = claims
    this.printed = setup.prints ? new Lines(outputSyntax(output), false) : undefined
    const keyOf = selecting(keyedOf(nodeOf(machine))!.key!)
    const { onRecord, owns } = claims
    const note = (action: any): void => {
      onRecord?.(keyOf(action))
      if (setup.countActions && owns(keyOf(action))) this.count(action)
    }
    const onAction = onRecord || setup.countActions ? note : undefined
    const narrowed = mapped("filterActions")(machine, (action) => owns(keyOf(action)))
    this.driver = new Driver(input.document, narrowed, this, { ...setup, onAction })
  }

  /** Does some of the driver's work. An error that ends the run becomes the last parcel. */
  *parcels(work: Batches<Track>): Generator<Parcel> {
    if (this.stopped) return
    try {
      for (const batch of work) yield this.parcel(batch)
    } catch (error) {
      yield this.stop(error)
    }
  }

  *finish(): Generator<Parcel> {
    yield* this.parcels(this.driver.close())
    this.input = FINAL
    yield* this.parcels(this.driver.finish())
    if (!this.stopped) yield emptyParcel(END, this.driver.source.lines)
  }

  stop(error: unknown): Parcel {
    this.stopped = true
    return { ...emptyParcel(this.position, this.driver.source.lines), stop: toStop(error) }
  }

  push(output: unknown): void {
    const { printed } = this
    printed?.push(output)
    this.at.push(this.finishing ?? this.driver.source.line)
    this.ends.push(printed === undefined ? 0 : printed.out.length)
  }

  get full(): boolean {
    return this.printed === undefined ? this.at.length >= MOST_OUTPUTS : this.printed.full
  }

  take(): Track {
    const { at, ends } = this
    this.at = []
    this.ends = []
    // Typed arrays are copied to another thread whole, and others item by item.
    return {
      at: this.input === FINAL ? at : new Float64Array(at as Array<number>),
      ends: new Uint32Array(ends),
      bytes: this.printed?.take() ?? noItems.bytes
    }
  }

  private get position(): Position {
    if (this.input !== FINAL) return [this.input, this.driver.source.line]
    return this.finishing === undefined ? [FINAL] : [FINAL, this.finishing]
  }

  private get finishing(): NaturalKey | undefined {
    return this.input === FINAL ? (this.driver.executor.stages[0]!.key as NaturalKey) : undefined
  }

  private count({ _tag }: Tagged): void {
    const { line } = this.driver.source
    const lines = this.actions.get(_tag)
    if (lines === undefined) this.actions.set(_tag, [line])
    else lines.push(line)
  }

  private parcel(batch: Batch<Track>): Parcel {
    const actions = new Map(Array.from(this.actions, ([tag, lines]) => [tag, new Float64Array(lines)]))
    this.actions = new Map()
    const { lines } = this.driver.source
    return {
      reached: this.position,
      outputs: batch.output,
      ...this.ownBadLines(batch),
      actions,
      lines,
      formulas: this.printed?.takeFormulas()
    }
  }

  private ownBadLines(batch: Batch<Track>): Pick<Parcel, "diagnostics" | "preambles" | "rejects"> {
    const diagnostics: Array<Diagnostic | undefined> = []
    const preambles: Array<BadLine["preamble"]> = []
    const at: Array<number> = []
    const ends: Array<number> = []
    for (const { bytes, diagnostic, preamble } of batch.badLines) {
      if (diagnostic) {
        const { _tag, line } = diagnostic
        this.refused = _tag === "Rejected" || this.claims.malformed(line) ? line : undefined
      }
      if (this.refused === undefined) continue
      this.rejects.raw(bytes)
      diagnostics.push(diagnostic && portable(diagnostic))
      preambles.push(preamble)
      at.push(this.refused)
      ends.push(this.rejects.length)
    }
    return { diagnostics, preambles, rejects: { at, ends, bytes: this.rejects.take() } }
  }
}
