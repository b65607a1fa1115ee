// Random files of timed events, and keyed machines for them.
import { Aggregate, Field, Format, Machine, Window } from "../../src/index.ts"
import type { Random } from "./support.ts"

export const fields = { key: Field.text(), at: Field.int(), n: Field.int() }
export const event = Format.line("Event", fields)
export type Event = Format.Action<typeof event>

interface Writing {
  readonly input: Format.Format<Event>
  readonly file: (events: Array<any>, dice: Random) => string
}

export const csv: Writing = {
  input: Format.csv(event),
  file: (events, { below, pick }) => {
    let names = ["key", "at", "n"]
    const cell = (value: any) => (/\n/.test(`${value}`) ? `"${value}"` : value)
    const rows = events.flatMap((own) => [
      ...(below(60) === 0 ? [(names = names.toReversed()).join()] : []),
      names.map((name) => cell(own[name])).join()
    ])
    return ["key,at,n", ...rows, ""].join(pick("\n", "\r\n", "\r"))
  }
}
export const jsonl: Writing = {
  input: Format.ignore(Format.jsonl(event), { matching: /"n":7\b/ }),
  file: (events) => events.map((own) => `${JSON.stringify(own)}\n`).join("")
}
export const writings: Array<Writing> = [
  csv,
  jsonl,
  { input: Format.json(event), file: (events, { pick }) => JSON.stringify(events, null, pick(0, 1)) },
  {
    input: Format.multiline(Format.log("> {at} {n} {key}", event), { start: /^>/ }),
    file: (events) => events.map(({ at, key, n }) => `> ${at} ${n} ${key}\n`).join("")
  }
]

export const events = ({ below, pick }: Random, faults: number, count = below(300)) => {
  let at = 0
  return Array.from({ length: count }, () => ({
    key: pick("a", "b", "=c", "two\nlines", "é", `k${below(30)}`),
    at: (at += pick(0, 0, 1, 2, 30)) - (below(100) < faults ? 9 : below(3)),
    n: below(100) < faults ? pick<unknown>(-1, "x") : below(20)
  }))
}

export const output = Format.csv(Format.line("Said", { key: Field.text(), what: Field.text() }))
export const said = (key: any, ...what: Array<unknown>) => ({
  _tag: "Said" as const,
  key: `${key}`,
  what: what.join(" ")
})

/** Its deadlines may be past when they are set, and are set again when they fire. */
export const timers = (
  key: any,
  drain: boolean,
  limit: number,
  time: any = ({ at, n }: Event) => (n === 3 ? undefined : at)
) =>
  Machine.fromStep({
    key,
    time,
    initial: { sum: 0, due: undefined as number | undefined },
    step: ({ sum }, { at, key, n }: Event, clock) =>
      n < 0
        ? Machine.reject({ _tag: "Negative", sum })
        : Machine.emitAll(
            { sum: sum + n, due: n > 16 ? undefined : at + n - 4 },
            Array(n % 3)
              .fill(said(key, sum, clock))
              .values()
          ),
    deadline: ({ due }) => due,
    onDeadline: ({ due, sum }, own) => {
      if (sum > limit) throw new RangeError("too much")
      return Machine.emit({ sum: sum >> 1, due: sum % 2 ? due! + 2 : undefined }, said(own, "fired", due))
    },
    drop: ({ sum }) => sum === 0,
    finish: ({ sum }, own) => [said(own, "left"), said(own, sum)],
    drain
  })

export const asSaid = (machine: any) => Machine.mapOutputs(machine, (row: any) => said(row.key, JSON.stringify(row)))
export const aggregate = { sum: Aggregate.sum("n"), last: Aggregate.last("at") }

export const machines = ({ below, pick }: Random, time?: string): any =>
  pick<() => unknown>(
    () => timers("key", below(2) === 0, Infinity, time),
    () => timers(({ n }: Event) => n % 5, true, pick(Infinity, 40), time),
    () =>
      timers(({ key, n }: Event) => (n === 19 && key === "b" ? JSON.parse("") : [key, n % 2]), false, Infinity, time),
    () => Machine.filterActions(timers("key", true, Infinity, time), ({ n }: Event) => n % 4 > 0),
    () => Machine.mapActions(timers("key", true, Infinity, time), (own: Event) => ({ ...own, key: own.key[0]! })),
    () => asSaid(Window.sliding(event, { key: "key", time: "at", size: 20, every: 10, aggregate })),
    () => asSaid(Window.session(event, { key: "key", time: "at", gap: 5, aggregate })),
    () =>
      Machine.keyed(event, {
        key: "key",
        initial: 0,
        on: {
          Event: (sum, { key, n }) => (n < 0 ? Machine.reject({ _tag: "No" }) : Machine.emit(sum + n, said(key, sum)))
        },
        finish: (sum, key) => [said(key, sum)]
      })
  )()

export const encoded = (text: string, { below }: Random) =>
  below(4) ? Buffer.from(text) : Buffer.from(`\ufeff${text}`, "utf16le")
