/** Windows are keyed machines with deadlines. Their steps change a state in place: see `changing`. */
import * as Sorted from "../../collections/collection.ts"
import { toMillis } from "../../format/field/duration.ts"
import { checkOptions } from "../../text/options.ts"
import { Initial } from "../Initial.ts"
import { changing, fromStep, linesOf } from "../make.ts"
import { checkSelector, checkTime, selecting } from "../select.ts"
import { emit, next, reject, type Step } from "../step.ts"
import { type AnyMachine, fromNode, type Machine, type Selector } from "../tree.ts"
import { type AnyAggregate, combinable, guardingCombine, type InPlace, inPlaceOf } from "./Aggregate.ts"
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

type Parts = Omit<Grouping, "aggregate"> & {
  readonly aggregate: AnyAggregate & InPlace
  readonly timeOf: (action: unknown) => number
}

type Rules = Pick<Parameters<typeof fromStep>[0], "step" | "deadline" | "onDeadline"> & Pick<InPlace, "copy">

/** A key has no state until its window opens. Every window starts from the aggregate's `initial`, so that is guarded. */
const windowed = (
  input: object,
  options: Options<unknown>,
  rules: (parts: Parts) => Rules,
  mustCombine = false
): AnyMachine => {
  const [parts, { time }] = [grouping(input, options, true, mustCombine ? guardingCombine : undefined), options]
  const aggregate = mustCombine ? combinable(parts.aggregate) : parts.aggregate
  const { copy, ...own } = rules({
    ...parts,
    aggregate: { ...aggregate, ...inPlaceOf(aggregate) },
    timeOf: timeIn(input, time)
  })
  const definition = { ...own, key: parts.key, time, initial: undefined, drop: isOver, drain: true }
  const leaf = changing(definition, (open) => open && copy(open))
  return fromNode({ ...leaf, initial: new Initial(undefined, parts.aggregate.initial) })
}

/** The last multiple of `step`, counted from `origin`, that is at or before `time`. */
const floorTo = (time: number, step: number, origin: number): number =>
  Math.floor((time - origin) / step) * step + origin

interface Open {
  readonly start: number
  end: number
  value: unknown
}

/** A key has one window open at most, since the last is closed before an action of the next arrives. */
export const tumbling = (input: object, options: Options<{ size: Duration; offset?: Duration }>): AnyMachine => {
  checkOptions("Window.tumbling", options, [...GROUP_OPTIONS, "time", "size", "offset"])
  const [size, offset] = [length(options.size, "size"), toMillis(options.offset ?? 0, "offset")]
  return windowed(input, options, ({ aggregate: { add, copy, initial, result, update }, row, timeOf }) => ({
    copy: ({ start, value }: Open) => ({ start, value: copy(value) }),
    step: (open: Omit<Open, "end"> | undefined, action, clock: number) => {
      const time = timeOf(action)
      const start = open !== undefined && time >= open.start ? open.start : floorTo(time, size, offset)
      if (start + size <= clock) return tooLate(clock - time)
      if (open === undefined) open = { start, value: add(initial, action) }
      else open.value = update(open.value, action)
      return next(open)
    },
    deadline: ({ start }: Open) => start + size,
    onDeadline: ({ start, value }: Open, own) => emit(undefined, row(result(value), own, start, start + size))
  }))
}

const gcd = (a: number, b: number): number => (b === 0 ? a : gcd(b, a % b))

/** An action is added to one pane, and a window combines those that it covers. */
interface Panes {
  /** Of the next window to close. */
  end: number
  /** By start. */
  panes: object
  /** The pane of the latest action, which stands in for the one among the others. */
  start: number | undefined
  value: unknown
}

const NO_PANES = Sorted.empty(false, undefined)

const allOf = ({ panes, start, value }: Panes): object =>
  start === undefined ? panes : Sorted.set(panes, start, value)

export const sliding = (
  input: object,
  options: Options<{ size: Duration; every: Duration; offset?: Duration }>
): AnyMachine => {
  checkOptions("Window.sliding", options, [...GROUP_OPTIONS, "time", "size", "every", "offset"])
  const [size, every] = [length(options.size, "size"), length(options.every, "every")]
  if (every > size) throw new RangeError("every must not be longer than size, or some actions would be in no window")
  const [offset, pane] = [toMillis(options.offset ?? 0, "offset"), gcd(size, every)]
  const rules = ({ aggregate: { combine, copy, initial, result, update }, row, timeOf }: Parts): Rules => ({
    copy: ({ end, panes, start, value }: Panes) => ({
      end,
      panes,
      start,
      value: start === undefined ? value : copy(value)
    }),
    step: (open: Panes | undefined, action, clock: number) => {
      const time = timeOf(action)
      const end = floorTo(time - size, every, offset) + every + size
      if (end <= clock) return tooLate(clock - time)
      const start = floorTo(time, pane, offset)
      if (open?.start !== start) {
        const panes = open === undefined ? NO_PANES : allOf(open)
        open = { end, panes, start, value: copy(Sorted.get(panes, start) ?? initial) }
      }
      open.end = end
      open.value = update(open.value, action)
      return next(open)
    },
    deadline: ({ end }: Panes) => end,
    onDeadline: (open: Panes, own) => {
      const { end } = open
      const all = allOf(open)
      let panes = all
      let value = NO_PANES
      for (const [start, part] of all as Iterable<[number, unknown]>) {
        value = value === NO_PANES ? part : combine!(value, part)
        if (start < end + every - size) panes = Sorted.remove(panes, start)
      }
      return emit(
        Sorted.size(panes) > 0 ? { end: end + every, panes, start: undefined, value: undefined } : undefined,
        row(result(value), own, end - size, end)
      )
    }
  })
  return windowed(input, options, rules, true)
}

export const session = (input: object, options: Options<{ gap: Duration }>): AnyMachine => {
  checkOptions("Window.session", options, [...GROUP_OPTIONS, "time", "gap"])
  const gap = toMillis(options.gap, "gap")
  return windowed(input, options, ({ aggregate: { add, copy, initial, result, update }, row, timeOf }) => ({
    copy: ({ end, start, value }: Open) => ({ start, end, value: copy(value) }),
    step: (open: Open | undefined, action, clock: number) => {
      const time = timeOf(action)
      // An earlier one might have belonged to a session that has closed.
      if (time < (open?.start ?? clock)) return tooLate(clock - time)
      if (open === undefined) open = { start: time, end: time, value: add(initial, action) }
      else open.value = update(open.value, action)
      open.end = Math.max(open.end, time)
      return next(open)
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
