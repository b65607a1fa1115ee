import type { Diagnostic, Tagged } from "../../diagnostic/types.ts"
import { type Collector, Lines } from "../../execute/collector.ts"
import { type Batch, type Batches, Driver } from "../../execute/Driver.ts"
import type { Setup } from "../engine.ts"
import { overKeys } from "../../machine/make.ts"
import { type AnyMachine, next } from "../../machine/types.ts"
import { type AnyPipeline, outputSyntax } from "../../execute/pipeline.ts"
import type { NaturalKey } from "../../collections/natural.ts"
import { ByteWriter } from "../../text/ByteWriter.ts"
import { emptyParcel, END, FINAL, noItems, type Parcel, type Position, type Track } from "./parcel.ts"
import { portable, toStop } from "./stop.ts"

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
  private finishing: NaturalKey | undefined = undefined
  /** The line of the latest diagnostic, if that was ours. */
  private refused: number | undefined = undefined

  constructor({ input, machine, output }: AnyPipeline, setup: Setup, claims: Claims) {
    this.claims = claims
    this.printed = setup.prints ? new Lines(outputSyntax(output), false) : undefined
    const { key } = machine.keyed!
    const { onRecord, owns } = claims
    const note = (action: any): void => {
      onRecord?.(action[key])
      if (setup.countActions && owns(action[key])) this.count(action)
    }
    const onAction = onRecord || setup.countActions ? note : undefined
    this.driver = new Driver(input.document, this.narrowed(machine), this, { ...setup, onAction, owns })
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
    if (!this.stopped) yield emptyParcel(END, this.driver.lines)
  }

  stop(error: unknown): Parcel {
    this.stopped = true
    return { ...emptyParcel(this.position, this.driver.lines), stop: toStop(error) }
  }

  push(output: unknown): void {
    const { printed } = this
    printed?.push(output)
    this.at.push(this.finishing ?? this.driver.reader.place.line)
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
    if (this.input !== FINAL) return [this.input, this.driver.reader.place.line]
    return this.finishing === undefined ? [FINAL] : [FINAL, this.finishing]
  }

  private narrowed({ initial, keyed, step }: AnyMachine): AnyMachine {
    const { finish, key: name } = keyed!
    const { owns } = this.claims
    return overKeys(
      initial,
      name,
      (state, action) => (owns(action[name]) ? step(state, action) : next(state)),
      (state, key) => finish(state, (this.finishing = key))
    )
  }

  private count({ _tag }: Tagged): void {
    const { line } = this.driver.reader.place
    const lines = this.actions.get(_tag)
    if (lines === undefined) this.actions.set(_tag, [line])
    else lines.push(line)
  }

  private parcel(batch: Batch<Track>): Parcel {
    const actions = new Map(Array.from(this.actions, ([tag, lines]) => [tag, new Float64Array(lines)]))
    this.actions = new Map()
    const { lines } = this.driver
    return { reached: this.position, outputs: batch.output, ...this.ownBadLines(batch), actions, lines }
  }

  private ownBadLines(batch: Batch<Track>): Pick<Parcel, "diagnostics" | "rejects"> {
    const { rejects, rejectStarts: starts = [] } = batch
    const diagnostics: Array<Diagnostic | undefined> = []
    const at: Array<number> = []
    const ends: Array<number> = []
    const keep = (diagnostic: Diagnostic | undefined, start: number, end = rejects.length): void => {
      if (this.refused === undefined || (diagnostic === undefined && start === end)) return
      this.rejects.raw(rejects, start, end)
      diagnostics.push(diagnostic && portable(diagnostic))
      at.push(this.refused)
      ends.push(this.rejects.length)
    }
    keep(undefined, 0, starts[0])
    batch.diagnostics.forEach((diagnostic, index) => {
      const { _tag, line } = diagnostic
      this.refused = _tag === "Rejected" || this.claims.malformed(line) ? line : undefined
      keep(diagnostic, starts[index]!, starts[index + 1])
    })
    return { diagnostics, rejects: { at, ends, bytes: this.rejects.take() } }
  }
}
