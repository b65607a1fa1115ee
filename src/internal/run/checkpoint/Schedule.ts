/** When checkpoints are taken. */
/* oxlint-disable no-unused-private-class-members -- It does not see the uses inside Effect.gen. */
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type { Saver } from "../runner.ts"

const DEFAULT_SECONDS = 10
/** By default, a state that is slow to save is saved less often: the work between takes this many times as long. */
const WORK_PER_SAVE = 20
const WORK_PER_HURRIED_SAVE = 5
const HURRY_CREDIT_MS = 3000

export class Schedule implements Saver {
  /** Something has happened that the checkpoint does not cover. */
  isBehind = false
  private dueAt: number
  /** When the saves so far will have been made up for by work. */
  private paidAt = 0
  private readonly everySeconds: number | undefined
  private readonly write: Effect.Effect<void, unknown, FileSystem>

  constructor(everySeconds: number | undefined, write: Effect.Effect<void, unknown, FileSystem>) {
    this.everySeconds = everySeconds
    this.write = write
    this.dueAt = performance.now() + (everySeconds ?? DEFAULT_SECONDS) * 1000
  }

  /** Makes a checkpoint due, unless saves have been taking much of the time, as when many files rotate at once. */
  hurry(): void {
    this.isBehind = true
    this.dueAt = Math.min(this.dueAt, this.paidAt - HURRY_CREDIT_MS)
  }

  readonly save: Effect.Effect<void, unknown, FileSystem> = Effect.gen(this, function* () {
    if (!this.isBehind) return
    // A save that fails is not tried again on the way out.
    this.isBehind = false
    const started = performance.now()
    yield* this.write
    const ended = performance.now()
    this.paidAt = Math.max(this.paidAt, ended) + (ended - started) * WORK_PER_HURRIED_SAVE
    const stretched = Math.max(DEFAULT_SECONDS * 1000, (ended - started) * WORK_PER_SAVE)
    this.dueAt = ended + (this.everySeconds === undefined ? stretched : this.everySeconds * 1000)
  }).pipe(Effect.uninterruptible)

  readonly upkeep = Effect.suspend(() => (performance.now() >= this.dueAt ? this.save : Effect.void))
}
