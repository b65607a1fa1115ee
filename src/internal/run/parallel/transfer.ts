/** States and tables cross between threads as checkpoints store them. */
import * as Either from "effect/Either"
import * as Sorted from "../../collections/collection.ts"
import type { Plan } from "../../execute/plan.ts"
import type { Entry } from "../../execute/StateStore.ts"
import type { Constants } from "../checkpoint/Constants.ts"
import { Entries } from "../checkpoint/Cursor.ts"
import { flatten, Unsaveable } from "../checkpoint/flatten.ts"
import { rebuild } from "../checkpoint/Rebuilder.ts"

export type Frames = ReadonlyArray<ReadonlyArray<unknown>>

/** Throws `Unsaveable`. */
export const encode = (value: unknown, constants?: Constants): Frames => [...flatten(value, { constants })]

export const decode: (frames: Frames, constants?: Constants) => any = rebuild

/** For some entries of a keyed machine. */
export interface EntryCodec {
  encode(entries: ReadonlyArray<Entry>, constants: Constants | undefined): Frames
  decode(frames: Frames, constants: Constants | undefined): Iterable<Entry>
}

/** Some entries are a state of the machine in their own right, so its `stateSchema` serves for them. */
export const entryCodec = async (plan: Plan, isTimed: boolean): Promise<EntryCodec> => {
  const whole = (states: unknown): unknown => (isTimed ? { clock: 0, states } : states)
  const statesOf = (state: any): Iterable<Entry> => (isTimed ? state.states : state)
  if (plan.stateSchema === undefined) {
    return {
      encode: (entries, constants) => encode(whole(new Entries(entries.length, entries)), constants),
      decode: (frames, constants) => statesOf(decode(frames, constants))
    }
  }
  const { fromStored, toStored } = await import("../checkpoint/schema.ts")
  const orThrow = Either.getOrThrowWith((why: string) => new Unsaveable(why))
  return {
    encode: (entries) => encode(orThrow(toStored(plan, whole(Sorted.load(false, entries, undefined))))),
    decode: (frames) => statesOf(orThrow(fromStored(plan, decode(frames))))
  }
}
