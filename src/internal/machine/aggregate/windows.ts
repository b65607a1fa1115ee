/** Windows are keyed machines with deadlines, made with what `Machine.fromStep` offers anyone. */
import * as Sorted from "../../collections/collection.ts"
import { toMillis } from "../../format/field/duration.ts"
import { checkOptions } from "../../text/options.ts"
import { Initial } from "../Initial.ts"
import { fromStep, linesOf } from "../make.ts"
import { checkSelector, checkTime, selecting } from "../select.ts"
import { emit, next, reject, type Step } from "../step.ts"
import { type AnyMachine, fromNode, type Leaf, type Machine, nodeOf, type Selector } from "../tree.ts"
import { type AnyAggregate, combinable, guardingCombine } from "./Aggregate.ts"
import { type AnyGroupOptions, GROUP_OPTIONS, type Grouping, grouping } from "./grouping.ts"

/** Milliseconds, or text such as `"5 minutes"`. */
export type Duration = number | string

/** The action comes too late for its window, which may have been printed. */
export interface WindowClosed {
  readonly _tag: "WindowClosed"
  /** How far it is behind the clock, in milliseconds. */
  readonly late: number
  readonly remedy: string
}

type Options<More> = AnyGroupOptions & { readonly time: Selector } & More

const tooLate = (late: number): Step<never, never, WindowClosed> =>
  reject({ _tag: "WindowClosed", late, remedy: "give the pipeline an order with a lateness" })

const length = (given: Duration, name: string): number => {
  const millis = toMillis(given, name)
  if (millis === 0) throw new RangeError(`${name} must be more than 0`)
  return millis
}

const isOver = (state: unknown): boolean => state === undefined

/** The next number, or the one after that, since times need not be whole. */
const justAfter = (time: number): number => time + Math.max(Math.abs(time) * Number.EPSILON, Number.MIN_VALUE)

const timeIn = (input: object, time: Selector): ((action: unknown) => number) => {
  const timeOf = selecting<number | undefined>(checkTime(time, linesOf(input)))
  return (action) => {
    const at = timeOf(action)
    if (at === undefined) throw new TypeError("a window needs a time for every action")
    return at
  }
}

type Parts = Grouping & { readonly timeOf: (action: unknown) => number }

type Rules = Pick<Parameters<typeof fromStep>[0], "step" | "deadline" | "onDeadline">

/** A key has no state until its window opens. Every window starts from the aggregate's `initial`, so that is guarded. */
const windowed = (
  input: object,
  options: Options<unknown>,
  rules: (parts: Parts) => Rules,
  adapt?: (part: AnyAggregate) => AnyAggregate
): AnyMachine => {
  const [parts, { time }] = [grouping(input, options, true, adapt), options]
  const own = rules({ ...parts, timeOf: timeIn(input, time) })
  const machine = fromStep({ ...own, key: parts.key, time, initial: undefined, drop: isOver, drain: true })
  return fromNode({ ...(nodeOf(machine) as Leaf), initial: new Initial(undefined, parts.aggregate.initial) })
}

/** The last multiple of `step`, counted from `origin`, that is at or before `time`. */
const floorTo = (time: number, step: number, origin: number): number =>
  Math.floor((time - origin) / step) * step + origin

interface Open {
  readonly start: number
  readonly end: number
  readonly value: unknown
}

/** A key has one window open at most, since the last is closed before an action of the next arrives. */
export const tumbling = (input: object, options: Options<{ size: Duration; offset?: Duration }>): AnyMachine => {
  checkOptions("Window.tumbling", options, [...GROUP_OPTIONS, "time", "size", "offset"])
  const [size, offset] = [length(options.size, "size"), toMillis(options.offset ?? 0, "offset")]
  return windowed(input, options, ({ aggregate: { add, initial, result }, row, timeOf }) => ({
    step: (open: Omit<Open, "end"> | undefined, action, clock: number) => {
      const time = timeOf(action)
      const start = open !== undefined && time >= open.start ? open.start : floorTo(time, size, offset)
      if (start + size <= clock) return tooLate(clock - time)
      return next({ start, value: add(open === undefined ? initial : open.value, action) })
    },
    deadline: ({ start }: Open) => start + size,
    onDeadline: ({ start, value }: Open, own) => emit(undefined, row(result(value), own, start, start + size))
  }))
}

const gcd = (a: number, b: number): number => (b === 0 ? a : gcd(b, a % b))

interface Panes {
  /** Of the next window to close. */
  readonly end: number
  /** By start. An action is added to one pane, and a window combines those that it covers. */
  readonly panes: object
}

export const sliding = (
  input: object,
  options: Options<{ size: Duration; every: Duration; offset?: Duration }>
): AnyMachine => {
  checkOptions("Window.sliding", options, [...GROUP_OPTIONS, "time", "size", "every", "offset"])
  const [size, every] = [length(options.size, "size"), length(options.every, "every")]
  if (every > size) throw new RangeError("every must not be longer than size, or some actions would be in no window")
  const [offset, pane] = [toMillis(options.offset ?? 0, "offset"), gcd(size, every)]
  const rules = ({ aggregate, row, timeOf }: Parts): Rules => {
    const { add, combine, initial, result } = combinable(aggregate)
    return {
      step: (open: Panes | undefined, action, clock: number) => {
        const time = timeOf(action)
        const end = floorTo(time - size, every, offset) + every + size
        if (end <= clock) return tooLate(clock - time)
        const [start, panes] = [floorTo(time, pane, offset), open?.panes ?? Sorted.empty(false, undefined)]
        return next({ end, panes: Sorted.set(panes, start, add(Sorted.get(panes, start) ?? initial, action)) })
      },
      deadline: ({ end }: Panes) => end,
      onDeadline: ({ end, panes }: Panes, own) => {
        const all = [...(panes as Iterable<[start: number, value: unknown]>)]
        const value = all.map(([, part]) => part).reduce((earlier, later) => combine!(earlier, later))
        const left = all.reduce(
          (kept, [start]) => (start < end + every - size ? Sorted.remove(kept, start) : kept),
          panes
        )
        return emit(
          Sorted.size(left) > 0 ? { end: end + every, panes: left } : undefined,
          row(result(value), own, end - size, end)
        )
      }
    }
  }
  return windowed(input, options, rules, guardingCombine)
}

export const session = (input: object, options: Options<{ gap: Duration }>): AnyMachine => {
  checkOptions("Window.session", options, [...GROUP_OPTIONS, "time", "gap"])
  const gap = toMillis(options.gap, "gap")
  return windowed(input, options, ({ aggregate: { add, initial, result }, row, timeOf }) => ({
    step: (open: Open | undefined, action, clock: number) => {
      const time = timeOf(action)
      // An earlier one might have belonged to a session that has closed.
      if (time < (open?.start ?? clock)) return tooLate(clock - time)
      if (open === undefined) return next({ start: time, end: time, value: add(initial, action) })
      return next({ start: open.start, end: Math.max(open.end, time), value: add(open.value, action) })
    },
    deadline: ({ end }: Open) => justAfter(end + gap),
    onDeadline: ({ end, start, value }: Open, own) => emit(undefined, row(result(value), own, start, end))
  }))
}

export const dropRepeats = (
  input: object,
  options: { readonly key: Selector; readonly time?: Selector | undefined; readonly within?: Duration | undefined }
): Machine<any, any, any> => {
  const { time, within } = checkOptions("Window.dropRepeats", options, ["key", "time", "within"])
  const key = checkSelector("key", options.key, linesOf(input))
  if ((time === undefined) !== (within === undefined)) throw new TypeError("time and within go together")
  if (time === undefined)
    return fromStep({ key, initial: false, step: (seen, action) => (seen ? next(true) : emit(true, action)) })
  const [horizon, timeOf] = [length(within!, "within"), timeIn(input, time)]
  return fromStep({
    key,
    time,
    initial: undefined,
    step: (kept, action, clock: number) => {
      if (kept !== undefined) return next(kept)
      const at = timeOf(action)
      // Had it come before, it would have been forgotten by now.
      return at + horizon <= clock ? tooLate(clock - at) : emit(at, action)
    },
    deadline: (kept: number) => kept + horizon,
    onDeadline: () => next(undefined),
    drop: isOver
  })
}
