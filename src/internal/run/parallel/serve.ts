/** What a thread does for each request. */
import { Encoder } from "@msgpack/msgpack"
import * as Either from "effect/Either"
import { messageOf, StateTooLarge } from "../../diagnostic/errors.ts"
import { checkRoom } from "../../execute/heap.ts"
import { type ParamValues, settingsOf } from "../../execute/params.ts"
import type { AnyRunnable } from "../../execute/pipeline.ts"
import { type LoadedTable, type Plan, planOf } from "../../execute/plan.ts"
import type { Entry } from "../../execute/StateStore.ts"
import { frozen } from "../../text/frozen.ts"
import type { Constants } from "../checkpoint/Constants.ts"
import { Entries } from "../checkpoint/Cursor.ts"
import { constantsOf } from "../checkpoint/findConstants.ts"
import { checkRoomToSave, flattenPages, Unsaveable } from "../checkpoint/flatten.ts"
import type { Setup } from "../engine.ts"
import type { Budget, MemoryOptions } from "../spill/Budget.ts"
import { makeBudget } from "../spill/budgetFor.ts"
import { Partition } from "./Partition.ts"
import { answer, type Connection } from "./pool.ts"
import { type Range, RangeFolder } from "./RangeFolder.ts"
import type { Records } from "./Records.ts"
import { decode, entryCodec, type Frames } from "./transfer.ts"

/** How many entries of the state cross at a time. */
export const PAGE = 512

/** What a thread needs besides the pipeline. Plain data. */
export interface Assignment {
  readonly division: "keys" | "ranges"
  readonly setup: Setup
  readonly jobs: number
  readonly memory: MemoryOptions
  readonly params: ParamValues | undefined
  readonly tables: Frames
}

export type PartitionRequest =
  | { readonly _tag: "Step"; readonly records: Records; readonly actions?: ReadonlyArray<unknown> }
  | { readonly _tag: "Finish"; readonly lastName: string }
  | { readonly _tag: "List" }
  | { readonly _tag: "Save" }
  | { readonly _tag: "Put"; readonly frames: Frames; readonly sample: Uint8Array | undefined }

/** `List` and `Save` give pages in the order of their keys, the last of them empty. `Put` gives an empty one. */
export interface Page {
  /** Of the whole partition. */
  readonly size: number
  readonly frames?: Frames
  /** For `Save`: frames as a checkpoint has them, after one page with none. */
  readonly saved?: ReadonlyArray<Uint8Array>
  readonly failure?: { readonly kind: keyof typeof failures; readonly message: string }
}

export const failures = { Unsaveable, StateTooLarge, TypeError, Error }

export type Server = (request: any) => Iterable<unknown>

export const partitionServer = async (plan: Plan, setup: Setup, budget: Budget): Promise<Server> => {
  const partition = new Partition(plan, setup, budget)
  const { stage } = partition
  const isTimed = stage.leaf.timing !== undefined
  const codec = await entryCodec(plan, isTimed)
  let expected: Constants | undefined

  function* list(): Generator<Page> {
    const { size } = stage.store!
    const page: Array<Entry> = []
    for (const entry of stage.store!.entries("key")) {
      if (page.push(entry) < PAGE) continue
      checkRoomToSave()
      yield { size, frames: codec.encode(page.splice(0), undefined) }
    }
    if (page.length > 0) yield { size, frames: codec.encode(page, undefined) }
  }

  function* save(): Generator<Page> {
    const { size } = stage.store!
    yield { size, saved: [] }
    const states = new Entries(size, stage.store!.entries("key"))
    const encoder = new Encoder()
    const saved: Array<Uint8Array> = []
    for (const frame of flattenPages(isTimed ? { states } : states, { constants: constantsOf(plan) })) {
      checkRoomToSave()
      if (frame === "break") yield { size, saved: saved.splice(0) }
      else saved.push(encoder.encode(frame))
    }
  }

  const put = (frames: Frames, sample: Uint8Array | undefined): void => {
    for (const [key, state] of codec.decode(frames, (expected ??= constantsOf(plan, setup, sample))))
      stage.put(key, state)
    budget.count()
    budget.measure()
    checkRoom("the saved state does not fit in memory", "use more jobs")
  }

  return function* (request: PartitionRequest) {
    if (request._tag === "Step") return yield* partition.step(request.records, request.actions)
    if (request._tag === "Finish") return yield* partition.finish(request.lastName)
    try {
      if (request._tag === "List") yield* list()
      else if (request._tag === "Save") yield* save()
      else put(request.frames, request.sample)
      yield { size: stage.store!.size }
    } catch (error) {
      const kind = Object.entries(failures).find(([, Kind]) => error instanceof Kind)?.[0] ?? "Error"
      yield { size: 0, failure: { kind, message: messageOf(error) } }
    }
  }
}

export const serverFor = async (
  pipeline: AnyRunnable,
  { division, jobs, memory, params, setup, tables }: Assignment
): Promise<Server> => {
  const loaded: ReadonlyArray<LoadedTable> = decode(tables)
  for (const { rows } of loaded) for (const [, row] of rows as Iterable<Entry>) frozen(row)
  const plan = planOf(pipeline, Either.getOrThrow(settingsOf(pipeline, params)), loaded)
  // A budget's files have no names, so they go with the thread.
  if (division === "keys") return partitionServer(plan, setup, await makeBudget(plan, memory, jobs))
  const folder = new RangeFolder(plan, setup)
  return (range: Range) => [folder.fold(range)]
}

export const serve = async (pipeline: AnyRunnable, assignment: Assignment, connection: Connection): Promise<void> =>
  answer(connection, await serverFor(pipeline, assignment))
