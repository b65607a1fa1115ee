/** Pairs the outcomes of two versions, line with line and final output with final output, and keeps those that differ. */
import { compareNatural } from "../../collections/natural.ts"
import type { Diagnostic } from "../../diagnostic/types.ts"
import { isSameState } from "../../machine/sameState.ts"
import { type Outcome, type Place, precedes, type Progress } from "./Side.ts"

/** Under `order`, two versions may take a line at different moments. It waits this many records for its partner. */
const LONGEST_WAIT = 50_000

/** A side that has nothing for a line has no outcome. */
export type Pair = [old: Outcome | undefined, now: Outcome | undefined]

/** A line that neither version can read is no difference, whatever each says of it. */
const isSameFault = (a: Diagnostic, b: Diagnostic): boolean =>
  a._tag === "Rejected" ? b._tag === "Rejected" && isSameState(a.reason, b.reason) : b._tag !== "Rejected"

const areSame = <T>(
  a: ReadonlyArray<T> | undefined,
  b: ReadonlyArray<T> | undefined,
  isSame: (a: T, b: T) => boolean
): boolean => a === b || (a?.length === b?.length && a!.every((item, at) => isSame(item, b![at]!)))

const agree = (a: Outcome | undefined, b: Outcome | undefined): boolean =>
  areSame(a?.outputs, b?.outputs, Object.is) &&
  areSame(a?.badLines, b?.badLines, isSameFault) &&
  a?.rest?.copy().digest("hex") === b?.rest?.copy().digest("hex")

/** Final outputs come in order of deadline and key, so a key that only one side has can be told. */
const compareFinals = (a: Outcome, b: Outcome): number => {
  const [old, now] = [a.note!, b.note!]
  if (agree(a, b) || old.stage.leaf.key === undefined || now.stage.leaf.key === undefined) return 0
  try {
    const byKey = compareNatural(old.key, now.key)
    return byKey && (Math.sign((old.deadline ?? Infinity) - (now.deadline ?? Infinity)) || byKey)
  } catch {
    return 0
  }
}

class Lane {
  outcomes: Progress["outcomes"] = []
  at = 0
  reached: Place = { file: 0, line: 0 }
  /** Once no more will come: whether that is because the input has ended. */
  end: "whole" | "stopped" | undefined = undefined

  get head(): Outcome | undefined {
    return this.outcomes[this.at]
  }

  shift(): Outcome {
    return this.outcomes[this.at++]!
  }
}

interface Slot {
  readonly pair: Pair
  readonly expiry: number
}

const idOf = ({ file, line }: Place): string => `${file}:${line}`

export class Aligner {
  badOnBoth = 0
  private readonly lanes = [new Lane(), new Lane()] as const
  private readonly isOrdered: boolean
  /** Outcomes that wait for a partner, by their line, and behind them the differences that must be told later. */
  private readonly slots = new Set<Slot>()
  private readonly open = new Map<string, Slot>()
  private count = 0
  private differing: Array<Pair> = []

  constructor(isOrdered: boolean) {
    this.isOrdered = isOrdered
  }

  add(side: 0 | 1, { outcomes, reached }: Progress, end: Lane["end"]): void {
    // The message that brought them may have reached the old generation, and would carry them there.
    this.lanes[side].outcomes.length = 0
    Object.assign(this.lanes[side], { outcomes, reached, end, at: 0 })
  }

  /** Pairs what it can. It gives the side that it needs more of, or else `done`, and the side that stopped, if one did. */
  align(): { readonly needs: 0 | 1 } | { readonly done: true; readonly stopped: 0 | 1 | undefined } {
    const [old, now] = this.lanes
    for (; ; this.count++) {
      const [a, b] = [old.head, now.head]
      if (a && b) this.both(a, b)
      else if ((!a && old.end === "stopped") || (!b && now.end === "stopped") || (!a && !b && old.end && now.end)) {
        const stopped = !a && old.end === "stopped" ? 0 : now.end === "stopped" ? 1 : undefined
        this.release(Infinity)
        return { done: true, stopped }
      } else if (a && this.isBeyond(now, a)) this.alone(0)
      else if (b && this.isBeyond(old, b)) this.alone(1)
      else {
        this.release(this.count)
        return { needs: !a && !old.end && (b || now.end || !precedes(now.reached, old.reached)) ? 0 : 1 }
      }
    }
  }

  take(): Array<Pair> {
    const { differing } = this
    this.differing = []
    return differing
  }

  private isBeyond({ end, reached }: Lane, outcome: Outcome): boolean {
    return end !== undefined || (!this.isOrdered && precedes(outcome, reached))
  }

  private both(a: Outcome, b: Outcome): void {
    const [old, now] = this.lanes
    if (a.file === b.file && a.line === b.line) {
      const sign = a.file === Infinity ? compareFinals(a, b) : 0
      this.judge(sign <= 0 ? old.shift() : undefined, sign >= 0 ? now.shift() : undefined)
    } else if (!this.isOrdered || a.file === Infinity || b.file === Infinity) this.alone(precedes(a, b) ? 0 : 1)
    // The side that is behind catches up.
    else if (this.open.has(idOf(a))) this.alone(0)
    else if (this.open.has(idOf(b))) this.alone(1)
    else for (const side of [0, 1] as const) this.alone(side)
  }

  private alone(side: 0 | 1): void {
    const outcome = this.lanes[side].shift()
    const pair: Pair = side === 0 ? [outcome, undefined] : [undefined, outcome]
    if (!this.isOrdered || outcome.file === Infinity) return this.judge(...pair)
    const id = idOf(outcome)
    const partner = this.open.get(id)
    if (partner === undefined || partner.pair[side] !== undefined) {
      const slot = { pair, expiry: this.count + LONGEST_WAIT }
      this.open.set(id, slot)
      return void this.slots.add(slot)
    }
    partner.pair[side] = outcome
    this.open.delete(id)
  }

  private judge(a: Outcome | undefined, b: Outcome | undefined): void {
    if (this.slots.size === 0) this.tell(a, b)
    else if (a?.badLines || !agree(a, b)) this.slots.add({ pair: [a, b], expiry: 0 })
  }

  private tell(a: Outcome | undefined, b: Outcome | undefined): void {
    if (!agree(a, b)) this.differing.push([a, b])
    else if (a?.badLines) this.badOnBoth++
  }

  private release(now: number): void {
    for (const slot of this.slots) {
      const [a, b] = slot.pair
      if (!(a && b) && slot.expiry > now) return
      this.slots.delete(slot)
      this.open.delete(idOf((a ?? b)!))
      this.tell(a, b)
    }
  }
}
